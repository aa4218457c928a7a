"""Spreadsheets of fighters: those that are uploaded to a panel, and the parties and bestiaries of the lab."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rmlab import home, limits
from rmlab.errors import InputError, quote
from rmlab.fight.fighter import Fighter
from rmlab.fight.sheet_headings import NEEDED, columns_of, needed_column
from rmlab.fight.sides import side_words
from rmlab.names import match
from rmlab.ruleset.value import Rules
from rmlab.tables.readers.sheet import read_blocks
from rmlab.tables.review import upload_name
from rmlab.views.picks import Picks, Side, picks_of
from rmlab.views.saver import Saving
from rmlab.workbench.sheets import write_sheet


class Sheet(NamedTuple):
    """A file's name, and who is in it. One that `is_a_side` takes a side's place, and any other is to pick from."""

    name: str
    picks: Picks
    is_a_side: bool = False
    passed_over: tuple[str, ...] = ()

    @property
    def fits_on_a_side(self) -> bool:
        return sum(pick.how_many for pick in self.picks) <= limits.SIDE


def uploaded_sheet(name: str, data: bytes, rules: Rules, *, is_the_party: bool) -> Sheet:
    name = upload_name(name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        sheet = Sheet(name, _picks_in(path, rules), passed_over=_passed_over(path, rules))
    return sheet._replace(is_a_side=sheet.fits_on_a_side and (is_the_party or _is_one_encounter(sheet.picks)))


def _is_one_encounter(picks: Picks) -> bool:
    """A bestiary lists several creatures, and each once. An encounter may have Orc twice, or Orc 1 and Orc 2."""
    kinds: Counter[object] = Counter()
    for pick in picks:
        assert not isinstance(pick.who, str)
        fields = frozenset(field for field in pick.who if field[0] != "name")
        kinds[pick.name.rstrip("0123456789 #"), fields] += pick.how_many
    return len(kinds) == 1 or max(kinds.values()) > 1


def _passed_over(path: Path, rules: Rules) -> tuple[str, ...]:
    blocks, other_sheets = read_blocks(path, needed_column, NEEDED, limits.FIGHTERS)
    titles = []
    for block in blocks:
        used = columns_of(block, rules).values()
        titles += [title for place, title in enumerate(block.titles) if title and place not in used]
    return (*dict.fromkeys(titles), *(f"sheet {other}" for other in other_sheets))


def saved_parties() -> dict[str, Path]:
    return home.sheets_in(home.PARTIES)


def saved_party(name: str, rules: Rules) -> Picks:
    if name not in (parties := saved_parties()):
        raise InputError(f"no party is saved as {quote(name)} now; choose another")
    return _picks_in(parties[name], rules)


def party_saving(party: Side, name: str) -> Saving:
    where = ". It is under “Open a party…”, and its members are in the menus of fighters."
    return _saving(home.PARTIES, name, party.fighters, where, side_words(party.fighters))


def bestiary_saving(sheet: Sheet, rules: Rules, name: str) -> Saving:
    creatures = [pick.fighter(rules) for pick in sheet.picks]
    where = ". Its creatures are now under “Add…” in every notebook."
    return _saving(home.BESTIARIES, name, creatures, where, f"the {len(creatures):,} of {sheet.name}")


def _saving(kept_in: str, name: str, fighters: Sequence[Fighter], where: str, in_words: str) -> Saving:
    """They are kept as a spreadsheet that `Fighter.read` takes, with a row for each."""
    rows = [{"name": fighter.name} | fighter.given() for fighter in fighters]
    headings = dict.fromkeys(heading for row in rows for heading in row)
    frame = pl.DataFrame({heading: [_cell(row.get(heading)) for row in rows] for heading in headings}, strict=False)
    saved = match(f"{name}.xlsx", (file.name for file in home.sheets_in(kept_in).values()))
    file = saved or f"{name}.xlsx"
    return Saving(
        home.home() / kept_in,
        [file],
        lambda folder, overwrite: write_sheet(frame, folder / file, name, overwrite=overwrite),
        where=where,
        replaces=f"“{name}” is saved already. Replace would make it {in_words}." if saved else "",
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
