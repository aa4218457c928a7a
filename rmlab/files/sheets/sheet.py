"""A plain spreadsheet with one record in each row, as for fighters and scenarios."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rmlab import limits
from rmlab.errors import InputError, listing, quote
from rmlab.files.sheets.lines import Line, Sheet, Spanned, column_letters, is_failed, why_failed
from rmlab.files.tables.readers.text import SEPARATORS, check_readable, read_sheet_text, split
from rmlab.files.tables.readers.workbook import sheets, why_hidden

_SHORTEST_REMARK = 25

# The name of the column that a heading stands for, if it is one of ours.
Meaning = Callable[[str], str | None]


@dataclass
class Records:
    """A heading and the records under it. A column is known by its index in `titles`."""

    path: Path
    sheet: Sheet
    line: int
    titles: list[str]
    records: list[Line] = field(default_factory=list)

    def cells(self, column: int) -> list[str]:
        """A cell that was merged into a column with no heading only made its neighbour wider."""
        cells = [cells[column] if column < len(cells) else "" for _, cells in self.records]
        return cells if self.titles[column] else ["" if isinstance(cell, Spanned) else cell for cell in cells]

    def place(self, row: int | None = None) -> str:
        """Where a record is, or the heading."""
        return f"{self.path}, {self.sheet.noun} {self.line if row is None else self.records[row][0]}"

    def refuse(self, problem: str | InputError, column: int, row: int | None = None) -> InputError:
        """An error about one cell of a record, or of the heading."""
        under = f", under {quote(self.titles[column])}" if row is not None else ""
        return InputError(problem, f" (column {column_letters(column)}{under})").within(self.place(row))

    def refuse_empty(self, name: str, accepts: str, column: int, row: int) -> InputError:
        """An error about a record that lacks a needed value. It may be no record at all, so the line is quoted."""
        line = quote(", ".join(filter(None, self.records[row][1])))
        return self.refuse(f"{name} is empty in the row {line}; it must be {accepts}", column, row)


def read_blocks(path: Path, meaning: Meaning, needed: set[str], most: int) -> tuple[list[Records], list[str]]:
    """The records of every visible sheet, and the names of the sheets that are passed over.

    A heading is a line whose cells mean all the `needed` columns. `most` limits the records.
    """
    meaning = cache(meaning)

    def is_heading(cells: list[str]) -> bool:
        return needed <= set(map(meaning, cells))

    is_workbook = path.suffix.lower() in (".xlsx", ".ods")
    tried = sheets(path) if is_workbook else _split_text(path, is_heading)
    headed = [sheet for sheet in tried if any(is_heading(cells) for _, cells in sheet.lines)]
    if not (used := [sheet for sheet in headed if not sheet.hidden]):
        if headed:
            raise InputError(f"{path}: {why_hidden([sheet.name for sheet in headed])}")
        raise _why_no_heading(path, tried, meaning, needed)
    blocks = [block for sheet in used for block in _blocks(path, sheet, is_heading) if block.records]
    if not blocks:
        raise InputError(f"{path} has a heading, but no rows under it")
    _check_size(path, blocks, most)

    used_names = {sheet.name for sheet in used}
    unused = [sheet for sheet in tried if sheet.name not in used_names and sheet.lines]
    known = set(map(meaning, blocks[0].titles)) - {None}
    for sheet in unused:
        # A list of weapons shares a column or two with the records; a sheet that shares most of them holds more records.
        alike = (line for line in sheet.lines if len(known & set(map(meaning, line[1]))) > max(len(known) // 2, 1))
        if not sheet.hidden and (line := next(alike, None)):
            raise _lacks(path, sheet, line, meaning, needed)
    return blocks, [sheet.name for sheet in unused]


def _split_text(path: Path, is_heading: Callable[[list[str]], bool]) -> list[Sheet]:
    """The text under the separator that gives it a heading, or else under each of them."""
    text, tried = read_sheet_text(path), []
    for separator in SEPARATORS:
        sheet = split(text, separator)
        if any(is_heading(cells) for _, cells in sheet.lines):
            sheet.check_whole(path)
            return [sheet]
        tried.append(sheet)
    check_readable(path, text, tried)
    return tried


def _why_no_heading(path: Path, tried: list[Sheet], meaning: Meaning, needed: set[str]) -> InputError:
    for sheet in tried:
        for line in sheet.lines:
            if not sheet.hidden and len(set(map(meaning, line[1])) - {None}) > 1:
                return _lacks(path, sheet, line, meaning, needed)
    return InputError(f"{path} needs a heading with the columns {listing(sorted(needed), 'and')}")


def _lacks(path: Path, sheet: Sheet, line: Line, meaning: Meaning, needed: set[str]) -> InputError:
    number, cells = line
    missing = listing(map(quote, sorted(needed - set(map(meaning, cells)))))
    advice = ", or hide the sheet if it is not to be read" if sheet.name else ""
    return InputError(
        f"{path}, {sheet.noun} {number}: the heading {quote(', '.join(filter(None, cells)))} has no {missing}; "
        f"it needs the columns {listing(sorted(needed), 'and')}{advice}"
    )


def _blocks(path: Path, sheet: Sheet, is_heading: Callable[[list[str]], bool]) -> list[Records]:
    blocks: list[Records] = []
    for number, cells in sheet.lines:
        if is_heading(cells):
            titles = ["" if isinstance(cell, Spanned) else cell for cell in cells]
            if not blocks or titles != blocks[-1].titles:
                blocks.append(Records(path, sheet, number, titles))
        elif blocks and not _is_remark(cells):
            if extra := next(filter(None, cells[len(blocks[-1].titles) :]), None):
                raise InputError(
                    f"{path}, {sheet.noun} {number} has more cells than the heading, from {quote(extra)} on; "
                    "put text with commas in quotes"
                )
            blocks[-1].records.append((number, cells))
    for block in blocks:
        # A workbook pads its lines, and so may a text file.
        width = max(_width(cells) for _, cells in [(block.line, block.titles), *block.records])
        del block.titles[width:]
        for column, title in enumerate(block.titles):
            if is_failed(title):
                raise block.refuse(why_failed(title), column)
    return blocks


def _width(cells: list[str]) -> int:
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1]), 0)


def _is_remark(cells: list[str]) -> bool:
    """A sentence on a line of its own. A record that was typed with another separator is none."""
    text, *others = filter(None, cells)
    if others or is_failed(text) or (len(text) < _SHORTEST_REMARK and not text.startswith("#")):
        return False
    return text.startswith("#") or not any(part.isdigit() for mark in SEPARATORS for part in text.split(mark))


def _check_size(path: Path, blocks: list[Records], most: int) -> None:
    rows = sum(len(block.records) for block in blocks)
    columns = max(len({title for block in blocks for title in block.titles}), *(len(block.titles) for block in blocks))
    for count, limit, what in (
        (rows, most, "rows"),
        (columns, limits.SHEET_COLUMNS, "columns"),
        (rows * columns, limits.WORKBOOK_CELLS, "cells"),
        (len(blocks), limits.SHEET_HEADINGS, "headings"),
    ):
        if count > limit:
            raise InputError(f"{path} has {count:,} {what}; the limit is {limit:,}")
