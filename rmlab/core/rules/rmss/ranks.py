"""Add up the OB from ranks and stats (RMSS)."""

from collections.abc import Iterator

import polars as pl

from rmlab.core.rules.amendments import amendable
from rmlab.core.rules.columns import rank_count, stat_bonus
from rmlab.core.rules.rmss.attack import unless_ob_is_whole
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rule import Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.sums import Sum, either, term
from rmlab.core.settings import number

_STAT_NAMES = {
    "attacker_st": "Strength",
    "attacker_ag": "Agility",
    "attacker_qu": "Quickness",
    "attacker_sd": "Self Discipline",
}


def stat_terms(scenario: Scenario, *columns: str) -> Sum:
    """Add up some of the attacker's stat bonuses. One that counts twice is named twice."""
    first, *others = (term(scenario.number(column), f"for {_STAT_NAMES[column]}") for column in columns)
    return sum(others, first)


def category_ranks(scenario: Scenario) -> pl.Expr:
    """Read the ranks in the weapon's category, which are those in its skill if not given."""
    return pl.coalesce(scenario("category_ranks"), scenario("ranks"))


class Ranks(Rule):
    """The rule of a fighter's own OB, with the progressions that turn ranks into a bonus."""

    tier: int = number("How many ranks make one tier of a progression.", 1, 100, travel=(5, 20, 1))
    category: Progression
    skill: Progression
    combined: Progression
    limited: Progression
    ball_per_rank: float = number(
        "A ball's OB for each rank in the spell's list.", 0, 100, travel=(0, 5, 0.5), label="Ball's OB per rank"
    )

    trained_parts = ("ranks", "stats")
    columns = (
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
        return {"category_ranks": category_ranks(scenario).fill_null(0)}

    def own_offense(self, scenario: Scenario) -> Values:
        return unless_ob_is_whole(scenario, {name: each.value for name, each in self.ranks_and_stats(scenario).items()})

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        if value_of(scenario.flag("ob_is_whole")):
            return
        for name, each in self.ranks_and_stats(scenario).items():
            if told := each.told(value_of):
                yield f"The {name} give {told}."

    @amendable
    def ranks_and_stats(self, scenario: Scenario) -> dict[str, Sum]:
        """Add up what the ranks give, and what the stats give, where the scenario has them."""
        sums = {}
        if scenario.has("ranks", "category_ranks"):
            sums["ranks"] = self._from_ranks(scenario)
        if scenario.has("attacker_st", "attacker_ag", "attacker_sd"):
            sums["stats"] = _from_stats(scenario)
        return sums

    @amendable
    def skill_bonus(self, scenario: Scenario) -> pl.Expr:
        return self.skill.bonus_for(scenario("ranks"), self.tier)

    @amendable
    def category_bonus(self, scenario: Scenario) -> pl.Expr:
        return self.category.bonus_for(category_ranks(scenario), self.tier)

    def _from_ranks(self, scenario: Scenario) -> Sum:
        skill = term(self.skill_bonus(scenario).fill_null(0), "for the skill")
        category = term(self.category_bonus(scenario).fill_null(0), "for its category")
        # A ball has no skill and no category. Its OB is the number of the caster's ranks in the spell's list.
        spell_list = term(scenario.number("ranks") * self.ball_per_rank, "for the spell's list")
        return either(scenario.weapon_is("ball"), spell_list, skill + category)


def _from_stats(scenario: Scenario) -> Sum:
    """Add up the three stat bonuses of an attack. Agility counts twice in a missile or an agile weapon; a ball has none."""
    is_agile = scenario.missile | scenario.weapon_fact(lambda weapon: weapon.agile)
    agile = stat_terms(scenario, "attacker_ag", "attacker_st", "attacker_ag")
    strong = stat_terms(scenario, "attacker_st", "attacker_ag", "attacker_st")
    bolt = stat_terms(scenario, "attacker_ag", "attacker_sd", "attacker_ag")
    return either(scenario.spell, either(scenario.weapon_is("bolt"), bolt), either(is_agile, agile, strong))
