"""Find whom a fighter's name means: one of ours, a file that a user has saved, or a row of a saved party or bestiary."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rmlab.core.rule_set import Rules, given_rules
from rmlab.errors import InputError, listing, quote
from rmlab.fighters.fields import PLACE_FIELDS
from rmlab.fighters.fighter import ROSTER, Fighter, as_fighter
from rmlab.files import home
from rmlab.files.disk import as_path
from rmlab.files.fighters.headings import FIGHTER_SHEET
from rmlab.files.fighters.sheet import read_fighter_sheet, read_fighters
from rmlab.files.fighters.toml_files import read_fighter
from rmlab.files.resolver import OURS, SAVED, Resolver, Shelf
from rmlab.names import key
from rmlab.shipped import DATA

ALL_OF = "all of "
_SPREADSHEETS = (*home.SHEET_FILES, ".xls")
_OF_ENCOUNTERS = sorted(DATA.glob("fighters/encounters/*.toml"))
_MEMBERS, _FOR_ENCOUNTERS = SAVED + 1, SAVED + 2
# The fields that a fighter is given, or the cells of his row that are filled.
_Fields = frozenset[tuple[str, Any]]


class Member(NamedTuple):
    """A row of a saved party or bestiary, counted from 0."""

    sheet: Path
    row: int


def _shelves() -> list[Shelf[Path | Member]]:
    """List the shelves that follow the roster. Many a GM has a wolf of his own, so ours for encounters come last."""
    ours = {path: (path.stem, f"built-in {path.stem}") for path in _OF_ENCOUNTERS}
    return [FIGHTERS.shelf_of(home.saved_files("fighter")), _members(), ours]  # type: ignore[list-item]


def _sheets() -> list[Shelf[Path]]:
    parties = {path: (name, home.from_home(path), ALL_OF + name) for name, path in home.sheets_in(home.PARTIES).items()}
    bestiaries = {path: (name, home.from_home(path)) for name, path in home.sheets_in(home.BESTIARIES).items()}
    return [SHEETS.shelf_of(parties | bestiaries)]


FIGHTERS: Resolver[Path | Member] = Resolver("fighter", _shelves, ours=ROSTER, suffixes=(".toml", *_SPREADSHEETS))
SHEETS = Resolver("party or bestiary", _sheets, suffixes=_SPREADSHEETS)


def load_fighter(source: object, rules: Rules) -> Fighter:
    """Load the fighter whom a name or a path means."""
    found = FIGHTERS.resolve(source)
    if isinstance(found, Member):
        return _fighters_in(found.sheet, rules, home.stamp())[found.row]
    if found.suffix.lower() in _SPREADSHEETS:
        raise InputError(
            f"{quote(found.name)} is a spreadsheet, and not one fighter; "
            f"rm.Fighter.read(…) gives a list of the fighters in its rows"
        )
    return read_fighter(found, rules)


def find_sheet(source: object) -> Path:
    """Find the spreadsheet, party or bestiary that a name or a path means."""
    return SHEETS.find(source) or as_path(source, "the spreadsheet")


def as_fighters(given: object, rules: Rules) -> tuple[Fighter, ...]:
    """Load one fighter, or else all those of the saved party that has this name."""
    if isinstance(given, str) and FIGHTERS.find(given) is None and (party := SHEETS.catalogue().find(given)):
        return _fighters_in(party, rules, home.stamp())
    return (as_fighter(given, rules),)


@lru_cache(maxsize=16)
def _fighters_in(sheet: Path, rules: Rules, _stamp: Hashable) -> tuple[Fighter, ...]:
    """Read the fighters of a saved sheet, cached until something in the lab changes."""
    return tuple(read_fighters(sheet, rules))


def built_in_fighters() -> list[str]:
    """List the roster and those for encounters, each by a name that `Fighter.load` takes."""
    catalogue = FIGHTERS.catalogue()
    return [*catalogue.shelf(OURS), *catalogue.shelf(_FOR_ENCOUNTERS)]


def my_fighters() -> list[str]:
    """List the user's fighters: those saved on their own, then the members of parties, then those of bestiaries."""
    return [*FIGHTERS.saved(), *FIGHTERS.catalogue().shelf(_MEMBERS)]


def namesakes_in_words(names: Iterable[str]) -> str:
    """Say who has each name that a user's fighter shares with one of ours, once his is saved."""
    wanted = set(map(key, names))
    yours, ours = ([path.stem for path in paths if key(path.stem) in wanted] for paths in (_OF_ENCOUNTERS, ROSTER))
    said = []
    if yours:
        built_in = listing((f"“built-in {name}”" for name in yours), "and")
        said.append(f"In a saved sheet, {_in_quotes(yours)} means yours in every menu, and ours is {built_in}.")
    if ours:
        said.append(f"{_in_quotes(ours)} always means ours, so yours has the sheet's name after it.")
    return " ".join(said)


def _in_quotes(names: Iterable[str]) -> str:
    return listing((f"“{name.capitalize()}”" for name in names), "and")


def _members() -> Shelf[Member]:
    """Shelve the rows of saved sheets, each under his own name and under that name with his sheet's after it.

    A fighter is often saved in several parties. Rows that are alike are one fighter, and one who only has another
    place in the fight, such as another line, does not take the name from the first. Nor does a copy of one of ours.
    """
    sheets = [each for folder in (home.PARTIES, home.BESTIARIES) for each in home.sheets_in(folder).items()]
    rows = {path: _rows(path, home.version_of(path)) for _, path in sheets}
    sheets_with = Counter(name for each in rows.values() for name in {key(dict(cells)["name"]) for cells in each})
    first_with: dict[_Fields, Member] = {}
    named = set(_ours_anywhere()) if sheets else set()
    shelf: dict[Member, list[str]] = {}
    for sheet, path in sheets:
        for row, cells in enumerate(rows[path]):
            name = dict(cells)["name"]
            may_be_a_copy = sheets_with[key(name)] > 1 or "ours" in dict(cells)
            fields = (_fields(path, home.version_of(path)) if may_be_a_copy else rows[path])[row]
            member = first_with.setdefault(fields, Member(path, row))
            shelf.setdefault(member, ["" if _anywhere(fields) in named else name]).append(f"{name} ({sheet})")
            named.add(_anywhere(fields))
    return shelf


def _anywhere(fields: _Fields) -> _Fields:
    """Leave a fighter's place in a fight out of his fields."""
    return frozenset((name, value) for name, value in fields if name not in PLACE_FIELDS)


@cache
def _ours_anywhere() -> list[_Fields]:
    """Read the fields of our fighters for encounters, once."""
    return [_anywhere(frozenset(read_fighter(path, given_rules(None)).given().items())) for path in _OF_ENCOUNTERS]


@lru_cache(maxsize=256)
def _fields(path: Path, version: home.Version) -> list[_Fields]:
    """Read the fields of each fighter in a sheet, however it spells them. This is slower than `_rows`."""
    try:
        return [
            frozenset(fighter.given().items()) for fighter in read_fighter_sheet(path, given_rules(None), {}).fighters
        ]
    except InputError:
        return _rows(path, version)


@lru_cache(maxsize=256)
def _rows(path: Path, version: home.Version) -> list[_Fields]:
    """Read the filled cells of each row. A broken sheet has one row with its own name, so that picking it shows the error."""
    rows: list[_Fields] = []
    try:
        for block in FIGHTER_SHEET.read_blocks(path)[0]:
            where = FIGHTER_SHEET.with_columns_named(block, given_rules(None)).where
            for record in zip(*map(block.cells, where.values()), strict=True):
                filled = {field: str(cell) for field, cell in zip(where, record, strict=True) if key(cell)}
                rows.append(frozenset(({"name": f"Fighter {len(rows) + 1}"} | filled).items()))
    except InputError:
        return [frozenset({("name", path.name)})]
    return rows
