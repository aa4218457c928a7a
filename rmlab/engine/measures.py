"""What the exact odds average, at each total of some cases."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rmlab.engine.arrays import Bools, Floats, Ints, distinct, places_within, run_starts
from rmlab.engine.cases import Cases, LookUps
from rmlab.engine.results import Results, results_of
from rmlab.engine.wound_odds import WoundOdds

WORST = ("p_tiny", "p_a", "p_b", "p_c", "p_d", "p_e")
# Hits and the types of criticals change at nearly every total, so these are kept total by total.
BY_TOTAL = ("mean_hits", "mean_square", "mean_armor_damage", "mean_bleed", "mean_extra_hits", "p_stun", "p_out")
# Severities change at few totals, so these are kept stretch by stretch.
BY_STRETCH = ("p_hit", "p_absorbed", "mean_crits", *WORST)


@dataclass(frozen=True)
class FurtherLaps:
    """What each lap after the first does, for totals that are folded.

    `added` has what such a lap adds to a measure in each case, and `spared` the chance that it does not have an effect.
    `absorbed` is the chance that the armor takes the blow, by case and rest.
    """

    added: Mapping[str, Floats]
    spared: Mapping[str, Floats]
    absorbed: Floats


@dataclass(frozen=True)
class Measures:
    """`by_result` is by measure and result, and `like` has the result that stands for each case and look-up.
    It is None where each has a result of its own.

    `by_stretch` is by case, measure and stretch. `edges` has the look-ups at which each case's stretches start and end.
    A case with fewer stretches than the others ends with empty ones.
    """

    by_result: Floats
    like: Ints | None
    by_stretch: Floats
    edges: Ints
    further_laps: FurtherLaps | None

    def by_total(self, cases: slice, look_ups: int) -> Floats:
        """By measure, case and look-up. A few cases at a time fit in the processor's cache."""
        if self.like is None:
            return self.by_result.reshape(len(BY_TOTAL), len(self.edges), -1)[:, cases, :look_ups]
        return self.by_result.take(self.like[cases, :look_ups], axis=1, mode="clip")

    @cached_property
    def first_hit(self) -> Ints:
        """For each case, a look-up before which it always misses."""
        starts_with_a_hit = self.by_stretch[:, BY_STRETCH.index("p_hit"), 0] > 0
        return np.where(starts_with_a_hit, 0, self.edges[:, 1])


def measures_of(
    cases: Cases, chosen: Ints, look_ups: LookUps, came_up: Mapping[str, bool], *, folded: bool, reached: Bools | None
) -> Measures:
    """For each of the `chosen` cases, at each look-up.

    If they are `folded`, the last look-up is the one before it with one more lap. With `reached`, by case and look-up, the
    rules are asked only about those that are marked, and the others take the values of their neighbours.
    """
    shape = len(chosen), len(look_ups.total)
    is_asked = reached if reached is not None or cases.pipeline.reads_the_total else cases.changes(chosen, look_ups)
    if is_asked is None:
        asked, readings = np.arange(math.prod(shape)), cases.read(chosen[:, None], look_ups)
    else:
        asked = np.flatnonzero(is_asked)
        case = asked // shape[1]
        readings = cases.read(chosen.take(case), look_ups.take(asked - case * shape[1]))
    results = results_of(cases, readings, {name: np.full(len(asked), each) for name, each in came_up.items()})
    absorbed, of_wounds = results.absorb_percent / 100, _of_wounds(results, cases)
    by_result = _by_result(results, absorbed, of_wounds)
    by_stretch, edges = _by_stretch(results, absorbed, readings.case, asked, shape)
    if is_asked is None:
        return Measures(by_result, None, by_stretch, edges, None)

    like = np.repeat(np.arange(len(asked)), np.diff(np.concatenate([[0], asked[1:], [is_asked.size]]))).reshape(shape)
    further_laps = _further_laps(results, absorbed, of_wounds, like, look_ups.lap_total) if folded else None
    return Measures(by_result, like, by_stretch, edges, further_laps)


def _of_wounds(results: Results, cases: Cases) -> dict[str, Floats]:
    """For each group of criticals, what it does if it gets through; and the chance that one of its laps spares the target."""
    groups = results.criticals
    wounds = WoundOdds(groups.sets, cases.pipeline)
    found = {
        "mean_bleed": groups.summed(wounds.mean_bleed.take(wounds.same_as)),
        "mean_extra_hits": groups.summed(wounds.mean_extra_hits.take(wounds.same_as)),
    }
    lap_set, last_set = wounds.same_as.take(groups.lap_set), wounds.same_as.take(groups.last_set)
    for name, spared in (("p_stun", wounds.no_stun), ("p_out", wounds.no_out)):
        found[f"spared {name}"] = spared.take(lap_set)
        found[name] = 1 - found[f"spared {name}"] ** groups.laps * spared.take(last_set)
    return found


def _by_result(results: Results, absorbed: Floats, of_wounds: Mapping[str, Floats]) -> Floats:
    values, through = np.empty((len(BY_TOTAL), len(absorbed))), 1 - absorbed
    rows = dict(zip(BY_TOTAL, values, strict=True))
    np.multiply(through, results.hits, out=rows["mean_hits"])
    np.multiply(rows["mean_hits"], results.hits, out=rows["mean_square"])
    np.multiply(absorbed, results.armor_damage, out=rows["mean_armor_damage"])
    for name in rows.keys() & of_wounds.keys():
        np.multiply(through, of_wounds[name].take(results.group, out=rows[name], mode="clip"), out=rows[name])
    return values


def _by_stretch(
    results: Results, absorbed: Floats, case: Ints, asked: Ints, shape: tuple[int, int]
) -> tuple[Floats, Ints]:
    """`asked` has each result's place among the look-ups of one case after another."""
    (cases, width), criticals = shape, results.criticals
    worst, count = criticals.worst_rank, criticals.summary("critical_count")
    _, severities = distinct([worst, count], len(worst))
    rows = run_starts([case, results.hit, results.absorb_percent, severities.take(results.group)])
    case, start = np.divmod(asked[rows], width)
    worst, count = worst[results.group[rows]], count[results.group[rows]]
    through, counts = 1 - absorbed[rows], np.bincount(case, minlength=cases)
    place = places_within(counts)

    values = np.zeros((cases, len(BY_STRETCH), counts.max()))
    for name, value in (("p_hit", results.hit[rows]), ("p_absorbed", absorbed[rows]), ("mean_crits", through * count)):
        values[case, BY_STRETCH.index(name), place] = value
    some = worst > 0
    values[case[some], BY_STRETCH.index(WORST[0]) + worst[some] - 1, place[some]] = through[some]
    edges = np.full((cases, counts.max() + 1), width)
    edges[case, place] = start
    return values, edges


def _further_laps(
    results: Results, absorbed: Floats, of_wounds: Mapping[str, Floats], like: Ints, lap: int
) -> FurtherLaps:
    one_lap, two_laps = like[:, -2], like[:, -1]
    of_attacks = {"mean_hits": results.hits, "mean_armor_damage": results.armor_damage}
    of_groups: dict[str, Floats | Ints] = {name: of_wounds[name] for name in ("mean_bleed", "mean_extra_hits")}
    of_groups["mean_crits"] = results.criticals.summary("critical_count")
    added: dict[str, Floats] = {}
    for name, values in of_attacks.items():
        added[name] = np.subtract(values[two_laps], values[one_lap], dtype=np.float64)
    for name, by_group in of_groups.items():
        added[name] = np.subtract(by_group[results.group[two_laps]], by_group[results.group[one_lap]], dtype=np.float64)
    spared = {name: of_wounds[f"spared {name}"][results.group[one_lap]] for name in ("p_stun", "p_out")}
    return FurtherLaps(added, spared, absorbed.take(like[:, -1 - lap : -1]))
