"""A GM ticks the behaviours that his table plays, and says who is surprised, with no code."""

import pytest

import rmlab as rm
from rmlab.charts.behaviours import OFFERED
from rmlab.core.layers.layer import cookbook_names
from rmlab.lab.panel.state import as_draft, from_draft
from tests.lab.test_party import campaign, encounter, lab  # noqa: F401 - a fixture
from tests.lab.test_rule_writer import save

pytestmark = pytest.mark.slow


def ticked(panel):
    return [
        name.removeprefix("plays ") for name, box in panel.controls.items() if name.startswith("plays ") and box.value
    ]


def test_a_plain_panel_is_the_book_alone_and_offers_each_behaviour():
    panel = encounter()
    assert (panel.rules, ticked(panel)) == (rm.Rules.load(), [])
    assert all(f"plays {name}" in panel.controls for name in OFFERED)
    assert set(OFFERED) <= set(cookbook_names())


def test_ticks_and_their_sliders_stay_on_top_of_another_rule_set():
    panel = encounter(behaviours=["First aid"])
    panel.controls["plays morale"].value = True
    panel.controls["house.morale.roll_needed"].value = 80
    panel.controls["rules"].value = "Ars Certo"
    assert panel.rules == rm.Rules.load("ars-certo", "morale", "first-aid").tune({"house.morale.roll_needed": 80})
    assert str(panel.rules) == "Ars Certo + Morale + First aid, Morale: roll needed = 80"
    panel.controls["plays morale"].value = False
    assert panel.rules == rm.Rules.load("ars-certo", "first-aid")
    assert "house.morale.roll_needed" not in panel.controls


def test_a_setting_that_comes_with_a_behaviour_has_a_slider_and_goes_with_it():
    panel = encounter(behaviours="first-aid")
    panel.controls["fight.tended_after"].value = 3
    assert panel.rules == rm.Rules.load("first-aid").tune({"fight.tended_after": 3})
    panel.controls["plays first-aid"].value = False
    assert panel.rules == rm.Rules.load()


def test_a_draft_keeps_the_ticks():
    panel = encounter(behaviours="morale")
    panel.controls["plays morale"].value, panel.controls["plays herbs"].value = False, True
    panel.controls["house.herbs.each"].value = 3
    from_code = panel.now.setup.from_code(panel.now.call)
    again = encounter(behaviours="morale").now.at(from_draft(as_draft(panel.state, from_code), from_code))
    assert again.question.rules == rm.Rules.load("herbs").tune({"house.herbs.each": 3})


def test_a_rule_sets_own_morale_is_played_in_place_of_ours():
    own = rm.Rules.load("morale").tune({"house.morale.roll_needed": 10})
    panel = encounter(rules=own, behaviours="morale")
    assert panel.rules == own
    assert (ticked(panel), panel.controls["plays morale"].disabled) == (["morale"], True)
    panel.controls["rules"].value = "RMSS"
    assert (panel.rules, panel.controls["house.morale.roll_needed"].value) == (rm.Rules.load("morale"), 50)


@pytest.mark.parametrize("name", ["My morale", "Nerve"])
def test_my_copy_of_morale_is_not_played_on_top_of_ours(name):
    writer = rm.write_rule("morale")
    save(writer, name)
    panel = encounter(behaviours="morale")
    panel.controls["rules"].value = name
    assert len(panel.rules.own_rules()) == 1


def test_a_healer_whose_rule_is_not_ticked_is_named():
    for make in (encounter, campaign):
        findings = make(party="healer", behaviours="first-aid").picture.answer.findings
        assert [each for each in findings if "not played" in each] == [
            "“Healing spells” is not played, though Healer could use it."
        ]


def test_a_tick_gives_each_fighter_a_box_that_says_who_is_the_healer():
    panel = encounter(party=["guard", "archer"])
    panel.controls["plays healing-spells"].value = True
    panel.controls["party"].rows[1].trait_boxes["healing_spells"].value = 4
    assert [dict(each.traits) for each in panel.question["party"].fighters] == [{}, {"healing_spells": 4}]


@pytest.mark.parametrize("make", [encounter, campaign])
def test_copied_code_brings_back_the_ticks_the_sliders_and_the_surprise(make):
    panel = make(rules="aernth")
    for name, value in (
        {
            "plays morale": True,
            "house.morale.roll_needed": 90,
            "plays first-aid": True,
            "fight.tended_after": 3,
            "surprised": "foes",
        }
    ).items():
        panel.controls[name].value = value
    made = {}
    exec(panel.code.replace("rm.panel(", "panel = rm.panel("), made)
    assert made["panel"].data.equals(panel.data)
    assert "with the foes surprised" in made["panel"].picture.answer.subtitle
    made["panel"].controls["plays morale"].value = made["panel"].controls["plays first-aid"].value = False
    assert made["panel"].rules.own_rules() == {}


def test_the_charts_play_the_fights_that_a_call_does_and_say_who_flees():
    given = {"behaviours": ["backing-out", "morale"], "surprised": "party"}
    rules = rm.Rules.load("morale", "backing-out")
    fights = rm.skirmish("guard", "orc", rules, fights=100, surprised="party")
    risks, even = encounter(**given), encounter(**given, show="even fight")
    assert risks.data["value"][0] == even.data["value"][0] == fights.summary["p_win"][0]
    guard, orc = fights.fighters["p_fled"]
    assert min(guard, orc) > 0
    assert f"Guard in {guard:.1%}" in " ".join(risks.picture.answer.findings)
    once = campaign(**given, repeats=1).picture.answer.findings
    assert f"In a campaign, on average, Guard flees {guard:.2f} times and {orc:.2f} foes flee." in once


def test_an_unknown_behaviour_is_refused_with_a_guess():
    with pytest.raises(rm.InputError, match='did you mean "morale"'):
        rm.chart("encounter", behaviours=["moral"])


def test_a_file_that_extends_my_own_morale_does_not_get_the_cookbooks(tmp_path):
    (tmp_path / "morale.toml").write_text('format = 1\n[house.mine]\nhits = "hits + 1"')
    (tmp_path / "table.toml").write_text('format = 1\nextends = "morale"')
    (tmp_path / "herbs.toml").write_text('format = 1\nextends = "herbs"')
    assert list(rm.Rules.load("table.toml").own_rules()) == ["house.mine"]
    assert list(rm.Rules.load("herbs.toml").own_rules()) == ["house.herbs"]
