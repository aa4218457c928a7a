"""A measure swept over one or two columns or settings: lines, the gain from one more, and a heatmap."""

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
from rmlab.engine.odds import RESULTS, odds, odds_under_each
from rmlab.errors import InputError, listing
from rmlab.rulekit.columns import Choice, Number
from rmlab.rulekit.settings import Travel
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.changes import find
from rmlab.ruleset.value import Rules
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View, is_setting

MEASURE = Choice(
    "measure",
    "Measure",
    "The result column to plot.",
    tuple(name for name in RESULTS if name != "in_range"),
    usual="mean_hits",
)
_MOST_SETTINGS = 500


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
    return not (name in ("at", "attacker_at") or name.endswith("degree")) and all(
        type(value) in (int, float) for value in values
    )


Columns = tuple[tuple[str, Any], ...]


def _odds(columns: Columns, rules: Rules, settings: tuple[tuple[str, tuple[Any, ...]], ...]) -> pl.DataFrame:
    """The scenarios and their odds, under the rules with each combination of these settings' values in turn."""
    scenarios = grid(**dict(columns))
    if not settings:
        return odds(scenarios, rules)
    rule_sets = _rule_sets(rules, rules.order, settings)
    return pl.concat([scenarios] * len(rule_sets)).with_columns(odds_under_each(scenarios, rule_sets))


# Kept, since a slider on a setting leaves the baseline as it was.
_kept_odds = lru_cache(maxsize=8)(_odds)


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
    values, beside = [], []
    for side, rules in question.sides():
        found = _measured(question, swept, rules, side == THESE)
        value, p_crit = found[measure].cast(pl.Float64), found["p_crit"]
        if gain:
            more = _measured(question, swept | {x: tuple(value + 1 for value in along)}, rules, side == THESE)
            value, p_crit = more[measure] - value, more["p_crit"] - p_crit
        values.append(value)
        beside.append(p_crit)
    rows = pl.DataFrame(
        {
            "rules": [side for side in (THESE, BASE) for _ in range(len(places) * len(names))],
            "x": pl.Series([place for place in places for _ in names] * 2, strict=False),
            "series": names * len(places) * 2,
            "value": pl.concat(values),
            "p_crit": pl.concat(beside),
        }
    )
    return Answer(
        rows, parts.caption(question, found.with_columns(COLUMNS["weapon"].clean(found["weapon"], question.rules)))
    )


def _value_title(question: Question, gain: bool) -> str:
    title = RESULTS[question.single("measure")].label
    return f"Gain in {parts.lower(title)}" if gain else title


def _is_chance(question: Question) -> bool:
    return str(question.single("measure")).startswith("p_")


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
    return tips


def _lines(question: Question, gain: bool = False) -> Drawing:
    (x, along), *rest = axes(question).items()
    if x == "at":
        across = parts.armor_axis(along)
    elif _numeric(x, along):
        scale = alt.Scale(domain=[min(along), max(along)], nice=False)
        axis = alt.Axis(
            format="%" if x == "armor_wear" else "~f", tickMinStep=min(np.diff(sorted(along)), default=1), grid=False
        )
        across = alt.X("x:Q", title=parts.label(x, question), scale=scale, axis=axis)
    else:
        across = alt.X(
            "x:N",
            title=parts.label(x, question),
            sort=[parts.words(x, value) for value in along],
            axis=alt.Axis(labelAngle=-35 if len(along) > 5 else 0),
        )
    colour: Any = alt.value(theme.SERIES[0])
    for by, series in rest:
        if len(series) > len(theme.SERIES):
            raise InputError(
                f'{len(series)} lines cannot be told apart; give at most {len(theme.SERIES)} values of {by}, or use a "heatmap"'
            )
        heading = None if by in ("weapon", "at", "armor_wear") else parts.label(by, question)
        colour = parts.series_colour(by, series, heading)
    axis = alt.Axis(format="~%" if _is_chance(question) else "~f")
    base = parts.rows().encode(
        across, alt.Y("value:Q", title=_value_title(question, gain), scale=parts.held(), axis=axis), color=colour
    )
    return alt.layer(
        *(parts.armor_bands(along) if x == "at" else []),
        *parts.compared_lines(base, _tooltip(question, gain), dots=len(along) <= 40),
    )


def _heatmap(question: Question) -> Drawing:
    (x, along), *rest = axes(question).items()
    by, series = rest[0] if rest else ("", ("",))
    names = [parts.words(by, value) for value in series]
    order = [f"{name}|{side}" for name in names for side in (THESE, BASE)]
    own = f"slice(datum.label, 0, -{len(THESE) + 1}) || '{THESE}'"
    row_label = f"slice(datum.label, -{len(BASE)}) == '{BASE}' ? {parts.BASE_WORDS} : {own}"
    quiet = f"slice(datum.value, -{len(BASE)}) == '{BASE}'"
    axis = alt.Axis(
        labelExpr=row_label,
        ticks=False,
        domain=False,
        labelPadding=4,
        labelColor=alt.ExprRef(f"{quiet} ? '{theme.QUIET}' : '{theme.INK}'"),
        labelFontWeight=alt.ExprRef(f"{quiet} ? 'normal' : 'bold'"),
    )
    order_x = list(along) if _numeric(x, along) else [parts.words(x, value) for value in along]
    across = (
        parts.armor_axis(along)
        if x == "at"
        else alt.X("x:N", title=parts.label(x, question), sort=order_x, axis=alt.Axis(labelOverlap=True, labelAngle=0))
    )
    base = (
        parts.rows()
        .transform_calculate(row="datum.series + '|' + datum.rules")
        .encode(
            across,
            alt.Y(
                "row:N",
                title=parts.label(by, question) if by not in ("", "weapon", "at") else None,
                scale=alt.Scale(domain=order),
                axis=axis,
            ),
            tooltip=_tooltip(question, False),
        )
    )
    chance = _is_chance(question)
    key = alt.Legend(
        title=_value_title(question, False),
        format="~%" if chance else "~f",
        titleOrient="left",
        gradientThickness=10,
        gradientLength=140,
    )
    cells = base.mark_rect(stroke="white").encode(
        alt.Color("value:Q", scale=parts.held(scheme="yellowgreenblue"), legend=key)
    )
    ink = parts.ink_on_heat()
    numbers = base.mark_text(
        fontSize=10, color=ink, opacity=alt.ExprRef("bandwidth('x') > 22 ? 1 : 0"), aria=False
    ).encode(
        alt.Text(
            "value:Q", format=".0%" if chance else ".3~r" if question.single("measure") == "mean_crits" else ".1~f"
        )
    )
    return alt.layer(cells, numbers).properties(height=max(22 * len(order), 60))


def _title(question: Question, gain: bool = False) -> str:
    measure, x = (
        parts.lower(RESULTS[question.single("measure")].label),
        parts.lower(parts.label(next(iter(axes(question))), question)),
    )
    x = x.partition(" (")[0]
    x = "the round" if x == "round" and not gain else x
    if gain:
        return f"What does one more {x.removesuffix('s')} add to the {measure}?"
    return f"What does {x} do to the {measure}?" if not x.endswith("s") else f"What do {x} do to the {measure}?"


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
