"""Folders of tables, and importing into them."""

import json

import pytest

import rmlab as rm
from rmlab.files.tables.store import import_tables
from tests.command import rmlab
from tests.helpers import table_text


def write(path, hits):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(table_text({"1-150": str(hits)}))
    return path


def write_several(path, **hits):
    lines = [["weapon", "roll", *range(1, 21)], *([name, "1-150", *[each] * 20] for name, each in hits.items())]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def hits_in(folder):
    return {table.name: table.cell(1, 150).hits for table in rm.Rules.load(tables=folder).tables.own}


@pytest.mark.parametrize(
    ("file", "held"),
    [("arms.csv", {"mace": 1, "dagger": 2}), ("old/arms.csv", {"mace": 1, "dagger": 2}), ("mace.csv", {"dagger": 2})],
)
def test_overwriting_the_mace_never_deletes_the_dagger_in_its_file(tmp_path, file, held):
    write_several(tmp_path / "store" / file, **held)
    done = rmlab("import", write(tmp_path / "mace.csv", 3), "--to", tmp_path / "store", "--overwrite")
    assert (done.status, "would delete dagger" in done.out) == (1, True)
    assert hits_in(tmp_path / "store") == held


def test_two_new_tables_whose_names_make_one_file_name_do_not_replace_each_other(tmp_path):
    write_several(tmp_path / "arms.csv", **{"zap?": 1, "zap*": 2})
    report = import_tables([tmp_path / "arms.csv"], tmp_path / "store", overwrite=True)
    assert (report.stored, report.held_back) == (["zap?"], ["zap*"])


def test_a_table_is_replaced_in_the_subfolder_where_it_lies(tmp_path):
    write(tmp_path / "store/blunt/mace.csv", 1)
    import_tables([write(tmp_path / "mace.csv", 3)], tmp_path / "store", overwrite=True)
    assert hits_in(tmp_path / "store") == {"mace": 3}


def test_a_table_that_is_stored_twice_is_not_half_replaced(tmp_path):
    write(tmp_path / "store/a/mace.csv", 1), write(tmp_path / "store/b/mace.csv", 1)
    assert import_tables([write(tmp_path / "mace.csv", 3)], tmp_path / "store", overwrite=True).held_back == ["mace"]
    assert hits_in(tmp_path / "store") == {"mace": 1}


def test_a_table_at_the_top_hides_no_subfolder(tmp_path):
    for hits, file in enumerate(["katana.csv", "a/mace.csv", "a/b/club.csv", ".ipynb_checkpoints/whip.csv"], start=1):
        write(tmp_path / file, hits)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert hits_in(tmp_path) == {"katana": 1, "mace": 2, "club": 3}


def test_the_store_inside_the_imported_folder_is_no_source(tmp_path):
    for hits in (1, 2):
        write(tmp_path / "mace.csv", hits)
        assert import_tables([tmp_path], tmp_path / "store", overwrite=True).stored == ["mace"]
    assert hits_in(tmp_path / "store") == {"mace": 2}


def test_a_folder_with_a_whole_disk_in_it_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("rmlab.limits.FOLDER_FILES", 3)
    (tmp_path / "a/b/c/d/e").mkdir(parents=True)
    with pytest.raises(rm.InputError, match="too many files"):
        rm.check_tables(tmp_path)


def test_an_import_that_stores_nothing_fails_unless_the_tables_are_there_already(tmp_path):
    subdue = tmp_path / "subdue.json"
    subdue.write_text(json.dumps({"rows": [{"lower": 1, "upper": 100}]}))
    done = rmlab("import", subdue, "--to", tmp_path / "store")
    assert (done.status, "no table to store" in done.err) == (1, True)
    mace = write(tmp_path / "mace.csv", 1)
    assert [rmlab("import", mace, "--to", tmp_path / "store").status for _ in range(2)] == [0, 0]
