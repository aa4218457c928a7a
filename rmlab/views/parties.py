"""Spreadsheets of fighters: those that are uploaded to a panel, and the parties that are saved in the lab."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rmlab import home
from rmlab.errors import InputError, quote
from rmlab.fight.fighter import Fighter
from rmlab.fight.sides import side_words
from rmlab.names import match
from rmlab.ruleset.value import Rules
from rmlab.tables.review import upload_name
from rmlab.views.picks import Picks, Side, picks_of
from rmlab.views.saver import Saving
from rmlab.workbench.sheets import write_sheet

SHEET_FILES = (".csv", ".tsv", ".xlsx", ".ods")
_FOLDER = "parties"


class Sheet(NamedTuple):
    """A file's name, and who is in it."""

    name: str
    picks: Picks


def uploaded_sheet(name: str, data: bytes, rules: Rules) -> Sheet:
    name = upload_name(name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        return Sheet(name, _picks_in(path, rules))


def saved_parties() -> dict[str, Path]:
    """Each party by its name. Any spreadsheet that a user puts in their folder is one."""
    with suppress(OSError):
        files = sorted((home.home() / _FOLDER).iterdir())
        sheets = [
            file for file in files if file.suffix.lower() in SHEET_FILES and not file.name.startswith((".", "~$"))
        ]
        stems = [file.stem for file in sheets]
        return {file.stem if stems.count(file.stem) == 1 else file.name: file for file in sheets}
    return {}


def saved_party(name: str, rules: Rules) -> Picks:
    if name not in (parties := saved_parties()):
        raise InputError(f"no party is saved as {quote(name)} now; choose another")
    return _picks_in(parties[name], rules)


def party_saving(party: Side, name: str) -> Saving:
    """A party is kept as a spreadsheet that `Fighter.read` takes, with a row for each character."""
    rows = [{"name": fighter.name} | fighter.given() for fighter in party.fighters]
    headings = dict.fromkeys(heading for row in rows for heading in row)
    frame = pl.DataFrame({heading: [_cell(row.get(heading)) for row in rows] for heading in headings}, strict=False)
    saved = match(f"{name}.xlsx", (file.name for file in saved_parties().values()))
    file = saved or f"{name}.xlsx"
    return Saving(
        home.home() / _FOLDER,
        [file],
        lambda folder, overwrite: write_sheet(frame, folder / file, name, overwrite=overwrite),
        where=f". Every menu of saved parties in the lab now has “{name}”.",
        replaces=f"“{name}” is saved already. Replace would make it {side_words(party.fighters)}." if saved else "",
    )


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        return ", ".join(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


def _picks_in(path: Path, rules: Rules) -> Picks:
    try:
        return picks_of(Fighter.read(path, rules), rules)
    except InputError as error:
        raise InputError(str(error).replace(str(path), path.name)) from None
