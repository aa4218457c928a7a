"""Dice for one attack: those that the user gives, or fresh ones from a seed."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from rmlab import limits
from rmlab.engine.dice import SIDES
from rmlab.engine.grid import is_many
from rmlab.errors import InputError, listing, quote


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An argument that must be a whole number."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not low <= value <= high:
        raise InputError(f"{name} is {quote(value)}; it must be a whole number from {low:,} to {high:,}")
    return int(value)


def generator(seed: Any) -> np.random.Generator:
    return np.random.default_rng(None if seed is None else whole_number("seed", seed, 0, 2**64 - 1))


def given_dice(name: str, dice: Any) -> list[int]:
    listed = list(islice(dice, limits.DICE + 1)) if is_many(dice) else [dice]
    if len(listed) > limits.DICE:
        raise InputError(f"{name} has over {limits.DICE:,} dice, the limit")
    return [whole_number(f"die {place} of {name}", die, 1, SIDES) for place, die in enumerate(listed, start=1)]


class Cup:
    """Hands out an attack's dice. Given dice are never topped up by chance, unless there is a seed to repeat it by."""

    def __init__(
        self, dice: Iterable[int] | int | None, armor_die: int | None, seed: int | None, critical_dice: Any = None
    ) -> None:
        self._given = None if dice is None else given_dice("dice", dice)
        self._armor_die = None if armor_die is None else whole_number("armor_die", armor_die, 1, SIDES)
        self._chance = generator(seed) if dice is None or seed is not None else None
        self._critical_dice = None if critical_dice is None else iter(given_dice("critical_dice", critical_dice))
        self.rolled: list[int] = []

    @cached_property
    def luck(self) -> np.random.Generator:
        """For criticals. With no seed it follows from the given dice, so that the same call gives the same blow."""
        return self._chance or np.random.default_rng(self.rolled)

    def critical_die(self) -> int:
        if self._critical_dice is None:
            return int(self.luck.integers(1, SIDES + 1))
        if (die := next(self._critical_dice, None)) is None:
            raise InputError("critical_dice are too few: give one for each critical")
        return die

    def attack_die(self) -> int:
        if self._given is None:
            self.rolled.append(self._fresh())
        elif len(self.rolled) < len(self._given):
            self.rolled.append(self._given[len(self.rolled)])
        else:
            why = f"{self.rolled[-1]} is open-ended, so add the next die" if self.rolled else "give at least one"
            raise InputError(f"dice {self._given} are too few: {why}")
        return self.rolled[-1]

    def armor_die(self) -> int:
        if self._armor_die is None and self._chance is None:
            raise InputError("too few dice: the armor may absorb this blow, so give armor_die (1 to 100) or a seed")
        return self._armor_die or self._fresh()

    @property
    def spare(self) -> str:
        """A note on given dice that the attack did not need."""
        left = (self._given or [])[len(self.rolled) :]
        return f" ({listing(left, 'and')} not needed)" if left else ""

    def _fresh(self) -> int:
        assert self._chance is not None
        return int(self._chance.integers(1, SIDES + 1))
