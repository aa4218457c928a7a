"""Hold a rule set as a frozen value, `Rules`, and turn the `rules` argument of a public call into one."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any

from rmlab.core.describing.differences import diff
from rmlab.core.describing.labels import caption
from rmlab.core.house.house import House
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import Listings
from rmlab.core.house.steps import Step, StepFunction
from rmlab.core.layers import building
from rmlab.core.layers.aims import Aim
from rmlab.core.layers.all_settings import Settings
from rmlab.core.layers.layer import BASE, Layer, built_in, house_rules
from rmlab.core.rules.rule import Rule
from rmlab.core.tables.arsenal import Arsenal
from rmlab.core.tables.library import Tables
from rmlab.errors import InputError, quote
from rmlab.names import key
from rmlab.shipped import PathLike

_MOST_DERIVED = 16


@dataclass(frozen=True, repr=False)
class Rules:
    """A rule set: every number of every rule, the house rules, and the tables. It is frozen; `tune` makes a changed copy.

    Make one with `Rules.load`. `rules["armor.base"]` gives a setting, and docs/reference.md lists them all. Two rule sets
    are equal if they have the same settings, house rules, steps and tables.

    Attributes
    ----------
    name
        What it is called in titles.
    weapons
        The names of its weapons.
    aims
        The balance aims of its rule files.

    Examples
    --------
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
    files_seen: dict[Path, Layer] = field(default_factory=dict, compare=False)

    @classmethod
    def load(cls, *sources: PathLike, tables: PathLike | Sequence[PathLike] | None = None) -> "Rules":
        """Load RMSS, with each layer on top of the last.

        Parameters
        ----------
        *sources
            Each is a built-in rule set ("ars-certo", "aernth"), a rule from the cookbook ("soak"), the name of rules
            that you have saved anywhere in the lab, or the path of a rule file.
        tables
            A file or a folder of your own tables, the name of a saved weapon, or a list of them. "my-tables" is the
            lab's folder, from any notebook. They replace ours of the same name.

        Returns
        -------
        Rules

        Examples
        --------
        >>> Rules.load("aernth", "soak")
        Rules(Aernth + Soak)
        """
        from rmlab.files.rules.reading import load_rules

        return load_rules(sources, tables)

    def tune(self, changes: Mapping[str, object]) -> "Rules":
        """Make a copy with some settings changed, or with a house rule added or changed.

        Parameters
        ----------
        changes
            New values by dotted name, such as `{"armor.base": 10}`. Under "house.NAME" goes a rule of your own, as
            docs/formulas.md describes.

        Returns
        -------
        Rules

        Examples
        --------
        >>> mine = Rules.load().tune({"house.soak": {"numbers": {"points": 2}, "hits": "hits - points"}})
        >>> mine.tune({"house.soak.points": 3})
        Rules(RMSS + Soak, house.soak.points = 3)
        """
        if not isinstance(changes, Mapping):
            raise InputError(f'tune takes settings and their values, like {{"armor.base": 10}}, not {quote(changes)}')
        try:
            return self._tuned(changes)
        except InputError as error:
            tables = _with_weapons_refused(self.tables, error)
        return self.on_more(tables).tune(changes)

    def _tuned(self, changes: Mapping[str, object]) -> "Rules":
        """Apply changes, and check only the weapons and formulas that they could have broken."""
        tuned = replace(self, settings=building.apply(self.settings, changes))
        if tuned.settings.weapons is self.settings.weapons:
            vars(tuned)["arsenal"] = self.arsenal  # It has been checked, and has found its tables.
        else:
            tuned.arsenal.check()
        if tuned.settings.house.rules:
            tuned.settings.house.check(tuned.listings)
        return tuned

    def diff(self, other: "Rules") -> dict[str, tuple[object, object]]:
        """Find what differs between these rules and others.

        Parameters
        ----------
        other
            The rule set to compare with.

        Returns
        -------
        dict
            Each setting that differs, with its value here and in `other`; None on a side that lacks it. A table that
            differs is `tables.NAME`, and a step `steps.NAME`. "order of rules" is there if the same ones act in another
            order.

        Examples
        --------
        >>> Rules.load("soak").diff(Rules.load("soak").tune({"house.soak.per_at": 0.5}))
        {'house.soak.per_at': (0.25, 0.5)}
        """
        return diff(self, given_rules(other))

    def own_rules(self) -> dict[str, HouseRule | Step]:
        """List the user's own rules in the order in which they act, each as `house.NAME` or `steps.NAME`."""
        house: dict[str, HouseRule | Step] = {f"house.{rule.name}": rule for rule in self.settings.house.rules}
        return house | {f"steps.{step.name}": step for step in self.steps}

    def save(self, path: PathLike, *, name: str | None = None, overwrite: bool = False) -> Path:
        """Write a rule file of the differences from the built-in layers, which needs no other rule file.

        A file that is overwritten keeps its aims and comments. If the rules came from it, it also keeps its name, its
        parents, and whatever was typed into it since.

        Parameters
        ----------
        path
            The .toml file to write.
        name
            The name that the file gives the rules; that of the file if they have been tuned.
        overwrite
            Whether a file that is there may be replaced.

        Returns
        -------
        Path
            The file.

        Examples
        --------
        >>> import tempfile
        >>> softer = Rules.load("ars-certo").tune({"armor.base": 10})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Rules.load(softer.save(f"{folder}/softer.toml")) == softer
        True
        """
        from rmlab.files.rules.saving import save

        return save(self, path, name, overwrite=overwrite, along={})

    def own_settings(self) -> dict[tuple[str, ...], object]:
        """Find the settings that differ from those of its built-in layers."""
        return self.settings_beyond([built_in(name) for name in self.built_ins])

    def settings_beyond(self, stack: Sequence[Layer]) -> dict[tuple[str, ...], object]:
        """Find the settings that differ from what these layers give."""
        own: dict[tuple[str, ...], object] = {}
        # What a table of format 1 borrows from a rule file is counted too, or saving over that file would lose it.
        for tables in dict.fromkeys([self.tables.as_in_their_files(), self.tables]):
            own |= building.written_changes(building.settings_of(stack, tables), self.settings)
        return own

    def under(self, *built_ins: str) -> "Rules":
        """Make a baseline to compare with: other built-in rules, with these tables and the user's own weapons."""
        rules = replace(Rules.load(*built_ins), tables=self.tables)
        # The user's own weapons come as they are here. Ours have yet to take what these tables say of them.
        taken = Tables(tuple(table for table in self.tables.own if table.name not in rules.settings.weapons))
        rules = rules.with_entries_of(self)
        return replace(rules, settings=building.moved_to(self.tables, rules.settings, taken)).named(rules.name)

    def with_entries_of(self, other: "Rules") -> "Rules":
        """Add the weapons, maneuvers and other named things that only `other` has."""
        additions = building.entries_lacking(self.settings, other.settings)
        if not any(additions.values()):
            return self
        lacking = [
            table for table in other.tables.own if table.name in additions["weapons"] and table not in self.tables.own
        ]
        tables = reduce(Tables.adding, lacking, self.tables)
        return replace(self, settings=building.apply(self.settings, additions), tables=tables)

    def with_step(self, change: StepFunction, name: str | None = None) -> "Rules":
        """Add a rule that is written in Polars, for what a formula cannot say. It cannot be saved.

        Parameters
        ----------
        change
            A function that gets a frame of `weapon`, `at`, `total`, `hits` and `critical`, and gives it back with other
            `hits` or `critical`. It acts after breaking 150 and the formulas for hits, and before armor. Each row must be
            worked out from that row alone. Totals below 0 come as 0, and an unmodified row has no total. An attack that
            breaks 150 has a second row, for the critical that it read at 150; that row's hits are not used.
        name
            What traces and titles call it; the function's name if not given.

        Returns
        -------
        Rules

        Examples
        --------
        >>> import polars as pl
        >>> def maces_only_bruise(results):
        ...     return results.with_columns(critical=pl.when(pl.col("weapon") != "mace").then("critical"))
        >>> Rules.load().with_step(maces_only_bruise)
        Rules(RMSS + maces only bruise)
        """
        if not callable(change):
            raise InputError(f"a step is a function from a frame of results to a changed one, not {quote(change)}")
        wanted = str(name or getattr(change, "__name__", "step").replace("_", " "))
        taken = [step.name for step in self.steps]
        free = next(
            each for each in (wanted, *(f"{wanted} {n}" for n in range(2, len(taken) + 2))) if each not in taken
        )
        return replace(self, steps=(*self.steps, Step(name=free, change=change)))

    def with_house(self, house: House) -> "Rules":
        """Put in other house rules, which must have been checked."""
        if house == self.settings.house:
            return self
        return replace(self, settings=self.settings.model_copy(update={"house": house}))

    def with_changes_of(self, other: "Rules") -> "Rules":
        """Add another rule set's own house rules and settings, as if it had been loaded on top of these."""
        written = {".".join(path): value for path, value in other.own_settings().items()}
        untuned = building.apply(self._untuned, written)
        return replace(self.tune(written), name=f"{self.name} + {other.name}", _untuned=untuned)

    def named(self, name: str) -> "Rules":
        """Give the same rules a name of their own, with nothing counted as tuned."""
        return replace(self, name=name, _untuned=self.settings)

    def on(self, tables: Tables) -> "Rules":
        """Move these rules to other tables. A weapon with no table there is left out, so no formula may name it."""
        settings = building.moved_to(tables, self.settings, self.tables)
        moved = replace(self, settings=settings, tables=tables, _untuned=self._untuned if self.tuned else settings)
        try:
            settings.house.check(moved.listings)
        except InputError as error:
            raise InputError(
                "these tables lack a weapon that a house rule names; choose tables that have it, or change ", error
            ) from None
        return moved

    def on_more(self, tables: Tables) -> "Rules":
        """Move these rules to their tables and some more, whose new weapons do not count as tuned."""
        settings = building.moved_to(tables, self.settings, self.tables)
        untuned = building.moved_to(tables, self._untuned, self.tables) if self.tuned else settings
        return replace(self, settings=settings, tables=tables, _untuned=untuned)

    def derived(self, make: Callable[..., "Rules"], /, *arguments: Hashable, **named: Hashable) -> "Rules":
        """Call `make(self, *arguments, **named)`, and cache the rules that it gives on this instance.

        Equal rule sets can differ in name, aims and order, so a cache keyed on the rules would mix them up.

        >>> rules = Rules.load()
        >>> rules.derived(Rules.named, "Mine") is rules.derived(Rules.named, "Mine")
        True
        """
        return self._derived(make, *arguments, **named)

    @cached_property
    def _derived(self) -> Callable[..., "Rules"]:
        return lru_cache(_MOST_DERIVED, typed=True)(lambda make, /, *given, **named: make(self, *given, **named))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.settings, self.tables))

    def __getstate__(self) -> dict[str, object]:
        return {part.name: getattr(self, part.name) for part in fields(self)}  # A hash is good for one process only.

    def __getitem__(self, name: str) -> Any:
        return self.settings.find(name).value

    @property
    def weapons(self) -> list[str]:
        return list(self.settings.weapons)

    @cached_property
    def order(self) -> tuple[tuple[str, ...], ...]:
        """List the weapons and the maneuvers. Equal rule sets can differ here, so a cache of codes needs this too."""
        return tuple(self.settings.weapons), tuple(self.settings.maneuvers.list)

    @cached_property
    def tuned(self) -> dict[str, object]:
        """Find the settings that `tune` has changed since loading."""
        return {
            ".".join(path): value for path, (_, value) in building.differences(self._untuned, self.settings).items()
        }

    @cached_property
    def arsenal(self) -> Arsenal:
        return Arsenal(self.settings.weapons, self.tables)

    @cached_property
    def listings(self) -> Listings:
        return building.listings_of(self.settings, self.arsenal)

    @cached_property
    def in_force(self) -> tuple[Rule, ...]:
        """List every rule that is on, in the order in which they act within a stage."""
        return tuple(
            rule for rule in (*self.settings.built_in_rules(), *self.settings.house.rules, *self.steps) if rule.is_on
        )

    @property
    def is_repeatable(self) -> bool:
        """Tell whether an answer under these rules may be cached."""
        return all(rule.is_repeatable for rule in self.in_force)

    def __str__(self) -> str:
        """Describe it in a player's words, for a caption."""
        return caption(self)

    def __repr__(self) -> str:
        return f"Rules({caption(self, in_code=True)})"

    @property
    def title(self) -> str:
        """Join its name and the rules that were added since it was loaded."""
        return " + ".join(
            [self.name, *(rule.title for rule in self.added_rules()), *(step.name for step in self.steps)]
        )

    def added_rules(self) -> list[HouseRule]:
        """List the house rules that `tune` has added since loading."""
        return [rule for rule in self.settings.house.rules if self._untuned.house.get(rule.name) is None]


def rules_of(stack: Sequence[Layer], tables: Tables) -> Rules:
    """Build the rule set that some layers make, on top of RMSS and with these tables."""
    settings = None
    while settings is None:
        try:
            settings = building.settings_of(stack, tables)
        except InputError as error:
            tables = _with_weapons_refused(tables, error)
    return Rules(
        settings,
        tables,
        " + ".join(dict.fromkeys(top.name for top in stack if top.asked_for)) or built_in(BASE).name,
        house_rules(stack),
        settings,
        aims=tuple({aim.name: aim for layer in stack for aim in layer.aims}.values()),
        files_seen={layer.path: layer for layer in stack if not layer.built_in},
    )


def _with_weapons_refused(tables: Tables, error: InputError) -> Tables:
    """Add the saved weapons that a refused name or formula holds and these tables lack, or else raise the error."""
    if isinstance(error.value, str):
        saved, refused = Tables.load().saved_weapons, key(error.value)
        if files := [file for name, file in saved.items() if key(name) in refused and key(name) not in tables.by_key]:
            return tables.joined(Tables.read(files))
    raise error


RulesLike = Rules | PathLike | Sequence[PathLike] | None


def given_rules(rules: RulesLike) -> Rules:
    """Turn the `rules` argument of a public call into a value. It may be what `Rules.load` takes; None is RMSS."""
    if rules is None:
        return _rmss()
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str | os.PathLike):
        return Rules.load(rules)
    if isinstance(rules, list | tuple):
        return Rules.load(*rules)
    raise InputError(f'rules is {quote(rules)}; it must be a rule set or the name of one, such as "aernth"')


@cache
def _rmss() -> Rules:
    return rules_of([], Tables())
