"""The panels that make a fighter, a weapon or a rule, and open it again."""

import pytest

import rmlab as rm
from rmlab.core.house.stages import TARGETS
from rmlab.core.layers.layer import cookbook_names
from tests.helpers import with_table
from tests.lab.test_state import lab, save, shown_in  # noqa: F401 - a fixture
from tests.lab.test_workbench import remade


def test_a_saved_fighter_opens_whole_and_each_one_keeps_his_own_draft():
    form = rm.panel("fighter", controls=["hit_points"])
    form.controls["hit_points"].value = 33
    form.controls["open"].value = "galion"
    form.controls["hit_points"].value = 99
    save(form, "Asa")
    galion = rm.Fighter.load("galion")
    assert rm.Fighter.load("Asa") == galion.tune(name="Asa", hit_points=99)
    assert (form.controls["open"].value, form.changes.value) == ("Asa", "")
    form.controls["open"].value = None
    assert (form.controls["hit_points"].value, form.controls["ranks"].value) == (33, None)


def test_a_saved_design_opens_again_to_go_on_with_it():
    first = rm.panel("design")
    first.controls["start"].value, first.controls["top_hits"].value = "mace", 123
    save(first, "flanged mace")
    later = rm.panel("design", rules="ars-certo")
    later.controls["open"].value = "flanged mace"
    assert [later.controls[name].value for name in ("start", "top_hits")] == ["mace", 123]
    later.controls["against_plate"].value = 140
    later.saver.buttons["Save weapon"].click()
    later.saver.replace.click()
    expected = rm.design("x", "mace", top_hits=123, against_plate=140).table
    assert (rm.Rules.load(tables="flanged mace").arsenal.table("flanged mace").hits == expected.hits).all()
    assert first.controls["against_plate"].value == 140


@pytest.fixture
def writer(tmp_path):
    """Every blow of its broadsword does 10 hits."""
    sure = {"weapons.broadsword.fumble": 0}
    return rm.write_rule(rules=with_table(tmp_path, "broadsword", {"1-150": "10"}).tune(sure))


def plotted(panel, side="These rules"):
    return panel.data.filter(rules=side)["value"].round(9).to_list()


def test_each_figure_that_i_type_has_a_slider_that_rewrites_it(writer):
    writer.controls["formula:hits"].value = "hits − 2 × (at // 10)"
    assert (plotted(writer), plotted(writer, "The baseline")) == ([10] * 9 + [8] * 10 + [6], [10] * 20)
    writer.controls["figure:hits:1"].slider.value = 5
    writer.controls["figure:hits:0"].box.value = "0,5"
    assert writer.controls["formula:hits"].box.value == "hits − 0.5 × (at // 5)"
    assert plotted(writer) == [10] * 9 + [9] * 10 + [8]
    assert "<mark>My rule: 10 hits become 9.</mark>" in writer.trace.value


def test_a_mistake_is_pointed_out_under_its_own_box_until_it_is_mended(writer):
    hits, when = writer.controls["formula:hits"], writer.controls["formula:when"]
    when.value = "armor = '<b>'"
    assert "<pre>  armor = &#x27;&lt;b&gt;&#x27;\n        ^</pre>" in when.remark.value
    assert "It can use hits, total" in hits.remark.value
    assert ("Only when" in writer.message.value, writer.blow, writer.play.disabled) == (True, None, True)
    assert "alert" in save(writer, "x")
    when.value = "armor == 'plate'"
    assert when.remark.value + writer.message.value + writer.saver.note.value == ""
    assert (plotted(writer), writer.blow.hits) == ([10] * 16 + [8] * 4, 8)


def test_an_unknown_word_can_become_a_number_which_is_a_setting_once_saved(writer):
    box = writer.controls["formula:hits"]
    box.value = "hits + extra"
    box.offers.children[0].click()
    writer.controls["number:extra"].value = 2.5
    assert plotted(writer) == [13] * 20
    writer.controls["name"].value = "Dents"
    writer.saver.buttons["Save rule"].click()
    assert rm.Rules.load("Dents")["house.dents.extra"] == 2.5
    assert rm.write_rule("Dents").controls["number:extra"].value == 2.5
    assert remade(writer).data.equals(writer.data)


def test_saving_a_rule_again_keeps_the_other_rules_of_its_set_and_their_order():
    rm.Rules.load("soak", "half-stun").save("mine.toml", name="mine")
    writer = rm.write_rule("Soak (in mine)")
    writer.controls["number:per_at"].value = 0.5
    assert writer.question.base.settings.house.names == ["half_stun"]
    save(writer, "mine", "replace")
    saved = rm.Rules.load("mine")
    assert saved.diff(rm.Rules.load("soak", "half-stun")) == {"house.soak.per_at": (0.5, 0.25)}


@pytest.mark.slow
def test_every_cookbook_rule_opens_as_it_is_and_every_example_works():
    writer = rm.write_rule()
    for field in TARGETS:
        writer.controls["changes"].value = [field]
        assert (field, writer.message.value) == (field, "")
    for name in cookbook_names():
        writer.controls["open"].value = (name, name)
        [mine], [theirs] = writer.rules.settings.house.rules, rm.Rules.load(name).settings.house.rules
        assert (mine.formulas, mine.numbers, mine.about) == (theirs.formulas, theirs.numbers, theirs.about)


@pytest.mark.slow
def test_what_one_attack_cannot_show_is_left_to_the_duels():
    writer = rm.write_rule("half stun")
    assert "Play duels to see" in writer.trace.value
    writer.controls["a"].value, writer.controls["b"].value = "ogre", "monk"
    writer.play.click()
    wins = [
        rm.duel("ogre", "monk", rules, fights=10_000).summary["p_win"][0]
        for rules in (rm.Rules.load("half-stun"), None)
    ]
    assert "{:.1%} of the time with the rule, and {:.1%} without it. He gains".format(*wins) in writer.duels.value
    writer.controls["number:share"].value = 1
    assert writer.duels.value == ""


def test_a_half_written_rule_outlasts_a_restart(shown_in):  # noqa: F811
    shown_in(rm.write_rule()).controls["formula:hits"].value = "hits - (at"
    assert shown_in(rm.write_rule()).controls["formula:hits"].value == "hits - (at"


@pytest.mark.parametrize("typed", ["lots", "-3", ""])
def test_what_is_no_figure_stays_in_its_box_and_out_of_the_formula(writer, typed):
    box = writer.controls["figure:hits:0"].box
    box.value = typed
    assert (box.value.replace("−", "-"), writer.controls["formula:hits"].value) == (typed, "hits - 2")
    assert "0 or more" in writer.message.value
    box.value = "3"
    assert (writer.message.value, plotted(writer)) == ("", [7] * 20)
    assert None not in writer.controls["x"].positions


@pytest.mark.parametrize("test", ["armor = plate", "armor == plate", "weapon is mace"])
def test_a_new_number_is_offered_only_where_it_would_cure_the_mistake(writer, test):
    when = writer.controls["formula:when"]
    when.value = test
    assert ("alert" in when.remark.value, when.offers.children) == (True, ())


def test_an_impossible_chance_is_told_under_its_box_and_a_divisor_does_not_slide_to_0(writer):
    writer.controls["formula:chance"].value = "25"
    assert "25% is 0.25" in writer.controls["formula:chance"].remark.value
    writer.controls["formula:hits"].value = "hits + ranks / 2 + 3"
    assert [writer.controls[f"figure:hits:{index}"].positions[0] for index in (0, 1)] == [1, 0]
    assert writer.controls["ob"].label == "Other OB"


def test_a_rule_can_name_a_saved_weapon_and_reopens_under_its_sets_name():
    rm.design("katana").save()
    writer = rm.write_rule(rules="soak")
    writer.controls["formula:when"].value = "weapon == 'katana'"
    save(writer, "mine")
    assert (writer.question["weapon"], str(writer.rules)) == ("katana", "mine")


def test_a_second_rule_in_a_set_does_not_take_the_place_of_the_first():
    writer = rm.write_rule()
    save(writer, "mine")
    writer.controls["open"].value = None
    writer.controls["rules"].value = "mine"
    writer.controls["name"].value = "my RULE"
    assert "already; type another name" in writer.message.value
    writer.back.click()
    save(writer, "mine", "replace")
    assert rm.Rules.load("mine").settings.house.names == ["My rule", "My rule 2"]
