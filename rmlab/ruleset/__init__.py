"""A rule set as a value: its layers, its rule files, and the rules that a user writes."""
