"""Read and save spreadsheets of fighters: those that are uploaded to a panel, and the lab's parties and bestiaries."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rmlab import limits
from rmlab.charts.picks import PickedSide, Picks, picks_of
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, quote
from rmlab.fight.sides import side_words
from rmlab.fighters.fighter import Fighter
from rmlab.files import home
from rmlab.files.disk import write_bytes
from rmlab.files.fighters.party_files import party_workbook
from rmlab.files.fighters.saved import FIGHTERS
from rmlab.files.fighters.sheet import read_fighter_sheet
from rmlab.files.fighters.totals import Answers, WhichTotal
from rmlab.files.places import without_the_folder
from rmlab.files.uploads import temporary_file, upload_name
from rmlab.lab.widgets.saver import Saving
from rmlab.names import match


class OfferedSheet(NamedTuple):
    """A file's name, and who is in it. One that `is_a_side` takes a side's place, and any other is to pick from."""

    name: str
    picks: Picks
    is_a_side: bool = False
    passed_over: tuple[str, ...] = ()
    note: str = ""

    @property
    def fits_on_a_side(self) -> bool:
        return sum(pick.how_many for pick in self.picks) <= limits.SIDE


def uploaded_sheet(name: str, data: bytes, rules: Rules, answers: Answers, *, is_the_party: bool) -> OfferedSheet:
    """Read an upload, and decide whether it is a whole side or a list to pick from."""
    with temporary_file(upload_name(name), data) as path:
        sheet = sheet_in(path, rules, answers)
    return sheet._replace(is_a_side=sheet.fits_on_a_side and (is_the_party or _is_one_encounter(sheet.picks)))


def _is_one_encounter(picks: Picks) -> bool:
    """Tell an encounter, which may have Orc twice or Orc 1 and Orc 2, from a bestiary, which lists each creature once."""
    kinds: Counter[object] = Counter()
    for pick in picks:
        assert not isinstance(pick.who, str)
        fields = frozenset(field for field in pick.who if field[0] != "name")
        kinds[pick.name.rstrip("0123456789 #"), fields] += pick.how_many
    return len(kinds) == 1 or max(kinds.values()) > 1


def saved_parties() -> dict[str, Path]:
    return home.sheets_in(home.PARTIES)


def saved_party(name: str, rules: Rules, answers: Answers) -> OfferedSheet:
    if name not in (parties := saved_parties()):
        raise InputError(f"no party is saved as {quote(name)} now; choose another")
    return sheet_in(parties[name], rules, answers)


def party_saving(party: PickedSide, rules: Rules, name: str) -> Saving:
    """Plan a party's sheet. Refuse a name that is a fighter's."""
    is_a_fighter = FIGHTERS.catalogue().meanings(name) or match(name, (each.name for each in party.fighters))
    if is_a_fighter and not match(name, saved_parties()):
        raise InputError(f"{quote(name)} is the name of a fighter; give the party another")
    where = ". It is under “Open a party…”, and its members are in the menus of fighters."
    return sheet_saving(home.PARTIES, name, party.fighters, rules, where, side_words(party.fighters))


def bestiary_saving(sheet: OfferedSheet, rules: Rules, name: str) -> Saving:
    """Plan the sheet that keeps an upload's creatures in the lab."""
    creatures = [pick.fighter(rules) for pick in sheet.picks]
    where = ". Its creatures are now under “Add…” in every notebook."
    return sheet_saving(home.BESTIARIES, name, creatures, rules, where, f"the {len(creatures):,} of {sheet.name}")


def sheet_saving(kept_in: str, name: str, fighters: Sequence[Fighter], rules: Rules, where: str, who: str) -> Saving:
    """Prepare to save fighters in the lab's folder `kept_in`. `who` says who they are, and `where` where to find them."""
    file, data = party_workbook(kept_in, name, fighters, rules)
    return Saving(
        home.home() / kept_in / file,
        partial(write_bytes, data=data),
        where=where,
        replaces=f"“{Path(file).stem}” is saved already. Replace would make it {who}.",
    )


def sheet_in(path: Path, rules: Rules, answers: Answers) -> OfferedSheet:
    """Read a file. An error has its name, and not its whole path."""
    try:
        read = read_fighter_sheet(path, rules, answers)
    except WhichTotal:
        raise
    except InputError as error:
        raise without_the_folder(error, path) from None
    return OfferedSheet(path.name, picks_of(read.fighters, rules), passed_over=read.passed_over, note=read.note)
