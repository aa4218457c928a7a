"""Model the open-ended roll: what each face of a die means, the chance of each roll, and rolling it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rmlab.core.engine.arrays import Bools, Floats, Ints
from rmlab.core.tables.model import Span

SIDES = 100
FACES = np.arange(SIDES + 1)
# What lies beyond this share of the rolls cannot change a float.
NEGLIGIBLE = 1e-22

_D100 = (0.0, *[1 / SIDES] * SIDES)


@dataclass(frozen=True)
class Dice:
    """The roll of one attack. A first die that fumbles, or reads an unmodified row, is not added to.

    `first` has the chance of each face of the first die, from 0, where a house rule has replaced the d100.
    """

    open_from: int
    fumble: int = 0
    unmodified: tuple[Span, ...] = ()
    first: tuple[float, ...] | None = None

    @property
    def first_chances(self) -> Floats:
        return np.array(self.first or _D100)

    def first_faces(self, draws: Floats) -> Ints:
        """Turn numbers from 0 up to 1 into first dice."""
        if self.first is None:
            return plain_faces(draws)
        at_most = np.cumsum(self.first)
        return np.asarray(np.searchsorted(at_most, draws * at_most[-1], side="right"))

    def fumbles(self, faces: Ints) -> Bools:
        return faces <= self.fumble

    def are_unmodified(self, faces: Ints) -> Bools:
        """Tell whether each first die reads a row of its own."""
        has_a_row = np.zeros(len(faces), dtype=bool)
        for low, high in self.unmodified:
            has_a_row |= (low <= faces) & (faces <= high)
        return has_a_row & ~self.fumbles(faces)

    def are_modified(self, faces: Ints) -> Bools:
        return ~self.fumbles(faces) & ~self.are_unmodified(faces)

    @property
    def fumble_chance(self) -> float:
        return self.fumble / SIDES if self.first is None else min(sum(self.first[: self.fumble + 1]), 1)

    def unmodified_chances(self, faces: Ints) -> Floats:
        return np.where(self.are_unmodified(faces), self.first_chances[faces], 0)

    def chances(self, tail: float = NEGLIGIBLE) -> Floats:
        """Work out the chance of each modified roll from 0 up, until less than `tail` is left.

        >>> rolls = Dice(96).chances()
        >>> round(float(rolls[101:].sum()), 12), float(rolls[96])
        (0.049, 0.0)
        """
        return _chances(self, tail)


def plain_faces(draws: Floats, sides: int = SIDES) -> Ints:
    """Turn numbers from 0 up to 1 into the faces of a fair die."""
    return (draws * sides).astype(np.int64) + 1


def goes_on(faces: Ints, open_from: int) -> Bools:
    """Tell whether another die is added after each of these."""
    return faces >= open_from


@lru_cache(maxsize=256)
def _chances(dice: Dice, tail: float) -> Floats:
    again, later = goes_on(FACES, dice.open_from), np.array(_D100)
    first = np.where(dice.are_modified(FACES), dice.first_chances, 0)
    rolls, rolling = np.where(again, 0, first), np.where(again, first, 0)
    while rolling.sum() >= tail:
        rolls = np.pad(rolls, (0, SIDES)) + np.convolve(rolling, np.where(again, 0, later))
        rolling = np.convolve(rolling, np.where(again, later, 0))
    rolls.flags.writeable = False
    return rolls


def roll_on(first: Ints, modified: Bools, open_from: int, next_dice: Callable[[Ints, int], Ints]) -> Ints:
    """Add to each open-ended first die those that follow it. `next_dice` rolls for some rows, and is told how often it has."""
    rolls, rolling, times = first.copy(), np.flatnonzero(modified & goes_on(first, open_from)), 0
    while len(rolling):
        faces = next_dice(rolling, times)
        rolls[rolling] += faces
        rolling, times = rolling[goes_on(faces, open_from)], times + 1
    return rolls
