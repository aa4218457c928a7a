"""How far a long run of fights has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# It is told the share of the run that is done.
Watcher = Callable[[float], None]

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
    """Whom to tell of a run with so many seats in all its fights."""
    return _watcher.get() or (_print_progress if seats >= _LONG else lambda done: None)


def _print_progress(done: float) -> None:
    print(f"\rFighting: {done:4.0%}", end="\n" if done == 1 else "", file=sys.stderr, flush=True)
