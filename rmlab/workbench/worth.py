"""What a change is worth in OB: the bonus or penalty that would move a metric as much.

A metric may rise and then fall with OB, as the chance of an A critical does, so a search by halving could find a far
answer and miss a near one. Instead we work out the metric's curve over the net bonus, once for all the attacks that
differ only in their bonuses, and read off where it first reaches the target on either side of each attack.
"""

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Floats, Ints, places_within, run_starts
from rmlab.core.engine.pipeline.dice import SIDES
from rmlab.core.engine.pipeline.prepared import BONUSES, Prepared
from rmlab.workbench.probing import metric_where_known

# Most changes are small, so this many points on either side of each attack are tried first.
_NEARBY = 20
# Then every net bonus in this range is tried. Below it only an open-ended roll reaches the table, and above it every
# roll is past the top.
_LOWEST, _HIGHEST = -100, 150
# Outside that range we look ahead in strides that double. The far ones are slow under a designer's own step, so they
# are taken only for the attacks that still have no answer.
_STRIDES_DOWN = 2 ** np.arange(3, 14)
_STRIDES_UP = (2 ** np.arange(3, 7), 2 ** np.arange(7, 12), 2 ** np.arange(12, 17))
# Where the strides come near a target, up to this many more points are tried one by one. That is two of the longest
# laps of breaking 150. Still further out, a curve is taken not to turn back between two strides.
_FURTHER = 600
# A stride that passes a target is cut into this many pieces, again and again, until they are single points.
_PIECES = 32
# Curves are worked out in groups of about this many points, which bounds the memory.
_POINTS = 500_000
# A point of a curve is numbered as curve × _ROOM + net, so that points sort by curve and then by net.
_ROOM = 1 << 32


def with_more_ob(prepared: Prepared, points: Ints) -> Prepared:
    """The same prepared attacks, each with so many more points of OB."""
    return prepared.with_columns(pl.col("net", "total_ob") + pl.Series(points))


def ob_equivalent(prepared: Prepared, before: pl.Series, after: pl.Series) -> pl.Series:
    """For each prepared attack, the OB nearest to 0 that takes a metric from `before` to `after`, or null if none does.

    `before` is the metric's column of these attacks' odds, under its own name.
    """
    metric = before.name
    if metric in BONUSES:
        change = (after - before).cast(pl.Float64)
        moved = change if metric in ("total_ob", "net") else pl.lit(None, pl.Float64)
        return pl.select(pl.when(after.eq_missing(before)).then(0.0).otherwise(moved)).to_series()

    start, target = before.to_numpy(), after.to_numpy()
    unchanged = np.abs(target - start) <= _rounding_error(start, target)
    worth = np.where(unchanged, 0.0, np.nan)
    sought = ~unchanged & prepared["net"].is_not_null().to_numpy()
    for rows, curve in _groups(prepared) if sought.any() else []:
        firsts = run_starts([curve])
        curves = _Curves(prepared.take(rows[firsts]), metric)
        for look in (_WorthSearch.nearby, _WorthSearch.anywhere):
            unanswered = sought[rows] & np.isnan(worth[rows])
            rows, curve = rows[unanswered], curve[unanswered]
            if len(rows):
                nets = prepared["net"].gather(rows).to_numpy()
                worth[rows] = look(_WorthSearch(curves, curve, nets, start[rows], target[rows]))
    return pl.Series(worth, nan_to_null=True)


def _rounding_error(start: Floats, target: Floats) -> Floats:
    """How far apart two values may be and still be the same."""
    return 1e-11 * np.maximum(start, target)


def _groups(prepared: Prepared) -> list[tuple[Ints, Ints]]:
    """The attacks that are in range, in groups of whole curves: their rows, and each row's curve within its group."""
    net = pl.col("net")
    curves = (
        prepared.frame.with_columns(_row=pl.int_range(pl.len()))
        .filter(net.is_not_null())
        .group_by(prepared.pipeline.case_columns, maintain_order=True)
        .agg("_row", _span=net.max().clip(_HIGHEST) - net.min().clip(None, _LOWEST))
    )
    counts = curves["_row"].list.len().to_numpy().astype(np.int64)
    rows = curves["_row"].explode().to_numpy()
    curve = np.repeat(np.arange(curves.height), counts)
    most_points = np.minimum(curves["_span"].to_numpy(), counts * 2 * _FURTHER) + _FURTHER
    ends = run_starts([(np.cumsum(most_points) // _POINTS)[curve]])[1:]
    return [(part, each - each[0]) for part, each in zip(np.split(rows, ends), np.split(curve, ends), strict=True)]


class _Curves:
    """A metric by net bonus for some attacks, at the points that have been tried so far. It is NaN at a fault."""

    def __init__(self, attacks: Prepared, metric: str) -> None:
        self.attacks, self.metric, self.rules = attacks, metric, attacks.pipeline.rules
        self._own_nets = attacks["net"].to_numpy()
        self.points: Ints = np.zeros(0, np.int64)
        self.values: Floats = np.zeros(0)

    def add(self, *points: Ints) -> None:
        """Try these points too, in one call of the engine."""
        own = np.arange(len(self.attacks)) * _ROOM + self._own_nets
        new = np.concatenate([each.ravel() for each in points])
        if len(self.points):
            new = new[self.points.take(np.searchsorted(self.points, new), mode="clip") != new]
        new = np.sort(np.concatenate([own, new]), kind="stable")
        new = new[np.diff(new, prepend=new[0] - 1) > 0]
        curve = (new + _ROOM // 2) // _ROOM
        shifted = with_more_ob(self.attacks.take(curve), new - own[curve])
        values = metric_where_known(shifted, self.metric)
        self.points, first = np.unique(np.concatenate([self.points, new]), return_index=True)
        self.values = np.concatenate([self.values, values])[first]

    def ends(self) -> tuple[Ints, Ints]:
        """The places in `points` of each curve's first and last point."""
        edges = np.searchsorted(self.points, np.arange(len(self.attacks) + 1) * _ROOM - _ROOM // 2)
        return edges[:-1], edges[1:] - 1


class _WorthSearch:
    """The search for some attacks' targets. Arrays with two rows hold the side of a bonus and then that of a penalty."""

    def __init__(self, curves: _Curves, curve: Ints, nets: Ints, start: Floats, target: Floats) -> None:
        self.curves, self.curve, self.target = curves, curve, target
        self.net_zero = curve * _ROOM
        self.point = self.net_zero + nets
        self.falls = target < start
        self.error = _rounding_error(start, target)
        # While the roll is open-ended, no penalty brings a chance or a mean right down to 0.
        self.penalty_may_do = (target > self.error) | (curves.rules["attack.open_ended_from"] > SIDES)
        # The last shift of OB that falls short of the target, and the next one tried, which reaches it.
        self.short, self.reaching = np.full((2, len(nets)), np.inf), np.full((2, len(nets)), np.inf)
        self.crossing = np.full((2, len(nets)), np.inf)

    def nearby(self) -> Floats:
        """Each attack's worth in OB if that is small, or else NaN."""
        self.curves.add(_every_point(self.point - _NEARBY, self.point + _NEARBY))
        self._read(np.ones(len(self.point), np.bool_))
        return np.where(self._bound <= _NEARBY, self._nearest_crossing(), np.nan)

    def anywhere(self) -> Floats:
        """Each attack's worth in OB, or NaN if it has none."""
        self._look_ahead()
        self._try_further_points()
        self._narrow_strides()
        return self._nearest_crossing()

    def _nearest_crossing(self) -> Floats:
        bonus, penalty = self.crossing
        worth = np.where(bonus <= penalty, bonus, -penalty)
        return np.where(np.isfinite(worth), worth, np.nan)

    @property
    def _bound(self) -> Floats:
        """For each attack, how far away its answer is at most."""
        bound: Floats = self.reaching.min(axis=0)
        return bound

    def _look_ahead(self) -> None:
        """Try every net bonus in the table's range, and strides beyond it until each attack has reached its target."""
        firsts = run_starts([self.curve])
        low, high = self.net_zero[firsts] + _LOWEST, self.net_zero[firsts] + _HIGHEST
        bottom = np.minimum(np.minimum.reduceat(self.point, firsts), low)
        top = np.maximum(np.maximum.reduceat(self.point, firsts), high)
        near, *far = _STRIDES_UP
        self.curves.add(_every_point(low, high), self.point, bottom[:, None] - _STRIDES_DOWN, top[:, None] + near)
        self._read(np.ones(len(self.point), np.bool_))
        top, seen = np.repeat(top, np.diff(firsts, append=len(self.point))), near[-1]
        for strides in far:
            lost = self.point + self._bound > top + seen
            if lost.any():
                self.curves.add(np.unique(top[lost])[:, None] + strides)
                self._read(lost)
            seen = strides[-1]

    def _try_further_points(self) -> None:
        """Outside the table's range, try every point that may hide a nearer answer between two strides."""
        low, high = self.net_zero + _LOWEST, self.net_zero + _HIGHEST
        first, last = self.point - self._bound, self.point + self._bound
        first = np.maximum(first, np.minimum(self.point, low) - _FURTHER).astype(np.int64)
        last = np.minimum(last, np.maximum(self.point, high) + _FURTHER).astype(np.int64)
        below = (first < low) & self.penalty_may_do & self._comes_near(-_ROOM // 2, _LOWEST)
        above = (last > high) & self._comes_near(_HIGHEST, _ROOM // 2 - 1)
        if below.any() or above.any():
            self.curves.add(
                _every_point(first[below], np.minimum(last, np.minimum(low, self.point + _FURTHER))[below]),
                _every_point(np.maximum(first, np.maximum(high, self.point - _FURTHER))[above], last[above]),
            )
            self._read(below | above)

    def _comes_near(self, lowest_net: int, highest_net: int) -> Bools:
        """Whether each attack's curve, between these nets, comes as near to its target as the curve varies there."""
        curves = self.curves
        curve, nets = np.divmod(curves.points + _ROOM // 2, _ROOM)
        inside = (lowest_net <= nets - _ROOM // 2) & (nets - _ROOM // 2 <= highest_net)
        least, most = np.full((2, len(curves.attacks)), np.nan)
        np.fmin.at(least, curve[inside], curves.values[inside])
        np.fmax.at(most, curve[inside], curves.values[inside])
        least, most = least[self.curve], most[self.curve]
        spread = most - least
        near: Bools = (spread > self.error) & (least - spread <= self.target) & (self.target <= most + spread)
        return near

    def _narrow_strides(self) -> None:
        """Cut up each stride that reaches a target, until it ends one point after it starts."""
        while (wide := (self.short + 1 < self.reaching) & (self.short < self._bound)).any():
            sides, rows = np.nonzero(wide)
            shifts = np.stack([self.short[wide], self.reaching[wide]]) * np.where(sides == 0, 1, -1)
            strides = np.unique(self.point[rows] + shifts.astype(np.int64), axis=1)
            start, length = strides[0, :, None], (strides[1] - strides[0])[:, None]
            self.curves.add(start + length * np.arange(1, _PIECES) // _PIECES)
            self._read(wide.any(axis=0))

    def _read(self, chosen: Bools) -> None:
        """Find where the curves, as far as they are known, first reach these attacks' targets on either side."""
        points, values = self.curves.points, self.curves.values
        first, last = self.curves.ends()
        longest = int((last - first).max())
        for side, (direction, end) in enumerate(((1, last), (-1, first))):
            self.short[side, chosen] = self.reaching[side, chosen] = self.crossing[side, chosen] = np.inf
            may_do = chosen if direction == 1 else chosen & self.penalty_may_do
            # With its sign turned, a metric that must fall to its target is one that must rise to it.
            for sign, rows in ((1, np.flatnonzero(may_do & ~self.falls)), (-1, np.flatnonzero(may_do & self.falls))):
                if not len(rows):
                    continue
                own = np.searchsorted(points, self.point[rows])
                enough = sign * self.target[rows] - self.error[rows]
                place = _first_at_least(np.nan_to_num(sign * values, nan=-np.inf), enough, own, direction, longest)
                found = direction * place <= direction * end[self.curve[rows]]
                rows, place = rows[found], place[found]
                previous = place - direction
                short = np.abs(points[previous] - self.point[rows])
                reaching = np.abs(points[place] - self.point[rows])
                rise, needed = values[place] - values[previous], self.target[rows] - values[previous]
                share = np.divide(needed, rise, out=np.zeros(len(rows)), where=rise != 0).clip(0, 1)
                # Next to a point that has no answer there is nothing to read between, so only a match will do.
                matches = np.abs(values[place] - self.target[rows]) <= self.error[rows]
                share = np.where(np.isnan(rise), np.where(matches, 1, np.inf), share)
                self.short[side, rows], self.reaching[side, rows] = short, reaching
                self.crossing[side, rows] = short + share * (reaching - short)


def _first_at_least(values: Floats, enough: Floats, starts: Ints, direction: int, longest: int) -> Ints:
    """The first place after each start, going in `direction`, whose value is enough.

    If there is none within `longest` places, the answer is further than that, or off the end of `values`.

    >>> _first_at_least(np.array([5.0, 1, 2, 3, 9]), np.array([3.0, 4]), np.array([1, 1]), 1, 4).tolist()
    [3, 4]
    """
    if direction == -1:
        last = len(values) - 1
        return last - _first_at_least(values[::-1], enough, last - starts, 1, longest)
    # `highest[k]` has the highest of the 2**k values from each place on. A run that is all too low is leapt over.
    highest = [np.append(values, np.inf)]
    for level in range(longest.bit_length() - 1):
        runs, width = highest[-1].copy(), 1 << level
        np.maximum(highest[-1][:-width], highest[-1][width:], out=runs[:-width])
        highest.append(runs)
        runs[-width:] = np.inf
    places = starts + 1
    for level in reversed(range(len(highest))):
        places = np.where(highest[level][places] < enough, places + (1 << level), places)
    return places


def _every_point(firsts: Ints, lasts: Ints) -> Ints:
    """Every whole number that is in any of these ranges, once.

    >>> _every_point(np.array([8, 1, 2]), np.array([9, 3, 4])).tolist()
    [1, 2, 3, 4, 8, 9]
    """
    order = np.argsort(firsts)
    firsts, lasts = firsts[order], np.maximum.accumulate(lasts[order])
    firsts[1:] = np.maximum(firsts[1:], lasts[:-1] + 1)
    counts = (lasts - firsts + 1).clip(0)
    points: Ints = np.repeat(firsts, counts) + places_within(counts)
    return points
