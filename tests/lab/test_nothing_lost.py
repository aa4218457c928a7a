"""No click and no save costs me my work, and the workbench shows what my rules change."""

import shutil

import pytest

import rmlab as rm
from tests.helpers import table_text
from tests.lab.test_party import BEASTS, encounter, upload
from tests.lab.test_state import armor, lab, save, shown_in, tuned  # noqa: F401 - a fixture
from tests.lab.test_workbench import remade
from tests.workbench.test_aims import EXAMPLE

FIFTH = 'house.fifth.hits = "hits * 0.8"\n'


@pytest.mark.parametrize("button", ["reset", "back"])
def test_undo_outlasts_a_double_click(button):
    panel = armor()
    panel.controls["armor.base"].value = 43
    getattr(panel, button).click()
    getattr(panel, button).click()
    assert (tuned(panel), panel.undo.layout.display, panel.undo.disabled) == ((80, 20), None, False)
    panel.undo.click()
    assert tuned(panel) == (80, 43)


def test_undo_goes_back_step_by_step_with_a_drag_as_one_and_redo_comes_forward():
    panel = armor()
    for name, value in [("ob", 85), ("ob", 90), ("ob", 95), ("armor.base", 43)]:
        panel.controls[name].value = value
    panel.reset.click()
    panel.controls["ob"].value = 60
    seen = []
    for button in [panel.undo] * 5 + [panel.redo] * 5:
        button.click()
        seen.append(tuned(panel))
    assert seen[:5] == [(80, 20), (95, 43), (95, 20), (80, 20), (80, 20)]
    assert seen[5:] == [(95, 20), (95, 43), (80, 20), (60, 20), (60, 20)]


def test_undo_brings_back_both_of_those_whom_a_double_click_took_out():
    panel = rm.panel("encounter", party=["knight", "guard", "archer"], fights=100)
    party = panel.controls["party"]
    party.rows[0].remove.click()
    party.rows[0].remove.click()
    panel.undo.click()
    panel.undo.click()
    assert [each.name for each in panel.question["party"].fighters] == ["Knight", "Guard", "Archer"]


def test_both_aims_and_both_files_come_back_after_a_double_click():
    bench = rm.bench(EXAMPLE)
    aims, form = bench.rules.aims, bench.aim_form
    for button in [form.remove[aims[0].name]] * 2 + [form.undo] * 2:
        button.click()
    assert bench.rules.aims == aims

    screen = rm.upload()
    screen.take({f"{name}.csv": table_text({"1-150": hits}).encode() for name, hits in [("club", "7"), ("mace", "8")]})
    tables = screen.table.positions
    for button in [screen.remove] * 2 + [screen.bring_back] * 2:
        button.click()
    assert (screen.table.positions, len(tables)) == (tables, 2)


def test_undo_after_a_restart_does_not_throw_my_draft_away(shown_in):  # noqa: F811
    shown_in(armor()).controls["armor.base"].value = 43
    again = shown_in(armor())
    again.undo.click()
    assert tuned(again) == (80, 43)


def test_a_bestiary_can_still_be_saved_after_a_restart(shown_in):  # noqa: F811
    upload(shown_in(encounter()).controls["foes"], "beasts.csv", BEASTS)
    foes = shown_in(encounter()).controls["foes"]
    foes.add.value = "Drake (beasts.csv)"
    foes.offers.children[0].buttons["Save bestiary"].click()
    assert [each.name for each in rm.Fighter.read("beasts")] == ["Drake", "Hound"]


def test_the_aims_of_the_example_are_not_saved_with_rules_that_start_elsewhere(lab):  # noqa: F811
    shutil.copy(EXAMPLE, lab)
    bench = rm.bench("balanced")
    bench.controls["rules"].value = "Ars Certo"
    bench.settings["armor.base"].value = 10
    save(bench, "Softer")
    assert "aims" not in (lab / "Softer.toml").read_text()
    bench.controls["rules"].value = "Softer"
    assert bench.rules.aims == ()


def test_a_rule_that_i_added_to_a_second_set_still_saves_to_its_first(lab):  # noqa: F811
    (lab / "First.toml").write_text(FIFTH)
    (lab / "Second.toml").write_text("armor.base = 1")
    writer = rm.write_rule("Fifth (in First)")
    writer.controls["rules"].value = "Second"
    save(writer, "Second", "replace")
    writer.controls["open"].value = "Fifth (in First)"
    assert (writer.controls["rules"].value, writer.saver.name.value) == ("First", "First")
    writer.controls["formula:hits"].value = "hits * 0.5"
    save(writer, writer.saver.name.value, "replace")
    assert [rm.Rules.load(name)["house.fifth.hits"] for name in ("First", "Second")] == ["hits * 0.5", "hits * 0.8"]


TYPED = """\
# Asa, as of the siege.
name = "Asa"
about = "A miller's son."

# From his sheet.
[body]
hit_points = "70D"  # He was ill.

[gear]
weapon = "mace"
"""


def test_saving_a_fighter_keeps_my_comments_and_says_all_that_changes(lab):  # noqa: F811
    file = lab / "Asa.toml"
    file.write_text(TYPED)
    form = rm.panel("fighter")
    form.controls["open"].value = "Asa"
    assert "change this in him: nothing" in save(form, "Asa", "replace")
    assert file.read_text() == TYPED

    form.controls["hit_points"].value = 80
    assert "change this in him: Hit points." in save(form, "Asa", "replace")
    assert '# Asa, as of the siege.\nname = "Asa"' in file.read_text()
    assert "# From his sheet.\n# He was ill.\nhit_points = 80" in file.read_text()
    assert "About" in save(rm.panel("fighter", hit_points=80, weapon="mace"), "Asa")


@pytest.mark.parametrize(
    ("extends", "parent"),
    [("[]", "RMSS"), ('["ars-certo"]', "Ars Certo"), ('["Softer"]', "Softer"), ('["aernth", "soak"]', "Aernth + Soak")],
)
def test_the_workbench_compares_my_rules_with_their_parent(lab, extends, parent):  # noqa: F811
    (lab / "Softer.toml").write_text('extends = "ars-certo"\narmor.base = 10')
    (lab / "Mine.toml").write_text(f"extends = {extends}\n{FIFTH}")
    bench = rm.bench("ars-certo")
    bench.controls["rules"].value = "Mine"
    compare_with = bench.controls["baseline"]
    assert (compare_with.label, compare_with.value) == ("Compare with", parent)
    assert bench.baseline == rm.Rules.load(*parent.lower().replace("ars ", "ars-").split(" + "))
    after, before = (bench.data.filter(rules=side)["value"].sum() for side in ("These rules", "The baseline"))
    assert after / before == pytest.approx(0.8, abs=0.02)
    assert remade(bench).data.equals(bench.data)


def test_i_can_compare_with_any_rule_set_or_with_my_own_as_saved(lab):  # noqa: F811
    (lab / "Mine.toml").write_text(f'extends = "ars-certo"\n{FIFTH}')
    bench = rm.bench("Mine")
    bench.controls["rule"].value = "armor"
    bench.settings["armor.base"].value = 5
    bench.controls["baseline"].value = "Mine"
    assert bench.baseline.diff(bench.rules) == {"armor.base": (20, 5)}
    bench.controls["baseline"].value = "Aernth"
    bench.back.click()
    assert bench.baseline == rm.Rules.load("aernth")
    bench.controls["rules"].value = "Ars Certo"
    assert bench.baseline == rm.Rules.load("ars-certo")
