"""The tables that a rule set reads: the user's own where there are any, and otherwise ours."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.criticals import CriticalTable, modelled
from rmlab.core.tables.model import Table
from rmlab.errors import InputError
from rmlab.files.tables.loading import load
from rmlab.names import key


@dataclass(frozen=True, eq=False)
class Tables:
    """A user's tables, and the files or folders that they came from. `unsaved` names those that are in no file."""

    own: tuple[Table, ...] = ()
    paths: tuple[Path, ...] = ()
    unsaved: tuple[str, ...] = ()
    criticals: tuple[CriticalTable, ...] = ()

    @classmethod
    def read(cls, paths: Iterable[Path]) -> Self:
        """Read files and folders. A table in a later one replaces that of the same name in an earlier one."""
        paths = list(paths)
        checked = [each for path in paths for each in load([path])]
        if errors := [error for each in checked for error in each.errors]:
            more = f" That is the first of {len(errors):,} errors, which rm.check_tables lists." if errors[1:] else ""
            raise InputError(f"{errors[0]}.{more} Mend the file, or store it with rmlab import and --fix or --keep")
        if paths and not any(each.content for each in checked):
            raise InputError(f"{paths[0]} holds no table")
        criticals = {each.criticals.kind: each.criticals for each in checked if each.criticals}
        own, resolved = (
            tuple(each.table for each in checked if each.table),
            tuple(dict.fromkeys(path.resolve() for path in paths)),
        )
        return cls(own, resolved, criticals=tuple(criticals[kind] for kind in sorted(criticals)))

    def critical(self, kind: str) -> CriticalTable:
        return next((table for table in self.criticals if table.kind == kind), None) or modelled(kind)

    def adding(self, table: Table) -> Self:
        return replace(self, own=(*self.own, table), unsaved=(*self.unsaved, table.name))

    def joined(self, others: "Tables") -> Self:
        """These tables, and the attack tables of some others, which replace any of the same name."""
        return replace(self, own=(*self.own, *others.own), paths=tuple(dict.fromkeys([*self.paths, *others.paths])))

    def as_in_their_files(self) -> Self:
        """These tables without what they have borrowed from rule files."""
        return replace(self, own=tuple(replace(t, weapon=()) if t.weapon_is_borrowed else t for t in self.own))

    @cached_property
    def by_key(self) -> dict[str, Table]:
        return {key(table.name): table for table in self.own}

    def find(self, names: Iterable[str]) -> Table | None:
        """The user's table under any of these names, or else the built-in one."""
        names = list(names)
        own = next((table for name in names if (table := self.by_key.get(key(name)))), None)
        return own or next(filter(None, map(built_in, names)), None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tables) and (self.by_key, self.criticals) == (other.by_key, other.criticals)

    def __hash__(self) -> int:
        return hash(frozenset(self.by_key.items()))
