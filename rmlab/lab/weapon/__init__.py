"""The screen that designs a weapon."""
