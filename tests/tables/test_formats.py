"""Workbooks, Foundry's JSON and pasted text, and writing each format."""

import io
import json
import random
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import rmlab as rm
from rmlab.core.tables.built_in import built_in
from rmlab.files.tables.writers import encode, typed_rows
from tests import generated
from tests.helpers import one

ROWS = typed_rows(built_in("mace"))
GRID = [["roll", *range(20, 0, -1)], *([row.label, *row.cells[::-1]] for row in ROWS)]


def read(path, name="mace"):
    return rm.Rules.load(tables=path).arsenal.table(name)


def is_the_mace(table):
    ours = built_in("mace")
    return table.source == "yours" and all(
        table.cell(at, n) == ours.cell(at, n) for at in range(1, 21) for n in range(151)
    )


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, [int(cell) if str(cell).isdigit() else cell for cell in line])
    return path


def ods(path, lines, more=""):
    cells = (
        "".join(f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in line)
        for line in lines
    )
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<table:table table:name="Mace">{rows}{more}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest xmlns:manifest='m'/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return path


def in_two(cell):
    return [cell.rstrip("ABCDEK"), cell.lstrip("0123456789")]


@pytest.mark.parametrize(
    "sheets",
    [
        {
            "Notes": [["Typed in 2019"], [1, 2, 3]],
            "MACE": [["My table"], [], *([None, *line] for line in GRID)],
            "Empty": [],
        },
        {
            "Hoja1": [
                ["Arma", "TIRADA", "TSM", *(f"TA{at}" for at in GRID[0][1:])],
                *(["Mace", line[0], None, *line[1:]] for line in GRID[1:]),
            ]
        },
        {
            "mace": [
                ["OB", *(f"{at}.{part}" for at in GRID[0][1:] for part in "TK")],
                *([n, *(p for c in cells for p in in_two(c))] for n, *cells in GRID[1:]),
            ]
        },
        {
            "mace": [
                ["", *(p for at in GRID[0][1:] for p in (f"AT {at}", None))],
                *([n, *(p for c in cells for p in in_two(c))] for n, *cells in GRID[1:]),
            ]
        },
    ],
    ids=["our grid", "name on each row", "two columns", "merged headings"],
)
def test_a_workbook(tmp_path, sheets):
    assert is_the_mace(read(workbook(tmp_path / "book.xlsx", sheets)))


def test_an_ods_workbook(tmp_path):
    cell = '<table:table-cell table:number-columns-repeated="1024"/>'
    filler = f'<table:table-row table:number-rows-repeated="1048000">{cell}</table:table-row>'
    assert is_the_mace(read(ods(tmp_path / "book.ods", GRID, filler)))


def test_a_workbook_that_would_fill_the_memory_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        book.add_worksheet().write(1_000_000, 16_000, "x")
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", b" " * 50_000_001)
    cell = '<table:table-cell table:number-columns-repeated="9000" office:value-type="float" office:value="1"/>'
    ods(tmp_path / "far.ods", [], f'<table:table-row table:number-rows-repeated="9000">{cell}</table:table-row>')
    for name, message in (
        ("far.xlsx", "cells, the limit"),
        ("far.ods", "cells, the limit"),
        ("bomb.xlsx", "unpacks to"),
    ):
        with pytest.raises(rm.InputError, match=message):
            rm.check_tables(tmp_path / name)


@pytest.mark.parametrize("heading", ["20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1\n", ""])
def test_text_pasted_from_a_pdf(tmp_path, heading):
    lines = [" ".join([n, *("–" if cell == "0" else cell for cell in cells), n]) for n, *cells in GRID[1:-13]]
    lines[30:30] = ["Maximum Result for Small Attacks", "47", heading]
    lines += ["XX-17 " + "– " * 20 + "XX-17", "UM 01-02 " + "F " * 20 + "01-02 UM"]
    (tmp_path / "mace.txt").write_text("Mace Attack Table\n" + heading + "\n".join(lines), "utf-8")
    assert is_the_mace(read(tmp_path / "mace.txt"))


def foundry(path, rows, **more):
    path.write_text(
        json.dumps(
            {"rows": [dict.fromkeys(map(str, range(1, 21)), cell) | {"Result": n} for n, cell in rows.items()], **more}
        )
    )
    return path


def test_a_foundry_spell_with_its_unmodified_rows_and_splits(tmp_path):
    rows = {"01-02": "F", "03-95": 3, "96-100": "9F\n", "101-150": "12F", "100-100": "40G"}
    splits = {"default": "electricity", "F": {"electricity": "E", "impact": "A"}}
    rules = rm.Rules.load(
        tables=foundry(tmp_path / "lighting_bolt.json", rows, um=["01-02", "100-100"], critical_severity=splits)
    )
    blows = [rm.resolve(rules, dice=[die], weapon="lightning bolt", at=1, ob=ob) for die, ob in ((90, 10), (100, 0))]
    assert [(blow.hits, blow.criticals) for blow in blows] == [(9, ("EE", "AI")), (40, ("EE", "BE"))]


def test_a_remark_in_foundrys_json_is_passed_over_and_a_stray_line_is_quoted(tmp_path):
    path = foundry(tmp_path / "zap.json", {"1-150": "5A"}, critical_severity={"default": "brawl", "Remarks": "Mine"})
    assert str(read(path, "zap").cell(1, 150)) == "5AB"
    path.write_text(f"```json\n{path.read_text()}\n```")
    with pytest.raises(rm.InputError, match=r'line 1 .* where it has "```json"'):
        read(path, "zap")


def test_foundrys_sizes_are_one_table_and_a_small_one_serves_only_its_size(tmp_path):
    small = foundry(tmp_path / "bite_tiny.json", {"1-105": 5})
    assert one(rm.Rules.load(tables=small), weapon="bite", size="small")["mean_hits"] == pytest.approx(4.9)
    with pytest.raises(rm.InputError, match="your table of it ends at 105"):
        one(rm.Rules.load(tables=small), weapon="bite")
    foundry(tmp_path / "bite_super_large.json", {"1-105": 5, "106-150": 9})
    assert read(tmp_path, "bite").highest == 150
    foundry(small, {"1-105": 4})
    with pytest.raises(rm.InputError, match="differs from"):
        read(tmp_path)


def test_rolemaster_unified_is_refused_by_name(tmp_path):
    lines = [["roll", *range(1, 11)], ["170-175", *["9ES"] * 10]]
    (tmp_path / "a.json").write_text(
        json.dumps({"rows": [dict(zip(["Result", *lines[0][1:]], lines[1], strict=True))]})
    )
    by_size = {"Medium": [{"rollLow": 170, "rollHigh": 175, "cells": lines[1][1:]}]}
    (tmp_path / "b.json").write_text(json.dumps([{"name": "Sword", "sizes": by_size}]))
    for path in (workbook(tmp_path / "a.xlsx", {"Sword": lines}), tmp_path / "a.json", tmp_path / "b.json"):
        with pytest.raises(rm.InputError, match="Rolemaster Unified"):
            rm.check_tables(path)


@settings(max_examples=25)
@given(
    seed=st.integers(),
    weapon=st.sampled_from(["fire ball", "fire bolt", "bite"]),
    suffix=st.sampled_from([".csv", ".xlsx"]),
)
@pytest.mark.slow
def test_write_then_read_gives_the_same_table(tmp_path_factory, seed, weapon, suffix):
    folder = tmp_path_factory.mktemp("written")
    (folder / f"{weapon}.tsv").write_text(generated.table(weapon, seed)[0] + "split G,EI,CC\n")
    table = read(folder / f"{weapon}.tsv", weapon)
    (folder / f"{weapon}{suffix}").write_bytes(encode(table, suffix))
    assert read(folder / f"{weapon}{suffix}", weapon) == table


def damage(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        place = rng.randrange(len(data))
        data[place : place + rng.randrange(12)] = rng.choice(
            [rng.randbytes(2), b"null", b'"', b"[", b" ", b"-", b"99", b"A", b""]
        )
    return bytes(data)


@pytest.mark.slow
@settings(max_examples=200)
@given(seed=st.integers(), suffix=st.sampled_from([".txt", ".xlsx", ".json", ".json"]))
def test_a_damaged_file_gives_findings_or_an_input_error(tmp_path_factory, seed, suffix):
    rng, path = random.Random(seed), tmp_path_factory.mktemp("damaged") / f"ice bolt{suffix}"
    data = encode(built_in("ice bolt"), suffix.replace(".txt", ".csv"))
    if suffix == ".json" and seed % 2:
        content = json.loads(data)
        holder = rng.choice([content, content["critical_severity"], rng.choice(content["rows"])])
        holder[rng.choice(list(holder))] = rng.choice([None, [], [[1]], {"a": {}}, 1e99, True, "", "UM", "0-0", -3])
        path.write_text(json.dumps(content))
    elif suffix == ".xlsx" and seed % 2:
        with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(path, "w") as copy:
            for name in source.namelist():
                copy.writestr(name, damage(source.read(name), rng) if "sheet1" in name else source.read(name))
    else:
        path.write_bytes(damage(data.replace(b",", b" ") if suffix == ".txt" else data, rng))
    try:
        assert set(rm.check_tables(path)["level"]) <= {"error", "note"}
    except rm.InputError as error:
        assert path.name in str(error)
