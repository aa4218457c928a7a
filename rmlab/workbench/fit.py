"""Fit curves to a table, so that a weapon can be designed from a user's own."""

from collections import Counter
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from rmlab.core.tables.cells import TYPES, Cell, is_tiny, severity
from rmlab.core.tables.curves import MOST_NUMBERS, Curve, TableCurves, UnmodifiedRow, hits_line, whole_hits
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE, TOP, Table

_TINY_STEPS = 5
_NUDGES = np.arange(-6, 7) / 10


@lru_cache(maxsize=16)
def fit_table(table: Table) -> TableCurves:
    """Find the curves that come closest to a table. Its top row is kept exactly, since breaking 150 reads it so often.

    It is cached, since the designer's sliders move the curves of one table again and again.
    """
    columns = [[table.cell(at, total) for total in range(1, table.highest + 1)] for at in ARMOR_TYPES]
    for column in columns:
        # A top cell with no critical above one that has is a slip in typing, and would wipe out the whole ladder.
        if len(column) > 1 and not column[-1].critical:
            column[-1] = Cell(column[-1].hits, column[-2].critical)
    groups = [columns[start : start + GROUP_SIZE] for start in range(0, len(columns), GROUP_SIZE)]
    return TableCurves(
        top=table.highest,
        top_types="".join(column[-1].critical[1:] or "-" for column in columns),
        mixes=tuple(_mix([cell for column in group for cell in column]) for group in groups),
        curves=tuple(_fit_column(column) for column in columns),
        unmodified=tuple(_fit_unmodified(table, index) for index in range(len(table.unmodified))),
    )


def _fit_column(cells: list[Cell]) -> Curve:
    """Fit one armor type's column: where its hits and each severity start, and how its hits rise."""
    top = len(cells)
    hits = np.array([cell.hits for cell in cells])
    first = int(np.argmax(hits > 0)) + 1 if hits.any() else top + 1

    # One ladder: Tiny A to E, then ordinary A to J. Starting each step as far below the top as it has cells keeps the
    # chance of reaching it right even where the column dips.
    rungs = np.array(
        [severity(c.critical) + (0 if is_tiny(c.critical) else _TINY_STEPS) if c.critical else 0 for c in cells]
    )
    rungs = np.minimum(rungs, rungs[-1])
    starts = [top + 1 - int((rungs >= rung).sum()) for rung in range(1, rungs[-1] + 1)]
    severities = starts[_TINY_STEPS:]
    tiny_steps = min(int(rungs[rungs <= _TINY_STEPS].max(initial=0)), MOST_NUMBERS - 4 - len(severities))
    return Curve(
        first=first,
        hits=_fit_hits(hits[first - 1 :], first),
        tiny=tuple(starts[:tiny_steps]),
        severities=tuple(severities),
    )


def _fit_hits(hits: NDArray[np.int64], first: int) -> tuple[float, float, int]:
    """Fit the first and middle hits by least squares, then take the nearby tenths that do best once hits are whole."""
    if not len(hits):
        return 0.0, 0.0, 0
    top, top_hits = first + len(hits) - 1, int(hits[-1])
    basis = np.column_stack([hits_line(first, top, (1, 0, 0)), hits_line(first, top, (0, 1, 0))])
    low, middle = np.linalg.lstsq(basis, hits - hits_line(first, top, (0, 0, top_hits)))[0].round(1)

    def misfit(points: tuple[float, float, int]) -> float:
        error = whole_hits(hits_line(first, top, points)) - hits
        # An attack's mean is a sum over a run of totals, so errors that pile up count as well as those in one cell.
        running = np.cumsum(error)
        return float(error @ error + (running @ running + running[-1] ** 2 * len(hits) / 2) / 50)

    nearby = [(round(float(low + a), 1), round(float(middle + b), 1), top_hits) for a, b in product(_NUDGES, _NUDGES)]
    return min(nearby, key=lambda points: (misfit(points), round(abs(points[0] - low) + abs(points[1] - middle), 1)))


def _mix(cells: list[Cell]) -> dict[str, float]:
    """Work out the share of each type among some cells' ordinary criticals."""
    counts = Counter(cell.critical[1] for cell in cells if len(cell.critical) == 2 and not is_tiny(cell.critical))
    shares = {TYPES[letter]: round(count / counts.total(), 2) for letter, count in counts.most_common()}
    return {name: share for name, share in shares.items() if share}


def _fit_unmodified(table: Table, index: int) -> UnmodifiedRow:
    """Fit an unmodified row as the top row, with its hits scaled and its severities shifted."""
    pairs = [(table.cell(at, table.highest), table.cell(at, TOP + 1 + index)) for at in ARMOR_TYPES]
    basis = np.array([[top.hits, 1.0] for top, _ in pairs])
    scale, extra = np.linalg.lstsq(basis, np.array([float(own.hits) for _, own in pairs]))[0].round(2).tolist()
    steps = np.median([severity(own.critical) - severity(top.critical) for top, own in pairs])
    return UnmodifiedRow(dice=table.unmodified[index], scale=scale, extra=extra, steps=int(steps))
