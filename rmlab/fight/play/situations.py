"""Work out how things stand at a blow: what the attacker has left, and the state of his target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.pipeline.prepared import fault_error
from rmlab.core.halving import first_bad_row
from rmlab.core.rules.rmss.encounter import FRONT
from rmlab.core.rules.stages import Fault
from rmlab.fight.fixed.attacks import ENGAGED
from rmlab.fight.fixed.scenarios import OPEN, Situations
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.dice import Keys
from rmlab.fight.play.facing import in_melee
from rmlab.fight.play.house_rules import facts_for_rules

T = TypeVar("T")


@dataclass(frozen=True)
class Turns:
    """Some fighters who attack, each in a different fight."""

    actor: Ints
    target: Ints
    now: Ints
    keys: Keys
    # What all the attacks of the turn have.
    modifier: Ints

    def take(self, rows: Ints | slice) -> "Turns":
        return Turns(*[part[rows] for part in vars(self).values()])

    @classmethod
    def of(cls, batch: Batch, actor: Ints, now: Ints | int, keys: Keys) -> "Turns":
        """Make the turns in which each attacks his own foe."""
        state, settings = batch.state, batch.roster.rules.settings
        penalty = (
            state.second_choice[actor] * settings.fight.second_choice
            + state.going_round[actor] * settings.encounter.going_round
        )
        return cls(actor, batch.foe_of(actor), np.full(len(actor), now), keys, -penalty)


def situations_of(batch: Batch, turns: Turns, attack: Ints) -> Situations:
    """Work out how things stand at an attack in each of these turns, before its target sets a shield or a parry against it."""
    state, actor, target, now = batch.state, turns.actor, turns.target, turns.now
    may_parry = (state.felt_no_parry_until[actor] <= now) & ~state.second_choice[actor]
    must_parry = is_felt(batch, state.must_parry_until, turns)
    into_melee = batch.roster.attacks.is_shot[attack] & (state.range[actor] != ENGAGED) & in_melee(batch, target)
    return Situations(
        attack=attack,
        target=state.who[target],
        round=np.full(len(actor), batch.round),
        range=state.range[actor],
        busy=state.short_by[actor],
        second_choice=state.second_choice[actor],
        into_melee=into_melee,
        modifier=turns.modifier + state.bonus[actor] - into_melee * batch.roster.rules.settings.fight.into_melee,
        own_hits_taken=state.hits[actor],
        own_wounds=state.felt_penalty[actor],
        own_exhaustion=state.exhaustion[actor],
        own_penalty=_penalty(batch, actor),
        target_penalty=_penalty(batch, target) + np.where(must_parry, state.must_parry_penalty[target], 0),
        own_parry=state.parry[actor],
        parrying=batch.roster.is_lowered_by_parry[attack] & may_parry,
        position=np.where(batch.roster.attacks.is_in_melee[attack], state.position[actor], FRONT),
        at_the_centre=batch.roster.attacks.is_ball[attack] & (target == batch.foe_of(actor)),
        parry=state.parry[target],
        surprised=state.surprised[target],
        stunned=is_felt(batch, state.stun_until, turns),
        guard=np.full(len(actor), OPEN),
        shield=np.zeros(len(actor), dtype=bool),
        armor_lost=state.armor_lost[target],
        for_rules=facts_for_rules(batch, actor, target, now, turns.keys),
    )


def is_felt(batch: Batch, until: Ints, turns: Turns) -> Bools:
    """Say whether an effect holds each target now. What befalls one who has already used his round starts with the next."""
    return np.asarray(~batch.state.acted[turns.target] & (until[turns.target] > turns.now))


def _penalty(batch: Batch, at: Ints) -> Ints:
    """Add up what wounds, lost hits and exhaustion together take off their OB."""
    state, roster, who = batch.state, batch.roster, batch.state.who[at]
    lost = np.minimum(state.hits[at], roster.hit_points[who])
    tired = roster.exhaustion_penalty[who, state.exhaustion[at]]
    return np.asarray(state.felt_penalty[at] + roster.lost_hits_penalty[who, lost] + tired)


def answer(batch: Batch, situations: Situations, work: Callable[[Ints | slice], T], verb: str) -> T:
    """Do some work on all of these blows. If a house rule has no answer for one, the error says which."""
    try:
        return work(slice(None))
    except Fault as fault:
        row, first = first_bad_row(work, len(situations.attack), fault, Fault)
        fighters, owner = batch.roster.fighters, batch.roster.attacks.owner
        attacker, target = fighters[owner[situations.attack[row]]].name, fighters[situations.target[row]].name
        raise fault_error(first, f" when {attacker} {verb} {target} in round {batch.round}") from None
