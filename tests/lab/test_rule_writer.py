"""Writing a house rule in the form."""

import re

import pytest

import rmlab as rm
from rmlab.core.house.fields import FORMULAS, set_in_a_round, set_in_an_attack, start_field
from rmlab.core.layers.layer import cookbook_names
from tests.helpers import with_table
from tests.lab.test_state import lab, save, shown_in  # noqa: F401 - a fixture
from tests.lab.test_workbench import remade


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
    assert "<code>armor <mark>=</mark> &#x27;&lt;b&gt;&#x27;</code>" in when.remark.value
    assert "It can use hits, d100, d10, total," in hits.remark.value
    assert ("Only when" in writer.message.value, writer.blow, writer.roll_again.disabled) == (True, None, True)
    assert "Not saved: " in save(writer, "x")
    when.value = "armor == 'plate'"
    assert ("alert" in when.remark.value, writer.message.value + writer.saver.note.value) == (False, "")
    assert (plotted(writer), writer.blow.hits) == ([10] * 16 + [8] * 4, 8)


@pytest.mark.parametrize(
    ("start", "field", "text", "said"),
    [
        ("fatigue", "total_ob", "OB - 30", "ob is only the flat bonus"),
        ("fatigue", "total_ob", "-30", "To change it instead, start from total_ob, as in total_ob + 10."),
        ("fatigue", "total_ob", "Total_OB - 30", None),
        ("stun-as-hits", "stun", "0", None),
        ("fate-points", "death", "at > 3", None),
        ("fate-points", "target_fate", "-1", "start from target_fate"),
        ("fate-points", "target_fate", "target_fate - 2", "It runs once for each critical that reaches the target."),
        ("weakening-parry", "target_blows", "target_blows + 2", "It runs once for each attack: hit, miss or fumble."),
    ],
)
def test_a_box_says_when_it_runs_and_that_it_drops_the_old_value(start, field, text, said):
    writer = rm.write_rule(start)
    writer.controls["show"].value = "attack"
    box = writer.controls[f"formula:{field}"]
    box.value = text
    assert said in box.remark.value if said else box.remark.value.startswith("<details")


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


def fill(writer, values):
    for name, value in values.items():
        writer.controls[name].value = value


def offers(writer, field):
    return {each.description: each for each in writer.controls[f"formula:{field}"].offers.children}


def only_rule(rules):
    [rule] = rules.settings.house.rules
    return rule


def all_but_its_name(rules):
    return dict(only_rule(rules)) | {"name": ""}, rules["wounds.no_parry_attacks"]


ONLY_FIGHTS_SHOW = {
    "backing-out",
    "first-aid",
    "healing-spells",
    "heavy-armor-tires",
    "herbs",
    "initiative-by-level",
    "long-weapons-first",
    "morale",
    "press-the-stunned",
    "stun-as-a-penalty",
    "stun-removal",
    "stun-stops-parrying",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", cookbook_names())
def test_a_cookbook_rule_opens_on_a_chart_that_shows_it_and_is_saved_whole(name):
    writer, theirs = rm.write_rule(name), all_but_its_name(rm.Rules.load(name))
    assert writer.controls["show"].value == ("duels" if name in ONLY_FIGHTS_SHOW else "attack")
    assert plotted(writer) != plotted(writer, "The baseline")
    assert "<mark>" in writer.trace.value or name not in ONLY_FIGHTS_SHOW
    save(writer, "mine")
    assert all_but_its_name(rm.Rules.load("mine")) == all_but_its_name(writer.rules) == theirs
    assert (writer.controls["open"].value[0], writer.changes.value) == ("mine", "")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fate-points", "fumble-recovery", "stun-as-a-penalty", "stun-stops-parrying"])
def test_a_cookbook_rule_can_be_written_from_nothing(name):
    theirs = rm.Rules.load(name)
    rule, writer = only_rule(theirs), rm.write_rule()
    fill(writer, {"show": "duels", "fights": 100})
    for trait, lasts in rule.traits.items():
        fill(writer, {"trait:": trait, f"lasts:{trait}": lasts})
    fill(writer, {"changes": set_in_an_attack(rule.formulas), "round changes": set_in_a_round(rule.formulas)})
    for field, text in rule.formulas.items():
        fill(writer, {f"formula:{field}": text})
        for number in rule.numbers:
            if offer := offers(writer, field).get(f"Make “{number}” a new number"):
                offer.click()
                fill(writer, {f"number:{number}": rule.numbers[number].value})
    if "no_parry" in rule.formulas:
        fill(writer, {"setting:wounds.no_parry_attacks": True})
    mine = only_rule(writer.rules)
    assert (mine.formulas, mine.traits) == (rule.formulas, rule.traits)
    assert [each.value for each in mine.numbers.values()] == [each.value for each in rule.numbers.values()]
    assert writer.rules["wounds.no_parry_attacks"] == theirs["wounds.no_parry_attacks"]


@pytest.mark.slow
def test_each_box_starts_with_a_formula_that_works():
    writer = rm.write_rule()
    fill(writer, {"trait:": "luck", "show": "attack"})
    for field in set_in_an_attack([*FORMULAS, "attacker_luck", "target_luck"]):
        fill(writer, {"changes": [field]})
        assert (field, writer.message.value) == (field, "")
    for field in set_in_a_round([*FORMULAS, "each_round.luck"]):
        fill(writer, {"round changes": [field]})
        assert (field, writer.message.value) == (field, "")
    assert "<code>target_luck</code>" in writer.names.value


@pytest.mark.slow
def test_an_unknown_word_can_become_a_trait_which_the_attack_then_has(writer):
    fill(writer, {"formula:hits": "hits - target_ward"})
    [(label, offer)] = offers(writer, "hits").items()
    assert label == "Make “ward” a trait"
    offer.click()
    fill(writer, {"formula:traits.ward.start": "3 if in_party else 1"})
    assert (writer.controls["target_ward"].value, plotted(writer)) == (3, [7] * 20)
    fill(writer, {"target_in_party": False})
    assert plotted(writer) == [9] * 20
    fill(writer, {"target_ward": 6})
    assert plotted(writer) == [4] * 20
    assert remade(writer).data.equals(writer.data)


@pytest.mark.slow
def test_herbs_can_become_a_number_or_a_trait_in_each_round(writer):
    fill(writer, {"round changes": ["each_round.hits_taken"], "formula:each_round.when": "herbs > 0"})
    assert list(offers(writer, "each_round.when")) == ["Make “herbs” a new number", "Make “herbs” a trait"]
    offers(writer, "each_round.when")["Make “herbs” a trait"].click()
    assert "each_round.herbs" in writer.controls["round changes"].options()
    assert "It can use herbs, d100" in writer.controls["formula:each_round.when"].remark.value
    assert writer.message.value == ""


@pytest.mark.slow
def test_a_trait_is_renamed_in_every_formula_and_removed_with_those_that_set_it(writer):
    fill(writer, {"trait:": "Ward", "changes": ["hits", "target_ward"], "formula:hits": "hits - target_ward"})
    fill(writer, {"lasts:ward": "round", "trait:ward": "Magic ward"})
    rule = only_rule(writer.rules)
    assert (rule.traits, rule.formulas) == (
        {"magic_ward": "round"},
        {
            start_field("magic_ward"): "0",
            "hits": "hits - target_magic_ward",
            "target_magic_ward": "target_magic_ward + 1",
        },
    )
    writer.controls["remove:magic_ward"].widget.click()
    assert writer.controls["changes"].value == ("hits",)
    assert list(offers(writer, "hits")) == ["Make “magic_ward” a trait"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"trait:": "level"}, "A trait cannot be called “level”"),
        ({"trait:": "2 fates"}, "does not start with a digit"),
        ({"changes": []}, "Choose what the rule changes"),
        ({"formula:when": "stun > 0"}, "“Only when” is judged"),
        ({"formula:chance": "hits / 10"}, "cannot be read by “Only with a chance of”"),
        ({"formula:chance": "0.5", "changes": ["total_ob"]}, "changes “Total OB” cannot have a chance"),
        ({"formula:hits": "hits + level"}, "write attacker_level or target_level"),
        ({"trait:": "x", "changes": ["target_x"], "formula:target_x": "initiative + hits"}, "make two rules"),
        ({"formula:hits": "hits / (at - 3)"}, "divides by"),
    ],
)
def test_a_mistake_gets_advice_in_the_words_of_the_form(writer, values, advice):
    fill(writer, values)
    remarks = [box.remark.value for name, box in writer.controls.items() if name.startswith("formula:")]
    said = "".join(each for each in [writer.message.value, *remarks] if "alert" in each)
    assert advice in said
    assert not re.search(r"house\.|each_round|traits\.|`|[{}]", said)


@pytest.mark.slow
@pytest.mark.parametrize("edited_first", [False, True])
def test_a_copy_of_fate_points_leaves_the_original_its_own_points(edited_first):
    rm.Rules.load("fate-points").save("mine.toml", name="mine")
    writer = rm.write_rule("fate points")
    if edited_first:
        fill(writer, {"formula:when": "out and target_fate > 0"})
    fill(writer, {"rules": "mine"})
    original, copy = writer.rules.settings.house.rules
    assert original == only_rule(rm.Rules.load("fate-points"))
    assert copy.traits == {"my_fate": "campaign"}
    assert copy.formulas["when"] == f"{'out' if edited_first else 'death'} and target_my_fate > 0"
    fill(writer, {"trait:my_fate": "fate"})
    assert "“Fate” gives the trait “fate” already" in writer.message.value


@pytest.mark.slow
def test_a_rule_whose_trait_another_reads_opens_and_cannot_lose_that_trait():
    both = rm.Rules.load("fate-points").tune({"house.bold": {"total_ob": "total_ob + 5 * attacker_fate"}})
    both.save("mine.toml", name="mine")
    writer = rm.write_rule("Fate (in mine)")
    assert writer.rules.settings == both.settings
    assert plotted(writer) != plotted(writer, "The baseline")
    fill(writer, {"show": "duels"})
    assert "spends a point" in writer.trace.value
    fill(writer, {"trait:fate": "luck"})
    assert "“Bold” needs the trait “fate”" in writer.message.value
    writer.undo.click()
    fill(writer, {"name": "Luck"})
    assert writer.rules.settings.house.names == ["Luck", "bold"]


def test_a_rule_that_is_off_stays_off_and_keeps_a_number_that_it_does_not_use():
    spare = rm.Rules.load("soak").tune({"house.soak.enabled": False, "house.soak.numbers.later": 7})
    spare.save("mine.toml", name="mine")
    writer = rm.write_rule("Soak (in mine)")
    assert (writer.rules.settings, "switched off" in writer.trace.value) == (spare.settings, True)


@pytest.mark.slow
def test_duels_show_the_wins_and_deaths_with_the_rule_and_without_it():
    writer = rm.write_rule("stun removal")
    fill(writer, {"a": "ogre", "b": "monk", "fights": 2000, "name": "stun_removal"})
    for side, rules in (("These rules", "stun-removal"), ("The baseline", None)):
        fights = rm.duel("ogre", "monk", rules, fights=2000)
        assert plotted(writer, side) == pytest.approx([fights.summary["p_win"][0], *fights.fighters["p_dead"]])
        assert f"{fights.summary['mean_rounds'][0]:.1f} rounds (" in writer.picture.answer.findings[0]
    assert "<mark>Stun removal: Ogre rolls" in writer.trace.value
    assert remade(writer).data.equals(writer.data)
    fill(writer, {"number:skill": 0})
    assert "changed nothing in any of these fights" in writer.picture.answer.findings[1]
    assert "Pick fighters whom it is about" in writer.trace.value


def test_one_press_puts_the_total_in_place_of_the_flat_bonus():
    box = rm.write_rule("fatigue").controls["formula:total_ob"]
    box.value = "OB + 10"
    box.offers.children[0].click()
    assert (box.value, box.offers.children) == ("total_ob + 10", ())
