"""Roll dice that depend only on the seed and on what they are for.

So one fight can be replayed alone, and two runs with different tactics or rules meet the same rolls.
"""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rmlab.core.engine.arrays import Floats, Ints
from rmlab.core.engine.pipeline.dice import SIDES, Dice, plain_faces, roll_on

Keys = NDArray[np.uint64]

# Labels that keep apart the dice of one fighter's action.
FIRST_DIE = 0
ARMOR_DIE = 1
CRITICALS = 2
RULE_CHANCES = 3
FUMBLE = 4
ROUTINE = 5
FOLLOW_UP = 6
BALL = 7
LATER_ATTACKS = 100
INITIATIVE_DICE = 500, 501
TIE = 502
# The order of a fight is drawn from a fighter's own key, from which those of his rounds branch, so it is past any round.
ORDER = 10**9
# So is the die that says whether he is spared, if a campaign's party loses the fight.
SPARING = ORDER + 1
# So are the dice of house rules for each round and for initiative, which branch from there by the round.
RULE_DICE = ORDER + 2
# And the draw that says whether surprise costs him his first round.
ORIENTATION = ORDER + 3
MORE_DICE = 1000
# Within one look-up, a critical's die has its place as its label, and the draw that picks its wound has that plus this.
_WOUND = 100
_STEP = 0x9E3779B97F4A7C15


def branch(keys: Keys, *labels: int | Ints) -> Keys:
    """Make new keys from old ones and some whole numbers, by the mixing step of SplitMix64."""
    for label in labels:
        step = (label + 1) * _STEP % 2**64 if isinstance(label, int) else (label + 1).astype(np.uint64) * _STEP
        keys = np.add(keys, step)
        keys ^= keys >> 30
        keys *= 0xBF58476D1CE4E5B9
        keys ^= keys >> 27
        keys *= 0x94D049BB133111EB
        keys ^= keys >> 31
    return keys


def draw(keys: Keys, label: int | Ints) -> Floats:
    """Draw a number from 0 up to 1 for each key."""
    return np.asarray((branch(keys, label) >> 11).view(np.int64) * 2.0**-53)


def die(keys: Keys, label: int | Ints, sides: int = SIDES) -> Ints:
    """Roll a die for each key."""
    return plain_faces(draw(keys, label), sides)


def open_ended(keys: Keys, open_from: int) -> Ints:
    """Roll a d100 that is open-ended both ways. After a low first die, the dice that follow are taken off."""
    first = die(keys, FIRST_DIE)
    sign = np.where(first >= open_from, 1, np.where(first <= SIDES + 1 - open_from, -1, 0))
    at = np.flatnonzero(sign)

    def more(rolling: Ints, times: int) -> Ints:
        return die(keys[at[rolling]], MORE_DICE + 1 + times)

    first[at] += sign[at] * roll_on(die(keys[at], MORE_DICE), np.ones(len(at), dtype=bool), open_from, more)
    return first


def rule_chance(keys: Keys, rule: str) -> Floats:
    """Draw for a rule's chance. It goes by its name, so that a rule keeps its rolls when another is added before it."""
    return draw(branch(keys, RULE_CHANCES), crc32(rule.encode()))


@dataclass(frozen=True)
class KeyedRoller:
    """The sampler's dice for some attacks, each of which has a key.

    The attack roll is drawn from `roll_keys`, which differ only for those whom a ball catches: they share one roll.
    """

    keys: Keys
    roll_keys: Keys

    def first_dice(self, dice: list[Dice], which: Ints) -> Ints:
        draws = draw(self.roll_keys, FIRST_DIE)
        faces = plain_faces(draws)
        for number, each in enumerate(dice):
            if each.first is not None:
                faces[which == number] = each.first_faces(draws[which == number])
        return faces

    def next_dice(self, attacks: Ints, times: int) -> Ints:
        return die(self.roll_keys[attacks], MORE_DICE + times)

    def rule_chances(self, attacks: Ints, rule: str) -> Floats:
        return rule_chance(self.keys[attacks], rule)

    def armor_dice(self, attacks: Ints) -> Ints:
        return die(self.keys[attacks], ARMOR_DIE)

    def critical_dice(self, attacks: Ints, look_up: Ints, place: Ints) -> Ints:
        return die(branch(self.keys[attacks], CRITICALS, look_up), place)

    def open_critical_rolls(self, attacks: Ints, look_up: Ints, place: Ints, open_from: int) -> Ints:
        keys = branch(self.keys[attacks], CRITICALS, look_up, place)

        def more(rolling: Ints, times: int) -> Ints:
            return die(keys[rolling], MORE_DICE + times)

        return roll_on(self.critical_dice(attacks, look_up, place), np.ones(len(keys), dtype=bool), open_from, more)

    def effect_chances(self, attacks: Ints, look_up: Ints, place: Ints) -> Floats:
        return draw(branch(self.keys[attacks], CRITICALS, look_up), _WOUND + place)
