"""A table in a text file: CSV with any common separator, or text pasted from a PDF."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from rmlab import limits
from rmlab.core.tables.cells import parse_cell
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError, quote
from rmlab.files.disk import read_text
from rmlab.files.sheets.lines import Line, Sheet
from rmlab.files.tables.draft import Drafts, Finding
from rmlab.files.tables.labels import parse_label
from rmlab.files.tables.readers.critical import is_critical_heading, read_critical_lines
from rmlab.files.tables.readers.grid import armor_types, find_heading, in_one_piece, read_lines, why_no_heading

SEPARATORS = ",;\t|"
_BOOK_ORDER = ["roll", *map(str, reversed(ARMOR_TYPES))]


def read_delimited(path: Path) -> Drafts:
    """The separator is the one under which a line has all twenty armor types."""
    text, tried = read_sheet_text(path), []
    for separator in SEPARATORS:
        tried.append(sheet := split(text, separator))
        lines = in_one_piece(sheet.lines)
        if any(find_heading(cells) for _, cells in lines):
            sheet.check_whole(path)
            return read_lines(path, path.stem, lines)
        if any(is_critical_heading(cells) for _, cells in sheet.lines):
            sheet.check_whole(path)
            return read_critical_lines(path, path.stem, sheet.lines)
    pasted = list(_pasted(text))
    if any(find_heading(cells) for _, cells in pasted):
        return read_lines(path, path.stem, pasted)
    if _in_book_order(pasted):
        drafts = read_lines(path, path.stem, [(0, _BOOK_ORDER), *pasted])
        drafts[0].findings.append(
            Finding(
                "note", path, drafts[0].name, "it has no heading, so it is read from AT 20 down to 1, as in the book"
            )
        )
        return drafts
    check_readable(path, text, tried)
    words = ((number, ["roll", *line.split()]) for number, line in enumerate(text.splitlines()))
    raise why_no_heading(str(path), chain(*(sheet.lines for sheet in tried), words))


def read_sheet_text(path: Path) -> str:
    text = read_text(path)
    if (count := len(text.splitlines())) > limits.TEXT_LINES:
        raise InputError(f"{path} has {count:,} lines; the limit is {limits.TEXT_LINES:,}")
    return text


def check_readable(path: Path, text: str, tried: list[Sheet]) -> None:
    """Say why no heading is found, if the file is not text, or has a fault under its likeliest separator."""
    if "\0" in text or text.startswith("%PDF"):
        raise InputError(f"{path} is not text that can be read; open it in a spreadsheet, and save it as xlsx or CSV")
    if path.suffix.lower() != ".txt":  # In prose, a quote may run over many lines.
        max(tried, key=lambda sheet: text.count(sheet.separator)).check_whole(path)


def split(text: str, separator: str) -> Sheet:
    """The lines of cells, as far as a quote that is not closed."""
    # With a blank line at the end, a quote that is left open on the last line runs on as any other does.
    typed = [*io.StringIO(text, newline=None), "\n"]
    reader = csv.reader(typed, delimiter=separator, skipinitialspace=True)
    lines: list[Line] = []
    start = 0
    # The reader raises an error at a cell of over 131,072 characters.
    with suppress(csv.Error):
        for cells in reader:
            width = len(lines[-1][1]) if lines else 0
            suspect = reader.line_num > start + 1 or (len(cells) < width and '"' in typed[start])
            if suspect and _has_stray_quote(typed[start : reader.line_num], separator, width):
                break
            if any(stripped := [cell.strip() for cell in cells]):
                lines.append((start + 1, stripped))
            start = reader.line_num
    if start == len(typed):
        return Sheet(lines, separator=separator)
    problem = (
        "opens a quote that it does not close; close it or remove it"
        if '"' in typed[start]
        else "has a cell that is too long"
    )
    return Sheet(lines, separator=separator, fault=f"line {start + 1}: {quote(typed[start].strip())} {problem}")


def _has_stray_quote(typed: list[str], separator: str, width: int) -> bool:
    """Whether a quote has swallowed cells or rows. `typed` has the lines of one row, and `width` is the row's above."""
    try:
        list(csv.reader(typed, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray quote may close the first. Then the first line and the last are each a whole row.
    return len(typed) > 1 and width > 1 and min(typed[0].count(separator), typed[-1].count(separator)) >= width - 1


def _pasted(text: str) -> Iterator[Line]:
    """Words with spaces between them. A page number or a line of prose is too short, or has too few cells, to be a row."""
    for number, line in enumerate(text.splitlines(), start=1):
        line = re.sub(r"^\s*(\d\S*)\s+UM\b", r"UM \1", line, flags=re.IGNORECASE)
        words = re.sub(r"\b(UM|AT)\s+(?=\d)", r"\1", line, flags=re.IGNORECASE).split()
        words = [word for word in words if word.upper() != "UM"]
        types = list(armor_types(words).values())
        if sorted(types) == list(ARMOR_TYPES) and (len(words) == len(types) or not parse_label(words[0])):
            yield number, ["roll", *map(str, types)]
        elif sum(parse_cell(word) is not None for word in words) >= len(ARMOR_TYPES) // 2:
            repeated = (
                len(words) > 2
                and words[-1].upper().removeprefix("UM") == words[0].upper().removeprefix("UM")
                and (len(words) != 21 or not words[0].isdigit() or int(words[0]) > 60)
            )
            yield number, words[:-1] if repeated else words


def _in_book_order(lines: list[Line]) -> bool:
    """With no heading the order is known only if the left end, as AT 20, clearly does fewer hits at the top."""
    rows = [
        (label[0], cells) for _, cells in lines if len(cells) == len(_BOOK_ORDER) and (label := parse_label(cells[0]))
    ]
    if not rows:
        return False
    _, top = max(rows)
    left, right = parse_cell(top[1]), parse_cell(top[-1])
    return left is not None and right is not None and left.hits < right.hits
