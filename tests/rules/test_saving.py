"""Saving over a rule file loses nothing that a person typed into it."""

from dataclasses import replace

import pytest

import rmlab as rm
from tests.helpers import table_text


def aim(name, most=1):
    return (
        f'\n[[aims]]\nname = "{name}"\nmeasure = "p_hit"\nat_most = {most}\nscenarios = {{ weapon = "mace", at = 1 }}\n'
    )


def aims_in(file):
    return {each.name: each.at_most for each in rm.Rules.load(file).aims}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('name = "Mine"\nextends = ["ars-certo"]\n[armor]\nbase = 10\n' + aim("First") + aim("Second"))
    return path


def retype(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def add(file, text):
    file.write_text(file.read_text() + text)


def test_an_aim_typed_after_loading_outlives_every_save(file):
    rules = rm.Rules.load(file)
    add(file, aim("Third"))
    for base in (11, 12):
        rules.tune({"armor.base": base}).save(file, overwrite=True)
        assert (list(aims_in(file)), rm.Rules.load(file)["armor.base"]) == (["First", "Second", "Third"], base)


def test_an_aim_can_be_added_to_a_saved_file(file):
    rm.Rules.load(file).save(file, overwrite=True)
    add(file, aim("Third"))
    assert list(aims_in(file)) == ["First", "Second", "Third"]


def test_an_aim_that_was_changed_or_removed_stays_so(file):
    rules = rm.Rules.load(file)
    retype(file, aim("First"), aim("First", 0.5))
    retype(file, aim("Second"), "")
    for _ in range(2):
        rules.save(file, overwrite=True)
        assert aims_in(file) == {"First": 0.5}


def test_rules_that_never_came_from_the_file_keep_its_aims(file):
    rm.Rules.load("aernth").save(file, overwrite=True)
    assert (list(aims_in(file)), rm.Rules.load(file)) == (["First", "Second"], rm.Rules.load("aernth"))


def test_settings_a_weapon_and_a_name_typed_after_loading_are_kept_beside_the_tuning(file):
    rules = rm.Rules.load(file).tune({"wounds.large_ignores": 3})
    retype(file, "base = 10", 'per_at = 7\n[weapons.katana]\ntable = "scimitar"')
    retype(file, "Mine", "Ours")
    for _ in range(2):
        saved = rm.Rules.load(rules.save(file, name="mine", overwrite=True))
        settings = ("armor.base", "armor.per_at", "weapons.katana.table", "wounds.large_ignores")
        assert (saved.name, [saved[name] for name in settings]) == ("Ours", [20, 7, "scimitar", 3])


def test_our_own_last_save_is_not_taken_for_typing(file):
    rules = rm.Rules.load(file)
    for base in (12, 14, 10):
        assert rm.Rules.load(rules.tune({"armor.base": base}).save(file, overwrite=True))["armor.base"] == base


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("base = 10", "base = 11", "armor.base is 11 there, and 12 here"),
        ("base = 10", "base = ", "not valid TOML"),
        ("base = 10", "bsae = 10", "bsae"),
        ('"ars-certo"', '"ars-certo", "aernth"', "other `extends`"),
    ],
)
def test_typing_that_cannot_be_kept_stops_the_save(file, old, new, message):
    rules = rm.Rules.load(file).tune({"armor.base": 12})
    retype(file, old, new)
    before = file.read_bytes()
    with pytest.raises(rm.InputError, match=f"has changed since.*{message}"):
        rules.save(file, overwrite=True)
    assert file.read_bytes() == before


def test_comments_stay_with_their_lines(file):
    rules = rm.Rules.load(file).tune({"armor.base": 12})
    retype(file, "base = 10", '# Agreed in May\r\nBase = 10  # it\'s "soft"\nabsorbs = true # as usual')
    add(file, "# Why a third\n" + aim("No. #3") + "# To do")
    for _ in range(2):
        text = rules.save(file, overwrite=True).read_text()
        assert '[armor]\n# Agreed in May\n# it\'s "soft"\nbase = 12\n' in text
        assert '# Why a third\n[[aims]]\nname = "No. #3"\n' in text
        assert (text.endswith("# as usual\n# To do\n"), text.count("#")) == (True, 6)


def test_a_rule_file_saved_through_a_link_still_finds_its_tables(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "zap.csv").write_text(table_text({"1-150": "7"}))
    (tmp_path / "link.toml").symlink_to("game/real.toml")
    rules = rm.Rules.load(tables=tmp_path / "zap.csv")
    rules.save(tmp_path / "link.toml", overwrite=True)
    assert rm.Rules.load(tmp_path / "game/real.toml") == rules


def test_a_file_that_is_saved_over_keeps_its_name_and_still_follows_its_parent(file):
    child = file.with_name("child.toml")
    child.write_text('name = "My House Rules"\nextends = ["mine.toml"]\n[armor]\nper_at = 3\n')
    rules = rm.Rules.load(child)
    for fumble in (6, 7):
        rules.tune({"weapons.mace.fumble": fumble}).save(child, overwrite=True)
    retype(file, "base = 10", "base = 11")
    retype(file, aim("First"), aim("First", 0.5))
    saved = rm.Rules.load(child)
    assert [saved[name] for name in ("armor.base", "armor.per_at", "weapons.mace.fumble")] == [11, 3, 7]
    assert (saved.name, aims_in(child)) == ("My House Rules", {"First": 0.5, "Second": 1})


def test_rules_that_no_longer_stand_on_the_files_parents_are_saved_whole(file):
    child = file.with_name("child.toml")
    child.write_text('extends = ["mine.toml"]')
    other = rm.Rules.load(child).under("aernth")
    assert rm.Rules.load(other.save(child, overwrite=True)) == other


def without(rules, name):
    return replace(rules, aims=tuple(each for each in rules.aims if each.name != name))


def with_bound(rules, name, most):
    changed = (each.model_copy(update={"at_most": most}) if each.name == name else each for each in rules.aims)
    return replace(rules, aims=tuple(changed))


def test_an_aim_that_i_removed_is_gone_and_one_typed_meanwhile_is_kept(file):
    rules = without(rm.Rules.load(file), "First")
    add(file, aim("Third"))
    for _ in range(2):
        assert list(aims_in(rules.save(file, overwrite=True))) == ["Second", "Third"]


def test_two_designers_who_change_different_aims_keep_both_changes(file):
    mine, yours = rm.Rules.load(file), rm.Rules.load(file)
    without(mine, "First").save(file, overwrite=True)
    assert aims_in(with_bound(yours, "Second", 0.5).save(file, overwrite=True)) == {"Second": 0.5}


def test_an_aim_that_i_removed_is_kept_if_it_was_retyped_meanwhile(file):
    rules = without(rm.Rules.load(file), "First")
    retype(file, aim("First"), aim("First", 0.5))
    assert aims_in(rules.save(file, overwrite=True)) == {"First": 0.5, "Second": 1}


def test_an_aim_that_was_changed_in_two_ways_stops_the_save(file):
    rules = with_bound(rm.Rules.load(file), "First", 0.7)
    retype(file, aim("First"), aim("First", 0.5))
    with pytest.raises(rm.InputError, match='"First" has been changed both there and here'):
        rules.save(file, overwrite=True)
    assert aims_in(file)["First"] == 0.5


def test_an_inherited_aim_that_i_removed_is_gone_and_its_own_file_is_untouched(file):
    child = file.with_name("child.toml")
    child.write_text('extends = ["mine.toml"]')
    rules = without(rm.Rules.load(child), "First")
    add(file, aim("Third"))
    for _ in range(2):
        saved = rm.Rules.load(rules.save(child, overwrite=True))
        assert (list(aims_in(child)), saved["armor.base"]) == (["Second", "Third"], 10)
    assert list(aims_in(file)) == ["First", "Second", "Third"]


def test_a_file_follows_what_was_typed_into_its_parents_aims_meanwhile(file):
    child = file.with_name("child.toml")
    child.write_text('extends = ["mine.toml"]')
    rules = rm.Rules.load(child)
    retype(file, aim("First") + aim("Second"), aim("First", 0.5) + aim("Third"))
    for _ in range(2):
        assert aims_in(rules.save(child, overwrite=True)) == {"First": 0.5, "Third": 1}
        assert ("mine.toml" in child.read_text(), "aims" in child.read_text()) == (True, False)
