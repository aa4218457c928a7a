"""Chart a new weapon beside its rivals."""

import altair as alt
import polars as pl

from rmlab.charts import axes, naming, theme
from rmlab.charts.captions import TOTALS, caption
from rmlab.charts.figures import TOTAL_FIGURES, Figure, value_of_measure
from rmlab.charts.layers import plotted_rows
from rmlab.charts.lines import end_labels, line_colour, plain_lines
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.engine.exact.odds import RESULTS, odds
from rmlab.core.engine.grid import grid
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, WeaponName
from rmlab.core.tables.known import armor_name
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import listing
from rmlab.workbench.design import KNOBS, Design, design

_NEW = "your weapon"
_START = WeaponName("start", "Start from", "The weapon whose curves are moved.", usual="broadsword")
_RIVALS = WeaponName("rivals", "Rivals", "The weapons to beat.", usual="broadsword")
_MEASURE = Choice(
    "measure", "Measure", "The result column.", ("mean_hits", "p_crit", "p_hit", "p_e"), usual="mean_hits"
)


def designed(question: Question, name: str) -> Design:
    """Design the weapon that the controls describe."""
    knobs = {knob.name: question.single(knob.name) for knob in KNOBS}
    return design(name, question.single("start"), fumble=question.single("fumble"), rules=question.rules, **knobs)


def _answer(question: Question) -> Answer:
    """Work out the measure for the new weapon and its rivals against each armor type, and say where it is the best."""
    rules, measure, rivals = designed(question, _NEW).rules, question.single("measure"), question.many("rivals")
    found = odds(
        grid(weapon=[*rivals, _NEW], at=ARMOR_TYPES, ob=question.single("ob"), db=question.single("db")), rules
    )
    best_rival = pl.col(measure).filter(pl.col("weapon") != _NEW).max().over("at")
    found = found.with_columns(best=(pl.col("weapon") == _NEW) & (pl.col(measure) > best_rival + 1e-9))
    wins = found.filter("best")["at"].to_list()
    if wins:
        verdict = f"It beats them all against AT {listing(wins, 'and')}."
    else:
        verdict = "There is no armor type against which it beats them all."
    rows = found.select(
        "best", "p_crit", *TOTALS, x=pl.Series(map(armor_name, found["at"])), series="weapon", value=measure
    )
    start = question.single("start")
    totals = f"Total OB {naming.words('', found['total_ob'][-1])} · total DB {naming.words('', found['total_db'][-1])}"
    sure = f"Exact odds on your design and {question.rules.arsenal.sources([start, *rivals])}"
    words = caption(question, only=["fumble"], clauses=[f"made from the {start}", totals], sure=sure)
    return Answer(rows, words, findings=(verdict,))


def _figures(question: Question) -> list[Figure]:
    measure = question.single("measure")
    value = value_of_measure(measure, RESULTS[measure].label, other=".6~f")
    return [Figure("series", "Weapon"), Figure("x", "Armor"), value, *TOTAL_FIGURES]


def _draw(question: Question) -> Drawing:
    """Draw a bold line for the new weapon over thin ones for its rivals, with a ring wherever it beats them all."""
    rivals = question.many("rivals")
    colour = line_colour(alt.Scale(domain=[_NEW, *rivals], range=[theme.INK, *theme.SERIES[: len(rivals)]]))
    base = plotted_rows().encode(axes.armor_axis(), axes.up(question.figure("value")), colour)
    yours, theirs = (base.transform_filter(f"datum.series {test} '{_NEW}'") for test in ("==", "!="))
    drawn = [*plain_lines(theirs, question.figures, width=1.4), *plain_lines(yours, question.figures, width=3)]
    rings = base.transform_filter("datum.best").mark_point(
        size=130, strokeWidth=2, opacity=1, stroke=theme.INK, fill=theme.PAPER
    )
    return [*axes.armor_bands(), *drawn, rings, end_labels(colour)]


DESIGN = View(
    "A new weapon beside its rivals, with buttons to save and export it.",
    _answer,
    _draw,
    lambda _: "Where does your weapon beat its rivals?",
    {"start": "broadsword", "rivals": ("broadsword", "mace", "falchion"), "measure": "mean_hits", "ob": 80, "db": 20},
    figures=_figures,
    inputs=(_START, _RIVALS, _MEASURE, COLUMNS["ob"], COLUMNS["db"], COLUMNS["fumble"], *KNOBS),
    controls=("rivals", "start", "measure", "ob", *(knob.name for knob in KNOBS)),
    shape=("measure", "rivals"),
    scenario=False,
)
