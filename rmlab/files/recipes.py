"""How a weapon was designed, kept in a small file beside its table so that the work can go on."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from rmlab.errors import InputError
from rmlab.files.disk import read_toml
from rmlab.files.tables.saved import my_weapons

FORMAT = 1
SUFFIX = ".design"


@dataclass(frozen=True)
class Recipe:
    """The arguments of `design`."""

    start: str
    fumble: int | None
    knobs: Mapping[str, float]

    def encoded(self) -> bytes:
        """The recipe as a file."""
        content: dict[str, object] = {"format": FORMAT, "start": self.start}
        if self.fumble is not None:
            content["fumble"] = self.fumble
        content["knobs"] = {name: int(value) if value == int(value) else value for name, value in self.knobs.items()}
        return tomli_w.dumps(content).encode()


def recipe_file(table_file: Path) -> Path:
    return table_file.with_suffix(SUFFIX)


def stored_arguments(name: str) -> dict[str, object]:
    """The arguments that one of `my_weapons` was designed with. There are none if its recipe is missing or damaged."""
    try:
        content = read_toml(recipe_file(my_weapons()[name]))
    except InputError:
        return {}
    start, knobs = content.get("start"), content.get("knobs")
    if not (isinstance(start, str) and isinstance(knobs, dict) and content.get("format") == FORMAT):
        return {}
    return {**knobs, "start": start, "fumble": content.get("fumble")}
