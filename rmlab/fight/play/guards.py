"""Decide which blows a fighter's shield and parry meet. He keeps each for the worst of those that are still to come."""

from dataclasses import replace

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.rules.rmss.modifiers import DELIBERATE
from rmlab.fight.fixed.attacks import ENGAGED
from rmlab.fight.fixed.scenarios import ALL_OUT, OPEN, TACTIC, Situations
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.situations import Turns, answer, is_felt, situations_of
from rmlab.fight.play.state import MELEE


def guarded(batch: Batch, turns: Turns, blows: Situations) -> Situations:
    """Add to some blows the shields and the parries that their targets set against them."""
    state, target = batch.state, turns.target
    could_block, could_parry = _could_block(batch, turns, blows), _could_parry(batch, turns, blows)
    blocks, parries = could_block * state.blocks[target], could_parry * state.parries[target]
    has_a_choice = (blocks + parries > 0) & (state.attackers[target] + state.shooters[target] > 1)
    rows, others = _still_to_come(batch, turns, np.flatnonzero(has_a_choice))
    if len(rows):
        theirs = Turns.of(batch, others, turns.now[rows], state.keys[others])
        coming = situations_of(batch, theirs, batch.first_attack(others))
        is_worse = _whole_ob(batch, coming) > _whole_ob(batch, blows.take(rows))
        np.subtract.at(blocks, rows[is_worse & _could_block(batch, theirs, coming)], 1)
        np.subtract.at(parries, rows[is_worse & _could_parry(batch, theirs, coming)], 1)
    shield, parry = blocks > 0, parries > 0
    if not batch.roster.timed:
        # In RMSS each meets all the attacks of one foe.
        shield |= could_block & (target + state.shield_against[target] == turns.actor)
        parry |= could_parry & (target + state.parry_against[target] == turns.actor)
    guard = np.where(_can_only_parry(batch, turns), ALL_OUT, TACTIC)
    return replace(blows, shield=shield, guard=np.where(parry, guard, OPEN))


def spend_guards(batch: Batch, turns: Turns, blows: Situations) -> None:
    """Count the blocks and the parries that have met some blows."""
    state = batch.state
    for left, against, met in (
        (state.blocks, state.shield_against, blows.shield),
        (state.parries, state.parry_against, blows.guard != OPEN),
    ):
        target = turns.target[met]
        left[target], against[target] = np.maximum(left[target] - 1, 0), turns.actor[met] - target


def _could_block(batch: Batch, turns: Turns, blows: Situations) -> Bools:
    """Say whether each target's shield, if he has one, could meet the blow."""
    state, roster, target = batch.state, batch.roster, turns.target
    hand_is_free = (state.range[target] == ENGAGED) | ~state.holds_shot[target] | roster.shield_at_range[blows.target]
    return np.asarray(hand_is_free & ~roster.attacks.is_ball[blows.attack] & ~_is_foiled(batch, blows))


def _could_parry(batch: Batch, turns: Turns, blows: Situations) -> Bools:
    """Say whether each target's parry could meet the blow: the one that he has chosen, or that to which a wound forces him."""
    roster, target = batch.roster, turns.target
    is_able = roster.can_parry[blows.target] & (batch.state.felt_no_parry_until[target] <= turns.now)
    is_able &= (batch.state.doing[target] == MELEE) & (~blows.surprised | roster.rules.settings.fight.surprised_parry)
    could = is_able & ~roster.attacks.is_shot[blows.attack] & ~_is_foiled(batch, blows)
    by_his_tactic = roster.parries.has_one[blows.target, blows.parry]
    if roster.timed:
        speed = np.where(blows.second_choice, DELIBERATE, roster.attacks.speed[blows.attack])
        could &= roster.parry_speed[blows.target] <= speed
    else:
        by_his_tactic &= batch.foe_of(target) == turns.actor
    return np.asarray(could & (by_his_tactic | _can_only_parry(batch, turns)))


def _is_foiled(batch: Batch, blows: Situations) -> Bools:
    return np.asarray(batch.roster.foils[blows.position, blows.surprised.astype(np.int64)])


def _can_only_parry(batch: Batch, turns: Turns) -> Bools:
    """Say whether each target is stunned or must parry. One who is getting over a fumble keeps only his tactic's parry."""
    state = batch.state
    is_held = is_felt(batch, state.stun_until, turns) | is_felt(batch, state.must_parry_until, turns)
    return np.asarray(is_held & (state.recovered_at[turns.target] <= turns.now))


def _still_to_come(batch: Batch, turns: Turns, rows: Ints) -> tuple[Ints, Ints]:
    """Find who else will attack the targets of these rows before their guards are renewed. Return a row and a place for each."""
    if not len(rows):
        return rows, rows
    state, roster = batch.state, batch.roster
    everyone, is_foe = batch.places_in_fight_of(turns.target[rows])
    which, seat = np.nonzero(is_foe & (batch.foe_of(everyone) == turns.target[rows, None]))
    rows, others = rows[which], everyone[which, seat]

    due = state.due[others]
    is_in_time = due <= batch.round * roster.round
    if roster.timed:
        is_in_time &= due <= state.due[turns.target[rows]]
    only_parries = batch.holds_back(others) & (state.doing[others] == MELEE)
    comes = (others != turns.actor[rows]) & is_in_time & (batch.free_at(others) <= due) & ~only_parries
    return rows[comes], others[comes]


def _whole_ob(batch: Batch, blows: Situations) -> Ints:
    return answer(batch, blows, lambda rows: batch.scenarios.all_added(blows.take(rows)), "attacks")
