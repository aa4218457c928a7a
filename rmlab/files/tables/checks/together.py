"""Check what shows only when tables are side by side: sizes of one table, two for one weapon, and copies."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.model import ARMOR_TYPES, TOP, Table
from rmlab.errors import InputError
from rmlab.files.tables.checks.columns import FINE_ROWS
from rmlab.files.tables.findings import ALL, COPY, Checked
from rmlab.names import key

# Copies are told by their upper rows, since the lowest are often relabelled.
_FROM = 60


def check_together(checked: Sequence[Checked], stored: Sequence[Checked]) -> list[Checked]:
    """Check some tables against each other and against those that are `stored`. Return one for each name."""
    by_name: dict[str, list[Checked]] = defaultdict(list)
    for each in checked:
        by_name[key(each.name)].append(each)
    chosen = [_largest(same) for same in by_name.values()]
    _find_copies(chosen, [old for old in stored if all(old.name != new.name for new in chosen)])
    return chosen


def _largest(same: list[Checked]) -> Checked:
    """Choose the largest size among the tables of one name. An error in any of the others stands against it."""
    largest, *rest = sorted(same, key=lambda each: -(4 if each.size is None else each.size))
    for other in rest:
        is_smaller = other.size is not None and largest.size is not None and other.size < largest.size
        differs = other.criticals != largest.criticals or (
            other.table and largest.table and not _agrees(other.table, largest.table, part=is_smaller)
        )
        if differs and is_smaller:
            problem = InputError("it differs from ", largest.file, ", of which it should be the lower rows")
            other.report(problem, key="sizes")
        elif differs:
            other.report(
                InputError("it and ", largest.file, " are different tables of the same name; keep one of them")
            )
        largest.findings += other.findings
        largest.errors += other.errors
    return largest


def _agrees(table: Table, whole: Table, *, part: bool) -> bool:
    """Tell whether a table is the same as another, or with `part`, the same as its lower rows."""
    if not part:
        return table == whole
    return all(
        table.cell(at, total) == whole.cell(at, total) for at in ARMOR_TYPES for total in range(table.highest + 1)
    )


def _find_copies(checked: Sequence[Checked], stored: Sequence[Checked]) -> None:
    """Report each table that is a copy of another.

    The original is one already `stored`, or else the one most like our model of it.
    """
    alike: dict[tuple[object, ...], list[Checked]] = defaultdict(list)
    for each in [*stored, *checked]:
        if (
            each.table
            and not each.keeps & {ALL, COPY}
            and np.diff(each.table.hits[:, _FROM : TOP + 1]).any(axis=0).sum() >= FINE_ROWS
        ):
            letters = np.array(each.table.criticals, dtype="S2")[each.table.critical_index[:, _FROM : TOP + 1]]
            alike[each.table.hits[:, _FROM : TOP + 1].tobytes(), letters.tobytes()].append(each)
    for same in (same for same in alike.values() if len(same) > 1):
        original, *copies = sorted(same, key=lambda each: (not any(each is old for old in stored), _distance(each)))
        for copy in copies:
            copy.report(InputError(f"it is a copy of the {original.name} table in ", original.file), key=COPY)
            copy.keeps |= {COPY} if copy.keep else set()


def _distance(each: Checked) -> float:
    """Measure how far a table's hits are from our model of it."""
    model = built_in(each.name)
    assert each.table is not None
    return float(np.abs(model.hits[:, : TOP + 1] - each.table.hits[:, : TOP + 1]).mean()) if model else float("inf")
