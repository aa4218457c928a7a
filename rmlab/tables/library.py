"""The tables that a rule set reads: the user's own where there are any, and otherwise ours."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from rmlab import limits
from rmlab.errors import InputError, listing
from rmlab.files import DATA
from rmlab.names import key
from rmlab.tables.cells import LETTERS
from rmlab.tables.curves import TableCurves, draw
from rmlab.tables.grid_file import read_grid_file
from rmlab.tables.model import ARMOR_TYPES, Table

_READABLE = {".csv", ".tsv"}
_UNREADABLE = {".json", ".ods", ".xls", ".xlsx"}


@dataclass(frozen=True, eq=False)
class Tables:
    """A user's tables with the file of each, and the files or folders that were asked for."""

    own: tuple[tuple[Path, Table], ...] = ()
    paths: tuple[Path, ...] = ()

    @classmethod
    def read(cls, paths: Iterable[Path]) -> Self:
        """Read files and folders. A table in a later one replaces that of the same name in an earlier one."""
        paths = tuple(paths)
        own = [(file, read_grid_file(file)) for path in paths for file in _table_files(path)]
        return cls(tuple(own), tuple(path.resolve() for path in paths))

    @cached_property
    def by_key(self) -> dict[str, Table]:
        return {key(table.name): table for _, table in self.own}

    def find(self, names: Iterable[str]) -> Table | None:
        """The user's table under any of these names, or else the built-in one."""
        keys = [key(name) for name in names]
        own = next((table for name in keys if (table := self.by_key.get(name))), None)
        return own or next((_built_in(name) for name in keys if name in built_in_names()), None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tables) and self.by_key == other.by_key

    def __hash__(self) -> int:
        return hash(frozenset(self.by_key.items()))


def _table_files(path: Path) -> list[Path]:
    try:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}; tables must be a CSV file or a folder of them")
        # Office and macOS leave lock and shadow files beside the real ones.
        files = sorted(f for f in path.iterdir() if not f.name.startswith((".", "~$"))) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    tables = [file for file in files if file.suffix.lower() in _READABLE or file == path]
    names = {key(file.stem) for file in tables if file.suffix.lower() not in _UNREADABLE}
    for file in files:
        if file.suffix.lower() in _UNREADABLE and key(file.stem) not in names:
            raise InputError(f"{file} is not a CSV file; save each table as CSV, named after its weapon")
    if not tables:
        raise InputError(
            f"{path} holds no table; a table is a {listing(sorted(_READABLE))} file named after its weapon"
        )
    if len(tables) > limits.TABLE_FILES:
        raise InputError(f"{path} holds {len(tables):,} tables; the limit is {limits.TABLE_FILES:,}")
    seen: dict[str, Path] = {}
    for file in tables:
        if (twin := seen.setdefault(key(file.stem), file)) != file:
            raise InputError(f"{twin} and {file} are tables for the same weapon; keep one of them")
    return tables


@cache
def _curve_files() -> dict[str, Path]:
    return {key(file.stem): file for file in (DATA / "tables").glob("*.toml")}


@cache
def _extras() -> dict[str, dict[str, Any]]:
    entries = tomllib.loads((DATA / "table-extras.toml").read_text("utf-8"))
    return {key(name): {"name": name, **entry} for name, entry in entries.items()}


@cache
def built_in_names() -> frozenset[str]:
    return frozenset(_curve_files()) | frozenset(_extras())


def _curves(name: str) -> TableCurves:
    return TableCurves.model_validate(tomllib.loads(_curve_files()[key(name)].read_text("utf-8")))


@cache
def _built_in(name: str) -> Table:
    extra = _extras().get(name, {})
    title = extra.get("name") or _curve_files()[name].stem.replace("_", " ")
    shape, note = _curves(extra.get("curves_of", name)), ""
    if "curves_of" in extra:
        note = f"{title} borrows the {extra['curves_of']} table"
        types = {
            "mixes": [{extra["type"]: 1.0}] * len(shape.mixes),
            "top_types": LETTERS[extra["type"]] * len(ARMOR_TYPES),
        }
        shape = shape.model_copy(update=types)
    elif "types_of" in extra:
        note = f"{title} borrows the critical types of the {extra['types_of']}"
        lender = _curves(extra["types_of"])
        shape = shape.model_copy(update={"mixes": lender.mixes, "top_types": lender.top_types})
    return draw(title, "stand-in" if note else "model", shape, extra.get("splits", {}), note)
