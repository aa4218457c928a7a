"""Help a chart to answer for a batch of values of its columns at once, which is a published page's fast path."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from rmlab.charts.question import ANSWER, Answer, Answers, Question, Varied, View
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.checks import clean, one_row
from rmlab.core.engine.grid import grid
from rmlab.core.rule_set import Rules


def count_of(varied: Varied) -> int:
    """Count the answers in a batch. With no column varied there is one."""
    return math.prod(map(len, varied.values()))


def scenario_of_each(question: Question, varied: Varied, rules: Rules) -> pl.DataFrame:
    """Make the checked scenario of each answer, for a chart of one attack."""
    scenarios = one_row(question.scenario)
    if varied:
        scenarios = scenarios[np.zeros(count_of(varied), dtype=np.int64)].with_columns(grid(**varied))
    return clean(scenarios, rules, None)


def numbered(rows: pl.DataFrame, sizes: Ints | Sequence[int]) -> pl.DataFrame:
    """Mark each row with the number of its answer. They come one answer after another, and `sizes` says how many each has."""
    return rows.with_columns(pl.Series(ANSWER, np.repeat(np.arange(len(sizes)), sizes)))


def one_at_a_time(
    name: str, answer_many: Callable[[Question, Varied], Answers], question: Question, varied: Varied
) -> Answers:
    """Answer a batch in parts, one for each value of a column, since answers for different values cannot share a frame."""
    rest = {other: values for other, values in varied.items() if other != name}
    parts = [answer_many(question.but({name: value}), rest) for value in varied[name]]
    numbers = np.arange(count_of(varied)).reshape([len(values) for values in varied.values()])
    numbers = np.moveaxis(numbers, list(varied).index(name), 0).reshape(len(parts), -1)
    sides = [
        pl.concat(
            (rows.with_columns(pl.Series(ANSWER, its[rows[ANSWER]])) for rows, its in zip(side, numbers, strict=True)),
            how="vertical_relaxed",
        ).sort(ANSWER, maintain_order=True)
        for side in zip(*(part.sides for part in parts), strict=True)
    ]
    words = [each for part in parts for each in zip(part.captions, part.findings, strict=True)]
    captions, findings = zip(*(words[place] for place in np.argsort(numbers.ravel())), strict=True)
    return Answers(sides, captions, findings)


def batched_view(about: str, answer_many: Callable[[Question, Varied], Answers], *parts: Any, **named: Any) -> View:
    """Make a View that has `answer_many` in place of its `answer`, which is then a batch of one."""

    def answer(question: Question) -> Answer:
        found = answer_many(question, {})
        return Answer(pl.concat(found.sides).drop(ANSWER), found.captions[0], findings=found.findings[0])

    return View(about, answer, *parts, answer_many=answer_many, **named)
