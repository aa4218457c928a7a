"""A rule set as a frozen value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, reduce
from operator import attrgetter
from pathlib import Path
from typing import Any

import polars as pl

from rmlab.errors import InputError, quote
from rmlab.files import PathLike, as_path
from rmlab.rules.settings import Settings
from rmlab.ruleset import layers, saving
from rmlab.ruleset.aims import Aim
from rmlab.ruleset.arsenal import Arsenal
from rmlab.ruleset.building import apply, differences, moved_to, settings_of
from rmlab.ruleset.changes import find
from rmlab.ruleset.steps import Step
from rmlab.tables.library import Tables
from rmlab.tables.loading import as_paths


@dataclass(frozen=True, repr=False)
class Rules:
    """Every number of every rule, and the tables. Two rule sets are equal if they have the same of both.

    >>> rules = Rules.load("ars-certo", "aernth")
    >>> softer = rules.tune({"armor.base": 10})
    >>> softer
    Rules(Ars Certo + Aernth, armor.base = 10)
    >>> rules["armor.base"], rules.diff(softer)
    (20, {'armor.base': (20, 10)})
    """

    settings: Settings
    tables: Tables
    name: str = field(compare=False)
    built_ins: tuple[str, ...] = field(compare=False)
    _untuned: Settings = field(compare=False)
    steps: tuple[Step, ...] = ()
    aims: tuple[Aim, ...] = field(default=(), compare=False)
    # Each rule file as it was when these rules, or a copy of them, last loaded or saved it. The copies share this.
    files_seen: dict[Path, layers.Layer] = field(default_factory=dict, compare=False)

    @classmethod
    def load(cls, *sources: PathLike, tables: PathLike | Sequence[PathLike] | None = None) -> "Rules":
        """RMSS with each layer on top of the last. A layer is a built-in name or the path of a rule file.

        `tables` is a file or a folder, or a list of them. Its tables replace ours of the same name.
        """
        stack = layers.stack(sources)
        own = Tables.read([*(path for layer in stack for path in layer.tables), *as_paths(tables)])
        settings = settings_of(stack, own)
        return cls(
            settings,
            own,
            " + ".join(dict.fromkeys(top.name for top in stack if top.asked_for)) or layers.built_in(layers.BASE).name,
            layers.house_rules(stack),
            settings,
            aims=tuple({aim.name: aim for layer in stack for aim in layer.aims}.values()),
            files_seen={layer.path: layer for layer in stack if not layer.built_in},
        )

    def tune(self, changes: Mapping[str, Any]) -> "Rules":
        """A copy with some settings changed, each given by its dotted name."""
        if not isinstance(changes, Mapping):
            raise InputError(f'tune takes settings and their values, like {{"armor.base": 10}}, not {quote(changes)}')
        tuned = replace(self, settings=apply(self.settings, changes))
        tuned.arsenal.check()
        return tuned

    def diff(self, other: "Rules") -> dict[str, tuple[Any, Any]]:
        """Each setting that differs, with its value here and in `other`. A table that differs is `tables.NAME`."""
        other = given_rules(other)
        changed = {".".join(path): pair for path, pair in differences(self.settings, other.settings).items()}
        if self.tables != other.tables:
            for name in self.settings.weapons.keys() & other.settings.weapons.keys():
                here, there = self.arsenal.table(name), other.arsenal.table(name)
                if here != there:
                    changed[f"tables.{name}"] = here.source, there.source
            for kind in {table.kind for table in (*self.tables.criticals, *other.tables.criticals)}:
                if (mine := self.tables.critical(kind)) != (theirs := other.tables.critical(kind)):
                    changed[f"tables.{mine.name}"] = mine.source, theirs.source
        steps = [step for step in (*self.steps, *other.steps) if (step in self.steps) != (step in other.steps)]
        return changed | {f"steps.{step.name}": (step in self.steps, step in other.steps) for step in steps}

    def save(self, path: PathLike, *, name: str | None = None, overwrite: bool = False) -> Path:
        """Write a rule file of the differences from the built-in layers, which needs no other rule file.

        A file that is overwritten keeps its aims and comments. If the rules came from it, it also keeps its name, its
        parents, and whatever was typed into it since.
        """
        path = as_path(path, "the rule file")
        saving.save(self, path, name or (path.stem if self.tuned else self.name), overwrite=overwrite, along={})
        return path

    def own_settings(self) -> dict[tuple[str, ...], Any]:
        """The settings that differ from those of its built-in layers."""
        return self.settings_beyond([layers.built_in(name) for name in self.built_ins])

    def settings_beyond(self, stack: Sequence[layers.Layer]) -> dict[tuple[str, ...], Any]:
        """The settings that differ from what these layers give."""
        own: dict[tuple[str, ...], Any] = {}
        # What a table of format 1 borrows from a rule file is counted too, or saving over that file would lose it.
        for tables in dict.fromkeys([self.tables.as_in_their_files(), self.tables]):
            parents = settings_of(stack, tables)
            own |= {path: value for path, (_, value) in differences(parents, self.settings).items()}
        return own

    def under(self, *built_ins: str) -> "Rules":
        """Other built-in rules with these tables, aims and the user's own weapons: a baseline to compare with."""
        rules = replace(Rules.load(*built_ins), tables=self.tables, aims=self.aims, files_seen=self.files_seen)
        # The user's own weapons come as they are here. Ours have yet to take what these tables say of them.
        taken = Tables(tuple(table for table in self.tables.own if table.name not in rules.settings.weapons))
        rules = rules.with_entries_of(self)
        return replace(rules, settings=moved_to(self.tables, rules.settings, taken)).named(rules.name)

    def with_entries_of(self, other: "Rules") -> "Rules":
        """These rules with the weapons, maneuvers and other named things that only `other` has."""
        additions: dict[str, Any] = {}
        for path in (
            "weapons",
            "range.rates",
            "costs.professions",
            "maneuvers.list",
            "categories.groups",
            "clock.actions",
        ):
            mine, theirs = (attrgetter(path)(side.settings) for side in (self, other))
            additions[path] = {name: entry.model_dump() for name, entry in theirs.items() if name not in mine}
        if additions["categories.groups"]:  # A new category takes its weapons from the old ones.
            additions["categories.groups"] = other.settings.categories.model_dump()["groups"]
        lacking = [
            table for table in other.tables.own if table.name in additions["weapons"] and table not in self.tables.own
        ]
        tables = reduce(Tables.adding, lacking, self.tables)
        return (
            replace(self, settings=apply(self.settings, additions), tables=tables) if any(additions.values()) else self
        )

    def with_step(self, change: Callable[[pl.DataFrame], pl.DataFrame], name: str | None = None) -> "Rules":
        """These rules with a new kind of rule: a function that changes `hits` or `critical` in the results by total.

        It gets a frame of `weapon`, `at`, `total`, `hits` and `critical`, after breaking 150 and before armor. Totals
        below 0 come as 0, and an unmodified row has no total. Each row must be worked out from that row alone.
        """
        if not callable(change):
            raise InputError(f"a step is a function from a frame of results to a changed one, not {quote(change)}")
        return replace(
            self, steps=(*self.steps, Step(name or getattr(change, "__name__", "step").replace("_", " "), change))
        )

    def named(self, name: str) -> "Rules":
        """The same rules under a name of their own, with nothing counted as tuned."""
        return replace(self, name=name, _untuned=self.settings)

    def on(self, tables: Tables) -> "Rules":
        """These rules on other tables. A weapon that has no table among them is left out."""
        settings = moved_to(tables, self.settings, self.tables)
        return replace(self, settings=settings, tables=tables, _untuned=self._untuned if self.tuned else settings)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.settings, self.tables))

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}  # A hash is good for one process only.

    def __getitem__(self, name: str) -> Any:
        return find(self.settings, name).value

    @property
    def weapons(self) -> list[str]:
        return list(self.settings.weapons)

    @cached_property
    def order(self) -> tuple[tuple[str, ...], ...]:
        """Equal rule sets can list weapons or maneuvers in different orders, so a cache of their codes needs this too."""
        return tuple(self.settings.weapons), tuple(self.settings.maneuvers.list)

    @cached_property
    def tuned(self) -> dict[str, Any]:
        """The settings that `tune` has changed since loading."""
        return {".".join(path): value for path, (_, value) in differences(self._untuned, self.settings).items()}

    @cached_property
    def arsenal(self) -> Arsenal:
        return Arsenal(self.settings, self.tables)

    def __str__(self) -> str:
        changes = [
            f"{name} = {str(value).lower() if isinstance(value, bool) else quote(value)}"
            for name, value in self.tuned.items()
        ]
        return ", ".join(
            [
                " + ".join([self.name, *(step.name for step in self.steps)]),
                *(changes if len(changes) <= 3 else [f"{len(changes)} settings tuned"]),
            ]
        )

    def __repr__(self) -> str:
        return f"Rules({self})"


def given_rules(rules: Rules | None) -> Rules:
    """The `rules` argument of a public function, which defaults to RMSS."""
    if rules is None:
        return _rmss()
    if not isinstance(rules, Rules):
        raise InputError(f'rules is {quote(rules)}; it must be a rule set, such as rm.Rules.load("aernth")')
    return rules


@cache
def _rmss() -> Rules:
    return Rules.load()
