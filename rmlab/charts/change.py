"""Let a chart that has a baseline show the change from it, in its own unit or as a percentage.

It all follows from the chart's figures. Its *place* says where a point is, its *results* are compared, and the rest are
left out. The rows of a change have the place as `x` and a single result as `value`, so that one drawing fits them all.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import naming
from rmlab.charts.bars import bar_layers, columns_of_bars
from rmlab.charts.captions import BETWEEN_CLAUSES, note_of, rules_words
from rmlab.charts.figures import SAMPLES, Figure
from rmlab.charts.lines import line_layers
from rmlab.charts.question import (
    ANSWER,
    BASE,
    BOTH,
    CHANGE,
    COMPARE,
    PERCENT,
    PRIVATE_CELLS,
    THESE,
    Answer,
    Answers,
    Caption,
    Drawing,
    Labelled,
    Question,
    Varied,
    View,
    figures_for,
)
from rmlab.fight.intervals import Z95, margin

_LABELS = {BOTH: "Before and after", CHANGE: "The change", PERCENT: "The change as a percentage"}
COMPARE_MENU = Labelled(
    COMPARE,
    "Read as",
    "Whether to draw the rule set beside its baseline, or the change from it.",
    tuple(_LABELS),
    usual=BOTH,
    labels=_LABELS,
)
# Flags that are no figure, and that the rows of a change must keep. Each holds if it does under either rule set.
_KEPT = (PRIVATE_CELLS, "in_range")
# Exact odds are right to this, so a baseline that is smaller may as well be 0.
_NOTHING = 1e-9
_FLOAT_NOISE = 1e-12
_OF_THE_CHANGE = "The intervals are of the change"


def with_the_change(view: View, *, own_drawing: bool = False) -> View:
    """Give a chart that has a baseline the input `compare`.

    The change is drawn as lines along numbers and as bars for names, unless the chart's `own_drawing` can take any sign.
    """

    def parts(question: Question) -> _Parts:
        return _parts_of(figures_for(question, view.figures), view.plotted)

    def figures(question: Question) -> Sequence[Figure]:
        return _figures(parts(question), question) if question.shows_change else figures_for(question, view.figures)

    def answer(question: Question) -> Answer:
        found = view.answer(question)
        if not question.shows_change:
            return replace(found, rows=found.rows.drop(SAMPLES, strict=False))
        alone = Answers([found.rows.with_columns(pl.lit(0).alias(ANSWER))], [found.caption], [found.findings])
        changed = _changed(alone, parts(question), question)
        # Numbers that are laid out by rule set give way to the change. Those that compare the two in each row stay.
        whole = None if "rules" in found.rows.columns else found.whole
        rows = changed.sides[0].drop(ANSWER)
        return replace(found, rows=rows, caption=changed.captions[0], findings=changed.findings[0], whole=whole)

    def answer_many(question: Question, varied: Varied) -> Answers:
        assert view.answer_many is not None
        found = view.answer_many(question, varied)
        return _changed(found, parts(question), question) if question.shows_change else found

    def draw(question: Question) -> Drawing:
        return _draw(question) if question.shows_change and not own_drawing else view.draw(question)

    def title(question: Question) -> str:
        return view.title(question) + (f" {_LABELS[question.single(COMPARE)]}" if question.shows_change else "")

    return replace(
        view,
        answer=answer,
        answer_many=answer_many if view.answer_many else None,
        draw=draw,
        title=title,
        figures=figures,
        defaults={**view.defaults, COMPARE: BOTH},
        inputs=(*view.inputs, COMPARE_MENU),
        shape=(*view.shape, COMPARE),
        quick=(*view.quick, COMPARE),
    )


class _Parts(NamedTuple):
    """The figures that tell a chart's points apart and those that it compares, by their columns in the rows of a change."""

    keys: dict[str, Figure]
    results: dict[str, Figure]


def _parts_of(figures: Sequence[Figure], plotted: Sequence[str]) -> _Parts:
    """Sort figures by their roles. With none, `x` and `series` are the keys, and all else that is plotted is a result."""
    place = next((each for each in figures if each.role == "place"), None)
    keys = {"x": place} if place else {each.field: each for each in figures if each.field in ("x", "series")}
    results = [each for each in figures if each.role == "result"]
    results = results or [each for each in figures if each.field in plotted and each not in keys.values()]
    return _Parts(keys, {each.field if results[1:] else "value": each for each in results})


def _figures(parts: _Parts, question: Question) -> list[Figure]:
    """Declare the keys, and for each result its change and what it is before and after."""
    figures = [replace(figure, field=field, in_tooltip=True) for field, figure in parts.keys.items()]
    for field, result in parts.results.items():
        label = f"Change in {naming.lower(result.axis_title)}"
        change = Figure(field, label, "+.4~f", ticks="+~f", interval=field if result.interval else "", role="change")
        if question.single(COMPARE) == PERCENT:
            title = f"{label}, in percent"
            change = replace(change, label=f"{label}, as a percentage", format="+.2~%", title=title, ticks="+~%")
        elif result.is_percentage:
            change = replace(change, label=f"{label}, in percentage points", title=f"{label}, in points")
        moments = (
            Figure(f"{field}_{each}", f"{result.axis_title}, {each}", result.format) for each in ("before", "after")
        )
        figures += [change, *moments]
    return figures


def _changed(answers: Answers, parts: _Parts, question: Question) -> Answers:
    """Turn some answers into those of the change, which have one side."""
    rows, is_percent = pl.concat(answers.sides, how="diagonal_relaxed"), question.single(COMPARE) == PERCENT
    pairs = _paired(rows, parts)
    changes = pairs.select(
        ANSWER,
        pl.lit(THESE).alias("rules"),
        *(pl.col(figure.field).alias(field) for field, figure in parts.keys.items()),
        *(pl.col(name) | pl.col(_before(name)) for name in _KEPT if name in rows.columns),
    )
    for field, result in parts.results.items():
        found = _change_in(result, pairs, is_percent=is_percent)
        changes = changes.hstack(found.rename({name: name.replace("value", field) for name in found.columns}))
    is_sampled = any(result.interval for result in parts.results.values())
    since, aside = (
        f"{BETWEEN_CLAUSES}against {rules_words(question.base)}",
        f" {note_of(_OF_THE_CHANGE)}" * is_sampled,
    )
    words = [Caption(subtitle + since, note + aside) for subtitle, note in answers.captions]
    remarks = _remarks(changes, list(parts.results), is_sampled=is_sampled)
    return Answers([changes], words, [(*own, *more) for own, more in zip(answers.findings, remarks, strict=True)])


def _before(column: str) -> str:
    return f"{column} before"


def _paired(rows: pl.DataFrame, parts: _Parts) -> pl.DataFrame:
    """Make a row for each point, with the baseline's columns beside the rule set's."""
    if "rules" not in rows.columns:
        return rows.with_columns(pl.col(each.before).alias(_before(each.field)) for each in parts.results.values())
    keys = [ANSWER, *(figure.field for figure in parts.keys.values())]
    after, before = (rows.filter(rules=side).unique(keys, keep="first", maintain_order=True) for side in (THESE, BASE))
    return after.join(before, on=keys, how="left", suffix=_before(""), nulls_equal=True, maintain_order="left")


def _change_in(result: Figure, pairs: pl.DataFrame, *, is_percent: bool) -> pl.DataFrame:
    """Work out one result's change as `value`, with `value_before`, `value_after` and the ends of any interval."""
    after, before = (pl.col(name).cast(pl.Float64) for name in (result.field, _before(result.field)))
    change = pl.when((after - before).abs() < _FLOAT_NOISE).then(0.0).otherwise(after - before)
    found = pairs.select(value=as_a_share(change, before) if is_percent else change)
    if result.interval:
        ends = _interval_of_a_share if is_percent else _interval_of_a_change
        intervals = [ends(_sampling(result, pair)) for pair in pairs.iter_slices(1)]
        found = found.hstack(
            pl.DataFrame(intervals, dict.fromkeys(("value_low", "value_high"), pl.Float64), orient="row")
        )
        found = found.with_columns(value=pl.when(pl.col("value_low").is_not_null()).then("value"))
    if result.is_percentage and not is_percent:
        found = found.select(pl.all() * 100)
    return found.hstack(pairs.select(value_before=before, value_after=after))


def as_a_share(change: pl.Expr, before: pl.Expr) -> pl.Expr:
    """Divide a change by the size of what it was, so that a rise from below 0 is still a rise. Of 0 it is no share at all."""
    return pl.when(before.abs() >= _NOTHING).then(change / before.abs())


class _Sampling(NamedTuple):
    """Two sampled means, and how far each may be off."""

    before: float
    after: float
    # The variance of each mean, and their covariance.
    of_before: float
    of_after: float
    shared: float
    # The margin that allows for what is too rare to have been seen.
    least: float


def _sampling(result: Figure, pair: pl.DataFrame) -> _Sampling:
    """Measure how one point's two means vary. With no samples to pair they count as unrelated, which errs on the wide side."""
    names = _before(result.field), result.field
    before, after = pair.select(names).row(0)
    if SAMPLES in pair.columns and pair[SAMPLES][0] is not None:
        samples = np.array([pair[name][0].to_numpy() for name in (_before(SAMPLES), SAMPLES)], dtype=np.float64)
        fights = samples.shape[1]
        (of_before, shared), (_, of_after) = np.cov(samples, bias=True) / fights
        return _Sampling(before, after, of_before, of_after, shared, float(margin(np.zeros(1), fights)[0]))
    low, high = result.ends.values()
    reaches = (
        max(mean - pair[column(low)][0], pair[column(high)][0] - mean)
        for mean, column in ((before, _before), (after, str))
    )
    of_before, of_after = ((reach / Z95) ** 2 for reach in reaches)
    return _Sampling(before, after, of_before, of_after, 0, 0)


def _interval_of_a_change(means: _Sampling) -> tuple[float, float]:
    """Find the interval of the change, as `paired` does."""
    reach = math.hypot(Z95 * math.sqrt(max(means.of_after - 2 * means.shared + means.of_before, 0)), means.least)
    return means.after - means.before - reach, means.after - means.before + reach


def _interval_of_a_share(means: _Sampling) -> tuple[float, float] | tuple[None, None]:
    """Find the interval of the change as a share of the baseline, by Fieller's method.

    That has each ratio R for which the fights cannot tell `after` from R times `before`. There is no end to those if they
    cannot tell the baseline from 0. What is sampled is never below 0, so it cannot fall by more than the whole.
    """
    before, after = means.before, means.after
    square = before**2 - Z95**2 * means.of_before
    if square <= 0:
        return None, None
    middle = (before * after - Z95**2 * means.shared) / square
    reach = math.sqrt(max(middle**2 - (after**2 - Z95**2 * means.of_after) / square, 0))
    low, high = min(middle - reach, (after - means.least) / before), max(middle + reach, (after + means.least) / before)
    return max(low, 0) - 1, high - 1


def _remarks(changes: pl.DataFrame, fields: Sequence[str], *, is_sampled: bool) -> list[tuple[str, ...]]:
    """Say of each answer if nothing has changed, or nothing surely, and why it has gaps."""
    nothing = "0, or too rare for these fights to measure," if is_sampled else "0"
    each = [(pl.col(field), pl.col(f"{field}_before"), pl.col(f"{field}_after")) for field in fields]
    is_the_same = pl.all_horizontal(
        ((after - before).abs() < _FLOAT_NOISE).fill_null(after.is_null() & before.is_null()).all()
        for _, before, after in each
    )
    tests = {
        "Nothing in this chart has changed.": is_the_same,
        f"Where it was {nothing} there is no percentage, and a gap is left.": pl.any_horizontal(
            (change.is_null() & before.is_not_null() & after.is_not_null()).any() for change, before, after in each
        ),
    }
    if is_sampled:
        is_sure = pl.any_horizontal(
            ((pl.col(f"{field}_low") > 0) | (pl.col(f"{field}_high") < 0)).any() for field in fields
        )
        is_measured = pl.any_horizontal(change.is_not_null().any() for change, _, _ in each)
        tests["None of these changes can be told from luck."] = is_measured & ~is_sure & ~is_the_same
    found = changes.group_by(ANSWER, maintain_order=True).agg(**tests).drop(ANSWER)
    return [tuple(words for words, holds in zip(tests, row, strict=True) if holds) for row in found.iter_rows()]


def _draw(question: Question) -> Drawing:
    """Draw the change as lines along numbers, as a bar for each name, or as a column of bars for each of several results."""
    changes = [figure for figure in question.figures if figure.is_change]
    if changes[1:]:
        return columns_of_bars(question, changes)
    if question.figure("x").format is not None:
        return line_layers(question)
    return alt.layer(*bar_layers(question, numbers=changes[0].in_short), height=alt.Step(22))
