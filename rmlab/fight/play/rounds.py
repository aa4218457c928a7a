"""Play a round in which fighters act by phase, and then by initiative."""

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Floats, Ints
from rmlab.core.rules.rmss.modifiers import DELIBERATE, SPEEDS
from rmlab.core.rules.stages import Stage
from rmlab.fight.play.batch import EVERYONE, Batch, Places
from rmlab.fight.play.chronicle import Happening
from rmlab.fight.play.dice import INITIATIVE_DICE, TIE, Keys, branch, die, draw
from rmlab.fight.play.facing import take_another_foe
from rmlab.fight.play.guards import guarded
from rmlab.fight.play.house_rules import add_to_traits, rule_dice
from rmlab.fight.play.situations import Turns, answer, situations_of
from rmlab.fight.play.stances import spend_shot
from rmlab.fight.play.state import FIGHTS, HESITATES, IS_BUSY, MELEE, NEVER, NOBODY, SHOOTING, STANDING
from rmlab.fight.play.striking import make_turns

# Fighters are ordered by one number. A phase or a tick outweighs any initiative, and any initiative outweighs a tie's draw.
PHASE_WEIGHT, TIE_WEIGHT = 1e6, 1e-3
# The surprised act so many phases later, which is after all the others.
_SURPRISE_PHASES = len(SPEEDS)
# One who has spent this percentage on loading or changing weapons has used his round, as if he had attacked.
_HALF_A_ROUND = 50


def play_round(batch: Batch, now: int) -> None:
    """Give everyone his turn. One who makes a second choice has another, among the deliberate actions."""
    state, roster = batch.state, batch.roster
    batch.renew_guards(EVERYONE)
    _plan_attacks(batch, now)
    note_who_is_held(batch, now)
    # A deed is done as the round starts, so a wound takes hold of the one who did it in the next.
    state.acted |= (state.action == IS_BUSY) & batch.able(EVERYONE, now)
    keys = branch(state.keys, now)
    initiative = _initiative(batch, keys, now) - state.surprised * _SURPRISE_PHASES * PHASE_WEIGHT
    # The lowest number in each fight has the next turn.
    turns = roster.attacks.speed[batch.first_attack(EVERYONE)] * PHASE_WEIGHT - initiative
    turns[~batch.able(EVERYONE, now) | (state.action != FIGHTS)] = np.inf
    while len(actor := _next_to_act(batch, turns)):
        turns[actor] = np.inf
        is_able = batch.able(actor, now)
        _note_lost_turns(batch, actor[~is_able], now)
        later = _take_turns(batch, actor[is_able], now, keys)
        turns[later] = DELIBERATE * PHASE_WEIGHT - initiative[later]
    note_who_is_held(batch, now, np.flatnonzero(state.action == HESITATES))


def _plan_attacks(batch: Batch, now: int) -> None:
    """Settle who is ready to attack in this round, and how much of it his attack will lack."""
    state, roster, who = batch.state, batch.roster, batch.state.who
    lacks = state.busy + roster.parries.more_guarding[who, state.parry]
    is_ready = ~batch.holds_back(EVERYONE) & (lacks <= roster.spare_in_melee[who])
    short_by = state.busy
    if roster.has_shot.any():
        shoots = state.doing == SHOOTING
        has_a_shot_ready = (state.rounds_prepared >= roster.prepare[who]) & (state.busy <= roster.spare_in_a_shot[who])
        is_ready = np.where(shoots, has_a_shot_ready, is_ready)
        # A shot loses nothing by loading that still leaves it all the activity that it can use.
        short_by = np.where(shoots & (state.busy + roster.shot_takes[who] <= 100), 0, state.busy)
    is_ready &= state.foe != NOBODY
    state.due, state.short_by = np.where(is_ready, now, NEVER), np.where(is_ready, short_by, 0)
    state.second_choice[:] = False


def _initiative(batch: Batch, keys: Keys, now: int) -> Floats:
    """Roll everyone's initiative, with a draw that breaks ties."""
    state, roster = batch.state, batch.roster
    rolled = sum(die(keys, each, 10) for each in INITIATIVE_DICE) + roster.qu[state.who]
    rolled = np.where(batch.slowed(EVERYONE), rolled - roster.rules.settings.wounds.initiative_penalty, rolled)
    if batch.scenarios.pipeline.acts_at(Stage.INITIATIVE) and state.foe.any():
        rolled = _under_house_rules(batch, rolled, now)
    return np.asarray(rolled + draw(keys, TIE) * TIE_WEIGHT)


def _under_house_rules(batch: Batch, rolled: Floats, now: int) -> Floats:
    """Apply the house rules to the initiative of all who have a foe."""
    actor, log = np.flatnonzero(batch.state.foe), batch.new_log()
    turns = Turns.of(batch, actor, now, branch(batch.state.keys[actor], now))
    situations = guarded(batch, turns, situations_of(batch, turns, batch.first_attack(actor)))
    dice = rule_dice(batch, actor, Stage.INITIATIVE) | {"initiative": rolled[actor]}

    def initiative(rows: Ints | slice) -> pl.DataFrame:
        return batch.scenarios.initiative(situations.take(rows), {name: each[rows] for name, each in dice.items()}, log)

    found, ruled = answer(batch, situations, initiative, "faces"), rolled.astype(np.float64)
    ruled[actor] = found["initiative"].to_numpy()
    to_traits = batch.scenarios.pipeline.to_traits(Stage.INITIATIVE)
    add_to_traits(batch, actor, turns.target, {column: found[column].to_numpy() for column in to_traits})
    batch.note_rules(Stage.INITIATIVE, actor, turns.target, log)
    return ruled


def _next_to_act(batch: Batch, turns: Floats) -> Ints:
    """Find the one whose turn is next, in each fight that has a turn left."""
    actor = np.arange(0, len(turns), batch.size) + batch.by_fight(turns).argmin(axis=1)
    return np.asarray(actor[turns[actor] < np.inf])


def _take_turns(batch: Batch, actor: Ints, now: int, keys: Keys) -> Ints:
    """Have these attack, or go on getting ready. Return those who wait to make a second choice."""
    state, roster = batch.state, batch.roster
    is_ready, shoots = (state.due[actor] == now) | state.second_choice[actor], state.doing[actor] == SHOOTING
    state.due[actor] = NEVER
    _get_ready(batch, actor[~is_ready & (state.foe[actor] != NOBODY)])
    later = _lose_foes(batch, actor[is_ready & ~batch.foe_stands(actor)])

    attacks = is_ready & batch.foe_stands(actor)
    attacker = actor[attacks]
    state.acted[attacker] = True
    make_turns(batch, Turns.of(batch, attacker, now, keys[attacker]), now)
    if roster.has_shot.any() or roster.may_disarm:
        _reload(batch, actor[attacks & shoots])
        state.acted[actor] |= state.busy[actor] >= _HALF_A_ROUND
        state.busy[actor] = np.maximum(state.busy[actor] - 100, 0)
    return later


def _get_ready(batch: Batch, actor: Ints) -> None:
    """Play the turns of these, who have a foe but no attack: a caster prepares, an archer loads, and others only parry."""
    if not len(actor):
        return
    actor = actor[batch.going_on()[actor // batch.size]]
    state, roster, who = batch.state, batch.roster, batch.state.who[actor]
    in_melee = state.doing[actor] == MELEE
    prepares = ~in_melee & (state.rounds_prepared[actor] < roster.prepare[who])
    caster = actor[prepares]
    state.rounds_prepared[caster] += 1
    state.acted[caster] = True
    batch.note(Happening.PREPARES, caster, state.rounds_prepared[caster])
    batch.note(Happening.LOADS, actor[~in_melee & ~prepares])
    batch.note(Happening.HOLDS_BACK, actor[in_melee & batch.holds_back(actor)])
    too_slow = actor[in_melee & ~batch.holds_back(actor)]
    batch.note(Happening.HAS_NO_TIME, too_slow, state.short_by[too_slow])


def _lose_foes(batch: Batch, actor: Ints) -> Ints:
    """Find new foes for these, whose own have fallen before they could strike. Return those who must wait for that.

    A react attack names no foe, so it goes to another at once. Any other is given up, with his parry, for a second choice.
    A shot is kept for the next round.
    """
    if not len(actor):
        return actor
    state = batch.state
    everyone, is_foe = batch.places_in_fight_of(actor)
    actor = actor[(is_foe & (state.down[everyone] == STANDING)).any(axis=1)]
    just_now = actor[~state.second_choice[actor]]
    batch.note(Happening.LOSES_HIS_FOE, just_now, batch.foe_of(just_now) % batch.size)
    actor = actor[state.doing[actor] == MELEE]
    reacts, has_waited = batch.roster.reacts[state.who[actor]], state.second_choice[actor]
    has_parried = state.parry_against[actor] != NOBODY
    batch.note(Happening.HAS_PARRIED, actor[~reacts & has_parried])

    chooses_again = has_waited & ~has_parried
    take_another_foe(batch, actor[reacts | chooses_again])
    state.parries[actor[chooses_again & batch.foe_stands(actor)]] = 0
    waits: Ints = actor[~reacts & ~has_waited & ~has_parried]
    state.second_choice[waits] = True
    return waits


def _reload(batch: Batch, shooter: Ints) -> None:
    """Count what the shot took of the round. Then he loads again, or takes up another weapon."""
    state, roster, who = batch.state, batch.roster, batch.state.who[shooter]
    state.busy[shooter] = np.minimum(state.busy[shooter] + roster.shot_takes[who], 100) + roster.reload[who]
    state.rounds_prepared[shooter] = 0
    spend_shot(batch, shooter)


def _note_lost_turns(batch: Batch, at: Ints, now: int) -> None:
    """Record why these have lost their turns, and who of them was drawing a weapon."""
    if batch.chronicle is None:
        return
    state = batch.state
    note_who_is_held(batch, now, at)
    was_drawing = (state.busy[at] > 0) & (state.doing[at] == MELEE) & (state.down[at] == STANDING)
    batch.note(Happening.IS_CAUGHT_DRAWING, at[was_drawing])


def note_who_is_held(batch: Batch, now: int, among: Places = EVERYONE) -> None:
    """Record who is unable to attack, and why: as the round starts, or `among` some whose turn has come."""
    if batch.chronicle is None:
        return
    state = batch.state
    at = np.arange(len(state.who))[among]
    would_fight = np.isin(state.action[at], [FIGHTS, HESITATES])
    at = at[(state.down[at] == STANDING) & would_fight & batch.going_on()[at // batch.size]]
    reasons = {
        Happening.IS_STUNNED_WITH_NO_PARRY: (state.stun_until > now) & (state.no_parry_until > now),
        Happening.IS_STUNNED: state.stun_until > now,
        Happening.RECOVERS: state.recovered_at > now,
        Happening.CANNOT_PARRY: state.no_parry_until > now,
        Happening.MUST_PARRY: state.must_parry_until > now,
        Happening.FINDS_NO_ROOM: (state.doing == MELEE) & (state.foe == NOBODY),
    }
    for happening, holds in reasons.items():
        batch.note(happening, at[holds[at]])
        at = at[~holds[at]]
