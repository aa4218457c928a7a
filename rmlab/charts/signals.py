"""Fit a drawing to its rows. The result is Vega signals, so a slider swaps them with the rows and needs no new drawing."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from rmlab.charts.question import ANSWER, BASE, COMPARE, PERCENT, PLOTTED, THESE, Answers, Question
from rmlab.core.rule_set import Rules

Signals = dict[str, Any]

# An axis goes to 0 if the data then still takes this share of it.
_FULL_ENOUGH = 2 / 3
# A nearly flat line is not stretched over less than this share of its own height.
_LEAST_SPAN = 0.1
_MARGIN = 0.02
_NOISE = 1e-9
_MOMENTS = {"after": THESE, "before": BASE}


def fit(question: Question, frames: Iterable[pl.DataFrame]) -> Signals:
    """Work out all that a drawing must know about these rows: the ends of its axes, and whose lines it draws and names."""
    rows = pl.concat(frames, how="diagonal_relaxed")
    signals: Signals = {}
    for column in (each for each in question.held if each in rows.columns):
        values = rows.select(f"^{column}(_low|_high)?$" if question.shows_change else column)
        signals |= _ends_of(column, *least_and_most(pl.concat(values.get_columns())), question)
    if "x" in rows.columns and "value" in rows.columns:
        if rows["x"].dtype.is_numeric():
            signals["x_low"], signals["x_high"] = _ends_of_x(rows)
        signals["lines_reach_the_edge"] = _lines_reach_the_edge(rows, signals.get("x_high"))
    if "rules" in rows.columns:
        signals["these_name"], signals["base_name"] = names_of_sides(question)
        signals["differing"] = [] if question.shows_change else differing(rows, question.view.plotted)
    return signals


def _ends_of(column: str, least: float, most: float, question: Question) -> Signals:
    """Choose the ends of a held column's axis. Those that the author gave hold as long as the data lies within them."""
    low, high = _ends_of_a_change(least, most, question) if question.shows_change else ends_around(least, most)
    if column == "value" and question.axis:
        given_low, given_high = question.axis
        low = given_low if round(least, 9) >= given_low else low
        high = given_high if round(most, 9) <= given_high else high
    return {f"{column}_low": low, f"{column}_high": high}


def _ends_of_a_change(least: float, most: float, question: Question) -> tuple[float, float]:
    """Choose ends that take in 0. A change of nothing runs along the middle."""
    if max(abs(least), abs(most)) < _NOISE:
        return (-0.01, 0.01) if question.single(COMPARE) == PERCENT else (-1, 1)
    return ends_around(min(least, 0), max(most, 0))


def names_of_sides(question: Question) -> tuple[str, str]:
    """Name the rule set and its baseline, as a legend does."""

    def name(rules: Rules) -> str:
        return f"{rules.name}, as tuned" if rules.tuned and rules.title == rules.name else rules.title

    return name(question.rules), BASE if question.baseline is None else f"{name(question.baseline)} (baseline)"


def _points_to_compare(rows: pl.DataFrame, plotted: Iterable[str]) -> pl.DataFrame:
    """Select each row's `series` and `rules`, and then its plotted numbers without a float's noise."""
    series = pl.col("series") if "series" in rows.columns else pl.lit("")
    numbers = [name for name in plotted if name in rows.columns and rows[name].dtype.is_numeric()]
    return rows.select(series.alias("series"), "rules", pl.col(numbers).cast(pl.Float64).round(9))


def differing(rows: pl.DataFrame, plotted: Iterable[str] = PLOTTED) -> list[str]:
    """List the series in which the baseline is not the same as the rule set."""
    if "value_before" in rows.columns:  # The rows of a change have both in one.
        sides = (rows.with_columns(value=f"value_{moment}", rules=pl.lit(side)) for moment, side in _MOMENTS.items())
        rows = pl.concat(sides)
    points: dict[tuple[str, str], list[object]] = defaultdict(list)
    for name, side, *point in _points_to_compare(rows, plotted).iter_rows():
        points[name, side].append(point)
    return [name for (name, side), line in points.items() if side == BASE and line != points.get((name, THESE))]


def _lines_reach_the_edge(rows: pl.DataFrame, right_edge: float | None) -> bool:
    """Say whether every solid line runs to the right edge. Only then can its label there cross no other line."""
    if "series" not in rows.columns or rows.is_empty():
        return False
    sides = rows["rules"].to_list() if "rules" in rows.columns else [THESE] * rows.height
    points = zip(sides, *(rows[name].to_list() for name in ("series", "x", "value")), strict=True)
    solid = [(series, x, value) for side, series, x, value in points if side == THESE]
    edge = solid[-1][1] if right_edge is None else right_edge
    return {series for series, x, value in solid if x == edge and value is not None} == {
        series for series, _, _ in solid
    }


def least_and_most(values: pl.Series) -> tuple[float, float]:
    """Find the least and the most of the finite values. With none, both are 0."""
    numbers = values.cast(pl.Float64).drop_nulls()
    finite = numbers.filter(numbers.is_finite()).to_numpy()
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def ends_around(least: float, most: float) -> tuple[float, float]:
    """Choose round ends for an axis that take in these values, with little to spare.

    >>> ends_around(4.2, 33.0), ends_around(61.0, 78.0), ends_around(-66.0, 0.0)
    ((0.0, 34.0), (60.0, 79.0), (-70.0, 0.0))
    """
    if max(abs(least), abs(most)) < _NOISE:
        return 0.0, 1.0
    least, most = round(least, 12), round(most, 12)
    low, high = min(least, 0.0), max(most, 0.0)
    is_flat = most - least < _NOISE
    if not is_flat and most - least < _FULL_ENOUGH * (high - low):
        spare = max(_LEAST_SPAN * (high - low) - (most - least), 0) / 2
        low, high = least - spare, most + spare
    margin, step = _MARGIN * (high - low), _round_step(high - low)
    if low != 0:
        low = math.floor((low - margin) / step) * step
    if high != 0:
        high = math.ceil((high + margin) / step) * step
    if most <= 1 < high:  # A chance stops at 100%.
        high = 1.0
    return round(low, 12), round(high, 12)


def _round_step(span: float) -> float:
    """Find the largest of 1, 2, 5, 10, 20 and so on that goes ten times into a span."""
    power = 10.0 ** math.floor(math.log10(span / 10))
    return max((digit * power for digit in (2, 5) if digit * power <= span / 10), default=power)


def _ends_of_x(rows: pl.DataFrame) -> tuple[float, float]:
    """Find the stretch of a numeric `x` that has something to show. It stops at the first distance that is out of range."""
    shown = rows.drop_nulls("value")
    if "in_range" in rows.columns and rows["in_range"].any():
        beyond = pl.col("x") > pl.col("x").filter("in_range").max()
        shown = shown.filter(~beyond | (pl.col("x") == pl.col("x").filter(beyond).min()))
    places = (shown if shown.height else rows)["x"].drop_nulls().to_list() or [0]
    return min(places), max(places)


def fit_each(question: Question, answers: Answers) -> list[str]:
    """Work out what `fit` gives for each of a batch of answers, as JSON.

    Apart from the ends of its axes, that follows from which points are missing or out of range, and from which series
    differ from the baseline. So one call of `fit` serves all the answers that are alike in those.
    """
    rows, held = pl.concat(answers.sides), [name for name in question.held if name in answers.sides[0].columns]
    gaps = _gaps(rows)
    kinds = list(zip(gaps, [()] * len(gaps) if question.shows_change else _differing(rows, question), strict=True))
    signals: dict[object, Signals] = {}
    for number, kind in enumerate(kinds):
        if kind not in signals:
            signals[kind] = fit(question, [rows.filter(pl.col(ANSWER) == number)])

    @cache
    def as_json(kind: object, *extremes: float | None) -> str:
        ends: Signals = {}
        for name, least, most in zip(held, extremes[::2], extremes[1::2], strict=True):
            ends |= _ends_of(name, float(least or 0), float(most or 0), question)
        return json.dumps(signals[kind] | ends)

    extremes = [
        end for name in held for end in (pl.min(name).alias(f"{name} least"), pl.max(name).alias(f"{name} most"))
    ]
    return list(map(as_json, kinds, *rows.group_by(ANSWER).agg(extremes).sort(ANSWER).drop(ANSWER)))


def _gaps(rows: pl.DataFrame) -> list[bytes]:
    """Mark, for each answer, its points along x, and which of them have no value or are out of range."""
    count = rows[ANSWER].n_unique()
    if not {"x", "value"} <= set(rows.columns):
        return [b""] * count
    in_order = rows.sort(ANSWER, maintain_order=True)
    marks = in_order.select(
        pl.col("value").is_null(), pl.selectors.by_name("x", "in_range", require_all=False) & ~pl.selectors.string()
    )
    starts = in_order[ANSWER].unique_counts().cum_sum()[:-1]
    return [each.tobytes() for each in np.split(marks.cast(pl.Float64).to_numpy(), starts.to_list())]


def _differing(rows: pl.DataFrame, question: Question) -> list[tuple[bool, ...]]:
    """Say, for each answer, whether each series differs from its baseline."""
    points = _points_to_compare(rows, question.view.plotted).with_columns(rows[ANSWER])
    numbers = points.drop("series", "rules", ANSWER).columns
    ours, base = (points.filter(rules=side).group_by(ANSWER, "series").agg(numbers) for side in (THESE, BASE))
    both = base.join(ours, on=[ANSWER, "series"], suffix=" ours").sort(ANSWER, "series")
    differs = both.select(pl.any_horizontal(pl.col(name) != pl.col(f"{name} ours") for name in numbers)).to_series()
    return list(map(tuple, differs.to_numpy().reshape(rows[ANSWER].n_unique(), -1).tolist()))
