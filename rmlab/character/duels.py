"""Duel some builds against the opposition, all on the same dice."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from rmlab.character.candidates import CandidatePool
from rmlab.core.engine.arrays import Floats, Ints
from rmlab.fight.arena import Arena
from rmlab.fight.intervals import Z95
from rmlab.fight.progress import Watcher, watching


@dataclass(frozen=True)
class BuildDuels:
    """The duels of some builds against every foe.

    `fights` has a row for each duel: fighter by fighter, foe by foe, and `each` of them for each pair.
    """

    arena: Arena
    fights: pl.DataFrame
    each: int

    @classmethod
    def of(cls, pool: CandidatePool, styles: Ints, totals: Ints, each: int, seed: int, tell: Watcher) -> "BuildDuels":
        """Fight `each` duels against each foe for each of these styles, with its row of ranks."""
        everyone = [*pool.styles.fighters(styles, totals), *pool.opposition.foes]
        pairs = list(product(range(len(styles)), range(len(styles), len(everyone))))
        arena = Arena.checked(everyone, pairs, 1, pool.styles.rules, seed, pool.opposition.distance)
        with watching(tell):
            return cls(arena, arena.run(each), each)

    @property
    def scores(self) -> Floats:
        """By fighter and roll of the dice, his mean over the foes of 1 for a win and a half for a draw.

        One roll of the dice serves every foe, so it is the rolls that are independent, and not the duels.
        """
        results = self.fights["result"].to_numpy().reshape(self.arena.lineups[-1, 0] + 1, -1, self.each)
        return np.asarray((1 + results.mean(axis=1)) / 2)


def with_interval(samples: Floats, low: float, high: float) -> tuple[Floats, Floats, Floats]:
    """Average each row of samples, which lie from `low` to `high`. Return the means and the ends of their 95% intervals.

    A sample at each end is counted into the spread, so that duels which all went one way do not pass for certainty.
    """
    mean, rolls = samples.mean(axis=-1), samples.shape[-1]
    squares = ((samples - mean[..., None]) ** 2).sum(axis=-1) + (low - mean) ** 2 + (high - mean) ** 2
    spread = Z95 * np.sqrt(squares / (rolls + 1) / rolls)
    return mean, (mean - spread).clip(low), (mean + spread).clip(max=high)
