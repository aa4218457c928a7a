"""Users' own rules: formulas and steps."""
