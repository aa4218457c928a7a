"""The screen that builds a character."""
