"""Where an axis starts and ends, so that the data fills the plot."""

import math

import polars as pl

# An axis goes to 0 if the data then still takes this share of it.
_FULL_ENOUGH = 2 / 3
# A nearly flat line is not stretched over less than this share of its own height.
_LEAST_SPAN = 0.1
_MARGIN = 0.02
_NOISE = 1e-9


def least_and_most(values: pl.Series) -> tuple[float, float]:
    """Of the finite values. With none, both are 0."""
    numbers = values.cast(pl.Float64).drop_nulls()
    finite = numbers.filter(numbers.is_finite()).to_numpy()
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def ends_around(least: float, most: float) -> tuple[float, float]:
    """Round ends that take in these values, with little to spare.

    >>> ends_around(4.2, 33.0), ends_around(61.0, 78.0), ends_around(-66.0, 0.0)
    ((0.0, 34.0), (60.0, 79.0), (-70.0, 0.0))
    """
    if max(abs(least), abs(most)) < _NOISE:
        return 0.0, 1.0
    least, most = round(least, 12), round(most, 12)
    low, high = min(least, 0.0), max(most, 0.0)
    is_flat = most - least < _NOISE
    if not is_flat and most - least < _FULL_ENOUGH * (high - low):
        spare = max(_LEAST_SPAN * (high - low) - (most - least), 0) / 2
        low, high = least - spare, most + spare
    margin, step = _MARGIN * (high - low), _round_step(high - low)
    if low != 0:
        low = math.floor((low - margin) / step) * step
    if high != 0:
        high = math.ceil((high + margin) / step) * step
    if most <= 1 < high:  # A chance stops at 100%.
        high = 1.0
    return round(low, 12), round(high, 12)


def _round_step(span: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on that goes ten times into a span."""
    power = 10.0 ** math.floor(math.log10(span / 10))
    return max((digit * power for digit in (2, 5) if digit * power <= span / 10), default=power)


def ends_of_x(rows: pl.DataFrame) -> tuple[float, float]:
    """The stretch of a numeric `x` that has something to show. It stops at the first distance that is out of range."""
    shown = rows.drop_nulls("value")
    if "in_range" in rows.columns and rows["in_range"].any():
        beyond = pl.col("x") > pl.col("x").filter("in_range").max()
        shown = shown.filter(~beyond | (pl.col("x") == pl.col("x").filter(beyond).min()))
    places = (shown if shown.height else rows)["x"].drop_nulls().to_list() or [0]
    return min(places), max(places)
