"""Play a round on Aernth's clock, where each action lands when its time is up."""

import numpy as np

from rmlab.core.engine.arrays import Floats, Ints
from rmlab.fight.play.batch import EVERYONE, Batch, Places
from rmlab.fight.play.dice import TIE, branch, draw
from rmlab.fight.play.facing import take_another_foe
from rmlab.fight.play.rounds import PHASE_WEIGHT, TIE_WEIGHT, note_who_is_held
from rmlab.fight.play.situations import Turns
from rmlab.fight.play.stances import spend_shot
from rmlab.fight.play.state import FIGHTS, MELEE, NEVER, NOBODY, SHOOTING, STANDING, WAITING
from rmlab.fight.play.striking import make_turns


def play_ticks(batch: Batch, start: int) -> None:
    """Play one round's worth of ticks. An action that a wound breaks off starts afresh once the fighter can act again."""
    state = batch.state
    note_who_is_held(batch, start)
    _begin_actions(batch, start)
    if state.surprised.any():
        _strike_before_the_surprised(batch)
    precedence = _precedence(batch, EVERYONE)
    while len(actor := _next_to_act(batch, start, precedence)):
        now, held_until = state.due[actor], batch.free_at(EVERYONE)
        spent = _act(batch, actor)
        _break_off_actions(batch, actor, now, held_until)
        state.actions[actor] += 1
        precedence[actor] = _precedence(batch, actor)
        if batch.roster.timed:
            batch.renew_guards(actor)
        _schedule(batch, actor, np.maximum(now, batch.free_at(actor)), _loading(batch, actor))
        state.due[spent], state.under_way[spent] = NEVER, WAITING


def _strike_before_the_surprised(batch: Batch) -> None:
    """Land the first actions of the surprised no sooner than the first round's end, and the melee attacks on them no later."""
    state, end = batch.state, batch.roster.round
    state.due[state.surprised] = state.due[state.surprised].clip(end, None)
    has_the_jump = ~state.surprised & (state.under_way == MELEE) & (batch.free_at(EVERYONE) == 0)
    state.due[has_the_jump] = state.due[has_the_jump].clip(None, end)


def _next_to_act(batch: Batch, start: int, precedence: Floats) -> Ints:
    """Find, in each fight that goes on, the one whose action lands next, if that is in this round."""
    due = np.where(batch.state.down == STANDING, batch.state.due, NEVER)
    seat = batch.by_fight((due - start) * PHASE_WEIGHT - precedence).argmin(axis=1)
    actor = np.arange(len(seat)) * batch.size + seat
    return np.asarray(actor[(due[actor] <= start + batch.roster.round) & batch.going_on()])


def _break_off_actions(batch: Batch, actor: Ints, now: Ints, held_until: Ints) -> None:
    """Start again the actions of those whom these actors have just held for longer."""
    at = np.flatnonzero(batch.free_at(EVERYONE) > held_until)
    start_again(batch, at, now[np.searchsorted(actor // batch.size, at // batch.size)])


def start_again(batch: Batch, at: Ints, now: Ints) -> None:
    """Start again, as soon as they are free, the actions that these have under way, with any unfinished loading."""
    state = batch.state
    at, now = at[under_way := state.under_way[at] != WAITING], now[under_way]
    _schedule(batch, at, np.maximum(batch.free_at(at), now), np.where(now < state.ready_at[at], state.readying[at], 0))


def _schedule(batch: Batch, at: Ints, start: Ints, readying: Ints) -> None:
    """Set when the actions that these begin at `start` will land."""
    state = batch.state
    state.readying[at], state.ready_at[at] = readying, start + readying
    state.guarding[at] = _guarding(batch, at)
    state.due[at] = start + readying + _takes(batch, at) + state.guarding[at]


def _guard_anew(batch: Batch, at: Ints) -> None:
    """Give the actions of these, who are held and have yet to begin them, the time of this round's parries."""
    state, guarding = batch.state, _guarding(batch, at)
    state.due[at] += guarding - state.guarding[at]
    state.guarding[at] = guarding


def _begin_actions(batch: Batch, start: int) -> None:
    """Start the actions of those who set out to do something new, once they are free and have changed weapons."""
    state = batch.state
    doing = np.where(state.foe == NOBODY, WAITING, state.doing)
    waiting, begins = doing == WAITING, doing != state.under_way
    free_at = np.maximum(batch.free_at(EVERYONE), start)
    at = np.flatnonzero(begins)
    # One who lays his bow aside for a round has his loading still to do.
    stands_aside = state.action[at] != FIGHTS
    left_unloaded = stands_aside & (
        state.unloaded[at] | ((state.under_way[at] == SHOOTING) & (start < state.ready_at[at]))
    )
    loading = np.where(state.unloaded[at], _loading(batch, at), 0)
    _schedule(batch, at, free_at[at], batch.roster.times.of_activity(state.busy[at]) + loading)
    state.unloaded[at] = left_unloaded
    _guard_anew(batch, np.flatnonzero((doing == MELEE) & (free_at > start)))
    state.due[waiting], state.under_way, state.busy[:] = NEVER, doing, 0
    batch.renew_guards(np.flatnonzero(begins | waiting | (free_at > start)) if batch.roster.timed else EVERYONE)


def _act(batch: Batch, actor: Ints) -> Ints:
    """Land the actions of these. Return those who have now thrown their weapon or cast their last spell."""
    state, roster = batch.state, batch.roster
    take_another_foe(batch, actor[~batch.foe_stands(actor)])
    actor = actor[state.foe[actor] != NOBODY]
    shoots = state.doing[actor] == SHOOTING
    shooter, attacker = actor[shoots], actor[shoots | ~batch.holds_back(actor)]
    keys = branch(state.keys[attacker], state.actions[attacker])
    make_turns(batch, Turns.of(batch, attacker, state.due[attacker], keys), state.actions[attacker])
    # As in rounds, what the last shot and the change of weapons take beyond a round delays his next action.
    takes = roster.shot_takes[state.who[shooter]]
    spent = spend_shot(batch, shooter)
    state.busy[shooter] = np.maximum(state.busy[shooter] + takes - 100, 0)
    return spent


def _precedence(batch: Batch, at: Places) -> Floats:
    """Rank actions that land together: that of the quicker fighter comes first, and those of the surprised last."""
    state = batch.state
    tie = draw(branch(state.keys[at], state.actions[at]), TIE) * TIE_WEIGHT
    return np.asarray(batch.roster.qu[state.who[at]] + tie - state.surprised[at] * PHASE_WEIGHT / 2)


def _takes(batch: Batch, at: Ints) -> Ints:
    times, who, slowed = batch.roster.times, batch.state.who[at], batch.slowed(at).astype(np.int64)
    return np.where(batch.state.doing[at] == SHOOTING, times.shot[who, slowed], times.melee[who, slowed])


def _guarding(batch: Batch, at: Ints) -> Ints:
    state = batch.state
    return np.where(state.doing[at] == SHOOTING, 0, batch.roster.times.guarding[state.who[at], state.parry[at]])


def _loading(batch: Batch, at: Ints) -> Ints:
    ticks = batch.roster.times.load[batch.state.who[at], batch.slowed(at).astype(np.int64)]
    return np.where(batch.state.doing[at] == SHOOTING, ticks, 0)
