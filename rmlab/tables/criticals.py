"""A table of criticals: for each severity and roll, the chance and the size of each effect."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rmlab.files import DATA

SIZED = ("hits", "stun", "no_parry", "must_parry", "bleed", "penalty")
EFFECTS = (*SIZED, "out", "death")
HITS, STUN, NO_PARRY, MUST_PARRY, BLEED, PENALTY, OUT, DEATH = range(len(EFFECTS))
STEPS, ROLLS = 5, 100
SHAPE = STEPS, ROLLS, len(EFFECTS)


@dataclass(frozen=True, eq=False)
class CriticalTable:
    """Both arrays are indexed by severity - 1, roll - 1 and effect.

    Rounds of no parry are among the rounds of stun, and a death is also an out. Otherwise effects are independent, and
    an out or a death is certain or absent at each roll. `modelled_deaths` marks a user's table that gives none.
    """

    kind: str
    source: Literal["model", "yours"]
    chance: NDArray[np.float64] = field(repr=False)
    size: NDArray[np.int64] = field(repr=False)
    modelled_deaths: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind} criticals"

    @cached_property
    def _content(self) -> tuple[object, ...]:
        return self.kind, self.source, self.chance.tobytes(), self.size.tobytes(), self.modelled_deaths

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CriticalTable) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)


def ramp(ends: Any) -> NDArray[np.float64]:
    """A straight line over the rolls, from its value at 1 to that at 100."""
    return np.linspace(ends[0], ends[1], ROLLS)


def chances(ends: Any) -> NDArray[np.float64]:
    return ramp(ends).clip(0, 1).round(6)


def sizes(ends: Any) -> NDArray[np.int64]:
    return np.maximum(np.floor(ramp(ends) + 0.5 + 1e-9), 1).astype(np.int64)


def draw_criticals(kind: str, numbers: dict[str, Any]) -> CriticalTable:
    chance, size = np.zeros(SHAPE), np.ones(SHAPE, dtype=np.int64)
    for step, letter in enumerate("ABCDE"):
        for effect, name in enumerate(EFFECTS):
            if name in SIZED:
                chance[step, :, effect], size[step, :, effect] = (
                    chances(numbers[letter][name]["chance"]),
                    sizes(numbers[letter][name]["size"]),
                )
            else:
                chance[step, numbers[letter][f"{name}_from"] - 1 :, effect] = 1
    for array in (chance, size):
        np.minimum(array[..., NO_PARRY], array[..., STUN], out=array[..., NO_PARRY])
        array.flags.writeable = False
    return CriticalTable(kind, "model", chance, size)


@cache
def model_numbers(kind: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "criticals" / f"{kind}.toml").read_text("utf-8"))


@cache
def modelled(kind: str) -> CriticalTable:
    """Our model of one type of critical."""
    return draw_criticals(kind, model_numbers(kind))
