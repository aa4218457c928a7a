"""Which totals the exact odds read, and how much each of them weighs at each net bonus."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rmlab.engine.arrays import Floats, Ints
from rmlab.engine.dice import Dice
from rmlab.engine.pipeline import Pipeline

# Where every total is read, the roll is followed until this share of it is left. That cannot move a mean by 1e-9 unless a
# formula gives over a million hits out there.
_TAIL = 1e-15


class Totals:
    """The totals from `first` to `last`. This base class reads each one that matters, and knows nothing of them."""

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last = first, last

    def __len__(self) -> int:
        return self.last - self.first + 1

    def weights(self, dice: Dice, nets: Ints) -> Floats:
        """A row for each net, with the weight of each total."""
        padded = np.concatenate([np.zeros(len(self)), dice.chances(), np.zeros(len(self))])
        return sliding_window_view(padded, len(self))[len(self) + self.first - nets]


class SettledTotals(Totals):
    """Where no result changes below 0 or past `last`, those two take all the chance that lies beyond them."""

    def weights(self, dice: Dice, nets: Ints) -> Floats:
        rolls, last = dice.chances(), self.last
        nets = np.clip(nets, -len(rolls), last + 1)
        padded = np.concatenate([np.zeros(last + 1), rolls, np.zeros(last + 1)])
        table = sliding_window_view(padded, last + 1)[last + 1 - nets]
        table[:, 0] = _at_most(rolls, -nets)
        table[:, last] = np.append(np.cumsum(rolls[::-1])[::-1], 0).take(last - nets, mode="clip")
        return table


class FoldedTotals(Totals):
    """The totals of breaking 150 up to 300, where each past 150 stands for all that leave the same rest.

    Each further lap adds the same hits and criticals again, which `further_laps` has the weights for.
    """

    def __init__(self, lap: int) -> None:
        super().__init__(0, 2 * lap)
        self.lap = lap

    def weights(self, dice: Dice, nets: Ints) -> Floats:
        laps = _laps(dice, self.lap, nets)
        places = laps.places(nets)
        return np.hstack([laps.miss[places, None], laps.unbroken[places], laps.broken[places]])

    def further_laps(self, dice: Dice, nets: Ints, power: int) -> Floats:
        """By net and rest: the chance of each number of laps after the first, times that number to this power, summed."""
        laps = _laps(dice, self.lap, nets)
        return laps.weighed(power)[laps.places(nets)]

    def struck_in_a_further_lap(self, dice: Dice, nets: Ints, spared: float) -> Floats:
        """By net and rest: the chance that some lap after the first has an effect, which one lap spares so often."""
        laps = _laps(dice, self.lap, nets)
        return laps.struck(spared)[laps.places(nets)]


def every_total(nets: Ints, dice: list[Dice]) -> Totals:
    """All the totals that matter at these nets. The less likely a net is to reach the table, the further its roll counts."""
    highest = int(nets.max())
    enough = max(highest, 0) + max(len(each.chances(_TAIL)) for each in dice)
    return Totals(int(nets.min()), min(enough, highest + max(len(each.chances()) for each in dice)))


def few_totals(pipeline: Pipeline) -> Totals | None:
    """The totals that stand for all others at any net, if the rules allow that."""
    if pipeline.settled_at is not None:
        return SettledTotals(0, pipeline.settled_at)
    return FoldedTotals(pipeline.rules.settings.breaking.at) if pipeline.laps_add_up else None


class _Laps:
    """How one attack's dice fall into laps, for each net from `highest` down to where no roll reaches the table.

    A total is lap × n + rest, so its roll is lap × n + (rest - net). What depends only on rest - net is worked out once for
    each such difference, and a window on that is the row of one net.
    """

    def __init__(self, dice: Dice, lap: int, highest: int) -> None:
        rolls, self._lap, self._highest = dice.chances(), lap, highest
        differences = np.arange(1 - highest, lap + 1 + len(rolls))
        self._laps = np.maximum(-differences // lap, 0) + np.arange(math.ceil(len(rolls) / lap) + 2)[:, None]
        self._chance = np.pad(rolls, 1).take(lap * self._laps + differences + 1, mode="clip")
        count = np.arange(self._laps.max() + 1)
        self._further = np.maximum(count - 1, 0)
        self.miss = _at_most(rolls, np.arange(-highest, len(rolls) + 1))
        self.unbroken = self._by_net(np.where(count == 0, 1.0, 0.0))
        self.broken = self._by_net(np.where(count > 0, 1.0, 0.0))
        self.weighed = cache(lambda power: self._by_net(self._further.astype(np.float64) ** power))
        self.struck = lru_cache(maxsize=64)(lambda spared: self._by_net(1 - spared**self._further))

    def places(self, nets: Ints) -> Ints:
        return np.minimum(self._highest - nets, len(self.miss) - 1)

    def _by_net(self, for_each_count: Floats) -> Floats:
        return sliding_window_view((self._chance * for_each_count.take(self._laps)).sum(axis=0), self._lap)


def _laps(dice: Dice, lap: int, nets: Ints) -> _Laps:
    """The nets are in order. Few different `highest` are asked for, so that the answer can be kept."""
    return _kept_laps(dice, lap, 1 << max(int(nets[-1]), 511).bit_length())


_kept_laps = lru_cache(maxsize=128)(_Laps)


def _at_most(rolls: Floats, limit: Ints) -> Floats:
    return np.append(0, np.cumsum(rolls)).take(limit + 1, mode="clip")
