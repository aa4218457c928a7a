"""Scenarios from a spreadsheet, and results to one."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.core.my_weapons import with_hints_of_my_weapons
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.errors import InputError
from rmlab.files.disk import as_path, write_bytes
from rmlab.files.scenarios.reading import read_scenario_sheet
from rmlab.shipped import PathLike

# A spreadsheet runs a cell that starts like a formula. Where it splits at semicolons or tabs it does not see our quotes,
# so a cell may start in the middle of a text as well.
_FORMULA = r"""((?:^|[;\t\r\n])[\s"]*?)([=+\-@\u{FF1D}\u{FF0B}\u{FF0D}\u{FF20}])"""


def read_scenarios(path: PathLike, rules: RulesLike = None) -> pl.DataFrame:
    """A CSV file or a workbook as a checked frame of scenarios, one for each row of its visible sheets.

    Parameters
    ----------
    path
        A .csv, .tsv, .xlsx or .ods file. Its headings are columns' names, their labels in a panel, or other usual names
        that docs/spreadsheets.md lists.
    rules
        The rule set that knows its weapons and allows its attacks. A Total OB or Total DB is reckoned under RMSS.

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
    return read_scenario_sheet(as_path(path, "the spreadsheet"), with_hints_of_my_weapons(given_rules(rules))).frame


def write_sheet(
    frame: pl.DataFrame,
    path: Path,
    about: str,
    *,
    overwrite: bool,
    percentages: Collection[str] = (),
    printed: int | None = None,
) -> None:
    """Numbers as .csv or .xlsx. Text stays text in either, and numbers keep their full value.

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
    from rmlab.files.sheets.workbook import workbook

    write_bytes(path, workbook(frame, about, percentages, printed), overwrite=overwrite)
