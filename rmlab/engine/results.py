"""The middle of the pipeline: from a case and a total to the hits, the criticals, and what the armor may do.

The exact odds weigh these results by the dice, and the sampler rolls on from them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from rmlab.engine.arrays import Bools, Ints, distinct
from rmlab.engine.cases import Cases, LookUps
from rmlab.engine.criticals import CriticalSets
from rmlab.engine.pipeline import BLOW_STAGES, CRITICAL_STAGES, Entry
from rmlab.rulekit.stages import Stage
from rmlab.tables.cells import CELL_CRITICALS

_CELLS = ("lap_cell", "last_cell")
_CELL_NAMES = pl.Series(CELL_CRITICALS, dtype=pl.Enum(CELL_CRITICALS))
# What a trace tells of an attack, whether or not a rule reads it.
_TRACED = frozenset({"hit", "hits", "laps", *_CELLS})


@dataclass(frozen=True)
class Results:
    """Each array has a value for each attack. They say what comes of it if the armor does not take it.

    `hit` is whether the table gave anything. The criticals are `laps` times the set `lap_set`, and once `last_set`.
    `absorb_percent` is the chance that the armor takes the blow, and `armor_damage` what that would cost it.
    """

    hit: Bools
    hits: Ints
    laps: Ints
    lap_set: Ints
    last_set: Ints
    sets: CriticalSets
    absorb_percent: Ints
    armor_damage: Ints

    def take(self, attacks: Ints) -> "Results":
        arrays = (part.name for part in fields(self) if part.name != "sets")
        return Results(sets=self.sets, **{name: getattr(self, name)[attacks] for name in arrays})

    def criticals(self, attack: int) -> tuple[str, ...]:
        """Those of one attack, in the order in which they are read."""
        return self.sets.names(self.lap_set[attack]) * int(self.laps[attack]) + self.sets.names(self.last_set[attack])

    @property
    def worst_rank(self) -> Ints:
        """0 with no critical, 1 for any Tiny one, which ranks below an ordinary A, and 2 to 6 for A to E."""
        ordinary = self.summary("worst_severity")
        return np.where(ordinary > 0, ordinary + 1, self.summary("worst_tiny") > 0)

    def summary(self, name: str) -> Ints:
        """One of the sets' `worst` or `sums`, for all of each attack's criticals together."""
        return _summary(name, self.sets, self.laps, self.lap_set, self.last_set)


def results_of(
    cases: Cases, case: Ints, look_ups: LookUps, came_up: Mapping[str, Bools], log: list[Entry] | None = None
) -> Results:
    """`case` and `look_ups` have a value for each attack, and `came_up` says for each whether a rule's chance did."""
    pipeline, laps = cases.pipeline, look_ups.laps
    attacks = _Attacks(
        cases, case, {"total": look_ups.total, "unmodified": look_ups.unmodified, "laps": laps, **came_up}
    )
    attacks.own |= _read_the_table(cases, case, look_ups)
    attacks.run(Stage.ATTACK, pipeline.sets(Stage.ATTACK) & (pipeline.reads(*BLOW_STAGES[1:]) | _TRACED), log)

    sets, lap_set, last_set = _critical_sets(attacks, log)
    summaries = pipeline.reads(Stage.ARMOR) & {*sets.worst, *sets.sums} if pipeline.acts_at(Stage.ARMOR) else ()
    attacks.own |= {name: _summary(name, sets, laps, lap_set, last_set) for name in summaries}
    attacks.own |= dict.fromkeys(("absorb_percent", "armor_damage"), np.zeros(len(case), dtype=np.int64))
    attacks.run(Stage.ARMOR, ("absorb_percent", "armor_damage"), log)

    found = attacks.own
    return Results(
        found["hit"], found["hits"], laps, lap_set, last_set, sets, found["absorb_percent"], found["armor_damage"]
    )


@dataclass
class _Attacks:
    """The columns of some attacks: their `own`, and those of their cases. A stage is handed only what it reads."""

    cases: Cases
    case: Ints
    own: dict[str, np.ndarray]

    def has(self, name: str) -> bool:
        return name in self.own or name in self.cases.frame.columns

    def frame(self, names: Iterable[str], rows: Ints | slice = slice(None)) -> pl.DataFrame:
        return pl.DataFrame([self._column(name, rows) for name in sorted(names)])

    def _column(self, name: str, rows: Ints | slice) -> pl.Series:
        if name in _CELLS:
            return _CELL_NAMES.gather(self.own[name][rows]).alias(name)
        return (
            pl.Series(name, self.own[name][rows])
            if name in self.own
            else self.cases.frame[name].gather(self.case[rows])
        )

    def run(self, stage: Stage, wanted: Iterable[str], log: list[Entry] | None) -> None:
        pipeline = self.cases.pipeline
        if pipeline.acts_at(stage):
            names = pipeline.reads(stage) if log is None else pipeline.reads(stage) | _TRACED
            changed = pipeline.run([stage], self.frame({"hit", *names}), wanted, log)
            self.own |= {column.name: column.to_physical().to_numpy() for column in changed}


def _read_the_table(cases: Cases, case: Ints, look_ups: LookUps) -> dict[str, np.ndarray]:
    lookup, first_cell, laps = cases.lookup, cases.first_cell[case], look_ups.laps
    last = first_cell + cases.last_row(case, look_ups)
    hits, last_cell, lap_cell = lookup.hits[last], lookup.cell_critical[last], np.zeros(len(case), dtype=np.int64)
    if laps.any():
        lap = first_cell + cases.row(case, look_ups.lap_total)
        hits += laps * lookup.hits[lap]
        lap_cell = np.where(laps > 0, lookup.cell_critical[lap], 0)
    return {
        "hits": hits,
        "last_cell": last_cell,
        "lap_cell": lap_cell,
        "hit": (hits > 0) | (last_cell > 0) | (lap_cell > 0),
    }


def _critical_sets(attacks: _Attacks, log: list[Entry] | None) -> tuple[CriticalSets, Ints, Ints]:
    """The different sets, and which of them each attack has for its laps and for its last look-up."""
    cases, count = attacks.cases, len(attacks.case)
    read = [name for name in cases.pipeline.reads(*CRITICAL_STAGES) if attacks.has(name)]
    of_the_case = [cases.frame[name] for name in read if name not in attacks.own]
    likeness = [attacks.own[name] for name in read if name in attacks.own]
    if of_the_case:
        likeness.append(distinct(of_the_case, len(cases))[1][attacks.case])
    first_set = cases.first_set[attacks.case]
    as_listed = np.concatenate([first_set + attacks.own[name] for name in _CELLS])
    examples, which = distinct([as_listed, *(np.tile(each, 2) for each in likeness)], 2 * count)
    listed, lookup = as_listed[examples], cases.lookup
    context = attacks.frame(read, examples % max(count, 1))
    sets = CriticalSets.of(lookup.criticals[listed], lookup.share_a_roll[listed], context, cases.pipeline, log)
    return sets, which[:count], which[count:]


def _summary(name: str, sets: CriticalSets, laps: Ints, lap_set: Ints, last_set: Ints) -> Ints:
    if name in sets.worst:
        return np.maximum(sets.worst[name][lap_set], sets.worst[name][last_set])
    if not sets.sums[name].any():
        return np.zeros(len(laps), dtype=np.int64)
    return laps * sets.sums[name][lap_set] + sets.sums[name][last_set]
