"""What the exact odds average, at each total of some cases."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rmlab.engine.arrays import Bools, Floats, Ints, places_within, run_starts
from rmlab.engine.cases import Cases, LookUps
from rmlab.engine.results import Results, results_of
from rmlab.engine.weights import FoldedTotals, Totals
from rmlab.engine.wound_odds import WoundOdds

WORST = ("p_tiny", "p_a", "p_b", "p_c", "p_d", "p_e")
# Hits change at nearly every total, so these are kept total by total. Each has its degree, as `Totals.weights` takes it.
OF_HITS = {"mean_hits": 1, "mean_armor_damage": 1, "mean_square": 2}
# Criticals change at few totals, so these are kept stretch by stretch. None grows faster than the laps do.
OF_CRITICALS = ("p_hit", "p_absorbed", *WORST, "mean_crits", "mean_bleed", "mean_extra_hits", "p_stun", "p_out")


@dataclass(frozen=True)
class Stretches:
    """Each case's totals, cut where its criticals change. A case with fewer stretches than others ends with empty ones.

    `edges` is by case and edge, and `values` by case, measure and stretch.
    """

    edges: Ints
    values: Floats

    @classmethod
    def of(cls, case: Ints, start: Ints, values: Floats, cases: int, end: int) -> "Stretches":
        """`values` has a row for each measure. Stretches come in order, and each lasts until the next or the `end`."""
        counts = np.bincount(case, minlength=cases)
        place, most = places_within(counts), counts.max()
        edges, padded = np.full((cases, most + 1), end), np.zeros((cases, len(values), most))
        edges[case, place], padded[case, :, place] = start, values.T
        return cls(edges, padded)


@dataclass(frozen=True)
class LapEffect:
    """What folding leaves out of a chance such as that of stun: the times when the laps alone have the effect.

    A lap spares the target by the factor `spared`. `rests` has the chance that the blow gets through and its rest does too.
    """

    spared: Floats
    rests: Stretches


@dataclass(frozen=True)
class Measures:
    """`of_hits` is by case and column. The columns are the `faces` that may read an unmodified row, and then the totals."""

    of_hits: Mapping[str, Floats]
    of_criticals: Stretches
    lap_effects: Mapping[str, LapEffect]


def measures_of(
    cases: Cases, chosen: Ints, faces: Ints, totals: Totals, came_up: Mapping[str, bool], reached: Bools | None
) -> Measures:
    """For the `chosen` cases. With `reached`, by case and column, the rules are asked only about the totals marked there."""
    every_total = np.concatenate([faces, np.arange(totals.first, totals.last + 1)])
    look_ups = LookUps.of(every_total, np.arange(len(every_total)) < len(faces), cases.pipeline)
    width = len(every_total)
    starts = _starts(cases, chosen, look_ups, reached)
    lengths = np.diff(starts, append=len(chosen) * width)
    case, column = np.divmod(starts, width)
    asked = slice(None) if reached is None else reached.ravel()[starts]
    attacks = chosen[case[asked]]
    results = results_of(
        cases,
        attacks,
        look_ups.take(column[asked]),
        {name: np.full(len(attacks), each) for name, each in came_up.items()},
    )

    def by_total(values: Floats) -> Floats:
        if reached is not None:
            values, found = np.zeros(len(starts)), values
            values[asked] = found
        return (values if len(values) == len(chosen) * width else np.repeat(values, lengths)).reshape(-1, width)

    absorbed = results.absorb_percent / 100
    hits = (1 - absorbed) * results.hits
    of_hits = {
        "mean_hits": hits,
        "mean_armor_damage": absorbed * results.armor_damage,
        "mean_square": hits * results.hits,
    }
    criticals, lap_effects = _of_criticals(
        results, WoundOdds(results.sets, cases.pipeline), case[asked], column[asked] - len(faces), len(chosen), totals
    )
    stretches = Stretches(criticals.edges + len(faces), criticals.values)
    return Measures({name: by_total(each) for name, each in of_hits.items()}, stretches, lap_effects)


def _starts(cases: Cases, chosen: Ints, look_ups: LookUps, reached: Bools | None) -> Ints:
    """Where the result may change, counting through the columns of one case after another."""
    if cases.pipeline.reads_the_total or reached is not None:
        return np.arange(len(chosen) * len(look_ups.total))
    case = chosen[:, None]
    cells = cases.lookup.likeness[cases.first_cell[case] + cases.row(case, look_ups.rest)]
    changes = np.ones(cells.shape, dtype=bool)
    np.not_equal(cells[:, 1:], cells[:, :-1], out=changes[:, 1:])
    changes[:, 1:] |= (look_ups.laps[1:] != look_ups.laps[:-1]) | look_ups.unmodified[:-1]
    return np.flatnonzero(changes)


def _of_criticals(
    results: Results, wounds: WoundOdds, case: Ints, start: Ints, cases: int, totals: Totals
) -> tuple[Stretches, dict[str, LapEffect]]:
    """`start` is where each result starts, counted from the first of the totals."""
    lap_set, last_set = wounds.same_as[results.lap_set], wounds.same_as[results.last_set]
    rows = run_starts([case, results.laps, lap_set, last_set, results.absorb_percent, results.hit])
    is_folded = isinstance(totals, FoldedTotals)
    if is_folded:
        rows = rows[results.laps[rows] <= 2]  # The third lap is there for the square of the hits.
    case, start, lap_set, last_set, found = case[rows], start[rows], lap_set[rows], last_set[rows], results.take(rows)
    laps, absorbed = found.laps, found.absorb_percent / 100
    through = 1 - absorbed

    worst = found.worst_rank
    values = {
        "p_hit": found.hit,
        "p_absorbed": absorbed,
        **{name: np.where(worst == rank, through, 0) for rank, name in enumerate(WORST, start=1)},
        "mean_crits": through * found.summary("critical_count"),
        "mean_bleed": through * (laps * wounds.mean_bleed[lap_set] + wounds.mean_bleed[last_set]),
        "mean_extra_hits": through * (laps * wounds.mean_extra_hits[lap_set] + wounds.mean_extra_hits[last_set]),
    }
    lap_effects = {}
    for name, spared in (("p_stun", wounds.no_stun), ("p_out", wounds.no_out)):
        if not isinstance(totals, FoldedTotals):
            values[name] = through * (1 - spared[lap_set] ** laps * spared[last_set])
            continue
        values[name] = through * (1 - spared[last_set])
        first_lap, by_case = laps == 1, np.ones(cases)
        by_case[case[first_lap]] = spared[lap_set[first_lap]]
        unhurt = (through * spared[last_set])[None, first_lap]
        lap_effects[name] = LapEffect(
            by_case, Stretches.of(case[first_lap], start[first_lap] - totals.lap, unhurt, cases, totals.lap + 1)
        )
    return Stretches.of(case, start, np.array([values[name] for name in OF_CRITICALS]), cases, len(totals)), lap_effects
