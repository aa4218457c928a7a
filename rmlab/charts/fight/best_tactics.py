"""Chart the best of all a fighter's tactics, against a foe who picks his own as well as he can."""

import altair as alt
import polars as pl

from rmlab.charts import axes
from rmlab.charts.bars import bar_layers
from rmlab.charts.captions import caption
from rmlab.charts.fight.duelists import FIGHTS, FIRST, PAIR, SECOND, SEED, duelists, versus
from rmlab.charts.figures import CHANCE, Figure
from rmlab.charts.question import Answer, Drawing, Question, View
from rmlab.fight.arena import fight_source
from rmlab.fight.tactics import tactics

_MOST_BARS = 8


def _answer(question: Question) -> Answer:
    """Search both sides' tactics, and rank the first fighter's against the foe's equilibrium."""
    fights = question.single("fights")
    game = tactics(*duelists(question), question.rules, options="all", fights=fights, seed=question.single("seed"))
    ranked = game.best_reply().select("tactic", pl.col("^score.*$").name.replace("score", "value"))
    # The tactics of the equilibrium tie with the best, and the sentences name them, so they come first.
    shares = dict(game.equilibrium.filter(side=1).select("tactic", "share").rows())
    advised = pl.col("tactic").replace_strict(shares, default=0.0)
    rows = ranked.sort(advised, descending=True, maintain_order=True).head(_MOST_BARS)
    clauses = [f"the best {rows.height} of {ranked.height} tactics"]
    sure = f"Sampled from {fights:,} fights a pair of tactics, on {fight_source(game.arena)}"
    return Answer(rows, caption(question, clauses=clauses, sure=sure), findings=(*game.findings, *game.not_played))


def _draw(question: Question) -> Drawing:
    apart = axes.names(question.figure("tactic")).scale(type="band", paddingInner=0.25)
    layers = bar_layers(question, "tactic", numbers=".0%")
    return alt.layer(*(layer.encode(apart) for layer in layers), height=alt.Step(24))


BEST_TACTICS = View(
    "The best of every attack, parry and block that a fighter knows, against a foe who chooses as well as he can.",
    _answer,
    _draw,
    lambda question: f"{versus(question)}: what is the best tactic?",
    PAIR | {"fights": 1000},
    figures=(
        Figure("tactic", "His tactic"),
        Figure("value", "Wins, and half the draws", CHANCE, ticks="%", interval="value"),
    ),
    inputs=(FIRST, SECOND, FIGHTS, SEED),
    held=(),
    scenario=False,
    slow=True,
    slow_states=1,
)
