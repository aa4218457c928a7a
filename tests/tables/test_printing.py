"""The table to print."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import rmlab as rm
from rmlab.files.sheets.workbook import read_sheets


def table_in(file, name):
    return rm.Rules.load(tables=file).arsenal.table(name)


def in_sight(file):
    """The text of the rows that are not hidden."""
    with zipfile.ZipFile(file) as book:
        rows = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml")).findall(".//{*}row")
    hidden = {int(row.get("r")) for row in rows if row.get("hidden")}
    [sheet] = read_sheets(file)
    return " ".join(" ".join(filter(None, cells)) for number, cells in sheet.lines if number not in hidden)


@pytest.mark.parametrize(
    ("start", "words"),
    [
        ("long bow", "It fumbles on an unmodified 01–05. Range: +20 up to 10 feet, +0 up to 100 feet, −30 up to 200"),
        ("long bow", "Reloading takes 70% of a round."),
        ("ice bolt", "For F, roll E impact and A cold."),
        ("bite", "small 105, medium 120, large 135, huge 150"),
    ],
)
def test_the_page_tells_a_player_what_he_needs_and_none_of_our_bookkeeping(tmp_path, start, words):
    text = in_sight(rm.design("mine", start).export(tmp_path / "mine.xlsx"))
    assert words in text
    assert "Plate Chain Rigid leather Soft leather None or hide" in re.sub(r"(\b[A-Z][a-z ]+?)( \1){3}", r"\1", text)
    assert not re.search(r"format|keep|split|_|weapon (kind|fumble)", text)


def test_a_cell_that_i_retype_in_the_right_half_is_read(tmp_path):
    katana = rm.design("katana")
    [sheet] = read_sheets(katana.export(tmp_path / "printed.xlsx"))
    lines = [cells for _, cells in sheet.lines]
    [row] = [cells for cells in lines if cells[22] == "90"]
    row[-1] = "11BK"
    (tmp_path / "katana.tsv").write_text("\n".join(map("\t".join, lines)), "utf-8")
    assert str(katana.table.cell(1, 90)) != "11BK"
    assert str(table_in(tmp_path / "katana.tsv", "katana").cell(1, 90)) == "11BK"


def test_a_workbook_from_an_earlier_release_still_reads_whole():
    rules = rm.Rules.load(tables=Path(__file__).with_name("printed-in-one-piece.xlsx"))
    assert (rules.settings.weapons["zap"].kind, rules.settings.weapons["zap"].fumble) == ("bolt", 9)
    assert dict(rules.arsenal.table("zap").splits)["F"] == ("EE", "AI")


@pytest.mark.skipif(not shutil.which("soffice"), reason="there is no LibreOffice on PATH")
def test_in_libreoffice_it_prints_on_one_page_and_is_the_same_weapon_once_saved_again(tmp_path):
    designs = [rm.design("zap", "lightning bolt"), rm.design("boom", "cold ball"), rm.design("x", first_hit=-100)]
    files = [each.export(tmp_path / f"{each.name}.xlsx") for each in designs]
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    for kind in ("pdf", "xlsx", "ods"):
        convert = [*office, "--convert-to", kind, "--outdir", "again", *files]
        subprocess.run(convert, cwd=tmp_path, check=True, timeout=120)
    for each in designs:
        again = tmp_path / "again" / each.name
        assert len(re.findall(rb"/Type */Page\b", again.with_suffix(".pdf").read_bytes())) == 1
        for suffix in (".xlsx", ".ods"):
            assert table_in(again.with_suffix(suffix), each.name) == each.table
