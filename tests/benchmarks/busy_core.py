"""The sweeps on two cores while another process spins on one of them, against the same with both cores free."""

import os
import subprocess
import sys
from contextlib import contextmanager

import rmlab as rm
from tests.benchmarks.sweep import seconds_after_tune, sweeps
from tests.benchmarks.timing import report

# Polars counts the cores and starts its threads once, so this needs a fresh process that is pinned before the import.
MEASURE = """
import os, sys
os.sched_setaffinity(0, {cores})
from tests.benchmarks.busy_core import measure
sys.exit(0 if measure() else 1)
"""
# It stops by itself if the benchmark is killed.
SPIN = """
import os
os.sched_setaffinity(0, [{core}])
print("spinning", flush=True)
while os.getppid() == {parent}:
    sum(range(1_000_000))
"""


@contextmanager
def spinning_on(core):
    code = SPIN.format(core=core, parent=os.getpid())
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as spinner:
        try:
            assert spinner.stdout.readline(), "the process that should spin did not start"
            yield
        finally:
            spinner.kill()


def measure():
    both, held = rm.Rules.load("ars-certo", "aernth"), True
    for name, sweep in sweeps().items():
        free = seconds_after_tune(sweep, both)
        with spinning_on(min(os.sched_getaffinity(0))):
            busy = seconds_after_tune(sweep, both)
        print(f"{name}: {busy * 1000:.1f} ms with one of two cores busy, and {free * 1000:.1f} ms with both free")
        held &= report("  times as long", busy / free, at_most=1.5)
    return held


def run():
    if not hasattr(os, "sched_setaffinity"):
        print("A sweep beside a busy core is skipped, as this system cannot pin a process to a core.")
        return True
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        print("A sweep beside a busy core is skipped, as it needs two cores.")
        return True
    return subprocess.run([sys.executable, "-c", MEASURE.format(cores=cores)], check=False).returncode == 0
