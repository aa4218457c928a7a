"""Chart all about one duel from one pair of menus: a choice of charts, a few sentences, and one fight blow by blow."""

from dataclasses import replace

import altair as alt
import polars as pl

from rmlab.charts import axes
from rmlab.charts.bars import bar_layers
from rmlab.charts.change import with_the_change
from rmlab.charts.chart_menu import ChartMenu, Subchart
from rmlab.charts.fight.duel import DUEL, LENGTH, draw_length, duels, verdict
from rmlab.charts.fight.duelists import DUEL_INPUTS, PAIR, versus
from rmlab.charts.figures import CHANCE, SAMPLES, UNDER, Figure
from rmlab.charts.question import THESE, Answer, Counted, Drawing, Question
from rmlab.fight.fights import Fights

_FATES = {"p_down": "falls", "p_dead": "dies"}
_HEIGHT = 160


def _fates(question: Question) -> Answer:
    """List each fighter's chance to fall and to die, under both rule sets."""
    found, words = duels(question)
    rows = pl.DataFrame(
        {
            "fate": f"{fighter['name']} {verb}",
            "rules": side,
            **{f"value{end}": fighter[chance + end] for end in ("", "_low", "_high")},
            "p_high": fighter[f"{chance}_high"],
        }
        for side, fights in found.items()
        for fighter in fights.fighters.to_dicts()
        for chance, verb in _FATES.items()
    )
    # The fights record who died in each, but only how often each fell.
    deaths = (fights.fights[dead] > 0 for fights in found.values() for dead in ("dead", "foes_dead"))
    each_fight = [died if verb == "dies" else None for died in deaths for verb in _FATES.values()]
    return Answer(rows.with_columns(pl.Series(SAMPLES, each_fight, pl.List(pl.Boolean))), words)


def _draw_fates(question: Question) -> Drawing:
    layers = bar_layers(question, "fate", scale=axes.held("p_high", zero=True), numbers=".1%")
    return alt.layer(*layers, height=_HEIGHT)


_SHOW = ChartMenu(
    "chart",
    "Which chart of the duel to show.",
    {
        "wins": Subchart("Who wins, and how", DUEL.answer, DUEL.draw, DUEL.figures, DUEL.title),
        "length": Subchart(
            "How long it lasts",
            LENGTH.answer,
            lambda question: alt.layer(*draw_length(question)).properties(height=_HEIGHT),
            LENGTH.figures,
            LENGTH.title,
        ),
        "fates": Subchart(
            "Who falls, and who dies",
            _fates,
            _draw_fates,
            (
                Figure("fate", "What happens", role="place"),
                UNDER,
                Figure("value", "Chance", CHANCE, ticks="%", interval="value"),
            ),
            lambda question: f"{versus(question)}: who falls, and who dies?",
        ),
    },
)
REPLAY = Counted(
    "replay",
    "Fight told",
    "Which of the fights is told blow by blow, counted from 0.",
    0,
    2**31,
    whole=True,
    button="Another fight",
)


def _whole_duel(question: Question) -> Answer:
    """Answer for the chosen chart, with the verdict on the whole duel and the story of one fight."""
    answer = _SHOW.chosen(question).answer(question)
    found, _ = duels(question)
    return replace(answer, findings=verdict(question, found), story=fight_told(question, found[THESE]))


def fight_told(question: Question, fights: Fights) -> tuple[str, ...]:
    """Tell the story of the fight that the button has come to."""
    number = question.single("replay") % fights.fights.height
    heading = f"Fight {number + 1:,} of {fights.fights.height:,}, blow by blow"
    return heading, *fights.replay(number).steps


WHOLE_DUEL = with_the_change(
    _SHOW.view(
        "All about one duel: who wins, how long it lasts, who falls and who dies, and one fight blow by blow.",
        PAIR | {"chart": "wins", "replay": 0},
        answer=_whole_duel,
        inputs=(*DUEL_INPUTS, _SHOW.column, REPLAY),
        controls=("chart", "replay"),
        held=("p_high",),
        quick=("chart", "replay"),
    )
)
