"""The charts of fighters and their fights."""
