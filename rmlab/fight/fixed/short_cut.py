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
OF_BOTH = frozenset({"target_state", "position", "surprised"})
OF_THE_OB = OF_BOTH | {"ball_centre", "activity", "own_parry", "own_parry_points"}
OF_THE_DB = OF_BOTH | {"shield", "parry", "parry_speed", "parry_points", "parry_ob"}
OF_THE_FIGHT = frozenset(
    {"own_penalty", "own_hits_lost", "own_exhaustion", "hit_points", "armor_wear", "distance", "modifier", "round"}
)
CHANGING = OF_THE_OB | OF_THE_DB | OF_THE_FIGHT
_FOR_HOUSE_RULES = ("target_hits_lost", "target_no_parry", "target_recovering", "attacker_in_party", "target_in_party")
LATER_BONUSES = (Stage.HOUSE_BONUSES, Stage.READY)
# Penalties nearly always come in fives, so those that are worked out together are so many that lie 5 apart.
_APART, _PENALTIES = 5, 32
# A table works out all the usual states at once, if that takes no more than so many rows.
_MOST_FORESEEN = 250_000

# How things stand at some blows: for each part, by its name, an index for each blow.
BlowState = Mapping[str, np.ndarray]
# Some of those parts, and how many values each can have.
Sizes = Mapping[str, int]


@dataclass(frozen=True)
class ShortCut:
    """The total OB and the total DB, from the columns that a table's row has.

    Besides scenario columns, those are `thrown` and `handicap`, which is what wounds, lost hits and exhaustion together
    take off the attacker's OB.

    They `are_final` unless a house rule must see each blow before its die is rolled.
    """

    total_ob: pl.Expr
    total_db: pl.Expr
    are_final: bool


def for_house_rules(pipeline: Pipeline) -> list[str]:
    """List the other columns that differ from blow to blow, which a fight works out only if some rule reads them."""
    draws = (chance.draw for chance in pipeline.early_chances)
    return [*_FOR_HOUSE_RULES, *pipeline.rules.settings.house.trait_columns, *draws]


@lru_cache(maxsize=64)
def short_cut_for(pipeline: Pipeline) -> ShortCut | None:
    """Find the short cut for fights that run this pipeline, or None if a rule reads more than the tables tell apart.

    It is cached, since a sweep sets up many short fights on one pipeline.
    """
    row, rules = _TableRow(pipeline.scenario.names, pipeline.rules), pipeline.rules.in_force
    total_ob = pl.sum_horizontal(row.own_ob, *(part for rule in rules for part in rule.offense(row).values()))
    total_db = pl.sum_horizontal(part for rule in rules for part in rule.defense(row).values())
    fixed = row.names - CHANGING.union(for_house_rules(pipeline))
    if (
        columns_in(total_ob) <= fixed | OF_THE_OB | {"thrown", "handicap"}
        and columns_in(total_db) <= fixed | OF_THE_DB | {"thrown"}
        and _other_bonuses_can_be_laid_out(pipeline, fixed)
    ):
        return ShortCut(halves_up(total_ob), halves_up(total_db), _later_bonuses_can_be_laid_out(pipeline, fixed))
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


def _later_bonuses_can_be_laid_out(pipeline: Pipeline, fixed: frozenset[str]) -> bool:
    """Say whether all that house rules do before the die is to set up columns of their own, which no fight changes."""
    known = set(fixed)
    for _, change in (each for stage in LATER_BONUSES for each in pipeline.changes_at(stage)):
        if change.sets == {"net"}:
            continue
        if isinstance(change, CodeChange) or not change.only_prepares or change.faults or not change.reads <= known:
            return False
        known |= change.sets
    return True


class LazyTable:
    """A table of bonuses, with a whole number for each state and each penalty from 0 up.

    `work` gets some states and penalties, and gives the values. That takes about as long for thousands as for one. So
    the table is worked out in blocks, each with all the `circumstances` of one `pair` of fighters, as a fight comes to
    need them. The first time, it adds those of every pair in which the `rare` parts are 0.
    """

    def __init__(self, rare: Sizes, pair: Sizes, circumstances: Sizes, work: Callable[[BlowState, Ints], Ints]) -> None:
        self._of_a_block, self._within, self._work = {**rare, **pair}, circumstances, work
        self._kinds_of_block = math.prod(self._of_a_block.values())
        pairs, self._width = math.prod(pair.values()), math.prod(circumstances.values()) * _PENALTIES
        self._foreseen = np.arange(pairs if pairs * self._width <= _MOST_FORESEEN else 0)
        # The numbers of the blocks that have been worked out, in order, and a row of values for each.
        self._blocks = np.array([-1])
        self._values = np.zeros((1, self._width), dtype=np.int64)

    def __call__(self, state: BlowState, penalty: Ints) -> Ints:
        step = penalty // _APART % _PENALTIES
        lowest_penalty = penalty - step * _APART
        blocks = lowest_penalty * self._kinds_of_block + _numbered(state, self._of_a_block)
        places = self._blocks.searchsorted(blocks)
        if (lacking := self._blocks.take(places, mode="clip") != blocks).any():
            self._add(np.setdiff1d(np.union1d(blocks[lacking], self._foreseen), self._blocks))
            places = self._blocks.searchsorted(blocks)
        return self._values.take(places * self._width + _numbered(state, self._within) * _PENALTIES + step)

    def _add(self, blocks: Ints) -> None:
        lowest_penalty, kind = np.divmod(blocks, self._kinds_of_block)
        circumstances, step = np.divmod(np.arange(self._width), _PENALTIES)
        states = {part: np.repeat(each, self._width) for part, each in _parts(kind, self._of_a_block).items()}
        states |= {part: np.tile(each, len(blocks)) for part, each in _parts(circumstances, self._within).items()}
        values = self._work(states, (lowest_penalty[:, None] + step * _APART).ravel())
        places = self._blocks.searchsorted(blocks)
        self._blocks = np.insert(self._blocks, places, blocks)
        self._values = np.insert(self._values, places, values.reshape(-1, self._width), axis=0)


def _numbered(state: BlowState, sizes: Sizes) -> Ints:
    """Give each combination of some parts of a state one number."""
    return np.ravel_multi_index([state[part] for part in sizes], tuple(sizes.values()))


def _parts(numbers: Ints, sizes: Sizes) -> BlowState:
    """Turn what `_numbered` gives back into the parts."""
    return dict(zip(sizes, np.unravel_index(numbers, tuple(sizes.values())), strict=True))
