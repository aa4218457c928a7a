"""The user's own weapons: the tables in the lab's my-tables folders that belong to no built-in weapon."""

import os
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from rmlab import limits
from rmlab.core.tables import known
from rmlab.core.tables.library import Tables
from rmlab.core.tables.model import Table
from rmlab.errors import InputError, hint, quote
from rmlab.files import home
from rmlab.files.catalogue import Shelf
from rmlab.files.disk import as_path
from rmlab.files.resolver import SAVED, Resolver
from rmlab.files.tables.draft import Draft
from rmlab.files.tables.readers import SUFFIXES, files_under, read_file
from rmlab.names import key, match
from rmlab.shipped import PathLike


def my_weapons() -> dict[str, Path]:
    """The file of each weapon that was designed or imported. Of two with one name, that nearer the lab's top counts."""
    return dict(_my_weapons(home.stamp()))


@lru_cache(maxsize=1)
def _my_weapons(stamp: Hashable) -> list[tuple[str, Path]]:
    found: dict[str, tuple[str, Path]] = {}
    for folder in home.folders_of_tables():
        with suppress(InputError, OSError):  # A folder that cannot be read offers nothing.
            for file in files_under(folder):
                for name in _new_weapons_in(file, home.version_of(file)):
                    found.setdefault(key(name), (name, file))
    return [found[each] for each in sorted(found)]


@lru_cache(maxsize=limits.TABLE_FILES)
def _new_weapons_in(file: Path, version: home.Version) -> list[str]:
    try:
        names = [draft.name for draft in read_file(file) if isinstance(draft, Draft)]
    except InputError:
        return []
    return [name for name in names if name not in known.weapons()]


def saved_table(name: str) -> Table:
    """The table of one of `my_weapons`, checked."""
    return _saved_table(name, home.stamp())


@lru_cache(maxsize=64)
def _saved_table(name: str, stamp: Hashable) -> Table:
    return Tables.read([dict(_my_weapons(stamp))[name]]).by_key[key(name)]


def _saved_tables() -> list[Shelf[Path]]:
    """The lab's folders of tables, and the files of its weapons. One file may hold several."""
    top = home.home().name
    folders = {
        path: (home.from_home(path), f"{top}/{home.from_home(path)}", path.name) for path in home.folders_of_tables()
    }
    weapons: dict[Path, list[str]] = {}
    for name, file in my_weapons().items():
        weapons.setdefault(file, []).append(name)
    return [TABLES.shelf_of(folders), TABLES.shelf_of(weapons)]


TABLES = Resolver("folder of tables", _saved_tables, is_there=os.path.exists)


def table_folders() -> dict[str, Path]:
    """The my-tables folders that hold anything, each by a name that `tables=` takes. The home's own is first."""
    return TABLES.catalogue().shelf(SAVED)


def table_paths(given: PathLike | Sequence[PathLike] | None) -> list[Path]:
    """The files and folders that `tables=` stands for: paths, or the names of the lab's folders and saved weapons."""
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [_table_path(each) for each in listed]


def _table_path(given: object) -> Path:
    path = as_path(given, "tables")
    if found := TABLES.find(given):
        return found
    names = [*table_folders(), *my_weapons()]
    if names and path.suffix.lower() not in SUFFIXES:
        raise InputError(f"there is no file or folder {path}, and no saved weapon of that name; {hint(given, names)}")
    return path


def with_weapons_missed(tables: Tables, error: InputError) -> Tables:
    """Add the saved weapons that an error speaks of and these tables lack. If there are none, raise that error."""
    words = key(str(error))
    missed = [file for name, file in my_weapons().items() if key(name) in words and key(name) not in tables.by_key]
    if not missed:
        raise error
    return tables.joined(Tables.read(missed))


def unknown_weapon(word: object, weapons: Collection[str]) -> str:
    """The end of a message about a weapon that is not among those of a rule set."""
    mine = my_weapons()
    if name := match(str(word), mine):
        return f"is one of your saved weapons, but these rules lack it; add it with rm.Rules.load(..., tables={quote(name)})"
    return f"is unknown; {hint(word, dict.fromkeys([*weapons, *mine]))}"
