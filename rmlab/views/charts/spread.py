"""The whole distribution of one attack: its hits, their tail, and its criticals."""

import altair as alt
import numpy as np
import polars as pl

from rmlab.engine.arrays import Floats, Ints
from rmlab.engine.outcomes import TAIL as TAIL_LEFT_OUT
from rmlab.engine.prepared import prepare
from rmlab.engine.reached import Reached, reached
from rmlab.engine.scenarios import one_scenario
from rmlab.views import theme
from rmlab.views.charts import lines, parts
from rmlab.views.charts.captions import TOTALS, caption
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View

_WORST = ["None", "Tiny", "A", "B", "C", "D", "E"]
_SEVERAL = "Two or more"


def _reached(question: Question) -> tuple[dict[str, Reached], pl.DataFrame, str]:
    """For each side, all that the attack can come to; a row of each side's total OB and DB; and the caption."""
    scenario = one_scenario(question.scenario, question.rules)
    found, totals = {}, []
    for side, rules in question.sides():
        same_codes = rules.order == question.rules.order
        attack = prepare(scenario if same_codes else one_scenario(question.scenario, rules), rules, None)
        found[side] = reached(attack, TAIL_LEFT_OUT)
        totals.append(attack.frame.select(*TOTALS, rules=pl.lit(side)))
    return found, pl.concat(totals), caption(question, scenario.hstack(totals[0].select(TOTALS)))


def _chances(values: Ints, found: Reached) -> tuple[Ints, Floats]:
    """The different values that reach the target, from 0 up, and the chance of each. All else counts as 0."""
    through = found.p_through
    different, which = np.unique(np.append(values, 0), return_inverse=True)
    return different, np.bincount(which, np.append(through, max(1 - through.sum(), 0))).astype(np.float64)


def _by_hits(question: Question, run_on: bool) -> tuple[pl.DataFrame, str]:
    """With `run_on` each side goes one step past its last, so that its line ends by falling off the chart."""
    sides, totals, subtitle = _reached(question)
    frames = []
    for side, found in sides.items():
        hits, chances = _chances(found.results.hits, found)
        at_least = np.minimum(np.cumsum(chances[::-1])[::-1], 1)
        shown = (chances > 1e-15) & (at_least >= parts.RAREST)
        rows = [*zip(hits[shown].tolist(), chances[shown].tolist(), at_least[shown].tolist(), strict=True)]
        if run_on:
            past = rows[-1][0] + 1
            rows.append((past, float(chances[hits == past].sum()), float(chances[hits >= past].sum())))
        frames.append(
            pl.DataFrame([(side, *row) for row in rows], ["rules", "hits", "value", "at_least"], orient="row")
        )
    return pl.concat(frames).join(totals, on="rules", maintain_order="left"), subtitle


def _hits(question: Question) -> Answer:
    rows, subtitle = _by_hits(question, run_on=False)
    return Answer(rows, f"{subtitle} · the rarest 1 in 10,000 are left out")


def _tail(question: Question) -> Answer:
    return Answer(*_by_hits(question, run_on=True))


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
    *parts.total_tips(),
]


def _draw_hits(question: Question) -> Drawing:
    axis = alt.Axis(format="~%", values=[0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1])
    up = alt.Y(
        "value:Q", title="Chance (square-root scale)", scale=parts.held(zero=True, type="sqrt"), axis=axis, stack=None
    )
    base = parts.rows().encode(_across(), up, parts.sides(), tooltip=_TIPS)
    bars = base.transform_filter(f"datum.rules == '{THESE}'").mark_bar(
        width=alt.ExprRef("clamp(0.8 * (scale('x', 1) - scale('x', 0)), 1, 16)")
    )
    marks = base.transform_filter(f"datum.rules == '{BASE}' && {parts.COMPARED}").mark_point(
        filled=True, size=34, opacity=1, stroke=theme.PAPER, strokeWidth=0.7
    )
    return alt.layer(bars, marks)


def _draw_tail(question: Question) -> Drawing:
    base = lines.rare_axis(parts.rows(), "at_least", "Chance of this many hits or more").encode(_across())
    return alt.layer(*lines.compared(base, _TIPS, dots=False, interpolate="step-before"))


def _criticals(question: Question) -> Answer:
    sides, totals, subtitle = _reached(question)
    rows = []
    for side, found in sides.items():
        criticals, group = found.results.criticals, found.results.group
        by_rank = dict(zip(*_chances(criticals.worst_rank[group], found), strict=True))
        rows += [(side, name, float(by_rank.get(rank, 0))) for rank, name in enumerate(_WORST)]
        rows.append((side, _SEVERAL, float(found.p_through[criticals.summary("critical_count")[group] > 1].sum())))
    chances = pl.DataFrame(rows, ["rules", "worst", "value"], orient="row")
    return Answer(chances.join(totals, on="rules", maintain_order="left"), subtitle)


def _draw_criticals(question: Question) -> Drawing:
    base = (
        parts.rows()
        .transform_filter(parts.IS_DRAWN)
        .encode(
            alt.X(
                "worst:N",
                title="The worst critical that gets through, or several",
                sort=[*_WORST, _SEVERAL],
                axis=alt.Axis(
                    labelAngle=0, labelExpr=f"{theme.NARROW} && datum.label == '{_SEVERAL}' ? '2+' : datum.label"
                ),
            ),
            alt.Y("value:Q", title="Chance", scale=parts.held(zero=True), axis=alt.Axis(format="~%")),
            alt.XOffset("rules:N", sort=[THESE, BASE]),
            tooltip=[
                alt.Tooltip("rules:N", title="Under"),
                alt.Tooltip("worst:N", title="Critical"),
                alt.Tooltip("value:Q", title="Chance", format=".4~%"),
                *parts.total_tips(),
            ],
        )
    )
    numbers = (
        base.transform_filter(f"!({theme.NARROW}) || datum.rules == '{THESE}'")
        .mark_text(dy=-7, fontSize=10, color=theme.QUIET, aria=False)
        .encode(alt.Text("value:Q", format=".0%"))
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
