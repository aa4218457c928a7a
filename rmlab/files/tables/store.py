"""Store checked tables in a folder, in our own layout, and remember the folder for the panels."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from platformdirs import user_data_path

from rmlab.core.tables.file_stems import file_stem
from rmlab.core.tables.model import Table
from rmlab.errors import InputError, listing
from rmlab.files.disk import as_path, write_bytes
from rmlab.files.places import error_about
from rmlab.files.tables.findings import COPY, Checked, Finding
from rmlab.files.tables.loading import Progress, check_file, load
from rmlab.files.tables.readers import files_in, files_under
from rmlab.files.tables.writers import encode
from rmlab.files.tables.writers.critical import encode_stored
from rmlab.names import key

_MOST_REMEMBERED = 20


@dataclass
class Report:
    """What became of some tables: the names of those that were stored, were there already, or were held back.

    Those in `would_replace` were held back only for want of leave to overwrite. `files` hold the first two kinds.
    """

    stored: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)
    would_replace: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    checked: list[Checked] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {"stored": self.stored, "already there": self.unchanged, "held back": self.held_back}
        return ", ".join(f"{len(names)} {word}" for word, names in counts.items() if names or word == "stored")


def import_tables(
    paths: Sequence[Path],
    folder: Path,
    *,
    fix: bool = False,
    keep: bool = False,
    overwrite: bool = False,
    progress: Progress = iter,
) -> Report:
    """Store each sound table. A source is never changed, and a different table is replaced only with `overwrite`."""
    folder = as_path(folder, "the folder")
    present = tables_in(folder)
    sources = {file.resolve() for path in paths for file in files_in(path, but=folder)}
    checked = load(paths, fix=fix, keep=keep, store=folder, stored=present, progress=progress)
    return store(checked, folder, present, sources=sources, overwrite=overwrite)


def tables_in(folder: Path, read: Callable[[Path], list[Checked]] = check_file) -> list[Checked]:
    """Read what a folder holds already. A file that cannot be read stands in the way only of a table with its name."""
    if folder.exists() and not folder.is_dir():
        raise error_about(folder, "is a file; tables are stored in a folder")
    present: list[Checked] = []
    for file in files_under(folder) if folder.exists() else []:
        with suppress(InputError):
            present += read(file)
    return present


def store(
    checked: Sequence[Checked],
    folder: Path,
    present: Sequence[Checked],
    *,
    sources: Collection[Path] = (),
    overwrite: bool = False,
) -> Report:
    """Store the sound tables in a folder that holds those that are `present`. No file among `sources` is written to."""
    report, present = Report(checked=list(checked)), list(present)
    for each in report.checked:
        if each.content and not each.errors:
            olds = [old for old in present if key(old.name) == key(each.name)]
            olds.sort(key=lambda old: -(old.size or 0))
            if olds and olds[0].table and each.table and not each.table.weapon:
                # A retyped grid says nothing of its weapon, which stays what it was.
                stored = olds[0].table
                each.table = replace(each.table, weapon=stored.weapon, weapon_is_borrowed=stored.weapon_is_borrowed)
            if olds and olds[0].content == each.content and not any(old.errors for old in olds):
                report.unchanged.append(each.name)
                report.files.append(olds[0].file)
                continue
            target = olds[0].file if olds else folder / f"{file_stem(each.name)}.csv"
            if obstacle := _obstacle(each.name, target, present, sources):
                each.settle(replace(each.finding(obstacle), file=target))
            elif os.path.lexists(target) and not overwrite:
                problem = "a different table is stored here already; it is replaced only if you ask to overwrite it"
                each.settle(Finding("error", target, each.name, problem))
                report.would_replace.append(each.name)
            else:
                table = each.content
                data = encode(table, ".csv", each.keeps & {COPY}) if isinstance(table, Table) else encode_stored(table)
                write_bytes(target, data, overwrite=overwrite)
                present.append(replace(each, file=target))
                report.stored.append(each.name)
                report.files.append(target)
        if each.errors:
            report.held_back.append(each.name)
    if report.stored or report.unchanged:
        remember(folder)
    return report


def _obstacle(
    name: str, target: Path, present: Sequence[Checked], sources: Collection[Path]
) -> str | InputError | None:
    """Say why a table cannot be stored in this file, if it cannot."""
    if Path(os.path.realpath(target)) in sources or target.suffix.lower() != ".csv":
        return f"this file has the {name} table and is an original, which is never changed; store it in another folder"
    if twin := next((old for old in present if key(old.name) == key(name) and old.file != target), None):
        return InputError(f"the {name} table is stored both here and in ", twin.file, "; keep one of them")
    if not os.path.lexists(target):
        return None
    # Windows and macOS take Mace.csv and mace.csv for one file.
    inside = [old.name for old in present if target.exists() and old.file.samefile(target)]
    if others := [other for other in inside if key(other) != key(name)]:
        return (
            f"storing the {name} table here would delete {listing(others, 'and')} from this file; "
            "give each table in it a file of its own, or store the new one in another folder"
        )
    return None


def _list_file() -> Path:
    return user_data_path("rmlab") / "table-folders.txt"


def remembered() -> list[Path]:
    """List the folders that tables were imported into and that still exist, the latest first."""
    try:
        lines = _list_file().read_text("utf-8").splitlines()
    except (OSError, ValueError):
        return []
    return [Path(line) for line in lines if line and os.path.isdir(line)]  # noqa: PTH112 - False for one that is out of reach


def remember(folder: Path) -> None:
    """Put a folder first among those that are `remembered`."""
    folders = list(dict.fromkeys([folder.resolve(), *remembered()]))[:_MOST_REMEMBERED]
    with suppress(InputError, ValueError):  # The tables are stored all the same.
        write_bytes(_list_file(), "".join(f"{each}\n" for each in folders).encode(), overwrite=True)
