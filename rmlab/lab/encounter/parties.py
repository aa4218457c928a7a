"""Read and save spreadsheets of fighters: those that are uploaded to a panel, and the lab's parties and bestiaries."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from rmlab import limits
from rmlab.charts.picks import Pick, PickedSide, Picks, pick_of, picks_of
from rmlab.charts.wording import error_in_words
from rmlab.core.rule_set import Rules
from rmlab.errors import InputError, quote
from rmlab.fight.sides import side_words
from rmlab.fighters.fighter import Fighter
from rmlab.files import home
from rmlab.files.disk import write_bytes
from rmlab.files.fighters.party_files import party_workbook
from rmlab.files.fighters.saved import FIGHTERS, named_fighters, saved_sheet
from rmlab.files.fighters.sheet import FighterSheet, read_what_can_be
from rmlab.files.fighters.totals import Answers
from rmlab.files.places import without_the_folder
from rmlab.files.sheets.bad_cells import listed, refuse_any, rows_in_words
from rmlab.files.uploads import temporary_file, upload_name
from rmlab.lab.widgets.fighter_labels import fighter_label
from rmlab.lab.widgets.saver import Saving
from rmlab.names import key, match


class LeftOut(NamedTuple):
    """The rows of a sheet that could not be read: how many, as "12 rows", and the list of their bad cells."""

    rows: str = ""
    reasons: str = ""


class OfferedSheet(NamedTuple):
    """A file's name, and who is in it. One that `is_a_side` takes a side's place, and any other is to pick from.

    One that `is_saved` in the lab is no upload, so the panel need not keep it.
    """

    name: str
    picks: Picks
    is_a_side: bool = False
    passed_over: tuple[str, ...] = ()
    note: str = ""
    left_out: LeftOut = LeftOut()
    advice: str = ""
    is_saved: bool = False

    @property
    def fits_on_a_side(self) -> bool:
        return sum(pick.how_many for pick in self.picks) <= limits.SIDE

    def is_a_version_of(self, earlier: "OfferedSheet") -> bool:
        """Tell whether this has an earlier sheet's name, or most of the names in it, as a mended copy does."""
        before, now = ({key(pick.name) for pick in each.picks} for each in (earlier, self))
        return self.name == earlier.name or len(before & now) > len(before) / 2


class UploadedFighter(NamedTuple):
    """One who can be picked from an upload, with his label under “Add…”."""

    sheet: OfferedSheet
    pick: Pick
    label: str


def uploaded_sheet(name: str, data: bytes, rules: Rules, answers: Answers, *, is_the_party: bool) -> OfferedSheet:
    """Read an upload, and decide whether it is a whole side or a list to pick from. Only a list may lack some rows."""
    with temporary_file(upload_name(name), data) as path:
        sheet = sheet_in(path, rules, answers, is_a_party=lambda rows: is_the_party and rows <= limits.SIDE)
    is_whole = sheet.fits_on_a_side and not sheet.left_out.rows
    return sheet._replace(is_a_side=is_whole and (is_the_party or _is_one_encounter(sheet.picks)))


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
    return sheet_in(parties[name], rules, answers, is_a_party=lambda _: True)._replace(is_a_side=True, is_saved=True)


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
    lacks = (
        sheet.left_out.rows
        and f", without the {sheet.left_out.rows} left out of {sheet.name}, so keep that file to mend"
    )
    where = f"{lacks}. Its creatures are now under “Add…” in every notebook."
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


def sheet_in(path: Path, rules: Rules, answers: Answers, is_a_party: Callable[[int], bool]) -> OfferedSheet:
    """Read a file, whole or not at all if with so many rows it `is_a_party`. An error has its name, and not its path."""
    try:
        read, questions = read_what_can_be(path, rules, answers)
        if not read.by_row or is_a_party(len(read.by_row) + len({cell.row for cell in read.left_out})):
            refuse_any(read.left_out)
    except InputError as error:
        raise without_the_folder(error, path) from None
    if questions:
        raise questions
    return _offered(path.name, picks_of(read.fighters, rules), read)


def _offered(name: str, picks: Picks, read: FighterSheet) -> OfferedSheet:
    bad = read.left_out
    left_out = LeftOut(rows_in_words(bad), error_in_words(InputError(listed(bad)))) if bad else LeftOut()
    return OfferedSheet(name, picks, False, read.passed_over, read.note, left_out, read.advice)


@lru_cache(maxsize=4)
def saved_bestiaries(rules: Rules, _stamp: Hashable) -> list[OfferedSheet]:
    """List the bestiaries in the lab's folder of which there is something to tell. These have no picks."""
    read = {home.from_home(path): saved_sheet(path, rules)[0] for path in home.sheets_in(home.BESTIARIES).values()}
    return [_offered(name, (), each) for name, each in read.items() if each.left_out or each.note or each.other_columns]


@lru_cache(maxsize=4)
def uploaded_fighters(uploads: tuple[OfferedSheet, ...], rules: Rules, _stamp: Hashable) -> dict[str, UploadedFighter]:
    """Name each fighter of the uploads, in the order of the alphabet, unless he is in the menu already. Number namesakes."""
    seen = {pick_of(each, rules).who for each in named_fighters(rules).values() if each} if uploads else set()
    found: dict[str, UploadedFighter] = {}
    for sheet in uploads:
        numbers: Counter[str] = Counter()
        for pick in sorted(sheet.picks, key=lambda pick: pick.name.casefold()):
            if pick.who not in seen and not isinstance(pick.who, str):
                seen.add(pick.who)
                name, fields = pick.name, dict(pick.who)
                while f"{name} ({sheet.name})" in found:
                    numbers[pick.name] += 1
                    name = f"{pick.name} ({numbers[pick.name] + 1})"
                label = fighter_label(name, fields.get("level", Fighter.level), fields["hit_points"])
                found[f"{name} ({sheet.name})"] = UploadedFighter(
                    sheet, pick._replace(how_many=1), f"{label}, {sheet.name}"
                )
    return found
