"""Dice that depend only on the seed and on what they are for.

So one fight can be replayed alone, and two runs with different tactics meet the same rolls.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rmlab.engine.dice import Floats, Ints

Keys = NDArray[np.uint64]


def branch(keys: Keys, *labels: Any) -> Keys:
    """New keys from old ones and some whole numbers, by the mixing step of SplitMix64."""
    for label in labels:
        keys = keys + (np.atleast_1d(label).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        keys ^= keys >> np.uint64(31)
    return keys


def chance(keys: Keys, label: Any) -> Floats:
    """A number from 0 up to 1."""
    return (branch(keys, label) >> np.uint64(11)).view(np.int64).astype(np.float64) * 2.0**-53


def die(keys: Keys, label: Any, sides: int = 100) -> Ints:
    return (chance(keys, label) * sides).astype(np.int64) + 1
