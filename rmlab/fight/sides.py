"""Turn what a user gives as a side into fighters, and name them for reports."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import count

from rmlab import limits
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, listing, quote
from rmlab.fighters.fighter import Fighter
from rmlab.shipped import PathLike

FighterLike = Fighter | PathLike
SideLike = FighterLike | Sequence[FighterLike]


def load(name: object, rules: Rules) -> tuple[Fighter, ...]:
    """Load the fighter, or all those of the saved party, that a name or a path means."""
    from rmlab.files.fighters.saved import as_fighters

    return as_fighters(name, rules)


def side_of(given: object, rules: Rules) -> list[Fighter]:
    """List the fighters of a side. One fighter is a side too, and so is a saved party's name."""
    if isinstance(given, Fighter | str | os.PathLike):
        given = [given]
    if not isinstance(given, list | tuple):
        raise InputError(f"a side is {quote(given)}; it must be a list of 1 to {limits.SIDE} fighters")
    if len(given) <= limits.SIDE:
        given = [fighter for each in given for fighter in ([each] if isinstance(each, Fighter) else load(each, rules))]
    if not 1 <= len(given) <= limits.SIDE:
        raise InputError(f"a side has {len(given):,} fighters; it must be a list of 1 to {limits.SIDE} fighters")
    return list(given)


def numbered(fighters: Sequence[Fighter]) -> list[str]:
    """Give each a name of his own.

    >>> numbered([Fighter(name=name, hit_points=1, weapon="club") for name in ("Orc", "Orc 1", "Orc", "Elf")])
    ['Orc 2', 'Orc 1', 'Orc 3', 'Elf']
    """
    times = Counter(fighter.name for fighter in fighters)
    taken = {name for name in times if times[name] == 1}
    names = []
    for fighter in fighters:
        name = fighter.name
        if times[name] > 1:
            name = next(option for number in count(1) if (option := f"{fighter.name} {number}") not in taken)
        taken.add(name)
        names.append(name)
    return names


def side_words(fighters: Sequence[Fighter]) -> str:
    """Name a side, counting namesakes.

    >>> side_words([Fighter.load(name) for name in ("orc", "ogre", "orc")])
    '2 × Orc and Ogre'
    """
    times = Counter(fighter.name for fighter in fighters)
    return listing([name if number == 1 else f"{number} × {name}" for name, number in times.items()], "and")
