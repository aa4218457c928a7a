"""Run fights in batches, from a seed."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.arrays import Ints
from rmlab.engine.rolling import whole_number
from rmlab.engine.scenarios import clean_value
from rmlab.fight.batch import Batch
from rmlab.fight.fighter import Fighter, with_weapons_of
from rmlab.fight.random import branch
from rmlab.fight.roster import Roster
from rmlab.fight.scenarios import BlowScenarios
from rmlab.fight.turns import fight_out
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules

Z95 = 1.959963984540054
_SEATS = 100_000
_LONG = 1_000_000
_watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Callable[[float], None]) -> Iterator[None]:
    """Tell `watcher` the share that is done of each run in here, in place of printing it for a long one."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def _print_progress(done: float) -> None:
    print(f"\rFighting: {done:4.0%}", end="\n" if done == 1 else "", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Arena:
    """Fighters, and line-ups of them: each a row of indexes whose first `allies` are the first side."""

    fighters: Sequence[Fighter]
    lineups: Ints
    allies: int
    rules: Rules
    seed: int
    distance: float
    rounds: int
    shared_dice: bool = True

    @classmethod
    def checked(
        cls,
        fighters: Sequence[Fighter],
        lineups: Sequence[Sequence[int]],
        allies: int,
        rules: Rules,
        seed: object,
        distance: object,
        rounds: object,
        *,
        shared_dice: bool = True,
    ) -> "Arena":
        rules = with_weapons_of(fighters, rules)
        feet = clean_value(COLUMNS["distance"], distance, rules) or 0
        own_seed, limit = whole_number("seed", seed, 0, 2**63 - 1), whole_number("rounds", rounds, 0, limits.ROUNDS)
        return cls(fighters, np.array(lineups), allies, rules, own_seed, feet, limit, shared_dice)

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.fighters, self.rules, self.distance)

    @cached_property
    def scenarios(self) -> BlowScenarios:
        return BlowScenarios(self.roster)

    @cached_property
    def _streams(self) -> Ints:
        """Dice go to the sides in the order of their names, so that swapping sides swaps the results exactly."""
        seats, streams = np.arange(self.lineups.shape[1]), []
        for lineup in self.lineups:
            names = [self.fighters[index].name for index in lineup]
            streams.append((seats - self.allies) % len(seats) if names[: self.allies] > names[self.allies :] else seats)
        return np.array(streams)

    def batch(self, lineup: Ints, fight: Ints, *, log: bool = False) -> Batch:
        """With `shared_dice`, fights with the same number have the same dice whatever the line-up."""
        keys = branch(
            branch(
                np.zeros(1, dtype=np.uint64),
                self.seed,
                fight if self.shared_dice else fight * len(self.lineups) + lineup,
            )[:, None],
            self._streams[lineup],
        )
        return Batch(self.scenarios, self.lineups[lineup], self.allies, keys, log)

    def run(self, fights: object, lineups: Ints | None = None) -> pl.DataFrame:
        """So many fights of each line-up: its `result` (1, 0 or -1 for the first side), `rounds`, `ending` and dead.

        `lineups` has the numbers of those to play, if not all.
        """
        chosen = np.arange(len(self.lineups)) if lineups is None else lineups
        each = whole_number("fights", fights, 1, limits.FIGHTS // len(chosen))
        total, step = each * len(chosen), _SEATS // self.lineups.shape[1]
        tell = _watcher.get() or (_print_progress if total * self.lineups.shape[1] >= _LONG else lambda done: None)
        parts = []
        for first in range(0, total, step):
            place, fight = np.divmod(np.arange(first, min(first + step, total)), each)
            parts.append(
                fight_out(self.batch(chosen[place], fight), self.rounds).with_columns(fight=fight.astype(np.int32))
            )
            tell((first + len(fight)) / total)
        return pl.concat(parts)


def share(name: str, happened: pl.Expr) -> list[pl.Expr]:
    """A sampled chance, with the ends of its 95% Wilson interval."""
    p, n = happened.mean(), pl.len().cast(pl.Float64)
    middle, spread, scale = p + Z95**2 / (2 * n), Z95 * (p * (1 - p) / n + Z95**2 / (4 * n * n)).sqrt(), 1 + Z95**2 / n
    low, high = ((middle - spread) / scale).clip(0, p), ((middle + spread) / scale).clip(p, 1)
    return [p.alias(name), low.alias(f"{name}_low"), high.alias(f"{name}_high")]


def average(name: str, values: pl.Expr) -> list[pl.Expr]:
    """A sampled mean, with the ends of its 95% interval."""
    mean, spread = values.mean(), Z95 * values.std() / pl.len().sqrt()
    return [mean.alias(name), (mean - spread).alias(f"{name}_low"), (mean + spread).alias(f"{name}_high")]


SUMMARY = [
    *share("p_win", pl.col("result") > 0),
    *share("p_loss", pl.col("result") < 0),
    *share("p_draw", pl.col("result") == 0),
    *average("mean_rounds", pl.col("rounds")),
    *share("p_death", (pl.col("dead") > 0) | (pl.col("foes_dead") > 0)),
    *share("p_subdue", (pl.col("result") > 0) & (pl.col("foes_dead") == 0)),
    pl.len().cast(pl.Int64).alias("fights"),
]
