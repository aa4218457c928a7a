"""Work out a character's hit points (RMSS), and set the field of foes that his build is judged against, which is ours."""

from collections.abc import Mapping
from typing import Any, Literal

import polars as pl
from pydantic import field_validator

from rmlab import limits
from rmlab.core.rounding import halves_up
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rule import Rule
from rmlab.core.settings import Named, Section, about, number
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import named
from rmlab.names import match


class Race(Section):
    """One race, with its progression in Body Development."""

    body_development: Progression
    aliases: tuple[str, ...] = about("Its other names.", default=())

    @classmethod
    def names_of(cls, name: str, entry: Mapping[str, Any]) -> list[str]:
        aliases = entry.get("aliases")
        return [name, *map(str, aliases if isinstance(aliases, list | tuple) else ())]


class UsualFoes(Section):
    """The foes that a build is judged against, unless the user names others."""

    profession: str = about("The profession of those whom a build is judged against.")
    armor_types: tuple[int, ...] = about("The armor type of each of them.")
    weapon: str = about("Their weapon. Against an archer they have his own.")
    shield: Literal["none", "target", "normal", "full", "wall"] = about("Their shield, where their weapon allows one.")
    shooting_feet: int = number("How far apart an archer and his foes start.", 1, limits.FEET, travel=(10, 400, 10))

    @field_validator("armor_types")
    @classmethod
    def _are_armor_types(cls, types: tuple[int, ...]) -> tuple[int, ...]:
        if not types or not set(types) <= set(ARMOR_TYPES):
            raise ValueError("give one or more armor types from 1 to 20")
        return tuple(dict.fromkeys(types))


class Characters(Rule):
    """The numbers for building a character: hit points, races and the usual foes."""

    hit_points: int = number("Everyone's hit points, before stats and ranks.", 0, 1000, travel=(0, 40, 1))
    per_co: float = number("The hit points for each point of Constitution bonus.", 0, 20, travel=(0, 4, 0.5))
    per_sd: float = number("The same for Self Discipline.", 0, 20, travel=(0, 4, 0.5))
    races: Named[Race]
    field: UsualFoes

    bears_on_an_attack = False

    def race_called(self, word: object) -> str:
        """Find a race by its name or an alias, or raise an error with a guess."""
        by_alias = (name for name, race in self.races.items() if match(str(word), race.aliases))
        return match(str(word), self.races) or next(by_alias, None) or named("race", word, self.races)

    def hit_points_of(self, ranks: pl.Expr, race: str, tier: int, *, co: float, sd: float, bonus: int) -> pl.Expr:
        """Work out the hit points from so many ranks in Body Development. `bonus` is that of his profession."""
        trained = self.races[race].body_development.bonus_for(ranks, tier)
        return halves_up(trained + self.hit_points + self.per_co * co + self.per_sd * sd + bonus)
