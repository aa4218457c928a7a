"""A side of a fight as a user picks it: who, how many of each, where they stand and whom they attack."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rmlab import limits
from rmlab.core.engine.grid import is_many
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.fighters.fighter import Fighter, as_fighter
from rmlab.files.fighters.saved import FIGHTERS, as_fighters

# The fields of a fighter who has no file of his own, in a form that a draft can hold.
Fields = tuple[tuple[str, object], ...]


class Pick(NamedTuple):
    """`who` is the name of a built-in or saved fighter, or else his fields. A state holds this as a plain tuple."""

    who: str | Fields
    how_many: int = 1
    line: str = Fighter.line
    target: str = Fighter.target

    @property
    def name(self) -> str:
        return self.who if isinstance(self.who, str) else str(dict(self.who)["name"])

    def fighter(self, rules: Rules) -> Fighter:
        base = Fighter.load(self.who, rules) if isinstance(self.who, str) else _made_of(self.who, rules)
        if (base.line, base.target) == (self.line, self.target):
            return base
        return base.tune(rules, line=self.line, target=self.target)

    def code(self, rules: Rules) -> str:
        """An expression for one such fighter, in a cell that has `rules`."""
        fighter = self.fighter(rules)
        if not isinstance(self.who, str):
            fields = ", ".join(f"{name}={value!r}" for name, value in fighter.given().items())
            return f"rm.Fighter({fields}, rules=rules)"
        if fighter == Fighter.load(self.who, rules):
            return repr(self.who)
        return f"rm.Fighter.load({self.who!r}, rules).tune(rules, line={self.line!r}, target={self.target!r})"


Picks = tuple[Pick, ...]


def pick_of(given: object, rules: Rules) -> Pick:
    """One of a fighter. One who is given by name stays a name, and so follows his file."""
    if isinstance(given, Pick):
        return given
    fighter = as_fighter(given, rules)
    fields = {"name": fighter.name} | fighter.given()
    own = tuple((name, value) for name, value in fields.items() if name not in ("line", "target"))
    return Pick(given if isinstance(given, str) else own, 1, fighter.line, fighter.target)


def picks_of(given: object, rules: Rules) -> Picks:
    """A fighter or a list of them, as `skirmish` takes it. Those who are alike are counted."""
    counts: Counter[Pick] = Counter()
    for each in given if is_many(given) else [given]:
        is_a_party = isinstance(each, str) and FIGHTERS.find(each) is None
        for member in as_fighters(each, rules) if is_a_party else [each]:
            pick = pick_of(member, rules)
            counts[pick._replace(how_many=1)] += pick.how_many
    return tuple(pick._replace(how_many=how_many) for pick, how_many in counts.items())


def held_picks(held: object) -> Picks:
    """The picks in a value of a state."""
    assert isinstance(held, tuple)
    return tuple(Pick(*each) for each in held)


@lru_cache(maxsize=256)
def _made_of(fields: Fields, rules: Rules) -> Fighter:
    return Fighter(**dict(fields), rules=rules)  # type: ignore[arg-type]


@dataclass(frozen=True, repr=False)
class PickedSide:
    """Some picks, and each one's fighter as he is now. Its repr is its `code`, which makes a list of them."""

    picks: Picks
    kinds: tuple[Fighter, ...]
    code: str

    @classmethod
    def of(cls, picks: Picks, rules: Rules, called: str) -> "PickedSide":
        size = sum(pick.how_many for pick in picks)
        if size == 0:
            raise InputError(f"there is nobody in {called}; add a fighter")
        if size > limits.SIDE:
            raise InputError(f"there are {size} in {called}, and a side can have {limits.SIDE}; take some away")
        entries = [
            pick.code(rules) if pick.how_many == 1 else f"*[{pick.code(rules)}] * {pick.how_many}" for pick in picks
        ]
        return cls(picks, tuple(pick.fighter(rules) for pick in picks), f"[{', '.join(entries)}]")

    @property
    def fighters(self) -> tuple[Fighter, ...]:
        return tuple(kind for pick, kind in zip(self.picks, self.kinds, strict=True) for _ in range(pick.how_many))

    def __repr__(self) -> str:
        return self.code


def as_side(given: object, rules: Rules, called: str) -> PickedSide:
    return given if isinstance(given, PickedSide) else PickedSide.of(picks_of(given, rules), rules, called)
