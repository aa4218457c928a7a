"""The screen for writing a house rule."""
