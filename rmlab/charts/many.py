"""What the charts share that can answer for many values of their columns at once. With none varied, there is one answer."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from rmlab.charts.question import ANSWER, Question, Varied
from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.checks import clean, one_row
from rmlab.core.engine.grid import grid
from rmlab.core.rule_set import Rules


def count_of(varied: Varied) -> int:
    return math.prod(map(len, varied.values()))


def scenarios_of(question: Question, varied: Varied, rules: Rules) -> pl.DataFrame:
    """The checked scenario of each answer, for a chart of one attack."""
    scenarios = one_row(question.scenario)
    if varied:
        scenarios = scenarios[np.zeros(count_of(varied), dtype=np.int64)].with_columns(grid(**varied))
    return clean(scenarios, rules, None)


def numbered(rows: pl.DataFrame, sizes: Ints | Sequence[int]) -> pl.DataFrame:
    """The rows of one answer after another, each marked with its answer. `sizes` says how many each has."""
    return rows.with_columns(pl.Series(ANSWER, np.repeat(np.arange(len(sizes)), sizes)))


def rows_of_one(sides: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(sides).drop(ANSWER)
