"""The lab's folder, and the rule files, fighters and tables that a user has saved anywhere in it."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count, islice
from pathlib import Path
from typing import Literal, NamedTuple

from rmlab import limits
from rmlab.errors import InputError, listing, quote
from rmlab.files import DATA, HOME, IN_CHECKOUT, NOTEBOOKS, PathLike, read_text, read_toml
from rmlab.names import key, match

START = "start.ipynb"
NEW_LAB = "rmlab-notebooks"
FIGHTERS = "fighters"
PARTIES = "parties"
BESTIARIES = "bestiaries"
TABLES = "my-tables"
SHEET_FILES = (".csv", ".tsv", ".xlsx", ".ods")

Kind = Literal["rule set", "fighter", "folder of tables"]

_FOLDERS_OF_PROGRAMS = {"__pycache__", "node_modules", "site-packages"}
_MARKS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_FILES_OF_PROGRAMS = {"pyproject.toml", "ruff.toml", "uv.toml", "pixi.toml", "pylock.toml", "netlify.toml"}
_HEADINGS_OF_PROGRAMS = {"project", "tool", "buildsystem", "package", "workspace"}
_FIELDS_OF_A_FIGHTER = {"hitpoints", "weapon", "attacks"}


def home() -> Path:
    """The lab that the working folder is in, or else the one that `rmlab lab` opens from here, or else that folder."""
    lab = lab_to_open()
    return lab if os.path.isdir(lab) else Path.cwd()  # noqa: PTH112 - False where it is out of reach


def lab_to_open() -> Path:
    """The folder that `rmlab lab` opens from here. It need not exist yet."""
    here = Path.cwd()
    return lab_around(here) or (NOTEBOOKS if IN_CHECKOUT and here.is_relative_to(HOME) else here / NEW_LAB)


def lab_around(folder: Path) -> Path | None:
    """The nearest lab at or above a folder."""
    for each in (folder, *folder.parents):
        if os.path.isfile(each / START) and os.path.isdir(each / "explore"):  # noqa: PTH112, PTH113 - as above
            return each
    return None


def rule_files() -> dict[str, Path]:
    """The user's rule files, each by a name that `Rules.load` takes."""
    return _listed("rule set", _spellings("rule set"))


def fighter_files() -> dict[str, Path]:
    """The user's fighters, each by a name that `Fighter.load` takes."""
    return _listed("fighter", _spellings("fighter"))


def fighter_spellings() -> list[str]:
    """Every name that `find` would take for one of the user's fighters."""
    return [name for names in _spellings("fighter").values() for name in names]


def sheets_in(folder: str) -> dict[str, Path]:
    """The saved `PARTIES` or `BESTIARIES`, each by its name. Any spreadsheet that a user puts in their folder is one."""
    files, _ = _inside(home() / folder)
    sheets = [Path(file) for file in files if file.name.lower().endswith(SHEET_FILES)]
    stems = Counter(file.stem for file in sheets)
    return {file.stem if stems[file.stem] == 1 else file.name: file for file in sheets}


def table_folders() -> dict[str, Path]:
    """The my-tables folders that hold anything, each by a name that `tables=` takes. The home's own is first."""
    return _listed("folder of tables", _spellings("folder of tables"))


def notebooks() -> list[Path]:
    """Every notebook in the lab."""
    return _look_around().notebooks


def stamp() -> Hashable:
    """A value that changes whenever a rule file, a fighter, a sheet of them or a table is added, changed or removed."""
    found = _look_around()
    saved = [(path, version) for path, version in found.toml_files.items() if _content(path, version).kind]
    for path in (*sheets_in(PARTIES).values(), *sheets_in(BESTIARIES).values()):
        with suppress(OSError):  # It has just been removed.
            saved.append((path, version_of(path)))
    return Path.cwd(), tuple(saved), tuple(found.table_files.items())


def find(kind: Kind, word: str) -> Path | None:
    """What the user has saved under this name, in a file of this name, or at this path from the lab's top."""
    spellings = _spellings(kind)
    listed = _listed(kind, spellings)
    if name := match(word, listed):
        return listed[name]
    names = [name for name, path in listed.items() if match(word, [*spellings[path], path.stem])]
    if len(names) > 1:
        raise InputError(f"more than one {kind} is saved as {quote(word)}; use {listing(map(quote, names))}")
    if names:
        return listed[names[0]]
    return home() / word if _is_a_path(kind, home() / word) else None


def is_reserved(kind: Kind, name: str) -> bool:
    """Whether a name means one of ours, alone or joined by "+", or is that of some program's file."""
    return f"{name}.toml" in _FILES_OF_PROGRAMS or all(key(part) in _built_in_keys(kind) for part in name.split("+"))


def _is_a_path(kind: Kind, path: PathLike) -> bool:
    """Unlike Path's, these tests are False for what is out of reach."""
    return os.path.exists(path) if kind == "folder of tables" else os.path.isfile(path)  # noqa: PTH110, PTH113


class Version(NamedTuple):
    """What changes when a file is written."""

    modified: int
    size: int
    inode: int


@dataclass
class _Found:
    toml_files: dict[Path, Version] = field(default_factory=dict)
    table_files: dict[Path, Version] = field(default_factory=dict)
    table_folders: list[Path] = field(default_factory=list)
    notebooks: list[Path] = field(default_factory=list)


def _look_around() -> _Found:
    found = _Found()
    for folder, table_folder, files in _walk():
        if table_folder and files and table_folder not in found.table_folders:
            found.table_folders.append(table_folder)
        for file in files:
            with suppress(OSError):  # It has just been removed.
                if file.name.lower().endswith(".ipynb"):
                    found.notebooks.append(folder / file.name)
                elif file.name.lower().endswith(".toml"):
                    found.toml_files[folder / file.name] = version_of(file)
                elif table_folder:
                    found.table_files[folder / file.name] = version_of(file)
    return found


def version_of(file: Path | os.DirEntry[str]) -> Version:
    status = file.stat()
    return Version(status.st_mtime_ns, status.st_size, status.st_ino)


def _walk() -> Iterator[tuple[Path, Path | None, list[os.DirEntry[str]]]]:
    """Each folder to search, the my-tables that it is part of, and its files. The nearest come first, up to a limit."""
    lab, here = lab_to_open(), Path.cwd()
    waiting: list[tuple[Path, Path | None]] = [(lab, None), (here, None)]
    seen, left = set(), limits.LAB_FILES
    for folder, table_folder in waiting:
        real = Path(os.path.realpath(folder))
        if real in seen or real.is_relative_to(DATA) or left <= 0:
            continue
        seen.add(real)
        if folder.name == TABLES:
            table_folder = table_folder or folder
        files, inner = _inside(folder)
        left -= len(files) + len(inner)
        if not (folder.is_relative_to(lab) or table_folder):
            inner = [each for each in inner if folder == here and each.name in (FIGHTERS, TABLES)]
        waiting += [(folder / each.name, table_folder) for each in inner]
        yield folder, table_folder, files


def _inside(folder: Path) -> tuple[list[os.DirEntry[str]], list[os.DirEntry[str]]]:
    """The files and the folders in a folder, apart from those that are hidden or belong to a program."""
    files: list[os.DirEntry[str]] = []
    folders: list[os.DirEntry[str]] = []
    try:
        with os.scandir(folder) as scan:
            entries = sorted(islice(scan, limits.LAB_FILES), key=lambda entry: entry.name)
    except OSError:
        return files, folders
    if any(entry.name in _MARKS_OF_AN_ENVIRONMENT for entry in entries) and folder not in (Path.cwd(), home()):
        return files, folders
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name in _FOLDERS_OF_PROGRAMS | _FILES_OF_PROGRAMS:
            continue
        with suppress(OSError):  # A link may lead in a circle.
            if entry.is_file():
                files.append(entry)
            elif entry.is_dir():
                folders.append(entry)
    return files, folders


class _Content(NamedTuple):
    """What a TOML file holds, or None if it is some program's, and the name that it gives itself."""

    kind: Kind | None
    name: str


@lru_cache(maxsize=limits.LAB_FILES)
def _content(path: Path, version: Version) -> _Content:
    """Each version of a file is read once. A broken one counts too, so that picking it says what is wrong."""
    try:
        content = {key(name): value for name, value in read_toml(path).items()}
    except InputError:
        return _Content("fighter" if _was_a_fighter(path) else "rule set", "")
    if content.keys() & _HEADINGS_OF_PROGRAMS:
        return _Content(None, "")
    # A fighter's fields may be grouped under headings.
    groups = [content, *(value for value in content.values() if isinstance(value, dict))]
    fields = {key(name): value for group in groups for name, value in group.items() if not isinstance(value, dict)}
    is_fighter = "extends" not in content and bool(fields.keys() & _FIELDS_OF_A_FIGHTER)
    name = (fields if is_fighter else content).get("name")
    return _Content("fighter" if is_fighter else "rule set", name.strip() if isinstance(name, str) else "")


def _was_a_fighter(broken: Path) -> bool:
    with suppress(InputError):
        if re.search(r"(?im)^hit_points *=", read_text(broken)):
            return True
    return broken.parent.name == FIGHTERS


def _spellings(kind: Kind) -> dict[Path, tuple[str, ...]]:
    """The three names that each saved thing could go by, the best first."""
    found, top = _look_around(), home()

    def from_home(path: Path) -> str:
        return Path(os.path.relpath(path, top)).as_posix()

    if kind == "folder of tables":
        return {path: ("", from_home(path), f"{top.name}/{from_home(path)}") for path in found.table_folders}
    contents = {path: _content(path, version) for path, version in found.toml_files.items()}
    return {
        path: (content.name, path.stem, from_home(path.with_suffix("")))
        for path, content in contents.items()
        if content.kind == kind
    }


def _listed(kind: Kind, spellings: Mapping[Path, tuple[str, ...]]) -> dict[str, Path]:
    """Each thing under the first of its names that can mean nothing else."""
    names: dict[Path, str] = {}
    taken: set[str] = set()
    for choices in zip(*spellings.values(), strict=True):
        wanted = {path: name for path, name in zip(spellings, choices, strict=True) if path not in names}
        claims = Counter(map(key, wanted.values()))
        for path, name in wanted.items():
            if claims[key(name)] == 1 and key(name) not in taken and _is_free(kind, name, path):
                names[path] = name
                taken.add(key(name))
    for path in [path for path in spellings if path not in names]:
        marked = (f"{path.stem} (yours)" if number == 1 else f"{path.stem} (yours, {number})" for number in count(1))
        names[path] = next(name for name in marked if key(name) not in taken)
        taken.add(key(names[path]))
    in_order = list(spellings) if kind == "folder of tables" else sorted(names, key=lambda path: key(names[path]))
    return {names[path]: path for path in in_order}


def _is_free(kind: Kind, name: str, path: Path) -> bool:
    """Built-in names keep their meaning, alone or joined by "+", and so do the paths that exist."""
    if not key(name) or not name.isprintable() or len(name.encode()) > limits.SAVED_NAME:
        return False
    if is_reserved(kind, name):
        return False
    return not _is_a_path(kind, name) or path.samefile(name)


@cache
def _built_in_keys(kind: Kind) -> frozenset[str]:
    folders = {"rule set": ("rules", "cookbook"), "fighter": ("fighters",), "folder of tables": ()}[kind]
    return frozenset(key(path.stem) for folder in folders for path in (DATA / folder).glob("*.toml"))
