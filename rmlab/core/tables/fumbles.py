"""Draw our model of the fumble table: for each kind of weapon, a few classes of result on a d100, mild to bad."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rmlab.shipped import shipped_data

KINDS = ("one hand", "two hands", "pole arm", "thrown", "missile")
EFFECTS = ("lost_rounds", "stun", "no_parry", "hits", "severity", "out")
LOST_ROUNDS, STUN, NO_PARRY, HITS, SEVERITY, OUT = range(len(EFFECTS))


@cache
def fumble_results() -> NDArray[np.int64]:
    """Lay out one certain result for each roll, indexed by kind of weapon, roll - 1 and effect.

    All the rounds start together. SEVERITY is that of a critical on the fumbler himself: 1 for an A, and 0 for none.
    """
    numbers = shipped_data("fumbles.toml")
    results = np.array([np.vstack([_class_results(each) for each in numbers[kind].values()]) for kind in KINDS])
    results.flags.writeable = False
    return results


def _class_results(numbers: Mapping[str, float]) -> NDArray[np.int64]:
    return np.array([_spread(numbers.get(effect, 0), int(numbers["rolls"])) for effect in EFFECTS]).T


def _spread(mean: float, rolls: int) -> list[int]:
    """Give each roll a whole number, with this mean, and the larger ones last.

    >>> _spread(1.25, 4)
    [1, 1, 1, 2]
    """
    smaller, larger_rolls = divmod(round(mean * rolls), rolls)
    return [smaller] * (rolls - larger_rolls) + [smaller + 1] * larger_rolls


def fumble_dice(highest: int) -> str:
    """Write the dice that fumble as players do.

    >>> fumble_dice(1), fumble_dice(3)
    ('01', '01–03')
    """
    return "01" if highest == 1 else f"01–{highest:02}"
