"""The subtitles of many charts that differ only in some columns. Each part is worked out once for all that share it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import polars as pl

from rmlab.engine.scenarios import clean
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.provenance import TELLING_COLUMNS
from rmlab.views.charts import captions as one
from rmlab.views.question import Question, Varied


def captions(question: Question, varied: Varied, attacks: pl.DataFrame, *, criticals: bool = False) -> list[str]:
    """What `caption` gives for each combination of the varied values. `attacks` has the odds of one after another."""
    only, totals = one.bearing_on(question)
    fixed = {name: (value,) for name, value in one.fixed_values(question).items()}
    # A greyed column is varied all the same, but is not named.
    said = {name: values if name in fixed else (None,) * len(values) for name, values in varied.items()}
    said |= {name: values for name, values in fixed.items() if name not in varied}
    charts = [dict(zip(said, values, strict=True)) for values in product(*said.values())]
    size = attacks.height // len(charts)
    named = [name for name in fixed if name in only]
    words = {
        name: {value: one.input_words(name, value, question) for value in said[name] if one.is_given(name, value)}
        for name in named
    }
    each_total = [_totals(question, total, attacks, charts) for total in totals]
    rules, sure = one.rules_of(question), dict[object, str]()
    subtitles = []
    for number, (chart, telling, *sums) in enumerate(zip(charts, _telling(varied), *each_total, strict=True)):
        if telling not in sure:
            sure[telling] = one.how_sure(question, attacks.slice(number * size, size), criticals=criticals)
        inputs = {name: words[name][chart[name]] for name in named if chart[name] in words[name]}
        subtitles.append(one.joined(rules, inputs, sums, [sure[telling]]))
    return subtitles


def _telling(varied: Varied) -> Iterator[tuple[object, ...]]:
    """For each chart, all that decides which tables and reconstructions it leans on."""
    return product(
        *(values if name in TELLING_COLUMNS else [value is None for value in values] for name, values in varied.items())
    )


def _totals(
    question: Question, total: str, attacks: pl.DataFrame, charts: Sequence[Mapping[str, Any]]
) -> list[one.Total]:
    size, flat = attacks.height // len(charts), total.removeprefix("total_")
    values = attacks[total].reshape((len(charts), size))
    lows, highs = values.arr.min().fill_null(0).to_list(), values.arr.max().fill_null(0).to_list()
    firsts, rules = (
        attacks.select(name for name in attacks.columns if name in COLUMNS)[::size],
        one.without_house_rules(question),
    )
    terms = one.terms_of(total, clean(firsts, rules, None), rules)
    ranks = firsts["ranks"].to_list() if "ranks" in firsts.columns else [None] * len(charts)

    @cache
    def in_words(low: int, high: int, given: object, parts: tuple[float, ...], ranks: int | None) -> one.Total:
        return one.total_words(total, low, high, given or 0, dict(zip(terms.columns, parts, strict=True)), ranks)

    return list(
        map(in_words, lows, highs, (chart.get(flat) for chart in charts), terms.rows() or [()] * len(charts), ranks)
    )
