"""The whole distribution of one attack: its hits, their tail, and its criticals."""

import altair as alt
import numpy as np
import polars as pl

from rmlab.engine.bonuses import prepare
from rmlab.engine.dice import Floats
from rmlab.engine.outcomes import reached
from rmlab.engine.results import Lookup
from rmlab.engine.scenarios import one_scenario
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.question import BASE, THESE, Answer, Drawing, Question, View

_WORST = ["None", "Tiny", "A", "B", "C", "D", "E"]
_SEVERAL = "Two or more"


def _chances(question: Question, *measures: str) -> tuple[dict[str, list[Floats]], str]:
    """For each side and each whole-number measure of a result, the chance of each of its values from 0 up."""
    scenario = one_scenario(question.scenario, question.rules)
    found = {}
    for side, rules in question.sides():
        same_codes = rules.order == question.rules.order
        case = prepare(scenario if same_codes else one_scenario(question.scenario, rules), rules)
        found[side] = [np.ones(1) for _ in measures]
        if case["in_range"][0]:
            lookup = Lookup(case, rules)
            results = reached(lookup.locate(case.with_row_index("case")), lookup)
            through = results["p"].to_numpy() * (1 - results["absorb"].to_numpy())
            found[side] = [
                np.bincount(results[measure].to_numpy(), through, minlength=1).astype(float) for measure in measures
            ]
            for chances in found[side]:
                chances[0] += max(1 - through.sum(), 0)
    return found, parts.caption(question, scenario)


def _by_hits(question: Question, run_on: bool) -> tuple[pl.DataFrame, str]:
    """With `run_on` each side goes one step past its last, so that its line ends by falling off the chart."""
    found, subtitle = _chances(question, "hits")
    frames = []
    for side, (chances,) in found.items():
        at_least = np.minimum(np.append(np.cumsum(chances[::-1])[::-1], 0), 1)
        hits = np.flatnonzero((chances > 1e-15) & (at_least[:-1] >= parts.RAREST))
        hits = np.append(hits, hits[-1] + 1) if run_on else hits
        frames.append(
            pl.DataFrame(
                {
                    "rules": [side] * len(hits),
                    "hits": hits,
                    "value": np.append(chances, 0)[hits],
                    "at_least": at_least[hits],
                }
            )
        )
    return pl.concat(frames), subtitle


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
    base = parts.rare_axis(parts.rows(), "at_least", "Chance of this many hits or more").encode(_across())
    return alt.layer(*parts.compared_lines(base, _TIPS, dots=False, interpolate="step-before"))


def _criticals(question: Question) -> Answer:
    found, subtitle = _chances(question, "worst", "crits")
    rows = [
        (side, name, float(chance))
        for side, (worst, count) in found.items()
        for name, chance in zip(
            [*_WORST, _SEVERAL], [*np.pad(worst, (0, len(_WORST) - len(worst))), count[2:].sum()], strict=True
        )
    ]
    return Answer(pl.DataFrame(rows, ["rules", "worst", "value"], orient="row"), subtitle)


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
