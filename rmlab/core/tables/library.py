"""Hold the tables that a rule set reads: the user's own where there are any, and otherwise ours."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from rmlab.core.settings import FrozenDict
from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.criticals import CriticalTable, modelled
from rmlab.core.tables.model import Table
from rmlab.names import key


@dataclass(frozen=True, eq=False)
class Tables:
    """A user's tables, and the files or folders that they came from. `unsaved` names those that are in no file.

    `saved_weapons` has the file of each weapon in the lab, as it was when a call last looked there for one. It is for
    the message about a weapon that these tables lack, which so needs no look at the disk.
    """

    own: tuple[Table, ...] = ()
    paths: tuple[Path, ...] = ()
    unsaved: tuple[str, ...] = ()
    criticals: tuple[CriticalTable, ...] = ()
    saved_weapons: FrozenDict[Path] = field(default_factory=FrozenDict)

    @staticmethod
    def read(paths: Iterable[Path]) -> "Tables":
        """Read files and folders. A table in a later one replaces that of the same name in an earlier one."""
        from rmlab.files.tables.saved import read_tables

        return read_tables(list(paths))

    @staticmethod
    def load(names: Iterable[str] = ()) -> "Tables":
        """Load those of the named weapons that are saved in the lab, and list all that are in `saved_weapons`."""
        from rmlab.files.tables.saved import load_weapons

        return load_weapons(names)

    def critical(self, kind: str) -> CriticalTable:
        """Find the user's table of criticals of this kind, or else our model of it."""
        return next((table for table in self.criticals if table.kind == kind), None) or modelled(kind)

    def adding(self, table: Table) -> Self:
        """Add a table that is in no file."""
        return replace(self, own=(*self.own, table), unsaved=(*self.unsaved, table.name))

    def joined(self, others: "Tables") -> Self:
        """Add the attack tables of some others, which replace any of the same name."""
        return replace(self, own=(*self.own, *others.own), paths=tuple(dict.fromkeys([*self.paths, *others.paths])))

    def as_in_their_files(self) -> Self:
        """Take from these tables what they have borrowed from rule files."""
        return replace(self, own=tuple(replace(t, weapon=()) if t.weapon_is_borrowed else t for t in self.own))

    @cached_property
    def by_key(self) -> dict[str, Table]:
        return {key(table.name): table for table in self.own}

    def find(self, names: Iterable[str]) -> Table | None:
        """Find the user's table under any of these names, or else the built-in one."""
        names = list(names)
        own = next((table for name in names if (table := self.by_key.get(key(name)))), None)
        return own or next(filter(None, map(built_in, names)), None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tables) and (self.by_key, self.criticals) == (other.by_key, other.criticals)

    def __hash__(self) -> int:
        return hash(frozenset(self.by_key.items()))
