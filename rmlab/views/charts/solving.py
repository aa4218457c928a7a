"""The value of a setting that meets a target."""

import altair as alt
import polars as pl

from rmlab.engine.odds import RESULTS
from rmlab.rulekit.columns import Listed, Number
from rmlab.rulekit.settings import walk
from rmlab.ruleset.changes import find
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.charts.changes import SWEEP, caption_for_scenarios, scenarios_of
from rmlab.views.charts.sweeps import MEASURE
from rmlab.views.question import Answer, Drawing, Question, View
from rmlab.workbench.tuning import solve

_SETTING = Listed(
    "setting",
    "Setting",
    "The setting to tune.",
    usual="armor.base",
    source=lambda s: (each.name for each in walk(s) if each.bounds),
)
_TARGET = Number("target", "Target", "The mean that is wanted.", -1e6, 1e6, travel=(0, 20, 0.05), usual=7.5)


def _solve(question: Question) -> Answer:
    measure, target = question.single("measure"), question.single("target")
    found = solve(
        scenarios_of(question), question.rules, setting=question.single("setting"), metric=measure, target=target
    )
    low, high, _ = find(found.rules.settings, found.setting).travel or (0, 0, 0)
    rows = found.tried.filter(pl.col("value").is_between(low, high)).select(
        x="value", value=measure, target=float(target), best=pl.col("value") == found.value
    )
    return Answer(
        rows, f"{found.setting} = {found.value:g} gives {found.achieved:.4g} · {caption_for_scenarios(question)}"
    )


def _draw_solve(question: Question) -> Drawing:
    title = RESULTS[question.single("measure")].label
    base = parts.rows().encode(
        alt.X("x:Q", title=question.single("setting"), axis=alt.Axis(grid=False)),
        alt.Y("value:Q", title=title, scale=parts.held()),
        color=alt.value(theme.SERIES[0]),
    )
    best = base.transform_filter("datum.best")
    tips = [*parts.tips(x=question.single("setting")), alt.Tooltip("value:Q", title=title, format=".6~f")]
    aim = (
        parts.rows()
        .transform_filter("datum.best")
        .mark_rule(color=theme.INK, strokeDash=[4, 3])
        .encode(alt.Y("target:Q", title=title))
    )
    return alt.layer(
        base.mark_line(strokeWidth=2.4),
        aim,
        best.mark_point(size=160, strokeWidth=3, opacity=1),
        parts.targets(base, tips),
    )


SOLVE = View(
    "The value of a setting that meets a target.",
    _solve,
    _draw_solve,
    lambda _: "Which value meets the target?",
    SWEEP | {"setting": "armor.base", "target": 7.5},
    inputs=(MEASURE, _SETTING, _TARGET),
    controls=("measure", "setting", "target"),
    shape=("measure", "setting"),
    slow=True,
    takes_frame=True,
)
