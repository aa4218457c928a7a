import numpy as np
import pytest

import rmlab as rm
from rmlab.fight.equilibrium import safest_mix
from rmlab.fighters.variants import variants


@pytest.fixture(scope="module")
def game():
    return rm.tactics("bronwyn", "orc", fights=1500, seed=2)


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_under_ars_certo_only_known_maneuvers_are_tried(ars):
    game = rm.tactics("orc", "recruit", ars, options="declared", fights=20, rounds=3)
    assert game.own == ["Forehand, no parry", "Forehand, half normal", "Full normal"]


@pytest.mark.slow
def test_every_legal_tactic_is_tried_however_many_there_are(ars):
    # The knight has five attacks, each with no parry, or at each of three speeds with four shares or a half parry; three
    # full parries; and each of those with a block or with none.
    game = rm.tactics("knight", "recruit", ars, fights=5, rounds=1)
    assert len(game.own) == (5 * (1 + 3 * 5) + 3) * 2
    assert {"Lunge, 40% parry", "Lunge, 40% snap parry", "Slash, half snap, no block", "Full deliberate"} <= set(
        game.own
    )
    # The recruit's spear parries with half at most: no parry, three shares, a half parry and a full one.
    assert len(game.foes) == 6


def test_shares_are_tried_at_a_speed_that_he_knows(ars):
    orc = rm.Fighter.load("orc")

    def shares(*known, **changes):
        made = variants(orc.tune(maneuvers=("forehand", *known), **changes), orc, "shares", ars)
        return [(name, each.parry_speed) for name, each in made.items()][1:2]

    assert shares("parry") == [("20%", "normal")]
    assert shares("deflect", parry_speed="snap") == [("20%", "snap")]
    assert shares("deflect") == [("20% snap parry", "snap")]
    assert shares() == []


@pytest.mark.slow
def test_one_who_knows_every_maneuver_can_try_them_all_on_the_clock(ars):
    rules = ars.tune({"clock.enabled": True})
    master = rm.Fighter(hit_points=90, weapon="broadsword", ob=90, shield="normal")
    master = master.tune(maneuvers=list(rules.settings.maneuvers.of_category("slashing")))
    assert "Slash, 40% snap parry, 2 parries, 2 blocks" in variants(master, master, "all", rules)


@pytest.mark.slow
def test_in_rmss_all_nine_attacks_can_be_tried():
    game = rm.tactics("beast", "orc", options="all", foe_options=[{}], fights=5, rounds=1)
    assert len(game.own) == 9 * 7


@pytest.mark.slow
def test_a_setting_forbids_parrying_by_points(ars):
    strict = ars.tune({"parry.by_points": False})
    game = rm.tactics("recruit", "bronwyn", strict, fights=20, rounds=3)
    assert game.own == ["Forehand, no parry", "Forehand, half normal", "Full normal (50% of OB)"]
    assert not [tactic for tactic in game.foes if "%" in tactic]
    with pytest.raises(rm.InputError, match="forbid parrying by points"):
        rm.tactics("recruit", "orc", strict, options="shares")


@pytest.mark.slow
def test_the_search_finds_the_value_of_the_game_with_every_pair_played():
    options = [
        {"attack": attack, "parry_share": share} for attack in ("backhand", "overhand") for share in (0, 0.3, 0.6, 1)
    ]
    game = rm.tactics("galion", "guard", options=options, fights=600, rounds=15)
    scores = game.table["score"].to_numpy().reshape(8, 8)
    assert game.value == pytest.approx((safest_mix(scores) @ scores).min())
    assert game.best_reply()["score"][0] == pytest.approx(game.value)


@pytest.mark.slow
def test_overhand_with_a_40_percent_parry_does_not_exploit_galion(ars):
    game = rm.tactics("galion", "guard", ars, fights=200, rounds=12)
    reply = rm.Fighter.load("guard").tune(attack="overhand", parry_share=0.4)
    score = 0
    for tactic, share in game.equilibrium.filter(side=1).select("tactic", "share").rows():
        galion = game.arena.fighters[game.own.index(tactic)]
        score += share * (1 + rm.duel(galion, reply, ars, fights=200, rounds=12).fights["result"].mean()) / 2
    assert score >= game.value - 1e-9
    assert set(game.equilibrium.filter(side=1)["tactic"]) <= set(game.table["tactic"]) < set(game.own)
