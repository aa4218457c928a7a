"""Who acts when in a round: by phase, and then by initiative."""

import numpy as np

from rmlab.engine.arrays import Bools, Ints
from rmlab.fight.batch import EVERYONE, Batch
from rmlab.fight.chronicle import Happening
from rmlab.fight.facing import choose_foe
from rmlab.fight.random import INITIATIVE_DICE, TIE, Keys, branch, die, draw
from rmlab.fight.situations import Turns, ruled_initiative
from rmlab.fight.stances import spend_shot
from rmlab.fight.state import MELEE, NOBODY, SHOOTING, STANDING
from rmlab.fight.striking import shoot, swing

# Fighters are ordered by one number. A phase or a tick outweighs any initiative, and any initiative outweighs a tie's draw.
PHASE_WEIGHT, TIE_WEIGHT = 1e6, 1e-3


def play_round(batch: Batch, now: int) -> None:
    state = batch.state
    batch.declare(EVERYONE)
    keys = branch(state.keys, now)
    turn_order = _turn_order(batch, keys, now)
    # What each was busy with as his turn came, and whose foe had fallen by then.
    busy, lost_his_foe = state.busy.copy(), np.zeros(len(keys), dtype=bool)
    for actor in turn_order:
        note_who_is_held(batch, actor, now)
        actor = actor[batch.able(actor, now)]
        lost_his_foe[_melee_turn(batch, actor[state.doing[actor] == MELEE], now, keys)] = True
        if batch.roster.has_shot.any():
            _shooting_turn(batch, actor[state.doing[actor] == SHOOTING], now, keys)
            state.busy[actor] = np.maximum(state.busy[actor] - 100, 0)
    if batch.size > 2:
        _second_choices(batch, turn_order, lost_his_foe & ~batch.roster.has_a_parry[state.who], busy, now, keys)


def _turn_order(batch: Batch, keys: Keys, now: int) -> Ints:
    """A row for each turn of the round, with the place of the one who has it in each fight."""
    state, roster = batch.state, batch.roster
    rolled = sum(die(keys, each, 10) for each in INITIATIVE_DICE) + roster.qu[state.who]
    rolled = np.where(batch.slowed(EVERYONE), rolled - roster.rules.settings.wounds.initiative_penalty, rolled)
    initiative = ruled_initiative(batch, rolled, now) + draw(keys, TIE) * TIE_WEIGHT
    attack = np.where(state.doing == SHOOTING, roster.attacks.shot[state.who], roster.attacks.melee[state.who])
    seats = batch.by_fight(roster.attacks.speed[attack] * PHASE_WEIGHT - initiative).argsort(axis=1)
    return np.ascontiguousarray(seats.T + np.arange(len(seats)) * batch.size)


def _melee_turn(batch: Batch, actor: Ints, now: int, keys: Keys) -> Ints:
    """It gives those who would have attacked, had their foe not fallen."""
    state, roster, who = batch.state, batch.roster, batch.state.who[actor]
    has_foe = state.foe[actor] != NOBODY
    batch.note(Happening.HOLDS_BACK, actor[has_foe & roster.holds_back[who]])
    actor = actor[has_foe & ~roster.holds_back[who] & (state.busy[actor] <= roster.spare_in_melee[who])]
    foe_stands = _foe_stands(batch, actor)
    attacker, too_late = actor[foe_stands], actor[~foe_stands]
    batch.note(Happening.LOSES_HIS_FOE, too_late, (too_late + state.foe[too_late]) % batch.size)
    state.acted[attacker] = True
    swing(batch, Turns.of(batch, attacker, now, keys[attacker], busy=state.busy[attacker]), now)
    return np.asarray(too_late)


def _shooting_turn(batch: Batch, actor: Ints, now: int, keys: Keys) -> None:
    """A caster prepares or casts. An archer shoots if enough of the round is left after loading, and then loads again."""
    state, roster = batch.state, batch.roster
    prepares = state.rounds_prepared[actor] < roster.prepare[state.who[actor]]
    caster, actor = actor[prepares], actor[~prepares]
    state.rounds_prepared[caster] += 1
    state.acted[caster] = True
    batch.note(Happening.PREPARES, caster, state.rounds_prepared[caster])

    is_ready = state.busy[actor] <= roster.spare_in_a_shot[state.who[actor]]
    batch.note(Happening.LOADS, actor[~is_ready])
    shooter = actor[is_ready & _foe_stands(batch, actor)]
    if not len(shooter):
        return
    who, busy = state.who[shooter], state.busy[shooter]
    takes = np.minimum(roster.shot_takes[who], 100 - busy)
    state.acted[shooter], state.rounds_prepared[shooter] = True, 0
    hurried_by = np.where(takes < roster.shot_takes[who], busy, 0)
    shoot(batch, Turns.of(batch, shooter, now, keys[shooter], busy=hurried_by))
    state.busy[shooter] += takes + roster.reload[who]
    spend_shot(batch, shooter)


def _second_choices(batch: Batch, turn_order: Ints, may_choose: Bools, busy: Ints, now: int, keys: Keys) -> None:
    """Those whose foe fell too soon strike another, at a penalty."""
    state, penalty = batch.state, batch.roster.rules.settings.fight.second_choice
    # The first of them in each fight go together, then the second, and so on.
    chooses = may_choose[turn_order]
    counts = chooses.cumsum(axis=0)
    for number in range(1, counts[-1].max() + 1):
        actor = turn_order[chooses & (counts == number)]
        actor = actor[batch.able(actor, now)]
        choose_foe(batch, actor[~_foe_stands(batch, actor)])
        actor = actor[_foe_stands(batch, actor)]
        state.acted[actor] = True
        swing(batch, Turns.of(batch, actor, now, keys[actor], busy=busy[actor], modifier=-penalty), now)


def _foe_stands(batch: Batch, at: Ints) -> Bools:
    foe = batch.state.foe[at]
    return np.asarray((foe != NOBODY) & (batch.state.down[at + foe] == STANDING))


def note_who_is_held(batch: Batch, at: Ints, now: int) -> None:
    """Record why any of these cannot attack."""
    if batch.chronicle is None:
        return
    state = batch.state
    at = at[(state.down[at] == STANDING) & batch.going_on()[at // batch.size]]
    reasons = {
        Happening.IS_STUNNED: state.stun_until > now,
        Happening.RECOVERS: state.recovered_at > now,
        Happening.MUST_PARRY: state.must_parry_until > now,
        Happening.FINDS_NO_ROOM: (state.doing == MELEE) & (state.foe == NOBODY),
    }
    for happening, holds in reasons.items():
        batch.note(happening, at[holds[at]])
        at = at[~holds[at]]
