"""Charts of a change to the rules or the tables."""
