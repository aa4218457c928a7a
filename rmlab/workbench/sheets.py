"""Scenarios from a spreadsheet, and results to one."""

import io
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files import PathLike, as_path, write_bytes
from rmlab.ruleset.value import Rules, given_rules
from rmlab.workbench.scenario_sheet import read_scenario_sheet

# A spreadsheet runs a cell that starts like a formula. Where it splits at semicolons or tabs it does not see our quotes,
# so a cell may start in the middle of a text as well.
_FORMULA = r"""((?:^|[;\t\r\n])[\s"]*?)([=+\-@\u{FF1D}\u{FF0B}\u{FF0D}\u{FF20}])"""


def read_scenarios(path: PathLike, rules: Rules | None = None) -> pl.DataFrame:
    """A CSV file or a workbook as a checked frame of scenarios, one for each row of its visible sheets.

    Parameters
    ----------
    path
        A .csv, .tsv, .xlsx or .ods file. Its headings are columns' names, their labels in a panel, or other usual names
        that docs/spreadsheets.md lists.
    rules
        The rule set that knows its weapons, and by which a Total OB or Total DB is reckoned.

    Returns
    -------
    DataFrame
        The scenario columns under their own names, and every other column as text.

    Examples
    --------
    >>> import tempfile
    >>> import rmlab as rm
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "mine.csv").write_text("Who,Weapon,Armor type,OB\\nAsa,Mace,13,60")
    ...     rm.read_scenarios(Path(folder, "mine.csv")).to_dicts()
    [{'Who': 'Asa', 'weapon': 'mace', 'at': 13, 'ob': 60.0}]
    """
    return read_scenario_sheet(as_path(path, "the spreadsheet"), given_rules(rules)).frame


def write_sheet(frame: pl.DataFrame, path: Path, note: str, *, overwrite: bool) -> None:
    """Numbers as .csv or .xlsx. Text stays text in either; a workbook also has the note on where they come from."""
    if path.suffix == ".csv":
        texts = pl.col(pl.String, pl.Enum, pl.Categorical).cast(pl.String)
        safe = frame.with_columns(texts.str.replace_all(_FORMULA, "$1'$2"))
        safe.columns = pl.Series(frame.columns, dtype=pl.String).str.replace_all(_FORMULA, "$1'$2").to_list()
        # The mark at the start tells Excel that it is UTF-8.
        write_bytes(path, safe.write_csv(include_bom=True, quote_style="non_numeric").encode(), overwrite=overwrite)
        return
    if frame.height > limits.WORKBOOK_ROWS:
        raise InputError(
            f"there are {frame.height:,} rows, and a workbook holds {limits.WORKBOOK_ROWS:,}; save them as CSV"
        )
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
