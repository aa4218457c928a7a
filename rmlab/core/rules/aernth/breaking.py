"""Break 150 (Aernth): read a total over 150 at 150, and read what is left over too."""

from collections.abc import Iterator

import polars as pl

from rmlab.core.rules.rule import Row, Rule, Switch, Values
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import Stage
from rmlab.core.settings import about, number
from rmlab.core.tables.model import TOP


class Breaking(Rule):
    """The rule that a high total reads the table more than once."""

    enabled: bool = about("Whether a total over 150 is read twice or more.", label="Breaking 150", default=False)
    at: int = number("The total past which the rest is read too.", 50, 300, travel=(100, 200, 5), label="Breaks at")
    repeats: bool = about("Whether a rest that is over 150 breaks again.", label="Breaks again")

    switch = Switch("enabled", "Totals break 150 under Aernth.")

    def on_table(self, scenario: Scenario) -> Values:
        # 300 is one lap and a rest of 150, and 301 is two laps and a rest of 1.
        laps = ((pl.col("total") - 1) // self.at).clip(0, None if self.repeats else 1)
        return {"laps": laps, "lap_total": pl.lit(self.at), "rest": pl.col("total") - self.at * laps}

    def settled_at(self) -> int | None:
        return None if self.repeats else self.at + TOP

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        laps = after["laps"]
        if not laps:
            return
        row = f"{after['lap_row']}, this attack's maximum" if after["lap_row"] < self.at else after["lap_row"]
        if laps == 1:
            yield f"It breaks {self.at}. Read the table at {row}: {after['lap_result']}."
        else:
            yield f"It breaks {self.at} {laps} times. Read the table at {row}, each time: {after['lap_result']}."
        yield f"That leaves {after['total']} − {laps * self.at} = {after['rest']}."
