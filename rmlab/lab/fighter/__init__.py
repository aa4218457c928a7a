"""The screen that makes a fighter."""
