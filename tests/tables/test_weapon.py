"""A weapon's properties travel with its table."""

import csv
import shutil
from pathlib import Path

import pytest

import rmlab as rm
from rmlab.core.tables.library import Tables
from rmlab.files.tables.store import import_tables
from tests.helpers import one, table_text
from tests.test_released import RELEASED

KINDS = ["long bow", "two-handed sword", "claw", "martial arts sweeps", "fire bolt", "cold ball"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def category(rules, weapon):
    return [name for name, group in rules.settings.categories.groups.items() if weapon in group.weapons]


def with_rows(*rows, name="zap"):
    Path(f"{name}.csv").write_text(table_text({"1-150": "10"}) + "".join(f"weapon,{row}\n" for row in rows))
    return f"{name}.csv"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
@pytest.mark.parametrize("start", KINDS)
def test_an_exported_weapon_is_like_the_one_that_it_started_from(start, suffix):
    rmss = rm.Rules.load()
    rules, start = rm.Rules.load(tables=rm.design("mine", start).export(f"mine{suffix}")), rmss.arsenal.name(start)
    assert dict(rules.settings.weapons["mine"]) == dict(rmss.settings.weapons[start]) | {"aliases": ()}
    assert category(rules, "mine") == category(rmss, start)


def test_a_designed_bow_picked_under_tables_shoots_like_a_bow():
    rm.design("yumi", "long bow").save()
    panel = rm.panel(controls=["weapon"], ob=80)
    panel.controls["tables"].value = "Yours: my-tables"
    shot = {"ob": 80, "distance": 150}
    assert one(panel.rules, weapon="yumi", **shot)["mean_hits"] == one(weapon="long bow", **shot)["mean_hits"] > 0


def test_it_keeps_them_through_an_import_and_the_file_says_format_2():
    bow = rm.design("yumi", "long bow", fumble=9)
    import_tables([bow.export("yumi.xlsx")], Path("store"))
    assert rm.Rules.load(tables="store") == bow.rules
    assert Path("store/yumi.csv").read_text().startswith("format 2,")


def test_a_rate_of_the_users_own_travels_too_and_stays_text():
    name = 'x;=1+1,"@"'
    rules = rm.Rules.load("aernth").tune(
        {"range.rates": {name: {"points": 1, "feet": 10}}, "weapons.long bow.rate": name}
    )
    file = rm.design("yumi", "long bow", rules=rules).export("yumi.csv")
    loaded = rm.Rules.load("aernth", tables=file)
    far, near = one(loaded, weapon="yumi", ob=80, distance=150), one(loaded, weapon="long bow", ob=65)
    assert far["mean_hits"] == near["mean_hits"]
    for separator in ",;":
        cells = [cell for row in csv.reader(file.read_text().splitlines(), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_a_rule_file_has_the_last_word_and_saves_only_what_differs():
    rules = rm.Rules.load(tables=with_rows("kind,missile", "fumble,9")).tune({"weapons.zap.fumble": 4})
    assert rules.own_settings() == {("weapons", "zap", "fumble"): 4}
    assert rm.Rules.load(rules.save("mine.toml")) == rules


@pytest.mark.parametrize(
    ("listed", "joined"), [('slashing.weapons = ["cutlass"]', "slashing"), ('mine.weapons = ["zap"]', "mine")]
)
def test_a_weapon_joins_its_category_unless_a_rule_file_puts_it_in_another(listed, joined):
    Path("mine.toml").write_text(f"[categories.groups]\n{listed}")
    assert category(rm.Rules.load("mine.toml", tables=with_rows("category,Slashing")), "zap") == [joined]


def test_on_other_tables_a_weapon_follows_its_new_table_and_keeps_its_tuning():
    rules = rm.Rules.load(tables=with_rows("fumble,9", name="mace")).tune({"weapons.mace.reload": 10})
    ours = rules.on(Tables())
    assert (rules["weapons.mace.fumble"], ours["weapons.mace.fumble"], ours["weapons.mace.reload"]) == (9, 2, 10)


def test_under_other_rules_the_tables_still_have_their_say():
    rules = rm.Rules.load(tables=[with_rows("fumble,9", name="mace"), with_rows("fumble,9", "category,slashing")])
    other = rules.tune({"weapons.zap.fumble": 4}).under("aernth")
    assert (other["weapons.mace.fumble"], other["weapons.zap.fumble"], category(other, "zap")) == (9, 4, ["slashing"])


def test_rows_as_a_person_or_a_spreadsheet_writes_them():
    file = with_rows("Kind,Missile", "AGILE,TRUE", "fumble,5.0", "bands,[[10, 5], [inf, -20]]", "parry bonus,-5")
    weapon = rm.Rules.load(tables=file).settings.weapons["zap"]
    assert (weapon.kind, weapon.agile, weapon.fumble, weapon.parry_bonus) == ("missile", True, 5, -5)
    assert weapon.bands == ((10, 5), (float("inf"), -20))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("fumbel,3", 'did you mean "fumble"'),
        ("kind,misile", 'did you mean "missile"'),
        ("fumble,many", 'fumble is "many"; it must be a whole number'),
        ("fumble", 'fumble is ""'),
        ("bands,[[10, 0], [5, 0]]", "each reaching further"),
        ("rate,lnog bow", 'did you mean "long bow"'),
        ("reload,1", "given twice"),
        ("", 'a weapon has no ""'),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(rm.InputError, match=f"zap.csv, line 5: .*{message}"):
        rm.Rules.load(tables=with_rows("reload,1", row))


def test_a_design_of_format_1_takes_them_from_the_rule_file_beside_it():
    def katana():
        rules = rm.Rules.load(tables="old/my-tables")
        return rules["weapons.katana.fumble"], rules["weapons.katana.rate"], category(rules, "katana")

    shutil.copytree(RELEASED / "format-1", "old")
    assert katana() == (3, "medium melee", ["slashing"])
    rm.Rules.load("old/katana.toml").tune({"armor.base": 1}).save("old/katana.toml", overwrite=True)
    assert katana() == (3, "medium melee", ["slashing"])


@pytest.mark.parametrize("lender", KINDS)
def test_a_weapon_that_reads_anothers_table_is_the_same_sort_of_weapon(lender):
    rules = rm.Rules.load().tune({"weapons": {"second": {"table": "first"}, "first": {"table": lender}}})
    attack = {"ranks": 10, "attacker_ag": 9, "target_state": "stunned", "fumble": 3, "size": "small"}
    attack["distance"] = 150 if lender in ("long bow", "fire bolt", "cold ball") else None
    for name in ("first", "second"):
        assert one(rules, weapon=name, **attack) == one(weapon=lender, **attack) | {"weapon": name}
        assert rules.settings.weapons[name].allows_shield == (lender not in ("long bow", "two-handed sword"))


def test_a_retyped_table_of_a_designed_bow_is_still_a_bow():
    rule_file = rm.design("yumi", "long bow").save()
    import_tables([Path(with_rows(name="yumi"))], Path("my-tables"), overwrite=True)
    shot = one(rm.Rules.load(rule_file), weapon="yumi", ob=80, distance=150)
    assert (shot["range_modifier"], shot["mean_hits"]) == (-30, pytest.approx(9.5))


def test_a_design_can_be_saved_after_one_that_was_made_from_it():
    katana = rm.design("katana", top_hits=120)
    rm.design("nodachi", "katana", rules=katana.rules, top_hits=110).save()
    assert rm.Rules.load(katana.save()).arsenal.table("katana") == katana.table


@pytest.mark.parametrize(
    ("name", "why"), [("x" * 300, "up to 100"), ("CON", "reserved"), ("", "a letter"), ("a/b", "leave out")]
)
def test_a_name_that_no_file_can_have_is_refused_with_the_reason(name, why):
    with pytest.raises(rm.InputError, match=why):
        rm.design(name)
