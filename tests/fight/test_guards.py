"""Which blow a shield or a parry meets, and what it costs. Each figure is worked out by hand from the rules."""

import pytest

import rmlab as rm
from tests.fight.cases import EVERY
from tests.fight.scripted import POST, QUICK, blows_of, scripted, without_fumbles

RMSS, ARS = without_fumbles(), without_fumbles(rm.Rules.load("ars-certo"))
under_both = pytest.mark.parametrize("rules", [RMSS, ARS], ids=["rmss", "ars-certo"])
HERO = POST.tune(name="Hero", db=900, ob=100, maneuvers=EVERY)
# The goblin strikes before the hero, and the orc after him.
GOBLIN = POST.tune(name="Goblin", ob=40, attack="backhand", maneuvers=EVERY)
ORC = POST.tune(name="Orc", ob=100, attack="overhand", maneuvers=EVERY)


def dbs(hero, foes, rules, **options):
    """Each attack on the hero in turn, with the DB that it meets."""
    return blows_of(hero, foes, rules, **options).filter(target="Hero").select("attacker", "db").rows()


@under_both
def test_a_shield_is_kept_from_a_weak_arrow_for_the_scimitar(rules):
    archer, orc = GOBLIN.tune(weapon="short bow"), ORC.tune(weapon="scimitar")
    assert dbs(HERO.tune(shield="normal"), [archer, orc], rules) == [("Goblin", 900), ("Orc", 920)]


@under_both
def test_a_shield_is_not_kept_for_an_archer_who_is_loading(rules):
    foes = [GOBLIN, ORC.tune(weapon="heavy crossbow")]
    assert dbs(HERO.tune(shield="normal"), foes, rules, rounds=2) == [("Goblin", 900), ("Orc", 920), ("Goblin", 920)]


def test_range_counts_in_whose_attack_is_the_worst():
    # At 150 feet the long bow's 100 is 70, and the short bow's 125, less 20 for a snap shot, is 65.
    foes = [GOBLIN.tune(weapon="short bow", ob=125), ORC.tune(weapon="long bow", attack="forehand")]
    assert dbs(HERO.tune(shield="normal"), foes, RMSS, distance=150) == [("Goblin", 900), ("Orc", 920)]


@pytest.mark.parametrize("layers", [(), ("ars-certo",)])
def test_a_shield_leaves_the_stunned_orc_for_the_other(tmp_path, layers):
    hero = QUICK.tune(name="Hero", db=900, shield="normal", target="weakest", maneuvers=EVERY)
    foes = [ORC.tune(db=0, hit_points=500), GOBLIN.tune(attack="forehand")]
    assert dbs(hero, foes, scripted(tmp_path, *layers)) == [("Goblin", 900), ("Orc", 920)]
    assert dbs(hero, foes, scripted(tmp_path, *layers, A={"stun": 1})) == [("Goblin", 920)]


def test_in_rmss_a_shield_meets_both_weapons_of_one_foe_and_a_block_meets_one():
    hero, rogue = HERO.tune(shield="normal"), ORC.tune(off_hand="dagger")
    assert [[db for _, db in dbs(hero, rogue, rules)] for rules in (RMSS, ARS)] == [[920, 920], [920, 900]]


def test_a_block_to_spare_is_spent_on_the_weaker_attack():
    assert dbs(HERO.tune(shield="normal", blocks=2), [GOBLIN, ORC], ARS) == [("Goblin", 920), ("Orc", 920)]


@pytest.mark.parametrize(("rules", "met"), [(RMSS, "flank"), (ARS, "front")], ids=["rmss", "ars-certo"])
def test_a_shield_turns_to_the_flank_but_a_block_cannot_and_neither_meets_the_rear(rules, met):
    blows = blows_of(HERO.tune(shield="normal"), [ORC] * 6, rules).filter(target="Hero")
    assert blows.filter(db=920)["position"].to_list() == [met]


def test_in_rmss_a_parry_meets_the_foe_that_he_attacks_and_not_the_worst():
    hero = HERO.tune(parry_share=0.3, target="weakest")
    assert dbs(hero, [GOBLIN.tune(hit_points=500), ORC], RMSS) == [("Goblin", 930), ("Orc", 900)]


def test_under_ars_certo_a_parry_is_kept_for_the_worst_whomever_he_attacks():
    hero, goblin = HERO.tune(parry_share=0.3, target="weakest"), GOBLIN.tune(hit_points=500, attack="forehand")
    # His 30 points, and the mace's 5.
    assert dbs(hero, [goblin, ORC], ARS) == [("Goblin", 900), ("Orc", 935)]


def test_under_ars_certo_a_parry_by_points_takes_15_percent_of_the_round():
    own = [blows_of(HERO.tune(parry_share=0.3), ORC, rules).filter(attacker="Hero")["ob"][0] for rules in (RMSS, ARS)]
    assert own == [100 - 30, 100 - 30 - 15]


@pytest.mark.parametrize(
    ("speed", "snap", "deliberate"), [("snap", 915, 915), ("normal", 900, 935), ("deliberate", 900, 945)]
)
def test_under_ars_certo_a_parry_by_points_misses_a_faster_attack(speed, snap, deliberate):
    hero = HERO.tune(parry_share=0.3, parry_speed=speed)
    assert dbs(hero, GOBLIN, ARS) + dbs(hero, ORC, ARS) == [("Goblin", snap), ("Orc", deliberate)]


def test_under_ars_certo_a_parry_with_all_his_ob_leaves_him_no_attack():
    assert blows_of(HERO.tune(parry_share=1), ORC, ARS).select("attacker", "db").rows() == [("Orc", 1005)]
