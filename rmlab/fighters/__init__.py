"""A fighter: his fields, his arms and his limits, and a creature's line."""
