"""Rule files: finding, reading and ordering the layers of a rule set."""

import math
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any, TypeVar

from rmlab import limits
from rmlab.core.aims import Aim, read_aims
from rmlab.core.rules.book import rule_classes
from rmlab.errors import InputError, quote
from rmlab.files import home
from rmlab.files.catalogue import Catalogue, Shelf
from rmlab.files.disk import as_path, check_format, read_text, read_toml
from rmlab.files.resolver import SAVED, Resolver
from rmlab.files.rules.slips import slip_in
from rmlab.files.tables.saved import my_weapons
from rmlab.names import key
from rmlab.shipped import DATA, PathLike

FORMAT = 1
BASE = "rmss"
_DEEPEST = 30
Source = TypeVar("Source")


@dataclass(frozen=True)
class Layer:
    """One rule file: what it builds on, the tables that it names, and the settings that it changes."""

    path: Path
    name: str
    extends: tuple[str, ...]
    tables: tuple[Path, ...]
    changes: dict[str, object]
    aims: tuple[Aim, ...]
    asked_for: bool = False

    @property
    def built_in(self) -> str | None:
        return self.path.stem if self.path.parent == DATA / "rules" else None


def stack(sources: Iterable[PathLike | Layer]) -> list[Layer]:
    """The layers in the order in which they apply.

    A file's parent is not applied again if an earlier file already stands on it, which would undo that file's changes.
    """
    applied: list[Layer] = []

    def apply(sources: Iterable[PathLike | Layer], children: tuple[Layer, ...]) -> None:
        done = {layer.path for layer in applied} | {built_in(BASE).path} if children else set()
        for source in _one_by_one(sources):
            layer = source if isinstance(source, Layer) else _find(source, children[-1] if children else None)
            if any(layer.path == child.path for child in children):
                chain = " → ".join(child.path.name for child in (*children, layer))
                raise InputError(f"rule files extend each other in a cycle: {chain}; remove one `extends`")
            if len(applied) + len(children) >= limits.LAYERS:
                raise InputError(f"a rule set can have at most {limits.LAYERS} layers")
            if layer.path not in done:
                apply(layer.extends, (*children, layer))
                applied.append(replace(layer, asked_for=not children))

    apply(sources, ())
    return applied


def _one_by_one(sources: Iterable[Source]) -> Iterator[Source | str]:
    """A menu joins some of our rule sets in one name, as in "Ars Certo + Aernth"."""
    for source in sources:
        yield from source.split("+") if isinstance(source, str) and RULE_SETS.is_reserved(source) else [source]


def parents_of(file: Path) -> list[Path]:
    """The files that a rule file `extends`."""
    child = read(file)
    return [_find(source, child).path for source in _one_by_one(child.extends)]


def house_rules(stack: Iterable[Layer]) -> tuple[str, ...]:
    """The built-in house rules among some layers, in order."""
    return tuple(dict.fromkeys(layer.built_in for layer in stack if layer.built_in and layer.built_in != BASE))


@cache
def built_in_names() -> tuple[str, ...]:
    """Each file in data/rules is a built-in rule set."""
    places = {
        path.stem: _shipped(path).get("place_in_menus", math.inf) for path in sorted((DATA / "rules").glob("*.toml"))
    }
    return tuple(sorted(places, key=places.__getitem__))


def cookbook_names() -> list[str]:
    return sorted(path.stem for path in (DATA / "cookbook").glob("*.toml"))


@cache
def built_in(name: str) -> Layer:
    """A built-in rule set. As any layer does, it undoes what earlier ones have done to the rules that it names."""
    path = DATA / "rules" / f"{name}.toml"
    own = _shipped(path)
    own.pop("place_in_menus", None)
    under = [_shipped(DATA / "optional" / f"{each}.toml") for each in own.pop("usual_numbers", ())]
    if name == BASE:
        under.append(_switches_off())
    return parse(reduce(_laid_over, [*under, own]), path)


def base_files() -> list[dict[str, object]]:
    """What every rule set starts from: the numbers that optional rules have once they are on, the weapons, and RMSS."""
    files = [*sorted(DATA.glob("optional/*.toml")), *sorted(DATA.glob("reconstructions/*.toml")), DATA / "weapons.toml"]
    return [*map(_shipped, files), built_in(BASE).changes]


def _shipped(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def _switches_off() -> dict[str, Any]:
    """A rule is off unless a layer turns it on, so its switch is the one kind of setting that has a default."""
    defaults: dict[str, dict[str, object]] = defaultdict(dict)
    for heading, rule in rule_classes():
        defaults[heading] |= {
            name: field.default for name, field in rule.model_fields.items() if not field.is_required()
        }
    return {heading: switches for heading, switches in defaults.items() if switches}


def _laid_over(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    shared = (name for name, value in over.items() if isinstance(value, dict) and isinstance(under.get(name), dict))
    return under | over | {name: _laid_over(under[name], over[name]) for name in shared}


def _saved_rule_sets() -> list[Shelf[Path]]:
    """The rule sets, and then the files that were saved with weapons. Those load by name, but no menu offers them."""
    files, weapons = RULE_SETS.shelf_of(home.saved_files("rule set")), my_weapons()
    of_weapons = {path: names for path, names in files.items() if _loads_the_weapon(path, weapons.get(path.stem))}
    return [{path: names for path, names in files.items() if path not in of_weapons}, of_weapons]


def _loads_the_weapon(file: Path, table: Path | None) -> bool:
    with suppress(InputError):  # A broken one is offered, so that picking it says what is wrong.
        return table is not None and file.parent / home.TABLES / table.name in read(file).tables
    return False


WITH_WEAPONS = SAVED + 1
RULE_SETS = Resolver(
    "rule set", _saved_rule_sets, ours=[*sorted(DATA.glob("rules/*.toml")), *sorted(DATA.glob("cookbook/*.toml"))]
)


def _find(source: PathLike, child: Layer | None) -> Layer:
    try:
        path = RULE_SETS.resolve(source) if child is None else _parent(str(source), child.path)
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path's, this never raises
            raise InputError(f"there is no rule file {path}")
    except InputError as error:
        raise InputError(f"{child.path}: {error}" if child else str(error)) from None
    return built_in(path.stem) if path.parent == DATA / "rules" else read(path.resolve())


def _parent(word: str, child: Path) -> Path:
    """A name means a file beside the child before one elsewhere in the lab, so that the two can move together."""
    if not RULE_SETS.is_reserved(word) and not word.lower().endswith(".toml"):
        beside = Catalogue("rule set", home.saved_files("rule set", child.parent))
        if found := beside.find(word):
            return found
    return RULE_SETS.resolve(word, child.parent)


def read(path: Path) -> Layer:
    try:
        content = read_toml(path)
    except InputError:
        if slip := slip_in(read_text(path)):
            raise InputError(f"{path}: {slip}") from None
        raise
    return parse(content, path)


def parse(content: Mapping[str, object], path: Path) -> Layer:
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
        raise InputError(f"{path}: name is {quote(name)}; it must be text in quotes")
    tables = tuple(path.parent / as_path(entry, f"{path}: tables") for entry in _texts(path, head, "tables"))
    return Layer(
        path,
        name.strip() or path.stem,
        _texts(path, head, "extends"),
        tables,
        changes,
        read_aims(head.get("aims", []), path),
    )


def _each_once(section: Mapping[str, object], path: Path, above: str, seen: dict[str, str]) -> None:
    """TOML refuses a name that comes twice, but not one that comes in two spellings, of which one would be dropped."""
    if above.count(".") > _DEEPEST:
        raise InputError(f"{path}: {quote(above)} is no setting; none has so many dots in its name")
    for name, value in section.items():
        dotted = above + name
        if isinstance(value, dict):
            _each_once(value, path, f"{dotted}.", seen)
            continue
        if key(dotted) in seen:
            raise InputError(
                f"{path} gives both {quote(seen[key(dotted)])} and {quote(dotted)}; spell them alike, or keep one"
            )
        seen[key(dotted)] = dotted
        for entry in value if isinstance(value, list) else ():
            if isinstance(entry, dict):
                _each_once(entry, path, f"{dotted}.", {})


def _texts(path: Path, head: Mapping[str, object], name: str) -> tuple[str, ...]:
    value = head.get(name, [])
    entries = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{path}: {name} is {quote(value)}; it must be a name in quotes, or a list of them")
    return tuple(map(str, entries))
