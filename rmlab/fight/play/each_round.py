"""Run the house rules that act on each fighter at the start of a round."""

from collections.abc import Callable

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Floats, Ints
from rmlab.core.engine.pipeline.prepared import fault_error
from rmlab.core.engine.pipeline.runner import LogEntry
from rmlab.core.halving import first_bad_row
from rmlab.core.house.changes import TENDS
from rmlab.core.house.own_names import PATIENT
from rmlab.core.rules.stages import Fault, Stage
from rmlab.fight.fixed.attacks import NO_ATTACK
from rmlab.fight.fixed.parries import parry_with
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.harm import check_hits, check_stun
from rmlab.fight.play.house_rules import rounds_left, rule_dice
from rmlab.fight.play.patients import Ward
from rmlab.fight.play.round_facts import RoundFacts
from rmlab.fight.play.state import BY_RULE, FIGHTS, STANDING, WAITING

# For each column that the rules set, its values before they ran and after.
_Changes = dict[str, tuple[np.ndarray, np.ndarray]]


def run_each_round(batch: Batch, now: int, engaged: Bools) -> None:
    """Let the rules take their turns at everyone who is standing, and apply what comes of that.

    All read the fight as the round found it. What they do for a patient is added to what he has done for himself.
    """
    at, facts = np.flatnonzero(batch.state.down == STANDING), RoundFacts(batch, now, engaged)
    patients, changes = _with_patients(batch, facts, at)
    if (log := batch.new_log()) is not None:
        _run(batch, facts, at, patients, log)

    for name, (old, new) in sorted(changes.items(), key=lambda each: each[0].startswith(PATIENT)):
        changed = np.flatnonzero(new != old)
        if name.startswith(PATIENT):
            _tend(batch, facts, name.removeprefix(PATIENT), patients[changed], (new - old)[changed], now)
        elif name in _SETTERS:
            _SETTERS[name](batch, at[changed], new[changed], now)
        elif name != TENDS:
            batch.state.traits[at[changed], batch.roster.traits.place_of(name)] = new[changed]
    batch.note_rules(Stage.ROUND, at, patients, log)


def _with_patients(batch: Batch, facts: RoundFacts, at: Ints) -> tuple[Ints, _Changes]:
    """Run the rules on these, and return each one's patient and what the rules have changed.

    They are run on all at once, again on those whose patient someone else has tended first, and last on the `tended`.
    """
    if not any(name.startswith(PATIENT) for name in batch.scenarios.pipeline.reads(Stage.ROUND)):
        return at, _run(batch, facts, at, at)
    ward, rows = Ward(batch, facts.foes_on), np.arange(len(at))
    patients = ward.patients_of(at)
    changes = _run(batch, facts, at, patients)

    def run_again(rows: Ints) -> None:
        for name, (old, new) in _run(batch, facts, at[rows], patients[rows]).items():
            changes[name][0][rows], changes[name][1][rows] = old, new

    if TENDS not in changes:
        return patients, changes
    while len(rows := rows[ward.admit(at[rows], patients[rows], changes[TENDS][1][rows])]):
        patients[rows] = ward.patients_of(at[rows])
        run_again(rows)
    tends = changes[TENDS][1] > 0
    if len(rows := np.flatnonzero(np.isin(at, patients[tends]) & ~tends)):
        facts.tended[at[rows]] = True
        run_again(rows)
    return patients, changes


def _run(batch: Batch, facts: RoundFacts, at: Ints, patients: Ints, log: list[LogEntry] | None = None) -> _Changes:
    """Run the rules on these, with these patients. If a rule has no answer for one, the error says for whom."""
    pipeline, dice = batch.scenarios.pipeline, rule_dice(batch, at, Stage.ROUND)
    before = pl.DataFrame({**dice, **facts.columns(pipeline.reads(Stage.ROUND) - dice.keys(), at, patients)})

    # A rule's own columns, which have dots in their names, are only for a replay.
    wanted = sorted(name for name in pipeline.sets(Stage.ROUND) if "." not in name)

    def run(rows: Ints | slice, log: list[LogEntry] | None = None) -> pl.DataFrame:
        return pipeline.run([Stage.ROUND], before[rows], wanted, log)

    try:
        after = run(slice(None), log)
    except Fault as fault:
        row, first = first_bad_row(run, len(at), fault, Fault)
        name = batch.roster.fighters[batch.state.who[at[row]]].name
        raise fault_error(first, f" for {name} in round {batch.round}") from None
    return {new.name: (_values(before[new.name]), _values(new)) for new in after}


def _values(column: pl.Series) -> np.ndarray:
    """Turn a column into an array of its own. A choice becomes its place."""
    return (column.to_physical() if column.dtype == pl.Enum else column).to_numpy(writable=True)


def _tend(batch: Batch, facts: RoundFacts, name: str, patients: Ints, added: Ints, now: int) -> None:
    """Add to the hits, the bleeding or the stun of some patients, unless it is one that they ignore."""
    if name in batch.roster.ignores:
        feels_it = ~batch.roster.ignores[name][batch.state.who[patients]]
        patients, added = patients[feels_it], added[feels_it]
    _SETTERS[name](batch, patients, np.maximum(facts.read(name, patients) + added, 0), now)


def _set_action(batch: Batch, at: Ints, action: Ints, now: int) -> None:
    """Set what they do in this round. One who does not fight loses the spell that he was preparing."""
    batch.state.action[at] = action
    batch.state.rounds_prepared[at[action != FIGHTS]] = 0


def _set_parry(batch: Batch, at: Ints, share: Floats, now: int) -> None:
    batch.state.parry[at] = parry_with(share)


def _set_rounds_left(batch: Batch, until: Ints, at: Ints, rounds: Ints, now: int) -> Ints:
    """Move one of the state's times by whole rounds, so that these have so many left. Return how many that adds."""
    added = rounds - rounds_left(batch, until[at], now)
    until[at] = np.maximum(np.maximum(until[at], now) + added * batch.roster.round, now)
    return added


def _set_hits(batch: Batch, at: Ints, hits: Ints, now: int) -> None:
    batch.state.hits[at] = hits
    check_hits(batch, at, at % batch.size, BY_RULE)


def _set_stun(batch: Batch, at: Ints, rounds: Ints, now: int) -> None:
    """Set their stun. Less of it cuts the rounds with no parry so as not to outlast it."""
    state, added = batch.state, _set_rounds_left(batch, batch.state.stun_until, at, rounds, now)
    eased = at[added < 0]
    state.no_parry_until[eased] = np.minimum(state.no_parry_until[eased], state.stun_until[eased])
    state.felt_no_parry_until[eased] = state.no_parry_until[eased]
    check_stun(batch, at[added > 0], now, BY_RULE)


def _set_forced_parry(batch: Batch, at: Ints, rounds: Ints, now: int) -> None:
    """Set their rounds of forced parry. One that starts now has no penalty."""
    state = batch.state
    state.must_parry_penalty[at[state.must_parry_until[at] <= now]] = 0
    _set_rounds_left(batch, state.must_parry_until, at, rounds, now)


def _set_bleeding(batch: Batch, at: Ints, bleed: Ints, now: int) -> None:
    """Set what they bleed from this round on. Bleeding that no foe has dealt is nobody's but his own."""
    state = batch.state
    state.bleed[at] = state.later_bleed[at] = bleed
    unwounded = at[state.worst_bleed[at] == 0]
    state.bled_by[unwounded] = unwounded % batch.size


def _set_penalty(batch: Batch, at: Ints, penalty: Ints, now: int) -> None:
    batch.state.penalty[at] = batch.state.felt_penalty[at] = penalty


def _set_disarmed(batch: Batch, at: Ints, disarmed: Ints, now: int) -> None:
    """Take their weapons away, or give them back. Those who then fight with another must first take it up."""
    state, roster, before = batch.state, batch.roster, batch.state.who[at]
    state.who[at] = before % roster.armed_count + disarmed * roster.armed_count
    weapons = roster.guards["parry_weapon"]
    is_another = (weapons.gather(before) != weapons.gather(state.who[at])).to_numpy()
    at = at[is_another | (state.holds_shot[at] & ~roster.has_shot[state.who[at]])]
    state.busy[at] = np.minimum(roster.draw_melee[state.who[at]], roster.rules.settings.activity.drop_and_draw)
    state.holds_shot[at], state.under_way[at], state.follow_up[at] = False, WAITING, NO_ATTACK


_SETTERS: dict[str, Callable[..., None]] = {
    "action": _set_action,
    "parry_share": _set_parry,
    "disarmed": _set_disarmed,
    "hits_taken": _set_hits,
    "stun": _set_stun,
    "must_parry": _set_forced_parry,
    "bleed": _set_bleeding,
    "penalty": _set_penalty,
}
