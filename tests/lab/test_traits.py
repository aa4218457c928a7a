"""Traits on the lab's screens."""

import json
import re

import pytest

import rmlab as rm
from rmlab.charts.kinds import VIEWS
from rmlab.lab.panel.state import as_draft, from_draft
from tests.lab.test_state import lab, save  # noqa: F401 - a fixture
from tests.lab.test_workbench import remade

pytestmark = pytest.mark.slow


def outlasts_a_draft(panel):
    return from_draft(json.loads(json.dumps(as_draft(panel.state, {}))), {}) == panel.state


def test_the_form_shows_a_traits_start_and_saves_only_his_own_value():
    form = rm.panel("fighter", rules="fate-points")
    box = form.controls["traits.fate"].widget
    assert (box.value, box.placeholder) == ("", "starts at 2, or 0 as a foe")
    assert "traits=" not in form.code and remade(form).question.traits == {}
    box.value = "lots"
    assert "Trait: fate" in form.message.value and "whole number" in form.message.value
    box.value = "3"
    assert "Traits: fate 3." in form.picture.answer.findings[0]
    assert remade(form).question.traits == {"fate": 3} and outlasts_a_draft(form)
    form.undo.click(), form.undo.click()
    assert box.value == ""
    box.value = "0"
    save(form, "Asa")
    assert rm.Fighter.load("Asa").traits == {"fate": 0}

    plain = rm.panel("fighter")
    assert "traits.fate" not in plain.controls
    plain.controls["open"].value = "Asa"
    plain.controls["level"].value = 4
    save(plain, "Asa", "replace")
    assert (rm.Fighter.load("Asa").level, rm.Fighter.load("Asa").traits) == (4, {"fate": 0})
    plain.controls["traits.fate"].widget.value = ""
    save(plain, "Asa", "replace")
    assert rm.Fighter.load("Asa").traits == {}


def test_the_start_follows_his_level_and_the_code_can_ask_for_a_slider():
    form = rm.panel("fighter", level=3, controls=["level"], rules="fumble-recovery")
    form.controls["level"].slider.value = 4
    assert form.controls["traits.recovery"].widget.placeholder == "starts at 20"
    form = rm.panel("fighter", traits={"fate": 2}, controls={"traits.fate": (0, 5)})
    form.controls["traits.fate"].slider.value = 4
    assert remade(form).controls["traits.fate"].slider.value == 4


@pytest.mark.parametrize(("screen", "size"), [("encounter", {"fights": 100}), ("campaign", {"runs": 100})])
def test_a_gm_gives_one_member_three_fate_points_and_saves_the_party(screen, size):
    panel = rm.panel(screen, party=["knight", "recruit"], rules="fate-points", **size)
    knight, recruit = (row.trait_boxes["fate"].widget for row in panel.controls["party"].rows)
    panel.controls["house.fate.points"].value = 1
    assert (knight.placeholder, recruit.placeholder) == ("1", "1")
    knight.value = "many"
    assert "whole number" in panel.message.value and knight.value == "many"
    knight.value = "3"
    assert " · Knight has fate 3" in panel.picture.answer.subtitle
    assert remade(panel).data.equals(panel.data) and outlasts_a_draft(panel)
    for _ in range(2):
        save(panel, "Heroes", "replace" if _ else None)
        assert [each.traits for each in rm.Fighter.read("Heroes")] == [{"fate": 3}, {}]

    other = rm.panel(screen, **size)
    other.controls["party"].open.value = "Heroes"
    box = other.controls["party"].rows[0].trait_boxes["fate"].widget
    assert box.value == "3" and outlasts_a_draft(other)
    box.value = ""
    assert [each.traits for each in other.question.values["party"].fighters] == [{}, {}]


def test_a_duel_has_a_slider_for_each_number_of_its_house_rules():
    duel = rm.panel(
        "duel", fights=100, rules="heavy-armor-tires", controls={"house.heavy_armor_tires.per_round": False}
    )
    assert [name for name in duel.controls if "." in name] == ["house.heavy_armor_tires.fresh_rounds"]
    duel.controls["house.heavy_armor_tires.fresh_rounds"].value = 0
    assert remade(duel).rules["house.heavy_armor_tires.fresh_rounds"] == 0
    duel.controls["rules"].value = "RMSS"
    assert not [name for name in duel.controls if "." in name]


def test_a_traits_column_can_be_a_slider_or_the_axis_even_once_the_rule_is_gone():
    panel = rm.panel(ob=120, measure="p_kill", target_fate=0, controls=["target_fate"], rules="fate-points")
    assert panel.data["value"].max() > 0 and "target's fate 0" in panel.picture.answer.subtitle
    panel.controls["target_fate"].value = 1
    assert panel.data.filter(rules="These rules")["value"].max() == 0
    along = rm.panel(x="target_fate", ob=120, measure="p_kill", rules="fate-points")
    assert along.data.filter(rules="These rules")["value"].gt(0).to_list()[:3] == [True, False, False]
    for each in (panel, along):
        each.controls["rules"].value = "RMSS"
        assert each.message.value == "" and remade(each).data.equals(each.data)
    assert panel.controls["target_fate"].disabled


def test_the_sweep_offers_a_trait_and_a_level_that_a_rule_reads():
    sweep = rm.panel("sweep", fights=100, rules="fumble-recovery")
    assert {"b.traits.recovery", "b.level"} <= set(sweep.controls["vary"].positions)
    sweep.controls["vary"].value = "b.traits.recovery"
    assert "Orc: trait: recovery" in sweep.picture.title and remade(sweep).data.equals(sweep.data)
    assert "b.level" not in rm.panel("sweep", fights=100).controls["vary"].positions


def test_a_built_character_is_saved_with_his_trait():
    screen = rm.panel("build", level=1, spent="even", fights=100, rules="fate-points")
    screen.controls["traits.fate"].widget.value = "4"
    save(screen, "Lucky")
    assert rm.Fighter.load("Lucky").traits == {"fate": 4}


def test_every_way_that_a_duel_ends_has_a_colour_of_its_own():
    rules = rm.Rules.load().tune({"house.plague.each_round.hits_taken": "hits_taken + 500 * in_party"})
    duel = rm.panel("duel", fights=100, rules=rules)
    assert duel.data.filter(rules="These rules", series="a house rule")["value"].sum() == 1
    (scale,) = set(re.findall(r'"domain": (\["hits"[^]]*]), "range": (\[[^]]*])', json.dumps(duel.chart.to_dict())))
    assert len(json.loads(scale[0])) == len(set(json.loads(scale[1])))


@pytest.mark.parametrize("view", [name for name, view in VIEWS.items() if view.scenario and name != "solve"])
def test_every_chart_of_attacks_takes_a_trait_that_the_rule_set_in_its_menu_lacks(view):
    panel = rm.panel(view, attacker_dazed=10, controls=["attacker_dazed"], rules="stun-as-a-penalty")
    panel.controls["rules"].value = "RMSS"
    assert "dazed" not in panel.picture.answer.subtitle + panel.code
