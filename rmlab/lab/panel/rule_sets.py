"""List and load the rule sets and tables that a panel's menus offer, by name."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from rmlab.core.layers.layer import BASE, built_in, built_in_names
from rmlab.core.rule_set import Rules
from rmlab.core.tables.library import Tables
from rmlab.errors import InputError, quote
from rmlab.files import home
from rmlab.files.home import is_served
from rmlab.files.rules.reading import RULE_SETS, parents_of, stack
from rmlab.files.tables.readers import files_in
from rmlab.files.tables.saved import table_folders
from rmlab.files.tables.store import remembered
from rmlab.names import match


def _built_in_choices() -> dict[str, tuple[str, ...]]:
    """Name each built-in rule set by itself, and the two that are known to combine, with the layers of each."""
    stacks = [(name,) for name in built_in_names() if name != BASE]
    titles = {" + ".join(built_in(name).name for name in names): names for names in [*stacks, ("ars-certo", "aernth")]}
    return {built_in(BASE).name: (), **titles}


BUILT_IN = _built_in_choices()
OURS, AS_GIVEN = "Our approximations", "As the rule set has them"


class RuleSets:
    """The choices of one panel: the built-in rule sets, the one that it was given, and those saved in the lab.

    `first` names the given one. `own` is that name too if it is neither built in nor saved, and otherwise None.
    `load` caches what it reads until `look_again`, since every move of a slider asks for the rule set.
    """

    def __init__(self, given: Rules) -> None:
        self._given, self._table_versions = given, _versions(given.tables)
        self.load = cache(self._load)
        self.own: str | None = None
        saved = [name for name, path in RULE_SETS.saved().items() if path.resolve() in given.files_seen]
        same = next((name for name in [*saved, *BUILT_IN] if self._is_the_given_one(name)), None)
        if same is None:
            self.own = f"{given} (as given)" if match(str(given), self.names()) else str(given)
        self.first = same or str(self.own)

    def names(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN, *filter(None, [self.own]), *RULE_SETS.saved()]))

    def name_for(self, word: object) -> object:
        """Find the menu's name for a rule set that code names in another way, such as by its file."""
        if isinstance(word, str | Path) and word not in self.names() and (file := RULE_SETS.find(word)):
            listed = RULE_SETS.catalogue().names
            return next((name for path, name in listed.items() if path.resolve() == file.resolve()), word)
        return word

    def is_saved(self, name: str) -> bool:
        return name not in BUILT_IN and name != self.own

    def table_names(self, name: str) -> list[str]:
        """List the tables on offer. The first is the rule set's own, under a name that is true of them."""
        return [*([AS_GIVEN] if self.has_own_tables(name) else []), OURS, *_table_folders()]

    def has_own_tables(self, name: str) -> bool:
        try:
            return self.load(name, AS_GIVEN).tables != Tables()
        except InputError:  # The panel says what is wrong.
            return False

    def parent_of(self, name: str) -> Rules:
        """Load what a rule set is built on: its file's parents, or else its built-in layers. One of ours is its own."""
        if self.is_saved(name):
            return Rules.load(*parents_of(_file_of(name)))
        return self.load(name, AS_GIVEN) if name in BUILT_IN else Rules.load(*self._given.built_ins)

    def look_again(self) -> None:
        """Forget what was loaded. The given rules follow the files of their tables too."""
        self.load.cache_clear()
        tables = self._given.tables
        if not tables.unsaved and (versions := _versions(tables)) != self._table_versions:
            with suppress(InputError):  # While a file is broken or gone, its table stays as it was.
                self._given, self._table_versions = self._given.on(Tables.read(tables.paths)), versions

    def _is_the_given_one(self, name: str) -> bool:
        with suppress(InputError):
            rules = self.load(name, AS_GIVEN)
            return (rules, rules.aims) == (self._given, self._given.aims)
        return False

    def _load(self, name: str, tables: str) -> Rules:
        """Load a rule set on a choice of tables. A saved one that names no tables takes those of the given rules."""
        folders = [] if tables in (AS_GIVEN, OURS) else [_folder_called(tables)]
        if not self.is_saved(name):
            rules = self._given.under(*BUILT_IN[name]) if name in BUILT_IN else self._given
            return rules if tables == AS_GIVEN else rules.on(Tables.read(folders))
        file = _file_of(name)
        named = [(layer, path) for layer in stack([file]) for path in layer.tables]
        for layer, path in named:
            if not path.exists():
                raise InputError(
                    f"“{name}” uses the tables in ",
                    path,
                    f", which is gone; put it back, or take it out of the line “tables” in {layer.path.name}",
                )
        if tables == AS_GIVEN and not named:
            folders = list(self._given.tables.paths)
        rules = Rules.load(file, tables=folders).named(name)
        return rules.on(Tables()) if tables == OURS else rules


def _versions(tables: Tables) -> list[tuple[Path, home.Version]]:
    """List the files of some tables with their versions, to tell when one has changed."""
    try:
        return [(file, home.version_of(file)) for path in tables.paths for file in files_in(path)]
    except (InputError, OSError):
        return []


def tables_in_words(name: object) -> str:
    return str(name) if name in (OURS, AS_GIVEN) else f"Yours: {name}"


def _table_folders() -> dict[str, Path]:
    """Find the lab's folders of tables, and those elsewhere that were imported into. A pupil is offered none."""
    if is_served():
        return {}
    folders = table_folders()
    for folder in remembered():
        if folder.resolve() not in map(Path.resolve, folders.values()):
            folders[str(folder) if folder.name in folders else folder.name] = folder
    return folders


def _folder_called(name: str) -> Path:
    if (folder := _table_folders().get(name)) is None:
        raise InputError(f"no folder of tables is saved as {quote(name)} now; choose another")
    return folder


def _file_of(name: str) -> Path:
    if (file := RULE_SETS.catalogue().find(name)) is None:
        raise InputError(f"no rule set is saved as {quote(name)} now; choose another")
    return file
