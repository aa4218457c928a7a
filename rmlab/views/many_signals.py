"""The signals of many charts at once."""

import json
from functools import cache

import numpy as np
import polars as pl

from rmlab.engine.arrays import Bools, Floats
from rmlab.views.axes import ends_around
from rmlab.views.picture import Signals, fit
from rmlab.views.question import Answers, Question


def fit_each(question: Question, answers: Answers) -> list[str]:
    """What `fit` gives for each answer, as JSON.

    Apart from the ends of its axes, that follows from which points are missing or out of range, and from which series
    differ from the baseline. So one call of `fit` serves all the answers that are alike in those.
    """
    count = len(answers.subtitles)
    size = answers.sides[0].height // count
    held = question.view.held
    signals: dict[bytes, Signals] = {}

    @cache
    def as_json(pattern: bytes, *extremes: float) -> str:
        ends = {}
        for name, least, most in zip(held, extremes[::2], extremes[1::2], strict=True):
            ends[f"{name}_low"], ends[f"{name}_high"] = ends_around(least, most)
        return json.dumps(signals[pattern] | ends)

    patterns = [row.tobytes() for row in _patterns(question, answers)]
    for number, pattern in enumerate(patterns):
        if pattern not in signals:
            signals[pattern] = fit(question, [side.slice(number * size, size) for side in answers.sides])
    extremes = []
    for name in held:
        values = np.hstack([_by_answer(side[name], count) for side in answers.sides])
        # Unlike min and max, these pass over a missing value. With none but those, the axis is as for 0.
        extremes += [np.nan_to_num(extreme.reduce(values, axis=1)).tolist() for extreme in (np.fmin, np.fmax)]
    return list(map(as_json, patterns, *extremes))


def _by_answer(column: pl.Series, count: int) -> Floats:
    """A row for each answer, with NaN for a missing value."""
    return column.cast(pl.Float64).to_numpy().reshape(count, -1)


def _patterns(question: Question, answers: Answers) -> Bools:
    count, (ours, base) = len(answers.subtitles), answers.sides
    flags, differs = [], np.zeros((count, ours.height // count), dtype=bool)
    for name in question.view.plotted:
        if name in ours.columns and ours[name].dtype.is_numeric():
            one, other = (side[name].cast(pl.Float64).round(9) for side in (ours, base))
            differs |= one.ne_missing(other).to_numpy().reshape(count, -1)
            flags += [np.isnan(_by_answer(side, count)) for side in (one, other)]
    if "in_range" in ours.columns:
        flags += [side["in_range"].to_numpy().reshape(count, -1) for side in (ours, base)]
    series = ours["series"].head(differs.shape[1]) if "series" in ours.columns else pl.Series([""] * differs.shape[1])
    flags += [differs[:, (series == name).to_numpy()].max(axis=1, keepdims=True) for name in series.unique()]
    return np.hstack(flags)
