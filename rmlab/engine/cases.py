"""Sum a measure over the dice once for each distinct case, and hand it back to every scenario."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
import polars as pl

from rmlab.engine.bonuses import CASE
from rmlab.engine.dice import Dice, Floats, Ints, lap_weights, later_laps, weights
from rmlab.engine.results import Lookup
from rmlab.rules import breaking
from rmlab.ruleset.value import Rules
from rmlab.tables.model import TOP

# Results and weights are worked in pieces of about this many numbers, which stay in the processor's cache.
_PIECE = 200_000
# One matrix product answers every pair of case and net. Past this many unwanted pairs for each wanted one, go by case.
_WASTE = 16
_WEIGHTS = 600_000


@dataclass(frozen=True, eq=False)
class Measure:
    """Something to average over the results. `degree` is how it grows with each lap of breaking 150.

    One with a `decay` is instead multiplied by that with each lap.
    """

    name: str
    value: pl.Expr
    degree: int
    decay: pl.Expr | None = None


def distinct_cases(prepared: pl.DataFrame) -> tuple[Ints, Ints]:
    """The distinct cases in order, a row of `CASE` for each, and each scenario's index among them."""
    columns = [prepared[name].to_physical().to_numpy() for name in CASE]
    codes = np.zeros(prepared.height, dtype=np.int64)
    for column, room in zip(columns, (101, 1 << 20, 21, TOP + 1, 101, 7, 7), strict=True):
        codes *= room
        codes += column
    # Neighbours in a sweep mostly share a case, so only the first of each run is sorted.
    runs = np.flatnonzero(np.diff(codes, prepend=codes[0] - 1))
    _, firsts, index = np.unique(codes[runs], return_index=True, return_inverse=True)
    cases = np.column_stack([column[runs[firsts]] for column in columns]).astype(np.int64)
    return cases, np.repeat(index, np.diff(runs, append=len(codes)))


def dice_of(cases: pl.DataFrame, lookup: Lookup) -> list[Dice]:
    open_from = lookup.rules.settings.attack.open_ended_from
    pairs = cases.select("fumble", "weapon").rows()
    dice = {pair: Dice(open_from, pair[0], lookup.tables[pair[1]].unmodified) for pair in set(pairs)}
    return [dice[pair] for pair in pairs]


def expect(prepared: pl.DataFrame, measures: tuple[Measure, ...], rules: Rules) -> dict[str, Floats]:
    """The mean of each measure for each prepared scenario. A fumble, or a target out of range, counts as 0."""
    cases, index = distinct_cases(prepared)
    nets = prepared["net"].fill_null(0).to_numpy()
    rows = np.flatnonzero(prepared["in_range"].to_numpy())
    rows = rows[np.argsort(index[rows].astype(np.min_scalar_type(len(cases))), kind="stable")]
    edges = np.searchsorted(index[rows], np.arange(len(cases) + 1))
    means = np.zeros((len(measures), prepared.height))

    degrees = {measure.degree for measure in measures}
    # Nothing is known of how a designer's own rule grows, so under one every total that the dice can reach is read.
    reach = (max(int(nets.max()), 0) // 256 + 1) * 256 + len(Dice(rules.settings.attack.open_ended_from).chances())
    last = reach if rules.steps else breaking.settled_at(rules)
    count = _Totals(rules.settings.breaking.at, last, 0).count(max(degrees))
    step = max(_PIECE // count, 1)
    for first in range(0, len(cases), step):
        totals, dice, values, decays = _piece(cases[first : first + step].tobytes(), measures, rules, rules.order, last)
        for roll, low, high in _runs(dice, first):
            for start, end, part, distinct, place in _blocks(low, high, rows, edges, nets, max(_WEIGHTS // count, 1)):
                weight, within = totals.weights(roll, distinct, degrees), slice(start - first, end - first)
                pairs = (index[part] - start) * len(distinct) + place
                by_lap = None if last else later_laps(roll, distinct, totals.lap)
                for mean, value, measure in zip(means, values, measures, strict=True):
                    if by_lap and measure.decay is not None:
                        sums = totals.decayed(value[within], decays[measure.name][within], weight[0], *by_lap)
                    else:
                        sums = value[within] @ weight[measure.degree].T
                    mean[part] = sums.ravel()[pairs]
    return {measure.name: mean for measure, mean in zip(measures, means, strict=True)}


@lru_cache(maxsize=4)
def _piece(
    packed: bytes, measures: tuple[Measure, ...], rules: Rules, order: tuple[tuple[str, ...], ...], last: int | None
) -> tuple["_Totals", list[Dice], list[Floats], dict[str, Floats]]:
    """The measures by total for some cases. A slider on a bonus changes none of this, so the last few are kept."""
    cases = pl.DataFrame(dict(zip(CASE, np.frombuffer(packed, dtype=np.int64).reshape(-1, len(CASE)).T, strict=True)))
    cases = cases.with_columns(weapon=pl.Series(order[0], dtype=pl.Enum(order[0])).gather(cases["weapon"]))
    lookup = Lookup(cases, rules)
    totals = _Totals(rules.settings.breaking.at, last, max(len(table.unmodified) for table in lookup.tables.values()))
    return totals, dice_of(cases, lookup), *totals.values(lookup.locate(cases), measures, lookup)


def _runs(dice: list[Dice], first: int) -> Iterator[tuple[Dice, int, int]]:
    for roll, run in groupby(dice):
        end = first + len(list(run))
        yield roll, first, end
        first = end


def _blocks(
    low: int, high: int, rows: Ints, edges: Ints, nets: Ints, most: int
) -> Iterator[tuple[int, int, Ints, Ints, Ints]]:
    """Runs of cases, cut so that neither time nor memory goes on pairs of case and net that nobody asked for.

    Each comes with its scenarios, their distinct nets, and each scenario's index among those.
    """
    part = rows[edges[low] : edges[high]]
    if not len(part):
        return
    distinct, place = _distinct(nets[part])
    if high - low > 1 and (high - low) * len(distinct) > _WASTE * len(part) + 5000:
        middle = (low + high) // 2
        yield from _blocks(low, middle, rows, edges, nets, most)
        yield from _blocks(middle, high, rows, edges, nets, most)
        return
    for first in range(0, len(distinct), most):
        within = slice(None) if len(distinct) <= most else place // most == first // most
        yield low, high, part[within], distinct[first : first + most], place[within] - first


def _distinct(nets: Ints) -> tuple[Ints, Ints]:
    """As np.unique, but with no sort where the nets lie close together."""
    lowest = nets.min()
    if nets.max() - lowest > 4 * len(nets):
        return np.unique(nets, return_inverse=True)
    present = np.bincount(nets - lowest) > 0
    return np.flatnonzero(present) + lowest, (np.cumsum(present) - 1)[nets - lowest]


@dataclass(frozen=True)
class _Totals:
    """The rows at which each case is read: room for unmodified rows, and then the totals from 0 up.

    They end at `last`, or if there is none after the few laps onto which all others are folded.
    """

    lap: int
    last: int | None
    unmodified: int

    def count(self, degree: int) -> int:
        return self.unmodified + (self.last or self.lap * (degree + 2)) + 1

    def weights(self, dice: Dice, nets: Ints, degrees: set[int]) -> dict[int, Floats]:
        """For a measure of each degree, the weight of each row at each net."""
        unmodified = np.zeros((len(nets), self.unmodified))
        unmodified[:, : len(dice.unmodified)] = dice.unmodified_chances()

        def whole(modified: Floats) -> Floats:
            return np.hstack([unmodified, modified]) if self.unmodified else modified

        if self.last:
            return dict.fromkeys(degrees, whole(weights(dice.chances(), nets, self.last)))
        return {degree: whole(lap_weights(dice, nets, self.lap, degree)) for degree in degrees}

    def decayed(self, value: Floats, decay: Floats, weight: Floats, skipped: Ints, by_lap: Floats) -> Floats:
        """The sums of a measure that is known up to lap 1, and is multiplied by each case's `decay` with each lap after."""
        laps = (value[:, -self.lap :] @ by_lap.reshape(-1, self.lap).T).reshape(len(value), *by_lap.shape[:2])
        later = np.einsum("cnl,cl->cn", laps, decay[:, None] ** np.arange(by_lap.shape[1]))
        if skipped.any():
            later *= decay[:, None] ** skipped
        sums: Floats = value[:, : -self.lap] @ weight[:, : -self.lap].T + later
        return sums

    def values(
        self, cases: pl.DataFrame, measures: tuple[Measure, ...], lookup: Lookup
    ) -> tuple[list[Floats], dict[str, Floats]]:
        """Each measure as a matrix with a row for each case, and each case's decays."""
        count = self.count(max(measure.degree for measure in measures))
        attacks = lookup.spread(
            cases, count, total=np.tile(np.arange(count, dtype=np.int32) - self.unmodified, cases.height)
        )
        # A table with fewer unmodified rows reads past its own here, with a weight of 0.
        spare = pl.col("total") + (self.unmodified + TOP + 1)
        results = lookup.results(attacks.with_columns(unmodified=pl.when(pl.col("total") < 0).then(spare)))
        decays = {f"{m.name} decay": m.decay for m in measures if m.decay is not None}
        frame = results.select(*(m.value.cast(pl.Float64).alias(m.name) for m in measures), **decays).collect(
            engine="in-memory"
        )
        matrices = {column.name: column.to_numpy().reshape(-1, count) for column in frame}
        values = [matrices[m.name][:, : self.count(m.degree)] for m in measures]
        return values, {name.removesuffix(" decay"): matrices[name][:, -1].copy() for name in decays}
