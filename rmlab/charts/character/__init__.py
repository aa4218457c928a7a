"""Charts of a character's growth."""
