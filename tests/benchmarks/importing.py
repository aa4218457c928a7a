"""Importing the whole Foundry folder, against starting Python, importing rmlab and parsing the same JSON."""

import os
import subprocess
import sys
import tempfile

from tests import reference
from tests.benchmarks.timing import report, seconds

PARSE = """
import json, pathlib, sys
from rmlab import Rules, check_aims
[json.loads(f.read_bytes()) for f in pathlib.Path(sys.argv[1]).iterdir()]
"""


def run():
    arms = reference.FOLDER / "foundry" / "arms"
    if not arms.is_dir():
        print("importing: skipped, since the reference tables are not here")
        return True
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "rmlab", "import", arms, "--fix", "--keep", "--to"]
        options = {"check": True, "capture_output": True, "env": os.environ | {"XDG_DATA_HOME": folder}}
        ours = seconds(lambda run: subprocess.run([*command, f"{folder}/{run}"], **options), repeats=5)
    floor = seconds(lambda _: subprocess.run([sys.executable, "-c", PARSE, arms], check=True), repeats=5)
    print(f"importing Foundry's folder: {ours:.2f} s, and {floor:.2f} s to start and parse it")
    return report("  times as long", ours / floor, at_most=10)
