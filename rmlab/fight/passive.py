"""Go through the different attacks on a passive target, with all that each can do. The two exact questions share this."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.exact.reached import Reached, batches, reached
from rmlab.core.engine.pipeline.dice import NEGLIGIBLE
from rmlab.core.engine.pipeline.prepared import Prepared
from rmlab.errors import InputError

T = TypeVar("T")


def check_size(points: pl.Series, noun: str) -> None:
    """Refuse too much work. `points` has, for each different attack, what must be worn down."""
    if len(points) > limits.OUTCOME_SCENARIOS:
        raise InputError(f"there are {len(points):,} different attacks here; the limit is {limits.OUTCOME_SCENARIOS:,}")
    if (total := points.sum()) > limits.POINTS_IN_ALL:
        raise InputError(
            f"the targets of these {len(points):,} different attacks have {total:,.0f} {noun} in all; "
            f"the limit is {limits.POINTS_IN_ALL:,}. Ask for them a part at a time"
        )


def for_each_attack(attacks: Prepared, work: Callable[[Prepared, Reached, list[Ints]], list[T]]) -> Iterator[T]:
    """Yield the result of some work for each attack.

    `work` gets some attacks at a time, all that they can reach, and the rows of each. One that is out of range has none.
    """

    def on_a_batch(batch: Prepared) -> list[T]:
        found = reached(batch, NEGLIGIBLE)
        ends = np.searchsorted(found.attack, np.arange(1, len(batch)))
        return work(batch, found, np.split(np.arange(len(found.attack)), ends))

    for _, batch in batches(attacks):
        yield from batch.answer(on_a_batch)
