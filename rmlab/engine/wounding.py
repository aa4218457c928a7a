"""Roll the criticals of one attack."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rmlab.engine.rolling import Cup
from rmlab.errors import listing
from rmlab.rules import wounds
from rmlab.rules.criticals import CriticalSet
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import spell_out
from rmlab.tables.criticals import EFFECTS


@dataclass(frozen=True)
class Wound:
    """One critical's roll, what it was pulled to, and its effects. Rounds of no parry are among those of stun."""

    critical: str
    die: int
    roll: int
    hits: int
    stun: int
    no_parry: int
    must_parry: int
    bleed: int
    penalty: int
    out: int
    death: int

    def __str__(self) -> str:
        stun = f"stunned for {count(self.stun, 'round')}" + f" ({self.no_parry} with no parry)" * bool(self.no_parry)
        effects = {
            f"{count(self.hits, 'more hit')}": self.hits,
            stun: self.stun * (not self.out),
            f"must parry for {count(self.must_parry, 'round')}": self.must_parry * (not self.out),
            f"bleeds {self.bleed} a round": self.bleed * (not self.death),
            f"fights at −{self.penalty}": self.penalty * (not self.out),
            "a mortal wound" if self.death else "out of the fight": self.out,
        }
        pulled = f", pulled to {self.roll:02}" * (self.roll != self.die)
        said = listing((words for words, present in effects.items() if present), "and") or "no effect"
        return f"The {spell_out(self.critical)} rolls {self.die:02}{pulled}: {said}."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def roll_wounds(sets: Iterable[CriticalSet], cup: Cup, pull: int, rules: Rules) -> tuple[Wound, ...]:
    criticals: list[str] = []
    dice: list[int] = []
    for each in sets:
        for place, critical in enumerate(each.criticals):
            criticals.append(critical)
            dice.append(dice[-1] if place and each.one_roll else cup.critical_die())
    effects, codes = wounds.effects(rules), np.array([wounds.CODES[critical] for critical in criticals], dtype=np.int64)
    rolls = effects.pulled(codes, np.array(dice, dtype=np.int64), np.full(len(dice), pull))
    sizes = effects.roll(codes, rolls, cup.luck.random((len(dice), len(EFFECTS))))
    return tuple(
        Wound(c, die, roll, *size)
        for c, die, roll, size in zip(criticals, dice, rolls.tolist(), sizes.tolist(), strict=True)
    )
