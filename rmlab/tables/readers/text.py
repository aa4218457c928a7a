"""A table in a text file: CSV with any common separator, or text pasted from a PDF."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from rmlab.files import read_text
from rmlab.tables.cells import parse_cell
from rmlab.tables.draft import Drafts, Finding
from rmlab.tables.labels import parse_label
from rmlab.tables.model import ARMOR_TYPES
from rmlab.tables.readers.critical import is_critical_heading, read_critical_lines
from rmlab.tables.readers.grid import Line, armor_types, find_heading, read_lines, why_no_heading

SEPARATORS = ",;\t|"
_BOOK_ORDER = ["roll", *map(str, reversed(ARMOR_TYPES))]


def read_delimited(path: Path) -> Drafts:
    """The separator is the one under which a line has all twenty armor types."""
    text, tried = read_text(path), []
    for separator in SEPARATORS:
        tried.append(lines := list(split(text, separator)))
        if any(find_heading(cells) for _, cells in lines):
            return read_lines(path, path.stem, lines)
        if any(is_critical_heading(cells) for _, cells in lines):
            return read_critical_lines(path, path.stem, lines)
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
    raise why_no_heading(
        str(path), chain(*tried, ((number, ["roll", *line.split()]) for number, line in enumerate(text.splitlines())))
    )


def split(text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error:
        return


def _pasted(text: str) -> Iterator[Line]:
    """Words with spaces between them. A page number or a line of prose is too short, or has too few cells, to be a row."""
    for number, line in enumerate(text.splitlines(), start=1):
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
