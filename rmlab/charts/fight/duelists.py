"""Declare the inputs of a chart of duels, read the two fighters from them, and play the fights that they ask for."""

from functools import lru_cache

from rmlab.charts.question import FighterName, Question
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Number, yes_or_no
from rmlab.fight.duel import skirmish
from rmlab.fight.fights import Fights
from rmlab.fighters.fighter import Fighter

_OWN = "his own"
# Another chart or story of the same fights needs no new ones. There is room for every state of a published page.
_cached_skirmish = lru_cache(maxsize=24)(skirmish)


def _stance(name: str, label: str) -> Choice:
    """Declare the menu of how much one of the two parries with."""
    return Choice(
        name,
        label,
        "The share of his OB that he parries with, as far as his weapon lets him. Under Ars Certo 100% leaves no attack.",
        (_OWN, *(f"{n}%" for n in range(0, 101, 20))),
        usual=_OWN,
    )


FIRST, SECOND = (
    FighterName("a", "Fighter", "The first fighter.", usual="galion"),
    FighterName("b", "Against", "His foe.", usual="guard"),
)
FIGHTS = Number(
    "fights", "Fights", "How many are simulated.", 100, 1_000_000, whole=True, travel=(1000, 50_000, 1000), usual=10_000
)
SEED = Number("seed", "Seed", "Another seed rolls other dice.", 0, 2**31, whole=True, travel=(0, 20, 1))
_PULL = yes_or_no("pull", "Pulls punches", "Whether the first fighter pulls a punch that would kill.")
DUEL_INPUTS = (
    FIRST,
    SECOND,
    FIGHTS,
    SEED,
    _PULL,
    COLUMNS["distance"],
    _stance("a_parry", "He parries with"),
    _stance("b_parry", "Foe parries with"),
)
PAIR = {"a": "galion", "b": "guard", "fights": 10_000, "seed": 0}


def duelists(question: Question) -> tuple[Fighter, Fighter]:
    """Make the two fighters, with the tactics that the controls give them."""
    pair = []
    for side in "ab":
        changes: dict[str, object] = {}
        if (stance := question.single(f"{side}_parry") or _OWN) != _OWN:
            changes |= {"parry": None, "parry_share": int(stance.removesuffix("%")) / 100}
        if side == "a" and question.single("pull"):
            changes["pull"] = True
        pair.append(question.single(side).tune(question.rules, **changes))
    return pair[0], pair[1]


def sides_of(question: Question) -> tuple[tuple[Fighter, ...], tuple[Fighter, ...]]:
    """Make each side: its fighter alone, or as many of him as the chart has been asked for."""
    first, second = duelists(question)
    return (first,) * (question.single("a_count") or 1), (second,) * (question.single("b_count") or 1)


def versus(question: Question) -> str:
    return " against ".join(fighter.name for fighter in duelists(question))


def fought(question: Question, allies: tuple[Fighter, ...], foes: tuple[Fighter, ...], rules: Rules) -> Fights:
    """Play as many fights as the question asks for, with its seed, its distance and any surprise."""
    options = {name: question.single(name) for name in ("fights", "seed", "surprised")}
    return _cached_skirmish(allies, foes, rules, distance=question.single("distance") or 0, **options)
