"""Give simple and finesse weapons progressions of their own (Ars Certo, in our reconstruction)."""

import polars as pl

from rmlab.core.rules.amendments import amends
from rmlab.core.rules.ars_certo.categories import categories_of
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.rmss.ranks import Ranks, category_ranks
from rmlab.core.rules.rule import Rule, Switch
from rmlab.core.rules.scenario import Scenario, pick
from rmlab.core.settings import Section, about


class Style(Section):
    """The two progressions of one style of weapon."""

    category: Progression
    skill: Progression


class StyleProgressions(Rule):
    """The rule that a weapon's ranks follow the progressions of its category's style."""

    progressions: bool = about(
        "Whether simple and finesse weapons use their own progressions.", label="Own progressions"
    )
    simple: Style
    finesse: Style

    switch = Switch("progressions", "Simple and finesse weapons need their own progressions on.")

    @amends(Ranks.skill_bonus)
    def _skill_bonus(self, usual: pl.Expr, scenario: Scenario) -> pl.Expr:
        return _by_style(scenario, scenario("ranks"), usual, simple=self.simple.skill, finesse=self.finesse.skill)

    @amends(Ranks.category_bonus)
    def _category_bonus(self, usual: pl.Expr, scenario: Scenario) -> pl.Expr:
        ranks = category_ranks(scenario)
        return _by_style(scenario, ranks, usual, simple=self.simple.category, finesse=self.finesse.category)


def _by_style(scenario: Scenario, ranks: pl.Expr, standard: pl.Expr, **progressions: Progression) -> pl.Expr:
    """Give the bonus for some ranks by the progression of the weapon's style, or else the `standard` bonus."""
    groups, tier = scenario.settings.categories.groups, scenario.settings.ranks.tier
    styles = [groups[name].style if name else "standard" for name in categories_of(scenario.rules).values()]
    bonus = standard
    for style, progression in progressions.items():
        has_style = pick(pl.col("weapon"), (own == style for own in styles), pl.Boolean)
        bonus = pl.when(has_style).then(progression.bonus_for(ranks, tier)).otherwise(bonus)
    return bonus
