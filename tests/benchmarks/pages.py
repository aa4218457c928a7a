"""The 10,000 states of a published panel with one line of 20 points, against `odds` on the same 200,000 rows."""

import rmlab as rm
from rmlab.pages.publish.packing import unpacked
from rmlab.pages.publish.states import precompute
from tests.benchmarks.timing import report, seconds

BUDGET = 1_000_000
WEAPONS = list(rm.Rules.load().weapons)[:50]
CASES = {
    "100 OBs by 100 DBs, under RMSS": ((), {"ob": range(100), "db": range(100)}),
    "100 OBs by 100 DBs, under Ars Certo": (("ars-certo",), {"ob": range(100), "db": range(100)}),
    "50 weapons by 200 OBs, under Ars Certo": (("ars-certo",), {"weapon": WEAPONS, "ob": range(200)}),
}


def is_quick(name, layers, controls):
    rules = rm.Rules.load(*layers)

    def rows(run):
        """Each run has another modifier, so that it shares no odds with the last."""
        return {"weapon": "broadsword", "modifier": run}

    blocks = []

    def publish(run):
        panel = rm.panel(rules=rules, controls=controls | {"rules": False, "measure": False}, **rows(run))
        blocks.append(precompute(panel, BUDGET))

    frames = [rm.grid(**rows(run) | controls, at=range(1, 21)) for run in range(6)]
    odds, page = seconds(lambda run: rm.odds(frames[run], rules), repeats=5), seconds(publish, repeats=5)
    block = blocks[-1]
    assert block["frozen"] == block["shortened"] == []
    print(f"{name}: {page:.2f} s, to {unpacked(block['data'])['digits']} digits; odds takes {odds:.3f} s")
    size = len(block["data"]) + len(block["numbers"])
    return report("  times as long as odds", page / odds, at_most=50) & report("  kB", size / 1000, at_most=1000)


def run():
    held = [is_quick(name, *case) for name, case in CASES.items()]
    return all(held)
