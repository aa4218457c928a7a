"""The OB from ranks and stats (RMSS)."""

from collections.abc import Iterator
from typing import ClassVar

import polars as pl

from rmlab.core.rules.columns import Column, rank_count, stat_bonus
from rmlab.core.rules.rmss.attack import unless_ob_is_whole
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rule import Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, of_weapon
from rmlab.core.settings import number
from rmlab.words import figure, sum_words

_STAT_NAMES = {
    "attacker_st": "Strength",
    "attacker_ag": "Agility",
    "attacker_qu": "Quickness",
    "attacker_sd": "Self Discipline",
}


def _category_ranks(scenario: Scenario) -> pl.Expr:
    return pl.coalesce(scenario("category_ranks"), scenario("ranks"))


def _is_agile(scenario: Scenario) -> pl.Expr:
    """Whether Agility counts twice in this attack, in place of Strength."""
    return scenario.missile | of_weapon(pl.col("weapon"), lambda weapon: weapon.agile, pl.Boolean, scenario.rules)


class Ranks(Rule):
    tier: int = number("How many ranks make one tier of a progression.", 1, 100, travel=(5, 20, 1))
    category: Progression
    skill: Progression
    combined: Progression
    limited: Progression
    ball_per_rank: float = number(
        "A ball's OB for each rank in the spell's list.", 0, 100, travel=(0, 5, 0.5), label="Ball's OB per rank"
    )

    columns: ClassVar[tuple[Column, ...]] = (
        rank_count(
            "ranks",
            "Ranks",
            "Ranks in the weapon's skill, or for a ball in the spell's list. If not given, there is no rank bonus and no penalty.",
        ),
        rank_count(
            "category_ranks", "Category ranks", "Ranks in the weapon's category; the same as `ranks` if not given."
        ),
        stat_bonus("attacker_st", "Strength", "The attacker's Strength bonus."),
        stat_bonus("attacker_ag", "Attacker's Agility", "The attacker's Agility bonus."),
        stat_bonus("attacker_sd", "Self Discipline", "The attacker's Self Discipline bonus, for a bolt."),
    )

    def defaults(self, scenario: Scenario) -> Values:
        return {"category_ranks": _category_ranks(scenario).fill_null(0)}

    def own_offense(self, scenario: Scenario) -> Values:
        return unless_ob_is_whole(scenario, self.ranks_and_stats(scenario))

    def ranks_and_stats(self, scenario: Scenario) -> Values:
        parts = {}
        if scenario.has("ranks", "category_ranks"):
            parts["ranks"] = self._rank_bonus(scenario)
        if scenario.has("attacker_st", "attacker_ag", "attacker_sd"):
            parts["stats"] = self._stat_bonus(scenario)
        return parts

    def _skill_and_category(self, scenario: Scenario) -> tuple[pl.Expr, pl.Expr]:
        settings = scenario.settings
        skill = settings.categories.rank_bonus(scenario, "skill", scenario("ranks"))
        category = settings.categories.rank_bonus(scenario, "category", _category_ranks(scenario))
        return settings.martial_arts.within_lore(scenario, skill).fill_null(0), category.fill_null(0)

    def _rank_bonus(self, scenario: Scenario) -> pl.Expr:
        skill, category = self._skill_and_category(scenario)
        trained = skill + category
        # A ball has no skill and no category. Its OB is the number of the caster's ranks in the spell's list.
        return (
            pl.when(scenario.weapon_is("ball")).then(scenario.number("ranks") * self.ball_per_rank).otherwise(trained)
        )

    def _stat_bonus(self, scenario: Scenario) -> pl.Expr:
        strength, agility = scenario.number("attacker_st"), scenario.number("attacker_ag")
        doubled = pl.when(_is_agile(scenario)).then(agility).otherwise(strength)
        return (
            pl.when(~scenario.spell)
            .then(strength + agility + doubled)
            .when(scenario.weapon_is("bolt"))
            .then(2 * agility + scenario.number("attacker_sd"))
        )

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        if value_of(scenario.weapon_is("ball") | scenario.flag("ob_is_whole")):
            return
        sums = {
            "ranks": self.rank_terms(scenario, value_of),
            "stats": [
                (value_of(scenario.number(stat)), f"for {_STAT_NAMES[stat]}") for stat in self.stats(scenario, value_of)
            ],
        }
        for name, terms in sums.items():
            if sum(1 for value, _ in terms if value) > 1:
                yield f"The {name} give {sum_words(terms)} = {figure(sum(value for value, _ in terms))}."

    def rank_terms(self, scenario: Scenario, value_of: ValueOf) -> list[tuple[float, str]]:
        """The rank bonuses in the OB, each with its words for a trace."""
        if not scenario.has("ranks", "category_ranks"):
            return []
        skill, category = self._skill_and_category(scenario)
        return [(value_of(skill), "for the skill"), (value_of(category), "for its category")]

    def stats(self, scenario: Scenario, value_of: ValueOf) -> tuple[str, str, str]:
        """The columns of the three stat bonuses in the OB, for a trace."""
        if value_of(scenario.spell):
            return "attacker_ag", "attacker_sd", "attacker_ag"
        if value_of(_is_agile(scenario)):
            return "attacker_ag", "attacker_st", "attacker_ag"
        return "attacker_st", "attacker_ag", "attacker_st"
