"""The menus of rule sets and of tables."""

import os
from functools import cache
from pathlib import Path

from rmlab.errors import InputError
from rmlab.files import read_toml
from rmlab.names import key
from rmlab.ruleset import layers
from rmlab.ruleset.value import Rules
from rmlab.tables.library import Tables
from rmlab.tables.store import USUAL_FOLDER, remembered
from rmlab.views.controls import menu


def _built_in_choices() -> dict[str, tuple[str, ...]]:
    """Each built-in rule set by itself, and the two that are known to combine."""
    stacks = [(name,) for name in layers.built_in_names() if name != layers.BASE]
    titles = {
        " + ".join(layers.built_in(name).name for name in stack): stack for stack in [*stacks, ("ars-certo", "aernth")]
    }
    return {layers.built_in(layers.BASE).name: (), **titles}


BUILT_IN = _built_in_choices()
OURS, AS_GIVEN = "Our approximations", "As the rule set has them"


class Picker:
    """`rules` offers the built-in rule sets, the given one, and the rule files here. `tables` offers imported tables."""

    def __init__(self, given: Rules) -> None:
        self._given = given
        self._under = cache(lambda name: given.under(*BUILT_IN[name]))
        same = next((name for name in BUILT_IN if self._under(name) == given), None)
        self._own = None if same else f"{given} (as given)"
        self._folders: dict[str, Path | None] = {}
        self.rules = menu(same or self._own, self._rule_sets(), "Rule set")
        self.tables = menu(self._table_sets()[0], list(self._folders), "Tables")
        self.rules.watch(lambda _: self._offer_tables())

    @property
    def choice(self) -> tuple[str, str]:
        return self.rules.value, self.tables.value

    def _rule_sets(self) -> list[str]:
        return [
            *BUILT_IN,
            *filter(None, [self._own]),
            *sorted(path.name for path in Path().glob("*.toml") if _may_be_rules(path)),
        ]

    def _table_sets(self) -> list[str]:
        """The first is always the rule set's own tables, under a name that is true of them."""
        nearby = [folder / USUAL_FOLDER for folder in (Path.cwd(), *Path.cwd().parents[:2])]
        has_own = self._given.tables != Tables() or self._names_tables(self.rules.value)
        self._folders = dict.fromkeys([AS_GIVEN, OURS] if has_own else [OURS])
        # Unlike Path's, this test is False for a folder that is out of reach.
        for folder in dict.fromkeys(path.resolve() for path in [*nearby, *remembered()] if os.path.isdir(path)):  # noqa: PTH112
            name = f"Yours: {folder.name}"
            self._folders[f"Yours: {folder}" if name in self._folders else name] = folder
        return list(self._folders)

    def _offer_tables(self) -> None:
        """A choice of other tables than the rule set's own is kept."""
        its_own = self.tables.value == next(iter(self._folders))
        self.tables.offer(options := self._table_sets())
        if its_own:
            self.tables.value = options[0]

    def _is_file(self, name: str) -> bool:
        return name not in BUILT_IN and name != self._own

    def _names_tables(self, name: str) -> bool:
        try:
            return self._is_file(name) and any(layer.tables for layer in layers.stack([Path(name)]))
        except InputError:  # Loading it says what is wrong.
            return False

    def refresh(self) -> None:
        self.rules.offer(self._rule_sets())
        self._offer_tables()

    def load(self, name: str | None = None) -> Rules:
        name, tables = name or self.rules.value, self.tables.value
        folder = self._folders.get(tables)
        paths = [folder] if folder else []
        if not self._is_file(name):
            rules = self._under(name) if name in BUILT_IN else self._given
            return rules if tables == next(iter(self._folders)) else rules.on(Tables.read(paths))
        if tables == AS_GIVEN and not self._names_tables(name):
            paths = list(self._given.tables.paths)
        rules = Rules.load(Path(name), tables=paths)
        return rules.on(Tables()) if tables == OURS else rules


def _may_be_rules(path: Path) -> bool:
    """A broken file is offered too, so that picking it says what is wrong."""
    try:
        return not {"project", "tool", "hitpoints"} & set(map(key, read_toml(path)))
    except InputError:
        return True
