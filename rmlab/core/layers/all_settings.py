"""Gather all the settings of a rule set, and check that its sections agree on the names that they share."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from pydantic import model_validator

from rmlab.core.house.house import House
from rmlab.core.rules.ars_certo.categories import Category
from rmlab.core.rules.ars_certo.maneuvers import Maneuver
from rmlab.core.rules.book import Book
from rmlab.core.settings import FrozenDict, setting_name
from rmlab.core.tables.known import firm_names
from rmlab.core.tables.weapon_settings import Rate, Weapon
from rmlab.errors import InputError, hint, quote
from rmlab.names import key


class Settings(Book):
    """The settings of the built-in rules, and the user's own rules."""

    house: House

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        _check_names(self.weapons, self.linear_range.rates, self.categories.groups, self.maneuvers.list)
        return self


@lru_cache(maxsize=8)
def _check_names(
    weapons: FrozenDict[Weapon], rates: FrozenDict[Rate], groups: FrozenDict[Category], maneuvers: FrozenDict[Maneuver]
) -> None:
    """Refuse a name that is given twice or means nothing. It is cached, as a slider seldom changes these lists."""
    aliases = ((alias, name) for name, weapon in weapons.items() for alias in firm_names(name, weapon.aliases))
    _each_once(aliases, "a name can belong to one weapon")
    _all_known(((f"weapons.{name}.rate", weapon.rate) for name, weapon in weapons.items() if weapon.rate), rates)
    held = [(weapon, name) for name, group in groups.items() for weapon in group.weapons]
    _each_once(held, "a weapon can be in one category")
    _all_known(((f"categories.groups.{name}.weapons", weapon) for weapon, name in held), weapons)
    valid = (
        (f"maneuvers.list.{name}.categories", category)
        for name, maneuver in maneuvers.items()
        for category in maneuver.categories
    )
    _all_known(valid, [*groups, "all"])


def _each_once(pairs: Iterable[tuple[str, str]], rule: str) -> None:
    owners: dict[str, str] = {}
    for name, owner in pairs:
        if (first := owners.setdefault(key(name), owner)) != owner:
            raise ValueError(f"{quote(name)} is given to both {first} and {owner}; {rule}")


def _all_known(uses: Iterable[tuple[str, str]], known: Iterable[str]) -> None:
    keys = set(map(key, known))
    for setting, name in uses:
        if key(name) not in keys:
            raise InputError(
                setting_name(setting), f" has {quote(name)}, which is unknown; {hint(name, known)}", value=name
            )
