"""Hold an attack table as arrays, wherever it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from rmlab.core.tables.cells import Cell

ARMOR_TYPES = range(1, 21)
GROUP_SIZE = 4
TOP = 150

Source = Literal["model", "stand-in", "yours"]
Span = tuple[int, int]
Row = Sequence[Cell]
Properties = tuple[tuple[str, Any], ...]


@dataclass(frozen=True, eq=False)
class Table:
    """An attack table: twenty columns of cells, one for each armor type.

    The arrays are indexed by AT - 1 and then by row. Rows 1 to `TOP` are the totals, row 0 is the miss that lies below
    the table, and the unmodified rows follow `TOP` in the order of `unmodified`.

    `weapon` has the settings that a user's table gives its weapon. They are borrowed if they are not in its own file.
    """

    name: str
    source: Source
    lowest: int
    highest: int
    unmodified: tuple[Span, ...]
    splits: tuple[tuple[str, tuple[str, ...]], ...]
    criticals: tuple[str, ...] = field(repr=False)
    hits: NDArray[np.int32] = field(repr=False)
    critical_index: NDArray[np.int32] = field(repr=False)
    note: str = ""
    weapon: Properties = ()
    weapon_is_borrowed: bool = False

    @classmethod
    def from_rows(
        cls,
        name: str,
        source: Source,
        rows: Mapping[int, Row],
        unmodified: Mapping[Span, Row],
        splits: Mapping[str, Sequence[str]],
        note: str = "",
    ) -> Self:
        """Build a table from an unbroken run of totals, each with its cells for AT 1 to 20."""
        lowest, highest = min(rows), max(rows)
        miss = [Cell()] * len(ARMOR_TYPES)
        spans = tuple(sorted(unmodified))
        lines = [rows.get(min(total, highest), miss) for total in range(TOP + 1)] + [unmodified[s] for s in spans]
        criticals = tuple(sorted({cell.critical for line in lines for cell in line}))
        place = {critical: index for index, critical in enumerate(criticals)}
        hits = _by_column([[cell.hits for cell in line] for line in lines])
        critical_index = _by_column([[place[cell.critical] for cell in line] for line in lines])
        own_splits = tuple((letter, tuple(sorted(parts, reverse=True))) for letter, parts in sorted(splits.items()))
        return cls(name, source, lowest, highest, spans, own_splits, criticals, hits, critical_index, note)

    def cell(self, at: int, row: int) -> Cell:
        return Cell(int(self.hits[at - 1, row]), self.criticals[self.critical_index[at - 1, row]])

    def unmodified_row(self, die: int) -> int | None:
        """Find the row that this first die reads by itself, if there is one."""
        return next((TOP + 1 + i for i, (low, high) in enumerate(self.unmodified) if low <= die <= high), None)

    @cached_property
    def _content(self) -> tuple[object, ...]:
        arrays = self.hits.tobytes(), self.critical_index.tobytes()
        return (
            self.source,
            self.lowest,
            self.highest,
            self.unmodified,
            self.splits,
            self.criticals,
            self.weapon,
            *arrays,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)


def _by_column(lines: list[list[int]]) -> NDArray[np.int32]:
    array = np.ascontiguousarray(np.array(lines, dtype=np.int32).T)
    array.flags.writeable = False
    return array
