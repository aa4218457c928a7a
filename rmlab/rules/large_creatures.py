"""Large and super-large creatures shrug off mild criticals (RMSS)."""

from collections.abc import Iterator
from typing import ClassVar

import polars as pl

from rmlab.rulekit.columns import Choice, Column
from rmlab.rulekit.rule import Row, Rule, Values
from rmlab.rulekit.scenario import Scenario, pick
from rmlab.rulekit.settings import number
from rmlab.rulekit.stages import Stage
from rmlab.tables.cells import SEVERITIES


class LargeCreatures(Rule):
    large_ignores: int = number("How many severities, from A up, a large creature ignores.", 0, 5)
    super_large_ignores: int = number("The same for a super-large one.", 0, 5)

    columns: ClassVar[tuple[Column, ...]] = (
        Choice(
            "creature",
            "Creature",
            "A target so big that it ignores mild criticals. Its own critical tables are not covered.",
            ("large", "super-large"),
            {"normal": None},
        ),
    )

    def on_bonuses(self, scenario: Scenario) -> Values:
        if not scenario.has("creature"):
            return {}
        severities = [self.large_ignores, self.super_large_ignores]
        return {"strongest_ignored": pick(scenario("creature"), severities, pl.Int64).fill_null(0)}

    def on_creature(self, scenario: Scenario) -> Values:
        if not scenario.has("creature"):
            return {}
        # In our reading any Tiny critical ranks below an ordinary A.
        rank = pl.when(pl.col("critical") == "tiny").then(1).otherwise("severity")
        return {"severity": pl.when(rank <= pl.col("strongest_ignored")).then(0).otherwise("severity")}

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        if stage is Stage.CREATURE and after["severity"] != before["severity"]:
            yield f"So large a creature ignores criticals up to {SEVERITIES[after['strongest_ignored'] - 1]}."
