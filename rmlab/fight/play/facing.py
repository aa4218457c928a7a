"""Settle who attacks whom, and from where. docs/fight-rules.md gives these rules."""

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints, places_within, run_starts
from rmlab.core.rules.rmss.encounter import FLANK, FRONT, REAR
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.chronicle import Happening
from rmlab.fight.play.state import FLEES, MELEE, NOBODY, STANDING

_RULED_OUT = np.iinfo(np.int64).max


def drop_foes(batch: Batch) -> None:
    """Free those who are to choose a foe afresh at the start of a round.

    One does so if his foe is down, is out of reach or outruns him, if he goes for the weakest or the strongest and can move,
    if he is shooting at one who flees, or if he is attacked only by others than his foe.
    """
    state = batch.state
    at = np.flatnonzero(state.foe)
    foe = batch.foe_of(at)
    is_outrun = _outruns(batch, foe, at)
    batch.note(Happening.CANNOT_FOLLOW, at[is_outrun], foe[is_outrun] % batch.size)
    is_gone = (state.down[foe] != STANDING) | state.sheltered[foe] | (state.lag[foe] > 0) | is_outrun
    is_gone |= (state.doing[at] != MELEE) & (state.action[foe] == FLEES)
    leave_foe(batch, at[is_gone | (~batch.roster.takes_nearest[state.who[at]] & batch.can_move(at))])
    face_attackers(batch, np.flatnonzero(state.foe))


def face_attackers(batch: Batch, at: Ints) -> None:
    """Free those of these who are attacked in melee only by others than their foe."""
    at = at[(batch.state.foe[at] != NOBODY) & (batch.state.attackers[at] > 0)]
    leave_foe(batch, at[~_attacks(batch, batch.foe_of(at), at)])


def choose_foes(batch: Batch, choosers: Bools) -> None:
    """Have those of these who have no foe choose one, in the order of their fight."""
    state = batch.state
    waiting = batch.by_fight(choosers & (state.foe == NOBODY))
    fights = np.flatnonzero(sum(batch.count_by_side(waiting)))
    while len(fights):
        seat = np.where(waiting[fights], batch.by_fight(state.order)[fights], _RULED_OUT).argmin(axis=1)
        _turn_on(batch, _choose_foe(batch, fights * batch.size + seat))
        waiting[fights, seat] = False
        # One who has turned on an attacker has no more need to choose.
        waiting[fights] &= batch.by_fight(state.foe)[fights] == NOBODY
        fights = fights[waiting[fights].any(axis=1)]


def leave_foe(batch: Batch, at: Ints) -> None:
    state = batch.state
    at = at[state.foe[at] != NOBODY]
    foe, by_hand = batch.foe_of(at), state.doing[at] == MELEE
    np.subtract.at(state.attackers, foe[by_hand], 1)
    np.subtract.at(state.shooters, foe[~by_hand], 1)
    state.foe[at] = NOBODY


def take_another_foe(batch: Batch, chooser: Ints) -> None:
    """Give each of these a new foe during a round, if he can reach one. He has the first free place on that foe."""
    if not len(chooser):
        return
    state, encounter = batch.state, batch.roster.rules.settings.encounter
    chooser = _choose_foe(batch, chooser)
    foe = batch.foe_of(chooser)
    everyone, _ = batch.places_in_fight_of(chooser)
    friends = _attacks(batch, everyone, foe[:, None]) & (everyone != chooser[:, None])
    in_front, on_a_flank = ((friends & (state.position[everyone] == each)).sum(axis=1) for each in (FRONT, FLANK))
    gets_the_front = (in_front < encounter.in_front) | (batch.foe_of(foe) == chooser)
    state.position[chooser] = np.select([gets_the_front, on_a_flank < encounter.on_the_flanks], [FRONT, FLANK], REAR)
    state.placed_on[chooser], state.going_round[chooser] = state.foe[chooser], False


def _choose_foe(batch: Batch, chooser: Ints) -> Ints:
    """Give each of these, who are in different fights, a new foe. Return those who could reach one."""
    state = batch.state
    leave_foe(batch, chooser)
    everyone, is_foe = batch.places_in_fight_of(chooser)
    possible = is_foe & (state.down[everyone] == STANDING) & _within_reach(batch, chooser[:, None], everyone)
    # The order of the fight is below its size, so it decides only between equal preferences.
    ranking = _preference(batch, chooser[:, None], everyone) * batch.size + state.order[everyone]
    best = np.where(possible, ranking, _RULED_OUT).argmin(axis=1)
    found = np.flatnonzero(possible.any(axis=1))
    _take_on(batch, chooser[found], everyone[found, best[found]])
    return np.asarray(chooser[found])


def _turn_on(batch: Batch, chooser: Ints) -> None:
    """Turn the new foes of these on them, where such a foe has no attacker to face."""
    state, foe = batch.state, batch.foe_of(chooser)
    both_by_hand = (state.doing[chooser] == MELEE) & (state.doing[foe] == MELEE)
    would_turn = batch.roster.takes_nearest[state.who[foe]] & ~_attacks(batch, batch.foe_of(foe), foe)
    turns = both_by_hand & would_turn & _has_room(batch, chooser)
    leave_foe(batch, foe[turns])
    _take_on(batch, foe[turns], chooser[turns])


def _within_reach(batch: Batch, chooser: Ints, others: Ints) -> Bools:
    """Say whom each can reach. A shot reaches anyone who is not far behind, and one who is surrounded or held only his attackers."""
    state = batch.state
    gets_there = (_has_room(batch, chooser) & batch.can_move(chooser)) | _attacks(batch, others, chooser)
    is_open = ~state.sheltered[others] & _has_room(batch, others) & ~_outruns(batch, others, chooser)
    return np.asarray(np.where(state.doing[chooser] == MELEE, gets_there & is_open, state.lag[others] == 0))


def _outruns(batch: Batch, foe: Ints, attacker: Ints) -> Bools:
    """Say whether the one flees from a melee attack of the other's that cannot follow him."""
    state = batch.state
    stays = (state.doing[attacker] == MELEE) & ~batch.roster.follows[state.who[attacker]]
    return np.asarray(stays & (state.action[foe] == FLEES))


def _preference(batch: Batch, chooser: Ints, others: Ints) -> Ints:
    """Rank the others as each chooser's tactic would. The lowest number is the best choice."""
    state, roster, who = batch.state, batch.roster, batch.state.who[chooser]
    crowd = np.where(state.doing[chooser] == MELEE, _able_attackers(batch, others), state.shooters[others])
    # One who attacks him is nearer than any other, and one who is sheltered or fleeing further off.
    is_far = state.sheltered[others] | (state.action[others] == FLEES)
    nearness = np.where(_attacks(batch, others, chooser), -1, crowd + batch.size * is_far)
    hits_left = roster.hit_points[state.who[others]] - state.hits[others]
    return np.where(roster.takes_nearest[who], nearness, np.where(roster.takes_weakest[who], hits_left, -hits_left))


def foes_on(batch: Batch) -> Ints:
    """Count, for every place, those who attack him in melee and are not held for the whole round."""
    return _able_attackers(batch, batch.by_fight(np.arange(len(batch.state.who)))).ravel()


def _able_attackers(batch: Batch, everyone: Ints) -> Ints:
    """Count as `foes_on` does, in some fights. `everyone` has a row of places for each."""
    state, counts = batch.state, batch.state.attackers[everyone]
    fights, seats = np.nonzero((state.doing[everyone] == MELEE) & (state.foe[everyone] != NOBODY))
    attackers = everyone[fights, seats]
    is_held = ~batch.can_move(attackers)
    np.subtract.at(counts, (fights[is_held], batch.foe_of(attackers[is_held]) % batch.size), 1)
    return np.asarray(counts)


def in_melee(batch: Batch, at: Ints | slice) -> Bools:
    """Say whether they attack anyone in melee, or are attacked."""
    state = batch.state
    return np.asarray(((state.doing[at] == MELEE) & (state.foe[at] != NOBODY)) | (state.attackers[at] > 0))


def _has_room(batch: Batch, at: Ints) -> Bools:
    return np.asarray(batch.state.attackers[at] < batch.roster.rules.settings.encounter.reach)


def _attacks(batch: Batch, attacker: Ints, target: Ints) -> Bools:
    """Say whether the one attacks the other in melee."""
    return np.asarray(
        (batch.state.doing[attacker] == MELEE) & (batch.foe_of(attacker) == target) & (attacker != target)
    )


def _take_on(batch: Batch, attacker: Ints, foe: Ints) -> None:
    state = batch.state
    by_hand = state.doing[attacker] == MELEE
    state.foe[attacker], state.foe_since[attacker] = foe - attacker, batch.step()
    state.attackers[foe] += by_hand
    state.shooters[foe] += ~by_hand


def take_positions(batch: Batch) -> None:
    """Place the attackers around each fighter. They fill his places from the front, and those who circle from the rear."""
    state, encounter = batch.state, batch.roster.rules.settings.encounter
    attacks = (state.doing == MELEE) & (state.foe != NOBODY)
    circles = attacks & batch.roster.circles[state.who] & (state.attackers == 0)
    position = np.full(len(attacks), FRONT)

    at = np.flatnonzero(attacks & ~circles)
    at = at[state.attackers[batch.foe_of(at)] > encounter.in_front]
    is_faced = batch.foe_of(batch.foe_of(at)) == at
    position[at] = encounter.position(_ranks(batch, at, ~is_faced))
    if batch.roster.circles.any():
        _go_round(batch, np.flatnonzero(circles), position)
        state.placed_on = np.where(attacks, state.foe, NOBODY)
    state.position = position


def _go_round(batch: Batch, at: Ints, position: Ints) -> None:
    """Fill in the `position` of these who circle, and note who has come further round than he was."""
    state, encounter = batch.state, batch.roster.rules.settings.encounter
    had = np.where(state.placed_on[at] == state.foe[at], state.position[at], FRONT)
    rank = _ranks(batch, at, -had)
    holds_the_front = rank == state.attackers[batch.foe_of(at)] - 1
    position[at] = now = np.where(holds_the_front, FRONT, encounter.position(encounter.reach - 1 - rank))
    still_owes = state.going_round[at] & (now == had)
    state.going_round[:] = False
    state.going_round[at] = (now != FRONT) & ((now > had) | still_owes)


def _ranks(batch: Batch, attacker: Ints, precedence: Ints | Bools) -> Ints:
    """Number those of these who attack the same foe, from 0: the lowest `precedence` first, and then as they came."""
    foe = batch.foe_of(attacker)
    # The last of these keys counts most.
    in_order = np.lexsort((batch.state.foe_since[attacker], precedence, foe))
    ranks = np.empty_like(attacker)
    ranks[in_order] = places_within(np.diff(run_starts([foe[in_order]]), append=len(attacker)))
    return ranks
