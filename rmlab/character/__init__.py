"""Building a character level by level."""
