"""Price ranks in development points, for each profession (RMSS, and Ars Certo's fourteen categories)."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, field_validator

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import Named, Section, about, number
from rmlab.errors import InputError, named, quote

_WHAT_A_COST_IS = 'a cost is the points for each rank in one level, such as "5" or "2/5"'


def check_cost(value: Any) -> str:
    """Check a cost such as "2/5", and give it without spaces."""
    text = str(value).replace(" ", "")
    if not re.fullmatch(r"[1-9][0-9]{0,2}(/[1-9][0-9]{0,2}){0,4}", text):
        raise ValueError(_WHAT_A_COST_IS)
    return text


Cost = Annotated[str, BeforeValidator(check_cost)]


def prices(cost: str | int) -> list[int]:
    """Parse a cost into the points for a level's first rank, its second, and so on."""
    try:
        return [int(points) for points in check_cost(cost).split("/")]
    except ValueError:
        raise InputError(f"cost is {quote(cost)}; {_WHAT_A_COST_IS}", value=cost) from None


def _own_bonus(to_what: str) -> Any:
    return number(f"What it adds to {to_what}.", -500, 500, travel=(0, 30, 5), default=0)


class Profession(Section):
    """One profession, with its costs and its bonuses."""

    spell_user: Literal["none", "semi", "hybrid", "pure"] = about(
        "What kind of spell user it is; none is an arms user."
    )
    weapons: tuple[Cost, ...] = about("The costs of its weapon categories, cheapest first.")
    martial_arts: Cost | None = about("The cost of martial arts, where it is known.", default=None)
    monk: bool = about("Whether it learns martial arts as a Monk does.", default=False)
    body_development: Cost | None = about("The cost of Body Development, where it is known.", default=None)
    two_weapon: Cost | None = about("The cost of the Two-Weapon skill, where it is known.", default=None)
    body_bonus: int = _own_bonus("hit points")
    weapon_bonus: int = _own_bonus("the OB of a weapon")
    martial_arts_bonus: int = _own_bonus("the OB of martial arts")
    two_weapon_bonus: int = _own_bonus("the OB of two weapons, in place of its weapon bonus")

    @field_validator("weapons")
    @classmethod
    def _some(cls, costs: tuple[str, ...]) -> tuple[str, ...]:
        if not 1 <= len(costs) <= 50:
            raise ValueError("give 1 to 50 costs")
        return costs


class Costs(Rule):
    """The professions, and what skills cost them."""

    professions: Named[Profession]
    categories_each: int = number("How many weapon categories each of a profession's costs buys.", 1, 4)

    bears_on_an_attack = False

    def of_categories(self, profession: str) -> list[str]:
        """List the costs of a profession's weapon categories, cheapest first."""
        own = self.professions[named("profession", profession, self.professions)]
        return [cost for cost in own.weapons for _ in range(self.categories_each)]
