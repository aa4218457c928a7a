"""A measure swept over one or two columns or settings: lines, the gain from one more, and a heatmap."""

import json
from functools import partial
from typing import Any

import altair as alt
import numpy as np

from rmlab.charts import lines, parts, theme
from rmlab.charts.attack import titles
from rmlab.charts.attack.swept import MEASURE, answer, answer_many, axes, is_numeric
from rmlab.charts.question import BASE, THESE, Drawing, Question, View
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.errors import InputError
from rmlab.workbench.measures import is_chance

# More names than this do not fit upright along x.
_MOST_NAMES_ACROSS = 7
_MOST_DOTS = 40


def _value_title(question: Question, gain: bool) -> str:
    title = RESULTS[question.single("measure")].label
    return f"Gain in {parts.lower(title)}" if gain else title


def _is_chance(question: Question) -> bool:
    return is_chance(question.single("measure"))


def _tooltip(question: Question, gain: bool) -> list[alt.Tooltip]:
    names = zip(("x", "series"), axes(question), strict=False)
    tips = [alt.Tooltip(f"{field}:N", title=parts.label(name, question)) for field, name in names]
    tips.append(alt.Tooltip("rules:N", title="Under"))
    tips.append(
        alt.Tooltip("value:Q", title=_value_title(question, gain), format=".4~%" if _is_chance(question) else ".6~f")
    )
    if question.single("measure") == "mean_hits":
        tips.append(
            alt.Tooltip("p_crit:Q", title=_value_title(question.but({"measure": "p_crit"}), gain), format=".4~%")
        )
    return tips + [tip for tip in parts.total_tips() if tip["title"] != _value_title(question, gain)]


def _value_axis(question: Question) -> alt.Axis:
    return alt.Axis(format="~%" if _is_chance(question) else "~f")


def _is_armor(x: str, along: tuple[Any, ...]) -> bool:
    return x in parts.ARMOR_COLUMNS and None not in along


def _armor_title(x: str) -> str:
    return "Target's armor type" if x == "at" else "Attacker's armor type"


def _heading(by: str, question: Question) -> str:
    """What goes before a series' name, unless that speaks for itself."""
    return "" if by in ("", "weapon", "at", "armor_wear") else parts.label(by, question).rpartition(": ")[2]


def _lines(question: Question, gain: bool = False) -> Drawing:
    (x, along), *rest = axes(question).items()
    by, series = rest[0] if rest else ("", ())
    if len(series) > len(theme.SERIES):
        raise InputError(
            f'{len(series)} lines cannot be told apart; give at most {len(theme.SERIES)} values of {by}, or use a "heatmap"'
        )
    behind = []
    if _is_armor(x, along):
        across, behind = parts.armor_axis(along, _armor_title(x)), parts.armor_bands(along, _armor_title(x))
    elif is_numeric(x, along):
        least_step = min(np.diff(sorted(along)), default=1)
        across = lines.along(
            parts.label(x, question), format="%" if x == "armor_wear" else "~f", tickMinStep=least_step
        )
    elif len(along) > _MOST_NAMES_ACROSS:
        return _dots_down(question, gain)
    else:
        scale = alt.Scale(type="band", domain=[parts.words(x, value) for value in along])
        across = alt.X("x:N", title=parts.label(x, question), scale=scale, axis=parts.upright())
    heading = _heading(by, question)
    colour = lines.colour(parts.colours(by, series), heading) if by else lines.one_colour()
    up = alt.Y("value:Q", title=_value_title(question, gain), scale=parts.held(), axis=_value_axis(question))
    base = parts.rows().encode(across, up, color=colour)
    drawn = lines.compared(base, _tooltip(question, gain), dots=len(along) <= _MOST_DOTS)
    return alt.layer(*behind, *drawn, *([lines.end_labels(colour, heading)] if by else []))


def _dots_down(question: Question, gain: bool) -> Drawing:
    """A row for each of many names, such as every weapon. The baseline's marks are hollow diamonds."""
    (x, along), *rest = axes(question).items()
    order = alt.Scale(domain=[parts.words(x, value) for value in along])
    hollow = alt.Scale(domain=[THESE, BASE], range=[1, 0])
    shapes = alt.Scale(domain=[THESE, BASE], range=["circle", "diamond"])
    key = parts.legend_of_sides(symbolFillColor=theme.INK, symbolStrokeColor=theme.INK)
    colour = parts.series_colour(*rest[0]) if rest else lines.one_colour()
    return (
        parts.rows()
        .transform_filter(parts.IS_DRAWN)
        .mark_point(filled=True, size=50, opacity=1, strokeWidth=1.3)
        .encode(
            alt.X("value:Q", title=_value_title(question, gain), scale=parts.held(), axis=_value_axis(question)),
            alt.Y("x:N", title=None, scale=order, axis=parts.names_down(grid=True)),
            alt.FillOpacity("rules:N", scale=hollow, legend=None),
            alt.Shape("rules:N", scale=shapes, legend=key),
            fill=colour,
            stroke=colour,
            tooltip=_tooltip(question, gain),
        )
        .properties(height=alt.Step(14))
    )


def _heatmap(question: Question) -> Drawing:
    """Under each row is its baseline's, if that differs."""
    (x, along), *rest = axes(question).items()
    by = rest[0][0] if rest else ""
    is_baseline = f"split(datum.value, '|')[0] == '{BASE}'"
    axis = parts.names_down(
        labelExpr=f"{is_baseline} ? base_name : slice(datum.value, {len(THESE) + 1}) || these_name",
        domain=False,
        labelColor=alt.ExprRef(f"{is_baseline} ? '{theme.QUIET}' : '{theme.INK}'"),
        labelFontWeight=alt.ExprRef(f"{is_baseline} ? 'normal' : 'bold'"),
    )
    groups = []
    if _is_armor(x, along):
        across = parts.armor_axis(along, _armor_title(x))
        groups = parts.armor_bands(along, _armor_title(x), tinted=False)
    else:
        order = list(along) if is_numeric(x, along) else [parts.words(x, value) for value in along]
        across = alt.X(
            "x:N", title=parts.label(x, question), sort=order, axis=alt.Axis(labelOverlap=True, labelAngle=0)
        )
    names = [parts.words(by, value) for value in rest[0][1]] if rest else [""]
    base = (
        parts.rows()
        .transform_filter(parts.IS_DRAWN)
        .transform_calculate(
            row="datum.rules + '|' + datum.series",
            place=f"2 * indexof({json.dumps(names)}, datum.series) + (datum.rules == '{BASE}' ? 1 : 0)",
        )
        .encode(
            across,
            alt.Y("row:N", title=_heading(by, question) or None, sort=alt.EncodingSortField("place", "min"), axis=axis),
            tooltip=_tooltip(question, False),
        )
    )
    chance = _is_chance(question)
    cells = base.mark_rect(stroke=theme.PAPER, strokeWidth=alt.ExprRef("bandwidth('x') > 8 ? 1 : 0")).encode(
        parts.heat(_value_title(question, False), format="~%" if chance else "~f")
    )
    style = ".0%" if chance else ".2~r" if question.single("measure") == "mean_crits" else ".1~f"
    numbers = base.transform_filter("isValid(datum.value)").mark_text(
        fontSize=alt.ExprRef("bandwidth('x') > 27 ? 10 : 9"),
        color=parts.ink_on_heat(),
        opacity=alt.ExprRef("bandwidth('x') > 20 ? 1 : 0"),
        aria=False,
    )
    return alt.layer(cells, numbers.encode(alt.Text("value:Q", format=style)), *groups).properties(height=alt.Step(24))


def _title(question: Question, gain: bool = False) -> str:
    title = titles.gain_title if gain else titles.sweep_title
    return title(question.single("measure"), next(iter(axes(question))), question)


_SHARED: dict[str, Any] = {"inputs": (MEASURE,), "controls": ("measure",), "shape": ("measure", "x")}
_DEFAULTS = {"x": "at", "measure": "mean_hits", "weapon": "broadsword", "at": 13}
LINES = View(
    "A measure against `x`, with a line for each value of one other list.",
    answer,
    _lines,
    _title,
    _DEFAULTS,
    answer_many=answer_many,
    **_SHARED,
)
GAIN = View(
    "The same for the gain from one more of `x`.",
    partial(answer, gain=True),
    partial(_lines, gain=True),
    partial(_title, gain=True),
    _DEFAULTS | {"x": "ranks"},
    answer_many=partial(answer_many, gain=True),
    **_SHARED,
)
HEATMAP = View(
    "The same as coloured cells, for more series than lines can show.",
    answer,
    _heatmap,
    _title,
    _DEFAULTS,
    answer_many=answer_many,
    **_SHARED,
)
