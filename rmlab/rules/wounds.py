"""Wounds: what lost hits cost a fighter, and what a roll on a critical does."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rmlab.rulekit.rounding import HAIR
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import TYPES, severity
from rmlab.tables.criticals import DEATH, NO_PARRY, STEPS, STUN, CriticalTable

CRITICALS = [letter + kind for kind in TYPES for letter in "ABCDE"]
CODES = {critical: code for code, critical in enumerate(CRITICALS)}

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


def lost_hits_penalty(share: pl.Expr, rules: Rules) -> pl.Expr:
    """The OB that a fighter loses for having lost this share of his hit points."""
    stages = dict(rules.settings.wounds.stages).values()
    return pl.max_horizontal(stage.penalty * (share > stage.over + HAIR) for stage in stages)


def table_of(critical: str, rules: Rules) -> tuple[Floats, Ints]:
    """The chance and the size of each effect of one critical, by roll and effect."""
    table = rules.tables.critical(TYPES[critical[1]])
    return table.chance[severity(critical) - 1], table.size[severity(critical) - 1]


@dataclass(frozen=True)
class Effects:
    """Every critical's effects, by its code, its roll - 1 and the effect."""

    chance: Floats
    size: Ints

    def pulled(self, codes: Ints, rolls: Ints, by: Ints) -> Ints:
        """A pulled punch takes the highest roll within reach that does not kill. If they all do, it stays as rolled."""
        spares = np.where(self.chance[..., DEATH] == 0, np.arange(1, self.chance.shape[1] + 1), 0)
        best = np.maximum.accumulate(spares, axis=1)[codes, rolls - 1]
        return np.where((best > 0) & (rolls - best <= by), best, rolls)

    def roll(self, codes: Ints, rolls: Ints, luck: Floats) -> Ints:
        """The size of each effect of each critical. `luck` has a number from 0 to 1 for each of those."""
        luck[:, NO_PARRY] = luck[:, STUN]
        sizes: Ints = (luck < self.chance[codes, rolls - 1]) * self.size[codes, rolls - 1]
        return sizes


def effects(rules: Rules) -> Effects:
    return _effects(tuple(map(rules.tables.critical, TYPES.values())))


@lru_cache(maxsize=4)
def _effects(tables: tuple[CriticalTable, ...]) -> Effects:
    assert len(tables) * STEPS == len(CRITICALS)
    return Effects(np.concatenate([table.chance for table in tables]), np.concatenate([table.size for table in tables]))
