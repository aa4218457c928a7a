"""Charts of one attack."""
