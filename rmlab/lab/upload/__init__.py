"""The panel that takes a user's own tables: see them, put them right, and store them."""

from rmlab.lab.upload.screen import Upload, upload

__all__ = ["Upload", "upload"]
