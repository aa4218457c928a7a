"""Find the rows that make some work fail, by halving them.

The engine works on many rows at once, so its errors cannot say which row was at fault.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from rmlab.core.engine.arrays import Ints

Part = TypeVar("Part")
Done = TypeVar("Done")
Failure = TypeVar("Failure", bound=Exception)


def in_halves(
    work: Callable[[Part], Done],
    whole: Part,
    halves: Callable[[Part], Sequence[Part]],
    failure: type[Failure] | tuple[type[Failure], ...],
) -> Iterator[tuple[Part, Done | Failure]]:
    """Do some work on the whole, and wherever it raises a `failure`, on each half instead.

    Yield each part in order, with its result; or with its failure, if `halves` gives it no smaller parts.

    >>> halves = lambda text: [text[: len(text) // 2], text[len(text) // 2 :]] if len(text) > 1 else []
    >>> list(in_halves(int, "12x4", halves, ValueError))
    [('12', 12), ('x', ValueError(...)), ('4', 4)]
    """
    try:
        outcome: Done | Failure = work(whole)
        parts: Sequence[Part] = ()
    except failure as error:
        outcome, parts = error, halves(whole)
    if not parts:
        yield whole, outcome
    for part in parts:
        yield from in_halves(work, part, halves, failure)


def first_bad_row(
    work: Callable[[Ints], object], height: int, error: Failure, failure: type[Failure]
) -> tuple[int, Failure]:
    """Find the first row on which `work` fails by itself, now that all the rows together have raised `error`.

    Return it with its own error. If no row fails by itself, return row 0 with the error of them all.

    >>> cells = ["1", "2", "x", "4", "y"]
    >>> first_bad_row(lambda rows: [int(cells[row]) for row in rows], 5, ValueError(), ValueError)
    (2, ValueError("invalid literal for int() with base 10: 'x'"))
    """
    for half in _halves(np.arange(height)):
        for rows, outcome in in_halves(work, half, _halves, failure):
            if isinstance(outcome, failure):
                return int(rows[0]), outcome
    return 0, error


def _halves(rows: Ints) -> list[Ints]:
    return np.array_split(rows, 2) if len(rows) > 1 else []
