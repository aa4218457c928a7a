"""Chart one attack against every armor type, as a table of its hits, its criticals and its chance to end the fight."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from rmlab.charts import axes, legends, theme
from rmlab.charts.attack.sweep_odds import measured, unless_out_of_range, with_proper_names
from rmlab.charts.batches import batched_view, count_of, numbered
from rmlab.charts.captions import TOTALS, captions
from rmlab.charts.figures import FINE_CHANCE, TOTAL_FIGURES, UNDER, Figure
from rmlab.charts.layers import COMPARED, plotted_rows, with_tooltips
from rmlab.charts.question import BASE, THESE, Answers, Drawing, Question, Varied
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.tables.known import armor_name
from rmlab.core.tables.model import ARMOR_TYPES

# Each measure with its heading on two lines, and the format of its numbers.
_COLUMNS = {
    "mean_hits": ("Expected\nhits", ".1f"),
    "p_crit": ("Chance of\na critical", ".1%"),
    "p_out": ("Chance to\nend the fight", ".1%"),
}
# A full bar stands for this, so that bars grow as a slider moves. Where a value is higher, it stands for the highest.
_FULL_BAR = {"mean_hits": 30, "p_crit": 1, "p_out": 0.5}
# In pixels: the room for a number, left of its bar, and between a bar and the next column.
_NUMBER_WIDTH, _GAP = 46, 10
_ROW_HEIGHT = 17
# Whether a heading needs two lines, as a Vega expression.
_IS_TIGHT = "room < 660"


def _answer_many(question: Question, varied: Varied) -> Answers:
    """Work out the attack against each armor type, for each combination of the varied values."""
    for name in question.values.keys() - {"at"}:
        question.single(name)
    types, charts = tuple(_armor_types(question)), count_of(varied)
    question = question.but({"at": types})
    names = pl.Series([armor_name(at) for at in types]).gather(np.tile(np.arange(len(types)), charts))
    found = {side: measured(question, {**varied, "at": types}, rules, False) for side, rules in question.sides()}
    sides = [
        numbered(odds.select(pl.lit(side).alias("rules"), names.alias("x"), *_COLUMNS, *TOTALS), [len(types)] * charts)
        for side, odds in found.items()
    ]
    attacks = with_proper_names(found[THESE], question)
    given = (question.scenario | dict(zip(varied, values, strict=True)) for values in product(*varied.values()))
    weapons = attacks["weapon"][:: len(types)].to_list()
    findings = [_assumed(question, weapon, values) for weapon, values in zip(weapons, given, strict=True)]
    return Answers(sides, captions(question, varied, attacks, criticals=True), unless_out_of_range(findings, attacks))


def _armor_types(question: Question) -> list[int]:
    return sorted(question.many("at")) if question.values.get("at") is not None else list(ARMOR_TYPES)


def _assumed(question: Question, weapon: str, given: dict[str, Any]) -> tuple[str, ...]:
    """Say what the reader has not said of this attack, and might not expect."""
    kind = question.rules.settings.weapons[weapon].kind
    if kind == "animal" and given.get("size") is None:
        return ("This is a huge creature's attack. A smaller one's stops lower on the table.",)
    if kind == "martial arts" and given.get("degree") is None and given.get("best_degree") is None:
        return ("This is an attack of the highest degree. A lower one stops lower on the table.",)
    return ()


def _draw(question: Question) -> Drawing:
    """Draw a row for each armor type, on its group's tint, and a column for each measure."""
    types = _armor_types(question)
    short_name = "'AT ' + split(datum.label, ' ')[1]"
    down = alt.Y(
        "x:N",
        title=None,
        scale=alt.Scale(domain=[armor_name(at) for at in types], padding=0),
        axis=axes.names_down(
            labelExpr=f"{theme.NARROW} ? {short_name} : datum.label", labelColor=theme.INK, domain=False
        ),
    )
    tints = alt.InlineData([{"x": armor_name(at), "tint": legends.group_colour(at)} for at in types])
    groups = alt.Chart(tints).mark_rect(x=0, x2=alt.ExprRef("width"), opacity=0.1, aria=False)
    layers = [groups.encode(down, alt.Fill("tint:N", scale=None))]
    for place, name in enumerate(_COLUMNS):
        layers += _column(name, place, down, question.figures)
    return alt.layer(*layers, height=alt.Step(_ROW_HEIGHT))


def _column(name: str, place: int, down: alt.Y, figures: Sequence[Figure]) -> list[alt.Chart]:
    """Draw a heading, and under it a number and a bar for each armor type. A tick marks the baseline."""
    heading, style = _COLUMNS[name]
    left, width = f"{place} * width / {len(_COLUMNS)}", f"width / {len(_COLUMNS)}"
    start = f"{left} + {_NUMBER_WIDTH}"
    end = f"{start} + ({width} - {_NUMBER_WIDTH + _GAP}) * datum.{name} / max(datum.highest, {_FULL_BAR[name]})"
    rows = plotted_rows().transform_joinaggregate(highest=f"max({name})").encode(down)
    ours = with_tooltips(rows.transform_filter(f"datum.rules == '{THESE}'"), figures)
    baseline = with_tooltips(rows.transform_filter(f"datum.rules == '{BASE}' && {COMPARED}"), figures)
    title = alt.Chart(alt.InlineData([{}])).mark_text(
        style=theme.ABOVE_THE_PLOT,
        text=alt.ExprRef(f"{_IS_TIGHT} ? {heading!r} : {RESULTS[name].label!r}"),
        x=alt.ExprRef(f"{left} + 6"),
        y=alt.ExprRef(f"{_IS_TIGHT} ? -14 : -5"),
        align="left",
        baseline="bottom",
        fontSize=12,
        fontWeight="bold",
        lineBreak="\n",
        lineHeight=11,
        aria=False,
    )
    colour = legends.sides(offset=alt.ExprRef(f"{_IS_TIGHT} ? 34 : 22"))
    numbers = ours.mark_text(x=alt.ExprRef(f"{start} - 4"), align="right", fontSize=12)
    bars = ours.mark_bar(x=alt.ExprRef(start), x2=alt.ExprRef(end), height=_ROW_HEIGHT - 7)
    ticks = baseline.mark_tick(x=alt.ExprRef(end), orient="vertical", thickness=2, size=_ROW_HEIGHT - 2, opacity=1)
    return [title, numbers.encode(alt.Text(f"{name}:Q", format=style)), bars.encode(colour), ticks.encode(colour)]


CALCULATOR = batched_view(
    "A table of one attack's hits, criticals and chance to end the fight, for each armor type.",
    _answer_many,
    _draw,
    lambda _: "What does this attack do to each armor?",
    {"weapon": "broadsword"},
    figures=(
        Figure("x", "Armor"),
        UNDER,
        Figure("mean_hits", RESULTS["mean_hits"].label, ".6~f", decimals=1),
        Figure("p_crit", RESULTS["p_crit"].label, FINE_CHANCE, decimals=3),
        Figure("p_out", RESULTS["p_out"].label, FINE_CHANCE, decimals=3),
        *TOTAL_FIGURES,
    ),
    shape=("at",),
    held=(),
    by_the_net=True,
    plotted=tuple(_COLUMNS),
)
