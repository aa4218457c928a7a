"""What blows and wounds do to a fighter, until he falls or dies."""

import numpy as np

from rmlab.core.engine.arrays import Ints, run_starts
from rmlab.core.engine.sample.attacks import Blows
from rmlab.core.engine.sample.wounds import RolledWounds
from rmlab.core.tables.criticals import (
    BLEED,
    BONUS,
    DEATH,
    HITS,
    MUST_PARRY,
    MUST_PARRY_PENALTY,
    NO_PARRY,
    OUT,
    PENALTY,
    STUN,
)
from rmlab.fight.batch import Batch
from rmlab.fight.facing import leave_foe
from rmlab.fight.situations import Turns
from rmlab.fight.state import BY_CRITICAL, BY_HITS, BY_STUN, STANDING, WAITING


def suffer(batch: Batch, turns: Turns, blows: Blows) -> None:
    """The targets of these turns take these blows."""
    state = batch.state
    state.armor_lost[turns.target] += blows.armor_damage
    state.hits[turns.target] += blows.hits
    if len(blows.wounds.attack):
        wounded, effects = summed(blows.wounds)
        state.bonus[turns.actor[wounded]] += effects[BONUS]
        wound(batch, turns.target[wounded], turns.now[wounded], effects)
    check_hits(batch, turns.target, BY_HITS)


def summed(wounds: RolledWounds) -> tuple[Ints, Ints]:
    """The attacks that wounded, and a row for each effect with what all the criticals of each attack come to."""
    firsts = run_starts([wounds.attack])
    effects = np.add.reduceat(wounds.sizes, firsts).T
    effects[MUST_PARRY_PENALTY] = np.maximum.reduceat(wounds.sizes[:, MUST_PARRY_PENALTY], firsts)
    return wounds.attack[firsts], effects


def wound(batch: Batch, at: Ints, now: Ints, effects: Ints, cause: int | None = None) -> None:
    """`effects` has a row for each effect. One who falls does so by the `cause`, if one is given."""
    state = batch.state
    start, fresh = now + state.acted[at], at[~state.acted[at]]
    state.hits[at] += effects[HITS]
    state.later_bleed[at] += effects[BLEED]
    state.penalty[at] += effects[PENALTY]
    running = np.where(state.must_parry_until[at] > start, state.must_parry_penalty[at], 0)
    state.must_parry_penalty[at] = np.maximum(running, effects[MUST_PARRY_PENALTY])
    extend(batch, state.stun_until, at, start, effects[STUN])
    extend(batch, state.no_parry_until, at, start, effects[NO_PARRY])
    extend(batch, state.must_parry_until, at, start, effects[MUST_PARRY])
    state.felt_penalty[fresh], state.felt_no_parry_until[fresh] = state.penalty[fresh], state.no_parry_until[fresh]

    state.dead[at] |= effects[DEATH] > 0
    fall(batch, at[effects[OUT] > 0], cause or BY_CRITICAL)
    stunned = effects[STUN] > 0
    stun_pool = (state.stun_until[at] - start) / batch.roster.round
    fall(batch, at[stunned & (stun_pool > batch.roster.stun_limit[state.who[at]])], cause or BY_STUN)
    state.rounds_prepared[at[stunned]] = 0


def extend(batch: Batch, until: Ints, at: Ints, start: Ints, rounds: Ints) -> None:
    """Add rounds to one of the state's times, from `start` if it has run out by then."""
    until[at] = np.where(rounds > 0, np.maximum(until[at], start) + rounds * batch.roster.round, until[at])


def check_hits(batch: Batch, at: Ints, cause: int) -> None:
    """Hits equal to hit points are unconsciousness, and more than Constitution past them is dying."""
    state = batch.state
    at = at[state.hits[at] >= batch.roster.hit_points[state.who[at]]]
    state.dead[at] |= state.hits[at] > batch.roster.dying_past[state.who[at]]
    fall(batch, at, cause)


def fall(batch: Batch, at: Ints, cause: int) -> None:
    state = batch.state
    at = at[state.down[at] == STANDING]
    if len(at):
        leave_foe(batch, at)
        state.down[at], state.fell_at[at], state.doing[at] = cause, batch.step(), WAITING
