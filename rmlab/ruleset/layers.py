"""Rule files: finding, reading and ordering the layers of a rule set."""

import math
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any

from rmlab import home, limits
from rmlab.errors import InputError, hint, quote
from rmlab.files import DATA, PathLike, as_path, check_format, read_text, read_toml
from rmlab.names import key, match
from rmlab.rules.book import rule_classes
from rmlab.ruleset.aims import Aim, read_aims
from rmlab.ruleset.house_typing import slip_in

FORMAT = 1
BASE = "rmss"
_DEEPEST = 30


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
        for source in sources:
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


def _find(source: PathLike, child: Layer | None) -> Layer:
    if isinstance(source, str) and (name := match(source, built_in_names())):
        return built_in(name)
    path = (child.path.parent if child else Path()) / as_path(source, "a rule set")
    if os.path.isfile(path):  # noqa: PTH113 - unlike Path's, this is False for a name too long to exist
        return read(path.resolve())
    if isinstance(source, str) and (name := match(source, cookbook_names())):
        return read(DATA / "cookbook" / f"{name}.toml")
    # A rule file names its parents by their paths, so that it means the same in any lab.
    if isinstance(source, str) and not child and (saved := home.find("rule set", source)):
        return read(saved.resolve())
    where = f"{child.path}: " if child else ""
    if path.suffix.lower() == ".toml" or not isinstance(source, str):
        raise InputError(f"{where}there is no rule file {path}")
    advice = hint(source, [*built_in_names(), *cookbook_names(), *([] if child else home.rule_files())])
    raise InputError(
        f"{where}rule set {quote(source)} is unknown; {advice}" + ("" if "?" in advice else ", or a .toml file")
    )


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
