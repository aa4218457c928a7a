"""An error about a user's file keeps the file, the field and the cell as values, so that no screen edits its text."""

from pathlib import Path

import pytest

import rmlab as rm
from rmlab.files.places import error_about, without_the_file, without_the_folder


def refusal(read, path, text):
    path.write_text(text, "utf-8")
    with pytest.raises(rm.InputError) as caught:
        read(path)
    return caught.value


@pytest.mark.parametrize("read", [rm.Fighter.read, rm.read_scenarios])
def test_a_bad_cell_gives_its_field_its_text_and_its_line(read, tmp_path):
    path = tmp_path / "orcs.csv"
    error = refusal(read, path, "Weapon,AT,HP\nmace,1,50\nclub,2,#REF!")
    assert (error.field, error.value, error.place) == ("hit_points", "#REF!", f"{path}, line 3")
    shown = without_the_folder(error, path)
    assert (shown.field, shown.value, shown.place) == ("hit_points", "#REF!", "orcs.csv, line 3")
    assert shown.worded(lambda name: "Hits").startswith('orcs.csv, line 3: Hits "#REF!" is a spreadsheet\'s error')


def test_a_slip_in_a_creatures_line_is_pointed_at_below_the_name_of_its_column(tmp_path):
    error = refusal(rm.Fighter.read, tmp_path / "orcs.csv", "Hits,Attacks\n50,60MBi/40Zzz")
    first, line, pointer = str(error).splitlines()
    assert first.endswith('(column B, under "Attacks")')
    assert (line.strip(), pointer.strip()) == ("60MBi/40Zzz", "^")


def test_only_the_file_that_is_asked_about_is_shortened_or_left_out():
    error = error_about(Path("lab", "katana.toml"), "is empty")
    table = Path("lab", "katana.csv")
    assert without_the_folder(error, table) is without_the_file(error, table) is error
