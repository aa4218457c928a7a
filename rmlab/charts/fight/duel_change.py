"""Chart what a change of rules does to a duel, or to a few of each of its two fighters: its wins, its deaths and its length."""

from dataclasses import replace

import polars as pl

from rmlab import limits
from rmlab.charts.bars import bar_layers
from rmlab.charts.change import with_the_change
from rmlab.charts.fight.duel import duels
from rmlab.charts.fight.duelists import DUEL_INPUTS, FIRST, PAIR, SECOND, sides_of
from rmlab.charts.figures import CHANCE, UNDER, Figure, samples
from rmlab.charts.question import BASE, THESE, Answer, Question, View
from rmlab.core.rules.columns import Number
from rmlab.fight.fights import Fights
from rmlab.fight.intervals import interval_words, paired, share
from rmlab.fight.sides import numbered, side_words

_COUNTS = tuple(
    Number(
        name, label, "A rule about friends needs more than one.", 1, limits.SIDE, whole=True, travel=(1, 6, 1), usual=1
    )
    for name, label in (("a_count", "How many in the party"), ("b_count", "How many foes"))
)
_RELABELLED = {
    "a": replace(FIRST, label="The party", description="The fighter whom house rules count as one of the party."),
    "b": replace(SECOND, label="The foe"),
}


def _events(question: Question) -> dict[str, pl.Expr]:
    """Name what may happen, each with the test of a fight for it."""
    allies, foes = sides_of(question)
    first, second = numbered([allies[0], foes[0]])
    return {
        "The party wins" if allies[1:] else f"{first} wins": pl.col("result") > 0,
        "One of the party dies" if allies[1:] else f"{first} dies": pl.col("dead") > 0,
        "A foe dies" if foes[1:] else f"{second} dies": pl.col("foes_dead") > 0,
    }


def _answer(question: Question) -> Answer:
    found, words = duels(question)
    after, before = found[THESE], found[BASE]
    events, fight = _events(question), "fight" if after.names[2:] else "duel"
    rows = pl.concat(
        fights.fights.select(*share("value", test), samples(test), x=pl.lit(event), rules=pl.lit(side))
        for side, fights in found.items()
        for event, test in events.items()
    )
    if after.fights.equals(before.fights):
        verdict = f"Every {fight} ends as it did before, and one lasts {_length(after)}."
    else:
        changes = " ".join(filter(None, (_change(event, test, before, after) for event, test in events.items())))
        verdict = changes or f"These {fight}s show no sure change in who wins or dies."
        old, new = _length(before), _length(after)
        verdict += f" A {fight} lasts {new}, {'as before' if old == new else f'in place of {old}'}."
    return Answer(rows, words, findings=(verdict, *after.not_played))


def _change(event: str, test: pl.Expr, before: Fights, after: Fights) -> str:
    """Say how much more or less often something happens, if the fights can tell."""
    found = paired(*(each.fights.select(test).to_series().to_numpy() for each in (before, after)))
    change, spread = 100 * found["change"], 100 * (found["change_high"] - found["change"])
    way = "more" if change > 0 else "less"
    return f"{event} {abs(change):.1f} ± {spread:.1f} points {way} often." if abs(change) > spread else ""


def _length(fights: Fights) -> str:
    mean, low, high = fights.summary.select("mean_rounds", "mean_rounds_low", "mean_rounds_high").row(0)
    return f"{mean:.1f} rounds ({interval_words(low, high, '.1f')})"


def _title(question: Question) -> str:
    allies, foes = sides_of(question)
    return f"What changes when {side_words(allies)}, of the party, {'fight' if allies[1:] else 'fights'} {side_words(foes)}?"


DUEL_CHANGE = with_the_change(
    View(
        "What a change of rules does to a duel's wins, deaths and length. It plays few fights, so as to follow a slider.",
        _answer,
        lambda question: bar_layers(question, numbers=".1%"),
        _title,
        PAIR | {"fights": 3000, "a_count": 1, "b_count": 1},
        figures=(
            Figure("x", "What happens"),
            UNDER,
            Figure("value", "Chance", CHANCE, ticks="%", interval="value"),
        ),
        inputs=(*(_RELABELLED.get(column.name, column) for column in DUEL_INPUTS), *_COUNTS),
        scenario=False,
    )
)
