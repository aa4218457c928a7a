"""Read totals in the attack tables, for each case. A case is all that an attack's result depends on, besides its total."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Ints, distinct, distinct_rows, run_starts
from rmlab.core.engine.pipeline.dice import FACES, SIDES, Dice
from rmlab.core.engine.pipeline.runner import LogEntry, Pipeline
from rmlab.core.rules.rmss.attack import Attack
from rmlab.core.rules.rmss.criticals import Criticals
from rmlab.core.rules.stages import Stage
from rmlab.core.tables.arsenal import Arsenal
from rmlab.core.tables.cells import CELL_CRITICALS, CRITICALS
from rmlab.core.tables.model import Table

NO_CRITICAL = -1

Splits = tuple[tuple[str, tuple[str, ...]], ...]


class Lookup:
    """The attack tables of some weapons, laid end to end so that one gather reads any of their cells.

    The arrays by weapon are in the order of `weapons`.

    A cell's critical is its place in `CELL_CRITICALS`. That plus its weapon's `first_set` is a row of `criticals`, which
    lists the criticals that it stands for by their places in `CRITICALS`, and is filled up with `NO_CRITICAL`.
    """

    def __init__(self, weapons: tuple[str, ...], arsenal: Arsenal, attack: Attack, criticals: Criticals) -> None:
        self.tables = [arsenal.table(name) for name in weapons]
        pairs = [(arsenal.weapons[name], table) for name, table in zip(weapons, self.tables, strict=True)]
        cells = [_cells(table) for table in self.tables]
        sizes = np.array([table.hits.size for table in self.tables])

        self.hits = np.concatenate([table.hits.ravel() for table in self.tables], dtype=np.int64)
        self.cell_critical = np.concatenate([critical for critical, _, _ in cells])
        # Neighbouring cells that are alike have the same number here.
        self.likeness = np.concatenate([likeness for _, likeness, _ in cells])
        self.first_cell = np.cumsum(sizes) - sizes
        self.column_length = np.array([table.hits.shape[1] for table in self.tables])
        self.lowest_total = np.array([attack.lowest_total(weapon, table) for weapon, table in pairs])
        # For each face of the first die, its own row, or 0 if it has none.
        self.unmodified_row = np.array([rows for _, _, rows in cells])

        ways = [(weapon.critical, table.splits, criticals.share_a_roll(weapon)) for weapon, table in pairs]
        distinct_ways = list(dict.fromkeys(ways))
        listed = [_criticals(criticals, own_type, splits) for own_type, splits, _ in distinct_ways]
        self.first_set = np.array([distinct_ways.index(way) for way in ways]) * len(CELL_CRITICALS)
        self.share_a_roll = np.repeat([shared for _, _, shared in distinct_ways], len(CELL_CRITICALS))
        self.criticals = np.full((len(self.share_a_roll), max(each.shape[1] for each in listed)), NO_CRITICAL)
        for block, each in zip(np.split(self.criticals, len(listed)), listed, strict=True):
            block[:, : each.shape[1]] = each


# A slider on a weapon's setting makes a new `Lookup` at each move, so its parts below are cached too.
_cached_lookup = lru_cache(maxsize=16)(Lookup)


@lru_cache(maxsize=256)
def _cells(table: Table) -> tuple[Ints, Ints, Ints]:
    """Index a table: each cell's critical and its likeness, and each face's unmodified row."""
    critical = np.array([CELL_CRITICALS.index(cell) for cell in table.criticals])[table.critical_index.ravel()]
    starts = run_starts([table.hits.ravel().astype(np.int64), critical])
    likeness = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(critical)))
    return critical, likeness, np.array([table.unmodified_row(face) or 0 for face in FACES.tolist()])


@lru_cache(maxsize=256)
def _criticals(rule: Criticals, own_type: str, splits: Splits) -> Ints:
    """List the criticals that each of `CELL_CRITICALS` stands for, in rows of one length."""
    listed = [[CRITICALS.index(each) for each in rule.in_cell(cell, own_type, dict(splits))] for cell in CELL_CRITICALS]
    most = max(map(len, listed))
    return np.array([[*codes, *[NO_CRITICAL] * (most - len(codes))] for codes in listed])


@dataclass(frozen=True)
class LookUps:
    """The look-ups of some totals in a table: each is read `laps` times at `lap_total`, and once at `rest`.

    The total of an `unmodified` row is its die.
    """

    total: Ints
    unmodified: Bools
    laps: Ints
    rest: Ints
    lap_total: int = 0

    @classmethod
    def of(cls, total: Ints, unmodified: Bools, pipeline: Pipeline, log: list[LogEntry] | None = None) -> "LookUps":
        """Cut totals into laps and a rest, by running the table stage."""
        if not (len(total) and pipeline.acts_at(Stage.TABLE)):
            return cls(total, unmodified, np.zeros_like(total), total)
        found = pipeline.run([Stage.TABLE], pl.DataFrame({"total": np.where(unmodified, 0, total)}), log=log)
        return cls(total, unmodified, found["laps"].to_numpy(), found["rest"].to_numpy(), found["lap_total"][0])

    def take(self, rows: Ints) -> "LookUps":
        return LookUps(self.total[rows], self.unmodified[rows], self.laps[rows], self.rest[rows], self.lap_total)


@dataclass(frozen=True)
class Readings:
    """What some attacks have read in the table. The criticals are those of the cells, as places in `CELL_CRITICALS`."""

    case: Ints
    total: Ints
    unmodified: Bools
    laps: Ints
    hits: Ints
    lap_cell: Ints
    last_cell: Ints


class Cases:
    """The cases of some attacks, with their tables and dice.

    `frame` has the pipeline's case columns. Each array has a value for each of its rows.
    """

    def __init__(self, frame: pl.DataFrame, pipeline: Pipeline) -> None:
        self.frame, self.pipeline = frame, pipeline
        examples, self.weapon = distinct([frame["weapon"]], frame.height)
        weapons, rules = tuple(frame["weapon"][row] for row in examples.tolist()), pipeline.rules
        self.lookup = lookup = _cached_lookup(weapons, rules.arsenal, rules.settings.attack, rules.settings.criticals)
        columns_before = frame["at"].to_numpy() - 1
        self.first_cell = lookup.first_cell[self.weapon] + lookup.column_length[self.weapon] * columns_before
        self.lowest_total = lookup.lowest_total[self.weapon]
        self.highest_total = frame["highest_total"].to_numpy()
        self.first_set = lookup.first_set[self.weapon]
        # The different dice, and which of them each case has.
        self.dice, self.which_dice = self._dice()

    def __len__(self) -> int:
        return self.frame.height

    @cached_property
    def special_faces(self) -> tuple[Bools, Bools]:
        """For each of the `dice` and each face of its first die, whether that fumbles, and whether it is unmodified."""
        fumbles = np.array([dice.fumbles(FACES) for dice in self.dice])
        return fumbles, np.array([dice.are_unmodified(FACES) for dice in self.dice])

    def row(self, case: Ints, total: Ints | int) -> Ints:
        """Find the row of the table that a modified total reads."""
        return np.asarray(np.minimum(np.maximum(total, self.lowest_total.take(case)), self.highest_total.take(case)))

    def last_row(self, case: Ints, look_ups: LookUps) -> Ints:
        """Find the row of each last look-up: that of its rest, or of its unmodified die."""
        row = self.row(case, look_ups.rest)
        if not look_ups.unmodified.any():
            return row
        face = np.where(look_ups.unmodified, look_ups.total, 0)
        return np.where(look_ups.unmodified, self.lookup.unmodified_row[self.weapon[case], face], row)

    def read(self, case: Ints, look_ups: LookUps) -> Readings:
        """Read the table for one case for each look-up; or, given a column of cases, for all the look-ups in each."""
        lookup, first_cell, laps = self.lookup, self.first_cell[case], look_ups.laps
        last = first_cell + self.last_row(case, look_ups)
        hits, last_cell, lap_cell = lookup.hits.take(last), lookup.cell_critical.take(last), np.zeros_like(last)
        if laps.any():
            lap = first_cell + self.row(case, look_ups.lap_total)
            hits += laps * lookup.hits.take(lap)
            lap_cell = np.where(laps > 0, lookup.cell_critical.take(lap), 0)
        columns = np.broadcast_arrays(case, look_ups.total, look_ups.unmodified, laps, hits, lap_cell, last_cell)
        return Readings(*(column.ravel() for column in columns))

    def changes(self, chosen: Ints, look_ups: LookUps) -> Bools:
        """Tell for each of some cases and each look-up whether it may read other cells than the look-up before it."""
        case = chosen[:, None]
        cells = self.lookup.likeness.take(self.first_cell[case] + self.row(case, look_ups.rest))
        changes = np.ones(cells.shape, dtype=bool)
        np.not_equal(cells[:, 1:], cells[:, :-1], out=changes[:, 1:])
        changes[:, 1:] |= (look_ups.laps[1:] != look_ups.laps[:-1]) | look_ups.unmodified[:-1]
        return changes

    def column(self, name: str, case: Ints) -> pl.Series:
        """Gather a case column for some attacks. NumPy gathers plain numbers several times as fast as Polars does."""
        values = self.frame[name]
        if values.dtype.is_numeric() and not values.has_nulls():
            numbers = values.to_numpy()
            if (numbers == numbers[0]).all():  # Such as a rule's own number, which Polars then stores only once.
                return values.new_from_index(0, len(case))
            return pl.Series(name, numbers.take(case))
        return values.gather(case)

    def _dice(self) -> tuple[list[Dice], Ints]:
        """List the different dice, and which of them each case has."""
        first_dice, first_die = self._first_dice()
        spans = [table.unmodified for table in self.lookup.tables]
        which_spans = np.array([spans.index(each) for each in spans])[self.weapon]
        fumble, open_from = self.frame["fumble_range"].to_numpy(), self.pipeline.rules.settings.attack.open_ended_from
        examples, which = distinct([fumble, first_die, which_spans], len(self))
        dice = [
            Dice(open_from, int(fumble[row]), spans[which_spans[row]], first_dice[first_die[row]]) for row in examples
        ]
        return dice, which

    def _first_dice(self) -> tuple[list[tuple[float, ...] | None], Ints]:
        """List the different first dice, from the plain d100 on, and which of them each case has."""
        found: list[tuple[float, ...] | None] = [None]
        which = np.zeros(len(self), dtype=np.int64)
        # The last rule that applies wins.
        for die in reversed(self.pipeline.dice):
            applies = self.frame.with_columns(applies=die.applies)["applies"].to_numpy()
            rows = np.flatnonzero(applies & (which == 0))
            if not len(rows):
                continue
            examples, kind = distinct((self.frame[name].gather(rows) for name in sorted(die.reads)), len(rows))
            faces = die.faces(self.frame[rows[examples]])
            chances = np.zeros((len(examples), SIDES + 1))
            np.add.at(chances, (faces["row"].to_numpy(), faces["face"].to_numpy()), faces["p"].to_numpy())
            different, same_as = distinct_rows(chances.view(np.int64))
            which[rows] = len(found) + same_as[kind]
            found += map(tuple, chances[different].tolist())
        return found, which
