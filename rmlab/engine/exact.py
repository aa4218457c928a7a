"""The exact way to run the pipeline: sum it over the dice once for each distinct case, and hand that to every scenario."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from rmlab.engine.arrays import Bools, Floats, Ints, distinct, run_starts
from rmlab.engine.cases import Cases
from rmlab.engine.dice import Dice
from rmlab.engine.measures import OF_CRITICALS, OF_HITS, Measures, measures_of
from rmlab.engine.prepared import Prepared
from rmlab.engine.weights import BAND, FoldedTotals, Totals, needs_bands, totals_for
from rmlab.rulekit.stages import Fault

MEASURES = (*OF_CRITICALS, *OF_HITS, "p_fumble")

# Cases are worked in pieces of about this many totals, which stay in the processor's cache.
_PIECE = 150_000
# One matrix product answers every pair of case and net. Past this many unwanted pairs for each wanted one, go by case.
_WASTE, _SMALL_WASTE = 16, 5000
# The most that the nets of one product may be apart.
_NET_SPAN = 1024


def exact_means(prepared: Prepared) -> tuple[dict[str, Floats], Ints]:
    """The mean of each measure for each distinct attack, and which of those each scenario is.

    A fumble counts as 0. The last of the distinct attacks stands for all that are out of range, and has 0 for everything.
    """
    pipeline, frame, which = prepared.pipeline, prepared.frame, np.full(len(prepared), -1)
    rows: Ints | slice = slice(None)
    if frame["net"].has_nulls():
        rows = np.flatnonzero(frame["net"].is_not_null().to_numpy())
        frame = frame[rows]
    if frame.is_empty():
        return {name: np.zeros(1) for name in MEASURES}, which
    nets = frame["net"].to_numpy()
    bands = [(nets - nets.min()) // BAND] if needs_bands(pipeline) else []
    case_rows, case = distinct([*bands, *(frame[name] for name in pipeline.case_columns)], frame.height)
    examples, which[rows] = distinct([case, nets], frame.height)

    cases = Cases(frame.select(pipeline.case_columns)[case_rows], pipeline)
    attacks = _Attacks(cases, case[examples], nets[examples], np.zeros((len(MEASURES), len(examples) + 1)))
    band_starts = run_starts([bands[0][case_rows]]).tolist() if bands else [0]
    # A second thread gains little on products this small, and loses much while a browser is painting on its core.
    with _thread_pools().limit(limits=1, user_api="blas"):
        for low, high in zip(band_starts, [*band_starts[1:], len(cases)], strict=True):
            attacks.add_up(low, high)
    attacks.means[-1, :-1] = np.array([dice.fumble_chance for dice in cases.dice])[cases.which_dice[attacks.case]]
    return dict(zip(MEASURES, attacks.means, strict=True)), which


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@dataclass(frozen=True)
class _Block:
    """Neighbouring cases with the same dice, some of their attacks, and those attacks' distinct nets.

    `pairs` has each attack's place among all the pairs of one of these cases and one of these nets.
    """

    cases: slice
    dice: Dice
    attacks: Ints | slice
    nets: Ints
    pairs: tuple[Ints, Ints]


@dataclass(frozen=True)
class _Attacks:
    """Distinct attacks, in the order of their cases. `means` is filled in, with a row for each measure."""

    cases: Cases
    case: Ints
    net: Ints
    means: Floats

    def add_up(self, low: int, high: int) -> None:
        """Work out the attacks of the cases from `low` up to `high`, which are all in one band."""
        totals = totals_for(self.cases.pipeline, self.net[self._of_cases(low, high)])
        faces = np.flatnonzero(self.cases.lookup.unmodified_row.any(axis=0))
        step = max(_PIECE // len(totals), 1)
        for first in range(low, high, step):
            chosen = np.arange(first, min(first + step, high))
            blocks = list(self._blocks(chosen))
            for came_up, weight in self.cases.branches():
                try:
                    measures = measures_of(self.cases, chosen, faces, totals, came_up, None)
                except Fault:
                    # It may lie at a total that none of these attacks can come to.
                    reached = _reached(blocks, faces, totals, len(chosen)) & (weight[chosen, None] > 0)
                    measures = measures_of(self.cases, chosen, faces, totals, came_up, reached)
                for block in blocks:
                    sums = _sums(measures, block, faces, totals)[block.pairs[0], :, block.pairs[1]].T
                    self.means[:-1, block.attacks] += sums * weight[self.case[block.attacks]]

    def _of_cases(self, low: int, high: int) -> slice:
        return slice(*np.searchsorted(self.case, [low, high]).tolist())

    def _blocks(self, chosen: Ints) -> Iterator[_Block]:
        starts = chosen[run_starts([self.cases.which_dice[chosen]])].tolist()
        for low, high in zip(starts, [*starts[1:], int(chosen[-1]) + 1], strict=True):
            yield from self._split(low, high, int(chosen[0]))

    def _split(self, low: int, high: int, first: int) -> Iterator[_Block]:
        """Cases with the same dice, cut so that neither time nor memory goes on pairs that nobody asked for."""
        attacks = self._of_cases(low, high)
        case, nets = self.case[attacks] - low, self.net[attacks]
        examples, net = distinct([nets], len(nets))
        if high - low > 1 and (high - low) * len(examples) > _WASTE * len(nets) + _SMALL_WASTE:
            middle = (low + high) // 2
            yield from self._split(low, middle, first)
            yield from self._split(middle, high, first)
            return
        cases, dice, different = (
            slice(low - first, high - first),
            self.cases.dice[self.cases.which_dice[low]],
            nets[examples],
        )
        starts = run_starts([(different - different[0]) // _NET_SPAN]).tolist()
        if len(starts) == 1:
            yield _Block(cases, dice, attacks, different, (case, net))
            return
        for start, end in zip(starts, [*starts[1:], len(different)], strict=True):
            some = np.flatnonzero((start <= net) & (net < end))
            yield _Block(cases, dice, attacks.start + some, different[start:end], (case[some], net[some] - start))


def _weights(block: _Block, faces: Ints, totals: Totals, degree: int) -> Floats:
    """For each of a block's nets, the weight of each column of the measures."""
    weights = totals.weights(block.dice, block.nets, degree)
    if not len(faces):
        return weights
    return np.hstack([np.tile(block.dice.unmodified_chances(faces), (len(weights), 1)), weights])


def _sums(measures: Measures, block: _Block, faces: Ints, totals: Totals) -> Floats:
    """The means by case, measure and net."""
    weights: Mapping[int, Floats] = {1: (linear := _weights(block, faces, totals, 1)), 2: linear}
    if isinstance(totals, FoldedTotals):
        weights = {1: linear, 2: _weights(block, faces, totals, 2)}
    sums = np.empty((block.cases.stop - block.cases.start, len(MEASURES) - 1, len(block.nets)))

    # A stretch weighs what lies from its start on, less what lies from its end on.
    from_here_on = np.zeros((linear.shape[1] + 1, len(block.nets)))
    np.cumsum(linear.T[::-1], axis=0, out=from_here_on[-2::-1])
    at_edges = from_here_on.take(measures.of_criticals.edges[block.cases], axis=0, mode="clip")
    sums[:, : len(OF_CRITICALS)] = measures.of_criticals.values[block.cases] @ (at_edges[:, :-1] - at_edges[:, 1:])
    for name, effect in measures.lap_effects.items():
        assert isinstance(totals, FoldedTotals)
        at_edges = totals.struck_in_a_lap(
            block.dice, block.nets, effect.spared[block.cases], effect.rests.edges[block.cases]
        )
        sums[:, MEASURES.index(name)] += (effect.rests.values[block.cases] @ (at_edges[:, :-1] - at_edges[:, 1:]))[:, 0]
    for name, degree in OF_HITS.items():
        sums[:, MEASURES.index(name)] = (
            measures.of_hits[name][block.cases, : weights[degree].shape[1]] @ weights[degree].T
        )
    return sums


def _reached(blocks: list[_Block], faces: Ints, totals: Totals, cases: int) -> Bools:
    """For each case and each column of the measures, whether it weighs anything in one of that case's attacks."""
    reached = np.zeros((cases, len(faces) + len(totals)), dtype=bool)
    for block in blocks:
        has_net = np.zeros((block.cases.stop - block.cases.start, len(block.nets)))
        has_net[block.pairs] = 1
        for degree in (1, 2):
            weights = np.abs(_weights(block, faces, totals, degree))
            reached[block.cases, : weights.shape[1]] |= has_net @ weights > 0
    return reached
