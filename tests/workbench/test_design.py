import zipfile

import pytest

import rmlab as rm
from rmlab.core.tables.built_in import built_in
from tests.helpers import one


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("start", ["broadsword", "claw", "fire ball", "sling"])
def test_with_nothing_moved_it_is_the_weapon_that_it_started_from(both, start):
    attack = {"at": 9, "ob": 70, "size": "small", "distance": 30 if start in ("sling", "fire ball") else None}
    assert one(rm.design("mine", start, rules=both).rules, weapon="mine", **attack) == one(
        both, weapon=start, **attack
    ) | {"weapon": "mine"}


def test_each_number_moves_its_own_part_of_the_curve():
    def first(table, test):
        return next(total for total in range(151) if test(table.cell(1, total)))

    old, new = built_in("mace"), rm.design("mine", "mace", first_hit=-10, mildest=4, worst=-6, against_plate=200).table
    tests = (lambda cell: cell.hits, lambda cell: cell.critical, lambda cell: cell.critical[:1] == "E")
    assert [first(new, test) - first(old, test) for test in tests] == [-10, 4, -6]
    assert [new.cell(at, 150).hits / old.cell(at, 150).hits for at in (16, 17)] == [1, 2]


def test_a_saved_weapon_works_everywhere(tmp_path, both):
    katana = rm.design("katana", "scimitar", top_hits=130, fumble=6, rules=both)
    rules = rm.Rules.load(katana.save())
    assert rules == katana.rules
    assert rm.ars_certo.declare("lunge", weapon="katana", rules=rules).legal
    panel = rm.panel(controls=["weapon"], ob=80)
    panel.controls["rules"].value = "katana.toml"
    panel.controls["weapon"].value = "katana"
    assert not panel.message.value
    with pytest.raises(rm.InputError, match="already exists"):
        katana.save()
    with pytest.raises(rm.InputError, match="in no file"):
        katana.rules.save("lost.toml")


@pytest.mark.parametrize("saved_first", [False, True])
def test_a_design_made_from_another_is_saved_with_it(saved_first):
    katana = rm.design("katana", top_hits=120)
    if saved_first:
        katana.save()
    nodachi = rm.design("nodachi", "katana", top_hits=150, rules=katana.rules)
    rules = rm.Rules.load(nodachi.save())
    assert rules == nodachi.rules
    assert [rules.arsenal.table(name).cell(1, 150).hits for name in ("katana", "nodachi")] == [36, 54]


def test_a_design_can_be_changed_and_saved_again():
    saved = rm.Rules.load(rm.design("katana", top_hits=120).save())
    again = rm.design("katana", "katana", top_hits=50, rules=saved).save(overwrite=True)
    assert rm.Rules.load(again).arsenal.table("katana").cell(1, 150).hits == 18


def test_saving_a_design_never_replaces_the_one_that_it_was_made_from(tmp_path):
    rm.design("katana", top_hits=110).save()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(rm.InputError, match="is not the katana that nodachi was designed with"):
        rm.design("nodachi", "katana", rules=rm.design("katana").rules).save(overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_design_that_cannot_be_saved_leaves_nothing_behind(tmp_path):
    with pytest.raises(rm.InputError, match="is code"):
        rm.design("katana", rules=rm.Rules.load().with_step(lambda results: results)).save()
    (tmp_path / "katana.toml").mkdir()
    with pytest.raises(rm.InputError, match="is not a file"):
        rm.design("katana").save(overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["katana.toml"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
@pytest.mark.parametrize("start", ["broadsword", "lightning bolt"])
def test_each_export_reads_back_the_same(suffix, start):
    mine = rm.design("=1+1", start, top_hits=900, middle_hits=50, worst=-30)
    assert rm.Rules.load(tables=mine.export(f"=1+1{suffix}")).arsenal.table("=1+1") == mine.table


def test_a_name_stays_text_and_stays_in_the_folder():
    mine = rm.design("=1+1")
    assert "=" not in mine.export("a.csv").read_text()
    with zipfile.ZipFile(mine.export("a.xlsx")) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    for name in ("../x", "..", "/etc/x", "mace", ""):
        with pytest.raises(rm.InputError):
            rm.design(name)


def test_the_panel_says_where_it_wins_and_writes_every_file(tmp_path):
    panel = rm.panel("design", rivals=["broadsword"], against_chain=150)
    assert panel.picture.answer.findings == ("It beats them all against AT 13, 14, 15 and 16.",)
    for button in panel.saver.buttons.values():
        button.click()
    suffixes = sorted(path.suffix for path in tmp_path.rglob("my weapon.*"))
    assert suffixes == [".csv", ".csv", ".design", ".json", ".toml", ".xlsx"]
