"""Round as the game does."""

import polars as pl

# Floats can fall a hair short of the decimal that they stand for, as 0.1 + 0.2 + 32.2 does of 32.5.
HAIR = 1e-9


def halves_up(value: pl.Expr) -> pl.Expr:
    """Round to the nearest whole number, with halves going up."""
    return (value + (0.5 + HAIR)).floor().cast(pl.Int64)


def floor(value: pl.Expr) -> pl.Expr:
    return (value + HAIR).floor()


def ceil(value: pl.Expr) -> pl.Expr:
    return (value - HAIR).ceil()
