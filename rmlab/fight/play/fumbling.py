"""Apply what a fumble costs, by our model of the fumble table."""

import numpy as np

from rmlab.core.engine.arrays import Ints
from rmlab.core.engine.sample.wounds import own_wounds
from rmlab.core.rounding import HAIR
from rmlab.core.tables import criticals, fumbles
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.chronicle import Fumbled
from rmlab.fight.play.dice import FUMBLE, KeyedRoller, branch, die
from rmlab.fight.play.harm import check_hits, extend, wound
from rmlab.fight.play.situations import Turns
from rmlab.fight.play.state import BY_FUMBLE

_ROUNDS = [fumbles.LOST_ROUNDS, fumbles.STUN, fumbles.NO_PARRY]
# Each effect of a fumble that a critical can have too.
_AS_A_CRITICAL = {
    fumbles.HITS: criticals.HITS,
    fumbles.STUN: criticals.STUN,
    fumbles.NO_PARRY: criticals.NO_PARRY,
    fumbles.OUT: criticals.OUT,
}


def fumble(batch: Batch, turns: Turns, attack: Ints) -> None:
    """Roll on the fumble table for the actors of these turns, who have fumbled these attacks, and apply the results."""
    state, roster, actor = batch.state, batch.roster, turns.actor
    rolls = die(turns.keys, FUMBLE)
    results = _results(batch, actor, attack, rolls)

    effects = np.zeros((len(actor), len(criticals.EFFECTS)), dtype=np.int64)
    hurt, wounds = np.flatnonzero(results[:, fumbles.SEVERITY]), None
    if len(hurt):
        codes = roster.attacks.mildest_critical[attack[hurt]] + results[hurt, fumbles.SEVERITY] - 1
        roller = KeyedRoller(branch(turns.keys[hurt], FUMBLE))
        wounds = own_wounds(roster.guards[state.who[actor[hurt]]], codes, roller, roster.rules)
        effects[hurt[wounds.attack]] = wounds.sizes
    effects[:, list(_AS_A_CRITICAL.values())] += results[:, list(_AS_A_CRITICAL)]

    # Until all of it has passed he makes no attack, and has no better parry than he had declared.
    held = effects[:, [criticals.STUN, criticals.MUST_PARRY]].max(axis=1)
    start = turns.now + state.acted[actor]
    extend(batch, state.recovered_at, actor, start, np.maximum(results[:, fumbles.LOST_ROUNDS], held))
    wound(batch, actor, turns.now, effects.T, BY_FUMBLE)
    check_hits(batch, actor, BY_FUMBLE)
    if batch.chronicle is not None:
        batch.chronicle.append(Fumbled(batch.status(actor), rolls, results, wounds))


def _results(batch: Batch, actor: Ints, attack: Ints, rolls: Ints) -> Ints:
    """Look up a row of the fumble table for each, as it holds for him under these rules."""
    roster = batch.roster
    results: Ints = fumbles.fumble_results()[roster.attacks.fumble_kind[attack], rolls - 1]
    results[:, _ROUNDS] = np.floor(results[:, _ROUNDS] * roster.rules.settings.fight.fumble_rounds + 0.5 + HAIR)
    unstunned = roster.ignores_stun[batch.state.who[actor]]
    results[unstunned, fumbles.STUN] = 0
    results[unstunned, fumbles.NO_PARRY] = results[unstunned][:, [fumbles.NO_PARRY, fumbles.LOST_ROUNDS]].min(axis=1)
    return results
