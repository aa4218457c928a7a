"""Run a designer's own rule that is a few lines of Polars, for what a formula cannot say."""

from collections.abc import Callable, Iterator

import polars as pl

from rmlab import limits
from rmlab.core.rules.rule import Row, Rule
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import CodeChange, Stage
from rmlab.core.tables.cells import CELL_CRITICALS
from rmlab.errors import InputError, quote

StepFunction = Callable[[pl.DataFrame], pl.DataFrame]

_FIXED = ["weapon", "at", "total"]
_SETS = frozenset({"hits", "hit", "lap_cell", "last_cell"})


class Step(Rule):
    """A rule that is a function from a frame of results to a changed one, as `Rules.with_step` takes it."""

    name: str
    change: StepFunction

    # The function may read a variable that has changed since it last ran.
    is_repeatable = False

    @property
    def title(self) -> str:
        return self.name

    def changes(self, scenario: Scenario) -> Iterator[tuple[Stage, CodeChange]]:
        yield Stage.ATTACK, CodeChange(self._on_attacks, _SETS | {*_FIXED, "unmodified", "laps"}, _SETS)

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        if after["result"] != before["result"]:
            yield f"Your own rule ({self.name}) makes that {after['result']}."

    def _on_attacks(self, attacks: pl.DataFrame) -> pl.DataFrame:
        """Show the attacks to the function, and take back its hits and criticals.

        An attack that breaks 150 comes twice: with the critical of its last look-up, and with that of its laps.
        """
        lapped = (attacks["laps"] > 0).arg_true()
        changed = self._checked(pl.concat([_as_shown(attacks, "last_cell"), _as_shown(attacks[lapped], "lap_cell")]))
        cells = changed["critical"].fill_null("").cast(attacks.schema["last_cell"])
        hits, last_cell = changed["hits"].head(attacks.height), cells.head(attacks.height)
        lap_cell = attacks["lap_cell"].clone().scatter(lapped, cells.slice(attacks.height))
        is_as_before = (
            (hits == attacks["hits"]) & (last_cell == attacks["last_cell"]) & (lap_cell == attacks["lap_cell"])
        )
        hit = attacks["hit"].zip_with(is_as_before, (hits > 0) | (last_cell != "") | (lap_cell != ""))
        return attacks.with_columns(hits=hits, hit=hit, last_cell=last_cell, lap_cell=lap_cell)

    def _checked(self, results: pl.DataFrame) -> pl.DataFrame:
        """Call the function, and check the `hits` and `critical` that it gives."""
        try:
            changed = self.change(results.clone())
            changed = changed.collect() if isinstance(changed, pl.LazyFrame) else changed
        except pl.exceptions.PolarsError as error:
            raise self._refusal(f"fails on the columns {results.columns}: {str(error).splitlines()[0]}") from None
        if (
            not isinstance(changed, pl.DataFrame)
            or not {*results.columns} <= {*changed.columns}
            or not changed.select(_FIXED).equals(results.select(_FIXED))
        ):
            raise self._refusal(
                "must give back the same rows in the same order, changing only hits and critical; use with_columns"
            )
        if added := [name for name in changed.columns if name not in results.columns]:
            raise self._refusal(
                f"adds the column {quote(added[0])}, which would change nothing: a step can set only hits and critical. "
                "Drop a column that you only worked with; for stun, bleeding and the like, write a formula"
            )
        # An unmodified row has no total, so whatever is worked out from the total leaves it as it was.
        hits = (
            changed["hits"]
            .cast(pl.Float64, strict=False)
            .zip_with(changed["hits"].is_not_null(), results["hits"].cast(pl.Float64))
        )
        critical = changed["critical"].cast(pl.String)
        whole = (hits.is_between(0, limits.STEP_HITS) & (hits == hits.floor())).fill_null(False)
        for column, good, wanted in (
            ("hits", whole, f"a whole number from 0 to {limits.STEP_HITS:,}"),
            ("critical", critical.is_in(CELL_CRITICALS).fill_null(True), 'like "C" or "CS", or null'),
        ):
            if not good.all():
                row = changed.row((~good).arg_true()[0], named=True)
                raise self._refusal(
                    f"gives {column} {quote(row[column])} at total {row['total']} against AT {row['at']}; it must be {wanted}"
                )
        return pl.DataFrame({"hits": hits.cast(pl.Int64), "critical": critical})

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"the rule {quote(self.name)} {problem}")


def _as_shown(attacks: pl.DataFrame, cell: str) -> pl.DataFrame:
    """Make the frame that a step's function gets."""
    return attacks.select(
        pl.col("weapon").cast(pl.String),
        "at",
        total=pl.when(~pl.col("unmodified")).then(pl.col("total").cast(pl.Int64).clip(0)),
        hits=pl.col("hits").cast(pl.Int64),
        critical=pl.when(pl.col(cell) != "").then(pl.col(cell).cast(pl.String)),
    )
