"""Bleeding, in a fight and after it."""

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.fight.batch import Batch
from rmlab.fight.chronicle import Happening
from rmlab.fight.harm import check_hits
from rmlab.fight.state import ALREADY, BY_BLEEDING


def bleed_a_round(batch: Batch, fights: Bools) -> None:
    """In these fights the wounds of earlier rounds bleed, in the fallen too. From now on this round's do as well."""
    state = batch.state
    at = np.flatnonzero(state.later_bleed)
    at = at[fights[at // batch.size]]
    bleeding = at[(state.bleed[at] > 0) & ~state.dead[at]]
    _lose(batch, bleeding, state.bleed[bleeding], Happening.BLEEDS)
    state.bleed[at] = state.later_bleed[at]


def bleed_after_the_fight(batch: Batch, first_stands: Bools, second_stands: Bools) -> None:
    """A side that is left standing tends its own wounded, and its foes if it pulled its punches. The rest bleed to death."""
    state, roster = batch.state, batch.roster
    pulled = (roster.attacks.pull[roster.attacks.melee[state.who]] > 0) & (state.down != ALREADY)
    first_pulled, second_pulled = batch.count_by_side(pulled)
    tended = batch.to_sides(
        first_stands | (second_stands & (second_pulled > 0)), second_stands | (first_stands & (first_pulled > 0))
    )
    at = np.flatnonzero((state.bleed > 0) & ~state.dead)
    rounds_to_die = (roster.dying_past[state.who[at]] - state.hits[at]) // state.bleed[at] + 1
    is_tended = tended[at]
    rounds = np.where(is_tended, np.minimum(rounds_to_die, roster.rules.settings.fight.tended_after), rounds_to_die)
    hits = rounds * state.bleed[at]
    _lose(batch, at[is_tended], hits[is_tended], Happening.BLEEDS_UNTIL_TENDED)
    _lose(batch, at[~is_tended], hits[~is_tended], Happening.BLEEDS_UNTENDED)


def _lose(batch: Batch, at: Ints, hits: Ints, how: Happening) -> None:
    batch.state.hits[at] += hits
    check_hits(batch, at, BY_BLEEDING)
    batch.note(how, at, hits)
