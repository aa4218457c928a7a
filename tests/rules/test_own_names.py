"""A user's weapon may have a name that is also one of our aliases, such as "long sword"."""

import pytest

import rmlab as rm
from tests.helpers import one, table_text, with_table

NICKNAMES = pytest.mark.parametrize("name", ["long sword", "Bash", "ram"])


def others(rules, name):
    return {each: (rules.settings.weapons[each], rules.arsenal.table(each)) for each in rules.weapons if each != name}


def load(folder, text):
    (folder / "mine.toml").write_text(text)
    return rm.Rules.load(folder / "mine.toml")


@NICKNAMES
def test_a_weapon_in_a_rule_file_is_the_users_own(tmp_path, name):
    rules = load(tmp_path, f'[weapons."{name}"]\ntable = "mace"\nfumble = 2')
    assert one(rules, weapon=name.upper(), ob=80)["mean_hits"] == one(weapon="mace", ob=80)["mean_hits"]
    assert others(rules, name) == others(rm.Rules.load(), name)
    assert rm.Rules.load(rules.save(tmp_path / "again.toml")) == rules


@NICKNAMES
def test_a_table_is_a_weapon_of_its_own(tmp_path, name):
    (tmp_path / f"{name}.csv").write_text(table_text({"1-150": "10"}))
    rules = load(tmp_path, f'tables = "{name}.csv"\n[weapons."{name}"]\nfumble = 50')
    assert one(rules, weapon=name)["mean_hits"] == pytest.approx(5)
    assert others(rules, name) == others(rm.Rules.load(), name)


@NICKNAMES
def test_a_users_alias_wins(tmp_path, name):
    assert load(tmp_path, f'weapons.flail.aliases = ["{name}"]').arsenal.name(name) == "flail"


@NICKNAMES
def test_a_setting_under_such_a_name_changes_no_other_weapon(tmp_path, name):
    with pytest.raises(rm.InputError, match=r'write "(broadsword|knockdown)"'):
        load(tmp_path, f'[weapons."{name}"]\nfumble = 50')


def test_a_table_of_such_a_name_is_told_how_to_replace_ours(tmp_path):
    with_table(tmp_path, "long sword", {"1-150": "10"})
    assert 'if this is the broadsword table, name it "broadsword"' in rm.check_tables(tmp_path)["problem"][0]


def test_a_design_may_take_one_of_our_aliases_but_none_of_the_users():
    assert others(rm.design("long sword", "mace").rules, "long sword") == others(rm.Rules.load(), "long sword")
    with pytest.raises(rm.InputError, match="a name of its own"):
        rm.design("thresher", rules=rm.Rules.load().tune({"weapons.flail.aliases": ["thresher"]}))


def test_a_claws_table_and_settings_are_still_those_of_the_claw_or_talon(tmp_path):
    rules = with_table(tmp_path, "claw", {"1-150": "10"}).tune({"weapons.talon.fumble": 50})
    assert one(rules, weapon="claw/talon")["mean_hits"] == pytest.approx(5)
