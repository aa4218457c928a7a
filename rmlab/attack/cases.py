"""Sum a measure over the dice once for each distinct case, and hand it back to every scenario."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
import polars as pl

from rmlab.attack.bonuses import CASE
from rmlab.attack.dice import Dice, Floats, Ints, lap_weights, weights
from rmlab.attack.results import Lookup
from rmlab.rules import breaking
from rmlab.rules.value import Rules
from rmlab.tables.model import TOP

# Results and weights are worked in pieces of about this many numbers, which stay in the processor's cache.
_PIECE = 200_000
# One matrix product answers every pair of case and net. Past this many unwanted pairs for each wanted one, go by case.
_WASTE = 16
_NETS = 2000


@dataclass(frozen=True, eq=False)
class Measure:
    """Something to average over the results. `degree` is how it grows with each lap of breaking 150."""

    name: str
    value: pl.Expr
    degree: int


def distinct_cases(prepared: pl.DataFrame) -> tuple[Ints, Ints]:
    """The distinct cases in order, a row of `CASE` for each, and each scenario's index among them."""
    columns = [prepared[name].to_physical().to_numpy() for name in CASE]
    codes = np.zeros(prepared.height, dtype=np.int64)
    for column, room in zip(columns, (101, 1 << 20, 21, TOP + 1, 101, 7), strict=True):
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
    step = max(_PIECE // _Totals(rules, 0).count(max(degrees)), 1)
    for first in range(0, len(cases), step):
        totals, dice, values = _piece(cases[first : first + step].tobytes(), measures, rules, rules.order)
        for roll, low, high in _runs(dice, first):
            for start, end, part, distinct, place in _blocks(low, high, rows, edges, nets):
                weight = totals.weights(roll, distinct, degrees)
                pairs = (index[part] - start) * len(distinct) + place
                for mean, value, measure in zip(means, values, measures, strict=True):
                    mean[part] = (value[start - first : end - first] @ weight[measure.degree].T).ravel()[pairs]
    return {measure.name: mean for measure, mean in zip(measures, means, strict=True)}


@lru_cache(maxsize=4)
def _piece(
    packed: bytes, measures: tuple[Measure, ...], rules: Rules, order: tuple[tuple[str, ...], ...]
) -> tuple["_Totals", list[Dice], list[Floats]]:
    """The measures by total for some cases. A slider on a bonus changes none of this, so the last few are kept."""
    cases = pl.DataFrame(dict(zip(CASE, np.frombuffer(packed, dtype=np.int64).reshape(-1, len(CASE)).T, strict=True)))
    cases = cases.with_columns(weapon=pl.Series(order[0], dtype=pl.Enum(order[0])).gather(cases["weapon"]))
    lookup = Lookup(dict.fromkeys(cases["weapon"]), rules)
    totals = _Totals(rules, max(len(table.unmodified) for table in lookup.tables.values()))
    return totals, dice_of(cases, lookup), totals.values(lookup.locate(cases), measures, lookup)


def _runs(dice: list[Dice], first: int) -> Iterator[tuple[Dice, int, int]]:
    for roll, run in groupby(dice):
        end = first + len(list(run))
        yield roll, first, end
        first = end


def _blocks(low: int, high: int, rows: Ints, edges: Ints, nets: Ints) -> Iterator[tuple[int, int, Ints, Ints, Ints]]:
    """Runs of cases, cut so that neither time nor memory goes on pairs of case and net that nobody asked for.

    Each comes with its scenarios, their distinct nets, and each scenario's index among those.
    """
    part = rows[edges[low] : edges[high]]
    if not len(part):
        return
    distinct, place = _distinct(nets[part])
    if high - low > 1 and (high - low) * len(distinct) > _WASTE * len(part) + 5000:
        middle = (low + high) // 2
        yield from _blocks(low, middle, rows, edges, nets)
        yield from _blocks(middle, high, rows, edges, nets)
        return
    for first in range(0, len(distinct), _NETS):
        within = slice(None) if len(distinct) <= _NETS else place // _NETS == first // _NETS
        yield low, high, part[within], distinct[first : first + _NETS], place[within] - first


def _distinct(nets: Ints) -> tuple[Ints, Ints]:
    """As np.unique, but with no sort where the nets lie close together."""
    lowest = nets.min()
    if nets.max() - lowest > 4 * len(nets):
        return np.unique(nets, return_inverse=True)
    present = np.bincount(nets - lowest) > 0
    return np.flatnonzero(present) + lowest, (np.cumsum(present) - 1)[nets - lowest]


@dataclass(frozen=True)
class _Totals:
    """The rows at which each case is read: room for unmodified rows, and then the totals from 0 up."""

    rules: Rules
    unmodified: int

    def count(self, degree: int) -> int:
        last = breaking.settled_at(self.rules) or self.rules.settings.breaking.at * (degree + 2)
        return self.unmodified + last + 1

    def weights(self, dice: Dice, nets: Ints, degrees: set[int]) -> dict[int, Floats]:
        """For a measure of each degree, the weight of each row at each net."""
        unmodified = np.zeros((len(nets), self.unmodified))
        unmodified[:, : len(dice.unmodified)] = dice.unmodified_chances()

        def whole(modified: Floats) -> Floats:
            return np.hstack([unmodified, modified]) if self.unmodified else modified

        if last := breaking.settled_at(self.rules):
            return dict.fromkeys(degrees, whole(weights(dice.chances(), nets, last)))
        return {degree: whole(lap_weights(dice, nets, self.rules.settings.breaking.at, degree)) for degree in degrees}

    def values(self, cases: pl.DataFrame, measures: tuple[Measure, ...], lookup: Lookup) -> list[Floats]:
        """Each measure as a matrix, with a row for each case."""
        count = self.count(max(measure.degree for measure in measures))
        total = np.arange(count, dtype=np.int32) - self.unmodified
        attacks = pl.DataFrame(
            {name: np.repeat(cases[name].to_numpy(), count) for name in ("start", "floor", "cap", "faces", "stops")}
            | {"total": np.tile(total, cases.height)}
        )
        # A table with fewer unmodified rows reads past its own here, with a weight of 0.
        spare = pl.col("total") + (self.unmodified + TOP + 1)
        results = lookup.results(attacks.lazy().with_columns(unmodified=pl.when(pl.col("total") < 0).then(spare)))
        frame = results.select(m.value.cast(pl.Float64).alias(m.name) for m in measures).collect(engine="in-memory")
        return [frame[m.name].to_numpy().reshape(-1, count)[:, : self.count(m.degree)] for m in measures]
