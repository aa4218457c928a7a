"""A table of whole numbers that is worked out only where a fight comes to need it."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from rmlab.engine.dice import Ints

# So many neighbouring rungs are worked out together.
_BLOCK = 256


class Ladders:
    """A row of numbers for some small indexes and a rung, such as a penalty or a total. The rungs have no top.

    `work` gets an array for each index and one of rungs, and gives a frame of `width` columns.
    """

    def __init__(self, shape: tuple[int, ...], width: int, work: Callable[..., pl.DataFrame]) -> None:
        self._shape, self._work = shape, work
        self._ladders = math.prod(shape)
        # Where each block of each ladder starts among the values, or -1 until it is needed.
        self._starts = np.zeros(0, dtype=np.int64)
        self._values = np.zeros((0, width), dtype=np.int64)

    def __call__(self, indexes: tuple[Ints, ...], rung: Ints) -> Ints:
        block, within = np.divmod(rung, _BLOCK)
        keys = block * self._ladders + np.ravel_multi_index(indexes, self._shape)
        if (lacking := keys.max(initial=-1) + 1 - len(self._starts)) > 0:
            self._starts = np.pad(self._starts, (0, lacking), constant_values=-1)
        if len(new := np.unique(keys[self._starts[keys] < 0])):
            self._fill(new)
        found: Ints = self._values.take(self._starts[keys] + within, axis=0)
        return found

    def _fill(self, keys: Ints) -> None:
        block, ladder = np.divmod(np.repeat(keys, _BLOCK), self._ladders)
        rungs = block * _BLOCK + np.tile(np.arange(_BLOCK), len(keys))
        fresh = self._work(*np.unravel_index(ladder, self._shape), rungs)
        self._starts[keys] = len(self._values) + _BLOCK * np.arange(len(keys))
        self._values = np.concatenate([self._values, fresh.to_numpy().astype(np.int64)])
