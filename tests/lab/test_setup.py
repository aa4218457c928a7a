"""A screen's table of controls, read with no widget."""

from dataclasses import replace

import polars as pl
import pytest

from rmlab.charts.asking import ask
from rmlab.errors import CodeName, InputError
from rmlab.lab.bench.setup import BENCH
from rmlab.lab.fighter.form import FIGHTER_FORM
from rmlab.lab.panel.plain import PLAIN
from rmlab.lab.panel.setup import ControlSpec, PanelCall, Snapshot
from rmlab.lab.panel.state import from_draft
from rmlab.lab.rule_writer.setup import WRITER
from rmlab.lab.weapon.form import WEAPON_FORM
from tests.lab.test_state import lab  # noqa: F401 - a fixture


def opened(setup, view="lines", **call):
    return Snapshot(PanelCall(setup, ask(view, None, {}), **call), {})


def starting_at(value, **more):
    return ControlSpec(widget=None, start=lambda *_: value, **more)


def test_a_control_goes_by_its_own_name_and_then_by_the_longest_pattern():
    controls = {"*": starting_at("any"), "dose:*": starting_at("a dose"), "dose:akbutege": starting_at("its own")}
    now = opened(replace(PLAIN, controls=controls))
    assert [now[name] for name in ("dose:akbutege", "dose:rewk", "herb")] == ["its own", "a dose", "any"]


def test_a_look_at_another_subject_loses_nothing_and_the_start_is_not_kept():
    controls = {"herb": starting_at("rewk"), "doses": starting_at(1, kept_under=lambda now, _: now["herb"])}
    start = opened(replace(PLAIN, controls=controls))
    other = start.changed("doses", 3).changed("herb", "akbutege")
    back = other.changed("herb", "rewk")
    assert (start["doses"], other["doses"], back["doses"]) == (1, 1, 3)
    assert back.changed("doses", 1).state == {}


@pytest.mark.parametrize(
    ("setup", "view", "given"),
    [
        (PLAIN, "lines", [["", "rules", "Ars Certo"], ["rules Ars Certo", "armor.base", 7], ["", "ob", 95]]),
        (BENCH, "lines", [["beside RMSS", "baseline", "Aernth"], ["", "show", "A duel"], ["A duel", "fights", 300]]),
        (BENCH, "lines", [["", "show", "A fight, as one thing varies"], ["sweep ", "a_count", 2]]),
        (BENCH, "lines", [["", "show", "Against distance"], ["at a distance", "weapon", ["sling"]]]),
        (FIGHTER_FORM, "fighter", [["", "open", "orc"], ["open orc", "hit_points", 77]]),
        (FIGHTER_FORM, "fighter", [["", "paste", "Wolf 3C 110E"], ["pasted Wolf 3C 110E", "level", 9]]),
        (WEAPON_FORM, "design", [["open ", "fumble", 6]]),
        (WRITER, "lines", [["", "open", ["soak", "soak"]], ["open ('soak', 'soak')", "formula:hits", "hits - 9"]]),
    ],
)
def test_each_value_in_a_draft_of_0_8_comes_back_in_its_control(lab, setup, view, given):  # noqa: F811
    now = opened(setup, view, starts={"open": None}).at(from_draft({"given": given, "from_code": {}}, {}))
    for _, name, value in given:
        assert now[name] == (tuple(value) if isinstance(value, list) else value)


def test_a_message_has_labels_and_no_row_or_folder_that_the_user_has_not_seen(lab):  # noqa: F811
    now = opened(PLAIN)
    with pytest.raises(InputError, match="in row 0") as caught:
        now.view.columns["at"].clean(pl.Series([21]), now.loaded)
    assert now.in_words(caught.value).startswith("Armor type 21 is")
    in_a_file = InputError(CodeName("hit_points"), " is missing").within(lab.resolve() / "Asa.toml")
    assert now.in_words(in_a_file) == "Asa.toml: Hit points is missing"
