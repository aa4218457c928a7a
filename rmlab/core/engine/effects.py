"""Every table of criticals as one array."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rmlab.core.engine.arrays import Floats, Ints
from rmlab.core.rule_set import Rules
from rmlab.core.tables.cells import CRITICALS
from rmlab.core.tables.criticals import KINDS, LARGE_ROLLS, CriticalTable

# The columns of all the tables lie side by side: first one for each of `CRITICALS`, and from here on the `LARGE_COLUMNS`.
FIRST_LARGE_COLUMN = len(CRITICALS)


@dataclass(frozen=True)
class Effects:
    """The chance and the size of each effect, by column, roll - 1 and effect. `no_parry_alone` is as a table has it."""

    chance: Floats
    size: Ints
    no_parry_alone: Floats


def effects_of(rules: Rules) -> Effects:
    return _effects(tuple(map(rules.tables.critical, KINDS)))


@lru_cache(maxsize=4)
def _effects(tables: tuple[CriticalTable, ...]) -> Effects:
    alone = [np.zeros(each.chance.shape[:2]) if each.no_parry_alone is None else each.no_parry_alone for each in tables]
    return Effects(
        _side_by_side([table.chance for table in tables]),
        _side_by_side([table.size for table in tables]),
        _side_by_side(alone),
    )


def _side_by_side(tables: list[np.ndarray]) -> np.ndarray:
    """A table with fewer rolls than the longest repeats its last."""
    return np.concatenate([table.take(np.arange(LARGE_ROLLS), axis=1, mode="clip") for table in tables])
