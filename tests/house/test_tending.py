"""A rule for each round can tend a patient, who may then get up. The cookbook's rules cure what the book says."""

import pytest

import rmlab as rm
from rmlab.charts.behaviours import rule_of
from rmlab.core.house.fields import ROUND_WHEN
from tests.fight.scripted import POST, QUICK, SLOW, blows_of, scripted, without_fumbles
from tests.house.deeds import FOE, HEALER, WALL, each_round, fates, rounds_with_a_blow
from tests.house.staged import recipe

pytestmark = pytest.mark.slow

CURES_10 = each_round(cure={"when": "level == 9", "patient_hits_taken": "patient_hits_taken - 10"})
PATIENT = POST.tune(name="Patient", hit_points=100, constitution=50, level=3)


def after_a_fight(side, rules, rounds=1, fights=1):
    """The hits that each of a side has, in each of some fights, once his side has stopped his bleeding."""
    arena = rm.skirmish([*side, WALL], FOE, rules, fights=1, rounds=rounds).arena
    [played] = arena.play(fights)
    return played.after.hits[:, : len(side)].tolist()


def bleeding(patient, hits):
    """Rules in which this patient bleeds from the first round on, and only until the fight is over."""
    wound = {"when": f"round == 1 and hit_points == {patient.hit_points}", "bleed": str(hits)}
    return without_fumbles().tune(each_round(wound=wound) | {"fight.tended_after": 0})


def test_he_eats_no_more_herbs_than_he_has():
    eats = {
        "when": "herbs > 0 and hits_lost > 0.5",
        "herbs": "herbs - 1",
        "hits_taken": "hits_taken - d10",
        "action": "'busy'",
    }
    rules = without_fumbles().tune({"house.herbs": {"traits": {"herbs": 3}, "each_round": eats}})
    assert rounds_with_a_blow("Slow", blows_of(SLOW.tune(hits_taken=95), POST, rules, rounds=6)) == [4, 5, 6]


def test_two_healers_take_different_patients_the_worst_hurt_first():
    side = [PATIENT.tune(hits_taken=hits) for hits in (50, 70, 60)] + [HEALER, HEALER]
    assert after_a_fight(side, without_fumbles().tune(CURES_10), fights=5) == [[50, 60, 50, 0, 0]] * 5


def test_one_who_bleeds_is_tended_before_one_who_is_worse_hurt():
    bleeder = PATIENT.tune(hit_points=101, hits_taken=20)
    rules = bleeding(bleeder, 1).tune(CURES_10)
    # In the first round he had yet to bleed.
    assert after_a_fight([PATIENT.tune(hits_taken=90), bleeder, HEALER], rules, rounds=2) == [[80, 12, 0]]


def test_a_spell_comes_before_a_bandage_whoever_chooses_first():
    bandage = each_round(bandage={"when": "level == 7", "patient_hits_taken": "patient_hits_taken - 1"})
    side = [PATIENT.tune(hits_taken=90), PATIENT.tune(hits_taken=50), HEALER.tune(level=7), HEALER]
    assert after_a_fight(side, without_fumbles().tune(CURES_10 | bandage), fights=20) == [[80, 49, 0, 0]] * 20


def with_a_healer(*behaviours):
    """Some of the cookbook's rules, beside a cure of 10 hits."""
    rules = without_fumbles().tune(CURES_10)
    for name in behaviours:
        rules = rules.tune(recipe(name))
    return rules


def test_one_who_is_tended_keeps_his_herb_and_the_next_worst_eats_his():
    side = [PATIENT.tune(hits_taken=99), PATIENT.tune(hits_taken=60), HEALER]
    for worst, next_worst, _ in after_a_fight(side, with_a_healer("herbs"), fights=10):
        assert worst == 89 and 10 <= next_worst <= 55


@pytest.mark.parametrize("behaviour", ["backing-out", "morale"])
def test_one_who_is_tended_does_not_flee(behaviour):
    side = [
        PATIENT.tune(hits_taken=99, sd=-30, traits={"fearless": 0}),
        PATIENT.tune(name="Next", hits_taken=80, sd=-30, traits={"fearless": 0}),
    ]
    found = fates([*side, HEALER, WALL], FOE, with_a_healer(behaviour), rounds=1)
    assert found["Patient"]["p_fled"] == 0 < found["Next"]["p_fled"]


def test_one_who_must_parry_does_not_back_out():
    rules = without_fumbles().tune(each_round(pressed={"must_parry": "round == 1"})).tune(recipe("backing-out"))
    fled = [fates([PATIENT.tune(hits_taken=80), WALL], FOE, rules, rounds=each)["Patient"]["p_fled"] for each in (1, 2)]
    assert fled == [0, 1]


def test_a_healer_who_is_about_to_faint_heals_himself_first():
    healer = HEALER.tune(hit_points=101, hits_taken=97, line="back", traits={"healing_spells": 1})
    late = {"house.healing_spells.each_round.when": f"round > 1 and {rule_of('healing-spells').formulas[ROUND_WHEN]}"}
    wounds = each_round(
        wound={"when": "round == 1 and in_party and hit_points < 200", "bleed": "2 if level == 9 else 20"}
    )
    rules = without_fumbles().tune(wounds | recipe("healing-spells") | {"fight.tended_after": 0}).tune(late)
    [[friend, own]] = after_a_fight([PATIENT, healer], rules, rounds=2)
    assert friend == 40 and own < 99


def test_being_tended_starts_nobody_tending():
    thanks = each_round(thanks={"when": "tended", "patient_hits_taken": "patient_hits_taken - 1"})
    side = [PATIENT.tune(hits_taken=90), PATIENT.tune(hits_taken=50), HEALER]
    assert after_a_fight(side, without_fumbles().tune(CURES_10 | thanks), fights=10) == [[80, 50, 0]] * 10


def test_a_replay_tells_one_total_for_one_who_is_hurt_and_healed_in_a_round():
    poison = each_round(poison={"when": "level == 3", "hits_taken": "hits_taken + 3"})
    side = [PATIENT.tune(hits_taken=50), HEALER, WALL]
    told = str(rm.skirmish(side, FOE, without_fumbles().tune(poison | CURES_10), fights=1, rounds=1).replay(0))
    assert told.count("Patient has taken") == 1
    assert "heals 10 hits. Patient has taken 43 of 100" in told


@pytest.mark.parametrize(("bleeds", "friends_hits", "is_first"), [(2, 50, False), (3, 50, True), (2, 49, True)])
def test_a_scratch_waits_for_one_who_has_lost_half_his_hits(bleeds, friends_hits, is_first):
    bleeder = PATIENT.tune(hit_points=101)
    cure = {"when": "level == 9 and round == 2", "patient_hits_taken": "patient_hits_taken - 1"}
    rules = bleeding(bleeder, bleeds).tune(each_round(cure=cure) | {"fight.slight_bleeding": 2})
    [[_, friend, _]] = after_a_fight([bleeder, PATIENT.tune(hits_taken=friends_hits), HEALER], rules, rounds=2)
    assert friend == (friends_hits if is_first else friends_hits - 1)


@pytest.mark.parametrize(("hits", "heals"), [(50, True), (49, False)])
def test_a_healer_under_attack_heals_himself_once_he_has_lost_half_and_nobody_else(hits, heals):
    healer = PATIENT.tune(level=4, hits_taken=hits, traits={"healing_spells": 1})
    friend = PATIENT.tune(hits_taken=120)
    # The foe is on him from the first round on, and he has no spell until the second.
    late = {"house.healing_spells.each_round.when": f"round > 1 and {rule_of('healing-spells').formulas[ROUND_WHEN]}"}
    rules = without_fumbles().tune(recipe("healing-spells")).tune(late)
    played = next(rm.skirmish([healer, friend], POST, rules, fights=1, rounds=2).arena.play(1))
    assert (played.after.hits[0, 0] < hits, played.after.hits[0, 1]) == (heals, 120)


@pytest.mark.parametrize("behaviour", ["healing-spells", "first-aid", "herbs"])
def test_one_who_must_parry_does_nothing_else(behaviour):
    patient = PATIENT.tune(hits_taken=99, constitution=30)
    healer = HEALER.tune(hits_taken=HEALER.hit_points // 2 + 1, traits={"healing_spells": 9, "first_aid": 1000})
    rules = bleeding(patient, 5).tune(each_round(pressed={"must_parry": "1"})).tune(recipe(behaviour))
    assert after_a_fight([patient, healer], rules, rounds=2) == [[109, healer.hits_taken]]


@pytest.mark.parametrize(("line", "hits"), [("back", 1), ("front", 3)])
def test_a_healer_does_not_leave_the_melee_for_a_scratch(line, hits):
    rules = bleeding(PATIENT, 1).tune(recipe("healing-spells"))
    healer = HEALER.tune(line=line, traits={"healing_spells": 1})
    assert after_a_fight([PATIENT, healer], rules, rounds=3) == [[hits, 0]]


def knocked_out(tmp_path, changes):
    """Rules in which Quick's first blow does 1 hit, and puts its target out of the fight."""
    only_once = {"house.once": {"when": "round > 1", "severity": "0", "hits": "0"}, "house.wound": {"out": "true"}}
    return scripted(tmp_path).tune(changes | only_once)


@pytest.mark.parametrize(("friends_hits", "left"), [(30, [81, 20]), (0, [71, 0])])
def test_one_who_is_out_for_good_waits_until_nobody_else_is_hurt(tmp_path, friends_hits, left):
    cure = each_round(cure={"when": "level == 9 and round == 2", "patient_hits_taken": "patient_hits_taken - 10"})
    side = [PATIENT.tune(db=0, hits_taken=80), PATIENT.tune(hits_taken=friends_hits), HEALER]
    fights = rm.skirmish(side, QUICK.tune(target="weakest"), knocked_out(tmp_path, cure), fights=1, rounds=2)
    assert next(fights.arena.play(1)).after.hits[0, :2].tolist() == left


def test_no_spell_is_spent_on_the_hits_of_one_who_cannot_get_up(tmp_path):
    rules = knocked_out(tmp_path, recipe("healing-spells"))
    side = [PATIENT.tune(db=0, hits_taken=49), HEALER.tune(traits={"healing_spells": 3}), WALL]
    fights = rm.skirmish(side, QUICK.tune(target="weakest"), rules, fights=1, rounds=3)
    assert next(fights.arena.play(1)).after.hits[0, 0] == 50


@pytest.mark.parametrize(("constitution", "bled"), [(50, 2), (10, 0)])
def test_a_healer_leaves_the_melee_for_a_trickle_only_if_it_will_soon_kill(tmp_path, constitution, bled):
    rules = knocked_out(tmp_path, recipe("healing-spells") | {"house.cut": {"bleed": "1"}, "fight.tended_after": 0})
    # He has taken 101 after the blow, and is dying past 100 and his Constitution.
    patient = PATIENT.tune(db=0, constitution=constitution)
    side = [patient, HEALER.tune(line="front", traits={"healing_spells": 3}), WALL]
    rules = rules.tune({"house.hard": {"when": "round == 1", "hits": "101"}})
    fights = rm.skirmish(side, QUICK.tune(target="weakest"), rules, fights=1, rounds=3)
    assert next(fights.arena.play(1)).after.hits[0, 0] == 101 + bled


@pytest.mark.parametrize("wound", ["stun", "must_parry"])
def test_a_wound_to_one_who_has_tended_costs_him_the_next_round(tmp_path, wound):
    cure = each_round(cure={"when": "level == 9 and must_parry == 0", "patient_hits_taken": "patient_hits_taken - 10"})
    only_once = {"house.once": {"when": "round > 1", "severity": "0"}}
    rules = scripted(tmp_path, A={wound: 1}).tune(cure | only_once)
    side = [PATIENT.tune(hits_taken=90, line="back"), SLOW.tune(level=9)]
    fights = rm.skirmish(side, QUICK, rules, fights=1, rounds=3)
    assert next(fights.arena.play(1)).after.hits[0, 0] == 70


def test_a_healer_turns_from_a_stunned_foe_to_a_friend(tmp_path):
    rules = scripted(tmp_path, A={"stun": 3}).tune(CURES_10)
    rules = rules.tune({"house.cure.each_round.when": "level == 9 and foes_on_him == 0 and round > 1"})
    assert rounds_with_a_blow("Quick", blows_of(QUICK.tune(level=9), SLOW, rules, rounds=3)) == [1]


@pytest.mark.parametrize(
    ("line", "constitution", "is_tended"), [("back", 50, True), ("front", 50, False), ("front", 12, True)]
)
def test_he_leaves_the_melee_to_bandage_only_a_friend_who_is_about_to_die(line, constitution, is_tended):
    patient = PATIENT.tune(hits_taken=99, constitution=constitution)
    rules = only_the_healer(bleeding(patient, 5).tune(recipe("first-aid")))
    [[hits, _]] = after_a_fight([patient, HEALER.tune(line=line, traits={"first_aid": 1000})], rules, rounds=2)
    assert hits == (104 if is_tended else 109)


def test_the_dead_are_no_patients():
    side = [PATIENT.tune(hits_taken=151), PATIENT.tune(hits_taken=30), HEALER]
    assert after_a_fight(side, without_fumbles().tune(CURES_10)) == [[151, 20, 0]]


def test_one_who_tends_makes_no_attack(tmp_path):
    assert rounds_with_a_blow("Slow", blows_of(SLOW.tune(level=9), POST, scripted(tmp_path).tune(CURES_10))) == []


def test_the_stunned_do_not_tend():
    rules = without_fumbles().tune(each_round(daze={"when": "level == 9 and round == 1", "stun": "2"}) | CURES_10)
    assert after_a_fight([PATIENT.tune(hits_taken=50), HEALER], rules, rounds=3) == [[40, 0]]


@pytest.mark.parametrize("clock", [False, True])
def test_he_gets_up_in_the_round_after_he_is_healed_below_his_hit_points(clock):
    rules = without_fumbles().tune(CURES_10 | {"clock.enabled": clock})
    # The first round takes him to 100, which is still down, and the second to 90.
    blows = blows_of([SLOW.tune(hits_taken=110, constitution=50), HEALER, WALL], FOE, rules, rounds=3)
    assert rounds_with_a_blow("Slow", blows) == [3]


@pytest.mark.parametrize(
    ("wound", "p_down"),
    [({"extra_hits": "99"}, 0), ({"out": "true"}, 1), ({"extra_hits": "99", "out": "true"}, 1), ({"stun": "11"}, 1)],
    ids=["hits", "out", "both", "stun"],
)
def test_no_healing_gets_up_one_whom_a_critical_has_put_out(tmp_path, wound, p_down):
    only_once = {"house.once": {"when": "round > 1", "severity": "0"}, "house.wound": wound}
    rules = scripted(tmp_path).tune(CURES_10 | only_once)
    side = [PATIENT.tune(db=0), HEALER, WALL]
    assert fates(side, QUICK.tune(target="weakest"), rules, rounds=3)["Patient"]["p_down"] == p_down


@pytest.mark.parametrize(("bleeds", "left"), [(3, 0), (5, 0), (8, 3)])
def test_first_aid_stops_at_most_5_hits_a_round(bleeds, left):
    patient = PATIENT.tune(hits_taken=99, constitution=30)
    rules = bleeding(patient, bleeds).tune(recipe("first-aid"))
    # He falls as the first round ends, and is tended in the second.
    [[hits, _]] = after_a_fight([patient, HEALER.tune(traits={"first_aid": 1000})], only_the_healer(rules), rounds=2)
    assert hits == 99 + bleeds + left


def only_the_healer(rules):
    return rules.tune({"house.first_aid.traits.first_aid": 0})


@pytest.mark.parametrize(("level", "stops"), [(1, 1), (2, 3), (3, 3), (4, 5), (20, 5)])
def test_a_spell_stops_1_3_or_5_hits_a_round_from_levels_1_2_and_4(level, stops):
    rules = bleeding(PATIENT, 9).tune(recipe("healing-spells"))
    healer = HEALER.tune(level=level, traits={"healing_spells": 1})
    assert after_a_fight([PATIENT, healer], rules, rounds=3) == [[9 + 2 * (9 - stops), 0]]


@pytest.mark.parametrize(("bleeds", "is_cured"), [(2, True), (3, False)])
def test_a_healer_cures_the_badly_hurt_before_he_stops_a_trickle(bleeds, is_cured):
    patient = PATIENT.tune(hits_taken=50 - bleeds)
    rules = bleeding(patient, bleeds).tune(recipe("healing-spells"))
    [[hits, _]] = after_a_fight([patient, HEALER.tune(traits={"healing_spells": 1})], rules, rounds=2)
    assert hits < 50 if is_cured else hits == 50


@pytest.mark.parametrize(("hits", "after"), [(80, 85), (10, 20)])
def test_a_healer_under_attack_stops_his_own_bleeding_only_before_it_fells_him(hits, after):
    healer = PATIENT.tune(level=4, hits_taken=hits, traits={"healing_spells": 1})
    rules = bleeding(healer, 5).tune(recipe("healing-spells", share_of_hits_lost=1))
    assert next(rm.duel(healer, POST, rules, fights=1, rounds=2).arena.play(1)).after.hits[0, 0] == after


def assert_are_sums_of_d10s(cured, dice):
    assert dice <= min(cured) and max(cured) <= 10 * dice
    assert sum(cured) / len(cured) == pytest.approx(5.5 * dice, abs=0.6)


@pytest.mark.parametrize(("level", "dice"), [(1, 1), (3, 1), (4, 3), (7, 3), (8, 5)])
def test_a_spell_cures_1d10_3d10_or_5d10_from_levels_1_4_and_8(level, dice):
    side = [PATIENT.tune(hits_taken=90), HEALER.tune(level=level, traits={"healing_spells": 1})]
    after = after_a_fight(side, without_fumbles().tune(recipe("healing-spells")), fights=2000)
    assert_are_sums_of_d10s([90 - hits for hits, _ in after], dice)


@pytest.mark.parametrize(("strong", "dice"), [(0, 1), (1, 5)])
def test_a_herb_cures_1_to_10_hits_or_5_to_50(strong, dice):
    rules = without_fumbles().tune(recipe("herbs", strong=strong))
    after = after_a_fight([PATIENT.tune(hits_taken=90)], rules, fights=2000)
    assert_are_sums_of_d10s([90 - hits for [hits] in after], dice)
