"""A rule for each round can choose how much of his OB a fighter parries with."""

import pytest
from polars.testing import assert_frame_equal

import rmlab as rm
from tests.fight.cases import AXE, KNIFE, SWORD
from tests.fight.scripted import QUICK, SLOW, blows_of, scripted
from tests.house.deeds import each_round
from tests.house.staged import recipe

pytestmark = pytest.mark.slow

ARS, CLOCK = ("ars-certo",), {"clock.enabled": True}
FENCER = SWORD.tune(attack="slash", maneuvers=["slash", "parry"])


def parries_with(share):
    return each_round(stance={"when": "in_party", "parry_share": str(share)})


def blows(fighter, rules):
    return rm.skirmish(fighter, [KNIFE] * 2, rules, fights=30, rounds=4).blows(30)


@pytest.mark.parametrize(
    ("fighter", "share", "layers", "changes"),
    [
        pytest.param(SWORD, 0.4, (), {}, id="rmss"),
        pytest.param(SWORD.tune(parry="full"), 0, (), {}, id="in place of a declared parry"),
        pytest.param(AXE.tune(parry_share=0), 0.8, (), {}, id="within his weapon's limit"),
        pytest.param(FENCER, 0.4, ARS, {}, id="ars certo"),
        pytest.param(FENCER, 1, ARS, {}, id="a full parry"),
        pytest.param(FENCER.tune(parries=2), 0.4, ARS, {}, id="two parries"),
        pytest.param(FENCER.tune(parries=2), 0.4, ARS, CLOCK, id="on the clock"),
    ],
)
def test_a_rules_parry_gives_the_very_same_fights_as_that_tactic(fighter, share, layers, changes):
    rules = rm.Rules.load(*layers).tune(changes)
    by_tactic = blows(fighter.tune(parry=None, parry_share=share), rules)
    assert_frame_equal(blows(fighter, rules.tune(parries_with(share))), by_tactic)


def test_a_rule_that_leaves_his_share_alone_leaves_him_his_declared_parry():
    fighter, rules = FENCER.tune(parry="half"), rm.Rules.load(*ARS)
    assert_frame_equal(blows(fighter, rules.tune(parries_with("parry_share"))), blows(fighter, rules))


@pytest.mark.parametrize(("share", "ob"), [(0.333, 201), (0.335, 198), (-1, 300), ("3 + 4", 0)])
def test_a_share_is_a_whole_percentage_from_0_to_100(tmp_path, share, ob):
    found = blows_of(SLOW, QUICK, scripted(tmp_path).tune(parries_with(share)))
    assert found.filter(attacker="Slow")["ob"].to_list() == [ob]


@pytest.mark.parametrize("share", ["50", "50 if stun else 0"])
def test_a_percentage_is_not_taken_for_all_of_his_ob(share):
    with pytest.raises(rm.InputError, match=r"for 50% write 0\.5"):
        rm.Rules.load().tune(parries_with(share))


def test_he_drops_his_parry_while_his_foe_is_stunned(tmp_path):
    once = {"house.once": {"when": "round > 1", "severity": "0"}}
    rules = scripted(tmp_path, A={"stun": "2!"}).tune(recipe("press-the-stunned") | once)
    found = blows_of(QUICK.tune(parry_share=0.5), SLOW, rules, rounds=3)
    # His snap attack is at -20, and in the second round has 20 for a stunned foe.
    assert found.filter(attacker="Quick")["ob"].to_list() == [130, 300, 130]


def test_one_who_cannot_attack_does_not_press_the_stunned(tmp_path):
    pressed = each_round(pressed={"when": "in_party and round == 3", "must_parry": "1"})
    rules = scripted(tmp_path, A={"stun": 3}).tune(pressed).tune(recipe("press-the-stunned"))
    steps = rm.duel(QUICK.tune(parry_share=0.1), SLOW, rules, fights=1, rounds=3).replay().steps
    assert [step[:7] for step in steps if "keeps no parry" in step] == ["Round 2"]
