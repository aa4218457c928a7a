"""Make each attack and parry a maneuver that must be learned (Ars Certo). In RMSS one only names a speed and a type."""

from collections.abc import Callable, Iterator
from typing import Literal

import polars as pl

from rmlab.core.rules.amendments import amends
from rmlab.core.rules.ars_certo.categories import categories_of
from rmlab.core.rules.columns import Listed
from rmlab.core.rules.rmss.modifiers import Modifiers, Speed
from rmlab.core.rules.rule import Check, Rule, Values
from rmlab.core.rules.scenario import DataType, Scenario, pick
from rmlab.core.settings import Named, Section, about, bonus, number, ours
from rmlab.errors import CodeName
from rmlab.names import match


class Maneuver(Section):
    """One attack or parry that can be learned."""

    speed: Speed = about("Its speed.")
    kind: Literal["full", "pressing", "react", "parry"] = about("Its type of attack, or parry.")
    categories: tuple[str, ...] = about('The categories that have it, or ["all"].')
    special: bool = about("Whether it needs all of a category's pressing attacks and parries first.", default=False)
    bonus: int = bonus(
        "What it adds to OB, besides its speed and type.", travel=(0, 30, 1), label="{of}: bonus", default=0
    )
    after_parry: bool = about("Whether it can be used only in a round in which the fighter parries.", default=False)

    def suits(self, category: str | None) -> bool:
        """Tell whether a category has it. A weapon in none, such as a claw, has the maneuvers that every category has."""
        return bool(match("all", self.categories) or (category and match(category, self.categories)))


class Maneuvers(Rule):
    """The list of maneuvers, and the rule of how many a fighter may know."""

    learned: bool = about(
        "Whether each kind of attack and parry must be learned.", label="Learned maneuvers", default=False
    )
    reconstructed: bool = ours("the list of maneuvers is")
    start: int = number("How many everyone starts with, in each category.", 0, 50, travel=(0, 6, 1), label="Start with")
    early_ranks: int = number("The category ranks up to which the allowance grows quickly.", 0, 1000, travel=(0, 30, 1))
    early_every: int = number(
        "The ranks for each new maneuver until then.", 1, 100, travel=(1, 5, 1), label="Ranks for each"
    )
    late_ranks: int = number("The ranks at which it stops growing.", 0, 1000, travel=(20, 50, 1))
    late_every: int = number("The ranks for each new maneuver between the two.", 1, 100, travel=(1, 10, 1))
    list: Named[Maneuver]

    columns = (
        Listed(
            "maneuver",
            "Maneuver",
            "An attack maneuver, which stands for its speed and type.",
            source=lambda settings: settings.maneuvers.attacks,
        ),
    )

    @property
    def attacks(self) -> dict[str, Maneuver]:
        return {name: maneuver for name, maneuver in self.list.items() if maneuver.kind != "parry"}

    def of_category(self, category: str | None) -> dict[str, Maneuver]:
        return {name: maneuver for name, maneuver in self.list.items() if maneuver.suits(category)}

    def prerequisites(self, category: str | None) -> set[str]:
        """Name what a special needs: the category's pressing attacks and parries."""
        valid = self.of_category(category)
        return {name for name, each in valid.items() if not each.special and each.kind in ("pressing", "parry")}

    def allowance(self, ranks: pl.Expr) -> pl.Expr:
        """Count the maneuvers that a fighter with these ranks in a category may know in it."""
        early = ranks.clip(upper_bound=self.early_ranks)
        late = (ranks.clip(upper_bound=self.late_ranks) - self.early_ranks).clip(0)
        return self.start + early // self.early_every + late // self.late_every

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        """Refuse a speed or type that is not the maneuver's; and where they are learned, one that he cannot use now."""
        if not scenario.has("maneuver"):
            return
        for column, own in self._speed_and_type(scenario).items():
            if scenario.has(column):
                yield Check(
                    scenario(column) != own,
                    ("maneuver", column),
                    f"a maneuver has its own {column.replace('_', ' ')}",
                    ("leave ", CodeName(column), " out"),
                )
        if self.learned:
            unsuited = ~self._suits_weapon(scenario)
            yield Check(unsuited, ("maneuver", "weapon"), "a maneuver works only in the weapon categories that have it")
            follows_a_parry = self._of_maneuver(scenario, lambda maneuver: maneuver.after_parry, pl.Boolean)
            has_not_parried = scenario("own_parry").is_null() & (scenario.number("own_parry_points") == 0)
            yield Check(
                follows_a_parry & has_not_parried,
                ("maneuver",),
                "this maneuver follows a parry",
                ("give ", CodeName("own_parry"), " or ", CodeName("own_parry_points")),
            )

    def offense(self, scenario: Scenario) -> Values:
        if not (self.learned and scenario.has("maneuver")):
            return {}
        return {"maneuver": self._of_maneuver(scenario, lambda maneuver: maneuver.bonus, pl.Float64)}

    @amends(Modifiers.declared)
    def _declared_by_maneuver(self, usual: Values, scenario: Scenario) -> Values:
        if not scenario.has("maneuver"):
            return usual
        own = self._speed_and_type(scenario)
        return own | {name: pl.coalesce(given, own[name]) for name, given in usual.items()}

    def _speed_and_type(self, scenario: Scenario) -> Values:
        """Look up the `speed` and the `attack_type` of each row's maneuver."""
        return {
            "speed": self._of_maneuver(scenario, lambda each: each.speed, scenario.dtype("speed")),
            "attack_type": self._of_maneuver(scenario, lambda each: each.kind, scenario.dtype("attack_type")),
        }

    def _of_maneuver(self, scenario: Scenario, fact: Callable[[Maneuver], object], dtype: DataType) -> pl.Expr:
        return pick(scenario("maneuver"), map(fact, self.attacks.values()), dtype)

    def _suits_weapon(self, scenario: Scenario) -> pl.Expr:
        attacks, categories = self.attacks.values(), categories_of(scenario.rules).values()
        suited = {category: [maneuver.suits(category) for maneuver in attacks] for category in set(categories)}
        # The answers are listed weapon by weapon, with one for each maneuver.
        place = pl.col("weapon").to_physical().cast(pl.Int64) * len(attacks) + scenario("maneuver").to_physical()
        return pick(place, (answer for category in categories for answer in suited[category]), pl.Boolean)
