"""Save as keeps a name that I typed, and takes that of what I open."""

import pytest

import rmlab as rm
from tests.lab.test_party import upload
from tests.lab.test_state import lab, shown_in  # noqa: F401 - fixtures

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("lab")]


def after(panel, control, value):
    panel.controls[control].value = value
    return panel.saver.name.value


def typed_in(panel, name="Mine"):
    panel.saver.name.value = name
    return panel


def test_a_characters_name_follows_his_level_only_until_i_type_one():
    panel = rm.panel("build", level=1, fights=100)
    assert after(panel, "level", 2) == "Fighter 2"
    assert after(typed_in(panel), "level", 3) == "Mine"
    assert after(typed_in(panel, ""), "level", 4) == "Fighter 4"


@pytest.mark.parametrize("screen", ["panel", "bench", "write_rule"])
def test_a_saved_rule_set_gives_its_name_and_one_of_ours_does_not(screen, ars):
    ars.tune({"armor.base": 0}).save("Softer.toml")
    panel = typed_in(getattr(rm, screen)())
    assert after(panel, "rules", "Aernth") == "Mine"
    assert after(panel, "rules", "Softer") == "Softer"
    assert after(typed_in(panel), "rules", "RMSS") == "Mine"


def test_renaming_a_rule_leaves_the_name_that_i_typed():
    assert after(typed_in(rm.write_rule()), "name", "Dents") == "Mine"


def test_a_fighter_whom_i_open_or_paste_gives_his_name():
    form = typed_in(rm.panel("fighter"))
    assert after(form, "open", "knight") == "my knight"
    assert after(typed_in(form), "paste", "Cave cat 4C 110E 3(30) 75LBi100") == "Cave cat"


def test_a_party_that_i_open_or_upload_gives_its_name_until_i_clear_it():
    panel = typed_in(rm.panel("encounter", fights=100), "Heroes")
    panel.saver.buttons["Save party"].click()
    panel = typed_in(rm.panel("encounter", party=["guard"], fights=100))
    party = panel.controls["party"]
    party.open.value = "Heroes"
    party.add.value = "orc"
    assert (panel.saver.name.value, len(party.value)) == ("Heroes", 5)
    upload(party, "Thursday.csv", b"Name,Hits,AT,Weapon,OB\nAsa,70,13,mace,85")
    assert panel.saver.name.value == "Thursday"
    party.clear.click()
    assert panel.saver.name.value == "my party"


def test_a_typed_name_outlasts_a_restart(shown_in):  # noqa: F811
    typed_in(shown_in(rm.panel()))
    assert shown_in(rm.panel()).saver.name.value == "Mine"
