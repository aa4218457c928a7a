"""Lay out how each fighter parries: by his own tactic, or with any share of his OB that a round may give him instead."""

from collections.abc import Sequence

import numpy as np

from rmlab.core.engine.arrays import Bools, Floats, Ints
from rmlab.core.rule_set import Rules
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.parry_limit import share_of, usable_parry_speed

# A fighter's *parry* in a round is `BY_TACTIC`, or else a place further on in this list: each whole percentage.
_SHARES = np.array([np.nan, *np.arange(101) / 100])
PARRIES = len(_SHARES)
BY_TACTIC, NO_PARRY = 0, 1
# The sizes of a parry as Ars Certo counts them, by their numbers.
SIZES = (None, "half", "full")
NONE, HALF, FULL = range(len(SIZES))


def parry_with(share: Floats) -> Ints:
    """Find the parry for each of some shares of OB."""
    return np.asarray(NO_PARRY + np.round(share * 100), dtype=np.int64)


class Parries:
    """What each parry means for each of some fighters. An array has a row for each fighter, and a column for each parry.

    A share acts as if it were his tactic's. Where the rules have no parry by points, it is declared as a half or a full one.
    """

    def __init__(self, fighters: Sequence[Fighter], can_parry: Bools, rules: Rules) -> None:
        timed = rules.settings.timed_parries
        knows_one = can_parry & [usable_parry_speed(fighter, rules) is not None for fighter in fighters]
        share = np.where(knows_one[:, None], _SHARES, 0)
        size = np.select([share == 0, share == 1], [NONE, FULL], HALF)
        size[:, BY_TACTIC] = [SIZES.index(fighter.declared_parry) for fighter in fighters]

        # The share of his OB that he moves by points, and the size of the parry that he declares in place of that.
        self.by_points: Floats = share * timed.allows_points
        self.declared: Ints = size * (not timed.allows_points)
        self.by_points[:, BY_TACTIC] = [fighter.parry_share for fighter in fighters]
        self.declared[:, BY_TACTIC] = [SIZES.index(fighter.parry) for fighter in fighters]
        self.has_one: Bools = size != NONE
        self.holds_back: Bools = (size == FULL) & can_parry[:, None] & timed.timed
        # For each fighter, what a rule reads as his tactic's share.
        self.own_share: Floats = _SHARES[parry_with(np.array([share_of(fighter, rules) for fighter in fighters]))]
        # How many blows he can parry. If neither his tactic nor the round gives him a parry, he has one for when a wound does.
        has_his_own = (self.has_one | self.has_one[:, [BY_TACTIC]]) & timed.timed
        self.count: Ints = np.where(has_his_own, [[each.parries] for each in fighters], 1)

        # The percentage of a round that his blocks and parries take, and how much more that is than by his tactic.
        blocking = np.array([timed.activity_of(each.blocks if each.shield else 0, []) for each in fighters])
        one_parry = np.array([timed.activity_of(0, [each] if each else []) for each in SIZES])
        self.guarding: Ints = blocking[:, None] + one_parry[size] * self.count * can_parry[:, None]
        self.more_guarding: Ints = self.guarding - self.guarding[:, [BY_TACTIC]]
