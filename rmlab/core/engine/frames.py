"""Answer a user's frame, eager or lazy: in batches, and only if it is not too large."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import polars as pl

from rmlab.core.engine.checks import REQUIRED, check_names
from rmlab.core.rules.scenario import DataType
from rmlab.errors import InputError

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

BATCH_ROWS = 1_000_000


def answer(frame: Frame, work: Callable[[pl.DataFrame], pl.DataFrame], columns: pl.Schema) -> Frame:
    """Work out a frame, at once if it is eager and at `collect` if it is lazy. `columns` is the answer's schema."""
    if isinstance(frame, pl.LazyFrame):
        return frame.map_batches(work, schema=columns)
    return work(frame)


def schema_of(frame: object) -> pl.Schema:
    """Get the schema of a frame, and refuse anything that is not one."""
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        raise InputError(
            f"scenarios must be a Polars frame, such as rm.grid(weapon=..., at=...) makes, not a {type(frame).__name__}"
        )
    return frame.collect_schema()


def with_results(
    frame: Frame, results: Mapping[str, DataType], work: Callable[[pl.DataFrame, int], pl.DataFrame]
) -> Frame:
    """Add result columns to a frame, a batch at a time. `work` gets a batch and the index of its first row."""

    def every_batch(scenarios: pl.DataFrame) -> pl.DataFrame:
        check_names(scenarios.columns, REQUIRED if scenarios.height else ())
        starts = range(0, scenarios.height, BATCH_ROWS)
        parts = [work(scenarios.slice(start, BATCH_ROWS), start) for start in starts]
        return scenarios.with_columns(pl.concat(parts, rechunk=False) if parts else pl.DataFrame(schema=results))

    return answer(frame, every_batch, pl.Schema({**schema_of(frame), **results}))


def at_most(scenarios: Frame, rows: int, call: str, advice: str = "ask for them a part at a time") -> Frame:
    """Pass scenarios on, unless their answer would not fit in a laptop's memory.

    A lazy frame is checked when it is collected, and read no further than the limit.
    """

    def checked(frame: pl.DataFrame) -> pl.DataFrame:
        if frame.height > rows:
            raise InputError(f"{call} takes at most {rows:,} scenarios, and here are more; {advice}")
        return frame

    schema_of(scenarios)
    if isinstance(scenarios, pl.LazyFrame):
        return scenarios.head(rows + 1).map_batches(checked)
    return checked(scenarios)
