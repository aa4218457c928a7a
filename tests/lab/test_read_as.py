"""The menu that switches a panel's chart to the change from its baseline."""

import pytest

import rmlab as rm
from rmlab.charts.fight import duelists, sweep
from rmlab.charts.signals import differing

pytestmark = pytest.mark.slow


def test_it_comes_once_the_rules_differ_from_the_baseline():
    panel = rm.panel(ob=80, controls=["ob"])
    assert "compare" not in panel.controls
    panel.controls["rules"].value = "Ars Certo"
    assert panel.controls["compare"].positions == ["both", "change", "percent"]
    panel.controls["compare"].value = "change"
    panel.controls["rules"].value = "RMSS"
    assert panel.picture.answer.findings == ("Nothing in this chart has changed.",)
    panel.controls["compare"].value = "both"
    assert "compare" not in panel.controls


def test_it_comes_as_a_slider_moves_the_rules_away():
    panel = rm.panel(rules="ars-certo", baseline="ars-certo", controls=["armor.base"])
    assert "compare" not in panel.controls
    panel.controls["armor.base"].value = 10
    assert "compare" in panel.controls


def test_a_lesson_has_it_only_if_it_asks():
    assert list(rm.panel(rules="ars-certo", controls={"ob": None, "rules": False, "measure": False}).controls) == ["ob"]
    assert "compare" in rm.panel(controls={"compare": None, "rules": False}).controls


def test_the_title_the_axis_and_the_code_follow_it():
    panel = rm.panel(ob=80, rules="ars-certo", title="Does plate help?", axis=(0, 30))
    panel.controls["compare"].value = "percent"
    assert panel.picture.title.endswith("? The change as a percentage")
    assert panel.picture.signals["value_high"] == 0
    *setting_up, call = panel.code.split("\nrm.panel")
    names = {}
    exec(setting_up[0], names)
    assert eval(f"rm.panel{call}", names).data.equals(panel.data)
    panel.undo.click()
    assert (panel.picture.title, panel.picture.signals["value_high"]) == ("Does plate help?", 30)


@pytest.mark.parametrize(("view", "cache"), [("whole duel", duelists._cached_skirmish), ("sweep", sweep._play)])
def test_a_slow_chart_follows_it_at_once_and_plays_no_more_fights(view, cache):
    panel = rm.panel(view, rules="ars-certo", fights=100)
    played = cache.cache_info().misses
    panel.controls["compare"].value = "change"
    assert "The change" in panel.canvas.state
    assert cache.cache_info().misses == played


def test_the_workbench_keeps_it_from_chart_to_chart():
    bench = rm.bench("ars-certo")
    bench.controls["baseline"].value = "RMSS"
    bench.controls["compare"].value = "percent"
    bench.controls["show"].value = "Worth in OB"
    assert "compare" not in bench.controls
    bench.controls["show"].value = "Against ranks"
    # A leather breastplate takes 38% of the blows.
    assert bench.data["value"].to_list() == pytest.approx([-0.38] * bench.data.height)


def test_a_new_rule_is_not_said_to_change_nothing_while_its_change_is_shown():
    writer = rm.write_rule()
    writer.controls["compare"].value = "change"
    assert differing(writer.picture.answer.rows) == [""]
    assert differing(rm.panel(compare="change").picture.answer.rows) == []
