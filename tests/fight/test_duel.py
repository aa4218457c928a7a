import polars as pl
import pytest

import rmlab as rm
from rmlab.fight.progress import watching
from tests.fight.cases import FIST, KNIFE, SWORD, WOLF
from tests.fight.scripted import QUICK, SLOW, scripted, without_fumbles
from tests.helpers import one, table_text, with_table


def test_the_first_blow_agrees_with_odds(both):
    blows = (
        rm.duel(SWORD.tune(attack="backhand"), KNIFE, both, fights=60_000, rounds=1)
        .blows(60_000)
        .filter(attacker="Sword")
    )
    target = {"at": 5, "qu": 7, "dodge_ranks": 9, "parry_points": 33}
    exact = one(both, ranks=10, ob=45, attacker_st=4, attacker_ag=2, speed="snap", activity=95, **target)
    assert (set(blows["ob"]), set(blows["db"]), blows.height) == ({exact["total_ob"]}, {exact["total_db"]}, 60_000)
    for column, name in (
        ("hits", "mean_hits"),
        ("taken", "mean_total_hits"),
        ("absorbed", "p_absorbed"),
        ("armor_damage", "mean_armor_damage"),
    ):
        assert blows[column].mean() == pytest.approx(exact[name], abs=3 * blows[column].cast(float).std() / 60_000**0.5)


def test_the_batch_agrees_with_attacks_to_defeat(tmp_path, aernth):
    bands = "".join(f"{letter},1,90,{3 * n},no\n{letter},91,100,1,yes\n" for n, letter in enumerate("ABCDE"))
    (tmp_path / "krush.csv").write_text("severity,roll_from,roll_to,hits,out\n" + bands)
    (tmp_path / "pillow.csv").write_text(table_text({"1-150": "0"}))
    rules = without_fumbles(rm.Rules.load("aernth", tables=tmp_path)).tune({"exhaustion.enabled": False})
    dummy = rm.Fighter(weapon="pillow", hit_points=90, at=13, rules=rules)
    fights = rm.duel(rm.Fighter(weapon="mace", hit_points=1, ob=70), dummy, rules, fights=50_000)
    exact = rm.attacks_to_defeat(rm.grid(weapon="mace", ob=70, at=13, hit_points=90), rules).row(0, named=True)
    assert fights.summary["mean_rounds_low"][0] < exact["mean_attacks"] < fights.summary["mean_rounds_high"][0]
    assert (fights.fights["rounds"].median(), fights.fights["rounds"].quantile(0.9)) == (
        exact["median_attacks"],
        exact["p90_attacks"],
    )


@pytest.mark.slow
@pytest.mark.parametrize("clock", [False, True])
def test_a_mirror_match_is_even_and_swapping_sides_changes_nothing(both, clock):
    rules = both.tune({"clock.enabled": clock})
    mirror = rm.duel(WOLF, WOLF, rules, fights=40_000).fights["result"]
    assert mirror.mean() == pytest.approx(0, abs=3 / 200)
    one_way, other = (rm.duel(*pair, rules, fights=3000).fights for pair in ((SWORD, KNIFE), (KNIFE, SWORD)))
    assert (
        one_way.select(-pl.col("result"), "rounds", "dead").rows()
        == other.select("result", "rounds", "foes_dead").rows()
    )


def test_a_fighter_who_starts_down_loses_in_0_rounds():
    for down in (SWORD.tune(hit_points=0), SWORD.tune(hits_taken=70)):
        assert rm.duel(down, KNIFE, fights=10).summary.select("p_loss", "mean_rounds").row(0) == (1, 0)
    assert "started down" in rm.duel(down, KNIFE, fights=1).replay().steps[-1]


def test_those_who_cannot_hurt_each_other_draw_at_the_round_limit(ars):
    turtle = SWORD.tune(parry="full")
    assert rm.duel(turtle, turtle, ars, fights=10, rounds=7).summary.select("p_draw", "mean_rounds").row(0) == (1, 7)


@pytest.mark.slow
def test_a_seed_repeats_and_any_fight_can_be_replayed(both):
    fights = rm.duel(SWORD, KNIFE, both, fights=60_000, seed=5)
    assert fights.fights.head(100).equals(rm.duel(SWORD, KNIFE, both, fights=100, seed=5).fights)
    assert not fights.fights.head(100).equals(rm.duel(SWORD, KNIFE, both, fights=100, seed=6).fights)
    for number in (0, 7, 59_999):
        end = fights.fights.row(number, named=True)
        assert (
            fights.replay(number)
            .steps[-1]
            .startswith(f"{'Sword' if end['result'] > 0 else 'Knife'} wins after {end['rounds']} round")
        )


def test_an_effect_starts_now_unless_the_victim_has_used_his_round(tmp_path):
    blows = rm.duel(QUICK, SLOW, scripted(tmp_path, A={"stun": 1}), fights=1, rounds=3).blows()
    assert blows["attacker"].to_list() == ["Quick"] * 3
    blows = rm.duel(QUICK, SLOW, scripted(tmp_path, B={"stun": 1}), fights=1, rounds=2).blows()
    assert blows.select("time", "attacker", "db").rows() == [(0, "Quick", 0), (0, "Slow", 0), (1, "Slow", 150)]


def test_stun_piles_up_and_knocks_out_but_must_parry_is_no_stun(tmp_path):
    # Two rounds a blow less one a round: the tenth blow makes 11, and with Co +1 the twelfth makes 13.
    rules = scripted(tmp_path, A={"stun": 2, "must_parry": 1})
    assert [
        rm.duel(QUICK, SLOW.tune(co=co), rules, fights=1).fights.select("rounds", "ending").row(0) for co in (0, 1)
    ] == [(10, "stun"), (12, "stun")]


def test_bleeding_starts_next_round_and_adds_up(tmp_path):
    blows = rm.duel(QUICK, SLOW, scripted(tmp_path, A={"bleed": 2}), fights=1, rounds=4).blows()
    assert blows.filter(attacker="Quick")["taken"].to_list() == [1, 2, 5, 10]


def test_ob_80_with_30_of_100_lost_and_a_wound_of_10_is_60():
    assert [one(ob=80, own_hits_lost=lost, own_penalty=10)["total_ob"] for lost in (0.25, 0.3, 0.51, 0.76)] == [
        70,
        60,
        50,
        40,
    ]


def test_pulling_punches_spares_lives(aernth):
    hard, pulled = (rm.duel(FIST.tune(pull=pull), "recruit", aernth).summary for pull in (False, True))
    assert pulled["p_subdue_low"][0] > hard["p_subdue_high"][0]


@pytest.mark.slow
def test_a_long_run_reports_progress_and_can_be_interrupted():
    seen = []

    def stop_half_way(done):
        seen.append(done)
        if done >= 0.5:
            raise KeyboardInterrupt

    with watching(stop_half_way), pytest.raises(KeyboardInterrupt):
        rm.duel(WOLF, WOLF, fights=400_000)
    assert seen == [0.25, 0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"a": SWORD.tune(attack="lunge")}, "does not know Lunge"),
        ({"a": SWORD.tune(parry="half", parries=3)}, "activity"),
        ({"a": "galleon"}, 'did you mean "galion"'),
        ({"fights": 10**9}, "from 1 to 20,000,000"),
        ({"distance": -1}, "distance -1"),
        ({"seed": 1.5}, "seed"),
    ],
)
def test_bad_input(ars, arguments, message):
    with pytest.raises(rm.InputError, match=message):
        rm.duel(**{"a": SWORD, "b": KNIFE, "rules": ars} | arguments)


def test_a_side_has_at_most_twenty():
    with pytest.raises(rm.InputError, match="21 fighters; it must be a list of 1 to 20"):
        rm.skirmish([WOLF] * 21, [WOLF])


def test_a_total_has_no_cap(tmp_path):
    rules = with_table(tmp_path, "mace", {"1-150": "1"}, "aernth").tune({"modifiers.speed.snap": 9000})
    blows = rm.duel(QUICK, SLOW, rules, fights=20, rounds=1).blows().filter(attacker="Quick", fumble=False)
    assert blows["total"].min() > 9300
    assert blows["hits"].to_list() == [-(-total // 150) for total in blows["total"]]


def test_penalties_have_no_cap(tmp_path):
    blows = rm.duel(QUICK, SLOW.tune(ob=900), scripted(tmp_path, A={"penalty": 100}), fights=1, rounds=5).blows()
    assert blows.filter(attacker="Slow")["ob"].to_list() == [800, 700, 600, 500, 400]


def test_a_list_of_too_many_blows_is_refused_and_says_how_many_fights_would_do(monkeypatch):
    monkeypatch.setattr("rmlab.limits.BLOWS", 100)
    draws = rm.duel(SLOW.tune(db=1000), SLOW.tune(db=1000), fights=30, rounds=10)
    with pytest.raises(rm.InputError, match=r"may have 600 blows.* ask for the first 5 or fewer"):
        draws.blows()
    assert 80 < draws.blows(5).height <= 100
