"""What a change of rules does: before and after, and in points of OB."""

from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.bonuses import prepare
from rmlab.engine.cases import Measure, expect
from rmlab.engine.dice import Floats, Ints
from rmlab.engine.odds import RESULTS, THROUGH, one_result, prepared_odds
from rmlab.engine.scenarios import clean, schema_of, with_results
from rmlab.engine.sizes import Frame, at_most
from rmlab.errors import InputError
from rmlab.ruleset.value import Rules, given_rules

_HITS = (Measure("hits", THROUGH * pl.col("hits"), 1),)
# No roll that a float can tell from never reaches the table from further below than this.
_FURTHEST = 1 << 13
METRICS = [name for name in RESULTS if name != "in_range"]


def compare(scenarios: Frame, before: Rules | None, after: Rules | None) -> Frame:
    """The same rows with each result as X_before, X_after and X_change, and `ob_equivalent`.

    That is the OB that would move `mean_hits` as much under `before`, between whole points, or null if no OB can.

    >>> import rmlab as rm
    >>> change = rm.compare(rm.grid(weapon="broadsword", at=[1, 13], ob=60), None, rm.Rules.load("ars-certo"))
    >>> change["ob_equivalent"].round().to_list()
    [0.0, -30.0]
    """
    old, new = given_rules(before), given_rules(after)
    schema: dict[str, Any] = {}
    for name, result in RESULTS.items():
        schema |= {
            f"{name}_before": result.dtype,
            f"{name}_after": result.dtype,
            f"{name}_change": pl.Int64 if name == "in_range" else result.dtype,
        }

    def work(batch: pl.DataFrame, first: int) -> pl.DataFrame:
        prepared = prepare(clean(batch, old, first), old)
        was, now = prepared_odds(prepared, old), prepared_odds(prepare(clean(batch, new, first), new), new)
        columns: list[pl.Series] = []
        for name in RESULTS:
            kind = schema[f"{name}_change"]
            change = now[name].cast(kind) - was[name].cast(kind)
            columns += [
                was[name].alias(f"{name}_before"),
                now[name].alias(f"{name}_after"),
                change.alias(f"{name}_change"),
            ]
        worth = ob_equivalent(prepared, was["mean_hits"].to_numpy(), now["mean_hits"].to_numpy(), old)
        return pl.DataFrame([*columns, pl.Series("ob_equivalent", worth, nan_to_null=True)])

    answer: Frame = with_results(
        at_most(scenarios, limits.COMPARED_ROWS, "compare"), schema | {"ob_equivalent": pl.Float64}, work
    )
    return answer


def ob_equivalent(prepared: pl.DataFrame, start: Floats, target: Floats, rules: Rules) -> Floats:
    """Double the shift until the mean passes the target, halve back to two neighbouring points, and interpolate."""
    slack = 1e-11 * np.maximum(start, target)
    sign, worth = np.sign(target - start).astype(np.int64), np.where(np.abs(target - start) <= slack, 0, np.nan)
    # No penalty brings a mean right down to 0, since the roll is open-ended.
    rows = np.flatnonzero(np.isnan(worth) & prepared["in_range"].to_numpy() & (target > 0))
    near, near_mean, far, far_mean = (
        np.zeros(len(start), np.int64),
        start.copy(),
        np.zeros(len(start), np.int64),
        np.zeros(len(start)),
    )

    def probe(rows: Ints, shift: Ints) -> None:
        shifted = prepared[rows].with_columns(pl.col("net") + pl.Series(shift * sign[rows]))
        mean = expect(shifted, _HITS, rules)["hits"]
        passed = sign[rows] * (mean - target[rows]) >= -slack[rows]
        far[rows[passed]], far_mean[rows[passed]] = shift[passed], mean[passed]
        near[rows[~passed]], near_mean[rows[~passed]] = shift[~passed], mean[~passed]

    while len(seeking := rows[(far[rows] == 0) & (near[rows] < _FURTHEST + 4 * limits.BONUS)]):
        probe(seeking, np.maximum(near[seeking] * np.where(near[seeking] < 256, 2, 16), 8))
    rows = rows[far[rows] > 0]
    while len(wide := rows[far[rows] - near[rows] > 1]):
        probe(wide, (near[wide] + far[wide]) // 2)
    between = ((target[rows] - near_mean[rows]) / (far_mean[rows] - near_mean[rows])).clip(0, 1)
    worth[rows] = sign[rows] * (near[rows] + between)
    return worth


def mean_of(scenarios: pl.DataFrame, rules: Rules, metric: str) -> float:
    """A metric's mean over a frame. Rows that have none, being out of range, are left out."""
    return mean_in(one_result(scenarios, rules, metric))


def mean_in(results: pl.Series) -> float:
    mean: Any = results.mean()
    if mean is None:
        raise InputError(f"there is no scenario with a {results.name} to take the mean of")
    return float(mean)


def eager(scenarios: pl.DataFrame | pl.LazyFrame, call: str = "a chart") -> pl.DataFrame:
    """The scenarios for a call that works them out many times over."""
    schema_of(scenarios)
    return at_most(scenarios.lazy(), limits.TUNED_ROWS, call, "use a sample of them").collect()
