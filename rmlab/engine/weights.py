"""Which totals the exact odds read, and how much each of them weighs at each net bonus."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rmlab.engine.arrays import Floats, Ints
from rmlab.engine.dice import Dice
from rmlab.engine.pipeline import Pipeline

# Where every total is read, the nets are taken in bands of this width, so that far-apart ones cost no totals between them.
BAND = 512


class Totals:
    """The totals from `first` to `last`. This base class reads every one that a roll can reach, and knows nothing of them."""

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last = first, last

    def __len__(self) -> int:
        return self.last - self.first + 1

    def weights(self, dice: Dice, nets: Ints, degree: int) -> Floats:
        """A row for each net, with the weight of each total; those at the end that weigh nothing may be left out.

        `degree` says how a measure grows with each lap of breaking 150: 1 for hits, and 2 for their square.
        """
        padded = np.concatenate([np.zeros(len(self)), dice.chances(), np.zeros(len(self))])
        return sliding_window_view(padded, len(self))[len(self) + self.first - nets]


class SettledTotals(Totals):
    """Where no result changes below 0 or past `last`, those two take all the chance that lies beyond them."""

    def weights(self, dice: Dice, nets: Ints, degree: int) -> Floats:
        rolls, last = dice.chances(), self.last
        nets = np.clip(nets, -len(rolls), last + 1)
        padded = np.concatenate([np.zeros(last + 1), rolls, np.zeros(last + 1)])
        table = sliding_window_view(padded, last + 1)[last + 1 - nets]
        table[:, 0] = _at_most(rolls, -nets)
        table[:, last] = _at_least(rolls, last - nets)
        return table


class FoldedTotals(Totals):
    """The first few laps of breaking 150, onto which all later ones are folded.

    A result in lap n (the totals 150n + 1 to 150n + 150) is n top cells and a rest. So from lap 1 on, hits are linear in
    n, their square is quadratic, and the worst critical is constant. A polynomial is fixed by `degree + 1` of its values,
    so Lagrange's formula moves the chance of every later lap onto the first few, exactly.
    """

    def __init__(self, lap: int) -> None:
        super().__init__(0, 4 * lap)
        self.lap = lap

    def weights(self, dice: Dice, nets: Ints, degree: int) -> Floats:
        highest, lap = 1 << max(int(nets.max()), 511).bit_length(), self.lap
        folded = _folded(dice, lap, degree, highest)
        places = np.minimum(highest - nets, len(folded.miss) - 1)
        table = np.empty((len(nets), 1 + lap * len(folded.laps)))
        table[:, 0] = folded.miss[places]
        for number, window in enumerate(folded.laps):
            table[:, 1 + lap * number : 1 + lap * (number + 1)] = window[places]
        return table

    def struck_in_a_lap(self, dice: Dice, nets: Ints, spared: Floats, rests: Ints) -> Floats:
        """For effects such as stun, which no polynomial describes: each lap spares the target by the same factor.

        `spared` has that factor for each case, and `rests` a row for each. Differences between this answer at two rests,
        for one net, are the chance that the total breaks 150 with a rest between the two, and a lap has the effect.
        """
        rolls = dice.chances()
        nets = np.maximum(nets, -len(rolls))
        # A total is lap × n + rest, so its roll is lap × n + (rest - net). `offsets` runs over rest - net.
        offsets = np.arange(1 - nets.max(), self.lap + 2 - nets.min())
        laps = np.arange(1, max(len(rolls) + int(nets.max()), 0) // self.lap + 2)
        factors, which = np.unique(spared, return_inverse=True)
        by_offset = (1 - factors[:, None] ** laps) @ _at_least(rolls, self.lap * laps[:, None] + offsets)
        starts = which[:, None] * len(offsets) + rests - offsets[0]
        return np.asarray(by_offset.take(starts[:, :, None] - nets))


def totals_for(pipeline: Pipeline, nets: Ints) -> Totals:
    """The fewest totals that give the exact odds. Where `needs_bands`, the nets must lie within one band."""
    if pipeline.settled_at is not None:
        return SettledTotals(0, pipeline.settled_at)
    if pipeline.laps_add_up:
        return FoldedTotals(pipeline.rules.settings.breaking.at)
    return Totals(int(nets.min()), int(nets.max()) + _longest_roll(pipeline.rules.settings.attack.open_ended_from))


def needs_bands(pipeline: Pipeline) -> bool:
    return pipeline.settled_at is None and not pipeline.laps_add_up


def _longest_roll(open_from: int) -> int:
    """That of a first die which always goes on."""
    return len(Dice(open_from, first=(*[0.0] * 100, 1.0)).chances())


@dataclass(frozen=True)
class _Folded:
    """The weights for each net from the highest down to where no roll reaches the table: of a miss, and of each lap."""

    miss: Floats
    laps: list[Floats]


@lru_cache(maxsize=128)
def _folded(dice: Dice, lap: int, degree: int, highest: int) -> _Folded:
    rolls = dice.chances()
    offsets = np.arange(1 - highest, lap + 1 + len(rolls))
    laps = np.maximum(-offsets // lap, 0) + np.arange(math.ceil(len(rolls) / lap) + 2)[:, None]
    chance = np.pad(rolls, 1)[np.clip(lap * laps + offsets + 1, 0, len(rolls) + 1)]
    nodes = range(1, degree + 2)
    shares = [np.where(laps == 0, 1.0, 0.0)]
    for node in nodes:
        shares.append(
            np.where(laps > 0, math.prod((laps - other) / (node - other) for other in nodes if other != node), 0)
        )
    windows = [sliding_window_view((chance * share).sum(axis=0), lap) for share in shares]
    return _Folded(_at_most(rolls, np.arange(-highest, len(rolls) + 1)), windows)


def _at_most(rolls: Floats, limit: Ints) -> Floats:
    return np.append(0, np.cumsum(rolls)).take(limit + 1, mode="clip")


def _at_least(rolls: Floats, limit: Ints) -> Floats:
    return np.append(np.cumsum(rolls[::-1])[::-1], 0).take(limit, mode="clip")
