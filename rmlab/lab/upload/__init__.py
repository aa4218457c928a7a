"""The screen that takes a user's own tables: see them, put them right, and store them."""
