"""The chart of a fight as one thing varies, in the workbench and in a panel of its own."""

import json

import polars as pl
import pytest

import rmlab as rm
from rmlab.charts.numbers import numbers
from rmlab.pages.publish.states import precompute
from tests.lab.test_charts import picture, svg, texts
from tests.lab.test_workbench import remade
from tests.publishing import states_in

SHOW = "A fight, as one thing varies"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench = rm.bench(["ars-certo", "soak"])
    bench.controls["show"].value = SHOW
    bench.controls["fights"].value = 100
    return bench


@pytest.mark.slow
def test_i_pick_what_to_vary_by_its_words_and_get_the_sweep(bench):
    bench.controls["b"].value = ["orc", "recruit"]
    bench.controls["about"].value = "The foes: Orc"
    bench.controls["vary"].value = "Parry share"
    bench.controls["values"].widget.value = "0% to 50% by 50"
    bench.run.click()
    swept = rm.sweep("guard", ["orc", "recruit"], bench.rules, vary={"b.Orc.parry_share": [0, 0.5]}, fights=100)
    plotted = bench.data.filter(rules="These rules").select("x", "value", "value_low", "value_high")
    assert plotted.rows() == swept.select("b.Orc.parry_share", "p_win", "p_win_low", "p_win_high").rows()
    assert "Ars Certo + Soak" in bench.picture.answer.subtitle
    assert "our approximate tables" in bench.picture.answer.note
    assert numbers(bench.picture, bench.question).frame.columns[1:3] == ["Orc: parry share", "Chance to win"]
    assert remade(bench).data.equals(bench.data)

    bench.controls["b"].value = ["recruit"]
    assert "&quot;Orc&quot; is not on that side; choose something else" in bench.message.value


def test_each_thing_keeps_its_values_and_the_other_charts_keep_theirs(bench):
    bench.controls["values"].value = (2, 5)
    bench.controls["measure"].value = "Chance that anyone dies"
    bench.controls["about"].value = "Rule: house rules"
    assert bench.controls["vary"].value == "house.soak.per_at"
    assert bench.controls["values"].value != (2, 5)
    bench.controls["about"].value = "The foes"
    assert bench.controls["values"].value == (2, 5)
    bench.controls["show"].value = "Across armor"
    assert (bench.controls["measure"].value, bench.message.value) == ("mean_hits", "")
    bench.controls["show"].value = "A duel"
    assert bench.controls["a"].value == "galion"


@pytest.mark.parametrize("typed", ["", "many", "0", "1 to 9999999", "3 to 1"])
def test_bad_values_are_a_message_in_the_games_words(bench, typed):
    bench.controls["values"].widget.value = typed
    bench.run.click()
    assert "rmlab-problem" in bench.message.value
    assert "b.count" not in bench.message.value


@pytest.mark.slow
def test_a_baseline_without_the_rule_is_a_flat_line_with_a_name():
    shown = picture("sweep", "ars-certo", vary="armor.base", values=[0, 60], fights=100)
    rmss = rm.duel("guard", "orc", fights=100).summary["p_win"].item()
    assert shown.answer.rows.filter(rules="Base RMSS")["value"].to_list() == [rmss, rmss]
    assert {"Base RMSS", "Armor: base chance"} <= set(texts(svg(shown)))


def test_a_weapon_that_he_cannot_hold_is_left_out_and_named():
    answer = picture("sweep", vary="a.weapon", values=["mace", "two-handed sword"], fights=100).answer
    assert answer.rows["x"].unique().to_list() == ["mace"]
    assert "Left out: two-handed sword. Guard has a full shield" in " ".join(answer.findings)


@pytest.mark.slow
def test_another_measure_needs_no_run_and_works_on_a_page():
    panel = rm.panel("sweep", a=[rm.Fighter.load("orc").tune(name="Grub")], b="ogre", values=[1], fights=100)
    panel.controls["measure"].value = "p_death"
    assert json.loads(panel.canvas.state)["findings"][0].startswith("Chance that anyone dies")
    assert remade(panel).data.equals(panel.data)
    page = precompute(panel, 10**7)
    assert page["controls"][0]["label"] == "Measure"
    assert not any("error" in state for state in states_in(page))


def test_a_sweep_is_shown_under_a_players_headings():
    swept = pl.DataFrame({"a.ranks": [5], "b.count": [2], "armor.base": [10], "p_dead_low": [0.1]})
    headings = "Your side: Ranks | Number of foes | Armor: base chance | Chance to die, lowest likely"
    assert repr(rm.show(swept)).startswith(headings)
