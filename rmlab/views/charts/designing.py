"""A new weapon beside its rivals."""

import altair as alt
import polars as pl

from rmlab.engine.grid import grid
from rmlab.engine.odds import RESULTS, odds
from rmlab.errors import listing
from rmlab.rulekit.columns import Choice, WeaponName
from rmlab.rules.armor import armor_name
from rmlab.rules.book import COLUMNS
from rmlab.tables.model import ARMOR_TYPES
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.question import Answer, Drawing, Question, View
from rmlab.workbench.design import KNOBS, Design, design

_NEW = "your weapon"
_START = WeaponName("start", "Start from", "The weapon whose curves are moved.", usual="broadsword")
_RIVALS = WeaponName("rivals", "Rivals", "The weapons to beat.", usual="broadsword")
_MEASURE = Choice(
    "measure", "Measure", "The result column.", ("mean_hits", "p_crit", "p_hit", "p_e"), usual="mean_hits"
)


def designed(question: Question, name: str) -> Design:
    knobs = {knob.name: question.single(knob.name) for knob in KNOBS}
    return design(name, question.single("start"), fumble=question.single("fumble"), rules=question.rules, **knobs)


def _answer(question: Question) -> Answer:
    rules, measure, rivals = designed(question, _NEW).rules, question.single("measure"), question.many("rivals")
    found = odds(
        grid(weapon=[*rivals, _NEW], at=ARMOR_TYPES, ob=question.single("ob"), db=question.single("db")), rules
    )
    best_rival = pl.col(measure).filter(pl.col("weapon") != _NEW).max().over("at")
    found = found.with_columns(best=(pl.col("weapon") == _NEW) & (pl.col(measure) > best_rival + 1e-9))
    wins = found.filter("best")["at"].to_list()
    verdict = (
        f"It beats them all against AT {listing(wins, 'and')}" if wins else "It beats them all against no armor type"
    )
    rows = found.select("best", "p_crit", x=pl.Series(map(armor_name, found["at"])), series="weapon", value=measure)
    source = question.rules.arsenal.sources([question.single("start"), *rivals])
    return Answer(rows, f"{verdict} · {parts.caption(question, None, sure=f'Exact odds on your design and {source}')}")


def _draw(question: Question) -> Drawing:
    measure, rivals = question.single("measure"), question.many("rivals")
    chance = measure.startswith("p_")
    colours = alt.Scale(domain=[_NEW, *rivals], range=[theme.INK, *theme.SERIES[: len(rivals)]])
    base = parts.rows().encode(
        parts.armor_axis(ARMOR_TYPES),
        alt.Y(
            "value:Q", title=RESULTS[measure].label, scale=parts.held(), axis=alt.Axis(format="~%" if chance else "~f")
        ),
        alt.Color("series:N", scale=colours, legend=parts.legend(symbolStrokeWidth=0, symbolType="circle")),
    )
    tips = [
        *parts.tips(series="Weapon", x="Armor"),
        alt.Tooltip("value:Q", title=RESULTS[measure].label, format=".4~%" if chance else ".6~f"),
    ]
    width = alt.StrokeWidth(
        "series:N", scale=alt.Scale(domain=[_NEW, *rivals], range=[3, *[1.4] * len(rivals)]), legend=None
    )
    rings = base.transform_filter("datum.best").mark_point(
        size=130, strokeWidth=2, opacity=1, stroke=theme.INK, fill="white"
    )
    return alt.layer(*parts.armor_bands(ARMOR_TYPES), base.mark_line().encode(width), rings, parts.targets(base, tips))


DESIGN = View(
    "A new weapon beside its rivals, with buttons to save and export it.",
    _answer,
    _draw,
    lambda _: "Where does your weapon beat its rivals?",
    {"start": "broadsword", "rivals": ("broadsword", "mace", "falchion"), "measure": "mean_hits", "ob": 80, "db": 20},
    inputs=(_START, _RIVALS, _MEASURE, COLUMNS["ob"], COLUMNS["db"], COLUMNS["fumble"], *KNOBS),
    controls=("rivals", "start", "measure", "ob", *(knob.name for knob in KNOBS)),
    shape=("measure", "rivals"),
    scenario=False,
)
