"""Name the stages of an attack, and the kinds of change that a rule can make at them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import polars as pl

from rmlab.core.tables.criticals import LARGE_ROLLS
from rmlab.errors import CodeName

# Some words of an error, in parts, so that a screen can put labels in place of the names among them.
Message = tuple[str | CodeName, ...]


class Stage(Enum):
    """A point in an attack at which rules act.

    They are in the order in which they run. Each comment says what a row is, and the columns that the stage is there to
    set.
    """

    # A scenario. `total_ob` and `total_db`, summed from what each rule adds.
    TOTALS = "totals"
    # A scenario. `range_modifier`, `fumble_range`, `highest_total`, and whatever a rule needs at a later stage.
    BONUSES = "bonuses"
    # A scenario. The user's own changes to the bonuses.
    HOUSE_BONUSES = "house bonuses"
    # A scenario whose bonuses are final. What follows from them, such as whether a rule applies.
    READY = "ready"
    # A `total`, and nothing else. The table is read `laps` times at `lap_total`, and once at `rest`.
    TABLE = "table"
    # An attack that has read the table; `hit` is whether that gave anything. `hits`, and the criticals as its cells have
    # them: `lap_cell` and `last_cell`.
    ATTACK = "attack"
    # A critical, whose type is `critical`. Its `severity`, from 1 for A; 0 drops it.
    CRITICAL = "critical"
    # The same, once the user's rules have acted. Also its `large_column`, if it is not rolled on its own type's table.
    CREATURE = "creature"
    # An attack, with a summary of its criticals. `absorb_percent`, and `armor_damage`.
    ARMOR = "armor"
    # A critical and its die. `critical_roll`.
    CRITICAL_ROLL = "critical_roll"
    # A critical that has been rolled. Each of these sets the effect of its own name.
    EXTRA_HITS = "extra_hits"
    STUN = "stun"
    NO_PARRY = "no_parry"
    MUST_PARRY = "must_parry"
    BLEED = "bleed"
    PENALTY = "penalty"
    # A fighter's own attack, at the start of a round. `initiative`.
    INITIATIVE = "initiative"


# In the order of the effects in a table of criticals.
EFFECT_STAGES = (Stage.EXTRA_HITS, Stage.STUN, Stage.NO_PARRY, Stage.MUST_PARRY, Stage.BLEED, Stage.PENALTY)

# The rows that a rule can change. None turns a miss into a hit, or brings back a critical that was dropped.
REACHED = {Stage.ATTACK: pl.col("hit"), Stage.CRITICAL: pl.col("severity") > 0}
# What a rule sets these to is rounded, and then kept from the first to the second.
BOUNDS: dict[str, tuple[int, int | None]] = {
    "fumble_range": (0, 100),
    "hits": (0, None),
    "severity": (0, 5),
    "absorb_percent": (0, 100),
    # This is the longest table's last row. A roll is also kept to `Scenario.highest_critical_roll`.
    "critical_roll": (1, LARGE_ROLLS),
    **{stage.value: (0, None) for stage in EFFECT_STAGES},
}


@dataclass(frozen=True, eq=False)
class Change:
    """New values for some columns, all worked out from the same old ones.

    Each of `faults` is a message, and a test for the rows of which it is true. Such a row has no answer. A change that
    `only_prepares` sets nothing of the attack, but columns of the rule's own, for its later changes to read.
    """

    values: Mapping[str, pl.Expr]
    faults: Mapping[Message, pl.Expr] = field(default_factory=dict)
    only_prepares: bool = False

    @cached_property
    def reads(self) -> frozenset[str]:
        return columns_in(*self.values.values(), *self.faults.values())

    @property
    def sets(self) -> frozenset[str]:
        return frozenset(self.values)


@dataclass(frozen=True)
class CodeChange:
    """A change that a function makes to a frame, so that it has to say which columns it reads and sets."""

    function: Callable[[pl.DataFrame], pl.DataFrame]
    reads: frozenset[str]
    sets: frozenset[str]


def columns_in(*expressions: pl.Expr) -> frozenset[str]:
    return frozenset(name for expression in expressions for name in expression.meta.root_names())


@dataclass(frozen=True, eq=False)
class Die:
    """A die that takes the place of the first d100, where it `applies`.

    `faces` turns a frame with the columns that it `reads` into the chance `p` of each `face` for each `row`. `words`
    are its line in a trace. Two dice with equal `source` must fall alike; a built-in rule gives itself.
    """

    applies: pl.Expr
    reads: frozenset[str]
    faces: Callable[[pl.DataFrame], pl.DataFrame]
    words: str
    source: object


@dataclass(frozen=True)
class Chance:
    """The columns of a rule that acts only some of the time: its chance, and whether that `came_up` this time."""

    column: str
    came_up: str


class Fault(Exception):
    """The error of a rule that has no answer for some row.

    Its arguments are the parts of a `Message`. Whoever knows the scenarios turns it into an error that names one.
    """
