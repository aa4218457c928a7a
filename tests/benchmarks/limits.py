"""The largest question that each call takes, in a process that may address 6 GB. It needs Linux."""

import resource
import tempfile
import time
from pathlib import Path

import rmlab as rm
from tests.benchmarks.scaling import peak_gigabytes
from tests.benchmarks.timing import report

CAP = 6_000_000_000
WEAPONS = ["broadsword", "mace", "dagger", "flail", "spear"]
BOTH = rm.Rules.load("ars-certo", "aernth")
SWINGS = {"weapon": WEAPONS, "at": [*range(1, 21)], "ob": [*range(50)], "db": [0, 50]}


def swings(rows, **more):
    """10,000 different attacks, repeated to fill so many rows."""
    return rm.grid(**SWINGS, copy=range(rows // 10_000), **more)


def aim():
    scenarios = SWINGS | {"modifier": [*range(2000)]}
    listed = ", ".join(f"{name} = {values}" for name, values in scenarios.items())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "aim.toml"
        path.write_text(f'[[aims]]\nname = "Any"\nmeasure = "p_hit"\nat_least = 0\nscenarios = {{ {listed} }}')
        rm.check_aims(rm.Rules.load(path))


LARGEST = {
    "odds": lambda: rm.odds(swings(12_000_000), BOTH),
    "compare": lambda: rm.compare(swings(4_000_000), None, BOTH),
    "an aim": aim,
    "outcomes": lambda: rm.outcomes(rm.grid(weapon=WEAPONS, at=range(1, 21), ob=9000, db=range(30)), BOTH),
    "attacks_to_defeat": lambda: rm.attacks_to_defeat(swings(12_000_000, hit_points=50)),
    "attacks_to_defeat with upto": lambda: rm.attacks_to_defeat(swings(250_000, hit_points=50), upto=1000),
    "armor_life": lambda: rm.armor_life(swings(1_000_000), BOTH),
    "split": lambda: rm.split(swings(1_000_000), None, BOTH),
    "solve": lambda: rm.solve(swings(1_000_000), BOTH, setting="armor.base", target=2),
    "sensitivity": lambda: rm.sensitivity(swings(1_000_000), BOTH),
}


def ask(name):
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    LARGEST[name]()


def run():
    held = []
    for name in LARGEST:
        start = time.perf_counter()
        peak = peak_gigabytes(f"from tests.benchmarks.limits import ask; ask({name!r})")
        held.append(report(f"{name} in {peak:.1f} GB, seconds", time.perf_counter() - start, at_most=60))
    return all(held)
