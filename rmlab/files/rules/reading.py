"""Find rule files by name or path, parse each into a layer, and stack the layers into a rule set."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from rmlab import limits
from rmlab.core.house.editing import may_be_a_trait
from rmlab.core.house.fields import FORMULAS
from rmlab.core.layers.aims import read_aims
from rmlab.core.layers.layer import BASE, Layer, built_in, cookbook_names
from rmlab.core.rule_set import Rules, RulesLike, given_rules, rules_of
from rmlab.core.tables.library import Tables
from rmlab.errors import CodeName, InputError, backticked, quote
from rmlab.files import home
from rmlab.files.disk import as_path, check_format, read_text, read_toml
from rmlab.files.places import error_about, error_in
from rmlab.files.resolver import SAVED, Catalogue, Resolver, Shelf
from rmlab.files.tables.saved import my_weapons, table_paths
from rmlab.names import key, match
from rmlab.shipped import DATA, PathLike

FORMAT = 1
_DEEPEST = 30
_QUOTES = "\"'“”‘’„"  # noqa: RUF001
Source = TypeVar("Source")


def load_rules(sources: Iterable[PathLike], tables: PathLike | Sequence[PathLike] | None) -> Rules:
    """Do the work of `Rules.load`. The readers of tables are imported only if there are tables."""
    layers = stack(sources)
    paths = [*(path for layer in layers for path in layer.tables), *table_paths(tables)]
    return rules_of(layers, Tables.read(paths) if paths else Tables())


def stack(sources: Iterable[PathLike | Layer]) -> list[Layer]:
    """Find some layers and all that they extend, and list them in the order in which they apply.

    A file's parent is not applied again if an earlier file already stands on it, which would undo that file's changes.
    """
    applied: list[Layer] = []

    def apply(sources: Iterable[PathLike | Layer], children: tuple[Layer, ...]) -> None:
        done = {layer.path for layer in applied} | {built_in(BASE).path} if children else set()
        for source in _one_by_one(sources):
            layer = source if isinstance(source, Layer) else _find(source, children[-1] if children else None)
            if any(layer.path == child.path for child in children):
                chain = " → ".join(child.path.name for child in (*children, layer))
                raise InputError(
                    f"rule files extend each other in a cycle: {chain}; ", backticked("remove one `extends`")
                )
            if len(applied) + len(children) >= limits.LAYERS:
                raise InputError(f"a rule set can have at most {limits.LAYERS} layers")
            if layer.path not in done:
                apply(layer.extends, (*children, layer))
                applied.append(replace(layer, asked_for=not children))

    apply(sources, ())
    return applied


def _one_by_one(sources: Iterable[Source]) -> Iterator[Source | str]:
    """Split the names in which a menu joins some of our rule sets, such as "Ars Certo + Aernth"."""
    for source in sources:
        yield from source.split("+") if isinstance(source, str) and RULE_SETS.is_reserved(source) else [source]


def parents_of(file: Path) -> list[Path]:
    """Find the files that a rule file `extends`."""
    child = read(file)
    return [_find(source, child).path for source in _one_by_one(child.extends)]


def built_on(given: RulesLike) -> Rules:
    """Load what a rule set is built on: all but the last of its names, and that one's parents.

    A `Rules` that has changes of its own is built on its built-in rule sets, and one that has none on RMSS.
    """
    if given is None or isinstance(given, Rules):
        rules = given_rules(given)
        return rules.under(*(rules.built_ins if rules.own_settings() or rules.steps else ()))
    sources = [given] if isinstance(given, str | os.PathLike) else given
    *earlier, last = (layer for layer in stack(sources) if layer.asked_for)
    return Rules.load(*(layer.path for layer in earlier), *parents_of(last.path))


def _saved_rule_sets() -> list[Shelf[Path]]:
    """Shelve the lab's rule sets, and then the files saved with weapons, which load by name but are in no menu."""
    files, weapons = RULE_SETS.shelf_of(home.saved_files("rule set")), my_weapons()
    of_weapons = {path: names for path, names in files.items() if _loads_the_weapon(path, weapons.get(path.stem))}
    return [{path: names for path, names in files.items() if path not in of_weapons}, of_weapons]


def _loads_the_weapon(file: Path, table: Path | None) -> bool:
    with suppress(InputError):  # A broken one is offered, so that picking it says what is wrong.
        return table is not None and file.parent / home.TABLES / table.name in read(file).tables
    return False


# The place of the shelf of files that were saved with weapons.
WITH_WEAPONS = SAVED + 1
RULE_SETS = Resolver(
    "rule set", _saved_rule_sets, ours=[*sorted(DATA.glob("rules/*.toml")), *sorted(DATA.glob("cookbook/*.toml"))]
)


def _find(source: PathLike, child: Layer | None) -> Layer:
    """Load the layer that a name or a path means. `child` is the layer that extends it, if one does."""
    try:
        path = RULE_SETS.resolve(source) if child is None else _parent(str(source), child.path)
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path's, this never raises
            raise InputError("there is no rule file ", path)
    except InputError as error:
        raise (error.within(child.path) if child else error) from None
    return built_in(path.stem) if path.parent == DATA / "rules" else read(path.resolve())


def _parent(word: str, child: Path) -> Path:
    """Find the file that `extends` names. One beside the child comes first, so that the two can move together.

    That holds against the cookbook too, which may gain a rule of the name after the child was written.
    """
    if (match(word, cookbook_names()) or not RULE_SETS.is_reserved(word)) and not word.lower().endswith(".toml"):
        found = Catalogue("rule set", home.saved_files("rule set", child.parent)).find(word)
        if found and not (RULE_SETS.is_reserved(word) and found.samefile(child)):
            return found
    return RULE_SETS.resolve(word, child.parent)


def read(path: Path) -> Layer:
    """Read one rule file, without those that it extends."""
    try:
        content = read_toml(path)
    except InputError:
        if slip := _slip_in(read_text(path)):
            raise slip.within(path) from None
        raise
    return parse(content, path)


def parse(content: Mapping[str, object], path: Path) -> Layer:
    """Check a rule file's own keys, such as `name` and `extends`. All the rest are its changes to the settings."""
    changes = dict(content)
    _each_once(changes, path, "", {})
    head = {
        key(name): changes.pop(name)
        for name in list(changes)
        if key(name) in ("format", "name", "extends", "tables", "aims")
    }
    check_format(path, head.get("format", FORMAT), FORMAT)
    name = head.get("name", path.stem)
    if not isinstance(name, str):
        raise error_in(path, f"name is {quote(name)}; it must be text in quotes", value=name)
    tables = tuple(path.parent / as_path(entry, (path, ": tables")) for entry in _texts(path, head, "tables"))
    return Layer(
        path,
        name.strip() or path.stem,
        _texts(path, head, "extends"),
        tables,
        changes,
        read_aims(head.get("aims", []), path),
    )


def _each_once(section: Mapping[str, object], path: Path, above: str, seen: dict[str, str]) -> None:
    """Refuse a name that comes in two spellings. TOML allows that, and one of the two would be dropped."""
    if above.count(".") > _DEEPEST:
        raise error_in(path, f"{quote(above)} is no setting; none has so many dots in its name")
    for name, value in section.items():
        dotted = above + name
        if isinstance(value, dict):
            _each_once(value, path, f"{dotted}.", seen)
            continue
        if key(dotted) in seen:
            raise error_about(
                path, f"gives both {quote(seen[key(dotted)])} and {quote(dotted)}; spell them alike, or keep one"
            )
        seen[key(dotted)] = dotted
        for entry in value if isinstance(value, list) else ():
            if isinstance(entry, dict):
                _each_once(entry, path, f"{dotted}.", {})


def _texts(path: Path, head: Mapping[str, object], name: str) -> tuple[str, ...]:
    """Read a key that takes one text or a list of them."""
    value = head.get(name, [])
    entries = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str) for entry in entries):
        raise error_in(path, f"{name} is {quote(value)}; it must be a name in quotes, or a list of them", value=value)
    return tuple(map(str, entries))


def _slip_in(text: str) -> InputError | None:
    """Find the first heading or formula of a house rule that lacks its quotes, and say what would do.

    >>> print(_slip_in("[house.soak]\\nhits = hits - 2"))
    house.soak.hits in line 2 must be in one pair of straight quotes; write hits = "hits - 2"
    """
    rule = None
    for number, line in enumerate(text.splitlines(), start=1):
        if heading := re.match(r"\s*\[([^\]]*)\]", line):
            section, _, name = heading[1].partition(".")
            rule = name.strip().strip(_QUOTES) if key(section) == "house" else None
            if rule and "." not in rule and not _is_toml(heading[0]):
                return InputError(
                    f'the name of the house rule in line {number} needs straight quotes; write [house."{rule}"]',
                    value=rule,
                    place=f"line {number}",
                )
            continue
        word, _, value = (part.strip() for part in line.partition("="))
        sets_a_trait = may_be_a_trait(word) or (word.isidentifier() and (rule or "").endswith(".each_round"))
        field = word if sets_a_trait else match(word, FORMULAS)
        if rule and field and value and not value.startswith(('"""', "'''")) and not _is_toml(f"formula = {value}"):
            return InputError(
                CodeName(f"house.{rule}.{field}"),
                f' in line {number} must be in one pair of straight quotes; write {field} = "{_unquoted(value)}"',
                value=value,
                place=f"line {number}",
            )
    return None


def _unquoted(value: str) -> str:
    """Strip a formula of the quotes around it and the comment after it, and put its choices in single quotes."""
    formula = value.partition("#")[0].strip()
    if formula.startswith(tuple(_QUOTES)):
        formula = re.sub(f"[{_QUOTES}]$", "", formula[1:])
    return formula.replace('"', "'")


def _is_toml(line: str) -> bool:
    try:
        tomllib.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
