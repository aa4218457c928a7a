"""Play a batch of fights from their first round to the tending of the wounded."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.rules.stages import Stage
from rmlab.fight.fixed.parries import BY_TACTIC
from rmlab.fight.play.batch import EVERYONE, Batch
from rmlab.fight.play.chronicle import Happening
from rmlab.fight.play.clock import play_ticks, start_again
from rmlab.fight.play.deeds import get_away, get_up, note_the_surprise, take_by_surprise
from rmlab.fight.play.each_round import run_each_round
from rmlab.fight.play.facing import in_melee
from rmlab.fight.play.harm import bleed_a_round, bleed_after_the_fight
from rmlab.fight.play.rounds import play_round
from rmlab.fight.play.stances import close_in, form_up, take_stances
from rmlab.fight.play.state import CAUSES, FIGHTS, FLED, SHOOTING, STANDING, Condition

ENDINGS = pl.Enum([*CAUSES[1:], "the round limit"])
# What is kept of each fighter's state when his fight is over.
_CONDITION = ("hits", "penalty", "armor_lost", "dead", "traits")
_FATE = ("down", "fell_with", "died_of", "killer")


@dataclass(frozen=True)
class Played:
    """Some fights that are over. `fights` has a row for each, and so have the arrays, with a column for each seat.

    One who has `fled` is not `down`. `hits_taken` leaves out what the dead bled after they fell, and what a house
    rule has healed. `died_of` is a place in `CAUSES`, or 0 for one who has not died in the fight, and
    `killer` is a seat.
    """

    fights: pl.DataFrame
    before: Condition
    after: Condition
    down: Bools
    fled: Bools
    hits_taken: Ints
    died_of: Ints
    killer: Ints

    def take(self, fights: Ints) -> "Played":
        before, after = self.before.take(fights), self.after.take(fights)
        down, fled = self.down[fights], self.fled[fights]
        harm = (each[fights] for each in (self.hits_taken, self.died_of, self.killer))
        return Played(self.fights[fights], before, after, down, fled, *harm)


@dataclass(frozen=True)
class _Ended:
    """The results of the fights that end together, which have these `numbers` in their batch."""

    numbers: Ints
    fights: dict[str, np.ndarray]
    seats: dict[str, np.ndarray]


def fight_out(batch: Batch, limit: int) -> Played:
    """Play every fight to its end, or to the round limit."""
    before = Condition(**{name: values.copy() for name, values in _by_seat(batch, *_CONDITION).items()})
    ended: list[_Ended] = []
    # The fights that were over before their last round's bleeding.
    cut_short = np.zeros(len(before.hits), dtype=bool)
    for played in range(limit + 1):
        over = ~batch.going_on() | (played == limit)
        if over.any():
            ended.append(_end(batch.only(over), cut_short[over], played))
            batch = batch.only(~over)
        if over.all():
            break
        batch.round = played + 1
        cut_short = _play_a_round(batch, played * batch.roster.round)

    in_order = np.concatenate([each.numbers for each in ended]).argsort()
    fights = {name: np.concatenate([each.fights[name] for each in ended])[in_order] for name in ended[0].fights}
    seats = {name: np.concatenate([each.seats[name] for each in ended])[in_order] for name in ended[0].seats}
    endings = pl.lit(pl.Series(ENDINGS.categories, dtype=ENDINGS)).gather("ending")
    down, fell_with, died_of, killer = map(seats.pop, _FATE)
    after = Condition(**seats)
    hits_taken = np.maximum(np.where(died_of, fell_with, after.hits) - before.hits, 0)
    fights_frame = pl.DataFrame(fights).with_columns(ending=endings)
    fled = down == FLED
    return Played(fights_frame, before, after, (down != STANDING) & ~fled, fled, hits_taken, died_of, killer)


def _play_a_round(batch: Batch, now: int) -> Bools:
    """Play one round of every fight. Return which of them a blow has ended."""
    state, roster = batch.state, batch.roster
    is_a_surprise = state.surprised.any()
    if is_a_surprise:
        note_the_surprise(batch)
    if batch.scenarios.pipeline.acts_at(Stage.ROUND):
        get_up(batch)
    joining = form_up(batch)
    _start_under_house_rules(batch, now, joining)
    if is_a_surprise:
        take_by_surprise(batch)
    closing = take_stances(batch, now, joining)
    fighting = in_melee(batch, EVERYONE)
    shooting = (state.doing == SHOOTING) & ~fighting & ~roster.attacks.is_spell[roster.attacks.shot[state.who]]

    (play_ticks if roster.clocked else play_round)(batch, now)

    going_on = batch.going_on()
    bleed_a_round(batch, going_on)
    get_away(batch)
    if roster.ranges.moves:
        # What befalls one who has acted starts in the next round, so it does not keep him from moving in this one.
        free = batch.can_advance(now + roster.round if roster.clocked else now)
        free |= state.acted & (state.down == STANDING)
        close_in(batch, closing, free & (state.action == FIGHTS))
    if roster.rules.settings.exhaustion.enabled:
        _tire(batch, fighting, shooting)
    state.felt_penalty[:], state.felt_no_parry_until[:], state.acted[:] = state.penalty, state.no_parry_until, False
    state.surprised[:], state.action[:], state.parry[:] = False, FIGHTS, BY_TACTIC
    return ~going_on


def _start_under_house_rules(batch: Batch, now: int, engaged: Bools) -> None:
    """Put back the traits that last a round, and run the rules for each round."""
    state, traits = batch.state, batch.roster.traits
    if traits.lasts_a_round.any():
        state.traits = np.where(traits.lasts_a_round, traits.starts(state.who, state.in_party), state.traits)
    if batch.scenarios.pipeline.acts_at(Stage.ROUND):
        held_until = np.maximum(batch.free_at(EVERYONE), now)
        run_each_round(batch, now, engaged)
        if batch.roster.clocked:
            at = np.flatnonzero(np.maximum(batch.free_at(EVERYONE), now) != held_until)
            start_again(batch, at, np.full(len(at), now))


def _tire(batch: Batch, fighting: Bools, shooting: Bools) -> None:
    """Count a round of melee or of shooting against the exhaustion points of those who had one."""
    state, roster, before = batch.state, batch.roster, batch.state.exhaustion
    state.melee_rounds += fighting
    state.shooting_rounds += shooting
    used = roster.rules.settings.exhaustion.points_used(state.melee_rounds, state.shooting_rounds)
    state.exhaustion = np.minimum(used, roster.exhaustion_penalty.shape[1] - 1)
    if batch.chronicle is not None:
        old, new = roster.exhaustion_penalty[state.who, before], roster.exhaustion_penalty[state.who, state.exhaustion]
        tires = np.flatnonzero((new != old) & (state.down == STANDING) & np.repeat(batch.going_on(), batch.size))
        batch.note(Happening.TIRES, tires, new[tires])


def _end(batch: Batch, cut_short: Bools, rounds: int) -> _Ended:
    """Settle who has won some fights that are over, and who dies of his wounds.

    A fight ends as the last of the losers falls or gets away. What bleeding does after that changes nobody's victory.
    """
    state = batch.state
    first_stands, second_stands = (count > 0 for count in batch.standing())
    losers = batch.by_fight(batch.to_sides(~first_stands, ~second_stands))
    last = np.where(losers, batch.by_fight(state.fell_at), -1).argmax(axis=1)
    cause = batch.by_fight(state.down)[np.arange(len(last)), last]

    bleed_a_round(batch, cut_short)
    bleed_after_the_fight(batch, first_stands, second_stands)
    dead, foes_dead = batch.count_by_side(state.dead)
    fights: dict[str, np.ndarray] = {
        "result": first_stands.astype(np.int8) - second_stands,
        "rounds": np.full(len(last), rounds, dtype=np.int32),
        # A place in `ENDINGS`.
        "ending": np.where(first_stands & second_stands, len(CAUSES), cause) - 1,
        "dead": dead.astype(np.int8),
        "foes_dead": foes_dead.astype(np.int8),
    }
    seats = _by_seat(batch, *_CONDITION, *_FATE)
    return _Ended(state.fight[:: batch.size], fights, seats)


def _by_seat(batch: Batch, *names: str) -> dict[str, np.ndarray]:
    """Lay out some of the state with a row for each fight. Traits keep their own axis, after that of the seats."""
    fights, arrays = len(batch.state.who) // batch.size, {name: getattr(batch.state, name) for name in names}
    return {name: each.reshape(fights, batch.size, *each.shape[1:]) for name, each in arrays.items()}
