"""The whole distribution of one attack: its hits, their tail, and its criticals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import lines, parts, theme
from rmlab.charts.captions import TOTALS, caption
from rmlab.charts.many import numbered, rows_of_one, scenarios_of
from rmlab.charts.many_captions import captions
from rmlab.charts.question import ANSWER, BASE, THESE, Answer, Answers, Drawing, Question, Varied, View
from rmlab.core.engine.arrays import Floats, Ints
from rmlab.core.engine.exact.outcomes import TAIL as TAIL_LEFT_OUT
from rmlab.core.engine.exact.reached import batches, reached
from rmlab.core.engine.pipeline.prepared import Prepared, prepare

_WORST = ["None", "Tiny", "A", "B", "C", "D", "E"]
_SEVERAL = "Two or more"


class _AttackResults(NamedTuple):
    """Each result that one attack can come to: its hits, its worst critical, how many it has, and its chance to get through."""

    hits: Ints
    worst: Ints
    criticals: Ints
    through: Floats


@dataclass(frozen=True)
class _Spread:
    """A chart of one attack. `rows_of` gives its values under these `columns`."""

    columns: tuple[str, ...]
    rows_of: Callable[[_AttackResults], Sequence[tuple[object, ...]]]
    note: str = ""

    def answer(self, question: Question) -> Answer:
        sides, attacks = self._worked_out(question, {})
        return Answer(rows_of_one(sides), caption(question, attacks) + self.note)

    def answer_many(self, question: Question, varied: Varied) -> Answers:
        sides, attacks = self._worked_out(question, varied)
        return Answers(sides, [each + self.note for each in captions(question, varied, attacks)], [()] * attacks.height)

    def _worked_out(self, question: Question, varied: Varied) -> tuple[list[pl.DataFrame], pl.DataFrame]:
        """Both sides' rows, and the rule set's scenarios with their totals."""
        scenarios = scenarios_of(question, varied, question.rules)
        found = {}
        for side, rules in question.sides():
            same_codes = rules.order == question.rules.order
            found[side] = prepare(scenarios if same_codes else scenarios_of(question, varied, rules), rules, None)
        sides = [self._rows(side, prepared) for side, prepared in found.items()]
        return sides, scenarios.hstack(found[THESE].frame.select(TOTALS))

    def _rows(self, side: str, prepared: Prepared) -> pl.DataFrame:
        """Attacks that are alike share their rows, apart from the total OB and DB."""
        different, which = prepared.distinct() if len(prepared) > 1 else (prepared, np.zeros(1, dtype=np.int64))
        each = [self.rows_of(attack) for attack in _attacks(different)]
        rows = pl.DataFrame([(side, *row) for rows in each for row in rows], ["rules", *self.columns], orient="row")
        ends = np.cumsum([len(rows) for rows in each])
        places = [np.arange(ends[attack] - len(each[attack]), ends[attack]) for attack in which]
        rows = numbered(rows[np.concatenate(places)], [len(its) for its in places])
        return rows.hstack(prepared.frame.select(TOTALS)[rows[ANSWER]])


def _attacks(prepared: Prepared) -> Iterator[_AttackResults]:
    for _, batch in batches(prepared):
        found = reached(batch, TAIL_LEFT_OUT)
        criticals, group = found.results.criticals, found.results.group
        columns = (
            found.results.hits,
            criticals.worst_rank[group],
            criticals.summary("critical_count")[group],
            found.p_through,
        )
        starts = np.searchsorted(found.attack, np.arange(1, len(batch)))
        yield from map(_AttackResults, *(np.split(column, starts) for column in columns))


def _chances(values: Ints, through: Floats) -> tuple[Ints, Floats]:
    """The different values that reach the target, from 0 up, and the chance of each. All else counts as 0."""
    different, which = np.unique(np.append(values, 0), return_inverse=True)
    return different, np.bincount(which, np.append(through, max(1 - through.sum(), 0))).astype(np.float64)


def _by_hits(attack: _AttackResults, run_on: bool = False) -> list[tuple[int, float, float]]:
    """With `run_on` it goes one step past its last, so that its line ends by falling off the chart."""
    hits, chances = _chances(attack.hits, attack.through)
    at_least = np.minimum(np.cumsum(chances[::-1])[::-1], 1)
    shown = (chances > 1e-15) & (at_least >= parts.RAREST)
    rows = [*zip(hits[shown].tolist(), chances[shown].tolist(), at_least[shown].tolist(), strict=True)]
    if run_on:
        past = rows[-1][0] + 1
        rows.append((past, float(chances[hits == past].sum()), float(chances[hits >= past].sum())))
    return rows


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


def _by_worst_critical(attack: _AttackResults) -> list[tuple[str, float]]:
    by_rank = dict(zip(*_chances(attack.worst, attack.through), strict=True))
    rows = [(name, float(by_rank.get(rank, 0))) for rank, name in enumerate(_WORST)]
    return [*rows, (_SEVERAL, float(attack.through[attack.criticals > 1].sum()))]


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
_HITS = _Spread(("hits", "value", "at_least"), _by_hits, " · the rarest 1 in 10,000 are left out")
_TAIL = _Spread(("hits", "value", "at_least"), partial(_by_hits, run_on=True))
_CRITICALS = _Spread(("worst", "value"), _by_worst_critical)
HITS = View(
    "The chance of each number of hits.",
    _HITS.answer,
    _draw_hits,
    lambda _: "How many hits does one attack do?",
    _ATTACK,
    held=("value", "hits"),
    answer_many=_HITS.answer_many,
)
TAIL = View(
    "The chance of so many hits or more.",
    _TAIL.answer,
    _draw_tail,
    lambda _: "How rare is a really big hit?",
    _ATTACK,
    held=("hits",),
    answer_many=_TAIL.answer_many,
)
CRITICALS = View(
    "The chance of each critical.",
    _CRITICALS.answer,
    _draw_criticals,
    lambda _: "Which criticals get through?",
    _ATTACK,
    answer_many=_CRITICALS.answer_many,
)
