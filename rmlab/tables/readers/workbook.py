"""Tables in an xlsx or ods workbook, named by their sheets."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from rmlab import limits
from rmlab.errors import InputError
from rmlab.tables.draft import CriticalDraft, Draft, Drafts
from rmlab.tables.readers.critical import is_critical_heading, read_critical_lines
from rmlab.tables.readers.grid import Line, NoTable, read_lines

_UNNAMED = re.compile(r"(sheet|hoja|tabelle|feuille?|foglio|blad|planilha|ark)\s*\d*", re.IGNORECASE)
_CELL_PLACE = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br=["\']([A-Z]{1,3})(\d+)["\'][^>]*?(?<!/)>')
_ODS_ROW = re.compile(rb"<table:table-row\b([^>]*)>")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^>]*)>")
_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated=["\'](\d{1,12})')


def read_workbook(path: Path) -> Drafts:
    drafts: list[Draft | CriticalDraft] = []
    for name, lines in sheets(path).items():
        read = read_critical_lines if any(is_critical_heading(cells) for _, cells in lines) else read_lines
        try:
            drafts += read(path, path.stem if _UNNAMED.fullmatch(name) else name, lines, f"sheet {name}, line")
        except NoTable:
            continue
    if not drafts:
        raise NoTable(f'{path} has no sheet with a heading of the twenty armor types, such as "roll, 20, 19 ... 1"')
    return drafts


def sheets(path: Path) -> dict[str, list[Line]]:
    """Each sheet's lines that have something in them, as text."""
    import fastexcel

    try:
        _check_size(path)
        book = fastexcel.read_excel(path.read_bytes())
        # Read as text: with types inferred, a late 12E becomes null.
        frames = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}") from None
    except BaseException as error:  # A damaged archive raises whatever it trips over, and the Rust reader may panic.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise InputError(f"{path} is not a workbook that can be read; open it and save it again as xlsx") from None
    stripped = {
        name: ([(cell or "").strip() for cell in row] for row in frame.iter_rows()) for name, frame in frames.items()
    }
    return {
        name: [(number, row) for number, row in enumerate(rows, start=1) if any(row)] for name, rows in stripped.items()
    }


def _check_size(path: Path) -> None:
    """The reader lays each sheet out in full, so one far-off cell in a small file could take all the memory."""
    with zipfile.ZipFile(path) as archive:
        if (unpacked := sum(entry.file_size for entry in archive.infolist())) > limits.WORKBOOK_BYTES:
            raise InputError(
                f"{path} unpacks to {unpacked:,} bytes; the limit for a workbook is {limits.WORKBOOK_BYTES:,}"
            )
        parts = (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
        if sum(area for part in parts for area in _areas(part)) > limits.WORKBOOK_CELLS:
            raise InputError(
                f"{path} spreads over more than {limits.WORKBOOK_CELLS:,} cells, the limit; clear what lies far from the tables"
            )


def _areas(xml: bytes) -> Iterator[int]:
    """Rows × columns up to the last cell that has a value, for each sheet in a part of either format."""
    if places := _CELL_PLACE.findall(xml):
        widest = max((letters for letters, _ in places), key=lambda letters: (len(letters), letters))
        yield max(int(row) for _, row in places) * sum(
            (letter - 64) * 26**i for i, letter in enumerate(reversed(widest))
        )
    for sheet in xml.split(b"<table:table ")[1:]:
        pieces, row, height, width = _ODS_ROW.split(sheet), 0, 0, 0
        for attributes, cells in zip(pieces[1::2], pieces[2::2], strict=True):
            row, column = row + _repeats(attributes), 0
            for cell in _ODS_CELL.findall(cells):
                column += _repeats(cell)
                if b"value" in cell:
                    height, width = row, max(width, column)
        yield height * width


def _repeats(attributes: bytes) -> int:
    found = _REPEATS.search(attributes)
    return int(found[1]) if found else 1
