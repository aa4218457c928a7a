"""`rmlab report` from start to finish, against a script that only plays the same number of encounters."""

import subprocess
import sys
import tempfile
import time

from tests.benchmarks.timing import report

PARTY = [word for name in ("knight", "galion", "bronwyn", "archer", "mage") * 4 for word in ("--party", name)]
CASES = {
    "a rule on hits": ["soak"],
    "a rule for each round, which needs a guest": ["healing-spells"],
    "both house rules, against RMSS": ["Ars Certo + Aernth", "--compare-with", "rmss"],
    "a rule on hits, with a party of 20": ["soak", *PARTY],
}
# A report plays about 60,000 such fights, besides its duels.
FIGHTS = "import rmlab as rm; rm.skirmish(['knight', 'galion', 'bronwyn', 'archer'], ['orc'] * 4, fights=60_000)"


def timed(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def run():
    fights, held = timed("-c", FIGHTS), []
    for name, arguments in CASES.items():
        taken = timed("-m", "rmlab", "report", *arguments)
        print(f"{name}: {taken:.0f} s; the fights alone take {fights:.1f} s")
        held.append(report("  times as long", taken / fights, at_most=12))
    return all(held)
