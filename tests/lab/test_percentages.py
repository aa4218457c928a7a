"""A share is a percentage on every control, and in what a screen says of it."""

import pytest

import rmlab as rm
from rmlab.core.layers.layer import cookbook_names
from rmlab.core.settings import walk

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["armor_wear", "own_hits_lost", "parry.half", "armor.bypass.E"])
def test_a_share_is_typed_shown_and_refused_as_a_percentage(name):
    panel = rm.panel(controls=[name], rules="ars-certo")
    panel.controls[name].box.value = "15"
    assert (panel.controls[name].value, panel.controls[name].box.value) == (0.15, "15%")
    assert "15%" in panel.picture.answer.subtitle
    assert "0.15" not in panel.picture.answer.subtitle + panel.changes.value
    panel.controls[name].box.value = "150"
    assert "150%" in panel.message.value
    assert "it must be from 0% to 100%" in panel.message.value


def test_code_and_files_are_told_what_they_can_write(tmp_path, monkeypatch):
    with pytest.raises(rm.InputError, match=r"is 1\.5; it must be a number from 0 to 1"):
        rm.Rules.load().tune({"parry.half": 1.5})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text("[parry]\nhalf = 50\n")
    panel = rm.panel()
    panel.controls["rules"].value = "mine"
    assert "is 50; it must be a number from 0 to 1" in panel.message.value


def test_of_the_cookbooks_fractions_only_soaks_hits_for_each_armor_type_are_no_share():
    numbers = [each for name in cookbook_names() for each in walk(rm.Rules.load(name).settings.house, ("house",))]
    fractions = [each for each in numbers if each.kind is float and each.bounds[1] <= 1]
    assert [each.name for each in fractions if not each.is_share] == ["house.soak.per_at"]
    assert rm.write_rule("half-stun").controls["number:share"].box.value == "50%"


def test_a_list_of_shares_and_a_sweep_of_one_are_percentages_too():
    lines = rm.panel(armor_wear=[0, 0.5], controls=["armor_wear"], rules="ars-certo")
    assert lines.controls["armor_wear"].widget.value == "0%, 50%"
    sweep = rm.panel("sweep", vary="parry.limited", values=[0.25, 0.5], fights=100)
    assert sweep.controls["values"].widget.value == "25%, 50%"
