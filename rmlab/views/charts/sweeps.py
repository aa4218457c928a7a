"""A measure swept over one or two columns or settings: lines, the gain from one more, and a heatmap."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.grid import grid, is_many
from rmlab.engine.odds import RESULTS, odds_under_each
from rmlab.errors import InputError, listing
from rmlab.rulekit.columns import Choice, Number
from rmlab.rulekit.settings import Travel
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.changes import find
from rmlab.ruleset.value import Rules
from rmlab.views import theme
from rmlab.views.charts import lines, parts, titles
from rmlab.views.charts.captions import caption
from rmlab.views.charts.rounding import sawtooth
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View, is_setting
from rmlab.workbench.measures import is_chance

MEASURE = Choice(
    "measure",
    "Measure",
    "The result column to plot.",
    tuple(name for name in RESULTS if name != "in_range"),
    usual="mean_hits",
)
_MOST_SETTINGS = 500
# More names than this do not fit upright along x.
_MOST_NAMES_ACROSS = 7
_MOST_DOTS = 40


def steps(travel: Travel) -> tuple[float, ...]:
    """Each position of a slider."""
    low, high, step = travel
    values = (low + step * np.arange(int((high - low) / step + 1e-9) + 1)).round(9).tolist()
    return tuple(int(value) if value == int(value) else value for value in values)


def axes(question: Question) -> dict[str, tuple[Any, ...]]:
    """The values along the chart, and then those of its series if it has any."""
    x = question.view.name_of(question["x"], question.declaring(str(question["x"])))
    listed = [name for name, value in question.values.items() if is_many(value) and name != x]
    if len(listed) > 1:
        raise InputError(f"{listing(listed, 'and')} each have several values; besides x, a chart can compare one")
    along = question.many(x) if is_many(question.values.get(x)) else _whole_range(x, question)
    if x in parts.ARMOR_COLUMNS:
        along = tuple(sorted(along, key=lambda at: at or 0))
    return {x: along} | {name: question.many(name) for name in listed}


def _whole_range(name: str, question: Question) -> tuple[Any, ...]:
    if is_setting(name):
        return _legal_values(name, question.declaring(name))
    column = question.view.columns.get(name)
    if isinstance(column, Number):
        return steps(column.travel)
    if isinstance(column, Choice) and column is not MEASURE:
        return column.choices(question.chosen)
    raise InputError(f"x is {name}; it must be a scenario column or a setting")


@lru_cache(maxsize=16)
def _legal_values(name: str, rules: Rules) -> tuple[Any, ...]:
    """The positions of a setting's control, without those that the rules refuse, such as a chance above 1."""
    setting, legal = find(rules.settings, name), []
    values = steps(setting.travel) if setting.travel else setting.choices or (False, True)
    for value in values:
        with suppress(InputError):
            rules.tune({name: value})
            legal.append(value)
    return tuple(legal or values)


def _numeric(name: str, values: tuple[Any, ...]) -> bool:
    return not (name in parts.ARMOR_COLUMNS or name.endswith("degree")) and all(
        type(value) in (int, float) for value in values
    )


Columns = tuple[tuple[str, Any], ...]


def _odds(columns: Columns, rules: Rules, settings: tuple[tuple[str, tuple[Any, ...]], ...]) -> pl.DataFrame:
    """The scenarios and their odds, under the rules with each combination of these settings' values in turn."""
    scenarios = _grid(**dict(columns))
    rule_sets = _rule_sets(rules, rules.order, settings) if settings else [rules]
    return pl.concat([scenarios] * len(rule_sets)).with_columns(odds_under_each(scenarios, rule_sets))


# Kept, since a slider on a setting leaves the baseline as it was.
_kept_odds = lru_cache(maxsize=8)(_odds)
_grid = lru_cache(maxsize=8, typed=True)(grid)


@lru_cache(maxsize=4)
def _rule_sets(rules: Rules, _order: object, settings: tuple[tuple[str, tuple[Any, ...]], ...]) -> list[Rules]:
    """Kept, since a slider on a column leaves them as they were."""
    names, values = zip(*settings, strict=True)
    return [rules.tune(dict(zip(names, each, strict=True))) for each in product(*values)]


def _measured(question: Question, swept: Mapping[str, tuple[Any, ...]], rules: Rules, tune: bool) -> pl.DataFrame:
    """The odds at each point, in the order of `swept`. The baseline keeps its own settings."""
    settings = {name: values for name, values in swept.items() if is_setting(name)}
    columns = {name: values for name, values in swept.items() if not is_setting(name)}
    frame = (*columns.items(), *((name, question[name]) for name in question.scenario if name not in swept))
    count = math.prod(map(len, settings.values()))
    if count > _MOST_SETTINGS:
        raise InputError(f"this chart needs {count:,} rule sets; the limit is {_MOST_SETTINGS}")
    tuned = tuple(settings.items()) if tune and all(map(question.has_setting, settings)) else ()
    found = (_kept_odds if rules.is_repeatable else _odds)(frame, rules, tuned)
    if not settings:
        return found
    shape = [len(values) for values in (settings | columns).values()]
    order = np.arange(math.prod(shape)).reshape(shape) % found.height
    return found[order.transpose([list(settings | columns).index(name) for name in swept]).ravel()]


def _answer(question: Question, gain: bool = False) -> Answer:
    swept = axes(question)
    (x, along), (by, series) = [*swept.items(), ("", ("",))][:2]
    if len(along) * len(series) > limits.CHART_POINTS:
        raise InputError(f"this chart has {len(along) * len(series):,} points; the limit is {limits.CHART_POINTS:,}")
    if gain and not all(type(value) in (int, float) for value in along):
        raise InputError(f"there is no one more of {x}; for a gain, x must be a number such as ranks")
    question = question.but(swept)
    measure = question.single("measure")
    places = list(along) if _numeric(x, along) else [parts.words(x, value) for value in along]
    names = [parts.words(by, value) for value in series]
    points = {"x": pl.Series([place for place in places for _ in names], strict=False), "series": names * len(places)}
    frames, attacks = [], {}
    findings: tuple[str, ...] = ()
    for side, rules in question.sides():
        found = attacks[side] = _measured(question, swept, rules, side == THESE)
        value, p_crit = found[measure].cast(pl.Float64), found["p_crit"]
        if gain:
            more = _measured(question, swept | {x: tuple(value + 1 for value in along)}, rules, side == THESE)
            value, p_crit = more[measure] - value, more["p_crit"] - p_crit
            if value.fill_null(0).abs().sum():
                net_steps = (more["net"] - found["net"]).to_list()
                for line in range(len(series)):
                    findings = findings or sawtooth(along, net_steps[line :: len(series)], titles.unit_of(x, question))
        besides = found.select("total_ob", "total_db", *(["in_range"] if x == "distance" else []))
        frames.append(pl.DataFrame({"rules": side, **points, "value": value, "p_crit": p_crit}).hstack(besides))
    shown = attacks[THESE]
    shown = shown.with_columns(COLUMNS["weapon"].clean(shown["weapon"], question.rules))
    if not shown["in_range"].any():
        findings = ("The target is out of range.",)
    return Answer(pl.concat(frames), caption(question, shown), findings=findings)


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
    elif _numeric(x, along):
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
        order = list(along) if _numeric(x, along) else [parts.words(x, value) for value in along]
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
    cells = base.mark_rect(stroke=theme.PAPER).encode(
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
    _answer,
    _lines,
    _title,
    _DEFAULTS,
    **_SHARED,
)
GAIN = View(
    "The same for the gain from one more of `x`.",
    lambda question: _answer(question, gain=True),
    lambda question: _lines(question, gain=True),
    lambda question: _title(question, gain=True),
    _DEFAULTS | {"x": "ranks"},
    **_SHARED,
)
HEATMAP = View(
    "The same as coloured cells, for more series than lines can show.", _answer, _heatmap, _title, _DEFAULTS, **_SHARED
)
