"""A scenario's columns as expressions, for the rules to build on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules
from rmlab.tables.weapon_settings import HAND_KINDS, SPELL_KINDS, Weapon

Parts = dict[str, pl.Expr]
# From this many rows on, sharing the work between threads gains more than it costs.
LARGE = 50_000


def collect(query: pl.LazyFrame, height: int) -> pl.DataFrame:
    return query.collect(engine="streaming" if height > LARGE else "in-memory")


def pick(code: pl.Expr, values: Iterable[Any], dtype: Any = pl.Float64) -> pl.Expr:
    """One of some values for each row, by a cleaned choice's place among its options or by a number from 0."""
    return pl.lit(pl.Series(list(values), dtype=dtype)).gather(code.to_physical())


def of_weapon(weapon: pl.Expr, fact: Callable[[Weapon], Any], dtype: Any, rules: Rules) -> pl.Expr:
    """One fact about each row's weapon."""
    return pick(weapon, map(fact, rules.settings.weapons.values()), dtype)


@dataclass(frozen=True)
class Given:
    """The columns of a cleaned frame. One that the frame lacks is null."""

    names: frozenset[str]
    rules: Rules

    def __call__(self, name: str) -> pl.Expr:
        return pl.col(name) if name in self.names else pl.lit(None, dtype=COLUMNS[name].dtype(self.rules))

    def any(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    def number(self, name: str) -> pl.Expr:
        """A bonus or a count, which is 0 if not given."""
        return self(name).fill_null(0)

    def flag(self, name: str, default: bool = False) -> pl.Expr:
        return self(name).fill_null(default)

    def chose(self, name: str, option: str) -> pl.Expr:
        return self(name).eq_missing(option)

    def weapon_is(self, *kinds: str) -> pl.Expr:
        return of_weapon(pl.col("weapon"), lambda weapon: weapon.kind in kinds, pl.Boolean, self.rules)

    @cached_property
    def melee(self) -> pl.Expr:
        """A hand weapon at any distance above 0 is thrown, and so is a missile."""
        return self.weapon_is(*HAND_KINDS) & (self.number("distance") == 0)

    @cached_property
    def spell(self) -> pl.Expr:
        return self.weapon_is(*SPELL_KINDS)

    @cached_property
    def missile(self) -> pl.Expr:
        return ~self.melee & ~self.spell
