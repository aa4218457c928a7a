"""Scenarios from a spreadsheet, and results to one."""

import io
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.attack.scenarios import check_names, clean, slip_for
from rmlab.errors import InputError
from rmlab.files import PathLike, as_path, write_bytes
from rmlab.names import key
from rmlab.rules.columns import COLUMNS
from rmlab.rules.value import Rules, given_rules
from rmlab.tables.readers.sheet import read_records

_HEADINGS = {key(column.label): name for name, column in COLUMNS.items()} | {key(name): name for name in COLUMNS}


def read_scenarios(path: PathLike, rules: Rules | None = None) -> pl.DataFrame:
    """A CSV file or a workbook as a checked frame of scenarios. Headings are columns' names, or their labels in a panel."""
    path, rules = as_path(path, "the spreadsheet"), given_rules(rules)
    records = read_records(
        path,
        lambda cell: _HEADINGS.get(key(cell)) or (slip_for(cell) if key(cell) == "armourtype" else None),
        {"weapon", "at"},
        limits.OUTCOME_SCENARIOS,
    )
    typed = pl.DataFrame([record for _, record in records])
    try:
        check_names(typed.columns)
        return typed.with_columns(clean(typed, rules).with_columns(pl.col(pl.Enum).cast(pl.String)))
    except InputError as error:
        before, _, after = str(error).rpartition(" in row ")
        row, _, rest = after.partition(" ")
        raise InputError(
            f"{path}, {records[int(row)][0]}: {before} {rest}" if before and row.isdigit() else f"{path}: {error}"
        ) from None


def write_sheet(frame: pl.DataFrame, path: Path, note: str, *, overwrite: bool) -> None:
    """Numbers as .csv or .xlsx. Text stays text in either; a workbook also has the note on where they come from."""
    if path.suffix == ".csv":
        # A spreadsheet would run a cell that starts like a formula. The mark at the start tells Excel that it is UTF-8.
        formula = r"^\s*([=+\-@])"
        safe = frame.with_columns(pl.col(pl.String).str.replace(formula, "'$1"))
        safe.columns = pl.Series(frame.columns, dtype=pl.String).str.replace(formula, "'$1").to_list()
        write_bytes(path, safe.write_csv(include_bom=True).encode(), overwrite=overwrite)
        return
    import xlsxwriter

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet("Results"), book.add_format({"bold": True})
        for number, row in enumerate([frame.columns, *frame.rows()]):
            for place, value in enumerate(row):
                (sheet.write_string if isinstance(value, str) else sheet.write)(
                    number, place, value, bold if number == 0 else None
                )
        sheet.freeze_panes(1, 0)
        sheet.autofit()
        book.add_worksheet("About").write_string(0, 0, note)
    write_bytes(path, data.getvalue(), overwrite=overwrite)
