"""Work out the odds along a sweep of one or two columns or settings."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.charts import naming
from rmlab.charts.attack.distances import fitted_distances, why_lines_stop
from rmlab.charts.attack.sweep_words import sawtooth, unit_of
from rmlab.charts.batches import count_of, numbered, one_at_a_time
from rmlab.charts.captions import captions
from rmlab.charts.question import THESE, Answers, Question, Varied, is_setting
from rmlab.core.engine.exact.odds import RESULTS, odds_under_each
from rmlab.core.engine.grid import grid, is_many
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Number
from rmlab.core.settings import Travel
from rmlab.errors import CodeName, InputError

MEASURE = Choice(
    "measure",
    "Measure",
    "The result column to plot.",
    tuple(name for name in RESULTS if name != "in_range"),
    usual="mean_hits",
)
_MOST_SETTINGS = 500


def _positions(travel: Travel) -> tuple[float, ...]:
    """List each position of a slider."""
    low, high, step = travel
    values = (low + step * np.arange(int((high - low) / step + 1e-9) + 1)).round(9).tolist()
    return tuple(int(value) if value == int(value) else value for value in values)


def swept_values(question: Question) -> dict[str, tuple[Any, ...]]:
    """Find the values along the chart, and then those of its series if it has any."""
    x = question.view.name_of(question["x"], question.declaring(str(question["x"])), question.baseline)
    listed = [name for name, value in question.values.items() if is_many(value) and name != x]
    if len(listed) > 1:
        *others, last = map(CodeName, listed)
        names = [part for name in others for part in (", ", name)][1:]
        raise InputError(*names, " and ", last, " each have several values; besides x, a chart can compare one")
    along = question.many(x) if is_many(question.values.get(x)) else _whole_range(x, question)
    if x in naming.ARMOR_COLUMNS:
        along = tuple(sorted(along, key=lambda at: at or 0))
    return {x: along} | {name: question.many(name) for name in listed}


def _whole_range(name: str, question: Question) -> tuple[Any, ...]:
    """List all the values that a column's or a setting's control offers."""
    if is_setting(name):
        return _legal_values(name, question.declaring(name))
    if name == "distance":
        return fitted_distances(question)
    column = question.view.column(name)
    if isinstance(column, Number):
        return _positions(column.travel)
    if isinstance(column, Choice) and column is not MEASURE:
        return column.choices(question.chosen)
    raise InputError("x is ", CodeName(name), "; it must be a scenario column or a setting", value=name)


@lru_cache(maxsize=16)
def _legal_values(name: str, rules: Rules) -> tuple[Any, ...]:
    """List the positions of a setting's control, without those that the rules refuse, such as a chance above 1.

    They are cached, since each one is tried on the rules.
    """
    setting, legal = rules.settings.find(name), []
    values = _positions(setting.travel) if setting.travel else setting.choices or (False, True)
    for value in values:
        with suppress(InputError):
            rules.tune({name: value})
            legal.append(value)
    return tuple(legal or values)


def is_fitted_to_its_weapons(question: Question) -> bool:
    """Say whether the chart runs along distances that it has chosen itself. Its drawing must not depend on those."""
    return question["x"] == "distance" and not is_many(question.values.get("distance"))


def is_numeric(name: str, values: tuple[Any, ...]) -> bool:
    """Say whether these values belong on an axis of numbers. An armor type or a degree is a name."""
    return not (name in naming.ARMOR_COLUMNS or name.endswith("degree")) and all(
        type(value) in (int, float) for value in values
    )


Columns = tuple[tuple[str, Any], ...]


def _odds(columns: Columns, rules: Rules, settings: tuple[tuple[str, tuple[Any, ...]], ...]) -> pl.DataFrame:
    """Work out the scenarios' odds, under the rules with each combination of these settings' values in turn."""
    scenarios = _grid(**dict(columns))
    rule_sets = _rule_sets(rules, rules.order, settings) if settings else [rules]
    return pl.concat([scenarios] * len(rule_sets)).with_columns(odds_under_each(scenarios, rule_sets))


# Cached, since a slider on a setting leaves the baseline as it was, and both rule sets have the same scenarios.
_kept_odds = lru_cache(maxsize=8)(_odds)
_grid = lru_cache(maxsize=8, typed=True)(grid)


@lru_cache(maxsize=4)
def _rule_sets(rules: Rules, _order: object, settings: tuple[tuple[str, tuple[Any, ...]], ...]) -> list[Rules]:
    """Tune the rules to each combination of values. They are cached, since a slider on a column leaves them as they were."""
    names, values = zip(*settings, strict=True)
    return [rules.tune(dict(zip(names, each, strict=True))) for each in product(*values)]


def measured(question: Question, swept: Mapping[str, tuple[Any, ...]], rules: Rules, tune: bool) -> pl.DataFrame:
    """Work out the odds at each point, in the order of `swept`. Unless told to `tune`, the rules keep their own settings."""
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


def answer_sweep(question: Question, varied: Varied, gain: bool = False) -> Answers:
    """Work out the measure at each point of the sweep, under both rule sets, for each combination of the varied values.

    With `gain` it is what one more of `x` adds to the measure.
    """
    if "weapon" in varied and is_fitted_to_its_weapons(question):
        return one_at_a_time("weapon", partial(answer_sweep, gain=gain), question, varied)
    swept = swept_values(question)
    question = question.but(swept)
    charts = count_of(varied)
    (x, along), (by, series) = [*swept.items(), ("", ("",))][:2]
    if len(along) * len(series) > limits.CHART_POINTS:
        raise InputError(f"this chart has {len(along) * len(series):,} points; the limit is {limits.CHART_POINTS:,}")
    if gain and not all(type(value) in (int, float) for value in along):
        raise InputError("there is no one more of ", CodeName(x), "; for a gain, x must be a number such as ranks")
    measure = question.single("measure")
    places = list(along) if is_numeric(x, along) else [naming.words(x, value) for value in along]
    names = [naming.words(by, value) for value in series]
    points = pl.DataFrame(
        {"x": pl.Series([place for place in places for _ in names], strict=False), "series": names * len(places)}
    )
    points = points[np.tile(np.arange(points.height), charts)]
    frames, attacks = [], {}
    findings: list[tuple[str, ...]] = [()] * charts
    for side, rules in question.sides():
        found = attacks[side] = measured(question, {**varied, **swept}, rules, side == THESE)
        value, p_crit = found[measure].cast(pl.Float64), found["p_crit"]
        if gain:
            one_more = swept | {x: tuple(value + 1 for value in along)}
            more = measured(question, {**varied, **one_more}, rules, side == THESE)
            value, p_crit = more[measure] - value, more["p_crit"] - p_crit
            zigzags = _zigzags(value, more["net"] - found["net"], along, len(series), unit_of(x, question))
            findings = [earlier or zigzag for earlier, zigzag in zip(findings, zigzags, strict=True)]
        besides = found.select("total_ob", "total_db", *(["in_range"] if x == "distance" else []))
        rows = points.select(pl.lit(side).alias("rules"), "x", "series", value=value, p_crit=p_crit).hstack(besides)
        frames.append(numbered(rows, [len(along) * len(series)] * charts))
    if x == "distance":
        findings = [
            (*own, *stops) for own, stops in zip(findings, why_lines_stop(question, attacks, charts), strict=True)
        ]
    words = captions(question, varied, with_proper_names(attacks[THESE], question))
    return Answers(frames, words, unless_out_of_range(findings, attacks[THESE]))


def with_proper_names(attacks: pl.DataFrame, question: Question) -> pl.DataFrame:
    """Spell the weapons as the rules do, for a caption."""
    return attacks.with_columns(COLUMNS["weapon"].clean(attacks["weapon"], question.rules))


def unless_out_of_range(findings: list[tuple[str, ...]], attacks: pl.DataFrame) -> list[tuple[str, ...]]:
    """Keep each chart's findings, unless none of its attacks can be made: then that is all there is to say."""
    can_be_made = attacks["in_range"].to_numpy().reshape(len(findings), -1).max(axis=1)
    return [
        found if can else ("The target is out of range.",) for found, can in zip(findings, can_be_made, strict=True)
    ]


def _zigzags(
    gains: pl.Series, net_steps: pl.Series, along: tuple[Any, ...], lines: int, unit: str
) -> list[tuple[str, ...]]:
    """Find, for each chart, the first line that rounding makes zigzag, and word it."""

    @cache
    def of_one_chart(steps: tuple[int | None, ...]) -> tuple[str, ...]:
        return next(filter(None, (sawtooth(along, steps[line::lines], unit) for line in range(lines))), ())

    shape = (-1, len(along) * lines)
    gains_anything = gains.fill_null(0).to_numpy().reshape(shape).astype(bool).max(axis=1)
    charts = zip(net_steps.reshape(shape).to_list(), gains_anything, strict=True)
    return [of_one_chart(tuple(steps)) if gains else () for steps, gains in charts]
