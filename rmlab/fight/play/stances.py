"""Settle where everyone stands at the start of a round, which weapon he takes up there, and how the sides close."""

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.fight.fixed.attacks import BACK_LINE, ENGAGED
from rmlab.fight.play.batch import EVERYONE, Batch
from rmlab.fight.play.chronicle import Happening
from rmlab.fight.play.facing import choose_foes, drop_foes, face_attackers, in_melee, leave_foe, take_positions
from rmlab.fight.play.state import FIGHTS, MELEE, NEVER, SHOOTING, STANDING, WAITING


def form_up(batch: Batch) -> Bools:
    """Settle who is sheltered as a round starts. Return those who are to take a foe in melee without being attacked first."""
    state, roster = batch.state, batch.roster
    standing = state.down == STANDING
    if batch.round == 1:
        _form_lines(batch, standing)
    state.sheltered = state.sheltered & ~state.straggles
    # Nobody walks out of a melee.
    was_in_melee = np.zeros_like(standing)
    if len(behind := np.flatnonzero(state.in_back_line)):
        was_in_melee[behind] = (state.attackers[behind] > 0) | (
            (state.doing[behind] == MELEE) & batch.foe_stands(behind)
        )
        _find_shelter(batch, standing, was_in_melee)
    if roster.ranges.moves:
        _measure_from_the_foremost(batch)
        _shelter_stragglers(batch)
    exposed = _exposed(batch)
    if not roster.has_shot.any():
        return exposed
    # A shooter in the back line joins only once he is attacked.
    joining: Bools = exposed & (~(state.in_back_line & _could_shoot(batch)) | was_in_melee)
    if batch.round == 1:
        state.holds_shot = roster.has_shot[state.who] & ~(joining & roster.armed[state.who])
    return joining


def _exposed(batch: Batch) -> Bools:
    state = batch.state
    return np.asarray((state.down == STANDING) & (state.gap == 0) & ~state.sheltered)


def _could_shoot(batch: Batch) -> Bools:
    roster, who = batch.roster, batch.state.who
    return np.asarray(roster.has_shot[who] & roster.ranges.in_range[who, BACK_LINE])


def take_stances(batch: Batch, now: int, joining: Bools) -> Bools:
    """Settle what everyone does in this round, and to whom. Return those who mean to close with the foe.

    `joining` is what `form_up` gave. One who does not fight in this round leaves his foe, and keeps what he holds.
    """
    state, roster = batch.state, batch.roster
    fights = state.action == FIGHTS
    standing, exposed = state.down == STANDING, _exposed(batch) & fights
    _set_to(batch, ((state.doing == MELEE) & ~exposed) | ~fights, WAITING)
    drop_foes(batch)
    if roster.has_shot.any():
        engaged = _join_melee(batch, exposed, joining)
        state.range = np.where(engaged, ENGAGED, BACK_LINE + np.minimum(state.gap + state.lag, roster.ranges.moves))
        wants_shot = roster.has_shot[state.who] & ~(engaged & roster.armed[state.who])
        closing = _take_aim(batch, standing & np.where(fights, wants_shot, state.holds_shot), now)
    else:
        _set_to(batch, exposed, MELEE)
        choose_foes(batch, exposed)
        closing = (state.gap > 0) & ~state.sheltered & fights
    take_positions(batch)
    if batch.chronicle is not None:
        is_idle = fights & (state.doing == WAITING) & ~closing & (state.lag == 0) & batch.able(EVERYONE, now)
        batch.note(Happening.WAITS, np.flatnonzero(is_idle & np.repeat(batch.going_on(), batch.size)))
    return closing


def _set_to(batch: Batch, these: Bools, doing: int) -> None:
    """Set these to do something. One who was doing something else gives up his foe."""
    at = np.flatnonzero(these & (batch.state.doing != doing))
    leave_foe(batch, at)
    batch.state.doing[at] = doing


def _join_melee(batch: Batch, exposed: Bools, joining: Bools) -> Bools:
    """Have the exposed take foes in melee. Return those who are engaged: all but the shooters whom that leaves free."""
    state, roster = batch.state, batch.roster
    behind, armed = state.in_back_line, roster.armed[state.who]
    joins = exposed & armed & joining
    _set_to(batch, (state.doing == MELEE) & ~joins, WAITING)
    while joins.any():
        _set_to(batch, joins, MELEE)
        choose_foes(batch, joins)
        joins = armed & (state.attackers > 0) & (state.doing != MELEE) & exposed
    is_free = _could_shoot(batch) & ~in_melee(batch, EVERYONE) & (behind | (armed & batch.can_move(EVERYONE)))
    return np.asarray(exposed & ~is_free)


def _take_aim(batch: Batch, wants_shot: Bools, now: int) -> Bools:
    """Have these take up their shots, and choose foes if any are in range. Return those who mean to close."""
    state, roster = batch.state, batch.roster
    _take_up_weapons(batch, wants_shot)
    in_range = wants_shot & roster.ranges.in_range[state.who, state.range]
    throws = wants_shot & roster.throws[state.who]
    fights = state.action == FIGHTS
    closing: Bools = _who_closes(batch, in_range & ~throws & ~roster.breathes[state.who]) & fights
    about_to_meet = (state.gap > 0) & (state.gap <= _sides_that_move(batch, closing & batch.can_advance(now)))
    shoots = (in_range | (throws & about_to_meet)) & fights
    _set_to(batch, (state.doing == SHOOTING) & ~shoots, WAITING)
    _set_to(batch, shoots, SHOOTING)
    face_attackers(batch, np.flatnonzero(shoots & roster.takes_nearest[state.who]))
    choose_foes(batch, shoots)
    return closing


def _who_closes(batch: Batch, shoots: Bools) -> Bools:
    """Pick those with nothing worth shooting, unless their side shoots and the foes do not. Then it lets the foes come."""
    state, roster = batch.state, batch.roster
    long_shot = roster.ranges.modifier[state.who, state.range] < -roster.rules.settings.fight.longest_shot
    first, second = (count > 0 for count in batch.count_by_side(shoots))
    holds_its_ground = batch.to_sides(first & ~second, second & ~first)
    return np.asarray((state.gap > 0) & ~state.sheltered & (~shoots | long_shot) & ~holds_its_ground)


def _form_lines(batch: Batch, standing: Bools) -> None:
    """Settle who is in the back line of each side."""
    who, stands = (np.hsplit(batch.by_fight(each), [batch.allies]) for each in (batch.state.who, standing))
    batch.state.in_back_line = np.hstack(list(map(batch.roster.in_back_line, who, stands))).ravel()


def _find_shelter(batch: Batch, standing: Bools, was_in_melee: Bools) -> None:
    """Shelter each back line whose front line holds, apart from those who are in melee already."""
    state, encounter = batch.state, batch.roster.rules.settings.encounter
    behind = state.in_back_line
    first_front, second_front = batch.count_by_side(standing & ~behind)
    first, second = batch.standing()
    holds = batch.to_sides(encounter.front_holds(first_front, second), encounter.front_holds(second_front, first))
    before, state.sheltered = state.sheltered, behind & holds & ~was_in_melee
    if batch.round == 1:
        before = behind
    batch.note(Happening.IS_EXPOSED, np.flatnonzero(standing & before & ~state.sheltered))
    batch.note(Happening.IS_SHELTERED, np.flatnonzero(standing & ~before & state.sheltered))


def _measure_from_the_foremost(batch: Batch) -> None:
    """Widen the gap where all who still stand on a side had fallen behind, to where the foremost of them is."""
    if batch.state.lag.any():
        batch.state.gap, batch.state.lag = _from_the_foremost(batch)


def _from_the_foremost(batch: Batch) -> tuple[Ints, Ints]:
    """Give the gap between the foremost who stand on each side, and everyone's lag behind the foremost of his own."""
    state = batch.state
    lags = batch.by_fight(np.where(state.down == STANDING, state.lag, NEVER))
    first, second = (side.min(axis=1) for side in np.hsplit(lags, [batch.allies]))
    gap = np.minimum(state.gap + np.repeat(first + second, batch.size), batch.roster.ranges.moves)
    return gap, np.maximum(state.lag - batch.to_sides(first, second), 0)


def _shelter_stragglers(batch: Batch) -> None:
    """Keep those who have fallen behind out of reach. If nobody of their side is in the melee, it comes to them."""
    state, exposed = batch.state, _exposed(batch)
    someone_is_there = batch.to_sides(*batch.count_by_side(exposed & (state.lag == 0))) > 0
    state.lag[(state.gap == 0) & ~someone_is_there] = 0
    state.straggles = exposed & (state.lag > 0)
    state.sheltered = state.sheltered | state.straggles


def _take_up_weapons(batch: Batch, wants_shot: Bools) -> None:
    """Change the weapons of those who hold the wrong one. Everyone starts the fight with the right one in hand."""
    state, roster = batch.state, batch.roster
    changes = np.flatnonzero((wants_shot != state.holds_shot) & (state.down == STANDING))
    state.holds_shot = wants_shot
    if batch.round == 1:
        return
    who, to_shoot = state.who[changes], wants_shot[changes]
    state.busy[changes] = np.where(to_shoot, roster.draw_shot[who], roster.draw_melee[who])
    state.rounds_prepared[changes], state.unloaded[changes] = 0, to_shoot
    taken_up = np.where(to_shoot, roster.attacks.shot[who], roster.attacks.melee[who])
    is_seen = ~roster.is_innate[who] & ~roster.attacks.is_spell[taken_up]
    is_held = ~batch.can_move(changes)
    for happening, these in ((Happening.CHANGES_WEAPONS, ~is_held), (Happening.GROPES_FOR_A_WEAPON, is_held)):
        batch.note(happening, changes[is_seen & these], taken_up[is_seen & these])


def spend_shot(batch: Batch, shooter: Ints) -> Ints:
    """Count a shot by each of these. Return those who have now thrown their weapon or cast their last spell.

    They take up what they have left, which adds to what they are `busy` with.
    """
    state, roster = batch.state, batch.roster
    state.shots_left[shooter] -= 1
    spent: Ints = shooter[state.shots_left[shooter] == 0]
    leave_foe(batch, spent)
    state.who[spent] = who = roster.afterwards[state.who[spent]]
    state.doing[spent], state.holds_shot[spent] = WAITING, False
    state.busy[spent] += roster.draw_melee[who]
    standing = state.down[spent] == STANDING
    batch.note(Happening.RUNS_OUT, spent[standing], roster.attacks.melee[who[standing]])
    return spent


def close_in(batch: Batch, closing: Bools, is_free: Bools) -> None:
    """Move each side one move closer, if anyone who is `closing` on it `is_free` to.

    Those who are not free fall a round behind, and make that up in a round in which their side stands still.
    """
    state, moving = batch.state, closing & is_free
    before, state.gap = state.gap, np.maximum(state.gap - _sides_that_move(batch, moving), 0)
    side_moves = batch.to_sides(*batch.count_by_side(moving)) > 0
    falls_behind, catches_up = side_moves & ~is_free, ~side_moves & is_free & (state.lag > 0)
    state.lag[falls_behind] += 1
    state.lag[catches_up] -= 1
    if batch.chronicle is not None:
        _note_moves(batch, before, falls_behind, catches_up)


def _note_moves(batch: Batch, gap_before: Ints, falls_behind: Bools, catches_up: Bools) -> None:
    """Record where a round has left those who still stand. What is said of a whole fight goes to its first seat."""
    (gap, lag), goes_on = _from_the_foremost(batch), np.repeat(batch.going_on(), batch.size)
    for happening, holds in ((Happening.SIDES_CLOSE, gap < gap_before), (Happening.SIDES_PART, gap > gap_before)):
        first_seats = np.flatnonzero((holds & goes_on)[:: batch.size]) * batch.size
        batch.note(happening, first_seats, gap[first_seats])
    is_behind = falls_behind & (lag > 0) & (batch.state.down == STANDING)
    batch.note(Happening.FALLS_BEHIND, np.flatnonzero(is_behind & goes_on))
    batch.note(Happening.CATCHES_UP, np.flatnonzero(catches_up & goes_on))


def _sides_that_move(batch: Batch, moving: Bools) -> Ints:
    """Count, for each place, how many of its fight's two sides have someone moving."""
    first, second = batch.count_by_side(moving)
    return np.repeat(np.count_nonzero([first, second], axis=0), batch.size)
