"""The sheets of an xlsx or ods workbook, and the tables in them, which are named by their sheets."""

import re
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from rmlab.errors import InputError, listing
from rmlab.files.sheets.lines import Sheet, Spanned, column_letters, is_failed, why_failed
from rmlab.files.sheets.markup import Markup, Survey
from rmlab.files.tables.draft import CriticalDraft, Draft, Drafts, Finding
from rmlab.files.tables.readers.critical import is_critical_heading, read_critical_lines
from rmlab.files.tables.readers.grid import NoTable, check_no_stray_rows, find_heading, in_one_piece, read_lines

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_UNNAMED = re.compile(r"(sheet|hoja|tabelle|feuille?|foglio|blad|planilha|ark)\s*\d*", re.IGNORECASE)
# fastexcel gives up on a sheet that has any error but these.
_OLD_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


def read_workbook(path: Path) -> Drafts:
    drafts: list[Draft | CriticalDraft] = []
    hidden = []
    for sheet in sheets(path):
        lines = in_one_piece(sheet.lines)
        criticals = any(is_critical_heading(cells) for _, cells in lines)
        if sheet.hidden:
            if criticals or any(find_heading(cells) for _, cells in lines):
                hidden.append(sheet.name)
            continue
        read = read_critical_lines if criticals else read_lines
        try:
            drafts += read(path, path.stem if _UNNAMED.fullmatch(sheet.name) else sheet.name, lines, sheet.noun)
        except NoTable:
            check_no_stray_rows(path, lines, sheet.noun)
    if not drafts and hidden:
        raise InputError(f"{path}: {why_hidden(hidden)}")
    if not drafts:
        raise NoTable(f'{path} has no sheet with a heading of the twenty armor types, such as "roll, 20, 19 ... 1"')
    if hidden and (first := next((draft for draft in drafts if isinstance(draft, Draft)), None)):
        first.findings.append(Finding("note", path, first.name, why_hidden(hidden)))
    return drafts


def why_hidden(names: list[str]) -> str:
    return f"a hidden sheet is passed over; to use {listing(f'sheet {name}' for name in names[:5])}, unhide it"


def sheets(path: Path) -> list[Sheet]:
    """Each sheet, with its cells as a person sees them."""
    import fastexcel

    try:
        with ZipFile(path) as archive:
            survey = Survey(path, archive)
        book = fastexcel.read_excel(path.read_bytes())
        return [
            _read_sheet(path, book, name, survey.sheets[name]) for name in book.sheet_names if name in survey.sheets
        ]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}") from None
    except BaseException as error:  # A damaged archive raises whatever it trips over, and the Rust reader may panic.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise InputError(f"{path} is not a workbook that can be read; open it and save it again as xlsx") from None


def _read_sheet(path: Path, book: "ExcelReader", name: str, markup: Markup) -> Sheet:
    from fastexcel import CalamineError

    try:
        # Read as text: with types inferred, a late 12E becomes null.
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    except CalamineError:
        for (row, column), text in markup.shown.items():
            if is_failed(text) and text not in _OLD_ERRORS:
                raise InputError(
                    f"{path}, sheet {name}, line {row + 1}, column {column_letters(column)}: {why_failed(text)}"
                ) from None
        raise
    # The empty columns at the left are not in the frame.
    margin = [""] * (sheet.selected_columns[0].absolute_index if sheet.width else 0)
    rows = {
        number: margin + [(cell or "").strip() for cell in row]
        for number, row in enumerate(sheet.to_polars().iter_rows())
        if any(row)
    }
    for cells in rows.values():
        cells += [""] * (markup.width - len(cells))
    for (number, column), text in markup.shown.items():
        if number not in rows:
            rows[number] = [""] * markup.width
        rows[number][column] = text
    _fill_merged(rows, markup)
    lines = [(number + 1, rows[number]) for number in sorted(rows) if any(rows[number])]
    return Sheet(lines, name, hidden=sheet.visible != "visible")


def _fill_merged(rows: dict[int, list[str]], markup: Markup) -> None:
    """Give a merged range's value to its cells, in the rows that have something else in them.

    So a title across the page stays one cell, and a record that is two rows high stays one record.
    """
    values = [rows[down[0]][across[0]] if down[0] in rows else "" for down, across in markup.merged]
    for (down, across), value in zip(markup.merged, values, strict=True):
        for number, column in product(filter(rows.__contains__, down), across):
            rows[number][column] = value if (number, column) == (down[0], across[0]) else ""
    filled = {number: sum(map(bool, row)) for number, row in rows.items()} if values else {}
    for (down, across), value in zip(markup.merged, values, strict=True):
        cells = [value, *[Spanned(value)] * (len(across) - 1)]
        for number in down:
            if filled.get(number, 0) > (1 if number == down[0] else 0):
                rows[number][across.start : across.stop] = cells
