"""From users' files to checked tables."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import polars as pl

from rmlab.errors import InputError
from rmlab.files import PathLike, as_path
from rmlab.tables.checks import Checked, check
from rmlab.tables.checks.critical import check_criticals
from rmlab.tables.checks.together import find_copies, one_for_each_weapon
from rmlab.tables.draft import Draft, Finding
from rmlab.tables.format_1 import borrow_weapon_rows
from rmlab.tables.readers import files_in, read_file
from rmlab.tables.readers.grid import NoTable

Progress = Callable[[Sequence[Path]], Iterable[Path]]
FINDINGS = {
    "level": pl.String,
    "file": pl.String,
    "table": pl.String,
    "at": pl.Int64,
    "total": pl.Int64,
    "row": pl.String,
    "cell": pl.String,
    "problem": pl.String,
    "suggestion": pl.String,
}


def as_paths(given: PathLike | Sequence[PathLike] | None) -> list[Path]:
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [as_path(path, "tables") for path in listed]


def load(
    paths: Sequence[Path],
    *,
    fix: bool = False,
    keep: bool = False,
    store: Path | None = None,
    stored: Sequence[Checked] = (),
    progress: Progress = iter,
) -> list[Checked]:
    """Every table in some files and folders. A file that cannot be read is an error of its own, unless it is the only one.

    For an import, `store` is the folder that they go to, which is no source, and `stored` is what it holds.
    """
    files = list(dict.fromkeys(file for path in paths for file in files_in(path, but=store)))
    checked, unread = [], []
    for file in progress(files):
        try:
            checked += check_file(file, fix=fix, keep=keep)
        except InputError as error:
            if len(files) == 1:
                raise
            # Notes and settings lie about in folders; a spreadsheet with no table in it is more likely a damaged one.
            aside = isinstance(error, NoTable) and file not in paths and file.suffix.lower() in (".txt", ".json")
            unread.append(Checked(file, file.stem))
            problem = str(error).removeprefix(str(file)).lstrip(",: ")
            unread[-1].settle(
                Finding(
                    "note" if aside else "error",
                    file,
                    file.stem,
                    f"it {problem}" if str(error).startswith(f"{file} ") else problem,
                )
            )
    chosen = one_for_each_weapon(checked)
    find_copies(chosen, [old for old in stored if all(old.name != new.name for new in chosen)])
    return [*chosen, *unread]


def check_file(file: Path, *, fix: bool = False, keep: bool = False) -> list[Checked]:
    """Each table in one file, checked by itself."""
    checked = []
    for draft in read_file(file):
        if isinstance(draft, Draft):
            borrow_weapon_rows(draft)
            checked.append(check(draft, fix=fix, keep=keep))
        else:
            checked.append(check_criticals(draft, fix=fix, keep=keep))
    return checked


def check_tables(path: PathLike | Sequence[PathLike]) -> pl.DataFrame:
    """What is wrong with the tables in a file or a folder: a row for each error, and then for each note."""
    return findings_frame(finding for each in load(as_paths(path)) for finding in each.findings)


def findings_frame(findings: Iterable[Finding]) -> pl.DataFrame:
    rows = [
        [str(finding.file) if name == "file" else getattr(finding, name) for name in FINDINGS] for finding in findings
    ]
    frame = pl.DataFrame(rows, FINDINGS, orient="row").with_columns(pl.col("row").replace("", None))
    return frame.sort("level", "file", "table", "at", "total", maintain_order=True)
