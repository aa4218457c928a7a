"""Read from a workbook's XML what fastexcel does not pass on: errors, percentages, merged ranges and sizes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from rmlab import limits
from rmlab.files.places import error_about
from rmlab.files.sheets.lines import Unstored, is_failed

# The rows and columns of a spreadsheet's own sheet. fastexcel drops what lies past them.
_HEIGHT, _WIDTH = 1_048_576, 16_384

# A row and a column, both from 0.
CellPlace = tuple[int, int]

_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)


@dataclass
class Markup:
    """What the XML says of one sheet. `shown` has the text of each cell that fastexcel reads as something else."""

    shown: dict[CellPlace, str] = field(default_factory=dict)
    merged: list[tuple[range, range]] = field(default_factory=list)
    height: int = 0
    width: int = 0


class Survey:
    """One pass over a workbook's XML, which leaves the markup of each sheet in `sheets`, by name.

    fastexcel lays each sheet out in full, so one far-off cell or one much-repeated text in a small file could take all
    the memory. Such a workbook is refused here, before it is read.
    """

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.sheets: dict[str, Markup] = {}
        self._path, self._archive = path, archive
        self._parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        self._cells = self._letters = 0
        self._check_bytes(sum(entry.file_size for entry in archive.infolist()))
        if "content.xml" in self._parts:
            self._read_ods()
        else:
            self._read_xlsx()

    def _check_bytes(self, count: int) -> None:
        if count > limits.WORKBOOK_BYTES:
            raise error_about(self._path, f"unpacks to over {limits.WORKBOOK_BYTES:,} bytes, the limit for a workbook")

    def _check_cells(self, count: int) -> None:
        if count > limits.WORKBOOK_CELLS:
            raise error_about(
                self._path,
                f"spreads over more than {limits.WORKBOOK_CELLS:,} cells, the limit; "
                "clear what lies far from the tables",
            )

    def _grow(self, sheet: Markup, height: int, width: int, letters: int) -> None:
        """Stretch a sheet to hold a cell of so many letters, and refuse a workbook that passes a limit."""
        self._letters += letters
        self._check_bytes(self._letters)
        if height > sheet.height or width > sheet.width:
            sheet.height, sheet.width = max(sheet.height, height), max(sheet.width, width)
            self._check_cells(self._cells + sheet.height * sheet.width)
            if height > _HEIGHT or width > _WIDTH:
                raise error_about(self._path, f"has a sheet past the limit of {_HEIGHT:,} rows and {_WIDTH:,} columns")

    def _finish(self, name: str, sheet: Markup) -> None:
        """Keep a sheet that has been read, with its merged ranges cut to the part that is filled."""
        sheet.merged = [
            (range(rows.start, min(rows.stop, sheet.height)), range(columns.start, min(columns.stop, sheet.width)))
            for rows, columns in sheet.merged
            if rows.start < sheet.height and columns.start < sheet.width
        ]
        self._cells += max(sheet.height * sheet.width, sum(len(rows) * len(columns) for rows, columns in sheet.merged))
        self._check_cells(self._cells)
        self.sheets[name] = sheet
        if len(self.sheets) > limits.SHEETS:
            raise error_about(self._path, f"has more than {limits.SHEETS:,} sheets, the limit")

    def _whole(self, part: str) -> Element:
        """Parse one part of the archive. A missing part is an empty element."""
        return fromstring(self._archive.read(self._parts[part]) if part in self._parts else "<none/>")

    def _stream(self, part: str, *tags: str) -> Iterator[tuple[str, Element]]:
        """Yield the elements with some tags, whatever their namespace. Each is emptied once it has been used."""
        with self._archive.open(self._parts[part]) as file:
            for _, element in iterparse(file):
                if (tag := element.tag.rpartition("}")[2]) in tags:
                    yield tag, element
                    element.clear()

    def _read_xlsx(self) -> None:
        """Survey each sheet of an xlsx workbook, apart from those that are charts."""
        book = self._whole("xl/workbook.xml")
        targets = {link.get("Id"): link.get("Target", "") for link in self._whole("xl/_rels/workbook.xml.rels")}
        lengths = [len("".join(text.itertext())) for text in self._whole("xl/sharedstrings.xml")]
        percent = _percent_styles(self._whole("xl/styles.xml"))
        # A program that cannot calculate stores 0 for each formula, and asks the spreadsheet to work them all out.
        unworked = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
        for entry in book.iterfind("{*}sheets/{*}sheet"):
            target = next(targets[value] for name, value in entry.items() if name.endswith("}id"))
            part = "xl/" + target.lower().removeprefix("/").removeprefix("xl/")
            if not part.startswith("xl/chartsheets/"):
                self._finish(entry.attrib["name"], self._xlsx_sheet(part, lengths, percent, unworked))

    def _xlsx_sheet(self, part: str, lengths: list[int], percent: set[str], unworked: bool) -> Markup:
        """Survey one sheet. `lengths` are those of the shared texts, and `percent` the styles of percentages."""
        sheet, row = Markup(), -1
        for tag, element in self._stream(part, "row", "mergeCell"):
            if tag == "mergeCell":
                corners = [_place(corner) for corner in element.attrib["ref"].split(":")]
                (top, left), (bottom, right) = corners[0], corners[-1]
                sheet.merged.append((range(top, bottom + 1), range(left, right + 1)))
                continue
            space = element.tag.removesuffix("row")
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                row, column = _place(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
                if len(cell) == 0:
                    continue
                kind, value, formula = cell.get("t", "n"), cell.findtext(f"{space}v"), cell.findtext(f"{space}f")
                self._grow(sheet, row + 1, column + 1, lengths[int(value)] if kind == "s" and value else 0)
                unstored = value is None or (value == "" and kind != "str") or (value == "0" and unworked)
                if formula is not None and kind != "inlineStr" and unstored:
                    sheet.shown[row, column] = Unstored(f"={formula}")
                elif value and kind == "e":
                    sheet.shown[row, column] = value
                elif value and kind == "n" and cell.get("s", "0") in percent:
                    sheet.shown[row, column] = _as_percentage(value)
        return sheet

    def _read_ods(self) -> None:
        """Survey each sheet of an ods workbook, where one element may stand for many rows or columns."""
        sheet, row = Markup(), 0
        for tag, element in self._stream("content.xml", "table-row", "table"):
            if tag == "table":
                self._finish(element.get(f"{_TABLE}name", ""), sheet)
                sheet, row = Markup(), 0
                continue
            rows, column = range(row, row + _count(element, "rows-repeated")), 0
            for cell in element:
                columns = range(column, column + _count(cell, "columns-repeated"))
                self._ods_cell(sheet, cell, rows, columns)
                column = columns.stop
            row = rows.stop

    def _ods_cell(self, sheet: Markup, cell: Element, rows: range, columns: range) -> None:
        """Survey one element, which stands for the same cell in each of some rows and columns."""
        kind, formula = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_TABLE}formula")
        paragraphs = ["".join(paragraph.itertext()) for paragraph in cell.findall(f"{_TEXT}p")]
        if not (kind or formula or paragraphs):
            return
        text = "\n".join(paragraphs)
        spaces = sum(int(run.get(f"{_TEXT}c", 1)) for run in cell.iter(f"{_TEXT}s"))
        letters = len(text) + spaces + len(cell.get(f"{_OFFICE}string-value", ""))
        self._grow(sheet, rows.stop, columns.stop, letters * len(rows) * len(columns))
        if (span := (_count(cell, "rows-spanned"), _count(cell, "columns-spanned"))) != (1, 1):
            sheet.merged += [(range(top, top + span[0]), range(columns[0], columns[0] + span[1])) for top in rows]
        if formula and not kind and not paragraphs:
            text = Unstored(formula.removeprefix("of:"))
        elif kind == "percentage":
            text = _as_percentage(cell.attrib[f"{_OFFICE}value"])
        elif kind and not is_failed(text):
            return
        sheet.shown |= dict.fromkeys(product(rows, columns), text)


def _count(element: Element, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)


def _percent_styles(styles: Element) -> set[str]:
    """Find the numbers of the styles that show a value as a percentage."""
    formats = _BUILT_IN_PERCENT_FORMATS | {
        each.get("numFmtId")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL_IN_FORMAT.sub("", each.get("formatCode", ""))
    }
    return {str(n) for n, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if style.get("numFmtId") in formats}


def _as_percentage(value: str) -> str:
    return f"{float(Decimal(value) * 100):.12g}%"


def _place(reference: str) -> CellPlace:
    """Turn a reference such as "C7" into its row and column."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column_index(letters)


def _column_index(letters: str) -> int:
    # Base 36 reads A as 10.
    return sum((int(letter, 36) - 9) * 26**power for power, letter in enumerate(reversed(letters[:9]))) - 1
