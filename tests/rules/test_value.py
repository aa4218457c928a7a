import copy
import dataclasses
import pickle

import numpy as np
import pytest

import rmlab as rm
from rmlab.core.settings import walk
from tests.helpers import one, table_text


def write(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    return folder / name


def test_the_house_rules_combine_in_either_order(both):
    assert rm.Rules.load("Aernth", "ars_certo") == both
    assert [both[name] for name in ("breaking.enabled", "range.system", "armor.absorbs")] == [True, "linear", True]
    assert [rm.Rules.load()[name] for name in ("breaking.enabled", "range.system", "armor.absorbs")] == [
        False,
        "bands",
        False,
    ]


def test_rules_are_a_frozen_value(both):
    softer = both.tune({"armor.base": np.int64(10)})
    assert (both["armor.base"], softer["armor.base"]) == (20, 10)
    assert softer.tables is both.tables
    assert {softer.tune({"armor": {"base": 20}}), pickle.loads(pickle.dumps(both)), copy.deepcopy(both)} == {both}
    with pytest.raises(dataclasses.FrozenInstanceError):
        both.name = "x"
    with pytest.raises(TypeError):
        both.settings.weapons.clear()
    with pytest.raises(ValueError, match="read-only"):
        both.arsenal.table("mace").hits[0, 0] = 1


def test_every_setting_is_described_and_can_be_tuned_by_name(both):
    settings = list(walk(both.settings))
    assert all(setting.description and both[setting.name] == setting.value for setting in settings)
    assert both.tune({setting.name: setting.value for setting in settings}) == both


def test_the_last_layer_wins_and_paths_are_relative_to_the_file(tmp_path):
    write(tmp_path, "base/soft.toml", 'extends = ["ars-certo"]\n[armor]\nbase = 10\nper_at = 1')
    mine = write(tmp_path, "mine.toml", 'format = 1\nname = "Mine"\nextends = "base/soft.toml"\narmor.base = 5')
    rules = rm.Rules.load(mine)
    assert (rules.name, rules["armor.base"], rules["armor.per_at"], rules["armor.absorbs"]) == ("Mine", 5, 1, True)
    assert rm.Rules.load(mine, "ars-certo")["armor.base"] == 20


def test_a_shared_parent_does_not_undo_an_earlier_file(tmp_path):
    first = write(tmp_path, "a.toml", 'extends = ["ars-certo"]\narmor.base = 10')
    second = write(tmp_path, "b.toml", 'extends = ["rmss", "ars-certo"]\narmor.per_at = 1')
    rules = rm.Rules.load(first, second)
    assert (rules["armor.base"], rules["armor.per_at"]) == (10, 1)


def test_saved_rules_load_the_same(tmp_path, both):
    changes = {
        "armor.base": 10,
        "breaking.enabled": False,
        "ranks.skill.later": 0.25,
        "weapons.claw.fumble": 9,
        "weapons.fire bolt.bands": [[5, 1], [float("inf"), -9]],
        "weapons.Sword v1.2": {"table": "broadsword"},
        "weapons.katana": {"table": "scimitar", "rate": "katana"},
        "range.rates.katana": {"points": 4, "feet": 1},
    }
    tuned = both.tune(changes)
    path = tuned.save(tmp_path / "softer.toml")
    assert rm.Rules.load(path) == tuned
    assert path.read_text("utf-8").startswith('format = 1\nname = "softer"\n')
    assert one(tuned.under(), weapon="katana", ob=60)["p_crit"] == one(weapon="scimitar", ob=60)["p_crit"]


def test_saved_rules_keep_their_tables_when_moved(tmp_path):
    (tmp_path / "game").mkdir()
    write(tmp_path / "game", "tables/zap.csv", table_text({"1-150": "7"}))
    rm.Rules.load(tables=tmp_path / "game/tables").tune({"weapons.zap.fumble": 50}).save(tmp_path / "game/mine.toml")
    (tmp_path / "game").rename(tmp_path / "moved")
    assert one(rm.Rules.load(tmp_path / "moved/mine.toml"), weapon="zap")["mean_hits"] == pytest.approx(3.5)


def test_saving_replaces_no_file_unasked(tmp_path, both):
    path = write(tmp_path, "mine.toml", "precious")
    with pytest.raises(rm.InputError, match="already exists"):
        both.save(path)
    assert path.read_text() == "precious"
    both.save(path, overwrite=True)
    assert rm.Rules.load(path) == both
    assert list(tmp_path.iterdir()) == [path]


def test_a_rule_file_with_an_empty_name_goes_by_the_files(tmp_path):
    assert str(rm.Rules.load(write(tmp_path, "mine.toml", 'name = ""\narmor.base = 1'))) == "mine"


def test_diff(tmp_path, ars):
    assert ars.diff(ars) == {}
    assert ars.diff(ars.tune({"armor.base": 10, "weapons.mace.fumble": 3})) == {
        "armor.base": (20, 10),
        "weapons.mace.fumble": (2, 3),
    }
    own = rm.Rules.load("ars-certo", tables=write(tmp_path, "mace.csv", table_text({"1-150": "7"})))
    assert ars.diff(own) == {"tables.mace": ("model", "yours")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_rule_file_as_notepad_saves_it(tmp_path, encoding):
    path = tmp_path / "mine.toml"
    path.write_bytes('Name = "Épée"\r\n[Range]\r\nSystem\xa0= "Linear"\r\n'.encode(encoding))
    rules = rm.Rules.load(path)
    assert (rules.name, rules["range.system"]) == ("Épée", "linear")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"armor.bsae": 1}, 'setting "armor.bsae" is unknown; did you mean "armor.base"?'),
        ({"armour.base": 1}, 'did you mean "armor.base"?'),
        ({"per_at": 1}, 'did you mean "armor.per_at"?'),
        ({"armor.base": 1.5}, "setting armor.base is 1.5; it must be a whole number from -10,000 to 10,000"),
        ({"armor.base": True}, "armor.base is true"),
        ({"armor.base.x": 1}, "armor.base"),
        ({"armor": 1}, "armor is 1; give any of absorbs"),
        ({"ranks.skill.first": float("nan")}, "ranks.skill.first is NaN"),
        ({"ranks.skill": [1, 2]}, "five numbers"),
        ({"range.system": "liner"}, 'did you mean "linear"?'),
        ({"range.rates.long bow.feet": 0}, "range.rates.long bow.feet is 0"),
        ({"range.rates.lnog bow.feet": 3}, 'did you mean "long bow"?'),
        ({"weapons.brodsword.fumble": 3}, 'did you mean "broadsword"?'),
        ({"weapons.mace.fumbel": 3}, 'did you mean "weapons.mace.fumble"?'),
        ({"weapons.mace.bands": [[10, 0], [5, 0]]}, "each reaching further"),
        ({"weapons.mace.bands": [[10]]}, "weapons.mace.bands"),
        ({"weapons.mace.rate": "lihgt melee"}, 'did you mean "light melee"?'),
        ({"weapons.mace.table": "club", "weapons.club.table": "mace"}, "cycle"),
        ({"armor.bypass.E": 0.9}, "keep E ≤ D ≤ C ≤ B"),
    ],
)
def test_a_bad_setting_is_named(both, changes, message):
    with pytest.raises(rm.InputError) as error:
        both.tune(changes)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\nnovelty = 1", "has format 2, which is newer"),
        ('format = "one"', 'format is "one"'),
        ('extends = ["mine.toml"]', "cycle: mine.toml → mine.toml"),
        ('extends = ["aernht"]', 'did you mean "aernth"?'),
        ('extends = ["gone.toml"]', "there is no rule file"),
        ("", "is empty"),
        ("extends = 3", "extends is 3"),
        ("[armor]\nbase = ten", "line 2"),
        ("[armor]\nbsae = 10", 'did you mean "armor.base"?'),
        ("armor.base = 1\nArmor.Base = 2", 'gives both "armor.base" and "Armor.Base"'),
        pytest.param("#" * 2_000_001, "the limit for one file", id="huge"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("a." * 2000 + "a = 1", "so many dots", id="dotted"),
    ],
)
def test_a_bad_rule_file_is_named(tmp_path, text, message):
    with pytest.raises(rm.InputError) as error:
        rm.Rules.load(write(tmp_path, "mine.toml", text))
    assert message in str(error.value)
    assert "mine.toml" in str(error.value)


@pytest.mark.slow
def test_a_rule_file_may_have_2500_weapons_and_no_more(tmp_path):
    def chain(count):
        lenders = ["mace", *(f"w{n}" for n in range(count - 1))]
        lines = [f'weapons.w{n}.table = "{lender}"' for n, lender in enumerate(lenders)]
        return write(tmp_path, "mine.toml", "\n".join(reversed(lines)))

    most = 2500 - len(rm.Rules.load().weapons)
    rules = rm.Rules.load(chain(most))
    assert one(rules, weapon=f"w{most - 1}", fumble=2, ob=80)["mean_hits"] == one(weapon="mace", ob=80)["mean_hits"]
    with pytest.raises(rm.InputError, match=r"mine\.toml: weapons has too many entries; the limit is 2,500"):
        rm.Rules.load(chain(10_000))


def test_equal_rule_sets_each_keep_what_is_derived_from_them(ars):
    def softer(rules, base):
        return rules.tune({"armor.base": base})

    mine, yours = ars.named("Mine"), ars.named("Yours")
    assert mine == yours
    assert [rules.derived(softer, 10).name for rules in (mine, yours)] == ["Mine", "Yours"]
    assert mine.derived(softer, 10) is mine.derived(softer, 10)
    assert mine.derived(softer, 15)["armor.base"] == 15
    assert pickle.loads(pickle.dumps(mine)) == mine
