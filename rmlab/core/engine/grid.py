"""Make a frame of scenarios from every combination of some values."""

import math
from collections.abc import Iterable, Mapping, Sized
from itertools import islice
from typing import Any, TypeGuard

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.errors import CodeName, InputError


def grid(**columns: Any) -> pl.DataFrame:
    """Make a scenario for each combination of the values. The first column changes slowest.

    Parameters
    ----------
    **columns
        For each column, one value or several: a list, a range or a Series. `rm.odds?` lists the scenario columns.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> grid(weapon=["broadsword", "mace"], at=range(1, 3), db=20).rows()
    [('broadsword', 1, 20), ('broadsword', 2, 20), ('mace', 1, 20), ('mace', 2, 20)]
    """
    listed = {name: _listed(value) for name, value in columns.items()}
    sizes = {name: _size(values) for name, values in listed.items()}
    height = math.prod(sizes.values())
    if max(height, *sizes.values(), 0) > limits.GRID_ROWS:
        factors = " × ".join(f"{size:,} {name}" for name, size in sizes.items() if size > 1)
        raise InputError(
            f"this grid has {height:,} rows ({factors}); the limit is {limits.GRID_ROWS:,}. Use fewer values"
        )
    if height * len(columns) > limits.GRID_CELLS:
        raise InputError(
            f"this grid has {height:,} rows of {len(columns)} columns; the limit is {limits.GRID_CELLS:,} cells. Use fewer values"
        )
    series, run = [], height
    for name, values in listed.items():
        run //= sizes[name] or 1
        places = np.repeat(np.arange(sizes[name], dtype=np.uint32), run)
        series.append(as_series(name, values).gather(np.tile(places, height // max(len(places), 1))))
    return pl.DataFrame(series)


def grid_height(columns: Mapping[str, Any]) -> int:
    """Count the rows that `grid` would give."""
    return math.prod(_size(_listed(value)) for value in columns.values())


def is_many(value: object) -> TypeGuard[Iterable[Any]]:
    """Tell whether a value is a list of values, in any of the forms that `grid` takes."""
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) and getattr(value, "ndim", 1) > 0
    )


def as_series(name: str, values: Any) -> pl.Series:
    """Turn a user's values into a column, without losing any that the checks should refuse."""
    if isinstance(values, pl.Series | np.ndarray):
        return pl.Series(name, values)
    try:
        if isinstance(values, range):
            return pl.Series(name, np.arange(values.start, values.stop, values.step, dtype=np.int64))
        plain = [value.item() if isinstance(value, np.generic) else value for value in values]
        kinds = {float if type(value) is int else type(value) for value in plain if value is not None}
        if len(kinds) > 1:
            # Polars would turn True into 1, or what it cannot convert into null. As text, the checks can name it.
            plain = [None if value is None else str(value) for value in plain]
        series = pl.Series(name, plain, strict=False)
        if series.null_count() == sum(value is None for value in plain):
            return series
    except (OverflowError, TypeError, ValueError, pl.exceptions.PolarsError):
        pass
    raise InputError(CodeName(name), " has a value that no column can hold; use ordinary numbers or words")


def _listed(value: Any) -> Any:
    """Turn one value or several into something with a length and a fixed order."""
    if not is_many(value):
        return [value]
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: (isinstance(item, str), item is None, item or 0))
    return value if isinstance(value, Sized) else list(islice(value, limits.GRID_ROWS + 1))


def _size(values: Any) -> int:
    if isinstance(values, range):
        return max(0, -((values.start - values.stop) // values.step))  # len() overflows on a huge range.
    return len(values)
