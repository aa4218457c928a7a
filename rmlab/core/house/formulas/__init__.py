"""The language of house rules. A line of arithmetic becomes tokens, then a tree, then a Polars expression."""
