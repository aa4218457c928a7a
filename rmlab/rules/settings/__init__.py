"""Every setting, declared once. The values are in `data/`."""

from typing import Self

from pydantic import model_validator

from rmlab.errors import hint, quote
from rmlab.names import key, match
from rmlab.rules.declare import Named, Section
from rmlab.rules.settings.attack import Armor, Attack, Breaking, Criticals, Range, Ranks
from rmlab.rules.settings.weapons import Weapon


class Settings(Section):
    attack: Attack
    criticals: Criticals
    ranks: Ranks
    range: Range
    breaking: Breaking
    armor: Armor
    new_weapon: Weapon
    weapons: Named[Weapon]

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        owners: dict[str, str] = {}
        for name, weapon in self.weapons.items():
            if weapon.rate and weapon.rate not in self.range.rates and not match(weapon.rate, self.range.rates):
                raise ValueError(
                    f"weapons.{name}.rate {quote(weapon.rate)} is unknown; {hint(weapon.rate, self.range.rates)}"
                )
            for alias in (name, *weapon.aliases):
                if (owner := owners.setdefault(key(alias), name)) != name:
                    raise ValueError(f"{quote(alias)} names both {owner} and {name}; a name can belong to one weapon")
        return self
