"""Save a frame as a CSV file or a workbook."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.errors import InputError
from rmlab.files.disk import write_bytes

# A spreadsheet runs a cell that starts like a formula. Where it splits at semicolons or tabs it does not see our quotes,
# so a cell may start in the middle of a text as well.
_FORMULA = r"""((?:^|[;\t\r\n])[\s"]*?)([=+\-@\u{FF1D}\u{FF0B}\u{FF0D}\u{FF20}])"""


def write_sheet(
    frame: pl.DataFrame,
    path: Path,
    about: str,
    *,
    overwrite: bool,
    percentages: Collection[str] = (),
    printed: int | None = None,
) -> None:
    """Write a frame as .csv or .xlsx. Text stays text in either, and numbers keep their full value.

    A workbook also has the lines of `about`, of which the first is its title. It shows the columns in `percentages` as
    such, and prints its first `printed` columns, or all.
    """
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
    from rmlab.files.sheets.results_workbook import results_workbook  # xlsxwriter is slow to load.

    write_bytes(path, results_workbook(frame, about, percentages, printed), overwrite=overwrite)
