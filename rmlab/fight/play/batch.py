"""Hold many fights at once, and answer what the steps of a round ask about them."""

from dataclasses import dataclass, replace

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.pipeline.runner import LogEntry
from rmlab.core.rules.stages import Stage
from rmlab.fight.fixed.roster import Roster
from rmlab.fight.fixed.scenarios import BlowScenarios
from rmlab.fight.play.chronicle import Entry, Event, Happening, Ruled, Status
from rmlab.fight.play.state import NOBODY, SHOOTING, STANDING, FightState

# Some places in the state, or all of them.
Places = Ints | slice
EVERYONE = slice(None)


@dataclass
class Batch:
    """Many fights that are played in step.

    Each has `size` seats, of which the first `allies` are the first side. A *place* is one seat of one fight, as an index
    into the state's arrays. A `chronicle` is kept only if given.
    """

    scenarios: BlowScenarios
    state: FightState
    size: int
    allies: int
    chronicle: list[Entry] | None = None
    # The round that is being played, from 1.
    round: int = 1
    _step: int = 0

    @property
    def roster(self) -> Roster:
        return self.scenarios.roster

    def step(self) -> int:
        """Give a number that is larger each time, to tell later which of two things came first."""
        self._step += 1
        return self._step

    def by_fight(self, values: np.ndarray) -> np.ndarray:
        """Reshape a value for each place into a row for each fight."""
        return values.reshape(-1, self.size)

    def only(self, fights: Bools) -> "Batch":
        """Make a batch of only these fights."""
        return replace(self, state=self.state.take(np.flatnonzero(np.repeat(fights, self.size))))

    def count_by_side(self, flags: Bools) -> tuple[Ints, Ints]:
        """Count, for each fight, how many on the first side and on the second this is true of."""
        seats = self.by_fight(flags).T.astype(np.int64, order="C")
        return seats[: self.allies].sum(axis=0), seats[self.allies :].sum(axis=0)

    def to_sides(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Give each place a value, from one for each fight's first side and one for its second."""
        return np.repeat(np.column_stack([first, second]), [self.allies, self.size - self.allies], axis=1).ravel()

    def standing(self) -> tuple[Ints, Ints]:
        return self.count_by_side(self.state.down == STANDING)

    def going_on(self) -> Bools:
        """Say of each fight whether both sides have someone standing."""
        first, second = self.standing()
        return (first > 0) & (second > 0)

    def places_in_fight_of(self, at: Ints) -> tuple[Ints, Bools]:
        """Give each of these a row with every place in his fight; and which of those are his foes."""
        seat, seats = at % self.size, np.arange(self.size)
        return (at - seat)[:, None] + seats, (seat < self.allies)[:, None] != (seats < self.allies)

    def foe_of(self, at: Ints) -> Ints:
        """Give the place of each one's foe, or his own if he has none."""
        return np.asarray(at + self.state.foe[at])

    def foe_stands(self, at: Ints) -> Bools:
        return np.asarray((self.state.foe[at] != NOBODY) & (self.state.down[self.foe_of(at)] == STANDING))

    def free_at(self, at: Places) -> Ints:
        """Say when they can next attack."""
        return np.maximum(self._mobile_at(at), self.state.must_parry_until[at])

    def _mobile_at(self, at: Places) -> Ints:
        state = self.state
        mobile_at = np.maximum(state.stun_until[at], state.recovered_at[at])
        if self.roster.rules.settings.wounds.no_parry_attacks:
            return mobile_at
        return np.maximum(mobile_at, state.no_parry_until[at])

    def can_advance(self, now: int) -> Bools:
        """Say who can close with the foe. One who must parry can."""
        return np.asarray((self.state.down == STANDING) & (self._mobile_at(EVERYONE) <= now))

    def able(self, at: Places, now: int) -> Bools:
        return np.asarray((self.state.down[at] == STANDING) & (self.free_at(at) <= now))

    def can_move(self, at: Places) -> Bools:
        """Say whether they are free to go to a new foe, at some time in this round."""
        return np.asarray(self.free_at(at) < self.round * self.roster.round)

    def first_attack(self, at: Places) -> Ints:
        """Pick the attack that initiative goes by: the shot of one who is shooting, and otherwise his melee attack."""
        attacks, who = self.roster.attacks, self.state.who[at]
        return np.where(self.state.doing[at] == SHOOTING, attacks.shot[who], attacks.melee[who])

    def holds_back(self, at: Places) -> Bools:
        """Say whether their parry of this round is one that leaves them no melee attack."""
        return np.asarray(self.roster.parries.holds_back[self.state.who[at], self.state.parry[at]])

    def rounds_to_bleed_out(self, at: Ints) -> Ints:
        """Count the rounds in which these, who all bleed, would be dying."""
        state = self.state
        return np.asarray((self.roster.dying_past[state.who[at]] - state.hits[at]) // state.later_bleed[at] + 1)

    def slowed(self, at: Places) -> Bools:
        """Say whether they have lost so many hits that it costs them initiative."""
        return np.asarray(self.state.hits[at] > self.roster.slowed_past[self.state.who[at]])

    def renew_guards(self, at: Places) -> None:
        """Give them all their parries and blocks again."""
        state, who = self.state, self.state.who[at]
        state.parries[at], state.blocks[at] = self.roster.parries.count[who, state.parry[at]], self.roster.blocks[who]
        state.parry_against[at] = state.shield_against[at] = NOBODY

    def status(self, at: Ints) -> Status:
        return Status(at % self.size, self.state.hits[at], self.state.down[at], self.state.dead[at])

    def note(self, happening: Happening, at: Ints, number: Ints | int = 0) -> None:
        """Record in the chronicle, if one is kept, that something happened to these."""
        if self.chronicle is not None and len(at):
            self.chronicle.append(Event(happening, self.round, self.status(at), np.broadcast_to(number, len(at))))

    def new_log(self) -> list[LogEntry] | None:
        """Start a log of what the rules do, if this is one fight that is to be told."""
        is_told = self.chronicle is not None and len(self.state.who) == self.size
        return [] if is_told else None

    def note_rules(self, stage: Stage, at: Ints, others: Ints, log: list[LogEntry] | None) -> None:
        """Record in the chronicle what house rules did to these and to their foes or patients, if a log was kept of that."""
        if self.chronicle is not None and log:
            self.chronicle.append(Ruled(stage, self.round, self.status(at), self.status(others), log))
