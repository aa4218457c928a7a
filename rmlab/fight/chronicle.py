"""A record of all that happens in some fights, in order, for a list of blows or a replay."""

from dataclasses import dataclass
from enum import Enum, auto

import polars as pl

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.sample.wounds import RolledWounds


class Happening(Enum):
    """Each comment says what an event's `number` is."""

    # The attack that he has taken up.
    CHANGES_WEAPONS = auto()
    LOADS = auto()
    # The rounds for which he has prepared.
    PREPARES = auto()
    # The attack that he is left with.
    RUNS_OUT = auto()
    IS_STUNNED = auto()
    MUST_PARRY = auto()
    RECOVERS = auto()
    HOLDS_BACK = auto()
    FINDS_NO_ROOM = auto()
    IS_EXPOSED = auto()
    IS_SHELTERED = auto()
    # The seat of the foe who fell first.
    LOSES_HIS_FOE = auto()
    # The OB that he now loses.
    TIRES = auto()
    # The moves that are left between the sides. It is told of the first seat alone.
    SIDES_CLOSE = auto()
    # The hits that he loses.
    BLEEDS = auto()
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
    happening: Happening
    round: int
    status: Status
    number: Ints


@dataclass(frozen=True)
class Struck:
    """Some blows, one in each of several fights, and their wounds."""

    blows: pl.DataFrame
    wounds: RolledWounds


@dataclass(frozen=True)
class Fumbled:
    """The rolls on the fumble table, a row of its effects for each, and the criticals that the fumblers took."""

    status: Status
    rolls: Ints
    effects: Ints
    wounds: RolledWounds | None


Entry = Event | Struck | Fumbled
