"""Read the sheets of an xlsx or ods workbook, with each cell as a person sees it."""

from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from rmlab.errors import InputError, listing
from rmlab.files.places import error_about, error_in
from rmlab.files.sheets.lines import Sheet, Spanned, is_failed, why_failed
from rmlab.files.sheets.markup import Markup, Survey

if TYPE_CHECKING:
    from fastexcel import ExcelReader

# fastexcel gives up on a sheet that has any error but these.
_OLD_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


def why_hidden(names: list[str]) -> str:
    """Say that some sheets were not read because they are hidden."""
    return f"a hidden sheet is passed over; to use {listing(f'sheet {name}' for name in names[:5])}, unhide it"


def read_sheets(path: Path) -> list[Sheet]:
    """Read every sheet of a workbook, hidden or not."""
    import fastexcel  # It is slow to load, and a CSV file does not need it.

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
        raise error_about(path, f"cannot be read: {error.strerror or error}") from None
    except BaseException as error:  # A damaged archive raises whatever it trips over, and the Rust reader may panic.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise error_about(path, "is not a workbook that can be read; open it and save it again as xlsx") from None


def _read_sheet(path: Path, book: "ExcelReader", name: str, markup: Markup) -> Sheet:
    """Read one sheet with fastexcel, and put back from its markup what that has lost."""
    from fastexcel import CalamineError

    try:
        # Read as text: with types inferred, a late 12E becomes null.
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    except CalamineError:
        for (row, column), text in markup.shown.items():
            if is_failed(text) and text not in _OLD_ERRORS:
                raise error_in(Sheet(path, [], name).place(row + 1, column), why_failed(text)) from None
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
    return Sheet(path, lines, name, hidden=sheet.visible != "visible")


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
