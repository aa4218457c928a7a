"""Make the attacks of one turn: a weapon or two, a creature's routine and what follows from it, or a ball."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.pipeline.runner import BONUSES, LogEntry
from rmlab.core.engine.sample.attacks import Blows, sample
from rmlab.fight.fixed.attacks import NO_ATTACK
from rmlab.fight.fixed.scenarios import Bonuses, Situations
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.chronicle import Happening, Struck
from rmlab.fight.play.dice import BALL, FOLLOW_UP, LATER_ATTACKS, ROUTINE, KeyedRoller, Keys, branch, draw
from rmlab.fight.play.facing import in_melee
from rmlab.fight.play.guards import guarded, spend_guards
from rmlab.fight.play.harm import fumble, suffer
from rmlab.fight.play.house_rules import add_to_traits
from rmlab.fight.play.situations import Turns, answer, situations_of
from rmlab.fight.play.state import SHOOTING, STANDING

# Each lap of breaking 150 has criticals to roll, so attacks with huge bonuses are rolled a part at a time.
_BONUS_AT_ONCE = 50_000_000
# What the chronicle keeps under its own name.
_KEPT_OF_THE_SITUATION = ("round", "attack", "position", "modifier")
_KEPT_OF_THE_BLOW = ("roll", "total", "fumble", "hit", "absorbed", "armor_die", "armor_needs", "hits", "armor_damage")


@dataclass(frozen=True)
class _Rolled:
    """Some of the blows that are struck together, with their bonuses and what came of them."""

    rows: slice
    bonuses: Bonuses
    blows: Blows


def make_turns(batch: Batch, turns: Turns, turn: Ints | int) -> None:
    """Make the attacks of these turns. `turn` counts each one's turns, so that a critical in one can decide the next."""
    state, attacks, actor = batch.state, batch.roster.attacks, turns.actor
    if not len(actor):
        return
    who, draws = state.who[actor], draw(turns.keys, ROUTINE)
    routine = attacks.routine(who, draws)
    if attacks.any_follow_later:
        is_due = (state.follow_up_turn[actor] == turn) & (state.follow_up_foe[actor] == state.foe[actor])
        routine = np.where(is_due & (state.follow_up[actor] != NO_ATTACK), state.follow_up[actor], routine)
        state.follow_up[actor] = NO_ATTACK
        state.follow_up_turn[actor], state.follow_up_foe[actor] = turn + 1, state.foe[actor]
    shoots = state.doing[actor] == SHOOTING
    shot = np.where(draws < batch.roster.shot_chance[who], attacks.shot[who], attacks.no_routine)
    routine = np.where(shoots, shot, routine)
    has_no_breath = attacks.routines[routine, 0] == NO_ATTACK
    batch.note(Happening.DRAWS_BREATH, actor[has_no_breath])
    bonus = state.bonus[actor]
    fumbled = _make_attacks(batch, turns, routine)
    state.going_round[actor[~has_no_breath]] = False
    burst = np.flatnonzero(shoots & attacks.is_ball[attacks.shot[who]] & ~fumbled)
    if len(burst):
        _catch_others(batch, replace(turns.take(burst), modifier=bonus[burst]), routine[burst])


def _make_attacks(batch: Batch, turns: Turns, routine: Ints) -> Bools:
    """Make a routine's attacks one after another, each with those that its critical brings on. Return who fumbled."""
    state, attacks = batch.state, batch.roster.attacks
    fumbled = np.zeros(len(routine), dtype=bool)
    for place, planned in enumerate(attacks.routines[routine].T):
        rows = np.flatnonzero((planned != NO_ATTACK) & ~fumbled & (state.down[turns.target] == STANDING))
        if not len(rows):
            break
        own, attack = turns.take(rows), planned[rows]
        if place:
            own = replace(own, keys=branch(own.keys, LATER_ATTACKS + place))
        fumbled[rows], critical = _strike(batch, own, attack)

        later = critical & (attacks.next_round[attack] != NO_ATTACK)
        state.follow_up[own.actor[later]] = attacks.next_round[attack[later]]
        at_once = np.flatnonzero(critical & (attacks.same_round[attack] != NO_ATTACK))
        if len(at_once):
            following = replace(own.take(at_once), keys=branch(own.keys[at_once], FOLLOW_UP))
            fumbled[rows[at_once]] = _make_attacks(batch, following, attacks.same_round[attack[at_once]])
    return fumbled


def _catch_others(batch: Batch, turns: Turns, ball: Ints) -> None:
    """Read the roll that was made for the target at a ball's centre again, for each other foe who is caught."""
    state = batch.state
    everyone, is_foe = batch.places_in_fight_of(turns.actor)
    others = is_foe & (state.down[everyone] == STANDING) & (everyone != turns.target[:, None])
    caught = others & ~in_melee(batch, everyone) & (state.lag[everyone] == 0)
    in_order = np.where(caught, state.order[everyone], batch.size).argsort(axis=1)
    for number, seat in enumerate(in_order.T[: batch.roster.rules.settings.encounter.ball_catches]):
        rows = np.flatnonzero(caught[np.arange(len(seat)), seat])
        if len(rows):
            own = turns.take(rows)
            victims = replace(own, target=everyone[rows, seat[rows]], keys=branch(own.keys, BALL, number))
            _strike(batch, victims, ball[rows], shared_roll=own.keys)


def _strike(batch: Batch, turns: Turns, attack: Ints, shared_roll: Keys | None = None) -> tuple[Bools, Bools]:
    """Make one attack by each. Return who fumbled, and who dealt a critical that is not Tiny.

    With `shared_roll`, the attack's dice are those of an earlier attack with these keys, whose fumble alone counts.
    """
    state = batch.state
    roll_keys, log = turns.keys if shared_roll is None else shared_roll, batch.new_log()
    situations = guarded(batch, turns, situations_of(batch, replace(turns, keys=roll_keys), attack))
    spend_guards(batch, turns, situations)
    if shared_roll is None:
        state.bonus[turns.actor] = 0
    else:
        situations = replace(situations, modifier=turns.modifier)

    def roll(rows: Ints | slice) -> list[_Rolled]:
        return _roll(batch, situations.take(rows), turns.keys[rows], roll_keys[rows], log)

    fumbled, critical = np.zeros(len(attack), dtype=bool), np.zeros(len(attack), dtype=bool)
    for rolled in answer(batch, situations, roll, "attacks"):
        own, wounds = turns.take(rolled.rows), rolled.blows.wounds
        suffer(batch, own, rolled.blows)
        before_the_die = {name: each for name, each in rolled.bonuses.items() if name not in BONUSES}
        add_to_traits(batch, own.actor, own.target, {**before_the_die, **rolled.blows.to_traits})
        if batch.chronicle is not None:
            as_they_stood = situations.take(rolled.rows)
            batch.chronicle.append(Struck(_listed(batch, own, as_they_stood, rolled), as_they_stood, wounds, log))
        fumbled[rolled.rows] = rolled.blows.fumble
        critical[rolled.rows.start + wounds.attack[~wounds.tiny]] = True
    if shared_roll is None and fumbled.any():
        fumble(batch, turns.take(np.flatnonzero(fumbled)), attack[fumbled])
    return fumbled, critical


def _roll(
    batch: Batch, situations: Situations, keys: Keys, roll_keys: Keys, log: list[LogEntry] | None
) -> list[_Rolled]:
    """Roll some blows through the core's sampler, on their own keys' dice."""
    bonuses, cases, case = batch.scenarios.prepared(situations, log)
    net, pull = bonuses["net"], batch.roster.attacks.pull[situations.attack]
    size = max(_BONUS_AT_ONCE // max(int(net.max()), 1), 1)
    rolled = []
    for rows in (slice(first, first + size) for first in range(0, len(net), size)):
        roller = KeyedRoller(keys[rows], roll_keys[rows])
        late = partial(batch.scenarios.late_columns, situations.take(rows))
        blows = sample(cases, case[rows], net[rows], pull[rows], roller, log, batch.scenarios.results, late)
        rolled.append(_Rolled(rows, {name: each[rows] for name, each in bonuses.items()}, blows))
    return rolled


def _listed(batch: Batch, turns: Turns, situations: Situations, rolled: _Rolled) -> pl.DataFrame:
    """Make the rows that the chronicle keeps of some blows."""
    state, target = batch.state, turns.target
    columns = {
        **{name: getattr(situations, name) for name in _KEPT_OF_THE_SITUATION},
        **{name: getattr(rolled.blows, name) for name in _KEPT_OF_THE_BLOW},
        "fight": state.fight[target],
        "time": turns.now,
        "attacker": turns.actor % batch.size,
        "target": target % batch.size,
        "feet": batch.scenarios.feet(situations),
        "going_round": state.going_round[turns.actor],
        "ob": rolled.bonuses["total_ob"],
        "db": rolled.bonuses["total_db"],
        "range_modifier": rolled.bonuses["range_modifier"],
        "taken": state.hits[target],
        "down": state.down[target],
        "dead": state.dead[target],
    }
    return pl.DataFrame(columns)
