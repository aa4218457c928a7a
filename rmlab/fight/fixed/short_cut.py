"""Look the bonuses of blows up in tables, wherever the columns that the rules read allow it.

A table has a row for each state that comes up, so it can serve only rules that read no more than that state holds. Under
any others, each blow goes through every stage as a whole scenario. That is slower, and gives what `odds` does.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.pipeline.runner import Pipeline
from rmlab.core.rounding import halves_up
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import CodeChange, Stage, columns_in
from rmlab.core.tables.weapon_settings import HAND_KINDS

# The columns that change as a fight goes on: those that the table of OBs tells apart, those that the table of DBs does,
# and those that neither does.
_OF_BOTH = frozenset({"target_state", "position"})
OF_THE_OB = _OF_BOTH | {"ball_centre", "activity", "own_parry", "own_parry_points"}
OF_THE_DB = _OF_BOTH | {"shield", "parry", "parry_speed", "parry_points", "parry_ob"}
OF_THE_FIGHT = frozenset(
    {"own_penalty", "own_hits_lost", "own_exhaustion", "hit_points", "armor_wear", "distance", "modifier", "round"}
)
CHANGING = OF_THE_OB | OF_THE_DB | OF_THE_FIGHT
# So many neighbouring penalties are worked out together.
_BLOCK = 256

# How things stand at some blows: for each part, by its name, an index for each blow.
BlowState = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class ShortCut:
    """The total OB and the total DB, from the columns that a table's row has.

    Besides scenario columns, those are `thrown` and `handicap`, which is what wounds, lost hits and exhaustion together
    take off the attacker's OB.
    """

    total_ob: pl.Expr
    total_db: pl.Expr


@lru_cache(maxsize=64)
def short_cut_for(pipeline: Pipeline) -> ShortCut | None:
    """Find the short cut for fights that run this pipeline, or None if a rule reads more than the tables tell apart.

    It is cached, since a sweep sets up many short fights on one pipeline.
    """
    row, rules = _TableRow(pipeline.scenario.names, pipeline.rules), pipeline.rules.in_force
    total_ob = pl.sum_horizontal(row.own_ob, *(part for rule in rules for part in rule.offense(row).values()))
    total_db = pl.sum_horizontal(part for rule in rules for part in rule.defense(row).values())
    fixed = row.names - CHANGING
    if (
        columns_in(total_ob) <= fixed | OF_THE_OB | {"thrown", "handicap"}
        and columns_in(total_db) <= fixed | OF_THE_DB | {"thrown"}
        and _other_bonuses_can_be_laid_out(pipeline, fixed)
    ):
        return ShortCut(halves_up(total_ob), halves_up(total_db))
    return None


class _TableRow(Scenario):
    """A scenario in which what many rules share is summed up. Any other use of the columns behind that still shows."""

    @cached_property
    def melee(self) -> pl.Expr:
        return self.weapon_is(*HAND_KINDS) & ~pl.col("thrown")

    @cached_property
    def own_ob(self) -> pl.Expr:
        wounds, exhaustion = self.settings.wounds, self.settings.exhaustion
        # These are what a fight adds up as the handicap.
        handicaps = [-(wounds.lost_hits_penalty(self.number("own_hits_lost")) + self.number("own_penalty"))]
        if exhaustion.is_on:
            handicaps.append(-exhaustion.penalty(self.number("own_exhaustion")))
        others = [part for part in self.own_ob_parts if not any(map(part.meta.eq, handicaps))]
        if len(others) + len(handicaps) != len(self.own_ob_parts):  # A rule has changed one, so it is read as it is.
            return pl.sum_horizontal(self.own_ob_parts)
        return pl.sum_horizontal(others) - pl.col("handicap")


def _other_bonuses_can_be_laid_out(pipeline: Pipeline, fixed: frozenset[str]) -> bool:
    """Say whether the stage of the bonuses can be run before the fight, for each attack on each target.

    Two of its values do change in a fight, and have tables of their own: the modifier at each range, and the worst
    critical that the armor stops at each mark of its wear.
    """
    by_range = pipeline.rules.settings.range.modifier(pl.col("weapon"), pl.col("distance"), pipeline.rules)
    known = set(fixed)
    for rule, change in pipeline.changes_at(Stage.BONUSES):
        if isinstance(change, CodeChange) or change.faults or change.sets & {"total_ob", "total_db", *CHANGING}:
            return False
        for name, value in change.values.items():
            if name == "range_modifier":
                has_a_table = value.meta.eq(by_range)
            elif name == "strongest_absorbed" and rule is pipeline.rules.settings.armor:
                has_a_table = columns_in(value) <= known | {"armor_wear"}
            else:
                has_a_table = columns_in(value) <= known
            if not has_a_table:
                return False
        known |= change.sets - {"range_modifier"}
    return True


class LazyTable:
    """A table of bonuses that is worked out only where a fight comes to need it.

    It has a whole number for each state and each penalty from 0 up. `sizes` names the parts of a state that count, and
    says how many values each can have. `work` gets some states and penalties, and gives the values.
    """

    def __init__(self, sizes: Mapping[str, int], work: Callable[[BlowState, Ints], Ints]) -> None:
        self._parts, self._shape, self._work = tuple(sizes), tuple(sizes.values()), work
        self._combinations = math.prod(self._shape)
        # The numbers of the blocks that have been worked out, in order, and a row of values for each.
        self._blocks = np.array([-1])
        self._values = np.zeros((1, _BLOCK), dtype=np.int64)

    def __call__(self, state: BlowState, penalty: Ints) -> Ints:
        indexes = [state[part] for part in self._parts]
        blocks = penalty // _BLOCK * self._combinations + np.ravel_multi_index(indexes, self._shape)
        places = np.searchsorted(self._blocks, blocks)
        if (lacking := self._blocks.take(places, mode="clip") != blocks).any():
            self._add(np.unique(blocks[lacking]))
            places = np.searchsorted(self._blocks, blocks)
        return self._values[places, penalty % _BLOCK]

    def _add(self, blocks: Ints) -> None:
        first_penalty, combination = np.divmod(np.repeat(blocks, _BLOCK), self._combinations)
        penalties = first_penalty * _BLOCK + np.tile(np.arange(_BLOCK), len(blocks))
        states = dict(zip(self._parts, np.unravel_index(combination, self._shape), strict=True))
        values = self._work(states, penalties).reshape(-1, _BLOCK)
        places = np.searchsorted(self._blocks, blocks)
        self._blocks = np.insert(self._blocks, places, blocks)
        self._values = np.insert(self._values, places, values, axis=0)
