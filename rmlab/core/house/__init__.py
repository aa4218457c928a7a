"""Check and run users' own rules: formulas and steps."""
