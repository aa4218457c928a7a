"""The buttons that write: when they ask, what they call things, and that on a served page they only download."""

import io
import json
import tomllib
import zipfile

import platformdirs
import polars as pl
import pytest

import rmlab as rm
from rmlab.lab.widgets.download import Downloader
from tests.helpers import table_text, with_table
from tests.publishing import files_in


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "lessons").mkdir()
    monkeypatch.chdir(tmp_path / "lessons")
    return tmp_path / "lessons"


def test_replace_is_for_the_file_that_was_asked_about_and_works_once(folder):
    saver = rm.panel().saver
    for name in ("my rules.csv", "other.csv"):
        (folder / name).write_text("precious")
    saver.buttons["CSV"].click()
    assert ("my rules.csv" in saver.note.value, saver.replace.layout.display) == (True, None)
    saver.name.value = "other"
    assert saver.replace.layout.display == "none"
    saver.replace.click()
    assert set(files_in(folder).values()) == {b"precious"}
    saver.buttons["CSV"].click()
    saver.replace.click()
    assert [name for name, data in files_in(folder).items() if data == b"precious"] == ["my rules.csv"]
    (folder / "other.csv").write_text("precious")
    saver.replace.click()
    assert set(files_in(folder).values()) == {b"precious"}


@pytest.mark.parametrize("view", ["lines", "hits", "defenses", "duel"])
def test_a_baseline_of_my_choice_is_never_called_base_rmss(folder, view):
    few = {"fights": 100} if view == "duel" else {}
    panel = rm.panel(view, rules="aernth", baseline="ars-certo", **few)
    for label in ("CSV", "Workbook", "SVG"):
        panel.saver.buttons[label].click()
    workbook = pl.read_excel(folder / "my rules.xlsx").write_csv()
    for text in ((folder / "my rules.csv").read_text("utf-8"), workbook):
        assert ("The baseline (Ars Certo)" in text, "These rules" in text, "RMSS" in text) == (True, True, False)
    assert "Base RMSS" not in (folder / "my rules.svg").read_text("utf-8") + panel.data.write_csv()
    tips = [tip for layer in json.loads(panel.picture.spec)["layer"] for tip in layer["encoding"].get("tooltip", ())]
    assert tips
    assert "rules" not in [tip["field"] for tip in tips]


def test_the_workbench_exports_name_the_rule_set_that_i_started_from(folder):
    bench = rm.bench("ars-certo")
    bench.controls["rules"].value = "Aernth"
    bench.saver.buttons["CSV"].click()
    assert set(pl.read_csv(folder / "my rules.csv")["Under"]) == {"These rules", "The baseline (Aernth)"}


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """What a pupil's browser is sent, by name. The teacher's data folder is in `tmp_path`."""
    sent = {}
    monkeypatch.setenv("RMLAB_SERVED", "1")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("rmlab.files.tables.store.user_data_path", platformdirs.user_data_path)

    def take(downloader):
        sent[downloader.file["name"]] = downloader.file["data"]

    monkeypatch.setattr(Downloader, "send_state", lambda self, key: key == "file" and take(self))
    return sent


@pytest.mark.slow
def test_on_a_served_page_every_button_downloads_and_writes_nothing(tmp_path, folder, downloads):
    (folder / "my rules.toml").write_text("# the teacher's")
    before, bench = files_in(tmp_path), rm.bench("aernth")
    for saver in (bench.saver, rm.panel("design").saver, rm.panel("fighter").saver):
        for button in saver.buttons.values():
            button.click()
            assert "Downloaded my " in saver.note.value
    upload = rm.upload()
    upload.take({"club.csv": table_text({"1-150": "7"}).encode(), "mace.csv": table_text({"1-150": "8"}).encode()})
    upload.store.click()
    assert files_in(tmp_path) == before
    assert downloads.keys() == {
        "my rules.toml",
        *(f"my rules.{suffix}" for suffix in ("csv", "xlsx", "png", "svg")),
        *(f"my weapon.{suffix}" for suffix in ("zip", "csv", "xlsx", "json")),
        *(f"my fighter.{suffix}" for suffix in ("toml", "csv", "xlsx", "png", "svg")),
        "my-tables.zip",
    }
    for name in ("my weapon.zip", "my-tables.zip"):
        zipfile.ZipFile(io.BytesIO(downloads[name])).extractall(tmp_path / "pupil")
    rules = rm.Rules.load(tmp_path / "pupil" / "my weapon.toml", tables=tmp_path / "pupil" / "my-tables")
    assert ("my weapon" in rules.weapons, rules.arsenal.table("mace").cell(1, 100).hits) == (True, 8)


def test_a_downloaded_rule_file_does_not_tell_where_the_teacher_keeps_her_tables(tmp_path, downloads):
    rm.panel(rules=with_table(tmp_path, "mace", {"1-150": "7"})).saver.buttons["Save rules"].click()
    assert tomllib.loads(downloads["my rules.toml"].decode())["tables"] == ["mace.csv"]
