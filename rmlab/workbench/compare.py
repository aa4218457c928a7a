"""What a change of rules does: before and after, in points of OB, and setting by setting."""

import math
from dataclasses import replace
from itertools import combinations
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
from rmlab.errors import InputError, named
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


def split(
    scenarios: pl.DataFrame | pl.LazyFrame, before: Rules | None, after: Rules | None, *, metric: str = "mean_hits"
) -> pl.DataFrame:
    """The change in a metric's mean over the frame, shared among the settings that differ. The parts add up to the whole.

    Each `part` is that setting's Shapley value: what it adds, averaged over every order of making the changes.

    >>> import rmlab as rm
    >>> parts = split(rm.grid(weapon="mace", at=13, ob=120), None, rm.Rules.load("ars-certo", "aernth"))
    >>> parts.filter(pl.col("part") != 0)["setting"].to_list()
    ['armor.absorbs', 'breaking.enabled']
    """
    frame, old, new, metric = (
        eager(scenarios, "split"),
        given_rules(before),
        given_rules(after),
        named("metric", metric, METRICS),
    )
    differences = old.diff(new)
    # What makes sense only as a whole changes as one: the tables, the ordered wear thresholds, and a list of categories.
    groups: dict[str, list[str]] = {}
    for name, pair in differences.items():
        whole = next(
            (start for start in ("tables", "armor.bypass", "categories.groups") if name.startswith(f"{start}.")), name
        )
        if None not in pair:
            groups.setdefault(whole, []).append(name)
    start, means = old.with_entries_of(new), dict[frozenset[str], float]()

    def mean(changed: frozenset[str]) -> float:
        if changed not in means:
            rules = start.on(new.tables) if "tables" in changed else start
            steps = [
                step
                for step in dict.fromkeys((*new.steps, *old.steps))
                if step in (new if f"steps.{step.name}" in changed else old).steps
            ]
            tuned = {
                name: differences[name][1]
                for group in changed
                for name in groups[group]
                if not name.startswith(("tables.", "steps."))
            }
            means[changed] = mean_of(frame, replace(rules, steps=tuple(steps)).tune(tuned), metric)
        return means[changed]

    every = frozenset(groups)
    idle = frozenset(
        name for name in groups if mean(frozenset([name])) == mean(frozenset()) and mean(every - {name}) == mean(every)
    )
    # Settings that do nothing alone, first or last, may still do something together.
    idle = idle if mean(idle) == mean(frozenset()) and mean(every - idle) == mean(every) else frozenset()
    active = [name for name in groups if name not in idle]
    if len(active) > limits.SPLIT_SETTINGS:
        raise InputError(
            f"{len(active)} settings change these scenarios; the limit for a split is {limits.SPLIT_SETTINGS}"
        )
    if frame.height * 2 ** len(active) > limits.SPLIT_ATTACKS:
        raise InputError(
            f"a split among {len(active)} settings takes at most {limits.SPLIT_ATTACKS // 2 ** len(active):,} scenarios, "
            f"not {frame.height:,}; use a sample of them"
        )
    parts = dict.fromkeys(groups, 0.0)
    for name in active:
        for size in range(len(active)):
            weight = 1 / (len(active) * math.comb(len(active) - 1, size))
            for others in map(frozenset, combinations([other for other in active if other != name], size)):
                parts[name] += weight * (mean(others | {name}) - mean(others))
    shown = {name: differences.get(name, ("as before", "as after")) for name in groups}
    rows = [
        (name, *(str(value).lower() if isinstance(value, bool) else str(value) for value in shown[name]), part)
        for name, part in parts.items()
    ]
    schema = {"setting": pl.String, "before": pl.String, "after": pl.String, "part": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").sort(pl.col("part").abs(), descending=True, maintain_order=True)
