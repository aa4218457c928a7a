"""A chart's numbers, as a player opens them in a spreadsheet."""

import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl
import pytest

import rmlab as rm
from rmlab.charts.asking import ask
from rmlab.charts.kinds import VIEWS
from rmlab.charts.numbers import write_numbers
from rmlab.charts.picture import Picture, draw
from rmlab.charts.question import Caption
from rmlab.core.rules.book import COLUMNS
from rmlab.files.sheets.writing import write_sheet
from tests.helpers import some_slow


def picture_of(view, scenarios=None, **values):
    question = ask(view, "ars-certo", values, frame=scenarios)
    return Picture(draw(question), question.view.answer(question), question.view.title(question), {}), question


def saved(path, view, scenarios=None, **values):
    write_numbers(*picture_of(view, scenarios, **values), path, overwrite=True)
    return pl.read_csv(path) if path.suffix == ".csv" else pl.read_excel(path)


def part(path, name):
    return ElementTree.fromstring(zipfile.ZipFile(path).read(f"xl/{name}.xml"))


def formats(path):
    """The number format of each cell of the first sheet, by its address."""
    styles = part(path, "styles")
    codes = {"0": "General", "1": "0", "2": "0.00", "9": "0%", "10": "0.00%"}
    codes |= {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind(".//{*}numFmt")}
    by_style = [codes[each.get("numFmtId")] for each in styles.find("{*}cellXfs")]
    cells = part(path, "worksheets/sheet1").iterfind(".//{*}c")
    return {cell.get("r"): by_style[int(cell.get("s", 0))] for cell in cells}


@pytest.mark.parametrize("view", some_slow(VIEWS, "best tactics", "build", "campaign", "impact", "sweep", "tactics"))
def test_every_chart_saves_its_numbers_under_a_players_headings(tmp_path, view):
    values = {"fights": 100} if "fights" in VIEWS[view].defaults else {"target": 2} if view == "solve" else {}
    picture, question = picture_of(view, **values)
    for name in ("out.csv", "out.xlsx"):
        write_numbers(picture, question, tmp_path / name, overwrite=False)
    text, book = pl.read_csv(tmp_path / "out.csv", infer_schema_length=None), pl.read_excel(tmp_path / "out.xlsx")
    assert (text.columns, text.height) == ([*book.columns, "Rules and inputs", "How sure"], book.height)
    assert set(text[:, -2:].rows()) == {picture.answer.caption}
    assert text["Rules and inputs"][0].startswith("Ars Certo")
    assert any(column.dtype.is_numeric() for column in text)
    assert [name for name in text.columns if re.search(r"_|\w\.[a-z]|^[^A-Z0-9]", name)] == []
    chances = [place for place, name in enumerate(text.columns[:26]) if name.startswith("Chance")]
    shown = formats(tmp_path / "out.xlsx")
    assert all(shown.get(f"{chr(ord('A') + place)}2", "%").endswith("%") for place in chances)


def test_my_scenarios_lead_with_who_they_are_and_then_what_the_chart_shows(tmp_path):
    party = pl.DataFrame({"db": 20, "weapon": "mace", "at": 13, "ob": [60, 90], "my_hero": ["Asa", "=1+1"]})
    book = saved(tmp_path / "out.xlsx", "scenarios", party, measure="p_crit")
    assert book.columns[:10] == [
        *("my_hero", "Weapon", "Armor type", "OB"),
        *("Chance of a critical, before", "Chance of a critical, after", "Chance of a critical, change"),
        *("Worth in OB, by hits", "Worth in OB, by ending the fight", "DB"),
    ]
    assert book["my_hero"].to_list() == ["Asa", "=1+1"]
    assert "$A$1:$I$3" in [
        each.text.split("!")[1] for each in part(tmp_path / "out.xlsx", "workbook").iterfind(".//{*}definedName")
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_saved_scenarios_can_be_read_and_saved_again(tmp_path, name):
    swings = rm.grid(
        weapon="mace", at=[1, 13], ranks=12, attacker_st=5, ag=7, armor_wear=0.4, magic_armor=True, activity=80
    )
    first = saved(tmp_path / name, "scenarios", swings)
    again = rm.read_scenarios(tmp_path / name)
    assert again.select(column for column in swings.columns if column in COLUMNS).rows() == swings.rows()
    assert saved(tmp_path / name, "scenarios", again).equals(first)


def test_numbers_keep_their_value_and_a_small_chance_does_not_look_like_none(tmp_path):
    frame = pl.DataFrame({"Hits": [3.14159, 12.0], "Chance": [0.41234, 0.000003], "OB": [60.0, None]})
    write_sheet(frame, tmp_path / "out.xlsx", "Title", overwrite=False, percentages=["Chance"])
    shown = formats(tmp_path / "out.xlsx")
    assert [shown[cell] for cell in ("A2", "B2", "B3", "C2")] == ["0.00", "0.0%", "0.0000%", "0"]
    assert pl.read_excel(tmp_path / "out.xlsx").rows() == frame.rows()


def test_a_workbook_has_a_frozen_heading_with_a_filter_and_fits_the_page(tmp_path):
    saved(tmp_path / "out.xlsx", "criticals")
    sheet = part(tmp_path / "out.xlsx", "worksheets/sheet1")
    assert sheet.find(".//{*}pane").get("topLeftCell") == "A2"
    assert sheet.find("{*}autoFilter").get("ref").startswith("A1:")
    assert (sheet.find(".//{*}pageSetUpPr").get("fitToPage"), sheet.find("{*}pageSetup").get("fitToHeight")) == (
        "1",
        "0",
    )


def test_the_about_sheet_has_the_title_the_caption_and_the_findings(tmp_path):
    picture, question = picture_of("criticals")
    answer = replace(picture.answer, caption=Caption("Ars Certo", "Exact."), findings=("Asa gains.", "=Bo loses."))
    write_numbers(
        replace(picture, title="Sword & board", answer=answer), question, tmp_path / "out.xlsx", overwrite=False
    )
    about = pl.read_excel(tmp_path / "out.xlsx", sheet_name="About", has_header=False).to_series()
    assert about.to_list() == ["Sword & board", "Ars Certo", "Asa gains.", "=Bo loses.", "Exact."]


def test_a_table_on_the_screen_has_a_players_headings_for_a_duel():
    headings = repr(rm.show(rm.duel("guard", "orc", fights=10).summary)).splitlines()[0].split(" | ")
    assert headings[:3] == ["Chance to win", "Chance to win, lowest likely", "Chance to win, highest likely"]
    assert "Rounds that a fight lasts" in headings


def test_a_scenarios_own_zero_is_shown_as_zero():
    assert rm.show(pl.DataFrame({"armor_wear": [0.0], "ob": [0.0]})).text.rows() == [("0% worn", "0")]
