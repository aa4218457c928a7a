"""Read totals in the attack tables, for each case. A case is all that an attack's result depends on, besides its total."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Ints, distinct, distinct_rows
from rmlab.core.engine.pipeline.dice import SIDES, Dice
from rmlab.core.engine.pipeline.lookup import cached_lookup
from rmlab.core.engine.pipeline.runner import LogEntry, Pipeline
from rmlab.core.rules.stages import Stage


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
        self.lookup = lookup = cached_lookup(weapons, rules.arsenal, rules.settings.attack, rules.settings.criticals)
        columns_before = frame["at"].to_numpy() - 1
        self.first_cell = lookup.first_cell[self.weapon] + lookup.column_length[self.weapon] * columns_before
        self.lowest_total = lookup.lowest_total[self.weapon]
        self.highest_total = frame["highest_total"].to_numpy()
        self.first_set = lookup.first_set[self.weapon]
        # The different dice, and which of them each case has.
        self.dice, self.which_dice = self._dice()

    def __len__(self) -> int:
        return self.frame.height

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
