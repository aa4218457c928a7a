"""A table of bonuses that is worked out only where a fight comes to need it."""

import math
from collections.abc import Callable

import numpy as np

from rmlab.core.engine.arrays import Ints

# So many neighbouring penalties are worked out together.
_BLOCK = 256


class LazyTable:
    """A whole number for each combination of a few indexes, whose ranges are `shape`, and of a penalty from 0 up.

    `work` gets the indexes and the penalties, and gives the values.
    """

    def __init__(self, shape: tuple[int, ...], work: Callable[[tuple[Ints, ...], Ints], Ints]) -> None:
        self._shape, self._work = shape, work
        self._combinations = math.prod(shape)
        # The numbers of the blocks that have been worked out, in order, and a row of values for each.
        self._blocks = np.array([-1])
        self._values = np.zeros((1, _BLOCK), dtype=np.int64)

    def __call__(self, indexes: tuple[Ints, ...], penalty: Ints) -> Ints:
        blocks = penalty // _BLOCK * self._combinations + np.ravel_multi_index(indexes, self._shape)
        places = np.searchsorted(self._blocks, blocks)
        if (lacking := self._blocks.take(places, mode="clip") != blocks).any():
            self._add(np.unique(blocks[lacking]))
            places = np.searchsorted(self._blocks, blocks)
        return self._values[places, penalty % _BLOCK]

    def _add(self, blocks: Ints) -> None:
        first_penalty, combination = np.divmod(np.repeat(blocks, _BLOCK), self._combinations)
        penalties = first_penalty * _BLOCK + np.tile(np.arange(_BLOCK), len(blocks))
        values = self._work(np.unravel_index(combination, self._shape), penalties).reshape(-1, _BLOCK)
        places = np.searchsorted(self._blocks, blocks)
        self._blocks, self._values = (
            np.insert(self._blocks, places, blocks),
            np.insert(self._values, places, values, axis=0),
        )
