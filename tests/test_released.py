"""Files that users have stored must open whole in every later release. Never edit those under released/."""

import csv
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import rmlab as rm
from rmlab.tables.criticals import EFFECTS

FORMAT_1 = Path(__file__).with_name("released") / "format-1"
each_rule_file = pytest.mark.parametrize("name", ["every-setting.toml", "katana.toml", "tuned.toml"])
each_fighter = pytest.mark.parametrize("name", ["asa.toml", "borg.toml", "drake.toml"])


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(FORMAT_1, tmp_path / "stored"))


def read_toml(path):
    content = tomllib.loads(path.read_text("utf-8"))
    assert content.pop("format") == 1
    return content


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def by_dotted_name(value, path=()):
    """Each single value in nested tables and lists, by its place in them."""
    if isinstance(value, dict):
        parts = value.items()
    elif isinstance(value, list | tuple):
        parts = [*enumerate(value), ("length", len(value))]
    else:
        return {".".join(map(str, path)): value}
    return {name: each for key, part in parts for name, each in by_dotted_name(part, (*path, key)).items()}


def assert_holds(loaded, written):
    loaded, written = by_dotted_name(loaded), by_dotted_name(written)
    assert written
    assert {name: loaded.get(name) for name in written} == written


@each_rule_file
def test_a_stored_rule_file_keeps_every_setting_and_aim(folder, name):
    written, rules = read_toml(folder / name), rm.Rules.load(folder / name)
    loaded = rules.settings.model_dump() | {
        "name": rules.name,
        "extends": rules.built_ins,
        "tables": [path.relative_to(folder.resolve()).as_posix() for path in rules.tables.paths],
        "aims": [aim.model_dump() for aim in rules.aims],
    }
    assert_holds(loaded, written)


@each_rule_file
def test_a_stored_rule_file_is_the_same_after_saving_it_again(folder, name):
    rules = rm.Rules.load(folder / name)
    again = rm.Rules.load(rules.save(folder / "again.toml"))
    assert again == rules
    assert (again.name, again.aims) == (rules.name, rules.aims)


@pytest.mark.parametrize(
    ("name", "weapon", "hits"),
    [("tuned.toml", "mace", [5.649679, 16.519622, 4.142630]), ("katana.toml", "katana", [23.67, 14.70, 7.49])],
)
def test_a_stored_rule_file_gives_the_hits_that_it_gave(folder, name, weapon, hits):
    odds = rm.odds(rm.grid(weapon=weapon, ob=90, db=15, at=[1, 13, 20]), rm.Rules.load(folder / name))
    assert odds["mean_hits"].to_list() == pytest.approx(hits, abs=1e-6)


@each_fighter
def test_a_stored_fighter_keeps_every_field(folder, name):
    written, fighter = read_toml(folder / "fighters" / name), rm.Fighter.load(folder / "fighters" / name)
    assert_holds({field: getattr(fighter, field) for field in written}, written)


@each_fighter
def test_a_stored_fighter_is_the_same_after_saving_him_again(folder, name):
    fighter = rm.Fighter.load(folder / "fighters" / name)
    again = fighter.save(folder / "again.toml")
    assert rm.Fighter.load(again) == fighter
    assert_holds(read_toml(again), read_toml(folder / "fighters" / name))


@pytest.mark.parametrize("weapon", ["katana", "mace"])
def test_a_stored_attack_table_keeps_every_cell(folder, weapon):
    table = rm.Rules.load(tables=folder / "my-tables").arsenal.table(weapon)
    totals = []
    for row in read_csv(folder / "my-tables" / f"{weapon}.csv"):
        label = row.pop("format 1")
        if label == "keep":
            continue
        ends = [int(end) for end in label.split("-")]
        for total in range(min(ends), max(ends) + 1):
            totals.append(total)
            for at, text in row.items():
                hits, severity, letter = re.fullmatch(r"(\d+)([A-E]?)([A-Z]?)", text).groups()
                cell = table.cell(int(at), total)
                assert (cell.hits, cell.critical) == (int(hits), severity + letter), (total, at)
    assert sorted(totals) == list(range(1, 151))


def test_a_stored_table_of_criticals_keeps_every_effect(folder):
    table = rm.Rules.load(tables=folder / "my-tables").tables.critical("slash")
    rows = read_csv(folder / "my-tables" / "slash criticals.csv")
    assert len(rows) == 15
    for row in rows:
        for roll in range(int(row["roll_from"]), int(row["roll_to"]) + 1):
            place = "ABCDE".index(row["severity"]), roll - 1
            assert list(table.chance[place] * table.size[place]) == [int(row.get(effect, 0)) for effect in EFFECTS], row
