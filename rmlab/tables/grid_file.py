"""Read our table layout: a grid like the book's page, saved as CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rmlab import limits
from rmlab.errors import InputError, listing, quote
from rmlab.files import read_text
from rmlab.tables.cells import TYPES, Cell, parse_cell
from rmlab.tables.model import ARMOR_TYPES, TOP, Row, Span, Table

_SEPARATORS = ",;\t|"
_HEADING = re.compile(r"(?:AT|TA)?[\s_-]*0?(\d\d?)(?:[.,]0+)?", re.IGNORECASE | re.ASCII)
_LABEL = re.compile(r"(UM)?(\d{1,4}|XX)(?:[.,]0+)?(?:(?:[-–—−]|TO)(\d{1,4}))?\+?(UM)?", re.ASCII)
_SPLIT = re.compile(r"SPLIT([F-J])")
_SPLIT_PART = re.compile(rf"[A-E][{''.join(TYPES)}]?")

Line = tuple[int, list[str]]


def read_grid_file(path: Path) -> Table:
    """The table in a file, named after the file."""
    reader = _Reader(path)
    for number, cells in _lines(path, read_text(path)):
        reader.take(number, cells)
    return reader.table()


def _lines(path: Path, text: str) -> list[Line]:
    """The lines from the heading on. The separator is the one under which a row has all twenty armor types."""
    fullest: set[int] = set()
    for separator in _SEPARATORS:
        lines = list(_split(text, separator))
        for index, (_, cells) in enumerate(lines):
            if _heading(cells):
                return lines[index:]
            if len(cells) > 5 and cells[0] and not _label(cells[0]):
                fullest = max(fullest, set(_armor_types(cells).values()), key=len)
    if fullest == set(range(1, 11)):
        raise InputError(f"{path} has ten armor types, as in Rolemaster Unified; rmlab needs RMSS's twenty")
    missing = sorted(set(ARMOR_TYPES) - fullest)
    cause = f"its heading lacks AT {listing(missing, 'and')}" if len(missing) < 10 else "it has no such row"
    if not missing:
        cause = "its heading has an armor type twice"
    raise InputError(f'{path} needs a heading with each armor type once, such as "roll,20,19,...,1"; {cause}')


def _split(text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells):
                yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error:
        return


def _armor_types(cells: list[str]) -> dict[int, int]:
    found = {place: int(match[1]) for place, cell in enumerate(cells) if (match := _HEADING.fullmatch(cell))}
    return {place: at for place, at in found.items() if at in ARMOR_TYPES}


def _heading(cells: list[str]) -> list[int] | None:
    """The position of each armor type's column, if this line is a heading."""
    found = _armor_types(cells) if len(cells) >= len(ARMOR_TYPES) else {}
    return sorted(found, key=found.__getitem__) if Counter(found.values()) == Counter(ARMOR_TYPES) else None


def _squeeze(text: str) -> str:
    return "".join(text.upper().split())


def _label(text: str) -> tuple[Span, bool] | None:
    """The totals of a row, and whether they are unmodified dice."""
    found = _LABEL.fullmatch(_squeeze(text))
    if not found or (found[2] == "XX" and not found[3]):
        return None
    low, high = sorted(1 if end == "XX" else int(end) for end in (found[2], found[3] or found[2]))
    return (low, high), bool(found[1] or found[4])


@dataclass
class _Reader:
    path: Path
    places: list[int] = field(default_factory=list)
    titled: set[int] = field(default_factory=set)
    rows: dict[int, Row] = field(default_factory=dict)
    unmodified: dict[Span, Row] = field(default_factory=dict)
    splits: dict[str, list[str]] = field(default_factory=dict)
    line_of: dict[tuple[bool, int], int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._parse = cache(parse_cell)

    def take(self, number: int, cells: list[str]) -> None:
        where = f"{self.path}, line {number}"
        typed = [cells[place] if place < len(cells) else "" for place in self.places]
        others = {place: cell for place, cell in enumerate(cells) if cell and place not in self.places}
        labels = {place: label for place, cell in others.items() if (label := _label(cell))}
        if not (self.places and labels) and (places := _heading(cells)):
            self.places, self.titled = places, {place for place, cell in enumerate(cells) if cell}
        elif split := next(filter(None, (_SPLIT.fullmatch(_squeeze(cell)) for cell in others.values())), None):
            self._take_split(where, split[1], [_squeeze(cell) for cell in cells if cell][1:])
        elif labels:
            # A spreadsheet's row numbers may stand further left, so the label is the one next to the cells.
            start = min(self.places)
            label_at = max((place for place in labels if place < start), default=min(labels))
            spilt = [c for p, c in others.items() if p > start and p not in self.titled and p != label_at]
            if any(self._parse(cell) and _label(cell) != labels[label_at] for cell in spilt):
                raise InputError(f"{where}: row {cells[label_at]} has more cells than the heading has armor types")
            span, unmodified = labels[label_at]
            unmodified = unmodified or any(_squeeze(cell) == "UM" for cell in others.values())
            self._take_row(number, cells[label_at], span, unmodified, typed)
        elif sum(self._parse(cell) is not None for cell in typed) > len(typed) // 4:
            raise InputError(
                f"{where}: {quote(next(iter(others.values()), ''))} is not a row label; use a total (150), a range "
                "(147-149) or an unmodified roll (UM 100). If a spreadsheet made a date of it, format the column as text"
            )

    def _take_split(self, where: str, letter: str, parts: list[str]) -> None:
        if letter in self.splits or not parts or not all(_SPLIT_PART.fullmatch(part) for part in parts):
            raise InputError(f'{where}: give the split of {letter} once, as criticals from A to E: "split F,EI,AC"')
        self.splits[letter] = parts

    def _take_row(self, number: int, label: str, span: Span, unmodified: bool, typed: list[str]) -> None:
        where = f"{self.path}, line {number}"
        most = 100 if unmodified else TOP
        if span[1] > most or span[1] < 1:
            raise InputError(f"{where}: row {label} is off the table; these rows run from 1 to {most}")
        row: list[Cell] = []
        for at, text in zip(ARMOR_TYPES, typed, strict=True):
            if (cell := self._parse(text)) is None:
                raise InputError(
                    f"{where}: the cell for AT {at} in row {label} is {quote(text) if text else 'empty'}; a cell is "
                    f'like 7, 12B or 12BS, with at most {limits.CELL_HITS:,} hits, and a miss is 0 or "-"'
                )
            row.append(cell)
        if unmodified and all(text.upper() == "F" for text in typed):
            return  # The fumble range belongs to the weapon.
        totals = range(max(span[0], 1), span[1] + 1)
        for total in totals:
            if (earlier := self.line_of.setdefault((unmodified, total), number)) != number:
                raise InputError(f"{where}: row {label} overlaps line {earlier}, which has {total} too; keep one")
        if unmodified:
            self.unmodified[totals[0], totals[-1]] = row
        else:
            self.rows.update(dict.fromkeys(totals, row))

    def table(self) -> Table:
        if not self.rows:
            raise InputError(f"{self.path} has no rows; each starts with a total (150) or a range (147-149)")
        if gaps := [total for total in range(min(self.rows), max(self.rows)) if total not in self.rows]:
            end = min(total for total in self.rows if total > gaps[0]) - 1
            missing = f"total {end}" if end == gaps[0] else f"totals {gaps[0]}-{end}"
            raise InputError(f"{self.path} has no row for {missing}; the rows must leave no gap")
        name = " ".join(self.path.stem.replace("_", " ").split())
        return Table.from_rows(name, "yours", self.rows, self.unmodified, self.splits)
