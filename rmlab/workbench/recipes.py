"""How a weapon was designed, kept in a small file beside its table so that the work can go on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from rmlab.errors import InputError
from rmlab.files import read_toml
from rmlab.names import match
from rmlab.tables import known
from rmlab.tables.model import Table
from rmlab.tables.saved import my_weapons, saved_table
from rmlab.tables.weapon import as_text
from rmlab.tables.writers import typed_rows

FORMAT = 1
SUFFIX = ".design"


@dataclass(frozen=True)
class Recipe:
    """The arguments of `design`, and the table of the weapon that it started from."""

    start: str
    start_table: Table
    fumble: int | None
    knobs: Mapping[str, float]

    def encoded(self, made: Table) -> bytes:
        """As a file, with a fingerprint of each table, which shows later whether it has changed."""
        content: dict[str, object] = {"format": FORMAT, "start": self.start}
        if self.fumble is not None:
            content["fumble"] = self.fumble
        content["knobs"] = {name: int(value) if value == int(value) else value for name, value in self.knobs.items()}
        content["fingerprints"] = {"start": _fingerprint(self.start_table), "made": _fingerprint(made)}
        return tomli_w.dumps(content).encode()


def recipe_file(table_file: Path) -> Path:
    return table_file.with_suffix(SUFFIX)


def stored_arguments(name: str) -> dict[str, object]:
    """The arguments that one of `my_weapons` was designed with. There are none if they would no longer make its table.

    That is so once its table has been edited, or the saved weapon that it started from has changed. A weapon that
    started from itself is such a case, and so its knobs never count twice.
    """
    mine = my_weapons()
    try:
        content = read_toml(recipe_file(mine[name]))
        start, knobs, prints = content.get("start"), content.get("knobs"), content.get("fingerprints")
        is_whole = isinstance(start, str) and isinstance(knobs, dict) and isinstance(prints, dict)
        if not is_whole or content.get("format") != FORMAT:
            return {}
        tables = {"made": name} if start in known.weapons() else {"made": name, "start": match(content["start"], mine)}
        for part, weapon in tables.items():
            if not weapon or _fingerprint(saved_table(weapon)) != content["fingerprints"].get(part):
                return {}
    except InputError:
        return {}
    return {**content["knobs"], "start": start, "fumble": content.get("fumble")}


def _fingerprint(table: Table) -> str:
    """Of what a table says and not of its file, which a spreadsheet may save again in other bytes."""
    cells = [[row.label, *row.cells] for row in typed_rows(table)]
    weapon = [[name, as_text(value)] for name, value in table.weapon]
    return hashlib.sha256(json.dumps([cells, sorted(table.splits), weapon]).encode()).hexdigest()[:16]
