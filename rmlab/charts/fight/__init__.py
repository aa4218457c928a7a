"""Charts of fights."""
