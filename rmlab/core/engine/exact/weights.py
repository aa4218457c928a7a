"""Choose the totals that the exact odds read, and weigh each of them by its chance at each net bonus."""

import math
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rmlab.core.engine.arrays import Floats, Ints
from rmlab.core.engine.pipeline.dice import Dice
from rmlab.core.engine.pipeline.runner import Pipeline

# Where every total is read, the roll is followed until this share of it is left. That cannot move a mean by 1e-9 unless a
# formula gives over a million hits out there.
_TAIL = 1e-15
# The weights for up to this many nets are cached.
_FEW_NETS = 100


@dataclass(frozen=True)
class Totals:
    """The totals from `first` to `last`. This base class reads each one that matters, and knows nothing of them."""

    first: int
    last: int

    def __len__(self) -> int:
        return self.last - self.first + 1

    def weights(self, dice: Dice, nets: Ints) -> Floats:
        """Weigh each total by its chance, with a row for each net."""
        padded = np.concatenate([np.zeros(len(self)), dice.chances(), np.zeros(len(self))])
        return sliding_window_view(padded, len(self))[len(self) + self.first - nets]


class SettledTotals(Totals):
    """The totals of rules under which no result changes below 0 or past `last`. Those two take all the chance beyond."""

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

    Each further lap adds the same hits and criticals again, which `Weights` has the weights for.
    """

    @property
    def lap(self) -> int:
        return self.last // 2

    def weights(self, dice: Dice, nets: Ints) -> Floats:
        laps = _laps(dice, self.lap, nets)
        places = laps.places(nets)
        return np.hstack([laps.miss[places, None], laps.unbroken[places], laps.broken[places]])


class Weights:
    """What each look-up weighs at some nets. The look-ups are some `faces` that may read an unmodified row, then the totals.

    Each array has a row for each look-up, and a column for each net. The nets are in order.
    """

    def __init__(self, totals: Totals, faces: tuple[int, ...], dice: Dice, nets: tuple[int, ...]) -> None:
        self._totals, self._dice, self._nets = totals, dice, np.array(nets)
        self.of_each = totals.weights(dice, self._nets).T
        if faces:
            of_faces = dice.unmodified_chances(np.array(faces))
            self.of_each = np.vstack([np.tile(of_faces[:, None], len(nets)), self.of_each])

    @cached_property
    def from_here_on(self) -> Floats:
        """The weight of each look-up together with all that follow it. It ends with a row of zeros."""
        sums = np.zeros((len(self.of_each) + 1, len(self._nets)))
        np.cumsum(self.of_each[::-1], axis=0, out=sums[-2::-1])
        return sums

    def further_laps(self, power: int) -> Floats:
        """Weigh a power of the number of laps after the first by its chance, for each rest of totals that are folded."""
        return self._laps.weighed(power)[self._laps.places(self._nets)].T

    def struck_in_a_further_lap(self, spared: float) -> Floats:
        """Work out for each rest the chance that some lap after the first has an effect, which one lap spares so often."""
        return self._laps.struck(spared)[self._laps.places(self._nets)].T

    @cached_property
    def _laps(self) -> "_Laps":
        assert isinstance(self._totals, FoldedTotals)
        return _laps(self._dice, self._totals.lap, self._nets)


def weights_at(totals: Totals, faces: Ints, dice: Dice, nets: Ints) -> Weights:
    """Weigh the look-ups at some nets. A chart's are cached: they depend on the dice alone, which few sliders change."""
    make = _kept_weights if len(nets) <= _FEW_NETS else Weights
    return make(totals, tuple(faces.tolist()), dice, tuple(nets.tolist()))


_kept_weights = lru_cache(maxsize=64)(Weights)


def every_total(nets: Ints, dice: list[Dice]) -> Totals:
    """Find all the totals that matter at these nets.

    The less likely a net is to reach the table, the further its roll counts.
    """
    highest = int(nets.max())
    enough = max(highest, 0) + max(len(each.chances(_TAIL)) for each in dice)
    return Totals(int(nets.min()), min(enough, highest + max(len(each.chances()) for each in dice)))


def few_totals(pipeline: Pipeline) -> Totals | None:
    """Find the totals that stand for all others at any net, if the rules allow that."""
    if pipeline.settled_at is not None:
        return SettledTotals(0, pipeline.settled_at)
    # One roll of a chance serves all of an attack's laps, so they are not independent.
    can_fold = pipeline.laps_add_up and not pipeline.chances
    return FoldedTotals(0, 2 * pipeline.rules.settings.breaking.at) if can_fold else None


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
    """Get the laps for some nets, which are in order. The highest is rounded up, so that the cache serves most calls."""
    return _kept_laps(dice, lap, 1 << max(int(nets[-1]), 511).bit_length())


_kept_laps = lru_cache(maxsize=128)(_Laps)


def _at_most(rolls: Floats, limit: Ints) -> Floats:
    """Work out the chance that the roll is at most each limit."""
    return np.append(0, np.cumsum(rolls)).take(limit + 1, mode="clip")
