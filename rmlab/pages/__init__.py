"""Publish notebooks as pages, and serve them to a class."""
