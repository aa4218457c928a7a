"""The signals of many charts at once."""

import json
from functools import cache

import numpy as np
import polars as pl

from rmlab.charts.picture import Signals, ends_of, fit, points_to_compare
from rmlab.charts.question import ANSWER, BASE, THESE, Answers, Question


def fit_each(question: Question, answers: Answers) -> list[str]:
    """What `fit` gives for each answer, as JSON.

    Apart from the ends of its axes, that follows from which points are missing or out of range, and from which series
    differ from the baseline. So one call of `fit` serves all the answers that are alike in those.
    """
    rows, held = pl.concat(answers.sides), question.view.held
    kinds = list(zip(_gaps(rows), _differing(rows, question), strict=True))
    signals: dict[object, Signals] = {}
    for number, kind in enumerate(kinds):
        if kind not in signals:
            signals[kind] = fit(question, [rows.filter(pl.col(ANSWER) == number)])

    @cache
    def as_json(kind: object, *extremes: float | None) -> str:
        ends: Signals = {}
        for name, least, most in zip(held, extremes[::2], extremes[1::2], strict=True):
            ends |= ends_of(name, float(least or 0), float(most or 0), question)
        return json.dumps(signals[kind] | ends)

    extremes = [
        end for name in held for end in (pl.min(name).alias(f"{name} least"), pl.max(name).alias(f"{name} most"))
    ]
    return list(map(as_json, kinds, *rows.group_by(ANSWER).agg(extremes).sort(ANSWER).drop(ANSWER)))


def _gaps(rows: pl.DataFrame) -> list[bytes]:
    """For each answer, which of its points along x have no value or are out of range. Each has as many points."""
    count = rows[ANSWER].n_unique()
    if not {"x", "value"} <= set(rows.columns):
        return [b""] * count
    in_order = rows.sort(ANSWER, maintain_order=True)
    flags = [in_order["value"].is_null(), *in_order.select(pl.selectors.by_name("in_range", require_all=False))]
    return [row.tobytes() for row in np.hstack([each.to_numpy().reshape(count, -1) for each in flags])]


def _differing(rows: pl.DataFrame, question: Question) -> list[tuple[bool, ...]]:
    """For each answer, whether each series differs from its baseline."""
    points = points_to_compare(rows, question.view.plotted).with_columns(rows[ANSWER])
    numbers = points.drop("series", "rules", ANSWER).columns
    ours, base = (points.filter(rules=side).group_by(ANSWER, "series").agg(numbers) for side in (THESE, BASE))
    both = base.join(ours, on=[ANSWER, "series"], suffix=" ours").sort(ANSWER, "series")
    differs = both.select(pl.any_horizontal(pl.col(name) != pl.col(f"{name} ours") for name in numbers)).to_series()
    return list(map(tuple, differs.to_numpy().reshape(rows[ANSWER].n_unique(), -1).tolist()))
