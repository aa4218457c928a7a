"""A surprised side acts last in the first round, is easier to hit, does not parry, and may lose the round."""

import pytest

import rmlab as rm
from tests.fight.cases import EVERY
from tests.fight.scripted import POST, QUICK, SLOW, blows_of, scripted, without_fumbles
from tests.house.staged import recipe

NOBODY_HESITATES = {"fight.surprised_lose_round": 0}
ARCHER = rm.Fighter(name="Archer", weapon="long bow", hit_points=50, ob=50)
MAGE = rm.Fighter(name="Mage", weapon="fire bolt", hit_points=50, ob=50, prepare=0)


@pytest.fixture
def rules(tmp_path):
    return scripted(tmp_path).tune(NOBODY_HESITATES)


def by(name, blows, column):
    return blows.filter(attacker=name)[column].to_list()


@pytest.mark.parametrize("clock", [False, True])
def test_the_surprised_strike_last_however_quick_they_are(rules, clock):
    blows = blows_of(QUICK, SLOW.tune(attack="overhand"), rules.tune({"clock.enabled": clock}), surprised="party")
    assert blows["attacker"].to_list() == ["Slow", "Quick"]


def test_surprise_gives_20_in_melee_and_lasts_one_round(rules):
    blows = blows_of(SLOW, QUICK, rules, surprised="foes", rounds=2)
    # Quick's snap attack is at -20.
    assert blows.select("attacker", "ob").rows() == [("Slow", 320), ("Quick", 280), ("Quick", 280), ("Slow", 300)]


def test_the_surprised_do_not_parry_and_so_strike_with_all_their_ob(rules):
    blows = blows_of(SLOW.tune(parry_share=0.4), QUICK, rules, surprised="party", rounds=2)
    assert (by("Quick", blows, "db"), by("Slow", blows, "ob")) == ([0, 120], [300, 180])


def test_a_setting_lets_the_surprised_parry(rules):
    blows = blows_of(SLOW.tune(parry_share=0.4), QUICK, rules.tune({"fight.surprised_parry": True}), surprised="party")
    assert (by("Quick", blows, "db"), by("Slow", blows, "ob")) == ([120], [180])


@pytest.mark.parametrize(("layers", "db"), [((), [20, 20]), (("ars-certo",), [0, 20])])
def test_surprise_gets_past_a_shield_only_under_ars_certo(tmp_path, layers, db):
    guard, quick = SLOW.tune(shield="normal", maneuvers=EVERY), QUICK.tune(maneuvers=EVERY)
    assert by("Quick", blows_of(guard, quick, scripted(tmp_path, *layers), surprised="party", rounds=2), "db") == db


@pytest.mark.parametrize(("shooter", "ob", "db"), [(ARCHER, 50, 15), (MAGE, 80, 0)], ids=["arrow", "bolt"])
def test_a_bolt_finds_the_surprised_standing_still_and_an_arrow_gains_nothing(shooter, ob, db):
    blows = blows_of(shooter, POST.tune(db=0, qu=5), without_fumbles(), surprised="foes", distance=50)
    assert blows.select("ob", "db").rows() == [(ob, db)]


def test_half_of_the_surprised_lose_their_round(tmp_path):
    blows = rm.duel(QUICK, SLOW, scripted(tmp_path), surprised="foes", fights=1000, rounds=1).blows(1000)
    assert len(by("Quick", blows, "ob")) == 1000
    assert len(by("Slow", blows, "ob")) == pytest.approx(500, abs=60)


@pytest.mark.slow
def test_on_the_clock_one_who_is_stunned_by_surprise_pays_for_his_parry_afterwards(tmp_path):
    rules = scripted(tmp_path, "ars-certo", B={"stun": "1!"})
    rules = rules.tune(NOBODY_HESITATES | {"clock.enabled": True, "house.once": {"when": "round > 1", "severity": "0"}})
    fencer = QUICK.tune(attack="forehand", parry_share=0.1, maneuvers=EVERY, qu=-11)
    blows = blows_of(fencer, SLOW.tune(maneuvers=EVERY, qu=-11), rules, surprised="party", rounds=4)
    # He is stunned from 10 seconds to 20. His attack then takes 10, and his parry 1.5.
    assert by("Quick", blows, "round") == [4]


def test_ambush_raises_the_roll_of_a_critical_by_his_ranks_and_only_by_surprise(rules):
    # The critical's roll is 50 before the ambush, and shows as its extra hits.
    shown = (
        {"house.steady": {"critical_roll": "50"}} | recipe("ambush") | {"house.shows": {"extra_hits": "critical_roll"}}
    )
    blows = blows_of(QUICK.tune(traits={"ambush": 7}), POST.tune(db=0), rules.tune(shown), surprised="foes", rounds=2)
    assert by("Quick", blows, "taken") == [1 + 57, 1 + 57 + 1 + 50]


@pytest.mark.parametrize("play", [rm.duel, rm.skirmish, rm.campaign])
@pytest.mark.parametrize("surprised", ["orcs", True, 1])
def test_only_the_party_or_the_foes_can_be_surprised(play, surprised):
    with pytest.raises(rm.InputError, match=r"(?s)surprised.*party.*foes"):
        play(QUICK, [SLOW] if play is rm.campaign else SLOW, surprised=surprised)


@pytest.mark.parametrize(("friends", "modifier"), [([SLOW], -25), ([], 0)], ids=["in melee", "alone"])
def test_a_shot_at_one_who_is_in_melee_costs_what_the_setting_says(friends, modifier):
    rules = without_fumbles().tune({"fight.into_melee": 25})
    blows = blows_of([ARCHER, *friends], POST, rules, distance=0 if friends else 20)
    assert by("Archer", blows, "modifier") == [modifier]
