"""The recipes of docs/architecture.md work as they are written, and a built-in rule set is one file."""

import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rmlab as rm
from rmlab.shipped import DATA, HOME

PACKAGE = Path(rm.__file__).parent

GRITTY = """
format = 1
name = "Gritty"
usual_numbers = ["armor-absorbs"]
armor = { absorbs = true, base = 5 }
house.clumsy.fumble = "10"
"""
WITH_OTHER_DATA = """
import pathlib, pickle, rmlab.shipped
rmlab.shipped.DATA = pathlib.Path("data").resolve()
import rmlab as rm
from rmlab.pages.publish.states import precompute

gritty, panel = rm.Rules.load("gritty"), rm.panel("criticals")
found = {
    "rmss": rm.Rules.load(),
    "p_fumble": rm.odds(rm.grid(weapon="mace", at=1), gritty)["p_fumble"][0],
    "base": gritty["armor.base"],
    "menus": [panel.controls["rules"].positions, precompute(panel, 1_000_000)["controls"][0]["options"]],
    "saved": gritty.save("saved.toml").read_text(),
}
pathlib.Path("found").write_bytes(pickle.dumps(found))
"""


@pytest.mark.slow
def test_a_third_built_in_rule_set_is_one_file(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path / "data")
    (tmp_path / "data" / "rules" / "gritty.toml").write_text(GRITTY)
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE.parent))
    subprocess.run([sys.executable, "-c", WITH_OTHER_DATA], cwd=tmp_path, check=True)
    found = pickle.loads((tmp_path / "found").read_bytes())
    assert (found["p_fumble"], found["base"]) == (pytest.approx(0.1), 5)
    assert found["menus"] == [["RMSS", "Ars Certo", "Aernth", "Gritty", "Ars Certo + Aernth"]] * 2
    assert "gritty" in found["saved"]
    assert "clumsy" not in found["saved"]
    assert found["rmss"] == rm.Rules.load()


def steps_of(recipe):
    """Each block of code under a heading of the manual, as its file, its language and its text. The check has no file."""
    manual = (HOME / "docs" / "architecture.md").read_text("utf-8")
    section = manual.partition(f"\n### {recipe}\n")[2].partition("\n### ")[0]
    return re.findall(r"(?:`(\S+)`)?:\n\n```(\w+)\n(.*?)```", section, re.DOTALL)


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        old, new = ("".join(f"{line[1:]}\n" for line in hunk.splitlines() if line[0] != other) for other in "+-")
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
        assert text.count(old) == 1, f"the manual's place for this change is gone, or is there twice:\n{hunk}"
        text = text.replace(old, new)
    return text


# What the manual says that each change then has, besides what its own check shows.
HELMETS = """
rules = rm.Rules.load().tune({"helmets.enabled": True})
slider = rm.panel(rules=rules, controls=["helmets.lowers_by"]).controls["helmets.lowers_by"]
assert (slider.value, slider.positions) == (10, list(range(51)))
bare, covered = rm.odds(rm.grid(weapon="mace", at=1, ob=100, helmet=[False, True]), rules)["p_out"]
assert covered < bare
assert "helmet" in rm.panel("fighter").controls
"""
CLUMSY = """
from pathlib import Path
Path("party.csv").write_text("Name,Hits,Weapon,Fumbles on\\nAsa,50,mace,9")
assert rm.Fighter.read("party.csv")[0].fumble == 9
assert rm.Fighter.load(clumsy.save("clumsy.toml")).fumble == 20
assert "fumble" in rm.panel("fighter").controls
building = rm.panel("build", level=1, points=4, fights=100, keep_tactics=True, foes=["orc"], spent="even")
building.controls["fumble"].value = 9
building.saver.buttons["Save fighter"].click()
assert rm.Fighter.load("Fighter 1").fumble == 9
assert "The highest roll on which he fumbles." in rm.Fighter.__doc__
"""
STREAK = """
panel.controls["ob"].value = 95
assert "ob=95" in panel.code
from pathlib import Path
import polars as pl
from rmlab.charts.numbers import write_numbers
write_numbers(panel.picture, panel.question, Path("streak.csv"), overwrite=False)
assert pl.read_csv("streak.csv").columns[:-2] == ["What", "Attacks", "Under", "Chance by then"]
assert rm.panel("streak", rules="ars-certo", compare="percent").data.filter(series="A fumble")["value"].max() == 0
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recipe", "source_files", "more_checks"),
    [("A rule with a column that fights use", 3, HELMETS), ("A fighter's field", 1, CLUMSY), ("A chart", 2, STREAK)],
    ids=["rule", "field", "chart"],
)
def test_a_recipe_works_as_it_is_written(recipe, source_files, more_checks, tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path / "data")
    shutil.copytree(PACKAGE, tmp_path / "rmlab")
    *changes, (_, _, check) = steps_of(recipe)
    assert len({name for name, _, _ in changes if name.endswith(".py")}) == source_files
    for name, language, text in changes:
        file = tmp_path / (name if name.startswith("data/") else f"rmlab/{name}")
        file.write_text(patched(file.read_text("utf-8"), text) if language == "diff" else text, "utf-8")

    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    subprocess.run([sys.executable, "-c", check + more_checks], cwd=tmp_path, check=True)
