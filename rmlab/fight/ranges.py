"""The distances at which some fighters can stand, and what their shots are worth at each."""

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Floats, Ints
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules
from rmlab.fight.attacks import AttackArrays

# A range is one of these two, or `BACK_LINE` plus the moves that still lie between the sides.
ENGAGED, BACK_LINE = 0, 1


class Ranges:
    """The arrays are by fighter and range."""

    def __init__(self, attacks: AttackArrays, rules: Rules, distance: float) -> None:
        move = rules.settings.fight.move
        # Rounded up, since the last move may be a short one.
        self.moves = int(np.ceil(distance / move - HAIR))
        apart = distance - move * np.arange(self.moves - 1, -1, -1)
        self.apart: Floats = np.array([0, rules.settings.encounter.back_line_feet, *apart])

        shots = [attacks.arms[attack] for attack in attacks.shot]
        reach = np.array([arm.throwing_reach if arm.thrown else np.inf for arm in shots])[:, None]
        # A thrower who cannot wait until he is within reach throws as the sides close.
        self.feet: Floats = np.minimum(self.apart, reach)
        weapons = attacks.frame["weapon"].gather(np.repeat(attacks.shot, len(self.apart)))
        frame = pl.DataFrame({"weapon": weapons, "feet": self.feet.ravel()})
        modifier = frame.select(rules.settings.range.modifier(pl.col("weapon"), pl.col("feet"), rules)).to_series()
        self.in_range: Bools = modifier.is_not_null().to_numpy().reshape(self.feet.shape) & (self.apart <= reach)
        self.modifier: Ints = modifier.fill_null(0).to_numpy().reshape(self.feet.shape).copy()
        # A spell that is cast in melee has no range bonus.
        self.in_range[:, ENGAGED], self.modifier[:, ENGAGED] = True, 0
