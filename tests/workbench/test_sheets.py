"""Sheets of scenarios, as people and spreadsheets save them."""

import csv
import io
import re
import zipfile

import polars as pl
import pytest

import rmlab as rm
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.headings import heading_key
from rmlab.files.sheets.writing import write_sheet
from tests.workbooks import SUFFIXES, Formula, Merged, Percent, workbook

HEADING = ["Weapon", "AT", "OB"]


@pytest.fixture
def read(tmp_path):
    def read(text, rules=None):
        (tmp_path / "party.csv").write_text(text, "utf-8")
        return rm.read_scenarios(tmp_path / "party.csv", rules)

    return read


@pytest.fixture(params=SUFFIXES)
def read_book(request, tmp_path):
    return lambda hidden=(), **sheets: rm.read_scenarios(workbook(tmp_path / f"party{request.param}", sheets, hidden))


def refused(message):
    return pytest.raises(rm.InputError, match=".*".join(map(re.escape, message.split("…"))))


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#REF!"])
def test_an_error_cell_is_named_and_quoted(read_book, error):
    with refused(f'sheet Party, line 4: ob "{error}" is a spreadsheet\'s error…(column D, under "OB")'):
        read_book(Party=[[], [None, *HEADING], [None, "mace", 1, 5], [None, "mace", 2, Formula(error)]])


def test_an_error_that_only_new_spreadsheets_have_is_named_too(tmp_path):
    book = workbook(tmp_path / "old.xlsx", {"Party": [HEADING, ["mace", 1, Formula("#N/A")]]})
    with zipfile.ZipFile(book) as old, zipfile.ZipFile(tmp_path / "new.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"#N/A", b"#SPILL!"))
    with refused('sheet Party, line 2, column C: "#SPILL!"'):
        rm.read_scenarios(tmp_path / "new.xlsx")


def test_an_error_in_a_column_that_we_do_not_use_does_no_harm(read_book):
    assert read_book(Party=[[*HEADING, "Cost"], ["mace", 1, 5, Formula("#N/A")]]).rows() == [("mace", 1, 5, "#N/A")]


def test_a_formula_gives_its_stored_value_and_is_refused_without_one(read_book):
    assert read_book(Party=[HEADING, ["mace", 1, Formula(55)]])["ob"].to_list() == [55]
    with refused('line 2: ob "=Z1+Z2" is a formula with no stored value'):
        read_book(Party=[HEADING, ["mace", 1, Formula()]])


def test_every_visible_sheet_is_read_and_no_hidden_one(read_book):
    frame = read_book(
        Old=[HEADING, ["dagger", 1, 1]],
        Orcs=[HEADING, ["mace", 2, 20]],
        Lists=[["Weapon", "Price"], ["mace", 6]],
        Elves=[["DB", "OB", "Armor type", "Weapon"], [5, 30, 3, "rapier"]],
        hidden=["Old"],
    )
    assert frame.select("weapon", "at", "ob", "db").rows() == [("mace", 2, 20, None), ("rapier", 3, 30, 5)]


def test_a_sheet_that_is_not_read_is_named_where_it_matters(read_book):
    with refused("to use sheet Old, unhide it"):
        read_book(Notes=[["Hello"]], Old=[HEADING, ["dagger", 1, 1]], hidden=["Old"])
    with refused('sheet Elves, line 1: the heading "Weapon, AC, OB" has no "at"'):
        read_book(Orcs=[HEADING, ["mace", 2, 20]], Elves=[["Weapon", "AC", "OB"], ["rapier", 3, 30]])


def test_a_second_heading_on_the_page_orders_the_rows_under_it(read):
    assert read("weapon,at,ob,db\nmace,1,2,3\n\nweapon,at,db,ob\nclub,4,5,6\n").rows() == [
        ("mace", 1, 2, 3),
        ("club", 4, 6, 5),
    ]


def test_a_merged_cell_reaches_each_of_its_rows(read_book):
    frame = read_book(
        Party=[
            [Merged("The ambush at the ford", columns=4)],
            [Merged("Weapon", columns=2), None, "AT", "OB"],
            [Merged("mace", columns=2), None, Merged(13, rows=3), Merged(60, rows=2)],
            ["club"],
            ["dagger", None, None, 5],
            [Merged("rapier", rows=2), None, Merged(9, rows=2), Merged(70, rows=2)],
            [],
            [Merged("All of these are tried in the second session.", columns=4)],
        ]
    )
    assert frame.rows() == [("mace", 13, 60), ("club", 13, 60), ("dagger", 13, 5), ("rapier", 9, 70)]


@pytest.mark.parametrize(
    "rows",
    [
        'mace,1,5,"Big Bo\nclub,2,6,Al\nclub,3,7,Cy\n',
        'mace,1,5,"Big Bo\nclub,2,6,Al\nclub,3,7,"Cy"\n',
        'mace,1,5,"Big Bo\nclub,2,6,Al\nclub,3,7,Cy 6\'2"\n',
        'mace,1,5,"Big Bo',
        'mace,1,5,"Big Bo\n' + "club,2,6,Al\n" * 20_000,
    ],
    ids=["to the end", "to the next quote", "closed by inches", "on the last line", "a long file"],
)
def test_an_unclosed_quote_is_refused_at_its_line(read, rows):
    with refused('line 3: "mace,1,5,"Big Bo" opens a quote that it does not close'):
        read("weapon,at,ob,who\nclub,1,1,Di\n" + rows)


def test_an_unclosed_quote_does_not_swallow_the_cells_beside_it(read):
    with refused("line 2…opens a quote"):
        read('weapon,at,who,ob,notes\nmace,1,"Bo,60,"slow"\n')
    assert read('weapon,at,who,ob\nmace,1,"Bo, Al, Cy"\nmace,1,"Big" Bo,60\n')["ob"].to_list() == [None, 60]


def test_an_unclosed_quote_in_the_heading_is_named(read):
    with refused('line 1: "who;"weapon;at" opens a quote'):
        read('who;"weapon;at\nBo;mace;1\n')


def test_a_cell_may_have_line_breaks_and_quotes(read):
    frame = read('weapon;at;ob;notes\nmace;1;5;"slow,\nbut ""sure"""\nclub;2;6;6\'2" tall\n')
    assert frame["notes"].to_list() == ['slow,\nbut "sure"', "6'2\" tall"]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("weapon;at;ob;distance\nlong bow;1;62,5;1.200", "1.200"),
        ("weapon;at;ob;distance\nlong bow;1;62;1.205", "1.205"),
        ("weapon\tat\tob\tdistance\nlong bow\t1\t62\t1.200", "1.200"),
        ('weapon,at,ob,distance\nlong bow,1,"62,5",1.205', "1.205"),
        ('weapon,at,ob,distance\nlong bow,1,62.5,"1,200"', "1,200"),
    ],
)
def test_a_mark_that_may_be_for_thousands_is_refused(read, text, cell):
    with refused(f'line 2: distance "{cell}" may be {cell[0]}{cell[2:]} or 1.2'):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "weapon;at;ob;db;armor wear\nmace;1;62,125;2,5;0,125",
        "weapon;at;ob;db;armor wear\nmace;1;62.125;2.5;0.125",
        "weapon,at,ob,db,armor wear\nmace,1,62.125,2.500,0.125",
    ],
)
def test_three_decimals_are_read_where_the_file_shows_its_decimal_mark(read, text):
    assert read(text).rows() == [("mace", 1, 62.125, 2.5, 0.125)]


@pytest.mark.parametrize(
    ("heading", "column"),
    [
        ("Offensive bonus", "ob"),
        ("Offensive Bonus (OB)", "ob"),
        ("Total OB", "ob"),
        ("O.B.", "ob"),
        ("Defence bonus:", "db"),
        ("Total DB", "db"),
        ("Target’s DB", "db"),
        ("Hits", "hit_points"),
        ("HP", "hit_points"),
        ("Range", "distance"),
        ("Distance (ft)", "distance"),
    ],
)
def test_the_headings_that_people_use(read, heading, column):
    assert read(f"Weapon,Armour,{heading}\nsling,3,40").to_dicts() == [{"weapon": "sling", "at": 3, column: 40}]


def test_thousands_may_be_grouped_as_a_french_spreadsheet_does(read):
    assert read("weapon;at;distance\nsling;1;1\N{NARROW NO-BREAK SPACE}200,5")["distance"].to_list() == [1200.5]


def test_every_label_on_our_screens_is_a_heading(read):
    assert len({heading_key(column.label) for column in COLUMNS.values()}) == len(COLUMNS)
    labels = ",".join(f'"{column.label}"' for column in COLUMNS.values())
    assert read(f"{labels}\nmace,3").columns == list(COLUMNS)


def test_a_table_copied_from_the_screen_reads_back(read):
    frame = rm.grid(weapon="mace", at=[1, 13, 20], ob=-5.5, armor_wear=0.4, magic_armor=True, cover=[None, "half soft"])
    assert read(repr(rm.show(frame))).rows() == frame.rows()


def test_exported_results_read_back_as_their_scenarios(tmp_path, ars):
    frame = rm.grid(weapon="mace", at=13, ranks=[3, 12], position=[None, "rear"], qu=5, cover="half soft")
    for results in (rm.odds(frame, ars), rm.compare(frame, rm.Rules.load(), ars)):
        for name in ("out.csv", "out.xlsx"):
            write_sheet(results, tmp_path / name, "RMSS", overwrite=True)
            again = rm.read_scenarios(tmp_path / name, ars)
            assert rm.odds(again, ars)["net"].equals(rm.odds(frame, ars)["net"])


def test_a_total_is_not_added_to_its_own_parts(read):
    frame = read(
        "Weapon,AT,Ranks,Total OB,Quickness,Shield,Total DB\nmace,1,10,95,5,normal,40\nmace,1,10,,5,,\nmace,1,,95,,,40"
    )
    # Ten ranks give 30 in the skill and 20 in the category; Quickness 5 gives 15, and the shield 20.
    assert frame.select("ob", "db").rows() == [(45, 5), (None, None), (95, 40)]
    assert rm.odds(frame).select("total_ob", "total_db").rows() == [(95, 40), (50, 15), (95, 40)]
    assert read("Weapon,AT,Ranks,OB,Total OB\nmace,1,10,45,95")["ob"].to_list() == [45]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("weapon,at,ranks,ob,Total OB\nmace,1,10,40,95", 'line 2: total_ob "95" is not the 90 that'),
        (
            "weapon,at,position,Total OB\nmace,1,,95\nmace,1,rear,95",
            'line 3: total_ob "95" may or may not hold the +35',
        ),
        ("weapon,at,Total OB\nmace,1,lots", 'line 2: total_ob "lots" is not allowed'),
        ("weapon,at,Skill\nmace,1,95", 'line 1: column "Skill" is unknown; it holds numbers…(column C)'),
        ("weapon,at,ob,Skill\nmace,1,,95", 'column "Skill" is unknown; it holds numbers'),
        ("weapon,at,,Who\nmace,1,95,Bo", "a column has no heading; it holds numbers…(column C)"),
        ("weapon,at,ob,Orc DB\nmace,1,95,20", 'column "Orc DB" is unknown; did you mean "DB"?'),
        ("weapon,at,ob,Distance (m)\nsling,1,95,20", 'did you mean "Distance (feet)"?'),
        ("weapon,at,ob,Sheild\nmace,1,95,wall", 'did you mean "Shield"?'),
        ("weapon,at,OB,Offensive bonus\nmace,1,5,6", 'two columns give ob, "OB" in column C and "Offensive bonus"'),
        ("weapon,at,ob,#REF!\nmace,1,5,6", 'line 1: "#REF!" is a spreadsheet\'s error'),
        ("weapon;at;ob\nmace;1;#NV", 'line 2: ob "#NV" is a spreadsheet\'s error'),
        ("weapon,at,ob\nmace,1,40%", 'line 2: ob "40%" is not allowed…(column C, under "ob")'),
        ("weapon,at,Armor wear (%)\nmace,1,0.4", 'armor_wear "0.4" may be a share or a percentage'),
        ("weapon,at,ob\nmace,1,5\nmace,,5\nmace,1,x", 'line 3: at is empty in the row "mace, 5"…(column B'),
        ("weapon,at,parry\nmace,1,\nmace,1,\nmace,1,half", 'line 4: parry "half" breaks a rule'),
        ("weapon,at,ob\nmace,1,62,5", 'line 2 has more cells than the heading, from "5" on'),
        ("weapon,at,ob\nmace,1,5\ntwo-handed sword;13;100;20", 'line 3: weapon "two-handed sword;13;100;20"'),
        ("weapon,AC,ob\nmace,1,5", 'line 1: the heading "weapon, AC, ob" has no "at"'),
    ],
)
def test_a_refusal_names_the_cell_and_quotes_it(read, text, message):
    with refused(message):
        read(text)


def test_other_columns_are_kept_as_text_where_they_cannot_be_the_ob(read):
    frame = read("Who,Weapon,Armor,AT,OB,Level,Notes,Notes\nBo,mace,chain,13,60,4,a,b")
    assert frame.to_dicts() == [
        {
            "Who": "Bo",
            "weapon": "mace",
            "Armor": "chain",
            "at": 13,
            "ob": 60,
            "Level": "4",
            "Notes": "a",
            "Notes (column H)": "b",
        }
    ]
    assert read("Who,Weapon,AT,Notes\nBo,mace,13,12").height == 1


def test_a_percentage_is_a_share_or_else_itself(read, read_book):
    expected = [("mace", 1, 0.4, 0.07, 85)]
    assert read("weapon;at;armor wear;Attacker's hits lost;activity\nmace;1;40%;7,0 %;85%").rows() == expected
    assert read("weapon,at,Armor wear (%),own_hits_lost %,Activity (%)\nmace,1,40,7,85").rows() == expected
    heading = ["weapon", "at", "armor wear", "own_hits_lost", "Activity (%)"]
    assert read_book(Party=[heading, ["mace", 1, Percent(0.4), Percent(0.07), Percent(0.85)]]).rows() == expected


def test_a_scenario_may_give_a_club_a_size(read):
    sized, plain = (rm.odds(read(f"weapon,at,ob,size\nclub,1,150,{size}"))["mean_hits"] for size in ("small", ""))
    assert sized.equals(plain)


@pytest.mark.parametrize("read", [rm.read_scenarios, rm.Fighter.read, rm.check_tables])
def test_a_file_that_is_not_text_is_said_to_be_none(tmp_path, read):
    (tmp_path / "mace.csv").write_bytes(workbook(tmp_path / "book.xlsx", {"Party": [HEADING]}).read_bytes())
    with refused("mace.csv is not text that can be read; open it in a spreadsheet"):
        read(tmp_path / "mace.csv")


def test_a_sheet_past_a_limit_is_refused(read):
    with refused("has 100,002 columns; the limit is 1,000"):
        read("weapon,at," + ",".join(f"c{n}" for n in range(100_000)) + "\nmace,1")
    with refused("has 9,020,000 cells; the limit is 5,000,000"):
        read("weapon,at," + ",".join(f"c{n}" for n in range(900)) + "\nmace,1" * 10_000)
    with refused("has 300,001 lines; the limit is 250,000"):
        read("weapon,at" + "\nx" * 300_000)
    with refused("has 1,002 headings"):
        read("weapon,at\nmace,1\nat,weapon\n1,mace\n" * 501)


def test_a_workbook_wider_than_a_spreadsheet_is_refused(tmp_path):
    with refused("past the limit of 1,048,576 rows and 16,384 columns"):
        rm.read_scenarios(workbook(tmp_path / "wide.ods", {"Party": [[*HEADING, *[None] * 20_000, "DB"], ["mace", 1]]}))


def test_empty_columns_count_against_no_limit(read):
    assert read("weapon,at" + "," * 100_000 + "\nmace,1" * 1000).shape == (1000, 2)


def test_one_long_text_in_many_cells_is_refused_before_it_is_copied(tmp_path):
    with refused("unpacks to over 50,000,000 bytes"):
        rm.read_scenarios(workbook(tmp_path / "long.xlsx", {"Party": [["x" * 30_000] * 2000]}))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_exported_text_is_no_formula_however_a_spreadsheet_splits_it(tmp_path, separator):
    texts = ["=1+1", "x;=1+1;", "x,=1+1", "x\t+1", "x\n@A1", "x\r-1+1", " =1", 'x;"=1+1";', "a;=1;=2"]
    frame = pl.DataFrame({"n": range(len(texts)), "h;=1": texts, "kind": pl.Series(texts, dtype=pl.Enum(texts))})
    write_sheet(frame, tmp_path / "out.csv", "", overwrite=False)
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    cells = [cell.strip() for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert len(cells) > len(texts)
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []


def test_exported_numbers_and_ordinary_text_are_left_as_they_are(tmp_path):
    frame = pl.DataFrame({"who": ["Åsa; the bold", "two-handed = slow"], "ob": [-5.5, None]})
    write_sheet(frame, tmp_path / "out.csv", "", overwrite=False)
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == '"who","ob"\n"Åsa; the bold",-5.5\n"two-handed = slow",\n'


def test_agility_beside_strength_is_not_given_to_the_defender(read):
    for headings in ("Strength,Agility", "St,Ag"):
        with refused("may be either fighter's…Attacker's Agility"):
            read(f"Weapon,AT,Ranks,{headings}\nlong bow,5,10,5,10")
    assert rm.odds(read("Weapon,AT,Ranks,St,Attacker's Agility\nlong bow,5,10,5,10"))["total_ob"][0] == 75
    assert read("Weapon,AT,OB,Quickness,Agility\nmace,5,10,5,7")["ag"][0] == 7


def test_short_headings_are_read_and_other_units_are_refused(read):
    assert read("Weapon,AT,OB,Def,Dist\nlong bow,5,80,20,30").select("db", "distance").row(0) == (20, 30)
    for heading in ("Yards", "Shield bonus"):
        with refused(f'column "{heading}" is unknown; did you mean'):
            read(f"Weapon,AT,OB,{heading}\nlong bow,5,80,30")


@pytest.mark.parametrize("stat", ["qu", "ag", "intuition", "attacker_st", "attacker_ag", "attacker_qu", "attacker_sd"])
def test_no_stat_of_95_is_taken_for_its_bonus(read, stat):
    with pytest.raises(rm.InputError, match='"95" looks like the stat itself'):
        read(f"Weapon,AT,{stat}\nmace,1,95")
    assert read(f"Weapon,AT,{stat}\nmace,1,+95")[stat].to_list() == [95]
