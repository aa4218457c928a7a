"""Give a martial artist a fumble range by his degree, and cap his rank bonus at his Lore (Aernth)."""

import polars as pl

from rmlab.core.rules.amendments import amends
from rmlab.core.rules.columns import Number
from rmlab.core.rules.rmss.attack import degree
from rmlab.core.rules.rmss.ranks import Ranks
from rmlab.core.rules.rule import Rule, Switch, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.settings import about, number


class MartialArts(Rule):
    """The rule of Aernth's martial arts in an attack."""

    enabled: bool = about("Whether Aernth's martial arts replace RMSS's.", label="Aernth's martial arts", default=False)
    fumble: int = number(
        "The fumble range in the highest degree known.", 0, 100, travel=(1, 10, 1), label="Top degree fumbles"
    )
    least_fumble: int = number(
        "The range shrinks by one for each degree below, down to this.", 0, 100, travel=(0, 4, 1)
    )

    switch = Switch("enabled", "These martial arts are Aernth’s.")
    columns = (
        Number(
            "lore",
            "Lore",
            "A martial artist's General Lore bonus, which under Aernth caps his skill's rank bonus.",
            usual=30,
        ),
    )

    def on_bonuses(self, scenario: Scenario) -> Values:
        """Set his fumble range. He is safer in the degrees that he has left behind."""
        own_range = pl.lit(self.fumble)
        if scenario.has("best_degree"):
            degrees_below = (scenario("best_degree") - degree(scenario)).fill_null(0)
            own_range = (own_range - degrees_below).clip(min(self.least_fumble, self.fumble))
        applies = scenario.weapon_is("martial arts") & scenario("fumble").is_null()
        return {"fumble_range": pl.when(applies).then(own_range).otherwise("fumble_range")}

    @amends(Ranks.skill_bonus)
    def _within_lore(self, usual: pl.Expr, scenario: Scenario) -> pl.Expr:
        """Cap the rank bonus in a style at its General Lore skill."""
        if not scenario.has("lore"):
            return usual
        capped = scenario.weapon_is("martial arts") & (usual > scenario("lore"))
        return pl.when(capped).then(scenario("lore")).otherwise(usual)
