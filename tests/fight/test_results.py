"""What a skirmish and a campaign say of each character."""

import re

import polars as pl
import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, every_fumble_costs, scripted, without_fumbles

# It deals Slow one blow, or two to Quick's one, and falls.
FRAIL = QUICK.tune(name="Frail", hit_points=1)


def test_each_fighters_chances_add_up_to_the_fights():
    fights = rm.skirmish(["knight", "guard"], ["orc"] * 4, fights=2000)
    fighters, own = fights.fighters, pl.col("side") == 1
    assert fighters.select("side", "name").rows() == [
        (1, "Knight"),
        (1, "Guard"),
        *((2, f"Orc {n}") for n in range(1, 5)),
    ]
    assert fighters.filter(own)["p_dead"].sum() == pytest.approx(fights.fights["dead"].mean())
    assert fighters.filter(~own)["p_dead"].sum() == pytest.approx(fights.fights["foes_dead"].mean())
    assert (fighters["p_dead"] <= fighters["p_down"]).all()
    assert fighters.filter(own)["p_down"].min() >= fights.summary["p_loss"][0]


def test_the_intervals_are_wilsons_and_the_normal_one(tmp_path):
    rules = scripted(tmp_path).tune({"house.coin": {"chance": "0.5", "hits": "0"}})
    row = rm.duel(QUICK, POST.tune(db=0, hit_points=1), rules, fights=100, rounds=1).fighters.row(1, named=True)
    p, z = row["p_down"], 1.959964
    assert row["p_down_high"] == pytest.approx(
        (p + z**2 / 200 + z * (p * (1 - p) / 100 + z**2 / 40_000) ** 0.5) / (1 + z**2 / 100)
    )
    assert row["mean_hits_taken_low"] == pytest.approx(p - z * (p * (1 - p) / 99) ** 0.5)


def test_blows_have_names_and_no_codes(tmp_path):
    blows = rm.duel(QUICK, SLOW.tune(hit_points=2), scripted(tmp_path), fights=1).blows()
    assert blows.select("round", "attacker", "target", "weapon", "position", "criticals", "down").rows() == [
        (1, "Quick", "Slow", "mace", "front", "A Krush", None),
        (1, "Slow", "Quick", "club", "front", "B Krush", None),
        (2, "Quick", "Slow", "mace", "front", "A Krush", "hits"),
    ]
    assert rm.duel(QUICK, SLOW, fights=1, rounds=0).blows().schema == blows.schema


def test_a_replay_tells_of_bleeding_out(tmp_path):
    steps = rm.duel(SLOW.tune(hit_points=4), QUICK, scripted(tmp_path, A={"bleed": 2}), fights=1).replay().steps
    assert steps[-3:] == (
        "Round 2: Slow bleeds 2 hits. Slow has taken 4 of 4 and is down from bleeding.",
        "After the fight: nobody tends Slow, who bleeds out. Slow has taken 56 of 4 and is dead or dying.",
        "Quick wins after 2 rounds, by bleeding. Slow is dead or dying.",
    )


def test_a_replay_tells_of_rounds_without_a_blow(monkeypatch):
    every_fumble_costs(monkeypatch, lost_rounds=1)
    rules = without_fumbles().tune({"house.clumsy": {"fumble": "100 * (weapon == 'dagger')"}})
    mage = rm.Fighter(name="Mage", weapon="fire bolt", hit_points=50, db=1000, prepare=1, casts=1, sidearm="dagger")
    steps = [
        step
        for step in rm.duel(mage, POST, rules, fights=1, distance=200, rounds=5).replay().steps
        if "Post attacks" not in step
    ]
    assert [step.split(", and rolls")[0].split(", rolls")[0] for step in steps] == [
        "Round 1: Mage prepares a spell (1 of 1 round).",
        "Round 1: the sides close to 100 feet.",
        "Round 2: Mage casts the fire bolt at Post from 100 feet",
        "Round 2: Mage has no spells left, and changes to the dagger.",
        "Round 2: the sides meet.",
        "Round 3: Mage has too little of the round left to attack.",
        "Round 4: Mage attacks Post with the dagger",
        "Round 5: Mage is getting over the fumble.",
        "It is a draw after 5 rounds, at the round limit. Nobody dies.",
    ]


def test_each_of_the_partys_deaths_is_told_and_the_verdict_has_them_all():
    fights = rm.skirmish(["knight", "archer"], ["orc", "orc", "beast"], fights=15, distance=150)
    for number, end in enumerate(fights.fights.rows(named=True)):
        steps = fights.replay(number).steps
        assert len(re.findall(r"(?:Knight|Archer) has taken [^.]* dead or dying", " ".join(steps[:-1]))) == end["dead"]
        toll = steps[-1].split(". ")[1]
        assert sum(name in toll for name in fights.names) == end["dead"] + end["foes_dead"]


def test_one_encounter_is_a_skirmish():
    party, foes = ["knight", "guard"], ["orc"] * 4
    found, fights = rm.campaign(party, [foes], runs=500, seed=3, spared=1), rm.skirmish(party, foes, fights=500, seed=3)
    assert found.survival["p_alive"].to_list() == pytest.approx((1 - fights.fighters["p_dead"][:2]).to_list())
    assert found.encounters.select("foes", "p_win").row(0) == ("4 × Orc", fights.summary["p_win"][0])


@pytest.mark.slow
def test_a_lone_hero_who_heals_survives_each_encounter_alike():
    once = 1 - rm.duel("guard", "orc").fighters["p_dead"][0]
    found = rm.campaign(["guard"], ["orc"] * 4, runs=5000, seed=1, spared=1)
    assert found.survival["p_alive"].to_list() == pytest.approx([once**n for n in (1, 2, 3, 4)], abs=0.02)
    assert found.summary["mean_deaths"][0] == pytest.approx(1 - found.survival["p_alive"][-1])
    replaced = rm.campaign(["guard"], ["orc"] * 4, runs=5000, seed=1, replace=True, spared=1)
    assert replaced.summary["mean_deaths"][0] == pytest.approx(4 * (1 - once), abs=0.03)
    assert replaced.survival.equals(found.survival)


@pytest.mark.parametrize(("heal", "alive"), [(1, [1, 1, 1, 1]), (0.5, [1, 1, 1, 0]), (0, [1, 0, 0, 0])])
def test_hits_that_are_not_healed_are_carried_on(tmp_path, heal, alive):
    # Each encounter costs him 16 hits, and he dies past 29. Half healed, he has 16, 24, 28 and then 30.
    hero = SLOW.tune(hit_points=29, constitution=0)
    found = rm.campaign([hero], [FRAIL] * 4, scripted(tmp_path, A={"hits": 15}), runs=3, heal=heal)
    assert found.survival["p_alive"].to_list() == alive


def test_the_unconscious_come_round_and_do_not_sleep_safely_through_a_campaign(tmp_path):
    # The first encounter leaves him out cold with 16 of 10. He wakes with 9, and the second takes him past 10 + 10.
    hero = SLOW.tune(hit_points=10, constitution=10)
    found = rm.campaign(hero, [QUICK] * 2, scripted(tmp_path, A={"hits": 15}), runs=3, heal=0, spared=1)
    assert found.survival["p_alive"].to_list() == [1, 0]


@pytest.mark.parametrize(("mend", "alive"), [(1, [1, 1, 1, 1]), (0, [1, 1, 1, 0])])
def test_armor_that_is_not_mended_gives_out(tmp_path, mend, alive):
    # It absorbs every blow, for 11 of its 250 points. From 225 lost, the third blow ruins it and the fourth kills him.
    rules = scripted(tmp_path, "ars-certo", A={"hits": 30}).tune({"armor.base": 100})
    hero, foe = SLOW.tune(at=5, armor_wear=0.9, hit_points=20, constitution=0), FRAIL.tune(maneuvers="backhand")
    assert rm.campaign([hero], [foe] * 4, rules, runs=3, mend=mend).survival["p_alive"].to_list() == alive


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"heal": 50}, "heal 50"),
        ({"mend": None}, "mend is"),
        ({"spared": 1.5}, "spared 1.5"),
        ({"spared": None}, "spared is"),
        ({"replace": "perhaps"}, "replace"),
        ({"encounters": []}, "must be a list such as"),
        ({"encounters": ["orc", ["orc", "ork"]]}, 'encounter 2: fighter "ork" is unknown'),
        ({"encounters": ["orc"] * 1001}, "the limit is 1,000"),
        ({"party": 3}, "must be a list of 1 to 20 fighters"),
        ({"runs": 0}, "runs"),
    ],
)
def test_a_campaign_refuses_bad_input(arguments, message):
    with pytest.raises(rm.InputError, match=message):
        rm.campaign(**{"party": ["knight"], "encounters": ["orc"]} | arguments)


def test_a_replay_says_which_blows_met_a_parry_and_a_shield():
    hero = POST.tune(name="Hero", db=900, ob=100, parry_share=0.3, shield="normal")
    bull = rm.Fighter(name="Bull", hit_points=100, db=1000, attacks="50LBa")
    told = " ".join(rm.skirmish(hero, [bull] * 2, without_fumbles(), fights=1, rounds=1).replay().steps)
    assert "50 OB − 950 DB (parrying, with shield)" in told
    assert "50 OB − 900 DB (past the shield)" in told


def test_a_bad_critical_always_hurts_and_penalties_come_in_fives():
    wounds = [
        rm.resolve(dice=[50], critical_dice=[75], weapon="broadsword", ob=200, at=1, seed=n).wounds[0]
        for n in range(60)
    ]
    assert all(wound.hits or wound.stun for wound in wounds)
    assert {wound.penalty % 5 for wound in wounds} == {0}
