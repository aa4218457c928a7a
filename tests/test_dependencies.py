"""A library that comes only along with another may go when that one changes, so each that we import is declared."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def package_name(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_libraries(files):
    modules = set()
    for file in files:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"rmlab", "tests"}


def undeclared(files, requirements):
    libraries, providers = imported_libraries(files), packages_distributions()
    assert "polars" in libraries
    declared = set(map(package_name, requirements))
    return sorted(name for name in libraries if declared.isdisjoint(map(package_name, providers.get(name, []))))


def test_every_library_that_rmlab_imports_is_a_dependency():
    assert undeclared((ROOT / "rmlab").rglob("*.py"), PROJECT["project"]["dependencies"]) == []


def test_every_library_that_the_tests_import_is_declared():
    files = [ROOT / "conftest.py", *(ROOT / "tests").rglob("*.py")]
    assert undeclared(files, [*PROJECT["project"]["dependencies"], *PROJECT["dependency-groups"]["dev"]]) == []
