"""What I see is what I get, and my tuning is never lost."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import rmlab as rm
from rmlab.lab.widgets.travel import holding, steps
from rmlab.pages.publish.states import precompute
from tests.helpers import one, table_text
from tests.lab.test_workbench import remade


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    (tmp_path / "explore").mkdir()
    (tmp_path / "start.ipynb").touch()
    monkeypatch.chdir(tmp_path / "explore")
    return tmp_path


def armor(**more):
    return rm.panel(**{"ob": 80, "controls": ["ob", "armor.base", "armor.per_at"], "rules": "ars-certo"} | more)


def save(panel, name, then=None):
    panel.saver.name.value = name
    next(iter(panel.saver.buttons.values())).click()
    asked = panel.saver.note.value
    if then:
        getattr(panel.saver, then).click()
    return asked


@pytest.mark.parametrize("value", [43, 75, 80, 62.5, -7, 0.123, 1 / 3, 9999])
def test_a_slider_holds_any_legal_value_however_it_is_given(value):
    given, typed = rm.panel(ob=value, controls={"ob": (0, 60, 10)}), rm.panel(controls={"ob": (0, 60, 10)})
    typed.controls["ob"].box.value = str(value)
    for panel in (given, typed):
        control = panel.controls["ob"]
        assert (control.value, panel.question["ob"], value in control.positions) == (value, value, True)
        assert control.slider.min <= value <= control.slider.max
        # The browser would move a handle that is between two steps, and send that back.
        assert control.slider.value in steps((control.slider.min, control.slider.max, control.slider.step))


def test_a_widened_slider_keeps_its_old_stops():
    assert set(steps((40, 120, 10))) < set(steps(holding((40, 120, 10), 133)))


def test_a_share_is_typed_as_a_percentage():
    panel = rm.panel(controls=["armor_wear"], rules="ars-certo")
    panel.controls["armor_wear"].box.value = "35"
    assert (panel.question["armor_wear"], panel.controls["armor_wear"].box.value) == (0.35, "35%")


@pytest.mark.parametrize(("name", "typed"), [("ob", "lots"), ("ob", "20000"), ("armor.base", "2.5")])
def test_a_bad_value_stays_in_its_box_with_a_message_in_the_games_words_until_it_is_mended(name, typed):
    panel = armor()
    panel.controls[name].box.value = typed
    assert panel.controls[name].box.value == typed
    assert {"ob": "OB ", "armor.base": "Armor: base chance "}[name] in panel.message.value
    with pytest.raises(rm.InputError):
        _ = panel.data
    panel.saver.buttons["CSV"].click()
    assert "alert" in panel.saver.note.value
    panel.controls[name].box.value = "30"
    assert panel.message.value + panel.saver.note.value == ""


@pytest.mark.parametrize("make", [armor, lambda: rm.bench("ars-certo")], ids=["panel", "workbench"])
def test_my_tuning_outlasts_other_tables_and_a_look_at_another_rule_set(lab, make):
    (lab / "my-tables").mkdir()
    (lab / "my-tables" / "mace.csv").write_text(table_text({"1-150": "7"}))
    panel = make()
    panel.controls["armor.base"].value = 43
    panel.controls["tables"].value = "my-tables"
    assert (panel.rules["armor.base"], panel.rules.arsenal.table("mace").source) == (43, "yours")
    panel.controls["rules"].value = "Ars Certo + Aernth"
    assert panel.rules["armor.base"] == panel.controls["armor.base"].value == 20
    panel.controls["armor.base"].value = 5
    panel.controls["rules"].value = "Ars Certo"
    assert panel.rules["armor.base"] == panel.controls["armor.base"].value == 43
    panel.back.click()
    assert panel.rules["armor.base"] == 20
    panel.undo.click()
    assert panel.rules["armor.base"] == 43
    panel.controls["rules"].value = "Ars Certo + Aernth"
    assert panel.rules["armor.base"] == 5


def test_what_is_saved_anywhere_is_at_once_in_every_menu(lab):
    panel, duel = rm.panel(controls=["weapon"], rules="ars-certo"), rm.panel("duel", fights=100, controls=["a"])
    saving = armor()
    saving.controls["armor.base"].value = 43
    save(saving, "Sturdy")
    assert (lab / "Sturdy.toml").exists()
    assert "Sturdy" in dict(panel.controls["rules"].widget.options)
    rm.Fighter(name="Asa", hit_points=60, weapon="mace").save("somewhere/else.toml")
    rm.design("katana", top_hits=120).save()
    assert ("Asa" in duel.controls["a"].positions, "katana" in panel.controls["weapon"].positions) == (True, True)
    panel.controls["weapon"].value = "katana"
    panel.controls["rules"].value = "Sturdy"
    expected = one(rm.Rules.load("Sturdy", tables="katana"), weapon="katana", at=20)["mean_hits"]
    assert panel.data.filter(rules="These rules")["value"][-1] == pytest.approx(expected)
    again = remade(panel)
    assert (again.data.equals(panel.data), again.picture.answer.subtitle) == (True, panel.picture.answer.subtitle)
    assert "'Sturdy'" in panel.code


def test_two_panels_that_save_under_one_name_say_what_would_be_lost_and_can_keep_both():
    first, second = armor(), armor()
    first.controls["armor.base"].value, second.controls["armor.per_at"].value = 43, 3
    save(first, "mine")
    assert "Replace would change this in it: Armor: base chance 43 → 20" in save(second, "mine", "keep_both")
    assert rm.Rules.load("mine").diff(rm.Rules.load("ars-certo")) == {"armor.base": (43, 20), "armor.per_at": (3, 2)}
    assert "Armor: chance per AT 3 → 2" in save(first, "mine", "replace")
    assert rm.Rules.load("mine") == first.rules


def test_two_panels_on_one_saved_rule_set_keep_each_others_changes():
    save(armor(), "mine")
    first, second = armor(rules="mine"), armor(rules="mine")
    first.controls["armor.base"].value, second.controls["armor.per_at"].value = 43, 3
    for panel in (first, second):
        save(panel, "mine", "replace")
    for rules in (rm.Rules.load("mine"), first.rules, second.rules):
        assert (rules["armor.base"], rules["armor.per_at"]) == (43, 3)
    assert first.changes.value == second.changes.value == ""


def test_replace_asks_again_if_the_file_has_changed_since_it_asked(lab):
    (lab / "mine.toml").write_text("armor.base = 1")
    panel = armor()
    save(panel, "mine")
    (lab / "mine.toml").write_text("armor.base = 22")
    panel.saver.replace.click()
    assert ((lab / "mine.toml").read_text(), "22 → 20" in panel.saver.note.value) == ("armor.base = 22", True)


@pytest.mark.parametrize(
    ("view", "name"),
    [("lines", "Aernth"), ("lines", "soak"), ("lines", "Ars Certo + Soak"), ("lines", "ruff"), ("fighter", "Orc")],
)
def test_a_name_that_is_ours_is_refused_since_code_would_load_ours(lab, view, name):
    assert "give yours another" in save(rm.panel(view), name)
    assert list(lab.rglob("*.toml")) == []


def test_the_code_and_the_numbers_of_a_duel_are_those_of_its_controls_even_before_run():
    asa = rm.Fighter(name="Asa", hit_points=60, weapon="mace", ranks=10)
    panel = rm.panel("duel", a=asa, fights=200, controls=["a", "b"], title="Can Asa beat a guard?")
    assert "Can Asa beat a guard?" in panel.code
    panel.controls["b"].value = "ogre"
    assert (panel.run.button_style, "guard" in panel.code) == ("primary", False)
    assert remade(panel).data.equals(panel.data)
    assert panel.picture.title.startswith("Asa against Ogre")
    assert rm.chart("duel", a=asa, b="ogre", fights=200).to_dict()["datasets"] == panel.chart.to_dict()["datasets"]


def test_code_names_no_weapon_that_was_never_saved():
    panel = rm.panel(weapon="katana", rules=rm.design("katana").rules)
    panel.copy.click()
    assert "save that weapon" in panel.saver.note.value


def test_ob_is_called_other_ob_where_it_is_only_a_part():
    labels = [rm.panel(controls=["ob"], **more).controls["ob"].label for more in ({}, {"ranks": 5}, {"x": "ranks"})]
    assert labels == ["OB", "Other OB", "Other OB"]


@pytest.fixture
def shown_in(lab, monkeypatch):
    """Show a panel as JupyterLab would, in a cell of a notebook."""
    runs = iter(range(1000))

    def show(panel, cell="c1", notebook="mine.ipynb"):
        request = {"metadata": {"cellId": cell} if cell else {}, "header": {"msg_id": f"{lab}{next(runs)}"}}
        (lab / "explore" / notebook).touch()
        with monkeypatch.context() as patch:
            patch.setenv("JPY_SESSION_NAME", str(lab / "explore" / notebook))
            patch.setattr("IPython.core.getipython.get_ipython", lambda: SimpleNamespace(get_parent=lambda: request))
            patch.setattr("rmlab.lab.panel.drafted.bundle", lambda *_: None)
            panel._repr_mimebundle_()
        return panel

    return show


def tuned(panel):
    return panel.controls["ob"].value, panel.rules["armor.base"]


def test_a_draft_comes_back_in_its_own_cell_and_nowhere_else(shown_in, monkeypatch):
    panel = shown_in(armor())
    panel.controls["ob"].value, panel.controls["armor.base"].value = 95, 43
    assert tuned(shown_in(armor())) == (95, 43)
    for elsewhere in (armor(), shown_in(armor(), cell="c2"), shown_in(armor(), cell=None)):
        assert tuned(elsewhere) == (80, 20)
    assert tuned(shown_in(armor(), notebook="copy.ipynb")) == (80, 20)
    Path("mine.ipynb").unlink()
    assert tuned(shown_in(armor(), notebook="renamed.ipynb")) == (95, 43)
    monkeypatch.setenv("RMLAB_SERVED", "1")
    assert tuned(shown_in(armor())) == (80, 20)


def test_a_value_that_i_edit_in_the_cell_wins_over_the_draft_and_the_rest_is_kept(shown_in):
    panel = shown_in(armor())
    panel.controls["ob"].value, panel.controls["armor.base"].value = 95, 43
    assert tuned(shown_in(armor(ob=75))) == (75, 43)


@pytest.mark.parametrize("given", ["{", [], {"given": 5}, {"given": [1, ["", "ob", {}]], "from_code": {}}])
def test_a_damaged_draft_is_passed_over(shown_in, lab, given):
    shown_in(armor()).controls["ob"].value = 95
    text = given if isinstance(given, str) else json.dumps({"format": 1, "content": given})
    next(lab.rglob("draft.json")).write_text(text)
    assert tuned(shown_in(armor())) == (80, 20)


def test_a_draft_on_a_rule_set_that_is_gone_says_so_and_lets_me_choose_another(shown_in, lab):
    save(armor(), "mine")
    shown_in(armor()).controls["rules"].value = "mine"
    (lab / "mine.toml").unlink()
    panel = shown_in(armor())
    assert "No rule set is saved as &quot;mine&quot;" in panel.message.value
    panel.controls["rules"].value = "Aernth"
    assert panel.message.value == ""


def test_the_workbench_keeps_my_scenarios_and_aims_in_its_draft(shown_in, lab):
    aim = '[[aims]]\nname = "{}"\nmeasure = "p_fumble"\nat_most = 0.5\nscenarios = {{ weapon = "mace", at = 1 }}\n'
    (lab / "mine.toml").write_text(aim.format("First") + "# Why second.\n" + aim.format("Second"))
    bench = shown_in(rm.bench("mine"))
    bench.take("party.csv", b"Weapon,AT,OB\nMace,13,60")
    bench._aims_edited(bench.rules.aims[1:])
    (lab / "mine.toml").write_text((lab / "mine.toml").read_text() + aim.format("Typed since"))
    again = shown_in(rm.bench("mine"))
    assert again.data["name"].to_list() == ["1. mace against AT 13"]
    save(again, "mine", "replace")
    assert [aim.name for aim in rm.Rules.load("mine").aims] == ["Second", "Typed since"]
    assert '# Why second.\n[[aims]]\nname = "Second"' in (lab / "mine.toml").read_text()


def test_keep_both_asks_again_if_the_panel_has_moved_on_since_it_asked():
    first, second = armor(), armor()
    first.controls["armor.base"].value, second.controls["armor.per_at"].value = 43, 1
    save(first, "mine")
    save(second, "mine")
    second.controls["rules"].value = "Aernth"
    second.saver.keep_both.click()
    assert (rm.Rules.load("mine"), second.saver.keep_both.layout.display) == (first.rules, "none")


def test_every_panel_follows_a_weapon_that_is_designed_again():
    rm.design("katana").save()
    rm.Fighter(name="Asa", hit_points=100, weapon="katana", ranks=20, ob=40).save("Asa.toml")
    duel = rm.panel("duel", a="Asa", fights=300)
    swings = rm.panel(weapon="katana", ob=80), rm.panel(weapon="katana", ob=80, rules=rm.Rules.load(tables="my-tables"))
    better = rm.design("katana", first_hits=200, middle_hits=200, top_hits=200)
    better.save(overwrite=True)
    assert duel.data["p"][0] == rm.duel("Asa", "guard", better.rules, fights=300).summary["p_win"][0]
    for panel in swings:
        assert panel.data["value"][0] == pytest.approx(one(better.rules, weapon="katana", at=1, ob=80)["mean_hits"])


@pytest.mark.slow
def test_a_page_offers_none_of_my_weapons_or_fighters_that_its_notebook_does_not_name():
    for name in ("secret blade", "katana"):
        rm.design(name).save()
    rm.Fighter(name="Asa", hit_points=60, weapon="mace").save("Asa.toml")
    offered = precompute(rm.panel("table", controls=["weapon"]), 10**7)["controls"][0]["options"]
    assert ("rapier" in offered, {"secret blade", "katana"} & set(offered)) == (True, set())
    named = precompute(rm.panel(weapon="mace", controls={"weapon": ["mace", "katana"]}), 10**7)
    assert named["controls"][1]["options"] == ["mace", "katana"]
    assert "Asa" not in str(precompute(rm.panel("duel", fights=100, controls=["a"]), 10**7)["controls"])


def test_a_weapon_cannot_take_the_name_of_a_rule_set():
    save(armor(), "Katana")
    assert "give the weapon another name" in save(rm.panel("design"), "katana")


def test_saving_leaves_a_slider_where_i_put_it_whatever_the_cell_gives():
    save(armor(), "mine")
    panel = armor(rules="mine", **{"armor.base": 10})
    panel.controls["armor.base"].value = 43
    save(panel, "mine", "replace")
    assert rm.Rules.load("mine")["armor.base"] == panel.controls["armor.base"].value == 43


def test_editing_the_tuning_in_a_cell_keeps_the_rest_of_the_draft(shown_in, ars):
    panel = shown_in(armor(rules=ars.tune({"armor.base": 30})))
    panel.controls["armor.base"].value, panel.controls["armor.per_at"].value = 5, 1
    again = shown_in(armor(rules=ars.tune({"armor.base": 31})))
    assert (again.rules["armor.base"], again.rules["armor.per_at"]) == (31, 1)


@pytest.mark.parametrize(("view", "name"), [("costs", "choice"), ("lines", "armor.base"), ("duel", "fights")])
def test_a_box_that_needs_a_number_says_when_it_is_empty(view, name):
    panel = rm.panel(view, controls=[name], rules="ars-certo", **({"fights": 100} if view == "duel" else {}))
    panel.controls[name].box.value = ""
    assert "is empty; type a number" in panel.message.value


def test_what_i_save_does_not_depend_on_a_weapon_that_i_only_charted(lab):
    rm.design("katana").save()
    save(armor(weapon="katana", **{"armor.base": 43}), "mine")
    save(rm.panel("design", rivals=["katana"]), "club of mine")
    for file in list(lab.rglob("katana.*")):
        file.unlink()
    assert (rm.Rules.load("mine")["armor.base"], "club of mine" in rm.Rules.load("club of mine").weapons) == (43, True)


def test_a_position_that_the_browser_sends_back_does_not_change_what_i_typed():
    fights = rm.panel("duel", fights=100, controls=["fights"]).controls["fights"]
    fights.box.value = "39999"
    fights.slider.value += 1e-11
    assert fights.value == 39999
