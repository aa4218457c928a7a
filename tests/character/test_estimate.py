"""The estimate that guides the search, against the exact odds and against its own chain played the slow way."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import rmlab as rm
from rmlab.character import estimate
from rmlab.character.contenders import Contenders, FighterFrames
from rmlab.character.exchanges import exchange
from tests.helpers import one

ARS_CERTO = rm.Rules.load("ars-certo", "soak")
TWO_KNIVES = rm.Fighter(
    hit_points=40, weapon="dagger", off_hand="dagger", ranks=10, two_weapon_ranks=10, ob=10, parry_share=0.2
)
GUARD = rm.Fighter(hit_points=60, weapon="mace", ob=70, at=9, shield="normal", shield_ranks=5, parry_share=0.1)


def alone(fighter, rules=ARS_CERTO):
    return Contenders(FighterFrames([fighter], rules), np.zeros(1, dtype=np.int64))


def test_a_round_s_exchange_is_the_odds_of_its_attacks():
    # The guard's one block, and his one parry of 7 points, take the first knife alone. A parry takes 15% of the round.
    swings = rm.grid(weapon="dagger", at=9, ob=60, own_parry_points=12, activity=85, shield_ranks=5).join(
        pl.DataFrame({"shield": ["normal", None], "parry_points": [7, 0]}), how="cross"
    )
    expected = rm.odds(swings, ARS_CERTO).select("p_out", "p_stun", "mean_total_hits", "mean_bleed").sum().row(0)
    found = exchange(alone(TWO_KNIVES), alone(GUARD), np.zeros(1))
    assert [found[name][0, 0, 0, 0] for name in ("out", "stun", "hits", "bleed")] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("knows", "rules", "parry"),
    [
        (["deflect"], ARS_CERTO, {"parry_points": 35, "parry_speed": "snap"}),
        (["parry", "deflect"], ARS_CERTO, {}),
        ([], ARS_CERTO, {}),
        (["deflect"], ARS_CERTO.tune({"parry.by_points": False}), {"parry": "half", "parry_speed": "snap"}),
    ],
    ids=["a deflect", "his own normal parry, which is too slow", "no parry known", "no parry by points"],
)
def test_what_a_stunned_man_puts_up_against_a_snap_attack(knows, rules, parry):
    quick = rm.Fighter(hit_points=40, weapon="mace", ob=90, attack="backhand")
    stunned = rm.Fighter(hit_points=60, weapon="mace", ob=70, maneuvers=["forehand", *knows])
    blow = {"weapon": "mace", "at": 1, "ob": 90, "speed": "snap", "target_state": "stunned", "parry_ob": 70}
    # He can parry in half of his stunned rounds.
    expected = sum(one(rules, **blow, **guard)["p_out"] for guard in (parry, {})) / 2
    found = exchange(alone(quick, rules), alone(stunned, rules), np.zeros(1))
    assert found["out"][0, 0, 0, 1] == pytest.approx(expected)


def test_one_who_parries_with_all_his_ob_does_no_harm():
    assert not exchange(alone(GUARD.tune(parry_share=1)), alone(GUARD), np.zeros(1))["hits"].any()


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
