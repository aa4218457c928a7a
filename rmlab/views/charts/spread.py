"""The whole distribution of one attack: its hits, their tail, and its criticals."""

from functools import lru_cache

import altair as alt
import polars as pl

from rmlab.attack.outcomes import outcomes
from rmlab.attack.scenarios import one_scenario
from rmlab.rules.value import Rules
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View

RAREST = 1e-4
_WORST = ["None", "Tiny", "A", "B", "C", "D", "E"]
_SEVERAL = "Two or more"


@lru_cache(maxsize=8)
def _listed(scenario: tuple[tuple[str, object], ...], rules: Rules) -> pl.DataFrame:
    return outcomes(one_scenario(dict(scenario), rules), rules)


def _outcomes(question: Question) -> tuple[pl.DataFrame, str]:
    checked = one_scenario(question.scenario, question.rules)
    scenario = tuple(question.scenario.items())
    both = pl.concat(_listed(scenario, rules).with_columns(rules=pl.lit(side)) for side, rules in question.sides())
    return both, parts.caption(question, checked)


def _by_hits(listed: pl.DataFrame) -> pl.DataFrame:
    rows = listed.group_by("rules", "hits").agg(value=pl.col("p").sum()).sort("rules", "hits", descending=[True, False])
    return rows.with_columns(at_least=pl.col("value").cum_sum(reverse=True).over("rules").clip(0, 1))


def _hits(question: Question) -> Answer:
    listed, subtitle = _outcomes(question)
    rows = _by_hits(listed).filter(pl.col("at_least") >= RAREST)
    return Answer(rows, f"{subtitle} · the rarest 1 in 10,000 are left out")


def _tail(question: Question) -> Answer:
    """Each line runs on to one hit more than its last, so that it ends by falling off the chart."""
    listed, subtitle = _outcomes(question)
    rows = _by_hits(pl.concat([listed, listed.group_by("rules").agg(pl.col("hits").max() + 1, p=0.0)], how="diagonal"))
    return Answer(rows.filter(pl.col("at_least").shift(fill_value=1).over("rules") >= RAREST), subtitle)


def _across() -> alt.X:
    return alt.X(
        "hits:Q",
        title="Hits that reach the target",
        scale=parts.held("hits", padding=8),
        axis=alt.Axis(grid=False, tickMinStep=1),
    )


_TIPS = [
    alt.Tooltip("rules:N", title="Under"),
    alt.Tooltip("hits:Q", title="Hits"),
    alt.Tooltip("value:Q", title="Chance of exactly this", format=".4~%"),
    alt.Tooltip("at_least:Q", title="Chance of this or more", format=".4~%"),
]


def _draw_hits(question: Question) -> Drawing:
    axis = alt.Axis(format="~%", values=[0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1])
    up = alt.Y("value:Q", title="Chance (square-root scale)", scale=parts.held(type="sqrt"), axis=axis, stack=None)
    base = parts.rows().encode(_across(), up, parts.sides(), tooltip=_TIPS)
    bars = base.transform_filter(f"datum.rules == '{THESE}'").mark_bar(
        width=alt.ExprRef("max(0.8 * (scale('x', 1) - scale('x', 0)), 1)")
    )
    marks = base.transform_filter(f"datum.rules == '{BASE}'").mark_point(
        filled=True, size=34, opacity=1, stroke="white", strokeWidth=0.7
    )
    return alt.layer(bars, marks)


def _draw_tail(question: Question) -> Drawing:
    axis = alt.Axis(
        values=[1, 0.1, 0.01, 0.001, RAREST],
        labelExpr="datum.value == 1 ? 'always' : '1 in ' + format(1 / datum.value, ',.0f')",
    )
    up = alt.Y(
        "shown:Q",
        title="Chance of this many hits or more",
        scale=alt.Scale(type="log", domain=[RAREST, 1]),
        axis=axis,
    )
    ink = alt.Color(
        "rules:N", scale=alt.Scale(domain=[THESE, BASE], range=[theme.SERIES[0], theme.INK]), legend=parts.legend()
    )
    base = (
        parts.rows().transform_calculate(shown=f"max(datum.at_least, {RAREST * 0.95})").encode(_across(), up, color=ink)
    )
    return alt.layer(*parts.compared_lines(base, _TIPS, dots=False, interpolate="step-before"))


def _criticals(question: Question) -> Answer:
    listed, subtitle = _outcomes(question)
    worst = pl.col("criticals").list.first()
    name = (
        pl.when(worst.is_null())
        .then(pl.lit("None"))
        .when(worst.str.ends_with("T"))
        .then(pl.lit("Tiny"))
        .otherwise(worst.str.head(1))
    )
    ordinary = pl.col("criticals").list.eval(~pl.element().str.ends_with("T")).list.sum()
    chances = {word: pl.col("p").filter(name == word).sum() for word in _WORST} | {
        _SEVERAL: pl.col("p").filter(ordinary > 1).sum()
    }
    rows = listed.group_by("rules", maintain_order=True).agg(**chances).unpivot(index="rules", variable_name="worst")
    return Answer(rows, subtitle)


def _draw_criticals(question: Question) -> Drawing:
    base = parts.rows().encode(
        alt.X(
            "worst:N",
            title="The worst critical that reaches the target, and how often there are several",
            sort=[*_WORST, _SEVERAL],
            axis=alt.Axis(labelAngle=0),
        ),
        alt.Y("value:Q", title="Chance", scale=parts.held(), axis=alt.Axis(format="~%")),
        alt.XOffset("rules:N", sort=[THESE, BASE]),
        tooltip=[
            alt.Tooltip("rules:N", title="Under"),
            alt.Tooltip("worst:N", title="Critical"),
            alt.Tooltip("value:Q", title="Chance", format=".4~%"),
        ],
    )
    numbers = base.mark_text(dy=-7, fontSize=10, color=theme.QUIET, aria=False).encode(
        alt.Text("value:Q", format=".0%")
    )
    return alt.layer(base.mark_bar().encode(parts.sides()), numbers)


_ATTACK = {"weapon": "broadsword", "at": 13}
HITS = View(
    "The chance of each number of hits.",
    _hits,
    _draw_hits,
    lambda _: "How many hits does one attack do?",
    _ATTACK,
    held=("value", "hits"),
)
TAIL = View(
    "The chance of so many hits or more.",
    _tail,
    _draw_tail,
    lambda _: "How rare is a really big hit?",
    _ATTACK,
    held=("hits",),
)
CRITICALS = View(
    "The chance of each critical.", _criticals, _draw_criticals, lambda _: "Which criticals get through?", _ATTACK
)
