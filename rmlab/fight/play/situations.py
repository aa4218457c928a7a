"""Work out how things stand at a blow: what the attacker has left, and how his target meets it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from rmlab.core.engine.arrays import Bools, Floats, Ints
from rmlab.core.engine.pipeline.prepared import fault_error
from rmlab.core.halving import first_bad_row
from rmlab.core.rules.rmss.encounter import FRONT
from rmlab.core.rules.stages import Fault, Stage
from rmlab.fight.fixed.attacks import ENGAGED
from rmlab.fight.fixed.scenarios import ALL_OUT, OPEN, TACTIC, Situations
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.dice import Keys
from rmlab.fight.play.state import NOBODY

T = TypeVar("T")


@dataclass(frozen=True)
class Turns:
    """Some fighters who attack, each in a different fight."""

    actor: Ints
    target: Ints
    now: Ints
    keys: Keys
    # The percentage of the round that went on other things, and any modifier that the turn has.
    busy: Ints
    modifier: Ints

    def take(self, rows: Ints | slice) -> "Turns":
        return Turns(*(getattr(self, part.name)[rows] for part in fields(self)))

    @classmethod
    def of(
        cls, batch: Batch, actor: Ints, now: Ints | int, keys: Keys, *, busy: Ints | int = 0, modifier: int = 0
    ) -> "Turns":
        """Each attacks his own foe."""
        times, activity, modifiers = (np.broadcast_to(each, len(actor)) for each in (now, busy, modifier))
        return cls(actor, batch.foe_of(actor), times, keys, activity, modifiers)


def situations_of(batch: Batch, turns: Turns, attack: Ints) -> tuple[Situations, Bools]:
    """Work out how things stand at an attack in each of these turns.

    Also return whether each blow spends a declared parry: the target uses one on the first attack that it can meet.
    """
    state, actor, target, now = batch.state, turns.actor, turns.target, turns.now
    is_shot = batch.roster.attacks.is_shot[attack]
    # What befalls a fighter who has already used his round starts with the next.
    fresh = ~state.acted[target]
    stunned, must_parry = fresh & (state.stun_until[target] > now), fresh & (state.must_parry_until[target] > now)
    position = np.where(is_shot, FRONT, state.position[actor])
    guard, spends_a_parry = _guard(batch, turns, attack, position, stunned | must_parry)
    situations = Situations(
        attack=attack,
        target=state.who[target],
        round=np.full(len(actor), batch.round),
        range=state.range[actor],
        busy=turns.busy,
        modifier=turns.modifier + state.bonus[actor],
        own_hits_taken=state.hits[actor],
        own_wounds=state.felt_penalty[actor],
        own_exhaustion=state.exhaustion[actor],
        own_penalty=_penalty(batch, actor),
        target_penalty=_penalty(batch, target) + np.where(must_parry, state.must_parry_penalty[target], 0),
        parrying=~is_shot & (state.felt_no_parry_until[actor] <= now),
        position=position,
        at_the_centre=batch.roster.attacks.is_ball[attack] & (target == batch.foe_of(actor)),
        stunned=stunned,
        guard=guard,
        shield=_shield(batch, turns, attack, position),
        armor_lost=state.armor_lost[target],
    )
    return situations, spends_a_parry


def _penalty(batch: Batch, at: Ints) -> Ints:
    """Add up what wounds, lost hits and exhaustion together take off their OB."""
    state, roster, who = batch.state, batch.roster, batch.state.who[at]
    lost = np.minimum(state.hits[at], roster.hit_points[who])
    tired = roster.exhaustion_penalty[who, state.exhaustion[at]]
    return np.asarray(state.felt_penalty[at] + roster.lost_hits_penalty[who, lost] + tired)


def _guard(batch: Batch, turns: Turns, attack: Ints, position: Ints, held: Bools) -> tuple[Ints, Bools]:
    """Decide what each target sets against the attack, and whether that spends a declared parry.

    `held` is whether he is stunned or must parry.
    """
    state, roster, target = batch.state, batch.roster, turns.target
    foe = state.who[target]
    can_parry = roster.armed[foe] & ~roster.attacks.is_shot[attack] & (state.felt_no_parry_until[target] <= turns.now)
    # One who is getting over a fumble keeps only the parry that he had declared.
    can_only_parry = held & (state.recovered_at[target] <= turns.now)
    by_his_tactic = batch.foe_of(target) == turns.actor
    spends_a_parry = np.zeros(len(target), dtype=bool)
    if roster.timed:
        in_time = roster.parry_speed[foe] <= roster.attacks.speed[attack]
        spends_a_parry = can_parry & ~can_only_parry & (state.parries[target] > 0) & in_time & ~roster.foils[position]
        by_his_tactic = np.where(roster.declared[foe], spends_a_parry, by_his_tactic)
    all_out, by_his_tactic = can_only_parry & (position == FRONT), ~can_only_parry & by_his_tactic
    return np.select([can_parry & all_out, can_parry & by_his_tactic], [ALL_OUT, TACTIC], OPEN), spends_a_parry


def _shield(batch: Batch, turns: Turns, attack: Ints, position: Ints) -> Bools:
    """Say whether each target's shield, if he has one, meets the attack."""
    state, roster, target = batch.state, batch.roster, turns.target
    hand_is_free = (
        (state.range[target] == ENGAGED) | ~state.holds_shot[target] | roster.shield_at_range[state.who[target]]
    )
    could_meet = hand_is_free & ~roster.attacks.is_ball[attack] & ~roster.foils[position]
    if roster.timed:
        return np.asarray(could_meet & (state.blocks[target] > 0))
    against = state.shield_against[target]
    return np.asarray(could_meet & ((against == NOBODY) | (target + against == turns.actor)))


def ruled_initiative(batch: Batch, rolled: Floats, now: int) -> Floats:
    """Apply the house rules to everyone's initiative."""
    if not batch.scenarios.pipeline.acts_at(Stage.INITIATIVE):
        return rolled
    state = batch.state
    actor = np.flatnonzero(state.foe)
    if not len(actor):
        return rolled
    attack = batch.first_attack(actor)
    situations, _ = situations_of(batch, Turns.of(batch, actor, now, state.keys[actor]), attack)

    def initiative(rows: Ints | slice) -> Floats:
        return batch.scenarios.initiative(situations.take(rows), rolled[actor[rows]])

    ruled = rolled.astype(np.float64)
    ruled[actor] = answer(batch, situations, initiative, "faces")
    return ruled


def answer(batch: Batch, situations: Situations, work: Callable[[Ints | slice], T], verb: str) -> T:
    """Do some work on all of these blows. If a house rule has no answer for one, the error says which."""
    try:
        return work(slice(None))
    except Fault as fault:
        row, first = first_bad_row(work, len(situations.attack), fault, Fault)
        fighters, owner = batch.roster.fighters, batch.roster.attacks.owner
        attacker, target = fighters[owner[situations.attack[row]]].name, fighters[situations.target[row]].name
        raise fault_error(first, f" when {attacker} {verb} {target} in round {batch.round}") from None
