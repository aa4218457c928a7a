"""Play a round in which fighters act by phase, and then by initiative."""

from collections.abc import Iterator

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.fight.play.batch import EVERYONE, Batch
from rmlab.fight.play.chronicle import Happening
from rmlab.fight.play.dice import INITIATIVE_DICE, TIE, Keys, branch, die, draw
from rmlab.fight.play.facing import choose_foe
from rmlab.fight.play.situations import Turns, ruled_initiative
from rmlab.fight.play.stances import spend_shot
from rmlab.fight.play.state import MELEE, NOBODY, SHOOTING, STANDING
from rmlab.fight.play.striking import make_turns

# Fighters are ordered by one number. A phase or a tick outweighs any initiative, and any initiative outweighs a tie's draw.
PHASE_WEIGHT, TIE_WEIGHT = 1e6, 1e-3
# One who has spent this percentage on loading or changing weapons has used his round, as if he had attacked.
_HALF_A_ROUND = 50


def play_round(batch: Batch, now: int) -> None:
    """Give everyone his turn. Then those whose foe fell first, and who do not parry, may attack another at a penalty."""
    state, roster = batch.state, batch.roster
    batch.declare(EVERYONE)
    keys = branch(state.keys, now)
    turn_order = _turn_order(batch, keys, now)
    note_who_is_held(batch, now)
    # What each is busy with as the round starts, and whose foe falls before his turn.
    busy, lost_his_foe = state.busy.copy(), np.zeros(len(keys), dtype=bool)
    for actor in _in_turn(turn_order, batch.able(EVERYONE, now)):
        actor = actor[batch.able(actor, now)]
        attacker, too_late = _ready_in_melee(batch, actor[state.doing[actor] == MELEE])
        lost_his_foe[too_late] = True
        if roster.has_shot.any():
            shooter = _ready_to_shoot(batch, actor[state.doing[actor] == SHOOTING])
            _attack(batch, np.concatenate([attacker, shooter]), busy, now, keys)
            _reload(batch, shooter)
            state.acted[actor] |= busy[actor] >= _HALF_A_ROUND
            state.busy[actor] = np.maximum(state.busy[actor] - 100, 0)
        else:
            _attack(batch, attacker, busy, now, keys)

    for actor in _in_turn(turn_order, lost_his_foe & ~roster.has_a_parry[state.who]):
        actor = actor[batch.able(actor, now)]
        choose_foe(batch, actor[~batch.foe_stands(actor)])
        _attack(batch, actor[batch.foe_stands(actor)], busy, now, keys, -roster.rules.settings.fight.second_choice)


def _in_turn(turn_order: Ints, acts: Bools) -> Iterator[Ints]:
    """Yield the first in each fight of those who act, then the second, and so on."""
    acting = acts[turn_order]
    counts = acting.cumsum(axis=0, dtype=np.int8)
    for number in range(1, counts[-1].max() + 1):
        yield turn_order[acting & (counts == number)]


def _turn_order(batch: Batch, keys: Keys, now: int) -> Ints:
    """Roll initiative. Return a row for each turn of the round, with the place of the one who has it in each fight."""
    state, roster = batch.state, batch.roster
    rolled = sum(die(keys, each, 10) for each in INITIATIVE_DICE) + roster.qu[state.who]
    rolled = np.where(batch.slowed(EVERYONE), rolled - roster.rules.settings.wounds.initiative_penalty, rolled)
    initiative = ruled_initiative(batch, rolled, now) + draw(keys, TIE) * TIE_WEIGHT
    attack = batch.first_attack(EVERYONE)
    seats = batch.by_fight(roster.attacks.speed[attack] * PHASE_WEIGHT - initiative).argsort(axis=1)
    return np.ascontiguousarray(seats.T + np.arange(len(seats)) * batch.size)


def _ready_in_melee(batch: Batch, actor: Ints) -> tuple[Ints, Ints]:
    """Pick those of these who attack now, and those who would have, had their foe not fallen."""
    state, roster, who = batch.state, batch.roster, batch.state.who[actor]
    has_foe = state.foe[actor] != NOBODY
    batch.note(Happening.HOLDS_BACK, actor[has_foe & roster.holds_back[who]])
    actor = actor[has_foe & ~roster.holds_back[who] & (state.busy[actor] <= roster.spare_in_melee[who])]
    foe_stands = batch.foe_stands(actor)
    too_late = actor[~foe_stands]
    batch.note(Happening.LOSES_HIS_FOE, too_late, batch.foe_of(too_late) % batch.size)
    return actor[foe_stands], too_late


def _ready_to_shoot(batch: Batch, actor: Ints) -> Ints:
    """Pick those of these who shoot now. A caster may still have to prepare, and an archer to load."""
    state, roster = batch.state, batch.roster
    prepares = state.rounds_prepared[actor] < roster.prepare[state.who[actor]]
    caster, actor = actor[prepares], actor[~prepares]
    state.rounds_prepared[caster] += 1
    state.acted[caster] = True
    batch.note(Happening.PREPARES, caster, state.rounds_prepared[caster])

    is_loaded = state.busy[actor] <= roster.spare_in_a_shot[state.who[actor]]
    batch.note(Happening.LOADS, actor[~is_loaded])
    return np.asarray(actor[is_loaded & batch.foe_stands(actor)])


def _attack(batch: Batch, actor: Ints, busy: Ints, now: int, keys: Keys, modifier: int = 0) -> None:
    """Have these attack their foes, with what is left of their round."""
    state = batch.state
    state.acted[actor] = True
    # A shot loses nothing by loading that still leaves it all the activity that it can use.
    unhurried = (state.doing[actor] == SHOOTING) & (busy[actor] + batch.roster.shot_takes[state.who[actor]] <= 100)
    short_by = np.where(unhurried, 0, busy[actor])
    make_turns(batch, Turns.of(batch, actor, now, keys[actor], busy=short_by, modifier=modifier), now)


def _reload(batch: Batch, shooter: Ints) -> None:
    """Count what the shot took of the round. Then he loads again, or takes up another weapon."""
    state, roster, who = batch.state, batch.roster, batch.state.who[shooter]
    state.busy[shooter] = np.minimum(state.busy[shooter] + roster.shot_takes[who], 100) + roster.reload[who]
    state.rounds_prepared[shooter] = 0
    spend_shot(batch, shooter)


def note_who_is_held(batch: Batch, now: int) -> None:
    """Record who starts the round unable to attack, and why."""
    if batch.chronicle is None:
        return
    state = batch.state
    at = np.flatnonzero(state.down == STANDING)
    reasons = {
        Happening.IS_STUNNED: state.stun_until > now,
        Happening.RECOVERS: state.recovered_at > now,
        Happening.MUST_PARRY: state.must_parry_until > now,
        Happening.FINDS_NO_ROOM: (state.doing == MELEE) & (state.foe == NOBODY),
    }
    for happening, holds in reasons.items():
        batch.note(happening, at[holds[at]])
        at = at[~holds[at]]
