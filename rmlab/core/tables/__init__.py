"""The model of attack tables and tables of criticals, and our own tables."""
