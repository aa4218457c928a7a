"""Time and memory as a frame grows to ten million rows."""

import subprocess
import sys

import rmlab as rm
from tests.benchmarks.sweep import BOWS
from tests.benchmarks.timing import report, seconds

# Not getrusage, whose peak a child inherits from its parent.
PEAK = "print(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"


def sweep(rows):
    return rm.grid(weapon=BOWS, at=range(1, 21), ranks=range(25), distance=range(20, 201, 20), db=range(rows // 25_000))


def peak_gigabytes(code):
    """The most memory that a fresh process holds while it runs some code. It needs Linux."""
    done = subprocess.run(
        [sys.executable, "-c", f"import sys, rmlab as rm; {code}; {PEAK}"], capture_output=True, text=True, check=True
    )
    return int(done.stdout.split()[-1]) * 1024 / 1e9


def run():
    both = rm.Rules.load("ars-certo", "aernth")
    times = []
    for rows in (100_000, 1_000_000, 10_000_000):
        frame = sweep(rows)
        times.append(seconds(lambda _, frame=frame: rm.odds(frame, both), repeats=3))
        print(f"{rows:,} rows: {times[-1]:.2f} s")
    peak = peak_gigabytes(
        "from tests.benchmarks.scaling import sweep; rm.odds(sweep(10**7), rm.Rules.load('ars-certo', 'aernth'))"
    )
    growth = max(times[1] / times[0], times[2] / times[1])
    return report("  ten times the rows, times as long", growth, at_most=12) & report(
        "  GB for ten million rows", peak, at_most=4
    )
