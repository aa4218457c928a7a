"""Apply what blows, fumbles, wounds and bleeding do to a fighter, until he falls or dies."""

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints, run_starts
from rmlab.core.engine.sample.attacks import Blows, RolledWounds, own_wounds
from rmlab.core.rounding import HAIR
from rmlab.core.tables import criticals, fumbles
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.chronicle import Fumbled, Happening
from rmlab.fight.play.dice import FUMBLE, KeyedRoller, branch, die
from rmlab.fight.play.facing import leave_foe
from rmlab.fight.play.situations import Turns
from rmlab.fight.play.state import ALREADY, BY_BLEEDING, BY_CRITICAL, BY_FUMBLE, BY_HITS, BY_STUN, STANDING, WAITING

_FUMBLED_ROUNDS = [fumbles.LOST_ROUNDS, fumbles.STUN, fumbles.NO_PARRY]
# Each effect of a fumble that a critical can have too.
_AS_A_CRITICAL = {
    fumbles.HITS: criticals.HITS,
    fumbles.STUN: criticals.STUN,
    fumbles.NO_PARRY: criticals.NO_PARRY,
    fumbles.OUT: criticals.OUT,
}


def suffer(batch: Batch, turns: Turns, blows: Blows) -> None:
    """Deal these blows to the targets of these turns."""
    state = batch.state
    by = turns.actor % batch.size
    state.armor_lost[turns.target] += blows.armor_damage
    state.hits[turns.target] += blows.hits
    if len(blows.wounds.attack):
        wounded, effects = _summed(blows.wounds)
        state.bonus[turns.actor[wounded]] += effects[criticals.BONUS]
        _wound(batch, turns.target[wounded], by[wounded], turns.now[wounded], effects)
    check_hits(batch, turns.target, by, BY_HITS)


def _summed(wounds: RolledWounds) -> tuple[Ints, Ints]:
    """Sum the criticals of each attack. Return the attacks that wounded, and a row of sums for each effect."""
    firsts = run_starts([wounds.attack])
    effects = np.add.reduceat(wounds.sizes, firsts).T
    effects[criticals.MUST_PARRY_PENALTY] = np.maximum.reduceat(wounds.sizes[:, criticals.MUST_PARRY_PENALTY], firsts)
    return wounds.attack[firsts], effects


def fumble(batch: Batch, turns: Turns, attack: Ints) -> None:
    """Roll on our model of the fumble table for the actors who have fumbled these attacks, and apply the results."""
    state, roster, actor = batch.state, batch.roster, turns.actor
    rolls = die(turns.keys, FUMBLE)
    results = _fumble_results(batch, actor, attack, rolls)

    effects = np.zeros((len(actor), len(criticals.EFFECTS)), dtype=np.int64)
    hurt, wounds = np.flatnonzero(results[:, fumbles.SEVERITY]), None
    if len(hurt):
        codes = roster.attacks.mildest_critical[attack[hurt]] + results[hurt, fumbles.SEVERITY] - 1
        keys = branch(turns.keys[hurt], FUMBLE)
        wounds = own_wounds(roster.guards[state.who[actor[hurt]]], codes, KeyedRoller(keys, keys), roster.rules)
        effects[hurt[wounds.attack]] = wounds.sizes
    effects[:, list(_AS_A_CRITICAL.values())] += results[:, list(_AS_A_CRITICAL)]

    # Until all of it has passed he makes no attack, and has no better parry than he had declared.
    held = effects[:, [criticals.STUN, criticals.MUST_PARRY]].max(axis=1)
    start = turns.now + state.acted[actor]
    _extend(batch, state.recovered_at, actor, start, np.maximum(results[:, fumbles.LOST_ROUNDS], held))
    _wound(batch, actor, actor % batch.size, turns.now, effects.T, BY_FUMBLE)
    check_hits(batch, actor, actor % batch.size, BY_FUMBLE)
    if batch.chronicle is not None:
        batch.chronicle.append(Fumbled(batch.status(actor), rolls, results, wounds))


def _fumble_results(batch: Batch, actor: Ints, attack: Ints, rolls: Ints) -> Ints:
    """Look up a row of the fumble table for each, as it holds for him under these rules."""
    roster = batch.roster
    results: Ints = fumbles.fumble_results()[roster.attacks.fumble_kind[attack], rolls - 1]
    results[:, _FUMBLED_ROUNDS] = np.floor(
        results[:, _FUMBLED_ROUNDS] * roster.rules.settings.fight.fumble_rounds + 0.5 + HAIR
    )
    unstunned = roster.ignores["stun"][batch.state.who[actor]]
    results[unstunned, fumbles.STUN] = 0
    results[unstunned, fumbles.NO_PARRY] = results[unstunned][:, [fumbles.NO_PARRY, fumbles.LOST_ROUNDS]].min(axis=1)
    return results


def _wound(batch: Batch, at: Ints, by: Ints, now: Ints, effects: Ints, cause: int | None = None) -> None:
    """Apply the effects of wounds, which were dealt `by` those in some seats.

    `effects` has a row for each effect. One who falls or dies does so by the `cause`, if one is given.
    """
    state = batch.state
    start, fresh = now + state.acted[at], at[~state.acted[at]]
    state.hits[at] += effects[criticals.HITS]
    state.later_bleed[at] += effects[criticals.BLEED]
    is_worst = effects[criticals.BLEED] > state.worst_bleed[at]
    state.worst_bleed[at[is_worst]], state.bled_by[at[is_worst]] = effects[criticals.BLEED][is_worst], by[is_worst]
    state.penalty[at] += effects[criticals.PENALTY]
    running = np.where(state.must_parry_until[at] > start, state.must_parry_penalty[at], 0)
    state.must_parry_penalty[at] = np.maximum(running, effects[criticals.MUST_PARRY_PENALTY])
    _extend(batch, state.stun_until, at, start, effects[criticals.STUN])
    _extend(batch, state.no_parry_until, at, start, effects[criticals.NO_PARRY])
    _extend(batch, state.must_parry_until, at, start, effects[criticals.MUST_PARRY])
    state.felt_penalty[fresh], state.felt_no_parry_until[fresh] = state.penalty[fresh], state.no_parry_until[fresh]

    _die(batch, at, by, effects[criticals.DEATH] > 0, cause or BY_CRITICAL)
    _put_out(batch, at[effects[criticals.OUT] > 0], cause or BY_CRITICAL)
    stunned = effects[criticals.STUN] > 0
    check_stun(batch, at[stunned], start[stunned], cause or BY_STUN)


def check_stun(batch: Batch, at: Ints, start: Ints | int, cause: int) -> None:
    """Undo the preparing of these, who have just been stunned, and fell those whose stun from `start` on is too much."""
    state = batch.state
    stun_pool = (state.stun_until[at] - start) / batch.roster.round
    _put_out(batch, at[stun_pool > batch.roster.stun_limit[state.who[at]]], cause)
    state.rounds_prepared[at] = 0


def _extend(batch: Batch, until: Ints, at: Ints, start: Ints, rounds: Ints) -> None:
    """Add rounds to one of the state's times, from `start` if it has run out by then."""
    until[at] = np.where(rounds > 0, np.maximum(until[at], start) + rounds * batch.roster.round, until[at])


def check_hits(batch: Batch, at: Ints, by: Ints, cause: int) -> None:
    """Fell those whose hits have reached their hit points. More than Constitution past those is dying."""
    hits, who = batch.state.hits[at], batch.state.who[at]
    _die(batch, at, by, hits > batch.roster.dying_past[who], cause)
    _fall(batch, at[hits >= batch.roster.hit_points[who]], cause)


def _die(batch: Batch, at: Ints, by: Ints, dies: Bools, cause: int) -> None:
    """Note the deaths of those who die now, and who has killed each."""
    state = batch.state
    if (dies := dies & ~state.dead[at]).any():
        at = at[dies]
        state.dead[at], state.died_of[at], state.killer[at] = True, cause, by[dies]


def _put_out(batch: Batch, at: Ints, cause: int) -> None:
    """Put these down for the rest of the fight."""
    batch.state.is_out[at] = True
    _fall(batch, at, cause)


def _fall(batch: Batch, at: Ints, cause: int) -> None:
    """Put down those of these who still stand. One who bleeds does so as his hits reach his hit points."""
    state = batch.state
    at = at[state.down[at] == STANDING]
    if len(at):
        leave_foe(batch, at)
        state.down[at], state.fell_at[at], state.doing[at] = cause, batch.step(), WAITING
        state.fell_with[at] = batch.roster.hit_points[state.who[at]] if cause == BY_BLEEDING else state.hits[at]


def bleed_a_round(batch: Batch, fights: Bools) -> None:
    """Bleed the wounds of earlier rounds in these fights, in the fallen too. From now on this round's bleed as well."""
    state = batch.state
    at = np.flatnonzero(state.later_bleed)
    at = at[fights[at // batch.size]]
    bleeding = at[(state.bleed[at] > 0) & ~state.dead[at]]
    _lose(batch, bleeding, state.bleed[bleeding], Happening.BLEEDS)
    state.bleed[at] = state.later_bleed[at]


def bleed_after_the_fight(batch: Batch, first_stands: Bools, second_stands: Bools) -> None:
    """Bleed the wounded until they are tended or dead.

    A side that is left standing tends its own wounded, and its foes if it pulled its punches. The rest bleed to death.
    """
    state, roster = batch.state, batch.roster
    pulled = (roster.attacks.pull[roster.attacks.melee[state.who]] > 0) & (state.down != ALREADY)
    first_pulled, second_pulled = batch.count_by_side(pulled)
    tended = batch.to_sides(
        first_stands | (second_stands & (second_pulled > 0)), second_stands | (first_stands & (first_pulled > 0))
    )
    bleeding = (state.bleed > 0) & ~state.dead
    bleed_until_tended(batch, np.flatnonzero(bleeding & tended), Happening.BLEEDS_UNTIL_TENDED)
    at = np.flatnonzero(bleeding & ~tended)
    _lose(batch, at, batch.rounds_to_bleed_out(at) * state.bleed[at], Happening.BLEEDS_UNTENDED)


def bleed_until_tended(batch: Batch, at: Ints, how: Happening) -> None:
    """Bleed these, whose fight is over, for the rounds that it takes to stop that."""
    state = batch.state
    rounds = np.minimum(batch.rounds_to_bleed_out(at), batch.roster.rules.settings.fight.tended_after)
    _lose(batch, at, rounds * state.bleed[at], how)
    state.bleed[at] = state.later_bleed[at] = 0


def _lose(batch: Batch, at: Ints, hits: Ints, how: Happening) -> None:
    batch.state.hits[at] += hits
    check_hits(batch, at, batch.state.bled_by[at], BY_BLEEDING)
    batch.note(how, at, hits)
