"""Model attack tables and tables of criticals, draw our own, and find the one that each weapon reads."""
