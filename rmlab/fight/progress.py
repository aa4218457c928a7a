"""Report how far some long work has come."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

# It is told the share of the run that is done.
Watcher = Callable[[float], None]
Result = TypeVar("Result")

# A run is long from so many seats, summed over its fights.
_LONG = 1_000_000
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Tell `watcher` the share that is done of each run in here, in place of printing it for a long one."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def watcher_for(seats: int) -> Watcher:
    """Choose whom to tell of a run with so many seats in all its fights."""
    return watcher_of("Fighting", is_long=seats >= _LONG)


def watcher_of(work: str, *, is_long: bool) -> Watcher:
    """Choose whom to tell of some work. With nobody watching, it is printed under this name if it is long."""
    return _watcher.get() or (partial(_print_progress, work) if is_long else lambda done: None)


def part_of(watcher: Watcher, start: float, end: float) -> Watcher:
    """Make a watcher for the part of some work that lies between two shares of it."""
    return lambda done: watcher(end if done == 1 else start + done * (end - start))


def in_turn(steps: Sequence[Callable[[], Result]], watcher: Watcher | None = None) -> list[Result]:
    """Take some steps one after another, and tell whoever is watching of them as equal parts of one piece of work."""
    tell, results = watcher or _watcher.get(), []
    for done, step in enumerate(steps):
        with watching(part_of(tell, done / len(steps), (done + 1) / len(steps))) if tell else nullcontext():
            results.append(step())
    return results


def _print_progress(work: str, done: float) -> None:
    print(f"\r{work}: {done:4.0%}", end="\n" if done == 1 else "", file=sys.stderr, flush=True)
