"""A panel that follows another shows what a panel given the same values by hand would."""

import pytest
from polars.testing import assert_frame_equal

import rmlab as rm
from tests.lab.test_state import lab, shown_in  # noqa: F401 - fixtures
from tests.lab.test_workbench import remade

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("lab")]


def leader():
    return rm.panel("hits", weapon="mace", ob=80, controls=["weapon", "ob", "db", "armor.base"], rules="ars-certo")


def follower(first, **values):
    return rm.panel("criticals", follows=first, controls=["ob", "armor.per_at"], **values)


def move(panel, **values):
    for name, value in values.items():
        panel.controls[name.replace("__", ".")].value = value


def test_it_takes_the_leaders_inputs_and_tuning_and_its_code_stands_alone(ars):
    first = leader()
    second = follower(first, at=17)
    move(first, weapon="rapier", ob=95, db=30, armor__base=5)
    by_hand = rm.panel("criticals", weapon="rapier", ob=95, db=30, at=17, rules=ars.tune({"armor.base": 5}))
    assert_frame_equal(second.data, by_hand.data)
    assert second.controls["ob"].value == 95
    assert_frame_equal(remade(second).data, by_hand.data)
    move(first, rules="Aernth")
    assert (second.controls["rules"].value, second.rules) == ("Aernth", rm.Rules.load("aernth"))


def test_what_its_own_cell_gives_stays(aernth):
    first = leader()
    second = follower(first, ob=40, rules="aernth")
    move(first, weapon="rapier", ob=95, armor__base=5)
    assert_frame_equal(second.data, rm.panel("criticals", weapon="rapier", ob=40, rules=aernth).data)


def test_what_i_move_in_the_follower_stays_until_i_move_it_in_the_leader():
    first = leader()
    second = follower(first)
    move(second, ob=50, armor__per_at=1)
    move(first, db=10, armor__base=5)
    assert (second.controls["ob"].value, second.rules["armor.per_at"], second.rules["armor.base"]) == (50, 1, 5)
    assert (first.controls["ob"].value, first.rules["armor.per_at"]) == (80, 2)
    move(first, ob=60)
    assert second.controls["ob"].value == 60


def test_both_drafts_come_back_after_a_restart(shown_in):  # noqa: F811
    def run_all():
        first = shown_in(leader())
        return first, shown_in(follower(first), cell="c2")

    first, second = run_all()
    move(first, ob=95, weapon="rapier", armor__base=5)
    move(second, ob=50)
    first, second = run_all()
    assert (second.controls["ob"].value, second.question["weapon"], second.rules["armor.base"]) == (50, "rapier", 5)
    move(first, ob=70)  # The follower never hears of this.
    assert run_all()[1].controls["ob"].value == 70


def test_what_runs_along_one_chart_is_not_taken_from_the_other():
    first = rm.panel(x="ob", ob=range(0, 100, 10), at=5, db=20)
    second = rm.panel(x="at", follows=first)
    assert_frame_equal(second.data, rm.panel(x="at", db=20).data)


def test_a_bad_value_in_the_leader_leaves_the_follower_as_it_was():
    first = leader()
    move(first, ob="lots")
    second = follower(first)
    assert (second.controls["ob"].value, "lots" in second.following.value) == (80, True)
    move(first, ob=60)
    assert (second.controls["ob"].value, "lots" in second.following.value) == (60, False)


def test_a_pick_that_the_follower_cannot_draw_is_told_in_the_panel_and_does_not_stop_the_cell():
    first = rm.panel(weapon="broadsword", controls=["weapon"])
    move(first, weapon="sling")
    second = rm.panel("hits", follows=first, maneuver="lunge", rules="ars-certo")
    assert "sling" in second.message.value
    move(first, weapon="scimitar")
    assert_frame_equal(second.data, rm.panel("hits", weapon="scimitar", maneuver="lunge", rules="ars-certo").data)


def test_a_house_rules_slider_outlasts_a_leader_that_drops_the_rule():
    rules = rm.Rules.load().tune({"house.more": {"numbers": {"extra": 3}, "hits": "hits + extra"}})
    first = rm.panel("hits", rules=rules)
    second = rm.panel(follows=first, controls=["house.more.extra"])
    move(first, rules="RMSS")
    assert_frame_equal(second.data, rm.panel().data)


def test_an_authors_title_goes_when_the_leader_changes_the_measure():
    first = rm.panel()
    move(first, measure="p_crit")
    assert rm.panel("heatmap", follows=first, title="Most hits?").picture.title != "Most hits?"


def test_the_search_of_tactics_follows_the_fighters_and_waits_for_run():
    first = rm.panel("duel", a="recruit", b="orc", fights=100, controls=["a"])
    search = rm.panel("best tactics", follows=first, rules="ars-certo")
    move(first, a="guard")
    assert search.controls and "Press Run" in search._area._waiting.value
    best = rm.tactics("guard", "orc", "ars-certo", fights=100).best_reply().head(8)
    assert dict(search.data.select("tactic", "value").rows()) == dict(best.select("tactic", "score").rows())


def test_a_campaign_follows_an_encounters_party_and_ticks():
    first = rm.panel("encounter", party=["knight"], foes=["orc"], fights=100, behaviours=["morale"])
    second = rm.panel("campaign", follows=first, encounters=["orc"], runs=100)
    first.controls["party"].add.value = "guard"
    move(first, **{"plays herbs": True, "plays morale": False})
    by_hand = rm.panel("campaign", party=["knight", "guard"], encounters=["orc"], runs=100, behaviours=["herbs"])
    assert_frame_equal(second.data, by_hand.data)
    assert not second.controls["plays herbs"].disabled


def test_only_a_panel_can_be_followed():
    with pytest.raises(rm.InputError, match='follows is "first"; give a panel'):
        rm.panel(follows="first")
