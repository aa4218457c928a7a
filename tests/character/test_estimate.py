"""The estimate that guides the search, against the exact odds and against its own chain played the slow way."""

from itertools import product

import numpy as np
import pytest

import rmlab as rm
from rmlab.character import estimate
from rmlab.character.contenders import Contenders, FighterFrames
from rmlab.character.exchanges import exchange

ARS_CERTO = rm.Rules.load("ars-certo", "soak")
TWO_KNIVES = rm.Fighter(
    hit_points=40, weapon="dagger", off_hand="dagger", ranks=10, two_weapon_ranks=10, ob=10, parry_share=0.2
)
GUARD = rm.Fighter(hit_points=60, weapon="mace", ob=70, at=9, shield="normal", shield_ranks=5, parry_share=0.1)


def alone(fighter):
    return Contenders(FighterFrames([fighter], ARS_CERTO), np.zeros(1, dtype=np.int64))


def test_a_round_s_exchange_is_the_odds_of_its_attacks():
    # The guard's one block takes the first knife alone. His parry of 7 points meets both.
    swings = rm.grid(
        weapon="dagger", at=9, ob=60, own_parry_points=12, shield=["normal", None], shield_ranks=5, parry_points=7
    )
    expected = rm.odds(swings, ARS_CERTO).select("p_out", "p_stun", "mean_total_hits", "mean_bleed").sum().row(0)
    found = exchange(alone(TWO_KNIVES), alone(GUARD), np.zeros(1))
    assert [found[name][0, 0, 0, 0] for name in ("out", "stun", "hits", "bleed")] == pytest.approx(expected)


def test_two_who_are_alike_are_even():
    assert estimate.estimate(alone(GUARD), alone(GUARD), 0).score == pytest.approx([0.5])


def test_the_race_has_the_value_of_its_chain():
    dice = np.random.default_rng(0)
    dealt, taken = (estimate._Rates(*dice.uniform(0.01, 0.3, (4, 4, 4, 2, 1))) for _ in range(2))

    def events(own, foe, stunned):
        """Each thing that can happen: its rate, and the state that it leads to or the score that it ends with."""
        yield estimate._DRAW, 0.5
        yield dealt.bleeding[own, foe, 0, 0], (own, foe + 1, stunned)
        yield taken.bleeding[foe, own, 0, 0], (own + 1, foe, stunned)
        sides = [("foe", dealt, (own, foe), (own, foe + 1), 1.0), ("he", taken, (foe, own), (own + 1, foe), 0.0)]
        for target, rates, stages, weaker, if_out in sides:
            if stunned in (None, target):
                at = (*stages, int(stunned == target), 0)
                yield rates.out[at], if_out
                yield rates.stages[at], (*weaker, stunned)
                if stunned is None:
                    yield rates.stun[at], (own, foe, target)
                else:
                    yield max(1 / estimate._STUN_ROUNDS - rates.stun[at], estimate._SLOWEST_RECOVERY), (own, foe, None)

    def worth(end):
        return end if isinstance(end, float) else 0.0 if end[0] == 4 else 1.0 if end[1] == 4 else values[end]

    values = dict.fromkeys(product(range(4), range(4), (None, "foe", "he")), 0.5)
    for _ in range(100):
        for state in values:
            rates, ends = zip(*events(*state), strict=True)
            values[state] = np.average([worth(end) for end in ends], weights=rates)
    expected = [[values[own, foe, None] for foe in range(4)] for own in range(4)]
    assert estimate._race(dealt, taken)[:4, :4, 0] == pytest.approx(np.array(expected))
