"""One bad row does not cost the rest, and every bad cell is named at once."""

import warnings

import pytest

import rmlab as rm
from rmlab.files import home
from rmlab.files.fighters.sheet import read_fighters, read_what_can_be
from rmlab.files.sheets.bad_cells import by_cause
from tests.workbench.test_sheets import refused

BEASTS = """Name,Hits,AT,Weapon,Ranks,Other OB,Total OB
Asa,70,13,mace,,,80
Bo,7O,13,mase,,,80
Cy,#REF!,,mace,,,80
Di,lots,13,mace,10,5,80
Ed, the Red,70,13,mace,,,80
Fay,60,5,dagger,,,50
"Gus,60,5,dagger,,,50
Hal,60,5,club,,,40
"""


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "beasts.csv").write_text(text, "utf-8")
        return tmp_path / "beasts.csv"

    return saved


def refusal(read, path):
    with pytest.raises(rm.InputError) as caught:
        read(path)
    return caught.value


def test_gaps_are_refused_even_if_every_row_has_one(saved):
    said = str(refusal(rm.Fighter.read, saved("Name,Hits,AT,Weapon,OB\nAsa,60,,mace,70\nBo,60,2,mace,\n")))
    assert '"Asa", line 2: at is empty' in said
    assert '"Bo", line 3: ob is empty' in said


def test_i_am_told_of_every_bad_cell_at_once(saved):
    path = saved(BEASTS)
    error = refusal(rm.Fighter.read, path)
    assert str(error).splitlines() == [
        f"{path} has 8 bad cells in 5 rows:",
        '- "Bo", line 3: hit_points "7O" is not allowed; it must be a whole number from 0 to 2,000 (column B, under "Hits")',
        "  The same goes for 1 more:",
        '    "Di", line 5, column B: "lots"',
        '- "Bo", line 3: weapon "mase" is unknown; did you mean "mace"? (column D, under "Weapon")',
        '- "Cy", line 4: hit_points "#REF!" is a spreadsheet\'s error; mend its formula, or type the value '
        '(column B, under "Hits")',
        '- "Cy", line 4: at is empty in the row "Cy, #REF!, mace, 80"; it must be an armor type, as in the other rows: '
        '1 for no armor (column C, under "AT")',
        '- "Di", line 5: total_ob "80" is not the 55 that the row\'s OB and its other cells add up to; '
        'clear one of the two (column G, under "Total OB")',
        '- "Ed", line 6 has more cells than the heading, from "80" on; put text with commas in quotes',
        '- ""Gus", line 8: ""Gus,60,5,dagger,,,50" opens a quote that it does not close; close it or remove it',
        "With skip_unreadable=True, the rows that can be read are returned.",
    ]
    assert (error.field, error.value, error.place) == ("hit_points", "7O", f"{path}, line 3")


def test_i_can_have_the_rows_that_can_be_read_with_one_warning(saved):
    with pytest.warns(UserWarning, match="beasts.csv: Left out 5 rows") as said:
        fighters = rm.Fighter.read(saved(BEASTS), skip_unreadable=True)
    assert [(each.name, each.ob) for each in fighters] == [("Asa", 80), ("Fay", 50), ("Hal", 40)]
    (warning,) = said
    assert warning.filename == __file__
    assert all(f'{name}", line' in str(warning.message) for name in ("Bo", "Cy", "Di", "Ed", "Gus"))


def test_a_screen_gets_the_cells_and_is_not_told_of_an_option_in_code(saved):
    path, rules = saved(BEASTS), rm.Rules.load()
    assert "skip_unreadable" not in str(refusal(lambda path: read_fighters(path, rules), path))
    first, *others = by_cause(read_what_can_be(path, rules, {})[0].left_out)
    assert [(cell.name, cell.place.inside, cell.value) for cell in first] == [
        ("Bo", "line 3, column B", "7O"),
        ("Di", "line 5, column B", "lots"),
    ]
    assert len(others) == 6


def test_one_bad_cell_gives_its_own_error_and_a_note_of_the_option(saved):
    path = saved("Name,Hits,Weapon\nAsa,5,mace\nBo,5,mase")
    error = refusal(rm.Fighter.read, path)
    assert str(error) == f'{path}, line 3: weapon "mase" is unknown; did you mean "mace"? (column C, under "Weapon")'
    assert "skip_unreadable=True" in error.__notes__[0]


def test_a_sheet_with_no_good_row_is_refused_all_the_same(saved):
    error = refusal(lambda path: rm.Fighter.read(path, skip_unreadable=True), saved("Hits,Weapon\nx,mace\ny,mace"))
    assert "2 bad cells" in str(error)
    assert "skip_unreadable" not in str(error)


def test_a_saved_party_is_all_or_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (home.home() / home.PARTIES).mkdir(parents=True, exist_ok=True)
    (home.home() / home.PARTIES / "Heroes.csv").write_text(BEASTS)
    for read in (lambda name: rm.Fighter.read(name, skip_unreadable=True), lambda name: rm.skirmish(name, "orc")):
        error = str(refusal(read, "Heroes"))
        assert "8 bad cells" in error
        assert "skip_unreadable" not in error


def test_a_fighter_with_no_name_keeps_the_number_of_his_row(saved):
    with pytest.warns(UserWarning, match="Left out 1 row "):
        assert rm.Fighter.read(saved("Hits,Weapon\nx,mace\n5,club"), skip_unreadable=True)[0].name == "Fighter 2"


@pytest.mark.parametrize(
    ("good", "damaged"),
    [
        ("Hits,Weapon,Constitution\n50,mace,90", "x,mace,+6"),
        ("Hits,Weapon,Constitution\n50,mace,6", "x,mace,90"),
        ("Hits,Weapon,Constitution\n50,mace,6", "50,mace,9000"),
        ("Hits,Weapon,Constitution\n50,mace,6", "50,mace,90,1"),
        ("Hits,Weapon,Constitution,Co\n50,mace,90,5", "x,mace,+6,"),
        ("Hits,Weapon,Parry\n50,mace,half", "50,mace,x%"),
        ("Hits,Weapon,Spells\n50,mace,Sleep", "x,mace,6"),
        ("Hits,Weapon,Attack\n50,mace,forehand", "50,mace,60MZz"),
        ("Hits,Attacks,Size\n50,60MBi,M", "x,60MBi,M/"),
        ("Hits,Attacks,Size\n50,60MBi,M", "x,60MBi,3(30)"),
        ("Hits,Attacks,Size,Crit\n50,60MBi,M,LA", "3(30),,60MBi/40MCl,"),
        ("Hits,Attacks,Creature\n50,60MBi,large", "x,60MBi,Wolf"),
        ("Name,Hits,Attacks,Creature\nRex,50,60MBi,Wolf", "Bo,x,60MBi,large"),
        ("Hits,Weapon,St\n50,mace,5", "x,mace,+25"),
        ("Hits,Weapon,AT,St\n50,mace,3,5", "50,mace,,+25"),
        ("Hits,Weapon,Total OB,St\n50,mace,80,15", "x,mace,80,3"),
        ("Hits,Weapon,DB,Shield\n50,mace,30,no", "x,mace,30,yes"),
        ("Hits,Weapon,DB,Shield,Ranks,Other OB,Total OB\n50,mace,30,no,,,80", "50,mace,30,yes,10,5,80"),
        ("Hits,Weapon,AT\n50,mace,", "50,mace,x"),
        ("Hits,Weapon,OB\n50,mace,", "x,mace,60"),
        ("Hits;Weapon;OB\n50;mace;1,125\n50;mace;2,5", "x;mace;2.5"),
        (",Hits,Weapon\n1,50,mace\n2,50,mace", "x,x,mace"),
        ("Hits,Weapon,\n50,mace,", "50,mace,60"),
        ("Hits,Weapon,Class,Pull\n50,strikes,Rogue,yes", "50,strikes,Monk,yes"),
    ],
)
def test_a_damaged_row_does_not_change_how_the_others_are_read(saved, good, damaged):
    with warnings.catch_warnings(action="ignore"):
        expected = rm.Fighter.read(saved(good))
    with pytest.warns(UserWarning, match="Left out 1 row "):
        assert rm.Fighter.read(saved(f"{good}\n{damaged}"), skip_unreadable=True) == expected


def test_an_rm2_row_that_lacks_its_total_still_shows_the_edition(saved):
    with pytest.warns(UserWarning, match="RM2.*Left out 1 row "):
        (asa,) = rm.Fighter.read(
            saved("Hits,Weapon,Total OB,Ranks,St\n5,mace,80,,10\n5,mace,,3,25"), skip_unreadable=True
        )
    assert (asa.st, asa.ob) == (0, 80)


def test_three_hundred_bad_rows_are_each_listed_under_their_cause(saved):
    rows = "".join(f"Beast {number},{number}Z,mace\n" for number in range(300))
    lines = str(refusal(rm.Fighter.read, saved(f"Name,Hits,Weapon\n{rows}"))).splitlines()
    assert (len(lines), lines[-1]) == (302, '    "Beast 299", line 301, column B: "299Z"')


def test_slips_in_attacks_are_grouped_and_each_is_pointed_at(saved):
    lines = str(refusal(rm.Fighter.read, saved("Name,Hits,Attacks\nRex,5,60MBz\nTom,5,20SBi/10Zq"))).splitlines()
    assert lines[4:] == [
        "  The same goes for 1 more:",
        '    "Tom", line 3, column C:',
        "      20SBi/10Zq",
        "              ^",
    ]


def test_a_sheet_of_scenarios_names_every_bad_cell_too(saved):
    sheet = (
        "Who,Weapon,AT,Ranks,OB,Total OB,Parry\n"
        "Asa,mase,21,,,80,\nBo,mace,,,,#N/A,\nCy,mace,1,10,40,95,half\nDi,mace,1,,,,\nEd,mace,0,,,80,\nFay,mace,1,,,62,5,5"
    )
    with refused("has 9 bad cells in 6 rows") as caught:
        rm.read_scenarios(saved(sheet))
    for expected in (
        '"Asa", line 2: weapon "mase" is unknown',
        '"Asa", line 2: at "21" is not allowed',
        'more:\n    "Ed", line 6, column C: "0"',
        '"Bo", line 3: at is empty',
        '"Bo", line 3: total_ob "#N/A"',
        '"Cy", line 4: total_ob "95" is not the 90',
        '"Cy", line 4: parry "half" breaks a rule',
        '"Di", line 5: total_ob is empty',
        '"Fay", line 7 has more cells',
    ):
        assert expected in str(caught.value)


def test_thousands_of_bad_scenarios_are_refused_briefly(saved):
    rows = "".join(f"thing {number},x\n" for number in range(3000))
    lines = str(refusal(rm.read_scenarios, saved(f"Weapon,AT\n{rows}"))).splitlines()
    assert lines[0].endswith("has 6,000 bad cells in 3,000 rows:")
    assert (len(lines) < 20, lines[-1]) == (True, "There are 5,990 more.")
