"""Every benchmark, each a ratio within one run: python -m tests.benchmarks [NAME...]"""

import sys
from importlib import import_module

NAMES = [
    "sweep",
    "formulas",
    "busy_core",
    "scaling",
    "columns",
    "importing",
    "sheets",
    "fights",
    "memory",
    "builds",
    "lists",
    "pages",
    "report",
    "limits",
    "slider",
]

if __name__ == "__main__":
    held = [import_module(f"tests.benchmarks.{name}").run() for name in sys.argv[1:] or NAMES]
    sys.exit(0 if all(held) else 1)
