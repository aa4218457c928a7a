"""Chart how much it is best to parry: the score of each tactic against each of the foe's."""

import altair as alt
import polars as pl

from rmlab.charts import axes, legends
from rmlab.charts.captions import caption
from rmlab.charts.fight.duelists import FIGHTS, FIRST, PAIR, SECOND, SEED, duelists, versus
from rmlab.charts.figures import CHANCE, Figure
from rmlab.charts.layers import plotted_rows, with_tooltips
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.core.rules.columns import Choice
from rmlab.fight.arena import fight_source
from rmlab.fight.tactics import tactics

_OPTIONS = Choice(
    "options", "Parry by", "Shares of OB, or declared half and full parries.", ("shares", "declared"), usual="shares"
)


def _answer(question: Question) -> Answer:
    """Play every pair of tactics, and find the best replies."""
    game = tactics(
        *duelists(question),
        question.rules,
        options=question.single("options"),
        fights=question.single("fights"),
        seed=question.single("seed"),
    )
    replies = pl.concat(game.best_reply(foe).with_columns(foe_tactic=pl.lit(foe)) for foe in game.foes)
    rows = game.table.select("tactic", "foe_tactic", "p_win", "p_draw").join(
        replies, on=["tactic", "foe_tactic"], maintain_order="left"
    )
    sure = f"Sampled from {question.single('fights'):,} fights a cell, on {fight_source(game.arena)}"
    asides = ["A frame marks the best replies to each of the foe's tactics"]
    return Answer(rows, caption(question, asides=asides, sure=sure), findings=(*game.findings, *game.not_played))


def _draw(question: Question) -> Drawing:
    """Draw a coloured cell for each pair of tactics, with a frame around the best replies."""
    own, foes, score = map(question.figure, ("tactic", "foe_tactic", "score"))
    across = axes.upright(foes, labelExpr="split(datum.label, ', ')").sort(None)
    base = with_tooltips(plotted_rows().encode(across, axes.names(own).title(own.axis_title)), question.figures)
    key = legends.gradient(score.axis_title, 90, format="%")
    colours = alt.Scale(scheme=alt.SchemeParams("purpleorange", extent=[0.22, 0.8]), domain=[0, 1], reverse=True)
    cells = base.mark_rect(stroke="white").encode(alt.Color("score:Q", scale=colours, legend=key))
    # These cells are pale in both themes.
    best = base.transform_filter("datum.as_good").mark_rect(fill="transparent", stroke="black", strokeWidth=2)
    numbers = base.mark_text(fontSize=11, color="black", aria=False).encode(alt.Text("score:Q", format=".0%"))
    row_height = 30 if question.single("options") == "shares" else 18
    return alt.layer(cells, best, numbers, height=alt.Step(row_height))


TACTICS = View(
    "The score for each pair of tactics. A frame marks each best reply.",
    _answer,
    _draw,
    lambda question: f"{versus(question)}: how much is it best to parry?",
    PAIR | {"fights": 2000, "options": "shares"},
    figures=(
        Figure("tactic", "His parry", title="His own parry"),
        Figure("foe_tactic", "The foe's", title="The foe's parry"),
        Figure("p_win", "Wins", CHANCE),
        Figure("p_draw", "Draws", CHANCE),
        Figure("score", "Wins, and half the draws", CHANCE, title="Wins + ½ draws", interval="score"),
    ),
    inputs=(FIRST, SECOND, FIGHTS, SEED, _OPTIONS),
    shape=("options",),
    held=(),
    scenario=False,
    slow=True,
)
