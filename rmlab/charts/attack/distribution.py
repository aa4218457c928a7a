"""Chart the whole distribution of one attack: its hits, their tail, and its criticals."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.batches import batched_view, numbered, scenario_of_each
from rmlab.charts.captions import TOTALS, captions
from rmlab.charts.change import with_the_change
from rmlab.charts.figures import FINE_CHANCE, PLAIN, TOTAL_FIGURES, UNDER, Figure
from rmlab.charts.layers import COMPARED, IS_DRAWN, plotted_rows, with_tooltips
from rmlab.charts.lines import RAREST, rare_chance_lines
from rmlab.charts.question import ANSWER, BASE, THESE, Answers, Drawing, Question, Varied
from rmlab.core.engine.arrays import Floats, Ints
from rmlab.core.engine.exact.outcomes import TAIL as TAIL_LEFT_OUT
from rmlab.core.engine.exact.reached import batches, reached
from rmlab.core.engine.pipeline.prepared import Prepared, prepare

_WORST = ["None", "Tiny", "A", "B", "C", "D", "E"]
_SEVERAL = "Two or more"


class _AttackResults(NamedTuple):
    """The results that one attack can come to: the hits, worst critical, number of criticals and chance to get through."""

    hits: Ints
    worst: Ints
    criticals: Ints
    through: Floats


# One way to sum up the results of an attack, as rows.
_Summary = Callable[[_AttackResults], Sequence[tuple[object, ...]]]


def _answer_many(rows_of: _Summary, columns: Sequence[str], aside: str, question: Question, varied: Varied) -> Answers:
    """Work out the rows under both rule sets, for each combination of the varied values. `aside` ends each note."""
    scenarios = scenario_of_each(question, varied, question.rules)
    found = {}
    for side, rules in question.sides():
        same_codes = rules.order == question.rules.order
        found[side] = prepare(scenarios if same_codes else scenario_of_each(question, varied, rules), rules, None)
    if question.shows_change and columns == _HITS_COLUMNS:
        sides = _at_the_same_hits([_rows(_every_hit, columns, side, prepared) for side, prepared in found.items()])
    else:
        sides = [_rows(rows_of, columns, side, prepared) for side, prepared in found.items()]
    words = captions(question, varied, scenarios.hstack(found[THESE].frame.select(TOTALS)), asides=[aside])
    return Answers(sides, words, [()] * scenarios.height)


def _rows(rows_of: _Summary, columns: Sequence[str], side: str, prepared: Prepared) -> pl.DataFrame:
    """Sum up each attack under these columns. Those that are alike share their rows, apart from the total OB and DB."""
    different, which = prepared.distinct() if len(prepared) > 1 else (prepared, np.zeros(1, dtype=np.int64))
    each = [rows_of(attack) for attack in _attacks(different)]
    rows = pl.DataFrame([(side, *row) for rows in each for row in rows], ["rules", *columns], orient="row")
    ends = np.cumsum([len(rows) for rows in each])
    places = [np.arange(ends[attack] - len(each[attack]), ends[attack]) for attack in which]
    rows = numbered(rows[np.concatenate(places)], [len(its) for its in places])
    return rows.hstack(prepared.frame.select(TOTALS)[rows[ANSWER]])


def _attacks(prepared: Prepared) -> Iterator[_AttackResults]:
    """Yield the results of each attack in turn, which are worked out in batches."""
    for _, batch in batches(prepared):
        found = reached(batch, TAIL_LEFT_OUT)
        results, criticals = found.results, found.results.criticals
        worst, count = criticals.worst_rank[results.group], criticals.summary("critical_count")[results.group]
        columns = results.hits, worst, count, found.p_through
        starts = np.searchsorted(found.attack, np.arange(1, len(batch)))
        yield from map(_AttackResults, *(np.split(column, starts) for column in columns))


def _chances(values: Ints, through: Floats) -> tuple[Ints, Floats]:
    """Sum the chance of each different value that reaches the target, from 0 up. All else counts as 0."""
    different, which = np.unique(np.append(values, 0), return_inverse=True)
    return different, np.bincount(which, np.append(through, max(1 - through.sum(), 0))).astype(np.float64)


def _with_tails(attack: _AttackResults) -> tuple[Ints, Floats, Floats]:
    """Find each number of hits, with the chance of exactly that and of that or more."""
    hits, chances = _chances(attack.hits, attack.through)
    return hits, chances, np.minimum(np.cumsum(chances[::-1])[::-1], 1)


def _every_hit(attack: _AttackResults) -> list[tuple[object, ...]]:
    return list(zip(*(column.tolist() for column in _with_tails(attack)), strict=True))


def _at_the_same_hits(sides: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Give both rule sets a row for every number of hits, as far as either has one that is not too rare to show."""
    most = pl.concat(sides).filter(pl.col("at_least") >= RAREST).group_by(ANSWER).agg(pl.max("hits")).sort(ANSWER)
    points = most.with_columns(hits=pl.int_ranges(pl.col("hits") + 1)).explode("hits")
    return [
        points.join_asof(rows, on="hits", by=ANSWER, strategy="forward", coalesce=False, check_sortedness=False).select(
            ANSWER,
            "hits",
            rules=pl.lit(rows["rules"][0]),
            value=pl.when(pl.col("hits") == pl.col("hits_right")).then("value").otherwise(0.0),
            at_least=pl.col("at_least").fill_null(0),
        )
        for rows in sides
    ]


def _by_hits(attack: _AttackResults, run_on: bool = False) -> list[tuple[int, float, float]]:
    """List each number of hits that is not too rare to show, with its two chances.

    With `run_on` it goes one step past its last, so that its line ends by falling off the chart.
    """
    hits, chances, at_least = _with_tails(attack)
    shown = (chances > 1e-15) & (at_least >= RAREST)
    rows = [*zip(hits[shown].tolist(), chances[shown].tolist(), at_least[shown].tolist(), strict=True)]
    if run_on:
        past = rows[-1][0] + 1
        rows.append((past, float(chances[hits == past].sum()), float(chances[hits >= past].sum())))
    return rows


def _across(question: Question) -> alt.X:
    return axes.across(question.figure("hits"), axes.held("hits", padding=8), grid=False, tickMinStep=1)


def _draw_hits(question: Question) -> Drawing:
    """Draw a bar for each number of hits, and a dot for the baseline's chance of it."""
    ticks = [0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1]
    up = axes.up(question.figure("value"), axes.held(zero=True, type="sqrt"), values=ticks)
    up = up.title("Chance (square-root scale)").stack(None)
    base = plotted_rows().encode(_across(question), up, legends.sides())
    bars = base.transform_filter(f"datum.rules == '{THESE}'").mark_bar(
        width=alt.ExprRef("clamp(0.8 * (scale('x', 1) - scale('x', 0)), 1, 16)")
    )
    dots = base.transform_filter(f"datum.rules == '{BASE}' && {COMPARED}").mark_point(
        filled=True, size=34, opacity=1, stroke=theme.PAPER, strokeWidth=0.7
    )
    return [with_tooltips(layer, question.figures) for layer in (bars, dots)]


def _draw_tail(question: Question) -> Drawing:
    return rare_chance_lines(question, "at_least", _across(question), interpolate="step-before")


def _by_worst_critical(attack: _AttackResults) -> list[tuple[str, float]]:
    """List the chance that each severity is the worst to get through, and last that of several criticals."""
    by_rank = dict(zip(*_chances(attack.worst, attack.through), strict=True))
    rows = [(name, float(by_rank.get(rank, 0))) for rank, name in enumerate(_WORST)]
    return [*rows, (_SEVERAL, float(attack.through[attack.criticals > 1].sum()))]


def _draw_criticals(question: Question) -> Drawing:
    """Draw an upright bar for each critical under each rule set, with its chance above it."""
    label = f"{theme.NARROW} && datum.label == '{_SEVERAL}' ? '2+' : datum.label"
    across = axes.steps(question.figure("worst"), "N", labelExpr=label).sort([*_WORST, _SEVERAL])
    up = axes.up(question.figure("value"), axes.held(zero=True))
    base = plotted_rows().transform_filter(IS_DRAWN).encode(across, up, alt.XOffset("rules:N", sort=[THESE, BASE]))
    numbers = (
        base.transform_filter(f"!({theme.NARROW}) || datum.rules == '{THESE}'")
        .mark_text(dy=-7, fontSize=10, color=theme.QUIET, aria=False)
        .encode(alt.Text("value:Q", format=".0%"))
    )
    return [with_tooltips(layer, question.figures) for layer in (base.mark_bar().encode(legends.sides()), numbers)]


_ATTACK = {"weapon": "broadsword", "at": 13}
_HITS_COLUMNS = ("hits", "value", "at_least")
_BY_HITS = (
    UNDER,
    Figure("hits", "Hits", PLAIN, title="Hits that reach the target", role="place"),
    Figure("value", "Chance of exactly this", FINE_CHANCE, title="Chance of exactly so many"),
    Figure("at_least", "Chance of this or more", FINE_CHANCE, title="Chance of this many hits or more"),
    *TOTAL_FIGURES,
)
HITS = with_the_change(
    batched_view(
        "The chance of each number of hits.",
        partial(_answer_many, _by_hits, _HITS_COLUMNS, "The rarest 1 in 10,000 are left out"),
        _draw_hits,
        lambda _: "How many hits does one attack do?",
        _ATTACK,
        figures=_BY_HITS,
        held=("value", "hits"),
        by_the_net=True,
    )
)
TAIL = with_the_change(
    batched_view(
        "The chance of so many hits or more.",
        partial(_answer_many, partial(_by_hits, run_on=True), _HITS_COLUMNS, ""),
        _draw_tail,
        lambda _: "How rare is a really big hit?",
        _ATTACK,
        figures=_BY_HITS,
        held=("hits",),
        plotted=("hits", "at_least"),
        by_the_net=True,
    )
)
CRITICALS = with_the_change(
    batched_view(
        "The chance of each critical.",
        partial(_answer_many, _by_worst_critical, ("worst", "value"), ""),
        _draw_criticals,
        lambda _: "Which criticals get through?",
        _ATTACK,
        figures=(
            UNDER,
            Figure("worst", "Critical", title="The worst critical that gets through, or several", role="place"),
            Figure("value", "Chance", FINE_CHANCE),
            *TOTAL_FIGURES,
        ),
        by_the_net=True,
    )
)
