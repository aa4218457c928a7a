"""Hold a table of criticals as arrays, and draw our model of each from the lines in `data/`.

Each of the thirteen types has a table whose columns are the severities. Large creatures have four tables of their own,
whose columns go by what the weapon is made of, and whose rolls are open-ended.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rmlab.core.tables.cells import TYPES
from rmlab.shipped import DATA, shipped_data

# `must_parry_penalty` lasts as long as the must-parry does, and `bonus` is the attacker's, for his next attack.
SIZED = ("hits", "stun", "no_parry", "must_parry", "bleed", "penalty", "must_parry_penalty", "bonus")
EFFECTS = (*SIZED, "out", "death")
HITS, STUN, NO_PARRY, MUST_PARRY, BLEED, PENALTY, MUST_PARRY_PENALTY, BONUS, OUT, DEATH = range(len(EFFECTS))
# In our model these come in fives, as they do in the game.
SIZE_STEPS = {"penalty": 5, "must_parry_penalty": 5, "bonus": 5}
STEPS, ROLLS = 5, 100

MATERIALS = ("normal", "magic", "mithril", "holy", "slaying")
# The kinds of table for large creatures, each with its columns.
LARGE_TABLES = {
    "large": MATERIALS,
    "super-large": MATERIALS,
    "large spell": ("normal", "slaying"),
    "super-large spell": ("normal", "slaying"),
}
LARGE_COLUMNS = [(kind, column) for kind, columns in LARGE_TABLES.items() for column in columns]
# Their last row is also that of every higher roll.
LARGE_ROLLS = 251
# In our model of them, the lines rise up to this roll and are level past it.
LARGE_LINES_END = 150
KINDS = (*TYPES.values(), *LARGE_TABLES)


def columns_of(kind: str) -> tuple[str, ...]:
    return LARGE_TABLES.get(kind, tuple("ABCDE"))


def rolls_of(kind: str) -> int:
    return LARGE_ROLLS if kind in LARGE_TABLES else ROLLS


def shape_of(kind: str) -> tuple[int, int, int]:
    return len(columns_of(kind)), rolls_of(kind), len(EFFECTS)


@dataclass(frozen=True, eq=False)
class CriticalTable:
    """A table of criticals: for each column and roll, the chance and the size of each effect.

    `kind` is one of `KINDS`. Both arrays have its `shape_of`: they are indexed by column, roll - 1 and effect.

    A death is also an out, and each is certain or absent at a roll. One draw decides both a must-parry and its penalty,
    and one stun, no parry and the extra hits; other effects are independent. `no_parry_alone`, by column and roll - 1, is the part
    of the chance of no parry that comes with no stun. A table whose effects are all certain or absent has no need of it.
    `modelled_deaths` marks a user's table that gives none.
    """

    kind: str
    source: Literal["model", "yours"]
    chance: NDArray[np.float64] = field(repr=False)
    size: NDArray[np.int64] = field(repr=False)
    modelled_deaths: bool = False
    no_parry_alone: NDArray[np.float64] | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return f"{self.kind} criticals"

    @cached_property
    def _content(self) -> tuple[object, ...]:
        alone = np.zeros(self.chance.shape[:2]) if self.no_parry_alone is None else self.no_parry_alone
        arrays = (each.tobytes() for each in (self.chance, self.size, alone))
        return self.kind, self.source, *arrays, self.modelled_deaths

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CriticalTable) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)


def places_of(kind: str) -> NDArray[np.float64]:
    """Work out how far along a line of the model each roll is, from 0 to 1."""
    end = LARGE_LINES_END if kind in LARGE_TABLES else ROLLS
    return np.minimum(np.arange(rolls_of(kind)) / (end - 1), 1)


def ramp(ends: Sequence[float], places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Draw a straight line from one value to another."""
    return ends[0] + (ends[1] - ends[0]) * places


def chances(ends: Sequence[float], places: NDArray[np.float64]) -> NDArray[np.float64]:
    return ramp(ends, places).clip(0, 1).round(6)


def sizes(ends: Sequence[float], places: NDArray[np.float64], step: int = 1) -> NDArray[np.int64]:
    """Draw a line of sizes, each the nearest multiple of `step` and at least that."""
    return step * np.maximum(np.floor(ramp(ends, places) / step + 0.5 + 1e-9), 1).astype(np.int64)


def draw_criticals(kind: str, numbers: dict[str, Any]) -> CriticalTable:
    """Draw a table from its model's lines. An effect that a column does not list never comes."""
    shape, places = shape_of(kind), places_of(kind)
    chance, size, alone = np.zeros(shape), np.ones(shape, dtype=np.int64), np.zeros(shape[:2])
    for column, heading in enumerate(columns_of(kind)):
        lines = numbers[heading]
        for effect, name in enumerate(SIZED):
            if name in lines:
                chance[column, :, effect] = chances(lines[name]["chance"], places)
                size[column, :, effect] = sizes(lines[name]["size"], places, SIZE_STEPS.get(name, 1))
        for effect in (OUT, DEATH):
            chance[column, lines[f"{EFFECTS[effect]}_from"] - 1 :, effect] = 1
        alone[column] = lines.get("no_parry_alone", 0) * (1 - chance[column, :, STUN])
    chance[..., MUST_PARRY_PENALTY] = np.minimum(chance[..., MUST_PARRY_PENALTY], chance[..., MUST_PARRY])
    # The line for no parry is that of the rounds which are among those of stun.
    chance[..., NO_PARRY] = np.minimum(chance[..., NO_PARRY], chance[..., STUN]) + alone
    size[..., NO_PARRY] = np.minimum(size[..., NO_PARRY], size[..., STUN])
    for array in (chance, size, alone):
        array.flags.writeable = False
    return CriticalTable(kind, "model", chance, size, no_parry_alone=alone)


def model_file(kind: str) -> Path:
    return DATA / "criticals" / f"{kind.replace(' ', '-')}.toml"


@cache
def modelled(kind: str) -> CriticalTable:
    """Load our model of one of `KINDS`."""
    return draw_criticals(kind, shipped_data(model_file(kind)))
