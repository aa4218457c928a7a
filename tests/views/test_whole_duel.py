"""One pair of menus drives a duel's charts, its sentences and its replay."""

import json

import pytest

import rmlab as rm
from rmlab.publish.states import precompute, unpacked
from tests.views.test_workbench import remade


def on_screen(panel):
    return json.loads(panel.canvas.state)


def test_my_own_fighter_is_in_every_chart_the_sentence_and_the_replay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panel = rm.panel("whole duel", fights=100, controls=["a", "b"])
    form = rm.panel("fighter")
    form.saver.name.value = "Asa"
    form.saver.buttons["Save fighter"].click()
    panel.controls["a"].value = "Asa"
    panel.run.click()
    fights = rm.duel("Asa", "guard", fights=100)
    for panel.controls["chart"].value in ("Who wins, and how", "How long it lasts", "Who falls, and who dies"):
        shown = on_screen(panel)
        assert shown["title"].startswith("Asa against Guard")
        assert "Asa dies in" in shown["findings"][0]
        assert shown["story"][1:] == list(fights.replay(0).steps)
    chances = {row["fate"]: row["value"] for row in shown["rows"]}
    assert chances["Asa dies"] == pytest.approx(fights.fights["dead"].mean())
    assert chances["Guard dies"] == pytest.approx(fights.fights["foes_dead"].mean())


def test_the_button_tells_the_next_fight_of_whoever_is_in_the_menus():
    panel = rm.panel("whole duel", fights=100, replay=98, controls=["b"])
    panel.controls["b"].value = "ogre"
    fights = rm.duel("galion", "ogre", fights=100)
    for number in (99, 0):
        panel.controls["replay"].widget.click()
        assert on_screen(panel)["story"] == [f"Fight {number + 1} of 100, blow by blow", *fights.replay(number).steps]
    assert remade(panel).picture.answer.story == panel.picture.answer.story


def test_a_page_has_each_chart_and_a_few_fights():
    page = precompute(rm.panel("whole duel", a="ogre", b="recruit", fights=100), 10**7)
    assert [control["label"] for control in page["controls"]] == ["Show", "Fight told", "Rule set"]
    packed = unpacked(page["data"])
    assert {packed["pool"][state["story"]][0][:7] for state in packed["states"]} == {f"Fight {n}" for n in range(1, 6)}
