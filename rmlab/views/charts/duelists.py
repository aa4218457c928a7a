"""Who fights, as the controls of a chart of duels say it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rmlab.fight.fighter import Fighter, built_in_fighters
from rmlab.files import DATA
from rmlab.rulekit.columns import Choice, Listed, Number, yes_or_no
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules
from rmlab.views.question import Question

FOLDER = Path("fighters")
_OWN = "his own"


@dataclass(frozen=True, eq=False)
class FighterName(Listed):
    """A built-in fighter, or one saved in the folder `fighters` beside the notebook."""

    def choices(self, rules: Rules) -> tuple[str, ...]:
        return (*built_in_fighters(), *sorted(path.name for path in FOLDER.glob("*.toml")))


def _stance(name: str, label: str) -> Choice:
    return Choice(
        name,
        label,
        "The share of his OB that he parries with.",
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
OPTIONS = Choice(
    "options", "Parry by", "Shares of OB, or declared half and full parries.", ("shares", "declared"), usual="shares"
)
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
    pair = []
    for side in "ab":
        name, stance = question.single(side), question.single(f"{side}_parry") or _OWN
        fighter = Fighter.load(
            FOLDER / name if name.endswith(".toml") else DATA / "fighters" / f"{name}.toml", question.rules
        )
        changes: dict[str, Any] = {} if stance == _OWN else {"parry": None, "parry_share": int(stance[:-1]) / 100}
        pair.append(
            fighter.tune(question.rules, **changes, **{"pull": True} if side == "a" and question.single("pull") else {})
        )
    return pair[0], pair[1]
