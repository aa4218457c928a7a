"""Tire a fighter in a long fight (RMSS)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rmlab.core.rounding import HAIR
from rmlab.core.rules.columns import share
from rmlab.core.rules.rule import Rule, Switch, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.settings import Section, about, number


class Fatigue(Section):
    """One stage of tiredness: where it starts, and what it costs."""

    over: float = number(
        "The share of his exhaustion points that he must have used more than.", 0, 1, label="{of} over"
    )
    penalty: int = number("The OB that he then loses.", 0, 200, travel=(0, 100, 1), label="{of} penalty")


class Fatigues(Section):
    """The stages of tiredness."""

    winded: Fatigue
    tired: Fatigue
    weary: Fatigue
    drained: Fatigue


class Exhaustion(Rule):
    """The optional rule that fighting uses exhaustion points, and that their loss costs OB."""

    enabled: bool = about("Whether a long fight tires a fighter.", label="Exhaustion", default=False)
    points: int = number("Everyone's exhaustion points.", 1, 1000, travel=(10, 80, 1), label="Exhaustion points")
    per_co: float = number(
        "What each point of Constitution bonus adds to them.", 0, 20, travel=(0, 6, 0.5), label="Points per Co"
    )
    melee_rounds: int = number("The rounds of melee that use one point.", 1, 100, travel=(1, 6, 1))
    shooting_rounds: int = number("The rounds of shooting that use one point.", 1, 100, travel=(1, 12, 1))
    stages: Fatigues
    spent: int = number(
        "The OB that he loses once all his points are used.", 0, 1000, travel=(0, 150, 5), label="Spent penalty"
    )

    switch = Switch("enabled", "Exhaustion is off.")
    columns = (
        share(
            "own_exhaustion",
            "Attacker's exhaustion",
            "The share of his exhaustion points that the attacker has used.",
            step=0.05,
        ),
    )

    def own_offense(self, scenario: Scenario) -> Values:
        if not scenario.has("own_exhaustion"):
            return {}
        return {"exhaustion": -self.penalty(scenario.number("own_exhaustion"))}

    def penalty(self, used: pl.Expr) -> pl.Expr:
        """Give the OB that a fighter loses for having used this share of his points."""
        stages = (pl.when(used > stage.over + HAIR).then(stage.penalty).otherwise(0) for _, stage in self.stages)
        return pl.when(used >= 1 - HAIR).then(self.spent).otherwise(pl.max_horizontal(stages))

    def points_of(self, co: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.maximum(self.points + self.per_co * co, 1)

    def points_used(self, in_melee: NDArray[np.int64], shooting: NDArray[np.int64]) -> NDArray[np.int64]:
        """Count the whole points that so many rounds of melee and of shooting have used."""
        return in_melee // self.melee_rounds + shooting // self.shooting_rounds
