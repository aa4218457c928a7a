"""The recipes of docs/architecture.md work as they are written, and a built-in rule set is one file."""

import pickle
import re
import shutil
import subprocess
import sys
import textwrap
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


WITH_OVERKILL = """
import rmlab as rm

built_in = rm.Rules.load("aernth").tune({"overkill.enabled": True})
as_a_formula = rm.Rules.load("aernth", "critical-bonus")
swings = rm.grid(weapon="broadsword", at=[1, 13], ob=[60, 137])
assert (rm.odds(swings, built_in)["p_out"] - rm.odds(swings, as_a_formula)["p_out"]).abs().max() < 1e-12
assert (rm.odds(swings, built_in)["p_out"] > rm.odds(swings, rm.Rules.load("aernth"))["p_out"]).all()
duels = [rm.duel("guard", "orc", rules, fights=200, seed=1).summary for rules in (built_in, as_a_formula)]
assert duels[0].equals(duels[1])
slider = rm.panel(rules=built_in, controls=["overkill.per_ten"]).controls["overkill.per_ten"]
assert (slider.value, slider.positions) == (5, list(range(21)))
print(rm.resolve(built_in, dice=[50], critical_dice=[40], seed=1, weapon="broadsword", at=13, ob=137))
"""


@pytest.mark.slow
def test_the_manual_s_three_steps_add_a_rule(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path / "data")
    shutil.copytree(PACKAGE, tmp_path / "rmlab")
    manual = (HOME / "docs" / "architecture.md").read_text("utf-8")
    files = re.findall(r"in `(\S+)`:\n\n +```\w+\n(.*?) +```", manual, re.DOTALL)
    assert len(files) == 2
    for name, text in files:
        (tmp_path / name).write_text(textwrap.dedent(text), "utf-8")
    book = tmp_path / "rmlab" / "core" / "rules" / "book.py"
    text = book.read_text("utf-8").replace("    new_weapon:", "    overkill: Overkill\n    new_weapon:")
    book.write_text(f"from rmlab.core.rules.overkill import Overkill\n{text}")

    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    said = subprocess.check_output([sys.executable, "-c", WITH_OVERKILL], cwd=tmp_path, encoding="utf-8")
    assert "Overkill takes the critical roll from 40 to 55." in said
