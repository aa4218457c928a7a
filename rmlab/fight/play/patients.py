"""Settle whom each fighter would tend: the one of his side who is nearest to death, and whom nobody has tended yet."""

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.house.own_names import NOT_BLEEDING
from rmlab.fight.play.batch import Batch
from rmlab.fight.play.state import FLED


def rounds_left_to_live(batch: Batch, at: Ints) -> Ints:
    """Count the rounds in which each of these would bleed out."""
    rounds, bleeds = np.full(len(at), NOT_BLEEDING), batch.state.later_bleed[at] > 0
    rounds[bleeds] = batch.rounds_to_bleed_out(at[bleeds])
    return rounds


class Ward:
    """The patients of one round, in all the fights of a batch. A *side* here is one side of one fight, by its number."""

    def __init__(self, batch: Batch, foes_on: Ints) -> None:
        self._batch, state, places = batch, batch.state, np.arange(len(batch.state.who))
        self._side = places // batch.size * 2 + (places % batch.size >= batch.allies)
        self._is_waiting = ~state.dead & (state.down != FLED)
        fight = batch.roster.rules.settings.fight
        rounds_left = rounds_left_to_live(batch, places)
        lost = state.hits / np.maximum(batch.roster.hit_points[state.who], 1)
        # Healing the hits of one who is out for good can wait until nobody else is hurt.
        is_worth_healing = (state.hits > 0) & ~(state.is_out & (rounds_left == NOT_BLEEDING))
        is_urgent = (state.later_bleed > fight.slight_bleeding) | (rounds_left <= fight.near_death)
        is_urgent |= (lost >= fight.badly_hurt) & ~state.is_out
        # Whoever is least by the first of these is the patient, and each later one breaks a tie.
        self._ranking = (~is_urgent, rounds_left, ~is_worth_healing, -lost, state.order)
        self._is_his_own = np.zeros(len(places), dtype=bool)
        if not fight.tends_in_danger:
            is_fainting = state.hits + state.later_bleed >= batch.roster.hit_points[state.who]
            self._is_his_own = is_fainting | (foes_on > 0)

    def patients_of(self, at: Ints) -> Ints:
        """Find the patient of each of these."""
        sides = np.zeros(self._side[-1] + 1, dtype=bool)
        sides[self._side[at]] = True
        among = np.flatnonzero(self._is_waiting & sides[self._side])
        for measure in self._ranking:
            among = among[self._is_least(among, measure[among])]
        patient_of_side = np.zeros(len(sides), dtype=np.int64)
        patient_of_side[self._side[among]] = among
        return np.where(self._is_his_own[at], at, patient_of_side[self._side[at]])

    def admit(self, at: Ints, patients: Ints, tends: Ints) -> Bools:
        """Give his patient to one on each side, and return which of the others must choose again.

        `tends` is the place of the rule by which each would tend, or 0. The earliest rule wins, and then the fight's order.
        """
        order, sides = self._batch.state.order[at], self._side[at]
        tending = np.flatnonzero(tends)
        for measure in (tends, order):
            tending = tending[self._is_least(at[tending], measure[tending])]
        self._is_waiting[patients[tending]] = False
        first = np.full(self._side[-1] + 1, self._batch.size)
        first[sides[tending]] = order[tending]
        return np.asarray((order > first[sides]) | ((order < first[sides]) & (tends > 0)))

    def _is_least(self, at: Ints, values: np.ndarray) -> Bools:
        """Say of each of these whether his value is the least of those on his side."""
        least = np.full(self._side[-1] + 1, np.inf)
        np.minimum.at(least, self._side[at], values.astype(np.float64))
        return np.asarray(values == least[self._side[at]])
