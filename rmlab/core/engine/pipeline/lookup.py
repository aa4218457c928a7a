"""Lay some weapons' tables end to end, so that one gather reads any of their cells."""

from functools import lru_cache

import numpy as np

from rmlab.core.engine.arrays import Ints, run_starts
from rmlab.core.engine.pipeline.dice import FACES
from rmlab.core.rules.rmss.attack import Attack
from rmlab.core.rules.rmss.criticals import Criticals
from rmlab.core.tables.arsenal import Arsenal
from rmlab.core.tables.cells import CELL_CRITICALS, CRITICALS
from rmlab.core.tables.model import Table

NO_CRITICAL = -1

Splits = tuple[tuple[str, tuple[str, ...]], ...]


class Lookup:
    """The attack tables of some weapons, as flat arrays. Those by weapon are in the order of `weapons`.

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
cached_lookup = lru_cache(maxsize=16)(Lookup)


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
