"""Write tables as files that read back the same.

`encode` writes an attack table as our CSV, or through `printing` or `foundry`. `critical` writes a table of criticals.
"""

import csv
import io
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from rmlab.core.tables.model import ARMOR_TYPES, TOP, Table
from rmlab.errors import InputError
from rmlab.files.tables.checks import check
from rmlab.files.tables.draft import FORMAT, Draft, TypedRow
from rmlab.files.tables.notation import label_of
from rmlab.files.tables.weapon import as_text
from rmlab.files.tables.writers.foundry import encode_foundry

# A spreadsheet turns a range that starts with a month's number into a date, so in CSV those totals get a row each.
_MONTHS = 12


def typed_rows(table: Table, *, single_up_to: int = _MONTHS) -> list[TypedRow]:
    """List the unmodified rows, and then the rest from the top down. Above `single_up_to`, equal neighbours are one range."""

    def cells(row: int) -> list[str]:
        return [str(table.cell(at, row)) for at in ARMOR_TYPES]

    rows = [
        TypedRow("", label_of(span, True), cells(TOP + 1 + index), True) for index, span in enumerate(table.unmodified)
    ][::-1]
    for (_, line), run in groupby(
        range(table.highest, table.lowest - 1, -1), lambda total: (min(total, single_up_to + 1), cells(total))
    ):
        totals = list(run)
        rows.append(TypedRow("", label_of((totals[-1], totals[0])), line))
    return rows


def encode(table: Table, suffix: str, keeps: Iterable[str] = (), stem: str = "") -> bytes:
    """Write a table as a file. Whatever the checks would say of it is marked as kept, so that it loads with no complaint.

    `stem` is the rest of the file's name, which for Foundry may ask for one of an attack's sizes.
    """
    if suffix.lower() not in (".csv", ".xlsx", ".json"):
        raise InputError(f"a table cannot be written as {suffix or 'a file with no ending'}; use .csv, .xlsx or .json")
    rows = typed_rows(table, single_up_to=0) if suffix.lower() == ".xlsx" else typed_rows(table)
    doubts = check(Draft(Path(), table.name, rows)).errors
    kept = sorted({*keeps, *(finding.key for finding in doubts if finding.key)})
    if suffix.lower() == ".json":
        return encode_foundry(table, kept, stem)
    # A table that needs nothing of a later format stays readable for earlier releases.
    heading = [f"format {FORMAT if table.weapon else 1}", *map(str, reversed(ARMOR_TYPES))]
    foot = [
        *([f"split {letter}", *parts] for letter, parts in table.splits),
        *(["weapon", name, as_text(value)] for name, value in table.weapon),
        *(["keep", each] for each in kept),
    ]
    if suffix.lower() == ".csv":
        return as_csv([heading, *([row.label, *row.cells[::-1]] for row in rows), *foot])
    from rmlab.files.tables.writers.printing import encode_workbook  # xlsxwriter is slow to load.

    return encode_workbook(table, rows, [heading, *foot])


def as_csv(lines: list[list[str]]) -> bytes:
    """Write lines as CSV, with the short ones padded to the longest."""
    text, width = io.StringIO(), max(map(len, lines))
    csv.writer(text, lineterminator="\n").writerows(line + [""] * (width - len(line)) for line in lines)
    return text.getvalue().encode()
