"""Every setting, declared once. The values are in `data/`."""

from collections.abc import Iterable
from typing import Self

from pydantic import model_validator

from rmlab.errors import hint, quote
from rmlab.names import key
from rmlab.rulekit.settings import Named, Section
from rmlab.rules.settings.attack import Armor, Attack, Breaking, Criticals, Range, Ranks
from rmlab.rules.settings.character import Categories, Channeling, Clock, Costs, Maneuvers, MartialArts, SpellLists
from rmlab.rules.settings.round import Activity, Defense, Fight, Modifiers, Parry, Wounds
from rmlab.tables.known import firm_names
from rmlab.tables.weapon_settings import Weapon


class Settings(Section):
    attack: Attack
    criticals: Criticals
    ranks: Ranks
    range: Range
    breaking: Breaking
    armor: Armor
    modifiers: Modifiers
    activity: Activity
    defense: Defense
    parry: Parry
    wounds: Wounds
    fight: Fight
    costs: Costs
    categories: Categories
    maneuvers: Maneuvers
    martial_arts: MartialArts
    clock: Clock
    spell_lists: SpellLists
    channeling: Channeling
    new_weapon: Weapon
    weapons: Named[Weapon]

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        aliases = ((alias, name) for name, weapon in self.weapons.items() for alias in firm_names(name, weapon.aliases))
        _each_once(aliases, "a name can belong to one weapon")
        rates = ((f"weapons.{name}.rate", weapon.rate) for name, weapon in self.weapons.items() if weapon.rate)
        _all_known(rates, self.range.rates)
        held = [(weapon, name) for name, group in self.categories.groups.items() for weapon in group.weapons]
        _each_once(held, "a weapon can be in one category")
        _all_known(((f"categories.groups.{name}.weapons", weapon) for weapon, name in held), self.weapons)
        valid = (
            (f"maneuvers.list.{name}.categories", c) for name, m in self.maneuvers.list.items() for c in m.categories
        )
        _all_known(valid, [*self.categories.groups, "all"])
        return self


def _each_once(pairs: Iterable[tuple[str, str]], rule: str) -> None:
    owners: dict[str, str] = {}
    for name, owner in pairs:
        if (first := owners.setdefault(key(name), owner)) != owner:
            raise ValueError(f"{quote(name)} is given to both {first} and {owner}; {rule}")


def _all_known(uses: Iterable[tuple[str, str]], known: Iterable[str]) -> None:
    keys = set(map(key, known))
    for setting, name in uses:
        if key(name) not in keys:
            raise ValueError(f"setting {setting} has {quote(name)}, which is unknown; {hint(name, known)}")
