"""The Tables menu says whose tables are in use."""

from pathlib import Path

import pytest

import rmlab as rm
from rmlab.lab.panel.rule_sets import AS_GIVEN, OURS
from tests.helpers import table_text


@pytest.fixture(autouse=True)
def beside_a_rule_file_that_names_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-tables").mkdir()
    Path("my-tables/mace.csv").write_text(table_text({"1-150": "7"}))
    Path("parent.toml").write_text('tables = "my-tables"')
    Path("mine.toml").write_text('extends = "parent.toml"')


@pytest.mark.parametrize("make", [lambda: rm.panel(weapon="mace"), rm.bench], ids=["panel", "workbench"])
def test_it_says_our_approximations_only_when_they_are_in_use(make):
    shown = make()
    for menu, choice, label, source in (
        ("rules", "mine", AS_GIVEN, "yours"),
        ("rules", "Aernth", OURS, "model"),
        ("rules", "mine", AS_GIVEN, "yours"),
        ("tables", OURS, OURS, "model"),
        ("rules", "parent", OURS, "model"),
        ("tables", "Yours: my-tables", "my-tables", "yours"),
        ("rules", "RMSS", "my-tables", "yours"),
        ("rules", "mine", "my-tables", "yours"),
    ):
        shown.controls[menu].value = choice
        assert (shown.controls["tables"].value, shown.rules.arsenal.table("mace").source) == (label, source)
        assert not shown.message.value


def test_a_rule_files_own_tables_win_over_those_that_the_panel_was_given():
    Path("mace.csv").write_text(table_text({"1-150": "3"}))
    panel = rm.panel(weapon="mace", rules=rm.Rules.load(tables="mace.csv"))
    panel.controls["rules"].value = "mine.toml"
    assert (panel.controls["tables"].value, panel.rules.arsenal.table("mace").cell(1, 150).hits) == (AS_GIVEN, 7)


def test_reset_brings_the_first_tables_back():
    panel = rm.panel(weapon="mace")
    panel.controls["rules"].value = "mine.toml"
    panel.reset.click()
    assert (panel.controls["tables"].value, panel.rules) == (OURS, rm.Rules.load())


def test_a_pupil_is_offered_none_of_the_teachers_tables(tmp_path, monkeypatch):
    monkeypatch.setattr("rmlab.lab.panel.rule_sets.remembered", lambda: [tmp_path])
    assert "tables" in rm.panel("table").controls
    monkeypatch.setattr("rmlab.lab.panel.rule_sets.is_served", lambda: True)
    assert "tables" not in rm.panel("table").controls
