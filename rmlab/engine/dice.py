"""The open-ended roll, and the chance of each total that it gives."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rmlab.tables.model import Span

SIDES = 100
# What lies beyond this share of the rolls cannot change a float.
NEGLIGIBLE = 1e-22

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Dice:
    """The roll of one attack. A first die that fumbles, or reads an unmodified row, gives no total."""

    open_from: int
    fumble: int = 0
    unmodified: tuple[Span, ...] = ()

    def unmodified_chances(self) -> list[float]:
        return [max(high - max(low - 1, self.fumble), 0) / SIDES for low, high in self.unmodified]

    def chances(self, tail: float = NEGLIGIBLE) -> Floats:
        """The chance of each roll from 0 up, until less than `tail` is left.

        >>> rolls = Dice(96).chances()
        >>> round(float(rolls[101:].sum()), 12), float(rolls[96])
        (0.049, 0.0)
        """
        return _chances(self, tail)


@lru_cache(maxsize=256)
def _chances(dice: Dice, tail: float) -> Floats:
    faces = np.arange(SIDES + 1)
    die = (faces > 0) / SIDES
    again = faces >= dice.open_from
    first = die * (faces > dice.fumble)
    for low, high in dice.unmodified:
        first[low : high + 1] = 0
    rolls, rolling = first * ~again, first * again
    while rolling.sum() >= tail:
        rolls = np.pad(rolls, (0, SIDES)) + np.convolve(rolling, die * ~again)
        rolling = np.convolve(rolling, die * again)
    rolls.flags.writeable = False
    return rolls


def weights(rolls: Floats, nets: Ints, last: int) -> Floats:
    """For each net bonus, the chance of each total from 0 to `last`. The two ends take all that lies beyond them."""
    size = len(rolls)
    nets = np.clip(nets, -size, last + 1)
    table = sliding_window_view(np.pad(rolls, last + 1), last + 1)[last + 1 - nets]
    table[:, 0] = _at_most(rolls, -nets)
    table[:, last] = np.append(np.cumsum(rolls[::-1])[::-1], 0)[np.clip(last - nets, 0, size)]
    return table


def lap_weights(dice: Dice, nets: Ints, lap: int, degree: int) -> Floats:
    """Weights for the totals from 0 to the end of lap `degree + 1` that stand in for every total, however high.

    Under breaking 150, a result in lap n (the totals 150n + 1 to 150n + 150) is n top cells and a rest. So from lap 1
    on, hits are linear in n, their square is quadratic, and the worst critical is constant. A polynomial is fixed by
    `degree + 1` of its values, so Lagrange's formula moves the chance of every later lap onto the first few, exactly.
    """
    highest = 1 << max(int(nets.max()), 511).bit_length()
    below, windows = _lap_windows(dice, lap, degree, highest)
    places = np.minimum(highest - nets, len(below) - 1)
    table = np.empty((len(nets), 1 + lap * len(windows)))
    table[:, 0] = below[places]
    for block, window in enumerate(windows):
        table[:, 1 + lap * block : 1 + lap * (block + 1)] = window[places]
    return table


@lru_cache(maxsize=128)
def _lap_windows(dice: Dice, lap: int, degree: int, highest: int) -> tuple[Floats, list[Floats]]:
    """The weights for each net from `highest` down to where no roll reaches the table: of a miss, and of each lap."""
    rolls = dice.chances()
    # A total is lap × n + rest, so its roll is lap × n + (rest - net). `offsets` runs over rest - net.
    offsets = np.arange(1 - highest, lap + 1 + len(rolls))
    laps = np.maximum(-offsets // lap, 0) + np.arange(math.ceil(len(rolls) / lap) + 2)[:, None]
    chance = np.pad(rolls, 1)[np.clip(lap * laps + offsets + 1, 0, len(rolls) + 1)]
    nodes = range(1, degree + 2)
    shares = [laps == 0] + [
        (laps > 0) * math.prod((laps - other) / (node - other) for other in nodes if other != node) for node in nodes
    ]
    windows = [sliding_window_view((chance * share).sum(axis=0), lap) for share in shares]
    return _at_most(rolls, np.arange(-highest, len(rolls) + 1)), windows


def later_laps(dice: Dice, nets: Ints, lap: int) -> tuple[Ints, Floats]:
    """For each net: how many laps from lap 1 on it never lands in, and the chance of each total in each lap after those."""
    rolls = dice.chances(1e-16)
    skipped = np.maximum((nets - 1) // lap - 1, 0)
    width = lap * max((len(rolls) + min(int(nets.max()), 2 * lap)) // lap, 1)
    starts = np.minimum(lap * (skipped + 2) + 1 - nets, lap + len(rolls))
    padded = np.concatenate([np.zeros(lap), rolls, np.zeros(width)])
    return skipped, sliding_window_view(padded, width)[starts].reshape(len(nets), -1, lap)


def _at_most(rolls: Floats, limit: Ints) -> Floats:
    return np.append(0, np.cumsum(rolls))[np.clip(limit + 1, 0, len(rolls))]
