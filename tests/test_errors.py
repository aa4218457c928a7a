"""An error carries its field, value and place, and a screen words it from those parts alone."""

import pickle
from pathlib import Path

import polars as pl
import pytest

import rmlab as rm
from rmlab.charts.wording import error_in_words
from rmlab.files.places import with_paths_from

BAD_BASE = 'format = 1\n[armor]\nbase = "x"'


@pytest.fixture(autouse=True)
def in_an_empty_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(call, *args, **keywords):
    with pytest.raises(rm.InputError) as caught:
        call(*args, **keywords)
    return caught.value


def written(name, text):
    Path(name).write_text(text, "utf-8")
    return Path(name)


def assert_carries(error, field, value, place):
    for each in (error, pickle.loads(pickle.dumps(error))):
        assert (each.field, each.value, each.place) == (field, value, place)
        assert (str(each), error_in_words(each)) == (str(error), error_in_words(error))


def test_a_scenarios_row():
    assert_carries(refusal(rm.odds, rm.grid(weapon="mace", at=[1, 2, 21])), "at", 21, "row 2")


def test_a_public_expression():
    error = refusal(pl.DataFrame({"mine": [3, -1]}).select, rm.rank_bonus("mine"))
    assert_carries(error, "ranks", -1, "row 1")


def test_a_lazy_frame():
    assert_carries(refusal(rm.odds(rm.grid(weapon="mace", at=[1, 21]).lazy()).collect), "at", 21, "row 1")


def test_a_sheets_cell():
    error = refusal(rm.Fighter.read, written("orcs.csv", "Weapon,Hits,Casts\nmace,50,2\nclub,50,-1"))
    assert_carries(error, "casts", "-1", "orcs.csv, line 3")
    assert error_in_words(error).startswith("orcs.csv, line 3: Spells in a fight ")


def test_a_rule_files_setting():
    file = written("mine.toml", BAD_BASE).resolve()
    assert_carries(refusal(rm.Rules.load, file), "armor.base", "x", str(file))


def test_a_fighters_field():
    assert_carries(refusal(rm.Fighter, hit_points=-1, weapon="mace"), "hit_points", -1, None)
    file = written("orc.toml", 'format = 1\nweapon = "mace"\nhit_points = -1').resolve()
    assert_carries(refusal(rm.Fighter.load, file), "hit_points", -1, str(file))


def test_a_formula():
    file = written("mine.toml", 'format = 1\n[house.worn]\nhits = "0"\nwhen = "armor_wear > 50"').resolve()
    error = refusal(rm.Rules.load, file)
    assert_carries(error, "house.worn.when", "armor_wear > 50", str(file))
    problem, formula, _ = error_in_words(error).splitlines()
    assert problem.endswith(": Armor wear runs from 0 to 1; for 50% write 0.5")
    assert formula.strip() == "armor_wear > 50"


def test_a_name_that_is_only_advised_is_labelled_but_is_not_the_field():
    error = refusal(rm.Rules.load().tune, {"armor.bse": 1})
    assert_carries(error, None, "armor.bse", None)
    assert error_in_words(error) == 'Setting "armor.bse" is unknown; did you mean "Armor: base chance"?'


def test_a_fighter_called_like_a_field_keeps_his_name():
    fighter = rm.Fighter(name="hit_points", hit_points=50, weapon="two-handed sword", shield="normal")
    error = refusal(rm.duel, fighter, "orc", fights=1).within("encounter 1")
    assert error_in_words(error).startswith("Encounter 1: hit_points has a normal shield")


@pytest.mark.parametrize("name", ["armor.base.toml", "hit_points.toml", "my rules.toml"])
def test_a_file_keeps_its_name_even_at_the_start_of_a_sentence(name):
    error = with_paths_from(Path.cwd(), refusal(rm.Rules.load, written(name, BAD_BASE)))
    assert error_in_words(error).startswith(f'{name}: Armor: base chance is "x"; ')


def test_only_a_path_is_shortened_and_not_a_text_that_looks_like_one():
    top = Path("lab")
    error = rm.InputError(f'"{top / "a"}" is not ', top / "a", " or ", Path("labs", "b"))
    assert str(with_paths_from(top, error)) == f'"{top / "a"}" is not a or {Path("labs", "b")}'
