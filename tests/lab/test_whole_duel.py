"""One pair of menus drives a duel's charts, its sentences and its replay."""

import json

import pytest

import rmlab as rm
from rmlab.lab.panel.story import steps_html
from rmlab.pages.publish.states import precompute
from tests.lab.test_workbench import remade
from tests.publishing import states_in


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
        assert panel.story.steps.value == steps_html(fights.replay(0).steps)
    chances = {row["fate"]: row["value"] for row in shown["rows"]}
    assert chances["Asa dies"] == pytest.approx(fights.fights["dead"].mean())
    assert chances["Guard dies"] == pytest.approx(fights.fights["foes_dead"].mean())


def test_the_button_tells_the_next_fight_of_whoever_is_in_the_menus():
    panel = rm.panel("whole duel", fights=100, replay=98, controls=["b"])
    panel.controls["b"].value = "ogre"
    fights = rm.duel("galion", "ogre", fights=100)
    for number in (99, 0):
        panel.controls["replay"].widget.click()
        assert panel.story.heading.value == f"Fight {number + 1} of 100, blow by blow"
        assert panel.story.steps.value == steps_html(fights.replay(number).steps)
    assert remade(panel).picture.answer.story == panel.picture.answer.story


@pytest.mark.slow
def test_a_page_has_each_chart_and_a_few_fights():
    page = precompute(rm.panel("whole duel", a="ogre", b="recruit", fights=100), 10**7)
    assert [control["label"] for control in page["controls"]] == ["Show", "Fight told", "Rule set"]
    headings = {state["story"].split(" of ")[0] for state in states_in(page)}
    assert headings == {f"<strong>Fight {n}" for n in range(1, 6)}


def test_a_replay_names_each_round_once_and_a_name_stays_text():
    told = steps_html(["Round 1: <b> swings.", "Round 1: Bo falls.", "Round 2: Cy shoots.", "Cy wins."])
    assert "<dt>Round 1</dt><dd>&lt;b&gt; swings.</dd><dd>Bo falls.</dd></div><div><dt>Round 2</dt>" in told
    assert "<dd>Cy wins.</dd>" in told
