"""Chart a measure swept over one or two columns or settings: as lines, as the gain from one more, and as a heatmap."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import altair as alt
import numpy as np

from rmlab.charts import axes, legends, naming, theme
from rmlab.charts.attack.sweep_odds import MEASURE, answer_sweep, is_fitted_to_its_weapons, is_numeric, swept_values
from rmlab.charts.attack.sweep_words import gain_title, sweep_title
from rmlab.charts.bars import signed_text
from rmlab.charts.batches import batched_view
from rmlab.charts.change import with_the_change
from rmlab.charts.figures import FINE_CHANCE, TOTAL_FIGURES, UNDER, Figure, value_of_measure
from rmlab.charts.layers import IS_DRAWN, plotted_rows, with_tooltips
from rmlab.charts.lines import line_layers
from rmlab.charts.question import BASE, THESE, Drawing, Question, View
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.errors import CodeName, InputError

# More names than this do not fit upright along x.
_MOST_NAMES_ACROSS = 7
_MOST_DOTS = 40
_ARMOR_TITLES = {"at": "Target's armor type", "attacker_at": "Attacker's armor type"}


def _figures(question: Question, gain: bool) -> list[Figure]:
    """Declare what is swept and the measure. Expected hits have the chance of a critical beside them."""

    def label(measure: str) -> str:
        return f"Gain in {naming.lower(RESULTS[measure].label)}" if gain else RESULTS[measure].label

    (x, along), *series = swept_values(question).items()
    measure, title = question.single("measure"), _ARMOR_TITLES[x] if _is_armor(x, along) else ""
    return [
        Figure("x", naming.label(x, question), title=title, ticks="~%" if naming.is_share(x, question) else "~f"),
        *(Figure("series", naming.label(by, question)) for by, _ in series),
        UNDER,
        value_of_measure(measure, label(measure), other=".6~f"),
        *([Figure("p_crit", label("p_crit"), FINE_CHANCE)] if measure == "mean_hits" else []),
        *(total for total in TOTAL_FIGURES if total.label != label(measure)),
    ]


def _is_armor(x: str, along: tuple[Any, ...]) -> bool:
    return x in naming.ARMOR_COLUMNS and None not in along


def _heading(by: str, question: Question) -> str:
    """Find what goes before a series' name, unless that speaks for itself."""
    return "" if by in ("", "weapon", "at", "armor_wear") else naming.label(by, question).rpartition(": ")[2]


def _lines(question: Question) -> Drawing:
    """Draw a line for each series, along an axis of armor types, of numbers or of a few names."""
    (x, along), *rest = swept_values(question).items()
    by, series = rest[0] if rest else ("", ())
    if len(series) > len(theme.SERIES):
        advice = f"{len(series)} lines cannot be told apart; give at most {len(theme.SERIES)} values of "
        raise InputError(advice, CodeName(by), ', or use a "heatmap"')
    title, behind, dots = question.figure("x").axis_title, [], len(along) <= _MOST_DOTS
    if is_fitted_to_its_weapons(question):
        across, dots = axes.along(question.figure("x"), whole=True), False
    elif _is_armor(x, along):
        across, behind = axes.armor_axis(along, title), axes.armor_bands(along, title)
    elif is_numeric(x, along):
        across = axes.along(question.figure("x"), tickMinStep=min(np.diff(sorted(along)), default=1))
    elif len(along) > _MOST_NAMES_ACROSS:
        return _dots_down(question)
    else:
        across = axes.upright(question.figure("x")).scale(type="band", domain=[naming.words(x, each) for each in along])
    colours, heading = legends.colours(by, series), _heading(by, question)
    return [*behind, *line_layers(question, across, colours=colours, heading=heading, dots=dots)]


def _dots_down(question: Question) -> Drawing:
    """Draw a row for each of many names, such as every weapon. The baseline's marks are hollow diamonds."""
    (x, along), *rest = swept_values(question).items()
    order = alt.Scale(domain=[naming.words(x, value) for value in along])
    hollow = alt.Scale(domain=[THESE, BASE], range=[1, 0])
    shapes = alt.Scale(domain=[THESE, BASE], range=["circle", "diamond"])
    key = legends.legend_of_sides(symbolFillColor=theme.INK, symbolStrokeColor=theme.INK)
    colour = legends.series_colour(*rest[0]) if rest else legends.one_colour()
    dots = (
        plotted_rows()
        .transform_filter(IS_DRAWN)
        .mark_point(filled=True, size=50, opacity=1, strokeWidth=1.3)
        .encode(
            axes.across(question.figure("value")),
            alt.Y("x:N", title=None, scale=order, axis=axes.names_down(grid=True)),
            alt.FillOpacity("rules:N", scale=hollow, legend=None),
            alt.Shape("rules:N", scale=shapes, legend=key),
            fill=colour,
            stroke=colour,
        )
    )
    zero = axes.zero_line(question.figure("value"), "x")
    return alt.layer(*zero, with_tooltips(dots, question.figures), height=alt.Step(14))


def _heatmap(question: Question) -> Drawing:
    """Draw a row of coloured cells for each series. Under each row is its baseline's, if that differs."""
    (x, along), *rest = swept_values(question).items()
    by, series = rest[0] if rest else ("", ("",))
    is_baseline = f"split(datum.value, '|')[0] == '{BASE}'"
    axis = axes.names_down(
        labelExpr=f"{is_baseline} ? base_name : slice(datum.value, {len(THESE) + 1}) || these_name",
        domain=False,
        labelColor=alt.ExprRef(f"{is_baseline} ? '{theme.QUIET}' : '{theme.INK}'"),
        labelFontWeight=alt.ExprRef(f"{is_baseline} ? 'normal' : 'bold'"),
    )
    title, value, groups = question.figure("x").axis_title, question.figure("value"), []
    if _is_armor(x, along):
        across = axes.armor_axis(along, title)
        groups = axes.armor_bands(along, title, tinted=False)
    elif is_fitted_to_its_weapons(question):
        across = axes.steps(question.figure("x"), labelOverlap=True)
    else:
        order = list(along) if is_numeric(x, along) else [naming.words(x, each) for each in along]
        across = axes.steps(question.figure("x"), "N", labelOverlap=True).sort(order)
    names = [naming.words(by, each) for each in series]
    place = f"2 * indexof({json.dumps(names)}, datum.series) + (datum.rules == '{BASE}' ? 1 : 0)"
    down = alt.Y("row:N", title=_heading(by, question) or None, sort=alt.EncodingSortField("place", "min"), axis=axis)
    base = plotted_rows().transform_filter(IS_DRAWN).encode(across, down)
    base = base.transform_calculate(row="datum.rules + '|' + (datum.series || '')", place=place)
    cells = base.mark_rect(stroke=theme.PAPER, strokeWidth=alt.ExprRef("bandwidth('x') > 8 ? 1 : 0")).encode(
        (legends.rise_or_fall if value.is_change else legends.heat)(value.axis_title, format=value.axis_format)
    )
    style = ".0%" if value.is_percentage else ".2~r" if question.single("measure") == "mean_crits" else ".1~f"
    numbers = base.transform_filter("isValid(datum.value)").mark_text(
        fontSize=alt.ExprRef("bandwidth('x') > 27 ? 10 : 9"),
        color="black" if value.is_change else legends.ink_on_heat(),
        opacity=alt.ExprRef("bandwidth('x') > 20 ? 1 : 0"),
        aria=False,
    )
    numbers = numbers.encode(
        text=alt.value(signed_text(value, f"+{style}")) if value.is_change else alt.Text("value:Q", format=style)
    )
    return alt.layer(
        *(with_tooltips(each, question.figures) for each in (cells, numbers)), *groups, height=alt.Step(24)
    )


def _view(about: str, draw: Callable[[Question], Drawing], *, gain: bool = False) -> View:
    """Make a view of a sweep, which plots the measure or else its `gain`."""
    title = gain_title if gain else sweep_title
    view = batched_view(
        about,
        partial(answer_sweep, gain=gain),
        draw,
        lambda question: title(question.single("measure"), next(iter(swept_values(question))), question),
        {"x": "ranks" if gain else "at", "measure": "mean_hits", "weapon": "broadsword", "at": 13},
        figures=partial(_figures, gain=gain),
        inputs=(MEASURE,),
        controls=("measure",),
        shape=("measure", "x"),
        by_the_net=True,
    )
    return with_the_change(view, own_drawing=True)


LINES = _view("A measure against `x`, with a line for each value of one other list.", _lines)
GAIN = _view("The same for the gain from one more of `x`.", _lines, gain=True)
HEATMAP = _view("The same as coloured cells, for more series than lines can show.", _heatmap)
