"""How long some fighters' actions take on Aernth's clock, in ticks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.expressions import action_seconds
from rmlab.core.rule_set import Rules
from rmlab.core.rules.rmss.modifiers import SPEEDS
from rmlab.fighters.arms import Arm
from rmlab.fighters.columns import guarding

if TYPE_CHECKING:
    from rmlab.fight.roster import Roster


class Times:
    """The arrays are by fighter, and then by whether he is slowed by his lost hits."""

    def __init__(self, roster: Roster) -> None:
        self._roster, attacks = roster, roster.attacks
        shots = [attacks.arms[attack] for attack in attacks.shot]
        self._rules = _with_loading_times(roster.rules, shots)

        def ticks(actions: list[str | None], attack: Ints) -> Ints:
            slowed = roster.qu - roster.rules.settings.wounds.initiative_penalty
            return np.column_stack([self._ticks(actions, qu, attacks.speed[attack]) for qu in (roster.qu, slowed)])

        guards = self.of_activity(np.array([guarding(fighter, roster.rules) for fighter in roster.fighters]))
        self.melee: Ints = ticks(["melee attack"] * len(shots), attacks.melee) + guards[:, None]
        preparing = roster.prepare[:, None] * ticks(["prepare a spell"] * len(shots), attacks.shot)
        self.shot: Ints = preparing + ticks([_shooting(arm) for arm in shots], attacks.shot)
        listed = self._rules.settings.clock.actions
        loads = [f"load {arm.weapon}" if f"load {arm.weapon}" in listed else None for arm in shots]
        self.load: Ints = ticks(loads, attacks.shot)

    def of_activity(self, percent: Ints) -> Ints:
        """A percentage of a round, to the nearest tick."""
        return np.floor(percent / 100 * self._roster.round + 0.5).astype(np.int64)

    def _ticks(self, actions: list[str | None], qu: np.ndarray, speeds: Ints) -> Ints:
        frame = pl.DataFrame(
            {"action": pl.Series(actions, dtype=pl.String), "qu": qu, "speed": [SPEEDS[speed] for speed in speeds]}
        )
        seconds = frame.select(action_seconds("action", "qu", speed="speed", rules=self._rules)).to_series()
        return (seconds.fill_null(0) / self._rules.settings.clock.tick).round().cast(pl.Int64).to_numpy()


def _shooting(arm: Arm) -> str:
    if arm.is_spell:
        return "cast"
    return "throw" if arm.thrown else "missile attack"


def _with_loading_times(rules: Rules, shots: list[Arm]) -> Rules:
    """A weapon that the clock does not list, such as a user's own bow, loads in its `reload` share of a round."""
    clock = rules.settings.clock
    unlisted = {
        f"load {arm.weapon}": {"seconds": max(arm.settings.reload / 100 * clock.round, clock.tick)}
        for arm in shots
        if arm.settings.reload and f"load {arm.weapon}" not in clock.actions
    }
    return rules.tune({"clock.actions": unlisted}) if unlisted else rules
