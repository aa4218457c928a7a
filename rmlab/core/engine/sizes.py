"""Refuse a question whose answer would not fit in a laptop's memory, before any of it is worked out."""

import polars as pl

from rmlab.core.engine.scenarios import Frame, schema_of
from rmlab.errors import InputError


def at_most(scenarios: Frame, rows: int, call: str, advice: str = "ask for them a part at a time") -> Frame:
    """The same scenarios, unless there are too many. A lazy frame is checked when it is collected, and read no further."""

    def checked(frame: pl.DataFrame) -> pl.DataFrame:
        if frame.height > rows:
            raise InputError(f"{call} takes at most {rows:,} scenarios, and here are more; {advice}")
        return frame

    schema_of(scenarios)
    if isinstance(scenarios, pl.LazyFrame):
        return scenarios.head(rows + 1).map_batches(checked)
    return checked(scenarios)
