"""Say what lost hits and wounds cost a fighter (RMSS)."""

from collections.abc import Iterator

import polars as pl

from rmlab import limits
from rmlab.core.rounding import HAIR
from rmlab.core.rules.columns import Number, share
from rmlab.core.rules.rule import Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.sums import Sum, term
from rmlab.core.settings import Section, about, number


class Injury(Section):
    """One stage of lost hits: where it starts, and what it costs."""

    over: float = number(
        "The share of his hit points that a fighter must have lost more than.", 0, 1, label="{of} over"
    )
    penalty: int = number("The OB that he then loses.", 0, 200, travel=(0, 60, 1), label="{of} penalty")


class Injuries(Section):
    """The stages of lost hits."""

    hurt: Injury
    battered: Injury
    failing: Injury


class Wounds(Rule):
    """The rule that wounds cost OB and initiative, and that enough stun knocks a fighter out."""

    stages: Injuries
    stun_limit: int = number("More rounds of stun than this knock a fighter out.", 0, 1000, travel=(2, 20, 1))
    stun_per_co: float = number("What each point of Constitution bonus adds to that.", 0, 20, travel=(0, 4, 0.5))
    no_parry_attacks: bool = about(
        "Whether one who cannot parry, but is not stunned, may still attack.", label="Attacks with no parry"
    )
    slowed_over: float = number(
        "The share of his hit points that a fighter must have lost more than, to lose initiative.", 0, 1
    )
    initiative_penalty: int = number(
        "The initiative that he then loses.", 0, 100, travel=(0, 10, 1), label="Initiative lost"
    )

    columns = (
        share(
            "own_hits_lost",
            "Attacker's hits lost",
            "The share of his hit points that the attacker has lost.",
            step=0.05,
        ),
        Number(
            "own_penalty",
            "Attacker's wounds",
            "The points of OB that the attacker's wounds cost him, such as 10.",
            0,
            travel=(0, 60, 5),
        ),
        Number(
            "hit_points",
            "Hit points",
            "The target's, for `attacks_to_defeat`.",
            0,
            limits.HIT_POINTS,
            whole=True,
            travel=(10, 200, 5),
            usual=80,
        ),
    )

    def own_offense(self, scenario: Scenario) -> Values:
        if not scenario.has("own_hits_lost", "own_penalty"):
            return {}
        return {"wounds": -self._cost(scenario).value}

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        if told := self._cost(scenario).told(value_of):
            yield f"The attacker's wounds cost {told}."

    def _cost(self, scenario: Scenario) -> Sum:
        for_hits = term(self.lost_hits_penalty(scenario.number("own_hits_lost")), "for the hits lost")
        return for_hits + term(scenario.number("own_penalty"), "for criticals")

    def lost_hits_penalty(self, lost: pl.Expr) -> pl.Expr:
        """Give the OB that a fighter loses for having lost this share of his hit points."""
        return pl.max_horizontal(
            pl.when(lost > injury.over + HAIR).then(injury.penalty).otherwise(0) for _, injury in self.stages
        )
