"""The fighters in the lab's saved parties and bestiaries, each under a name that `Fighter.load` takes."""

from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rmlab import home, limits
from rmlab.errors import InputError, listing, quote
from rmlab.fight.fighter import Fighter
from rmlab.fight.fighter_files import built_in_fighters
from rmlab.fight.sheet_headings import NEEDED, columns_of, needed_column
from rmlab.names import key, match
from rmlab.ruleset.value import Rules, given_rules
from rmlab.tables.readers.sheet import read_blocks

# The cells of a row that are filled, by field.
Cells = frozenset[tuple[str, str]]


class _Member(NamedTuple):
    """A row of a sheet. His `full_name`, such as "Ilya (Heroes)", can mean nobody else."""

    name: str
    full_name: str
    cells: Cells
    path: Path
    row: int


def my_fighters() -> list[str]:
    """All the user's fighters: those saved on their own, then the members of parties, then those of bestiaries."""
    members, taken = _members(), _taken()
    namesakes = Counter(name for name, _ in {(key(member.name), member.cells) for member in members})
    names: dict[Cells, str] = {}
    for member in members:
        is_free = namesakes[key(member.name)] == 1 and key(member.name) not in taken
        names.setdefault(member.cells, member.name if is_free else member.full_name)
    return [*home.fighter_files(), *names.values()]


def saved_member(source: object, rules: Rules | None) -> Fighter | None:
    """The one whom a name means, unless that is a file, a built-in fighter or one who is saved on his own."""
    if not isinstance(source, str):
        return None
    wanted, members = key(source), _members()
    found = [member for member in members if wanted == key(member.full_name)]
    found = found or [member for member in members if wanted == key(member.name)]
    if not found or wanted in _taken() or Path(source).is_file():
        return None
    if len({member.cells for member in found}) > 1:
        names = listing(quote(member.full_name) for member in found)
        raise InputError(f"more than one fighter is saved as {quote(source)}; use {names}")
    return _read(found[0].path, rules)[found[0].row]


def party_called(name: str, rules: Rules | None) -> tuple[Fighter, ...] | None:
    parties = home.sheets_in(home.PARTIES)
    found = match(name, parties)
    return _read(parties[found], rules) if found else None


def _taken() -> set[str]:
    return set(map(key, [*built_in_fighters(), *home.fighter_files(), *home.fighter_spellings()]))


def _members() -> list[_Member]:
    members = []
    seen: Counter[str] = Counter()
    for folder in (home.PARTIES, home.BESTIARIES):
        for sheet, path in home.sheets_in(folder).items():
            for row, cells in enumerate(_rows(path, home.version_of(path))):
                name = dict(cells)["name"]
                seen[key(name + sheet)] += 1
                number = seen[key(name + sheet)]
                full_name = f"{name} ({sheet})" if number == 1 else f"{name} ({sheet}, {number})"
                members.append(_Member(name, full_name, cells, path, row))
    return members


@lru_cache(maxsize=256)
def _rows(path: Path, version: home.Version) -> list[Cells]:
    """Names are listed under any rules. A broken sheet has its own name, so that picking it says what is wrong."""
    rows: list[Cells] = []
    try:
        for block in read_blocks(path, needed_column, NEEDED, limits.FIGHTERS)[0]:
            where = columns_of(block, given_rules(None))
            for record in zip(*map(block.cells, where.values()), strict=True):
                filled = {field: str(cell) for field, cell in zip(where, record, strict=True) if key(cell)}
                rows.append(frozenset(({"name": f"Fighter {len(rows) + 1}"} | filled).items()))
    except InputError:
        return [frozenset({("name", path.name)})]
    return rows


def _read(path: Path, rules: Rules | None) -> tuple[Fighter, ...]:
    return _read_once(path, home.version_of(path), given_rules(rules))


@lru_cache(maxsize=16)
def _read_once(path: Path, version: home.Version, rules: Rules) -> tuple[Fighter, ...]:
    return tuple(Fighter.read(path, rules))
