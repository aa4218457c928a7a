"""Describe a table's column as a curve of at most sixteen numbers, and draw a whole table from twenty of them."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, model_validator

from rmlab.core.tables.cells import LETTERS, SEVERITIES, TINY, Cell, is_tiny, severity
from rmlab.core.tables.model import GROUP_SIZE, Row, Source, Span, Table

MOST_NUMBERS = 16


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Curve(_Frozen):
    """One armor type's column.

    Hits run in two straight lines through `hits`: at the total `first`, midway, and at the top of the table. `tiny` and
    `severities` are the totals at which each Tiny and each ordinary critical starts, from A up. A severity that the
    column skips starts where the next one does.
    """

    first: int
    hits: tuple[float, float, int]
    tiny: tuple[int, ...] = ()
    severities: tuple[int, ...] = ()

    @model_validator(mode="after")
    def _is_small(self) -> Self:
        if 1 + len(self.hits) + len(self.tiny) + len(self.severities) > MOST_NUMBERS:
            raise ValueError(f"a curve has at most {MOST_NUMBERS} numbers")
        return self


class UnmodifiedRow(_Frozen):
    """An unmodified row as a step up from the top row: its hits × `scale` + `extra`, and `steps` more severe."""

    dice: Span
    scale: float
    extra: float
    steps: int


class TableCurves(_Frozen):
    """All that describes a built-in table.

    `mixes` holds the share of each type of ordinary critical for the five armor groups, and `top_types` the type letter
    of the top cell for each armor type.
    """

    top: int
    top_types: str
    mixes: tuple[dict[str, float], ...]
    curves: tuple[Curve, ...]
    unmodified: tuple[UnmodifiedRow, ...] = ()


def hits_line(first: int, top: int, hits: tuple[float, float, float]) -> NDArray[np.float64]:
    """Interpolate the unrounded hits for each total from `first` to `top`."""
    return np.interp(np.arange(first, top + 1), [first, (first + top) / 2, top], hits)


def whole_hits(line: NDArray[np.float64]) -> NDArray[np.int64]:
    # The margin makes an exact half round up on every processor.
    return np.maximum(np.floor(line + 0.5 + 1e-9), 1).astype(np.int64)


def draw(name: str, source: Source, shape: TableCurves, splits: Mapping[str, list[str]], note: str = "") -> Table:
    """Draw the table that the curves describe."""
    columns = [
        _column(curve, shape.top, shape.mixes[index // GROUP_SIZE], shape.top_types[index])
        for index, curve in enumerate(shape.curves)
    ]
    rows: dict[int, Row] = dict(enumerate(zip(*columns, strict=True), start=1))
    unmodified = {row.dice: [_step_up(cell, row) for cell in rows[shape.top]] for row in shape.unmodified}
    return Table.from_rows(name, source, rows, unmodified, splits, note)


def _column(curve: Curve, top: int, mix: Mapping[str, float], top_type: str) -> list[Cell]:
    """Draw one armor type's cells, for the totals from 1 to `top`."""
    hits = [0] * (curve.first - 1) + whole_hits(hits_line(curve.first, top, curve.hits)).tolist()
    totals = np.arange(1, top + 1)
    ordinary = np.searchsorted(curve.severities, totals, side="right").tolist()
    tiny = np.searchsorted(curve.tiny, totals, side="right").tolist()
    types = _cycle(mix)
    cells = []
    for total, amount, step, tiny_step in zip(range(1, top + 1), hits, ordinary, tiny, strict=True):
        if step:
            critical = SEVERITIES[step - 1] + (top_type.strip("-") if total == top else next(types))
        else:
            critical = SEVERITIES[tiny_step - 1] + TINY if tiny_step else ""
        cells.append(Cell(amount, critical))
    return cells


def _cycle(mix: Mapping[str, float]) -> Iterator[str]:
    """Deal out type letters, each as often as its share and evenly spread. With no mix, the weapon gives the type."""
    owed = dict.fromkeys(mix, 0.0)
    while mix:
        for name, share in mix.items():
            owed[name] += share
        due = max(owed, key=owed.__getitem__)
        owed[due] -= sum(mix.values())
        yield LETTERS[due]
    while True:
        yield ""


def _step_up(top: Cell, row: UnmodifiedRow) -> Cell:
    """Make an unmodified row's cell from the top cell of its column."""
    step = min(severity(top.critical) + row.steps, 5 if is_tiny(top.critical) else len(SEVERITIES))
    critical = SEVERITIES[step - 1] + top.critical[1:] if step > 0 else ""
    return Cell(max(int(top.hits * row.scale + row.extra + 0.5), 0), critical)
