"""What wounds, fumbles and tiredness do in a fight, and after it. Each figure is worked out by hand from the rules."""

from itertools import product

import polars as pl
import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, blows_of, every_fumble_costs, scripted, without_fumbles
from tests.helpers import one

FUMBLES_ONCE = {"house.clumsy": {"fumble": "100 * (weapon == 'club' and round == 1)"}}


def fate(side, foes, rules, **options):
    """Each fighter's hits, and whether he falls and dies, in one fight."""
    fighters = rm.skirmish(side, foes, rules, fights=1, **options).fighters
    return {name: rest for name, *rest in fighters.select("name", "mean_hits_taken", "p_down", "p_dead").rows()}


@pytest.mark.parametrize(("hits_taken", "less"), [(1000, 0), (1001, 4)])
def test_past_half_hits_he_loses_4_of_his_initiative(hits_taken, less):
    leads = [a + b - less - c - d for a, b, c, d in product(range(10), repeat=4)]
    ahead, level = sum(lead > 0 for lead in leads), leads.count(0)
    blows = blows_of(POST.tune(name="Hurt", hits_taken=hits_taken), POST, without_fumbles(), fights=1000)
    share = (blows.group_by("fight").first()["attacker"] == "Hurt").mean()
    assert share == pytest.approx((ahead + level / 2) / 10_000, abs=0.045)


def test_a_must_parry_is_at_its_penalty_for_as_long_as_it_lasts(tmp_path):
    rules = scripted(tmp_path, A={"must_parry": 2, "must_parry_penalty": 25})
    rules = rules.tune({"house.once": {"when": "round > 1", "severity": "0"}})
    blows = blows_of(QUICK, SLOW, rules, rounds=3)
    # All that is left of his OB, and the club's 5.
    assert blows.filter(attacker="Quick")["db"].to_list() == [0, 280, 0]
    assert blows.filter(attacker="Slow").select("round", "ob").rows() == [(3, 300)]


def test_a_criticals_bonus_goes_to_the_next_attack_alone(tmp_path):
    rules = scripted(tmp_path, A={"bonus": 15}).tune({"house.once": {"when": "round > 1", "severity": "0"}})
    blows = blows_of(QUICK, SLOW, rules, rounds=3).filter(attacker="Quick")
    assert blows["modifier"].to_list() == [0, 15, 0]
    assert (blows["total"] - blows["roll"]).to_list() == [280, 295, 280]


def test_one_who_cannot_parry_cannot_attack_either(tmp_path):
    rules = scripted(tmp_path, A={"no_parry": 2}).tune({"house.once": {"when": "round > 1", "severity": "0"}})
    blows = blows_of(QUICK, SLOW.tune(parry_share=0.5), rules, rounds=3)
    assert blows.filter(attacker="Slow").select("round", "ob").rows() == [(3, 150)]
    assert blows.filter(attacker="Quick").select("ob", "db").rows() == [(280, 150), (280, 0), (280, 150)]


def test_a_setting_lets_one_who_cannot_parry_attack_with_all_his_ob(tmp_path):
    rules = scripted(tmp_path, A={"no_parry": 2}).tune({"house.once": {"when": "round > 1", "severity": "0"}})
    rules = rules.tune({"wounds.no_parry_attacks": True})
    blows = blows_of(QUICK, SLOW.tune(parry_share=0.5), rules, rounds=3)
    assert blows.filter(attacker="Slow")["ob"].to_list() == [300, 300, 150]
    assert blows.filter(attacker="Quick").select("ob", "db").rows() == [(280, 150), (280, 0), (280, 150)]


@pytest.mark.parametrize(("times", "attacks_again"), [(1, 4), (2, 6), (0.5, 3), (0, 2)])
def test_a_fumble_costs_its_rounds_times_the_setting(tmp_path, monkeypatch, times, attacks_again):
    every_fumble_costs(monkeypatch, lost_rounds=2)
    rules = scripted(tmp_path).tune(FUMBLES_ONCE | {"fight.fumble_rounds": times})
    assert blows_of(QUICK, SLOW, rules, rounds=6).filter(attacker="Slow")["round"].to_list()[:2] == [1, attacks_again]


@pytest.mark.parametrize(
    ("cost", "ob", "db"),
    [({"lost_rounds": 1}, 280, 60), ({"stun": 1}, 300, 60), ({"lost_rounds": 1, "no_parry": 1}, 280, 0)],
)
def test_a_fumbler_keeps_no_more_than_the_parry_that_he_had_declared(tmp_path, monkeypatch, cost, ob, db):
    every_fumble_costs(monkeypatch, **cost)
    blows = blows_of(QUICK, SLOW.tune(parry_share=0.2), scripted(tmp_path).tune(FUMBLES_ONCE), rounds=3)
    assert blows.filter(attacker="Quick").select("ob", "db").rows() == [(280, 60), (ob, db), (280, 60)]


def test_a_fumble_can_wound_the_fumbler_and_no_formula_softens_it(tmp_path, monkeypatch):
    every_fumble_costs(monkeypatch, hits=3, severity=3)
    rules = scripted(tmp_path, C={"hits": 7}).tune(FUMBLES_ONCE | {"house.soft": {"extra_hits": "0"}})
    assert fate([QUICK], [SLOW], rules, rounds=1)["Slow"] == [1 + 3 + 7, 0, 0]


def test_a_fumble_can_end_the_fight(tmp_path, monkeypatch):
    every_fumble_costs(monkeypatch, out=1)
    fights = rm.duel(QUICK, SLOW, scripted(tmp_path).tune(FUMBLES_ONCE), fights=1)
    assert fights.fights.select("result", "rounds", "ending").row(0) == (1, 1, "a fumble")


def test_a_fumble_ends_the_attacks_of_the_turn(tmp_path, monkeypatch):
    every_fumble_costs(monkeypatch)
    blows = blows_of(SLOW.tune(off_hand="mace"), POST, scripted(tmp_path).tune(FUMBLES_ONCE), rounds=2)
    assert blows.filter(attacker="Slow")["weapon"].to_list() == ["club", "club", "mace"]


def test_a_fumble_range_of_20_costs_about_six_points():
    guard, twin = rm.Fighter.load("guard"), rm.Fighter.load("guard").tune(weapon="war hammer", name="Twin")
    safe, clumsy = (
        rm.duel(guard, twin, rm.Rules.load().tune({"weapons.mace.fumble": each})).summary for each in (2, 20)
    )
    # 18% more fumbles, at 1.3 rounds each, take a fifth of his attacks. If the first good blow won, 50% would become 44%.
    assert clumsy["p_win"][0] - safe["p_win"][0] == pytest.approx(-0.06, abs=0.025)


def test_a_long_melee_exhausts_him():
    # With Co 0 he has 40 points. The 11th is used after 22 rounds, the 21st after 42, the 31st, the 37th and the 40th.
    blows = blows_of(POST.tune(name="Tired", ob=500), POST, without_fumbles(), rounds=90).filter(attacker="Tired")
    changes = blows.filter(pl.col("ob").diff() != 0).select("round", "ob").rows()
    assert changes == [(23, 490), (43, 480), (63, 470), (75, 440), (81, 400)]
    assert [one(ob=80, own_exhaustion=used)["total_ob"] for used in (0.25, 0.26, 0.91, 1)] == [80, 70, 20, -20]


def test_shooting_tires_a_third_as_fast_and_constitution_adds_points():
    # With Co -12 he has 4 points. The second is over a quarter, and is used after 12 rounds.
    archer = rm.Fighter(name="Archer", weapon="sling", hit_points=9, ob=100, co=-12, hurry=True, line="back")
    rules = without_fumbles().tune({"weapons.sling.reload": 0})
    blows = blows_of([POST.tune(name="Friend"), archer], POST, rules, rounds=13).filter(attacker="Archer")
    assert blows["ob"].to_list() == [100] * 12 + [90]


def test_the_fallen_go_on_bleeding_and_the_losers_bleed_to_death(tmp_path):
    rules = scripted(tmp_path, A={"bleed": 2})
    # He falls to the first blow. Bleeding 2 a round takes him past 1 + 50, but is not among the hits that he took.
    assert fate([QUICK], [SLOW.tune(hit_points=1)], rules)["Slow"] == [1, 1, 1]


def test_an_orc_who_dies_has_taken_the_hits_that_felled_him(tmp_path):
    orc = rm.Fighter.load("orc").tune(ob=-500)
    # The third blow of 1 + 24, with a round's bleeding of 2 before it, takes him past his 60.
    assert fate([QUICK], [orc], scripted(tmp_path, A={"hits": 24, "bleed": 2}))["Orc"] == [77, 1, 1]
    # He has 3 from blows, and bleeds 25 and then 50. He falls as that reaches his 60.
    assert fate([QUICK], [orc], scripted(tmp_path, A={"bleed": 25}))["Orc"] == [60, 1, 1]


def test_the_winners_stop_their_bleeding_after_six_rounds(tmp_path):
    rules, frail = scripted(tmp_path, B={"bleed": 2}), SLOW.tune(hit_points=2)
    # Slow strikes once. Quick bleeds in round 2, in which he wins, and in six more: 1 + 7 × 2.
    assert fate([QUICK], [frail], rules)["Quick"] == [15, 0, 0]
    assert fate([QUICK.tune(hit_points=10)], [frail], rules)["Quick"] == [15, 1, 0]
    assert fate([QUICK.tune(hit_points=10, constitution=2)], [frail], rules)["Quick"] == [10, 1, 1]
    assert rm.duel(QUICK.tune(hit_points=10, constitution=2), frail, rules, fights=1).fights["result"][0] == 1


def test_a_side_that_pulls_its_punches_tends_its_foes(tmp_path):
    rules = scripted(tmp_path, "aernth", A={"bleed": 2})
    monk = POST.tune(name="Monk", weapon="strikes", ranks=5, best_degree=2, pull=True)
    assert fate([QUICK.tune(ob=100), monk], [SLOW.tune(hit_points=1, ob=0)], rules)["Slow"] == [13, 1, 0]
    assert fate([QUICK.tune(ob=100), monk.tune(hits_taken=2000)], [SLOW.tune(hit_points=1, ob=0)], rules)["Slow"] == [
        1,
        1,
        1,
    ]


def test_in_a_draw_both_sides_tend_their_own(tmp_path):
    rules = scripted(tmp_path, A={"bleed": 1}, B={"bleed": 3})
    assert fate([QUICK], [SLOW], rules, rounds=1) == {"Quick": [19, 0, 0], "Slow": [7, 0, 0]}


def test_nobody_whom_bleeding_has_beaten_survives():
    fights = rm.duel("galion", "duelist", fights=5000).fights.filter(ending="bleeding", result=1)
    assert fights.height > 50
    assert fights["foes_dead"].min() == 1
