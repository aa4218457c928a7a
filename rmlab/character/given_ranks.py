"""Read the ranks and the points that a user gives."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.character.skills import BODY, CATEGORY, DEGREES, EVERY_SKILL, OFF_HAND, TWO_WEAPON, WEAPON, Skill, title
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.checks import whole_number
from rmlab.core.engine.grid import is_many
from rmlab.errors import InputError, hint, listing, quote
from rmlab.fighters.fighter import Fighter
from rmlab.names import key

_OTHER_NAMES = {
    WEAPON: ("weapon", "skill", "ranks"),
    CATEGORY: ("category",),
    BODY: ("body", "body dev"),
    OFF_HAND: ("off hand",),
    TWO_WEAPON: ("two weapons", "two-weapon skill"),
    **{name: (f"degree {number}",) for number, name in enumerate(DEGREES, start=1)},
}
_NEEDS = {
    **dict.fromkeys(("dodge", "parry"), "it is one of Ars Certo's defense skills"),
    "shield": "it needs Ars Certo's defense skills and a shield",
    TWO_WEAPON: "it needs a weapon in his off hand",
    OFF_HAND: "it needs a different weapon in his off hand",
    WEAPON: "a martial artist buys ranks in each degree",
    **dict.fromkeys(DEGREES, "it needs martial arts as his weapon"),
}
_COLUMNS = ("level", "skill", "ranks")


def points_by_level(points: object, level: int) -> Ints:
    """Read the points of each level. One number stands for every level."""
    if not is_many(points):
        return np.full(level, whole_number("points", points, 0, limits.POINTS))
    listed = list(islice(points, limits.LEVEL + 1))
    if len(listed) != level:
        raise InputError(
            f"points is {quote(listed)}; give one number, or one for each of his {level} levels", value=listed
        )
    return np.array(
        [whole_number(f"points at level {place}", each, 0, limits.POINTS) for place, each in enumerate(listed, start=1)]
    )


def ranks_by_skill(
    what: str, given: object, skills: Sequence[Skill], armed: Fighter, otherwise: Ints | int = 0
) -> Ints:
    """Read the ranks in each skill from a mapping that messages call `what`. One that it leaves out has `otherwise`."""
    if not isinstance(given, Mapping):
        raise InputError(
            f'{what} is {quote(given)}; give ranks by skill, such as {{"body development": 2}}', value=given
        )
    names, found = [skill.name for skill in skills], dict[str, int]()
    for word, value in given.items():
        name = _skill_called(word, names, armed, what)
        if name in found:
            raise InputError(f"{what} has {title(name)} twice")
        found[name] = whole_number(f"{title(name)} in {what}", value, 0, limits.RANKS)
        if found[name] and name not in names:
            raise InputError(
                f"{what} has ranks in {title(name)}, but {_NEEDS[name]}; he can buy {listing(map(title, names), 'and')}"
            )
    return np.where([name in found for name in names], [found.get(name, 0) for name in names], otherwise)


def _skill_called(word: object, own: list[str], armed: Fighter, what: str) -> str:
    """Find the skill that a word means: by its own name, its weapon's, or that of its field in a fighter."""
    meanings = {key(other): name for name in EVERY_SKILL for other in (name, *_OTHER_NAMES.get(name, ()))}
    meanings |= {key(armed.off_hand or OFF_HAND): OFF_HAND, key(armed.weapon): WEAPON}
    if name := meanings.get(key(str(word))) or meanings.get(key(str(word)).removesuffix("ranks")):
        return name
    raise InputError(f"the skill {quote(word)} in {what} is unknown; {hint(word, own)}", value=word, place=what)


def by_level(what: str, ranks: object) -> list[object] | None:
    """Read what each level buys from a frame or a list. Return None if the ranks are not given level by level."""
    if not isinstance(ranks, pl.DataFrame):
        return list(ranks) if isinstance(ranks, list | tuple) else None
    if not set(_COLUMNS) <= set(ranks.columns):
        raise InputError(f"a frame of {what} needs the columns {listing(_COLUMNS, 'and')}")
    levels: dict[int, dict[str, object]] = defaultdict(dict)
    for row, (level, skill, bought) in enumerate(ranks.select(_COLUMNS).iter_rows()):
        bought_then = levels[whole_number(f"level in row {row} of {what}", level, 1, limits.LEVEL)]
        if str(skill) in bought_then:
            raise InputError(f"{what} has {quote(skill)} twice at level {level}; give one row for each level and skill")
        bought_then[str(skill)] = bought
    return [levels[level] for level in range(1, max(levels, default=0) + 1)]
