"""Scenarios that have been through the stages before the die: their bonuses, and all else that their odds depend on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Ints, distinct
from rmlab.core.engine.pipeline.runner import SCENARIO_STAGES, Pipeline, pipeline_for
from rmlab.core.halving import first_bad_row
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import in_row
from rmlab.core.rules.stages import Fault, Stage
from rmlab.errors import InputError, listing, quote

BONUSES = ("total_ob", "total_db", "range_modifier", "net")
FAULT_ADVICE = "change the formula, or leave that case out with `when` or with `… if … else …`"

T = TypeVar("T")


@dataclass(frozen=True)
class Prepared:
    """`frame` has the bonuses and the pipeline's case columns. `net` is null out of range.

    The rest is there for an error to name a scenario. Each row comes from the one of `scenarios` that `origins` says, or
    else from that in the same place. The first of those is row `first_row` of the user's frame.
    """

    frame: pl.DataFrame
    pipeline: Pipeline
    scenarios: pl.DataFrame
    first_row: int | None
    origins: Ints | None = None

    def __getitem__(self, column: str) -> pl.Series:
        return self.frame[column]

    def __len__(self) -> int:
        return self.frame.height

    def take(self, rows: Ints) -> "Prepared":
        return replace(self, frame=self.frame[rows], origins=rows if self.origins is None else self.origins[rows])

    def with_columns(self, *columns: pl.Expr | pl.Series) -> "Prepared":
        return replace(self, frame=self.frame.with_columns(columns))

    def distinct(self, *more_columns: str) -> tuple["Prepared", Ints]:
        """One row for each case and net bonus, and each row's place among those."""
        names = (*self.pipeline.case_columns, "net", *more_columns)
        examples, places = distinct((self.frame[name] for name in names), len(self))
        return self.take(examples), places

    def answer(self, work: Callable[["Prepared"], T]) -> T:
        """Some work on these rows. If a rule has no answer for one, the error names the first."""
        try:
            return work(self)
        except Fault as fault:
            origins = np.arange(len(self)) if self.origins is None else self.origins
            in_order = np.argsort(origins, kind="stable")
            place, first = first_bad_row(lambda rows: work(self.take(in_order[rows])), len(self), fault, Fault)
            raise _refusal(first, self.scenarios, int(origins[in_order[place]]), self.first_row) from None


def prepare(scenarios: pl.DataFrame, rules: Rules, first_row: int | None = 0) -> Prepared:
    """The scenarios must have been cleaned."""
    pipeline = pipeline_for(scenarios.columns, rules)
    keep = dict.fromkeys((*BONUSES, *pipeline.case_columns))
    try:
        return Prepared(pipeline.run(SCENARIO_STAGES, scenarios, keep), pipeline, scenarios, first_row)
    except Fault as fault:
        row, first = first_bad_row(
            lambda rows: pipeline.run(SCENARIO_STAGES, scenarios[rows], keep), scenarios.height, fault, Fault
        )
        raise _refusal(first, scenarios, row, first_row) from None


def built_in_totals(scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """`total_ob` and `total_db` as a character sheet has them, before any house rule changes them."""
    return pipeline_for(scenarios.columns, rules).run([Stage.TOTALS], scenarios, ("weapon", "total_ob", "total_db"))


def _refusal(fault: Fault, scenarios: pl.DataFrame, row: int, first_row: int | None) -> InputError:
    values = scenarios.row(row, named=True)
    given = [f"{name} {quote(value)}" for name, value in values.items() if name in COLUMNS and value is not None]
    return InputError(f"{fault} for {listing(given, 'and')}{in_row(row, first_row)}; {FAULT_ADVICE}")
