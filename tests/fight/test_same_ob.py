"""A fighter has one OB on every screen, and nobody is said to parry with more than he plays."""

import pytest

import rmlab as rm
from rmlab.charts.fighter_summary import summary
from rmlab.fighters.idle_fields import idle_fields
from rmlab.fighters.parry_limit import parry_in_words

RMSS, ARS_CERTO = rm.Rules.load(), rm.Rules.load("ars-certo")
# He is never hurt, and parries nothing.
POST = rm.Fighter(name="Post", hit_points=900, weapon="broadsword", at=20, db=900)


def hero(**fields):
    return rm.Fighter(**{"name": "Asa", "hit_points": 90, "weapon": "broadsword", "ob": 70} | fields)


def giant(**fields):
    return hero(**{"weapon": "two-handed sword"} | fields)


def first_ob(fighter, rules):
    blows = rm.duel(fighter, POST, rules, fights=1, rounds=1).blows(1)
    return blows.filter(attacker="Asa")["ob"][0]


@pytest.mark.parametrize(
    ("fighter", "rules", "said", "left"),
    [
        (hero(shield="normal"), ARS_CERTO, "70 − 5 for blocking", 65),
        (hero(shield="normal", parry_share=0.2), RMSS, "70 − 14 for parrying", 56),
        # A half parry takes 15% of the round, and half of the OB.
        (hero(shield="normal", parry="half"), ARS_CERTO, "70 − 5 for blocking − 50 for parrying", 15),
        # So does a parry by points, and its 14 points.
        (hero(shield="normal", parry_share=0.2), ARS_CERTO, "70 − 5 for blocking − 29 for parrying", 36),
        (giant(parry_share=0.6), RMSS, "70 − 35 for parrying", 35),
        (hero(attack="overhand"), RMSS, "70 + 10 for his kind of attack", 80),
    ],
)
def test_what_a_block_or_a_parry_takes_from_my_ob_is_said_and_is_what_i_fight_with(fighter, rules, said, left):
    assert "OB 70." in summary(fighter, rules)
    assert f"He attacks with {said} = OB {left}." in summary(fighter, rules)
    assert first_ob(fighter, rules) == left


def test_all_of_my_ob_is_said_to_leave_me_no_attack_under_ars_certo():
    assert summary(hero(parry_share=1), ARS_CERTO).endswith("His full parry leaves him no attack.")
    # His weapon cuts the parry to half, but it is still the full parry that he declared.
    assert parry_in_words(giant(parry_share=1), [POST], ARS_CERTO) == "100% parry (50% of OB)"
    assert parry_in_words(giant(parry_share=0.6, parry_speed="snap"), [POST], ARS_CERTO) == "50% snap parry"


def test_the_form_lets_me_say_how_fast_and_how_often_i_parry_by_points():
    assert not {"parry_speed", "parries"} & idle_fields({"weapon": "mace", "parry_share": 0.2}, ARS_CERTO)
    # One who is stunned parries at his `parry_speed`, whatever his tactic.
    assert {"parry_speed", "parries"} & idle_fields({"weapon": "mace"}, ARS_CERTO) == {"parries"}


def test_a_tactic_that_takes_nothing_is_not_spoken_of():
    assert summary(hero(shield="normal"), RMSS) == "90 hits, AT 1, DB 20 with a normal shield. Broadsword OB 70."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("house", "ob"), [({}, 70), ({"house.heavy": {"when": "attacker_at >= 13", "total_ob": "total_ob - 8"}}, 62)]
)
def test_a_built_fighter_has_the_same_ob_in_an_encounter(house, ob):
    rules = ARS_CERTO.tune(house)
    ranks = {"weapon skill": 10, "weapon category": 10, "body development": 5}
    built = rm.build(
        "fighter", 5, rules=rules, ranks=ranks, at=13, shield="normal", attack="forehand", parry_share=0, fights=50
    )
    # 30 for ten ranks of the skill, 20 for ten of its category, and 20 for being a Fighter.
    assert built.levels["ob"][-1] == ob
    for said in (built.findings[0], summary(built.fighter, rules)):
        assert f"OB {ob}" in said
        assert f"{ob} − 5 for blocking = OB {ob - 5}." in said


@pytest.mark.parametrize(
    ("weapon", "foe_weapon", "most"),
    [
        ("two-handed sword", "mace", "50%"),
        ("two-handed sword", "two-handed sword", "100%"),
        ("two-handed sword", "spear", "100%"),
        ("spear", "two-handed sword", "50%"),
        ("spear", "mace", "50%"),
        ("spear", "spear", "100%"),
        ("mace", "spear", "100%"),
    ],
)
def test_the_shares_that_are_tried_end_where_the_weapon_does(weapon, foe_weapon, most):
    found = rm.tactics(hero(weapon=weapon), hero(name="Bo", weapon=foe_weapon), fights=2, rounds=1, foe_options=[{}])
    assert found.own == ["0%", "20%", "40%", *(["50%"] if most == "50%" else ["60%", "80%", "100%"])]
    assert (f"With the {weapon}, Asa parries with at most 50% of OB against the {foe_weapon}." in found.advice) == (
        most == "50%"
    )


def test_claws_put_no_limit_on_a_two_hander_and_a_house_rule_can_move_it():
    quick = {"fights": 2, "rounds": 1, "foe_options": [{}]}
    assert rm.tactics(giant(), "wolf", **quick).own[-1] == "100%"
    assert rm.tactics(giant(), "guard", RMSS.tune({"parry.limited": 0.3}), **quick).own == ["0%", "20%", "30%"]


def test_shares_that_i_list_are_named_as_they_are_played():
    options = [{"parry_share": share} for share in (0.3, 0.6, 0.8)]
    found = rm.tactics("guard", giant(), options=[{}], foe_options=options, fights=2, rounds=1)
    assert found.foes == ["Forehand, 30% parry", "Forehand, 50% parry"]


@pytest.mark.slow
def test_under_ars_certo_a_two_handers_full_parry_says_how_much_it_has():
    found = rm.tactics(giant(), "guard", ARS_CERTO, foe_options=[{}], fights=2, rounds=1)
    assert {"Forehand, 50% parry", "Full normal (50% of OB)"} <= set(found.own)
    assert not [name for name in found.own if "60%" in name or "80%" in name or "100%" in name]


@pytest.mark.slow
def test_a_built_two_hander_is_told_to_parry_with_no_more_than_half():
    gear = {"weapon": "two-handed sword", "ranks": "even", "fights": 50}
    assert {each.parry_share for each in rm.build("fighter", 5, 20, **gear)._contest.pool.styles.with_tactic} == {
        0,
        0.1,
        0.2,
        0.4,
        0.5,
    }
    assert rm.build("fighter", 5, 20, parry_share=0.8, **gear).tactic.endswith(", 50% parry")
    mixed = rm.build("fighter", 5, 20, parry_share=0.8, foes=["wolf", POST], **gear)
    assert mixed.tactic.endswith(", 80% parry (50% against the broadsword)")
    against_him = rm.build("fighter", 2, 20, ranks="even", foes=giant(parry_share=0.6), fights=50)
    assert against_him.duels["foe_tactic"][0].endswith(", 50% parry")


def test_the_form_gives_my_ob_before_my_block_and_says_what_that_takes():
    form = rm.panel("fighter", rules=ARS_CERTO, ob=70, shield="normal").picture.answer
    assert form.findings == (
        "Your fighter has OB 70, and DB 20 in melee. He attacks with 70 − 5 for blocking = OB 65.",
    )
    assert set(form.rows["total_ob"]) == {70}


def test_a_replay_says_that_a_block_and_a_parry_have_come_off_the_ob():
    fought = rm.duel(hero(shield="normal", parry_share=0.2), POST, ARS_CERTO, fights=1, rounds=1)
    assert "70 − 14 kept to parry − 20 for the time spent blocking and parrying = 36" in fought.replay().steps[0]


def test_a_fight_says_when_a_weapon_cuts_the_parry_that_was_asked_for():
    said = "With the two-handed sword, Asa parries with at most 50% of OB against the broadsword."
    assert rm.skirmish(["wolf", POST], giant(parry_share=0.6), fights=1, rounds=1).not_played == (said,)
    assert not rm.duel(giant(parry_share=0.5), POST, fights=1, rounds=1).not_played
    assert not rm.skirmish([giant(parry_share=0.6), POST], "wolf", fights=1, rounds=1).not_played


@pytest.mark.slow
def test_a_duels_caption_and_a_sweeps_axis_stop_where_the_weapon_does():
    duel = rm.panel("duel", a=giant(), b="guard", a_parry="60%", fights=100)
    assert "Asa: forehand, 50% parry" in duel.picture.answer.subtitle
    sweep = rm.panel("sweep", a=giant(), b="guard", vary="a.parry_share", fights=100)
    assert set(sweep.data["x"]) == {0, 0.2, 0.4, 0.5}
