"""Who attacks whom, and from where. docs/fight-rules.md gives these rules, which are ours."""

import numpy as np

from rmlab.engine.arrays import Bools, Ints, places_within, run_starts
from rmlab.fight.batch import Batch
from rmlab.fight.state import MELEE, NOBODY, STANDING, WAITING
from rmlab.rules.encounter import FRONT

_RULED_OUT = np.iinfo(np.int64).max


def face_foes(batch: Batch) -> None:
    """At the start of a round, everyone keeps or chooses his foe, and takes his position."""
    state = batch.state
    at = np.flatnonzero(state.foe)
    foe = at + state.foe[at]
    is_gone = (state.down[foe] != STANDING) | state.sheltered[foe]
    leave_foe(batch, at[is_gone | ~batch.roster.takes_nearest[state.who[at]]])

    at = np.flatnonzero((state.foe != NOBODY) & (state.attackers > 0))
    leave_foe(batch, at[~_is_attacked_by_his_foe(batch, at)])

    waiting = batch.by_fight((state.foe == NOBODY) & (state.doing != WAITING))
    fights = np.unique(np.flatnonzero(waiting) // batch.size)
    while len(fights):
        seat = np.where(waiting[fights], batch.by_fight(state.order)[fights], _RULED_OUT).argmin(axis=1)
        choose_foe(batch, fights * batch.size + seat)
        waiting[fights, seat] = False
        waiting[fights] &= batch.by_fight(state.foe)[fights] == NOBODY
        fights = fights[waiting[fights].any(axis=1)]
    _take_positions(batch)


def leave_foe(batch: Batch, at: Ints) -> None:
    state = batch.state
    at = at[state.foe[at] != NOBODY]
    foe, in_melee = at + state.foe[at], state.doing[at] == MELEE
    np.subtract.at(state.attackers, foe[in_melee], 1)
    np.subtract.at(state.shooters, foe[~in_melee], 1)
    state.foe[at] = NOBODY


def choose_foe(batch: Batch, chooser: Ints) -> None:
    """Each of these, who are in different fights, takes a new foe if he can reach one."""
    state, roster = batch.state, batch.roster
    leave_foe(batch, chooser)
    everyone, is_foe = batch.places_in_fight_of(chooser)
    in_melee = (state.doing[chooser] == MELEE)[:, None]
    within_reach = ~state.sheltered[everyone] & _has_room(batch, everyone)
    possible = is_foe & (state.down[everyone] == STANDING) & (within_reach | ~in_melee)

    # The lowest number is the best choice. For a shooter, one who is sheltered is further off than any other.
    attacks_him = (state.doing[everyone] == MELEE) & (everyone + state.foe[everyone] == chooser[:, None])
    crowd = np.where(in_melee, state.attackers[everyone], state.shooters[everyone])
    nearness = np.where(attacks_him, -1, np.where(state.sheltered[everyone], crowd + batch.size, crowd))
    hits_left, who = roster.hit_points[state.who[everyone]] - state.hits[everyone], state.who[chooser, None]
    by_hits = np.where(roster.takes_weakest[who], hits_left, -hits_left)
    preference = np.where(roster.takes_nearest[who], nearness, by_hits)
    with_ties_broken = np.where(possible, preference * batch.size + state.order[everyone], _RULED_OUT)

    found = np.flatnonzero(possible.any(axis=1))
    chooser, foe = chooser[found], everyone[found, with_ties_broken[found].argmin(axis=1)]
    _attack(batch, chooser, foe)

    in_melee = (state.doing[chooser] == MELEE) & (state.doing[foe] == MELEE)
    would_turn = roster.takes_nearest[state.who[foe]] & ~_is_attacked_by_his_foe(batch, foe)
    turns = in_melee & would_turn & _has_room(batch, chooser)
    leave_foe(batch, foe[turns])
    _attack(batch, foe[turns], chooser[turns])
    state.position[chooser[turns]] = FRONT


def in_melee(batch: Batch, at: Ints | slice) -> Bools:
    """Whether they attack anyone in melee, or are attacked."""
    state = batch.state
    return np.asarray(((state.doing[at] == MELEE) & (state.foe[at] != NOBODY)) | (state.attackers[at] > 0))


def _has_room(batch: Batch, at: Ints) -> Bools:
    return np.asarray(batch.state.attackers[at] < batch.roster.rules.settings.encounter.reach)


def _is_attacked_by_his_foe(batch: Batch, at: Ints) -> Bools:
    state = batch.state
    foe = at + state.foe[at]
    return np.asarray((foe != at) & (state.doing[foe] == MELEE) & (foe + state.foe[foe] == at))


def _attack(batch: Batch, attacker: Ints, foe: Ints) -> None:
    """He takes the next position, until the next round settles them all."""
    state = batch.state
    in_melee, is_faced = state.doing[attacker] == MELEE, foe + state.foe[foe] == attacker
    position = batch.roster.rules.settings.encounter.position(state.attackers[foe])
    state.position[attacker] = np.where(in_melee & ~is_faced, position, FRONT)
    state.foe[attacker], state.foe_since[attacker] = foe - attacker, batch.step()
    state.attackers[foe] += in_melee
    state.shooters[foe] += ~in_melee


def _take_positions(batch: Batch) -> None:
    """The attacker that he faces is in front, and the others follow as they came. His shield meets the one in front."""
    state = batch.state
    attacker = np.flatnonzero((state.doing == MELEE) & (state.foe != NOBODY))
    state.position[attacker] = FRONT
    crowd = attacker[state.attackers[attacker + state.foe[attacker]] > 1]
    foe = crowd + state.foe[crowd]
    in_order = np.lexsort((state.foe_since[crowd], foe + state.foe[foe] != crowd, foe))
    before = places_within(np.diff(run_starts([foe[in_order]]), append=len(crowd)))
    state.position[crowd[in_order]] = batch.roster.rules.settings.encounter.position(before)

    front = attacker[state.position[attacker] == FRONT]
    state.shield_against[:] = NOBODY
    state.shield_against[front + state.foe[front]] = -state.foe[front]
