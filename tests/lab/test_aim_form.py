"""A designer writes aims with no code."""

from dataclasses import replace
from pathlib import Path

import pytest

import rmlab as rm
from rmlab.core.layers.aims import Aim
from rmlab.lab.bench.aim_fields import DUEL, LEVEL
from rmlab.lab.bench.aim_form import AimForm
from rmlab.lab.panel.aims import AimsList
from tests.helpers import table_text
from tests.workbench.test_aims import EXAMPLE


class Designer:
    """Holds the rules, as a panel does, and fills in the form."""

    def __init__(self, rules):
        self.rules, self.form = rules, AimForm(self.take)
        self.form.follow(rules)

    def take(self, aims):
        self.rules = replace(self.rules, aims=aims)
        self.form.follow(self.rules)

    def write(self, button=None, **values):
        (button or self.form.add).click()
        for name, value in values.items():
            getattr(self.form.fields, name).value = value
        self.form.accept.click()
        return self.form.message.value


@pytest.fixture
def me(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Designer(rm.Rules.load("ars-certo"))


def test_a_chance_is_typed_as_a_percentage_and_the_aim_gets_a_name(me):
    assert me.write(measure="Chance of a fumble", weapons=["mace"], armor="17 - 20", obs="60, 90", at_most="2,5") == ""
    (aim,) = me.rules.aims
    assert aim.name == "Chance of a fumble with a mace at OB 60 or 90 against AT 17 to 20 and DB 20: at most 2.5%"
    assert (aim.at_most, aim.scenarios) == (0.025, {"weapon": "mace", "at": (17, 18, 19, 20), "ob": (60, 90), "db": 20})
    assert rm.check_aims(rm.Rules.load(me.rules.save("mine.toml"))).select("holds", "found").row(0) == (True, "2%")


def test_a_suggested_name_follows_an_edit_and_my_own_stays(me):
    me.write(at_most="12")
    me.write(at_most="12", name="Gentle")
    for name in list(me.form.edit):
        me.write(me.form.edit[name], at_most="9")
    assert [(aim.name[-14:], aim.at_most) for aim in me.rules.aims] == [("at most 9 hits", 9), ("Gentle", 9)]


def test_one_weapon_can_be_held_against_another_on_average(me):
    me.write(measure="p_fumble", rival_weapons=["mace"], over="Their average")
    assert me.rules.aims[0].name.endswith("on average: no more than with a mace")
    assert rm.check_aims(me.rules)["found"].to_list() == ["3% against 2% on average"]


def test_an_aim_about_a_level(me):
    me.write(about=LEVEL, at_least="3", at_most="6")
    assert [(aim.name, aim.level) for aim in me.rules.aims] == [
        ("Rounds that a duel lasts at level 5: 3 to 6 rounds", 5)
    ]


def test_an_aim_about_a_fighter_that_i_saved(me):
    rm.Fighter.load("knight").tune(name="Asa").save("Asa.toml")
    assert "Asa" in me.form.fields.fighter.positions
    assert me.write(about=DUEL, measure="Chance to win", fighter="Asa", foe="recruit", at_least="50") == ""
    assert rm.check_aims(me.rules).row(0)[:2] == ("Chance to win when Asa meets Recruit: at least 50%", True)


def test_an_aim_about_a_weapon_that_i_saved_under_other_rules(me):
    Path("my-tables").mkdir()
    Path("my-tables/zap.csv").write_text(table_text({"1-150": "7"}))
    me.form.add.click()
    assert "zap" in me.form.fields.weapons.options()
    assert me.write(weapons=["zap"], armor="1", at_most="7") == ""
    rm.Fighter.load("orc").tune(name="Bo", weapon="zap").save("Bo.toml")
    assert me.write(about=DUEL, fighter="Bo", at_least="1") == ""
    assert rm.check_aims(me.rules)["holds"].to_list() == [True, True]


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({}, "Say what it must be"),
        ({"at_most": "lots"}, "it must be a number"),
        ({"at_most": "9" * 12}, "too large"),
        ({"at_most": "140", "measure": "p_hit"}, "a percentage from 0 to 100"),
        ({"at_least": "9", "at_most": "3"}, "is above"),
        ({"at_most": "3", "armor": "<b>plate"}, "&lt;b&gt;plate&quot;; it must be numbers, such as"),
        ({"at_most": "3", "armor": "21"}, "Armor type 21 is not allowed"),
        ({"at_most": "3", "weapons": []}, "at least one weapon"),
        ({"at_most": "3", "obs": "0 to 999", "dbs": "0 to 999", "rival_armor": "1 to 20"}, "the limit is 20,000,000"),
        ({"at_most": "3", "about": DUEL, "foe": "nobody"}, "is unknown"),
    ],
)
def test_a_mistake_is_pointed_out_until_i_change_something(me, values, said):
    assert said in me.write(**values)
    assert me.rules.aims == ()
    me.form.fields.name.value = "Mine"
    assert (me.form.message.value, me.form.fields.layout.display) == ("", None)


def test_two_aims_cannot_share_a_name(me):
    me.write(at_most="3", name="Mine")
    assert "Another aim is named" in me.write(at_most="4", name="Mine")


def test_an_aim_from_a_file_keeps_what_the_form_lacks(me):
    scenarios = {"Weapon": "mace", "Armor type": 5, "Shield": "normal", "ranks": (5, 10)}
    me.take((Aim(name="Mine", measure="Expected hits", scenarios=scenarios, no_more_than={"shield": "none"}),))
    assert me.write(me.form.edit["Mine"], armor="6") == ""
    assert "Shield: normal; Ranks: 5 or 10" in me.form.fields.kept.value
    (aim,) = me.rules.aims
    assert aim.scenarios == {"weapon": "mace", "at": 6, "shield": "normal", "ranks": (5, 10)}
    assert aim.no_more_than == {"shield": "none"}


@pytest.mark.slow
def test_opening_and_keeping_each_example_changes_no_verdict():
    me = Designer(rm.Rules.load(EXAMPLE))
    before = rm.check_aims(me.rules)
    for name in list(me.form.edit):
        assert me.write(me.form.edit[name]) == ""
    assert rm.check_aims(me.rules).equals(before)


def test_a_removed_aim_can_be_put_back_in_its_place():
    me = Designer(rm.Rules.load(EXAMPLE))
    aims = me.rules.aims
    me.form.remove[aims[1].name].click()
    assert me.rules.aims == (aims[0], *aims[2:])
    me.form.undo.click()
    assert (me.rules.aims, me.form.message.value) == (aims, "")


def test_a_slider_leaves_my_edit_open_and_another_rule_set_closes_it():
    me = Designer(rm.Rules.load(EXAMPLE))
    next(iter(me.form.edit.values())).click()
    me.form.fields.obs.value = "75"
    me.form.follow(me.rules.tune({"armor.base": 10}))
    assert (me.form.fields.layout.display, me.form.fields.obs.value) == (None, "75")
    me.form.follow(rm.Rules.load())
    assert (me.form.fields.layout.display, me.form.edit) == ("none", {})


def test_an_aim_that_cannot_be_judged_does_not_hide_the_others():
    good = Aim(name="<i>Rare", measure="p_fumble", at_most="5%", scenarios={"weapon": "mace", "at": 1})
    bad = good.model_copy(update={"name": "Odd", "measure": "Chance of a fumbel"})
    listed = AimsList()
    listed.follow(replace(rm.Rules.load(), aims=(bad, good)))
    assert "Cannot be judged</b> Odd" in listed.list.value
    assert "Holds</b> &lt;i&gt;Rare" in listed.list.value
