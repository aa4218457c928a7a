"""Every table of criticals as one array."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rmlab.engine.arrays import Floats, Ints
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import TYPES
from rmlab.tables.criticals import CriticalTable


@dataclass(frozen=True)
class Effects:
    """The chance and the size of each effect, by a critical's place in `CRITICALS`, its roll - 1, and the effect."""

    chance: Floats
    size: Ints


def effects_of(rules: Rules) -> Effects:
    return _effects(tuple(map(rules.tables.critical, TYPES.values())))


@lru_cache(maxsize=4)
def _effects(tables: tuple[CriticalTable, ...]) -> Effects:
    return Effects(np.concatenate([table.chance for table in tables]), np.concatenate([table.size for table in tables]))
