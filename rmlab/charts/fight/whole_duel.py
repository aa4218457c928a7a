"""All about one duel, from one pair of menus: a choice of charts, a few sentences, and one fight blow by blow."""

from dataclasses import replace

import altair as alt
import polars as pl

from rmlab.charts import parts, theme
from rmlab.charts.fight.duelists import DUEL_INPUTS, PAIR
from rmlab.charts.fight.fights import DUEL, LENGTH, duels, verdict, versus
from rmlab.charts.question import BASE, THESE, Answer, Counted, Drawing, Labelled, Question, View
from rmlab.fight.fights import Fights

_FATES = {"p_down": "falls", "p_dead": "dies"}


def _fates(question: Question) -> Answer:
    found, subtitle = duels(question)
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
    return Answer(rows, subtitle)


def _draw_fates(question: Question) -> Drawing:
    base = (
        parts.rows()
        .transform_filter(parts.IS_DRAWN)
        .encode(
            alt.Y("fate:N", title=None, sort=None, axis=parts.names_down()),
            alt.YOffset("rules:N", sort=[THESE, BASE]),
            tooltip=[
                *parts.tips(fate="What happens", rules="Under"),
                *parts.chance_tips(value="Chance", value_low="From", value_high="To"),
            ],
        )
    )
    across = alt.X(
        "value:Q", title="Chance", scale=parts.held("p_high", zero=True), axis=alt.Axis(format="%", tickCount=5)
    )
    return alt.layer(
        base.mark_bar().encode(across, parts.sides()),
        base.mark_rule(strokeWidth=2, color=theme.INK).encode(alt.X("value_low:Q"), alt.X2("value_high:Q")),
        base.mark_text(align="left", dx=6, color=theme.INK).encode(
            alt.X("value_high:Q"), alt.Text("value:Q", format=".1%")
        ),
    ).properties(height=160)


_CHARTS = {
    "wins": DUEL,
    "length": replace(LENGTH, draw=lambda question: LENGTH.draw(question).properties(height=160)),
    "fates": View("", _fates, _draw_fates, lambda question: f"{versus(question)}: who falls, and who dies?"),
}
_LABELS = {"wins": "Who wins, and how", "length": "How long it lasts", "fates": "Who falls, and who dies"}
_CHART = Labelled("chart", "Show", "Which chart of the duel to show.", tuple(_CHARTS), usual="wins", labels=_LABELS)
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
    answer = _CHARTS[question.single("chart")].answer(question)
    found, _ = duels(question)
    return replace(answer, findings=verdict(question, found), story=fight_told(question, found[THESE]))


def fight_told(question: Question, fights: Fights) -> tuple[str, ...]:
    """The story of the fight that the button has come to."""
    number = question.single("replay") % fights.fights.height
    heading = f"Fight {number + 1:,} of {fights.fights.height:,}, blow by blow"
    return heading, *fights.replay(number).steps


WHOLE_DUEL = View(
    "All about one duel: who wins, how long it lasts, who falls and who dies, and one fight blow by blow.",
    _whole_duel,
    lambda question: _CHARTS[question.single("chart")].draw(question),
    lambda question: _CHARTS[question.single("chart")].title(question),
    PAIR | {"chart": "wins", "replay": 0},
    inputs=(*DUEL_INPUTS, _CHART, REPLAY),
    controls=("chart", "replay"),
    shape=("chart",),
    held=("p_high",),
    scenario=False,
    slow=True,
    quick=("chart", "replay"),
)
