"""The subtitles of many charts that differ only in some columns. Each part is worked out once for all that share it."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import polars as pl

from rmlab.charts import captions as one
from rmlab.charts.question import Question, Varied
from rmlab.core.describing.provenance import TELLING_COLUMNS
from rmlab.core.engine.checks import clean
from rmlab.core.rules.book import COLUMNS


def captions(
    question: Question,
    varied: Varied,
    attacks: pl.DataFrame | None = None,
    *,
    sure: str = one.EXACT,
    criticals: bool = False,
    only: Collection[str] = COLUMNS,
) -> list[str]:
    """What `caption` gives for each combination of the varied values.

    `attacks` has the scenarios of one after another, with their total OB and DB, and as many for each.
    """
    only, totals = one.bearing_on(question, only)
    fixed = {name: (value,) for name, value in one.fixed_values(question).items()}
    # A greyed column is varied all the same, but is not named.
    said = {name: values if name in fixed else (None,) * len(values) for name, values in varied.items()}
    said |= {name: values for name, values in fixed.items() if name not in varied}
    charts = [dict(zip(said, values, strict=True)) for values in product(*said.values())]
    named = [name for name in fixed if name in only]
    words = {
        name: {value: one.input_words(name, value, question) for value in said[name] if one.is_given(name, value)}
        for name in named
    }
    if attacks is None:
        each_total, how_sure = [], [sure] * len(charts)
    else:
        each_total = _each_total(question, totals, attacks, charts)
        how_sure = _how_sure(question, varied, attacks, sure, criticals)
    rules, subtitles = one.rules_of(question), []
    for chart, last, *sums in zip(charts, how_sure, *each_total, strict=True):
        inputs = {name: words[name][chart[name]] for name in named if chart[name] in words[name]}
        subtitles.append(one.joined(rules, inputs, sums, [last]))
    return subtitles


def _how_sure(question: Question, varied: Varied, attacks: pl.DataFrame, sure: str, criticals: bool) -> list[str]:
    """Charts that are alike in the telling columns, and in which others are given, lean on the same tables."""
    telling = (
        values if name in TELLING_COLUMNS else [each is None for each in values] for name, values in varied.items()
    )
    kinds, said = list(product(*telling)), {}
    size = attacks.height // len(kinds)
    for number, kind in enumerate(kinds):
        if kind not in said:
            said[kind] = one.how_sure(question, attacks.slice(number * size, size), sure, criticals=criticals)
    return [said[kind] for kind in kinds]


def _each_total(
    question: Question, totals: Sequence[str], attacks: pl.DataFrame, charts: Sequence[Mapping[str, Any]]
) -> list[list[one.Total]]:
    """A total's parts are those of each chart's first attack."""
    if not totals:
        return []
    rules, size = one.without_house_rules(question), attacks.height // len(charts)
    firsts = attacks.select(name for name in attacks.columns if name in COLUMNS)[::size]
    ranks = firsts["ranks"].to_list() if "ranks" in firsts.columns else [None] * len(charts)
    cleaned = clean(firsts, rules, None)
    return [_in_each_chart(attacks[total], one.terms_of(total, cleaned, rules), ranks, charts) for total in totals]


def _in_each_chart(
    totals: pl.Series, terms: pl.DataFrame, ranks: Sequence[int | None], charts: Sequence[Mapping[str, Any]]
) -> list[one.Total]:
    total, by_chart = totals.name, totals.reshape((len(charts), -1))
    lows, highs = by_chart.arr.min().fill_null(0).to_list(), by_chart.arr.max().fill_null(0).to_list()
    flat = total.removeprefix("total_")

    @cache
    def in_words(low: int, high: int, given: object, parts: tuple[float, ...], ranks: int | None) -> one.Total:
        return one.total_words(total, low, high, given or 0, dict(zip(terms.columns, parts, strict=True)), ranks)

    return list(
        map(in_words, lows, highs, (chart.get(flat) for chart in charts), terms.rows() or [()] * len(charts), ranks)
    )
