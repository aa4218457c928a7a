"""A rule for each round can make a fighter busy, or make him flee."""

import re

import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, blows_of, scripted, without_fumbles
from tests.house.deeds import each_round, fates, rounds_with_a_blow
from tests.house.staged import recipe

pytestmark = pytest.mark.slow

ARCHER = rm.Fighter(name="Archer", weapon="long bow", hit_points=50, ob=50)


def foes_flee(in_round=1):
    return each_round(rout={"when": f"not in_party and round == {in_round}", "action": "'flee'"})


def test_one_who_is_busy_neither_attacks_nor_parries_but_keeps_his_shield(tmp_path):
    rules = scripted(tmp_path).tune(each_round(lace={"when": "not in_party and round == 1", "action": "'busy'"}))
    blows = blows_of(QUICK, SLOW.tune(parry_share=0.5, shield="normal"), rules, rounds=2)
    assert blows.select("round", "attacker", "db").rows() == [(1, "Quick", 20), (2, "Quick", 170), (2, "Slow", 0)]


@pytest.mark.parametrize(("attack", "blows"), [("slash", 0), ("forehand", 1), ("counter", 1)])
def test_a_pressing_or_a_react_attack_follows_one_who_flees_and_a_full_one_cannot(tmp_path, attack, blows):
    found = fates(QUICK.tune(attack=attack), SLOW, scripted(tmp_path).tune(foes_flee()))
    assert (found["Slow"]["mean_hits_taken"], found["Quick"]["mean_hits_taken"]) == (blows, 0)
    assert (found["Slow"]["p_fled"], found["Slow"]["p_down"]) == (1, 0)


def test_an_arrow_follows_one_who_flees():
    assert blows_of(ARCHER.tune(attack="slash"), POST, without_fumbles().tune(foes_flee()), distance=50).height == 1


def test_a_side_that_flees_has_lost(tmp_path):
    fights = rm.duel(QUICK, SLOW, scripted(tmp_path).tune(foes_flee(3)), fights=1).fights
    assert fights.select("result", "rounds", "ending").rows() == [(1, 3, "fleeing")]


def test_an_action_by_itself_needs_no_inner_quotes(tmp_path):
    rules = scripted(tmp_path).tune(each_round(rout={"when": "not in_party", "action": "flee"}))
    assert fates(QUICK, SLOW, rules)["Slow"]["p_fled"] == 1


def test_one_who_is_cut_down_as_he_runs_has_not_fled(tmp_path):
    slow = fates(QUICK, SLOW.tune(hit_points=1), scripted(tmp_path).tune(foes_flee()))["Slow"]
    assert (slow["p_fled"], slow["p_down"]) == (0, 1)


@pytest.mark.parametrize(("in_round", "p_fled"), [(1, 1), (2, 0)], ids=["stunned in flight", "stunned before"])
def test_the_stunned_do_not_flee_but_a_stun_taken_in_flight_does_not_stop_him(tmp_path, in_round, p_fled):
    rules = scripted(tmp_path, A={"stun": "2!"}).tune(foes_flee(in_round))
    assert fates(QUICK, SLOW, rules, rounds=2)["Slow"]["p_fled"] == p_fled


@pytest.mark.parametrize(("hit_points", "p_dead"), [(19, 0), (18, 1)])
def test_one_who_has_fled_bleeds_for_six_rounds_more_and_may_die_of_it(tmp_path, hit_points, p_dead):
    rules = scripted(tmp_path, A={"bleed": "3!"}).tune(foes_flee())
    slow = fates(QUICK, SLOW.tune(hit_points=hit_points, constitution=1, hits_taken=1), rules)["Slow"]
    # He had 1 hit, the blow gives 1, and he bleeds 18.
    assert (slow["p_fled"], slow["p_down"], slow["p_dead"]) == (1, 0, p_dead)


def test_one_who_has_fled_stops_his_bleeding_though_the_fight_goes_on(tmp_path):
    rules = scripted(tmp_path, A={"bleed": "3!"}).tune(each_round(rout={"when": "level == 7", "action": "'flee'"}))
    found = fates(QUICK.tune(target="weakest"), [SLOW.tune(level=7), POST], rules, rounds=12)
    assert found["Slow"]["mean_hits_taken"] == 1 + 6 * 3


def test_one_who_backs_out_goes_on_to_the_next_encounter_and_his_fallen_friend_is_lost(tmp_path):
    party = [QUICK.tune(hits_taken=80), SLOW.tune(hits_taken=100)]
    played = rm.campaign(party, [POST, POST], scripted(tmp_path).tune(recipe("backing-out")), runs=1, heal=0)
    assert played.survival.select("name", "p_alive").rows() == [("Quick", 1), ("Slow", 0)] * 2
    assert played.encounters["p_win"].to_list() == [0, 0]


@pytest.mark.parametrize(("foe", "p_fled"), [("skeleton", 0), ("orc", 1)])
def test_the_undead_know_no_fear(foe, p_fled):
    foe = rm.Fighter.load(foe)
    hurt, rules = foe.tune(hits_taken=foe.hit_points - 1), rm.Rules.load().tune(recipe("morale", roll_needed=150))
    found = fates(POST, hurt, without_fumbles(rules), fights=50)
    assert found[foe.name]["p_fled"] == pytest.approx(p_fled, abs=0.1 * p_fled)


def test_the_players_decide_for_the_party_whatever_its_morale():
    rules = without_fumbles().tune(recipe("morale", roll_needed=150))
    assert fates(QUICK.tune(hits_taken=99), POST, rules, fights=50)["Quick"]["p_fled"] == 0


def test_a_trait_that_was_saved_as_action_is_still_a_trait(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text(
        "format = 1\n[house.points]\ntraits = { action = 0 }\ntotal_ob = 'total_ob + attacker_action'\n"
        "each_round = { action = 'action + 2' }\n"
    )
    blows = blows_of(SLOW, POST, without_fumbles(rm.Rules.load(path)), rounds=3)
    assert rounds_with_a_blow("Slow", blows) == [1, 2, 3]
    assert blows.filter(attacker="Slow")["ob"].to_list() == [302, 304, 306]


@pytest.mark.parametrize("action", ["'run'", "run", "2", "true", "'flee' if stun else 0"])
def test_an_action_that_does_not_exist_is_refused_with_one_that_does(action):
    with pytest.raises(rm.InputError, match=r"(?s)house\.rout\.each_round\.action.*(fight|flee)"):
        rm.Rules.load().tune(each_round(rout={"action": action}))


def test_a_replay_tells_each_roll_for_morale_so_that_it_can_be_checked():
    rules = without_fumbles().tune(recipe("morale"))
    fights = rm.duel(POST, POST.tune(name="Orc", hits_taken=1500, level=3, sd=2), rules, fights=20, rounds=1)
    fled = []
    for replay in (str(fights.replay(number)) for number in range(20)):
        [told] = re.findall(r"Orc rolls (\S+) \+ 17 = (\S+) against 50\.", replay.replace("−", "-"))
        roll, total = map(int, told)
        fled.append("turns to flee" in replay)
        assert (total, fled[-1]) == (roll + 17, total < 50)
    assert any(fled) and not all(fled)


def test_an_archer_turns_from_one_who_runs_to_one_who_fights():
    archer = POST.tune(name="Archer", weapon="short bow", hurry=True, line="back")
    rules = without_fumbles().tune(each_round(rout={"when": "level == 2 and round == 2", "action": "'flee'"}))
    fights = rm.skirmish(
        [POST, archer], [POST.tune(name="Coward", level=2), POST.tune(name="Hero")], rules, fights=20, rounds=2
    )
    shots = fights.blows().filter(attacker="Archer")
    assert [set(shots.filter(round=number)["target"]) for number in (1, 2)] == [{"Coward", "Hero"}, {"Hero"}]


@pytest.mark.parametrize(
    ("held", "clock"), [({"stun": "1"}, False), ({"action": "'busy'"}, False), ({"action": "'busy'"}, True)]
)
def test_one_who_cannot_move_with_his_side_comes_late_to_the_melee(held, clock):
    rules = without_fumbles().tune(
        each_round(slow={"when": "level == 2 and round == 1"} | held) | {"clock.enabled": clock}
    )
    blows = blows_of([POST.tune(name="Late", level=2), POST.tune(name="Prompt")], POST, rules, distance=100, rounds=3)
    assert [min(rounds_with_a_blow(name, blows)) for name in ("Prompt", "Late")] == [2, 3]
    assert set(blows.filter(attacker="Post", round=2)["target"]) == {"Prompt"}


def test_the_melee_does_not_jump_to_one_who_never_moved():
    # His friend reaches the melee in the first round, and falls in the second. He then has 100 feet still to go.
    rules = each_round(
        slow={"when": "level == 2 and round <= 2", "stun": "1"},
        fall={"when": "level == 3 and round == 2", "hits_taken": "2000"},
    )
    side = [POST.tune(name="Late", level=2), POST.tune(level=3)]
    archer = POST.tune(name="Archer", weapon="short bow", hurry=True)
    blows = blows_of(side, archer, without_fumbles().tune(rules), distance=100, rounds=4)
    assert rounds_with_a_blow("Late", blows) == [4]
    assert blows.filter(attacker="Archer", round=3)["feet"].to_list() == [100]


def test_one_who_must_parry_goes_on_closing():
    rules = without_fumbles().tune(each_round(wary={"when": "round == 1", "must_parry": "1"}))
    assert rounds_with_a_blow("Slow", blows_of(SLOW, POST, rules, distance=100, rounds=2)) == [2]


def test_nobody_shoots_at_one_who_was_left_behind():
    archer = POST.tune(name="Archer", weapon="short bow", hurry=True, line="back")
    rules = without_fumbles().tune(each_round(slow={"when": "level == 2 and round == 1", "action": "'busy'"}))
    foes = [POST.tune(name="Late", level=2), POST.tune(name="Prompt")]
    shots = (
        rm.skirmish([POST, archer], foes, rules, fights=20, rounds=2, distance=150).blows().filter(attacker="Archer")
    )
    assert [set(shots.filter(round=number)["target"]) for number in (1, 2)] == [{"Late", "Prompt"}, {"Prompt"}]


def test_a_caster_turns_on_the_foe_who_reaches_him():
    mage = POST.tune(name="Mage", weapon="fire bolt", prepare=0, line="back")
    foes = [POST.tune(name=name) for name in "ABC"]
    blows = (
        rm.skirmish([POST, mage], foes, without_fumbles(), fights=30, rounds=2, distance=100).blows().filter(round=2)
    )
    for fight in blows.partition_by("fight"):
        assert fight.filter(attacker="Mage")["target"].item() in fight.filter(target="Mage")["attacker"]


@pytest.mark.parametrize(("foes", "p_fled"), [(1, 0), (3, 1)])
def test_he_does_not_leave_a_fallen_friend_to_foes_who_are_no_better_off(foes, p_fled):
    falls = {"when": "level == 2", "hits_taken": "2000"}
    hurt = {"when": "level == 3", "hits_taken": "1900"}
    rules = without_fumbles().tune(recipe("backing-out") | each_round(falls=falls, hurt=hurt))
    fallen = POST.tune(level=2)
    assert (
        fates([POST.tune(name="Knight", level=3), fallen], [fallen, *[POST] * foes], rules, rounds=2)["Knight"][
            "p_fled"
        ]
        == p_fled
    )


def test_one_whose_foe_has_fallen_goes_to_the_help_of_a_stunned_friend():
    # Everyone pairs off in the first round. Then the free man's foe is gone, and one of his friends is stunned.
    rules = each_round(
        daze={"when": "level == 2 and round == 2", "stun": "2"},
        drop={"when": "foe_weapon == 'club' and round == 2", "hits_taken": "2000"},
    )
    side = [POST.tune(name="Free", weapon="club"), POST.tune(name="Dazed", level=2), POST.tune(name="Safe")]
    foes = [POST.tune(name=name) for name in "ABC"]
    blows = rm.skirmish(side, foes, without_fumbles().tune(rules), fights=30, rounds=2).blows().filter(round=2)
    for fight in blows.partition_by("fight"):
        assert fight.filter(attacker="Free")["target"].item() == fight.filter(target="Dazed")["attacker"].item()


def test_an_ogre_who_is_winning_does_not_run_because_his_orc_did():
    rules = without_fumbles().tune(
        recipe("morale", roll_needed=150) | each_round(fall={"when": "level == 2", "hits_taken": "2000"})
    )
    fallen, ogre = POST.tune(level=2), POST.tune(name="Ogre")
    assert fates([POST, fallen], [ogre, fallen], rules, fights=20, rounds=3)["Ogre"]["p_fled"] == 0
    assert fates([POST, POST], [ogre, fallen], rules, fights=20, rounds=3)["Ogre"]["p_fled"] > 0.9


def test_one_who_runs_is_not_said_to_parry():
    rules = without_fumbles().tune(each_round(rout={"when": "not in_party", "must_parry": "1", "action": "'flee'"}))
    assert "only parry" not in str(rm.duel(POST, SLOW, rules, fights=1).replay(0))


def test_a_misspelt_each_round_is_named():
    with pytest.raises(rm.InputError, match="each_round"):
        rm.Rules.load().tune({"house.rally": {"each_turn": {"when": "stun > 0", "stun": "0"}}})
