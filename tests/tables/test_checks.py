import polars as pl
import pytest

import rmlab as rm
from rmlab.core.tables.built_in import built_in
from rmlab.core.tables.cells import LETTERS
from rmlab.files.tables.loading import load
from rmlab.files.tables.store import import_tables
from rmlab.files.tables.writers import typed_rows
from tests.command import rmlab
from tests.helpers import table_text


def mace(folder, name="mace", cells=(), labels=()):
    """Our mace with a row for each total, and some cells as {(at, total): text} or labels as {total: text}."""
    table, cells, labels = built_in("mace"), dict(cells), dict(labels)
    rows = {
        labels.get(n, n): [cells.get((at, n), str(table.cell(at, n))) for at in range(1, 21)] for n in range(150, 0, -1)
    }
    rows.pop(None, None)
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.csv").write_text(table_text(rows, keep=False), "utf-8")
    return folder / f"{name}.csv"


def ours(at, total):
    return str(built_in("mace").cell(at, total))


def found(path, level="error"):
    return rm.check_tables(path).filter(level=level).select("at", "total", "cell", "suggestion").rows()


def test_every_built_in_table_passes_the_checks(tmp_path):
    for name in rm.Rules.load().weapons:
        rows = {row.label: row.cells for row in typed_rows(built_in(name))}
        (tmp_path / "one.csv").write_text(table_text(rows, keep=False))
        assert found(tmp_path / "one.csv") == [], name


@pytest.mark.parametrize("totals", [[100], range(107, 131), [150], range(140, 151)], ids=str)
def test_100_hits_too_many(tmp_path, totals):
    path = mace(tmp_path, cells={(15, n): f"1{ours(15, n).zfill(4)}" for n in totals})
    errors = found(path)
    assert [(at, total) for at, total, *_ in errors] == [(15, n) for n in totals]
    assert errors[0][3] == ours(15, totals[0])


@pytest.mark.parametrize("slip", ["{}11", "{}'", "X", ""])
def test_a_malformed_or_untyped_cell(tmp_path, slip):
    assert ours(20, 139) == ours(20, 140)
    assert found(mace(tmp_path, cells={(20, 140): slip.format(ours(20, 140))})) == [
        (20, 140, slip.format(ours(20, 140)), ours(20, 140))
    ]


def test_a_lone_type_and_a_lost_critical(tmp_path):
    cells = {(3, 132): ours(3, 132)[:-1] + "B", (1, 145): ours(1, 145)[:-2]}
    assert [(at, suggestion) for at, _, _, suggestion in found(mace(tmp_path, cells=cells))] == [
        (1, ours(1, 145)),
        (3, ours(3, 132)),
    ]


@pytest.mark.parametrize(
    ("row", "typed", "fixed"),
    [("20", "9BK", "0"), ("20", "0K", "0"), ("20", "0A?", "0"), ("100", "0", "6C"), ("120", "0", "9D")],
)
def test_a_fix_leaves_no_critical_on_a_miss_and_no_bare_hit_among_criticals(tmp_path, row, typed, fixed):
    rows = {"1-19": "0", "20": "0", "21-60": "0", "61-99": "6C", "100": "6C", "101-118": "6C"}
    rows |= {"119": "9D", "120": "9D", "121-150": "9D"}
    (tmp_path / "whip.csv").write_text(table_text(rows | {row: [typed, *[rows[row]] * 19]}, keep=False))
    assert [suggestion for *_, suggestion in found(tmp_path / "whip.csv")][:1] == [fixed]
    import_tables([tmp_path / "whip.csv"], tmp_path / "store", fix=True)
    assert str(rm.Rules.load(tables=tmp_path / "store").arsenal.table("whip").cell(1, int(row))) == fixed


def test_a_miss_among_severe_criticals_is_not_given_one_without_hits(tmp_path):
    rows = {"1-99": "2D", "100": "0", "101-120": "2D", "121-150": "2D"}
    (tmp_path / "whip.csv").write_text(table_text(rows, keep=False))
    assert {suggestion for *_, suggestion in found(tmp_path / "whip.csv")} == {"2D"}


@pytest.mark.parametrize(("dip", "level"), [(3, "note"), (4, "error")])
def test_dips_of_up_to_three_hits_are_notes(tmp_path, dip, level):
    below = built_in("mace").cell(13, 119)
    assert [
        row[:2] for row in found(mace(tmp_path, cells={(13, 120): f"{below.hits - dip}{below.critical}"}), level)
    ] == [(13, 120)]


@pytest.mark.parametrize("date", ["2-Jan", "01/02/2024", "2024-01-02 00:00:00"])
def test_a_range_that_became_a_date(tmp_path, date):
    path = mace(tmp_path, labels={1: None, 2: date})
    assert found(path) == [(None, 1, date, "1-2")]
    assert "turned into a date" in rm.check_tables(path)["problem"][0]


def test_a_copy_is_the_one_less_like_its_name(tmp_path):
    mace(tmp_path), mace(tmp_path, "club")
    assert rm.check_tables(tmp_path).select("table", pl.col("problem").str.head(29)).rows() == [
        ("club", "it is a copy of the mace tabl")
    ]


def test_a_new_weapon_is_reported_with_the_nearest_name(tmp_path):
    assert 'is a new one; the nearest known name is "mace"' in rm.check_tables(mace(tmp_path, "maec"))["problem"][0]


def test_a_table_with_an_error_is_never_used_silently(tmp_path):
    with pytest.raises(rm.InputError, match=r'mace.csv, line 52, AT 15, row 100: "99AK" is far out of line'):
        rm.Rules.load(tables=mace(tmp_path, cells={(15, 100): "99AK"}))


def test_import_stores_the_sound_and_holds_back_the_rest(tmp_path):
    source, store = tmp_path / "source", tmp_path / "store"
    before = mace(source, cells={(15, 100): f"1{ours(15, 100)}"}).read_bytes()
    (source / "zap.csv").write_text(table_text({"1-150": "7"}))
    (source / "broken.json").write_text("{")
    done = rmlab("import", source, "--to", store)
    assert (done.status, [file.name for file in store.iterdir()]) == (1, ["zap.csv"])
    assert "AT 15, row 100" in done.out
    assert "not valid JSON" in done.out
    assert "Checking" in done.err
    done = rmlab("import", source / "mace.csv", "--to", store, "--fix")
    assert (done.status, f'is now "{ours(15, 100)}"' in done.out) == (0, True)
    assert (store / "mace.csv").read_text().startswith("format 1,20,19,")
    assert str(rm.Rules.load(tables=store).arsenal.table("mace").cell(15, 100)) == ours(15, 100)
    assert (source / "mace.csv").read_bytes() == before


def test_what_is_kept_loads_with_no_complaint_but_a_new_slip_does_not(tmp_path):
    source, store = mace(tmp_path / "source", cells={(15, 100): "99CK"}), tmp_path / "store"
    mace(source.parent, "club", cells={(15, 100): "99CK"})
    assert import_tables([source.parent], store, keep=True).held_back == []
    assert rm.Rules.load(tables=store).arsenal.table("mace").cell(15, 100).hits == 99
    (store / "mace.csv").write_text((store / "mace.csv").read_text().replace("99CK", "98CK", 1))
    with pytest.raises(rm.InputError, match="98CK"):
        rm.Rules.load(tables=store)


def test_keep_does_not_take_what_cannot_be_read(tmp_path):
    assert import_tables([mace(tmp_path, cells={(1, 140): "?!"})], tmp_path / "store", keep=True).held_back == ["mace"]


def test_import_replaces_no_different_table_unasked_and_never_its_source(tmp_path):
    first, store = mace(tmp_path / "a"), tmp_path / "store"
    second = mace(tmp_path / "b", cells={(1, 150): "25EK"})
    reports = [import_tables([path], store) for path in (first, first, second)]
    assert list(map(str, reports)) == ["1 stored", "0 stored, 1 already there", "0 stored, 1 held back"]
    assert import_tables([second], store, overwrite=True).stored == ["mace"]
    flawed = mace(tmp_path / "c", cells={(15, 100): "99AK"})
    before = flawed.read_bytes()
    assert import_tables([flawed], flawed.parent, fix=True, overwrite=True).held_back == ["mace"]
    assert flawed.read_bytes() == before


def test_a_table_from_a_newer_format_is_refused(tmp_path):
    path = mace(tmp_path)
    path.write_text(path.read_text().replace("roll", "format 3"))
    with pytest.raises(rm.InputError, match="newer"):
        rm.check_tables(path)


def test_every_known_fault_in_foundrys_tables_is_found_and_no_other(reference_folder):
    findings = rm.check_tables(reference_folder / "foundry" / "arms")
    errors = findings.filter(level="error")
    assert dict(errors["table"].value_counts().rows()) == {
        "composite bow": 24, "claw/talon": 4, "sling": 1, "dagger": 1, "morning star": 1, "bola": 10, "shock bolt": 6, "ice bolt": 1,
    }  # fmt: skip
    assert findings.filter(pl.col("suggestion").is_not_null(), level="note")["table"].to_list() == [
        "broadsword",
        "cold ball",
    ]


@pytest.mark.slow
def test_foundrys_tables_once_fixed_equal_the_reference(reference_folder, book):
    theirs = rm.Rules.load(tables=book)
    different = set()
    for each in load([reference_folder / "foundry" / "arms"], fix=True):
        if each.name == "sling":
            continue
        assert not each.errors
        table, own = theirs.arsenal.table(each.name), LETTERS[theirs[f"weapons.{each.name}.critical"]]
        assert each.table.unmodified == table.unmodified
        for at in range(1, 21):
            for row in range(table.hits.shape[1]):
                mine, real = (
                    (cell.hits, cell.critical and (cell.critical + own)[:2])
                    for cell in (each.table.cell(at, row), table.cell(at, row))
                )
                if mine != real:
                    different.add((each.name, at, row))
    assert different == {("morning star", 4, 150)}  # The reference keeps this slip.


def test_the_sample_workbooks(reference_folder):
    spanish, german = (
        rm.check_tables(reference_folder / "workbooks" / name) for name in ("armas.xlsx", "Treffer_Tabelle.xlsx")
    )
    assert set(spanish.filter(level="error")["cell"]) == {"10GI"}
    assert {"!3CS", "l1AS", "17EK'", "14GS"} <= set(german.filter(table="HANDAXT")["cell"])
