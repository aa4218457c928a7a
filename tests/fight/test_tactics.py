import numpy as np
import pytest

import rmlab as rm
from rmlab.fight.tactics import safest_mix


@pytest.fixture(scope="module")
def game():
    return rm.tactics("bronwyn", "orc", fights=1500, seed=2)


def test_each_cell_is_the_duel_with_those_tactics_on_the_same_dice(game):
    duel = rm.duel(
        rm.Fighter.load("bronwyn").tune(parry_share=0.4),
        rm.Fighter.load("orc").tune(parry_share=0.2),
        fights=1500,
        seed=2,
    )
    assert game.table.filter(tactic="40%", foe_tactic="20%").select(duel.summary.columns).row(0) == pytest.approx(
        duel.summary.row(0)
    )


def test_nobody_gains_by_leaving_the_equilibrium(game):
    scores = game.table["score"].to_numpy().reshape(6, 6)
    own, foe = (
        np.array(
            [dict(game.equilibrium.filter(side=side).select("tactic", "share").rows()).get(t, 0) for t in game.own]
        )
        for side in (1, 2)
    )
    assert ((scores @ foe).max(), (own @ scores).min()) == pytest.approx((game.value, game.value))


def test_rock_paper_scissors():
    assert safest_mix(np.array([[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]])) == pytest.approx([1 / 3] * 3)


def test_the_best_reply_says_what_cannot_be_told_apart():
    options = [{"parry_share": 0}, {"parry_share": 0, "level": 2}, {"parry_share": 0, "ob": -60}]
    reply = rm.tactics("orc", "orc", options=options, foe_options=[{}], fights=1000).best_reply()
    assert reply["as_good"].to_list() == [True, True, False]


def test_under_ars_certo_only_known_maneuvers_are_tried(ars):
    game = rm.tactics("orc", "recruit", ars, fights=20, rounds=3)
    assert game.own == ["Forehand, no parry", "Forehand, half normal", "Full normal"]
