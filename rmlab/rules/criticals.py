"""The criticals that one cell stands for."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from rmlab.rulekit.scenario import Given, pick
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import LETTERS, is_tiny, severity

TINY_RANK = 1


class CriticalSet(NamedTuple):
    """The criticals of one cell. An animal's share one roll, and a spell's are rolled apart."""

    criticals: tuple[str, ...] = ()
    one_roll: bool = False


def criticals_of(cell: str, weapon: str, rules: Rules) -> tuple[str, ...]:
    """A cell's critical as criticals from A to E, each with its type.

    >>> criticals_of("C", "mace", Rules.load()), criticals_of("FP", "bite", Rules.load())
    (('CK',), ('EP', 'AP'))
    """
    if not cell:
        return ()
    letter, kind = cell[0], cell[1:] or LETTERS[rules.settings.weapons[weapon].critical]
    if letter <= "E":
        return (letter + kind,)
    parts = dict(rules.arsenal.table(weapon).splits).get(letter) or getattr(rules.settings.criticals, letter)
    return tuple(part[0] + (part[1:] or kind) for part in parts)


def set_of(cell: str, weapon: str, rules: Rules) -> CriticalSet:
    criticals = criticals_of(cell, weapon, rules)
    return CriticalSet(criticals, len(criticals) > 1 and rules.settings.weapons[weapon].kind == "animal")


def rank(critical: str) -> int:
    """1 for any Tiny critical, which ranks below an ordinary A, and 2 to 6 for A to E."""
    return TINY_RANK if is_tiny(critical) else TINY_RANK + severity(critical)


def ignored_rank(given: Given) -> pl.Expr:
    """The rank up to which the target shrugs criticals off."""
    wounds = given.rules.settings.wounds
    ranks = [TINY_RANK + steps if steps else 0 for steps in (wounds.large_ignores, wounds.super_large_ignores)]
    return pick(given("creature"), ranks, pl.Int64).fill_null(0) if given.any("creature") else pl.lit(0, pl.Int64)


def worst_first(criticals: Iterable[str]) -> list[str]:
    return sorted(criticals, key=lambda critical: (-rank(critical), -severity(critical), critical))
