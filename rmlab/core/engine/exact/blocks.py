"""Cut some attacks into blocks, for each of which one matrix product gives the odds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rmlab.core.engine.arrays import Ints, distinct, run_starts

# A product answers every pair of one of its cases and one of its nets, whether it was asked for or not. Measured in the
# time for one such pair, a block costs about this much for itself, and this much for each of its nets.
_COST_OF_A_BLOCK, _COST_OF_A_NET = 600, 8
_MOST_NETS = 512


@dataclass(frozen=True)
class Block:
    """Neighbouring cases with the same dice, some of their attacks, and those attacks' different nets in order.

    `pairs` has each attack's place among all the pairs of a case and a net, which are counted case by case.
    """

    cases: slice
    attacks: slice | Ints
    nets: Ints
    pairs: Ints


@dataclass(frozen=True)
class SortedAttacks:
    """Different attacks, in the order of their cases and then of their nets."""

    case: Ints
    net: Ints

    def of_cases(self, low: int, high: int) -> slice:
        return slice(*np.searchsorted(self.case, [low, high]).tolist())

    def blocks(self, low: int, high: int, which_dice: Ints) -> Iterator[Block]:
        """Cut the attacks of the cases from `low` up to `high` into blocks."""
        starts = (low + run_starts([which_dice[low:high]])).tolist()
        for start, end in zip(starts, [*starts[1:], high], strict=True):
            yield from self._cut(start, end)

    def _cut(self, low: int, high: int) -> Iterator[Block]:
        """Cut cases with the same dice in two, for as long as that saves time."""
        attacks = self.of_cases(low, high)
        case, nets = self.case[attacks] - low, self.net[attacks]
        examples, net = distinct([nets], len(nets))
        if cut := _best_cut(case, net, high - low, len(examples)):
            yield from self._cut(low, low + cut)
            yield from self._cut(low + cut, high)
        elif len(examples) <= _MOST_NETS:
            yield Block(slice(low, high), attacks, nets[examples], case * len(examples) + net)
        else:
            for first in range(0, len(examples), _MOST_NETS):
                some = np.flatnonzero((first <= net) & (net < first + _MOST_NETS))
                own = nets[examples[first : first + _MOST_NETS]]
                yield Block(slice(low, high), attacks.start + some, own, case[some] * len(own) + net[some] - first)


def _best_cut(case: Ints, net: Ints, cases: int, nets: int) -> int:
    """Choose how many of the cases to put in a first part, or 0 if they are better left as one."""
    if cases * nets - len(net) <= _COST_OF_A_BLOCK:
        return 0
    first_case, last_case = np.full(nets, cases), np.zeros(nets, dtype=np.int64)
    np.minimum.at(first_case, net, case)
    np.maximum.at(last_case, net, case)
    cut = np.arange(1, cases)
    nets_before = np.bincount(first_case, minlength=cases).cumsum()[:-1]
    nets_after = nets - np.bincount(last_case, minlength=cases).cumsum()[:-1]
    cost = (cut + _COST_OF_A_NET) * nets_before + (cases - cut + _COST_OF_A_NET) * nets_after + _COST_OF_A_BLOCK
    return int(cut[cost.argmin()]) if cost.min() < (cases + _COST_OF_A_NET) * nets else 0
