"""Search every value of a setting, while working out only a few.

A metric may rise and fall any number of times as a setting grows, but the bonuses that the setting feeds turn only at the
values that are tried first. So between two values that have been tried each attack's net bonus is hemmed in, and its
metric lies between the least and the most that those nets give. That bounds the mean over the stretch, and only a
stretch that could hold something better is halved.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Floats, Ints, distinct
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import prepared_odds
from rmlab.core.engine.pipeline.dice import Dice
from rmlab.core.engine.pipeline.prepared import Prepared, prepare
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules
from rmlab.core.settings import Setting, walk
from rmlab.errors import CodeName, InputError
from rmlab.workbench.compare import mean_in
from rmlab.workbench.probing import metric_where_known

# A fractional setting is searched to this many decimals.
DECIMALS = 6

_EVERY_VALUE = 300
_VALUES_OF_A_FORMULA = 101
_NETS_IN_A_BLOCK = 1024
_KEPT_ROWS = 2_000_000
_BONUSES = ("total_ob", "total_db", "range_modifier")

# How badly the best of the means from one number to another misses.
Miss = Callable[[float, float], float]


class Search:
    """A search of a metric's mean as one setting changes. `means` has each value tried, and None for one ruled out."""

    def __init__(self, frame: pl.DataFrame, rules: Rules, setting: Setting, metric: str) -> None:
        self.frame, self.rules, self.setting, self.metric = frame, rules, setting, metric
        # Each value that is tried bounds the stretches on both sides of it, so its work is kept.
        keep = lru_cache(maxsize=max(_KEPT_ROWS // frame.height, 3))
        self._prepared, self._results = keep(self._prepare), keep(self._work_out)
        self._blocks: dict[object, Floats] = {}
        self._odds_left = limits.SOLVE_ATTACKS
        self.means: dict[float, float | None] = {}
        # A house rule's number may stand beyond the ends of its slider, which bound the search.
        if setting.bounds is None or setting.bounds[0] <= setting.value <= setting.bounds[1]:
            self.means[setting.value] = mean_in(self._results(setting.value))
        values, self._has_gaps = _survey(setting, rules)
        for value in values:
            self.mean(value)

    def mean(self, value: float) -> float | None:
        """Try a value of the setting, unless it has been tried. Return the metric's mean there."""
        if value not in self.means:
            try:
                self.means[value] = mean_in(self._results(value))
            except InputError:  # Another setting or a scenario may rule this value out.
                self.means[value] = None
        return self.means[value]

    def least(self, miss: Miss) -> float:
        """Find the least that any value of the setting misses by."""
        best = min(miss(mean, mean) for mean in self.means.values() if mean is not None)
        stretches = [(miss(*self._bounds(*ends)), ends) for ends in self._stretches()]
        heapq.heapify(stretches)
        while stretches and stretches[0][0] < best - HAIR:
            _, (low, high) = heapq.heappop(stretches)
            middle = self._halve(low, high)
            if (mean := self.means[middle]) is not None:
                best = min(best, miss(mean, mean))
            for ends in self._with_values_between([low, middle, high]):
                heapq.heappush(stretches, (miss(*self._bounds(*ends)), ends))
        return best

    def nearest(self, miss: Miss, allowed: float) -> float:
        """Find the value nearest to the present one that misses by no more than is allowed; the lower, if two are."""

        def place(value: float) -> tuple[float, float]:
            present = self.setting.value
            return (abs(value - present), value) if self.setting.bounds else (value != present, 0)

        def will_do(value: float) -> bool:
            mean = self.means[value]
            return mean is not None and miss(mean, mean) <= allowed

        best = min(filter(will_do, self.means), key=place)
        stretches = [(min(map(place, ends)), ends) for ends in self._stretches()]
        heapq.heapify(stretches)
        while stretches and stretches[0][0] < place(best):
            _, (low, high) = heapq.heappop(stretches)
            if miss(*self._bounds(low, high)) <= allowed:
                middle = self._halve(low, high)
                if will_do(middle):
                    best = min(best, middle, key=place)
                for ends in self._with_values_between([low, middle, high]):
                    heapq.heappush(stretches, (min(map(place, ends)), ends))
        return best

    def _stretches(self) -> Iterator[tuple[float, float]]:
        return self._with_values_between(sorted(self.means) if self._has_gaps else [])

    def _with_values_between(self, values: list[float]) -> Iterator[tuple[float, float]]:
        for low, high in pairwise(values):
            if low < self._middle(low, high) < high and (self.means[low], self.means[high]) != (None, None):
                yield low, high

    def _middle(self, low: float, high: float) -> float:
        return (low + high) // 2 if self.setting.kind is int else round((low + high) / 2, DECIMALS)

    def _halve(self, low: float, high: float) -> float:
        """Try the value in the middle of a stretch."""
        if len(self.means) >= limits.SOLVE_TRIES:
            raise self._too_long(f"{limits.SOLVE_TRIES:,} tries", "scenarios")
        middle = self._middle(low, high)
        self.mean(middle)
        return middle

    def _too_long(self, limit: str, fewer: str) -> InputError:
        complaint = f" over these scenarios takes over {limit}, the limit; use fewer {fewer}"
        return InputError("searching ", CodeName(self.setting.name), complaint)

    def _prepare(self, value: float) -> Prepared:
        rules = self.rules.tune({self.setting.name: value})
        return prepare(clean(self.frame, rules), rules)

    def _work_out(self, value: float) -> pl.Series:
        return prepared_odds(self._prepared(value), [self.metric]).to_series()

    def _bounds(self, low: float, high: float) -> tuple[float, float]:
        """Bound the mean between two values that have been tried. Return the least and the most that it can be."""
        if self.means[low] is None or self.means[high] is None:
            return -math.inf, math.inf
        start, end = self._prepared(low), self._prepared(high)
        pipeline = start.pipeline
        changed = {name for name in (*pipeline.case_columns, *_BONUSES) if not start[name].equals(end[name])}
        if not start["net"].is_null().equals(end["net"].is_null()):
            return -math.inf, math.inf
        # Nothing is known of what a formula does between two values, so there we take each attack to go one way.
        has_formulas = any(rule.enabled for rule in self.rules.settings.house.rules)
        is_a_formulas = has_formulas and not changed.issubset(set(_BONUSES) - set(pipeline.case_columns))
        # Every result but the spread is a straight line in the chance that the armor absorbs.
        if not changed or is_a_formulas or (changed == {"suit_percent"} and self.metric != "sd_hits"):
            return self._between_the_ends(low, high)
        if not changed.issubset(_BONUSES):
            return -math.inf, math.inf
        if self.metric in _BONUSES:
            return self._between_the_ends(low, high)
        in_range = np.flatnonzero(start["net"].is_not_null().to_numpy())
        lowest, highest = _nets_between(start.frame[in_range], end.frame[in_range])
        if self.metric == "net":
            return float(lowest.mean()), float(highest.mean())
        # Far enough down no roll reaches the table, and far enough up every roll may be past its top.
        bottom = None if pipeline.reads_the_total else -len(Dice(self.rules.settings.attack.open_ended_from).chances())
        lowest, highest = np.clip(lowest, bottom, pipeline.settled_at), np.clip(highest, bottom, pipeline.settled_at)
        if np.array_equal(lowest, highest):
            return self._between_the_ends(low, high)
        least, most = self._summed_extremes(start.take(in_range), lowest, highest)
        if math.isnan(least):  # A rule has no answer at some net on the way.
            return self._between_the_ends(low, high)
        return least / len(start), most / len(start)  # An attack that is out of range adds 0.

    def _between_the_ends(self, low: float, high: float) -> tuple[float, float]:
        """Bound the mean where each attack's metric goes only one way."""
        ends = pl.DataFrame({"start": self._results(low), "end": self._results(high)})
        return mean_in(ends.min_horizontal()), mean_in(ends.max_horizontal())

    def _summed_extremes(self, prepared: Prepared, lowest: Ints, highest: Ints) -> tuple[float, float]:
        """Add up the least, and the most, that each attack's metric is at any net from its lowest to its highest."""
        examples, index = distinct((prepared[name] for name in prepared.pipeline.case_columns), len(prepared))
        blocks = range(lowest.min() // _NETS_IN_A_BLOCK, highest.max() // _NETS_IN_A_BLOCK + 1)
        table = np.hstack([self._metric_by_net(prepared.take(examples), block) for block in blocks])
        offsets = index * table.shape[1] - blocks[0] * _NETS_IN_A_BLOCK
        spans = pl.DataFrame({"start": offsets + lowest, "end": offsets + highest + 1})
        spans = spans.group_by("start", "end").len().sort("start", "end")
        edges, counts = spans.select("start", "end").to_numpy().ravel(), spans["len"].to_numpy()
        # reduceat also reduces from each end to the next start, which is not wanted, and takes no end past the last place.
        least, most = (extreme.reduceat(np.append(table, 0), edges)[::2] for extreme in (np.minimum, np.maximum))
        return float(least @ counts), float(most @ counts)

    def _metric_by_net(self, cases: Prepared, block: int) -> Floats:
        """Work out the metric for each case at each net of a block, or take it from the cache."""
        key = tuple(cases.frame.select(cases.pipeline.case_columns).rows()), block
        if key not in self._blocks:
            self._odds_left -= len(cases) * _NETS_IN_A_BLOCK
            if self._odds_left < 0:
                raise self._too_long(f"{limits.SOLVE_ATTACKS:,} different attacks", "weapons and armor types")
            nets = np.tile(block * _NETS_IN_A_BLOCK + np.arange(_NETS_IN_A_BLOCK), len(cases))
            attacks = cases.take(np.repeat(np.arange(len(cases)), _NETS_IN_A_BLOCK)).with_columns(
                pl.Series("net", nets)
            )
            self._blocks[key] = metric_where_known(attacks, self.metric).reshape(len(cases), -1)
        return self._blocks[key]


def _nets_between(start: pl.DataFrame, end: pl.DataFrame) -> tuple[Ints, Ints]:
    """Find each attack's lowest and highest net on the way.

    Its bonuses may pull against each other, and take it past both ends.
    """
    travel = sum(np.abs(start[name].to_numpy() - end[name].to_numpy()) for name in _BONUSES)
    both = start["net"].to_numpy() + end["net"].to_numpy()
    return (both - travel) // 2, (both + travel) // 2


def _survey(setting: Setting, rules: Rules) -> tuple[list[float], bool]:
    """Choose the values to try first: all of a short range, or some of the slider's and the bounds. Say if they leave gaps."""
    if setting.bounds is None or setting.travel is None:
        if setting.kind is bool:
            return [False, True], False
        if setting.choices:
            return list(setting.choices), False
        raise InputError(CodeName(setting.name), " is not a number, a switch or a choice, so it cannot be solved for")
    (least, most), (low, high, _) = setting.bounds, setting.travel
    if setting.kind is int and most - least <= _EVERY_VALUE:
        return list(range(int(least), int(most) + 1)), False
    if setting.path[0] == "house":
        values = np.linspace(least, most, _VALUES_OF_A_FORMULA).tolist()
        return [round(value) if setting.kind is int else round(value, DECIMALS) for value in values], True
    values = [*np.linspace(low, high, 21).clip(least, most).tolist(), float(least), float(most)]
    if setting.kind is float:
        # A bonus can turn where one share meets another that limits it, and can jump at a share of exactly 1.
        section = getattr(rules.settings, setting.path[0])
        values += [other.value for other in walk(section) if other.kind is float and other.bounds == setting.bounds]
        values.append(most - 10**-DECIMALS)
    return [round(value) if setting.kind is int else round(value, DECIMALS) for value in values], True
