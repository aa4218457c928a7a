"""Each room imports only those above it, no imports go in a circle, and a question loads only the rooms that it needs."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import pytest

import rmlab as rm

PACKAGE = Path(rm.__file__).parent
SHARED = ("errors", "limits", "names", "shipped", "verdict", "words")
ROOMS = [
    SHARED,
    ("core",),
    ("rmss", "ars_certo", "aernth"),
    ("fighters",),
    ("fight",),
    ("character",),
    ("workbench",),
    ("files",),
    ("charts",),
    ("lab",),
    ("pages",),
    ("cli", "__main__", "__init__"),
]
PLACES = {room: place for place, rooms in enumerate(ROOMS) for room in rooms}
DOORS = ("load", "read", "save", "export")
LONGEST_DOOR = 3  # statements, besides its docstring and its import

TREES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}


class Import(NamedTuple):
    importer: str
    imported: str
    function: ast.FunctionDef | None

    @property
    def is_a_door(self):
        return self.function is not None and self.function.name in DOORS and room_of(self.imported) == "files"


def room_of(module):
    return [*module.split("."), "__init__"][1]


def imports_in(module, node, function=None):
    """What is imported at run time, in functions too."""
    if isinstance(node, ast.Import):
        yield from (Import(module, alias.name, function) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, f"{module}: write an import in full, from rmlab"
        for alias in node.names:
            inner = f"{node.module}.{alias.name}"
            yield Import(module, inner if inner in TREES else node.module, function)
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
        yield from imports_in(module, child, node if isinstance(node, ast.FunctionDef) else function)


IMPORTS = [each for module, tree in TREES.items() for each in imports_in(module, tree)]
OURS = [each for each in IMPORTS if each.imported in TREES]


def goes_upward(each):
    return PLACES[room_of(each.imported)] > PLACES[room_of(each.importer)]


def test_each_room_imports_only_those_above_it_but_for_the_doors_to_files():
    assert {room_of(module) for module in TREES} == PLACES.keys()
    assert sorted({each[:2] for each in OURS if goes_upward(each) and not each.is_a_door}) == []


def test_a_door_only_hands_its_work_over():
    for door in (each for each in OURS if goes_upward(each) and each.is_a_door):
        body = door.function.body[1:] if ast.get_docstring(door.function) else door.function.body
        work = [node for top in body for node in ast.walk(top) if isinstance(node, ast.stmt)]
        assert len([node for node in work if not isinstance(node, ast.ImportFrom)]) <= LONGEST_DOOR, door[:2]


def test_no_imports_go_in_a_circle():
    needs = defaultdict(set)
    for each in OURS:
        if not (goes_upward(each) and each.is_a_door):
            needs[each.importer].add(each.imported)
    assert set(TopologicalSorter(needs).static_order()) >= needs.keys()  # It raises at a circle, and names it.


def test_only_the_lab_and_the_pages_import_widgets():
    rooms = {room_of(each.importer) for each in IMPORTS if each.imported.startswith(("ipywidgets", "anywidget"))}
    assert "lab" in rooms
    assert rooms <= {"lab", "pages"}


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, tree in TREES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def loaded_by(code):
    """The modules that a new Python has loaded once it has run some code."""
    script = f"import sys, rmlab as rm\n{code}\nprint(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()


def rooms_among(modules):
    return {room_of(module) for module in modules if module.startswith("rmlab.")} - set(SHARED)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "rooms"), [("None", {"core"}), ("'aernth'", {"core", "files"})])
def test_the_odds_load_only_the_core_and_what_finds_their_rules(rules, rooms):
    assert rooms_among(loaded_by(f"rm.odds(rm.grid(weapon='mace', at=1), {rules})")) == rooms


@pytest.mark.slow
def test_a_duel_of_two_fighters_never_enters_the_room_of_files():
    code = "one = rm.Fighter(name='Asa', weapon='mace', ob=60, hit_points=40)\n"
    code += "str(rm.duel(one, one.tune(name='Borg'), fights=20, seed=1))"
    assert rooms_among(loaded_by(code)) <= {"core", "rmss", "ars_certo", "aernth", "fighters", "fight"}
