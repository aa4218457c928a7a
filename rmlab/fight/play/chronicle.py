"""Record all that happens in some fights, in order, for a replay or for a list of their blows."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.pipeline.runner import LogEntry
from rmlab.core.engine.sample.attacks import RolledWounds
from rmlab.core.rules.rmss.encounter import POSITIONS
from rmlab.core.rules.stages import Stage
from rmlab.core.tables.cells import CRITICALS, spell_out
from rmlab.fight.fixed.roster import Roster
from rmlab.fight.fixed.scenarios import Situations
from rmlab.fight.play.state import CAUSES

_BLOW_COLUMNS = {
    **dict.fromkeys(("fight", "round", "time"), pl.Int64),
    **dict.fromkeys(("attacker", "target", "weapon", "position"), pl.String),
    "feet": pl.Float64,
    **dict.fromkeys(("roll", "ob", "db", "range_modifier", "modifier", "total"), pl.Int64),
    **dict.fromkeys(("fumble", "absorbed"), pl.Boolean),
    "hits": pl.Int64,
    "criticals": pl.String,
    **dict.fromkeys(("armor_damage", "taken"), pl.Int64),
    "down": pl.String,
    "dead": pl.Boolean,
}


class Happening(Enum):
    """The kinds of event other than blows and fumbles. Each comment says what such an event's `number` is."""

    # The attack that he has taken up.
    CHANGES_WEAPONS = auto()
    LOADS = auto()
    DRAWS_BREATH = auto()
    # The rounds for which he has prepared.
    PREPARES = auto()
    # The attack that he is left with.
    RUNS_OUT = auto()
    IS_STUNNED = auto()
    IS_STUNNED_WITH_NO_PARRY = auto()
    CANNOT_PARRY = auto()
    MUST_PARRY = auto()
    RECOVERS = auto()
    HOLDS_BACK = auto()
    HAS_NO_TIME = auto()
    FINDS_NO_ROOM = auto()
    WAITS = auto()
    IS_EXPOSED = auto()
    IS_SHELTERED = auto()
    FALLS_BEHIND = auto()
    SIDES_PART = auto()
    GROPES_FOR_A_WEAPON = auto()
    IS_CAUGHT_DRAWING = auto()
    CATCHES_UP = auto()
    # The seat of the foe who fell first.
    LOSES_HIS_FOE = auto()
    HAS_PARRIED = auto()
    IS_SURPRISED = auto()
    HESITATES = auto()
    # The seat of the foe who flees.
    CANNOT_FOLLOW = auto()
    GETS_AWAY = auto()
    GETS_UP = auto()
    # The OB that he now loses.
    TIRES = auto()
    # The moves that are left between the sides. It is told of the first seat alone.
    SIDES_CLOSE = auto()
    # The hits that he loses.
    BLEEDS = auto()
    BLEEDS_IN_FLIGHT = auto()
    BLEEDS_UNTIL_TENDED = auto()
    BLEEDS_UNTENDED = auto()


@dataclass(frozen=True)
class Status:
    """How some fighters are just after something has happened to them."""

    seat: Ints
    hits: Ints
    down: Ints
    dead: Bools


@dataclass(frozen=True)
class Event:
    """One happening, to each of some fighters."""

    happening: Happening
    round: int
    status: Status
    number: Ints


@dataclass(frozen=True)
class Struck:
    """Some blows, one in each of several fights, with how things stood at each and the wounds that they dealt.

    A fight that is to be told has a `log` of what its rules did.
    """

    blows: pl.DataFrame
    situations: Situations
    wounds: RolledWounds
    log: Sequence[LogEntry] | None


@dataclass(frozen=True)
class Fumbled:
    """The rolls on the fumble table, a row of its effects for each, and the criticals that the fumblers took."""

    status: Status
    rolls: Ints
    effects: Ints
    wounds: RolledWounds | None


@dataclass(frozen=True)
class Ruled:
    """What house rules did to some fighters before they acted in a round.

    The `log` has a row for each. So has `others`: his patient as the round starts, or his foe for initiative.
    """

    stage: Stage
    round: int
    status: Status
    others: Status
    log: Sequence[LogEntry]


Entry = Event | Struck | Fumbled | Ruled


def list_blows(chronicle: Sequence[Entry], roster: Roster, names: Sequence[str]) -> pl.DataFrame:
    """Make a frame of every blow in a chronicle, with names in place of numbers."""
    struck = [entry for entry in chronicle if isinstance(entry, Struck)]
    if not struck:
        return pl.DataFrame(schema=_BLOW_COLUMNS)
    blows = pl.concat((each.blows for each in struck), how="vertical_relaxed").with_row_index("blow")
    firsts = np.cumsum([0, *(each.blows.height for each in struck[:-1])])
    wounds = {
        "blow": np.concatenate([first + each.wounds.attack for first, each in zip(firsts, struck, strict=True)]),
        "code": np.concatenate([each.wounds.code for each in struck]),
    }
    criticals = (
        pl.DataFrame(wounds)
        .group_by(pl.col("blow").cast(blows["blow"].dtype))
        .agg(criticals=_named("code", [spell_out(each) for each in CRITICALS]).str.join(", "))
    )
    in_melee = pl.lit(pl.Series(~roster.attacks.is_shot)).gather("attack")
    return (
        blows.join(criticals, on="blow", how="left")
        .sort("fight", "blow")
        .with_columns(
            attacker=_named("attacker", names),
            target=_named("target", names),
            weapon=_named("attack", [arm.weapon for arm in roster.attacks.arms]),
            position=pl.when(in_melee).then(_named("position", POSITIONS)),
            down=_named("down", [None, *CAUSES[1:]]),
        )
        .select(list(_BLOW_COLUMNS))
    )


def _named(column: str, names: Sequence[str | None]) -> pl.Expr:
    return pl.col(column).replace_strict(dict(enumerate(names)), return_dtype=pl.String)
