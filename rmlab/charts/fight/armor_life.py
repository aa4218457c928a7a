"""Chart how long armor lasts: the attacks that it takes to reach each step of wear."""

import polars as pl

from rmlab.charts import axes, legends
from rmlab.charts.captions import TOTALS, caption
from rmlab.charts.figures import CHANCE, TOTAL_FIGURES, Figure
from rmlab.charts.lines import line_layers
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.engine.checks import clean
from rmlab.core.engine.grid import grid
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.tables.known import armor_name
from rmlab.fight.armor_life import armor_life


def _answer(question: Question) -> Answer:
    """Work out the mean number of attacks until each step of wear, for each armor type."""
    scenarios = grid(**question.scenario | {"at": question.many("at")})
    life = armor_life(scenarios, question.rules)
    rows = life.select(
        x="wear",
        series=pl.Series(map(armor_name, life["at"])),
        value=pl.when(pl.col("mean_attacks").is_finite()).then("mean_attacks"),
    )
    attacks = clean(life.select(scenarios.columns), question.rules)
    totals = prepare(attacks, question.rules).frame.select(TOTALS)
    never = () if rows["value"].count() else ("This armor never wears.",)
    return Answer(rows.hstack(totals), caption(question, attacks.hstack(totals), sure="Exact means"), findings=never)


def _draw(question: Question) -> Drawing:
    ticks = [0, 5, 10, 25, 50, 100, 200, 400, 800, 1600]
    up = axes.up(question.figure("value"), axes.held(type="sqrt"), values=ticks, labelOverlap="greedy")
    return line_layers(question, up=up, colours=legends.colours("at", question.many("at")), dots=True)


LIFE = View(
    "Attacks until each step of wear.",
    _answer,
    _draw,
    lambda _: "How long does armor last?",
    {"weapon": "broadsword", "at": (5, 9, 13, 17)},
    figures=(
        Figure("series", "Armor"),
        Figure("x", "Wear", CHANCE, title="Armor wear", ticks="%"),
        Figure("value", "Attacks, on average", ".4~f", title="Attacks until then (square-root scale)"),
        *TOTAL_FIGURES,
    ),
    shape=("at",),
)
