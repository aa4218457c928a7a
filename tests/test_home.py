"""What is saved anywhere in the lab is found by its name, from every folder."""

import pytest

import rmlab as rm
from rmlab import limits
from rmlab.files import home
from rmlab.files.fighters.saved import FIGHTERS
from rmlab.files.rules.reading import RULE_SETS
from rmlab.files.tables.saved import table_folders
from rmlab.shipped import DATA, HOME, NOTEBOOKS

FIGHTER = 'hit_points = 61\nweapon = "mace"\n'


def write(path, text="format = 1\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A lab, seen from its lessons."""
    folder = tmp_path / "lab"
    for notebook in ("start.ipynb", "explore/duel.ipynb", "learn/range.ipynb"):
        write(folder / notebook, "{}")
    monkeypatch.chdir(folder / "learn")
    return folder


def test_home_is_the_lab_that_i_am_in_or_would_open(lab, tmp_path, monkeypatch):
    assert home.home() == lab
    monkeypatch.chdir(tmp_path)
    assert home.home() == tmp_path
    (tmp_path / "rmlab-notebooks").mkdir()
    assert home.home() == tmp_path / "rmlab-notebooks"
    monkeypatch.chdir(HOME / "docs")
    assert home.home() == NOTEBOOKS


def test_rules_and_fighters_saved_anywhere_load_by_name(lab):
    rules = write(lab / "explore" / "house.toml", 'name = "My Rules"\narmor.base = 7')
    asa = write(lab / "explore" / "fighters" / "a.toml", f'name = "Asa"\n[body]\n{FIGHTER}')
    assert (RULE_SETS.saved(), FIGHTERS.saved()) == ({"My Rules": rules}, {"Asa": asa})
    assert [rm.Rules.load("aernth", name)["armor.base"] for name in ("my rules", "HOUSE", "explore/house")] == [7] * 3
    assert rm.Fighter.load("asa").hit_points == 61
    with pytest.raises(rm.InputError, match='did you mean "My Rules"'):
        rm.Rules.load("my rulez")
    with pytest.raises(rm.InputError, match='did you mean "Asa"'):
        rm.Fighter.load("Assa")


def test_every_name_in_the_menu_loads_its_own_file(lab):
    write(lab / "learn" / "notes", "A file whose path is also a name.")
    files = {
        "one": ("one.toml", "Twin"),
        "two": ("two.toml", "twin"),
        "mine": ("mine.toml", "mine"),
        "explore/mine": ("explore/mine.toml", "mine"),
        "gentle": ("gentle.toml", "Ars Certo + Aernth"),
        "soak (yours)": ("soak.toml", "Soak"),
        "a b (yours)": ("a b.toml", ""),
        "a-b (yours, 2)": ("a-b.toml", ""),
        "jottings": ("jottings.toml", "notes"),
    }
    for base, (file, name) in enumerate(files.values()):
        write(lab / file, f'name = "{name}"\narmor.base = {base}')
    assert RULE_SETS.saved() == {name: lab / file for name, (file, _) in files.items()}
    assert [rm.Rules.load(name)["armor.base"] for name in files] == list(range(len(files)))
    assert "house.soak" in rm.Rules.load("soak").own_rules()
    with pytest.raises(rm.InputError, match='more than one rule set is saved as "twin"; use "one" or "two"'):
        rm.Rules.load("twin")


def test_my_orc_does_not_hide_the_built_in_one(lab):
    write(lab / "fighters" / "orc.toml", f'name = "Orc"\n{FIGHTER}')
    assert list(FIGHTERS.saved()) == ["fighters/orc"]
    assert rm.Fighter.load("fighters/orc").hit_points == 61 != rm.Fighter.load("orc").hit_points


def test_files_of_programs_are_not_offered_but_my_broken_ones_are(lab):
    for file in (".ruff.toml", ".ipynb_checkpoints/x.toml", "env/pyvenv.cfg", "env/lib/x.toml", "pyproject.toml"):
        write(lab / file)
    write(lab / "other.toml", "[tool.ruff]")
    (lab / "shipped").symlink_to(DATA)
    (lab / "again").symlink_to(lab)
    write(lab / "broken.toml", "base = = 1")
    write(lab / "fighters" / "Borg.toml", "name = Borg")
    assert (list(RULE_SETS.saved()), list(FIGHTERS.saved())) == (["broken"], ["Borg"])
    with pytest.raises(rm.InputError, match="is not valid TOML"):
        rm.Rules.load("broken")


def test_outside_a_lab_only_the_working_folder_is_searched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("near.toml", "taxes/far.toml", "taxes/my-tables/mace.csv", "my-tables/mace.csv"):
        write(tmp_path / file)
    write(tmp_path / "fighters" / "Asa.toml", FIGHTER)
    assert [*RULE_SETS.saved(), *FIGHTERS.saved(), *table_folders()] == ["near", "Asa", "my-tables"]


def test_a_huge_folder_in_the_lab_is_not_searched_to_its_end(lab, monkeypatch):
    monkeypatch.setattr(limits, "LAB_FILES", 20)
    for number in range(30):
        write(lab / "photos" / f"{number}.jpg")
    write(lab / "photos" / "more" / "far.toml")
    write(lab / "near.toml")
    assert list(RULE_SETS.saved()) == ["near"]


def test_the_stamp_changes_with_what_is_saved_and_nothing_else(lab):
    stamps = [home.stamp()]
    for file in ("mine.toml", "mine.toml", "explore/my-tables/mace.csv", "explore/my-tables/mace.csv"):
        write(lab / file, f'name = "{"x" * len(stamps)}"')
        stamps.append(home.stamp())
    assert list(RULE_SETS.saved()) == ["xx"]
    (lab / "mine.toml").unlink()
    stamps.append(home.stamp())
    assert len(set(stamps)) == 6
    write(lab / "start.ipynb", "{ }")
    assert home.stamp() == stamps[-1]
