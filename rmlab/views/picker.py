"""The menus of rule sets and of tables."""

from functools import cache
from pathlib import Path

from rmlab.errors import InputError
from rmlab.files import read_toml
from rmlab.names import key
from rmlab.rules.value import Rules
from rmlab.tables.library import Tables
from rmlab.tables.store import USUAL_FOLDER, remembered
from rmlab.views.controls import menu

BUILT_IN = {
    "RMSS": (),
    "Ars Certo": ("ars-certo",),
    "Aernth": ("aernth",),
    "Ars Certo + Aernth": ("ars-certo", "aernth"),
}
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
        nearby = [folder / USUAL_FOLDER for folder in (Path.cwd(), *Path.cwd().parents[:2])]
        self._folders = dict.fromkeys([AS_GIVEN, OURS] if self._given.tables != Tables() else [OURS])
        for folder in dict.fromkeys(path.resolve() for path in [*nearby, *remembered()] if path.is_dir()):
            name = f"Yours: {folder.name}"
            self._folders[f"Yours: {folder}" if name in self._folders else name] = folder
        return list(self._folders)

    def refresh(self) -> None:
        self.rules.offer(self._rule_sets())
        self.tables.offer(self._table_sets())

    def load(self, name: str | None = None) -> Rules:
        name, tables = name or self.rules.value, self.tables.value
        folder = self._folders[tables]
        paths = [folder] if folder else list(self._given.tables.paths) * (tables == AS_GIVEN)
        if name not in BUILT_IN and name != self._own:
            return Rules.load(Path(name), tables=paths)
        rules = self._under(name) if name in BUILT_IN else self._given
        return rules if tables == next(iter(self._folders)) else rules.on(Tables.read(paths))


def _may_be_rules(path: Path) -> bool:
    """A broken file is offered too, so that picking it says what is wrong."""
    try:
        return not {"project", "tool", "hitpoints"} & set(map(key, read_toml(path)))
    except InputError:
        return True
