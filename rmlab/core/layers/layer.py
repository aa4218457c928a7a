"""Declare the layers that a rule set is made of, and load those that come with rmlab.

Users' rule files become layers in rmlab/files/rules/reading.py.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

from rmlab.core.layers.aims import Aim, read_aims
from rmlab.core.rules.book import LINES
from rmlab.shipped import DATA, shipped_data

BASE = "rmss"


@dataclass(frozen=True)
class Layer:
    """One rule file: what it builds on, the tables that it names, and the settings that it changes.

    `asked_for` marks a layer that the user named, as against one that another layer `extends`.
    """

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


def house_rules(stack: Iterable[Layer]) -> tuple[str, ...]:
    """Name the built-in rule sets among some layers, in order, apart from RMSS."""
    return tuple(dict.fromkeys(layer.built_in for layer in stack if layer.built_in and layer.built_in != BASE))


@cache
def built_in_names() -> tuple[str, ...]:
    """List the built-in rule sets, one for each file in data/rules, in the order of the menus."""
    files = sorted(
        DATA.glob("rules/*.toml"), key=lambda file: (shipped_data(file).get("place_in_menus", math.inf), file)
    )
    return tuple(file.stem for file in files)


def cookbook_names() -> list[str]:
    return sorted(path.stem for path in (DATA / "cookbook").glob("*.toml"))


def built_in(name: str) -> Layer:
    """Load a built-in rule set. As any layer does, it undoes what earlier ones have done to the rules that it names."""
    path = DATA / "rules" / f"{name}.toml"
    own = dict(shipped_data(path))
    title, extends = own.pop("name", name), tuple(own.pop("extends", ()))
    aims = read_aims(own.pop("aims", []), path)
    own.pop("format", None)
    own.pop("place_in_menus", None)
    under = [shipped_data(DATA / "optional" / f"{each}.toml") for each in own.pop("usual_numbers", ())]
    if name == BASE:
        under.append(_switches_off())
    return Layer(path, title, extends, (), reduce(_laid_over, [*under, own]), aims)


def base_files() -> list[dict[str, object]]:
    """Load what every rule set starts from: the numbers of optional rules once they are on, the weapons, and RMSS."""
    files = [*sorted(DATA.glob("optional/*.toml")), *sorted(DATA.glob("reconstructions/*.toml"))]
    return [*map(shipped_data, files), shipped_data("weapons.toml"), built_in(BASE).changes]


def _switches_off() -> dict[str, Any]:
    """Collect each optional rule's switch, set to off.

    A rule is off unless a layer turns it on, so its switch is the one kind of setting that has a default.
    """
    defaults: dict[str, dict[str, object]] = defaultdict(dict)
    for line in LINES:
        defaults[line.heading] |= {
            name: field.default for name, field in line.rule.model_fields.items() if not field.is_required()
        }
    return {heading: switches for heading, switches in defaults.items() if switches}


def _laid_over(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    shared = (name for name, value in over.items() if isinstance(value, dict) and isinstance(under.get(name), dict))
    return under | over | {name: _laid_over(under[name], over[name]) for name in shared}
