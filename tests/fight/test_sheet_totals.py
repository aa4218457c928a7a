"""A sheet's totals mean one thing, whatever rules are being tested."""

import pytest

import rmlab as rm
from tests.fight.scripted import POST
from tests.fight.test_sheet import read  # noqa: F401
from tests.workbench.test_sheets import refused

# Each changes a part of some total.
TUNED = {
    "defense.shields.normal.melee": 50,
    "defense.per_qu": 5,
    "ranks.skill.first": 6,
    "ranks.combined.first": 1,
    "weapons.mace.agile": True,
    "house.boost": {"total_ob": "total_ob + 30", "total_db": "total_db + 30"},
}
PARTY = """Name,Hits,AT,Weapon,Off hand,Ranks,Lore,St,Ag,Qu,In,Shield,Dodge ranks,Shield ranks,Total OB,Total DB
Asa,70,1,mace,,10,,5,2,5,,normal,,,95,40
Bo,70,1,rapier,dagger,10,,5,2,5,1,,10,,95,40
Cy,70,1(40),martial arts strikes,,12,20,,,5,,,10,,95,
Di,70,1(60s),club,,5,,,2,5,,,,10,95,
"""
SCENARIOS = """Weapon,AT,Ranks,Strength,Quickness,Shield,Dodge ranks,Total OB,Total DB
mace,1,10,5,5,normal,,95,40
mace,1,10,5,5,,10,95,40
"""


def other_rules():
    ars = rm.Rules.load("ars-certo")
    return [
        rm.Rules.load().tune(TUNED),
        rm.Rules.load("aernth"),
        ars,
        ars.tune({"defense.dodge.first": 4, "categories.progressions": True}),
    ]


def test_a_sheet_gives_equal_fighters_under_any_rules(read):  # noqa: F811
    party = read(PARTY)
    # Ten ranks give 50, twelve 56 and five 25. Quickness gives 15, and a normal shield 20.
    assert [each.ob for each in party] == [95 - 50 - 12, 95 - 50 - 7, 95 - 56, 95 - 25 - 2]
    # Ten ranks give 10 in Dodge, with three Quicknesses; and 20 in Shield, with two and Agility.
    assert [each.db for each in party] == [40 - 15 - 20, 40 - 25, 40 - 25, 60 - 32 - 20]
    for rules in other_rules():
        assert read(PARTY, rules) == party


def test_a_sheet_gives_equal_scenarios_under_any_rules(tmp_path):
    (tmp_path / "mine.csv").write_text(SCENARIOS)
    for rules in [None, *other_rules()]:
        assert rm.read_scenarios(tmp_path / "mine.csv", rules).select("ob", "db").rows() == [(35, 5), (35, 15)]


def test_the_totals_in_my_saved_odds_are_results_and_not_read_back(tmp_path):
    rules = rm.Rules.load().tune(TUNED)
    answer = rm.odds(rm.grid(weapon="mace", at=1, ranks=10, db=10, shield="normal"), rules)
    answer.write_csv(tmp_path / "odds.csv")
    again = rm.odds(rm.read_scenarios(tmp_path / "odds.csv", rules))
    assert again.select("total_ob", "total_db").rows() == [(50, 30)]


def test_a_better_shield_raises_a_db_that_was_given_as_a_total(read):  # noqa: F811
    rules = rm.Rules.load().tune({"defense.shields.normal.melee": 50})
    asa = read(PARTY, rules)[0]
    blows = rm.duel(asa, asa.tune(name="Twin"), rules, fights=20, rounds=1).blows()
    assert blows["db"].max() == 40 + 30


def test_a_printed_db_holds_the_defense_skills_that_he_has_ranks_in(ars):
    dodger = rm.Fighter(hit_points=50, weapon="mace", at="1(40)", qu=5, dodge_ranks=10)
    assert rm.duel(dodger, dodger.tune(name="Twin"), ars, fights=20, rounds=1).blows()["db"].max() == 40


def test_my_own_weapon_has_a_total_too(read):  # noqa: F811
    rules = rm.Rules.load().tune({"weapons.foil": {"table": "rapier", "agile": True}, "ranks.skill.first": 6})
    (fencer,) = read("Hits,Weapon,Ranks,St,Ag,Total OB\n50,foil +5,10,1,8,95", rules)
    assert (fencer.weapon, fencer.ob) == ("foil", 95 - 50 - 17)


@pytest.mark.parametrize(
    ("columns", "cells", "asked"),
    [
        ("DB,Shield", "mace,30,normal", ["DB"]),
        ("Defensive bonus,Quickness", "mace,30,5", ["DB"]),
        ("DB,Armor quality", "mace,30,10", ["DB"]),
        ("DB,Dodge ranks", "mace,30,10", ["DB"]),
        ("OB,Ranks", "mace,80,10", ["OB"]),
        ("OB,Strength", "mace,80,5", ["OB"]),
        ("OB", "+10 mace,80", ["OB"]),
        ("OB,DB,Ranks,Shield", "mace,80,30,10,yes", ["OB", "DB"]),
    ],
)
def test_a_plain_ob_or_db_beside_its_parts_is_asked_about(read, columns, cells, asked):  # noqa: F811
    with pytest.raises(rm.InputError) as error:
        read(f"Hits,Weapon,{columns}\n50,{cells}")
    assert [name for name in ("OB", "DB") if f'"Total {name}" or "Other {name}"' in str(error.value)] == asked


@pytest.mark.parametrize(
    ("sheet", "ob", "db"),
    [
        ("Hits,Weapon,OB,DB,Shield,Quickness,Strength\n50,mace,80,30,no,0,0", 80, 30),
        ("Hits,Weapon,Other OB,Other DB,Ranks,Shield\n50,mace,8,3,10,normal", 8, 3),
        ("hit_points,weapon,OB,DB,Ranks,Shield\n50,mace,8,3,10,normal", 8, 3),
        ("Hits,Weapon,DB,Total DB,Shield\n50,mace,3,23,normal", 0, 3),
        ("Hits,Weapon,DB,Quickness\n50,mace,40s,5", 0, 5),
        ("Hits,Weapon,Total DB,Quickness\n50,mace,40s,5", 0, 5),
        ("Hits,Attacks,OB,Strength\n50,60MBi,10,5", 10, 0),
        ("Hits,Weapon,Total OB,OB from material\n50,mace,80,10", 80, 0),
    ],
)
def test_nothing_is_asked_of_a_sheet_that_can_mean_one_thing(read, sheet, ob, db):  # noqa: F811
    (fighter,) = read(sheet)
    assert (fighter.ob, fighter.db) == (ob, db)


RM2 = "Name,Hits,AT,Weapon,Ranks,Total OB,Total DB,St,Qu,Co\nOrla,60,1,broadsword,8,60,20,+10,+20,+5\n"


def test_an_rm2_fighter_has_his_totals_and_i_am_told(read):  # noqa: F811
    with pytest.warns(UserWarning, match=r"party.csv: .*Quickness \+20.*RM2") as said:
        (orla,) = read(RM2)
    assert [each.filename.endswith("test_sheet.py") for each in said] == [True]
    assert orla == rm.Fighter(name="Orla", hit_points=60, weapon="broadsword", ranks=8, ob=60 - 40, db=20)
    assert set(rm.duel(orla, POST, fights=5, rounds=1).blows().filter(attacker="Orla")["ob"]) == {60}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Name,Hits,AT,Weapon,Total OB,DB,Qu\nOrla,60,1,broadsword,60,20,+20", '"Total DB" or "Other DB"…RM2'),
        ("Name,Hits,Weapon,Ranks,St,Qu\nOrla,60,mace,8,15,5", 'line 2…RM2…Orla\'s "Total OB" and "Total DB"'),
        ("Name,Hits,Weapon,Total OB,Other DB,Qu\nOrla,60,mace,60,5,20", 'RM2…Orla\'s "Total DB";'),
        ("Name,Hits,Weapon,Ranks,St,Ag,Qu\nOrla,60,mace,8,22,17,4", "RM2"),
        ("Name,Hits,Weapon,St,Edition\nOrla,60,mace,10,RMC", "RM2"),
        ("Name,Hits,Weapon,Edition\nOrla,60,mace,RMU", 'the edition "RMU" cannot be used'),
    ],
)
def test_rm2_bonuses_with_no_totals_are_refused(read, sheet, message):  # noqa: F811
    with refused(message):
        read(sheet)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("sheet", "st"),
    [
        ("Hits,Weapon,St,Qu\n60,mace,10,5", 10),
        ("Hits,Weapon,St,Qu\n60,mace,15,3", 15),
        ("Hits,Weapon,St,Creature\n60,club,20,large", 20),
        ("Hits,Weapon,St,Edition\n60,mace,15,RMSS", 15),
        ("hit_points,weapon,st\n60,mace,20", 20),
    ],
)
def test_a_strong_fighter_of_rmss_keeps_his_strength(read, sheet, st):  # noqa: F811
    assert read(sheet)[0].st == st
