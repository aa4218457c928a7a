"""No command and no public call ends in a traceback, whatever its path and wherever its output goes."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import rmlab as rm
from tests.command import rmlab
from tests.helpers import table_text

LONG = "x" * 300
each_bad_path = pytest.mark.parametrize(
    ("stem", "why"),
    [(LONG, "too long"), (f"{LONG}/a", "too long"), ("locked/a", "denied"), ("loop/a", "symbolic links")],
    ids=["long name", "long folder", "locked folder", "loop"],
)
CALLS = {
    "load rules": lambda stem: rm.Rules.load(f"{stem}.toml"),
    "load tables": lambda stem: rm.Rules.load(tables=stem),
    "tables in a rule file": lambda stem: rm.Rules.load(rule_file(f'tables = "{stem}"')),
    "extends": lambda stem: rm.Rules.load(rule_file(f'extends = "{stem}.toml"')),
    "save rules": lambda stem: rm.Rules.load().save(f"{stem}.toml", overwrite=True),
    "check tables": rm.check_tables,
    "load a fighter": rm.Fighter.load,
    "read fighters": lambda stem: rm.Fighter.read(f"{stem}.xlsx"),
    "save a fighter": lambda stem: rm.Fighter.load("orc").save(f"{stem}.toml"),
    "duel": lambda stem: rm.duel(stem, "orc"),
    "read scenarios": lambda stem: rm.read_scenarios(f"{stem}.csv"),
    "save a design": lambda stem: rm.design("mine").save(stem),
    "export a design": lambda stem: rm.design("mine").export(f"{stem}.csv"),
}
COMMANDS = ["import {}", "import mace.csv --to {}", "check {}.toml", "new post {}", "lab {}", "serve {}", "publish {}"]


def rule_file(text):
    Path("rules.toml").write_text(text, "utf-8")
    return "rules.toml"


@pytest.fixture(autouse=True)
def beside_a_locked_folder(tmp_path, monkeypatch):
    """Root can read any folder, so the system's refusal is simulated."""
    monkeypatch.chdir(tmp_path)
    Path("locked").mkdir()
    Path("loop").symlink_to("loop")
    Path("mace.csv").write_text(table_text({"1-150": "5"}))

    def refuse(module, name, inside):
        real = getattr(module, name)

        def call(path=".", *args, **options):
            if not isinstance(path, int) and inside(Path(os.fsdecode(path)).parts):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return real(path, *args, **options)

        monkeypatch.setattr(module, name, call)

    for module, name in ((os, "stat"), (os, "lstat"), (os, "mkdir"), (os, "open"), (io, "open")):
        refuse(module, name, lambda parts: "locked" in parts[:-1])
    for name in ("listdir", "scandir"):
        refuse(os, name, lambda parts: "locked" in parts)


@each_bad_path
@pytest.mark.parametrize("call", CALLS)
def test_a_call_says_why_a_path_cannot_be_used(call, stem, why):
    with pytest.raises(rm.InputError, match=why):
        CALLS[call](stem)


@each_bad_path
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_says_why_a_path_cannot_be_used(command, stem, why):
    done = rmlab(*command.format(stem).split())
    assert done.status == 1
    assert done.err.splitlines()[-1].startswith("rmlab: ")
    assert why in done.err


@pytest.mark.parametrize("command", ["import locked", "import .", "import mace.csv --to locked"])
def test_a_folder_that_cannot_be_listed_is_not_passed_over(command):
    done = rmlab(*command.split())
    assert (done.status, "locked cannot be read: Permission denied" in done.err) == (1, True)


@pytest.mark.parametrize("command", ["import mace.csv", "new post mine", "lab here"])
def test_ctrl_c_while_writing_leaves_no_traceback_and_no_file(command, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert rmlab(*command.split()).status == 130
    assert sorted(path.name for path in Path().iterdir()) == ["locked", "loop", "mace.csv"]


def test_output_that_is_redirected_on_windows_may_have_any_character():
    aim = '[[aims]]\nname = "刀 ≤ épée"\nmeasure = "p_hit"\nat_most = 1\nscenarios = { weapon = "mace", at = 1 }'
    done = rmlab("check", rule_file(aim), encoding="cp1252")
    assert (done.status, r"\u5200 \u2264 épée" in done.out) == (0, True)
    Path("mace.csv").rename("刀.csv")
    for command in ("import 刀.csv", "new post 刀", "--help"):
        assert rmlab(*command.split(), encoding="cp1252").status == 0


def test_ctrl_c_while_the_command_is_still_loading_leaves_no_traceback():
    code = """
import runpy, sys

class Interrupt:
    def find_spec(self, name, *_):
        if name == "polars":
            raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupt())
runpy.run_module("rmlab", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
