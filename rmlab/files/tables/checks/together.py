"""What shows only when tables are side by side: sizes of one table, two for one weapon, and copies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.model import ARMOR_TYPES, TOP, Table
from rmlab.files.tables.checks import Checked
from rmlab.files.tables.checks.columns import FINE_ROWS
from rmlab.files.tables.draft import ALL, COPY, Finding
from rmlab.names import key

# Copies are told by their upper rows, since the lowest are often relabelled.
_FROM = 60


def one_for_each_weapon(checked: Sequence[Checked]) -> list[Checked]:
    """The tables to use. Of a table's sizes that is the largest, and an error in any size stands against it."""
    by_name: dict[str, list[Checked]] = defaultdict(list)
    for each in checked:
        by_name[key(each.name)].append(each)
    chosen = []
    for same in by_name.values():
        largest, *rest = sorted(same, key=lambda each: -(4 if each.size is None else each.size))
        for other in rest:
            about = Finding(
                "error",
                other.file,
                other.name,
                f"it and {largest.file} are different tables of the same name; keep one of them",
            )
            sizes = other.size is not None and largest.size is not None and other.size < largest.size
            if other.criticals != largest.criticals or (
                other.table and largest.table and not _agrees(other.table, largest.table, part=sizes)
            ):
                other.settle(
                    replace(
                        about,
                        problem=f"it differs from {largest.file}, of which it should be the lower rows",
                        key="sizes",
                    )
                    if sizes
                    else about
                )
            largest.findings += other.findings
            largest.errors += other.errors
        chosen.append(largest)
    return chosen


def _agrees(table: Table, whole: Table, *, part: bool) -> bool:
    if not part:
        return table == whole
    return all(
        table.cell(at, total) == whole.cell(at, total) for at in ARMOR_TYPES for total in range(table.highest + 1)
    )


def find_copies(checked: Sequence[Checked], stored: Sequence[Checked] = ()) -> None:
    """Of tables that are the same, the original is one already `stored`, or else the one most like our model of it."""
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
            copy.settle(
                Finding(
                    "error",
                    copy.file,
                    copy.name,
                    f"it is a copy of the {original.name} table in {original.file}",
                    key=COPY,
                )
            )
            copy.keeps |= {COPY} if copy.keep else set()


def _distance(each: Checked) -> float:
    model = built_in(each.name)
    assert each.table is not None
    return float(np.abs(model.hits[:, : TOP + 1] - each.table.hits[:, : TOP + 1]).mean()) if model else float("inf")
