"""Work out where a slider stops, and make room on it for a value."""

import math
from fractions import Fraction

from rmlab.core.settings import Travel

# A slider is a few hundred pixels long, so finer steps than this would be of no use.
_MOST_POSITIONS = 10_000


def steps(travel: Travel) -> list[float]:
    """List each position of a slider.

    >>> steps((0, 1, 0.25))
    [0, 0.25, 0.5, 0.75, 1]
    """
    low, high, step = map(_exact, travel)
    return [_plain(low + step * count) for count in range(int((high - low) / step) + 1)]


def holding(travel: Travel, value: float) -> Travel:
    """Make a travel wide enough and fine enough to stop at a value, and at all its old positions.

    >>> holding((0, 60, 5), 43), holding((0, 60, 5), 80), holding((0, 1, 0.05), -0.125)
    ((0, 60, 1), (0, 80, 5), (-0.125, 1, 0.025))

    A value that would need too many positions only widens it.

    >>> holding((0, 1, 0.25), 4 / 3)
    (0, 1.5, 0.25)
    """
    low, high, step = map(_exact, travel)
    wanted = _exact(value)
    finer = _common_step(step, wanted - low)
    length = max(high, wanted) - min(low, wanted)
    if length / finer <= _MOST_POSITIONS:
        step = finer
    while wanted < low or wanted > high:
        if length / step > _MOST_POSITIONS:
            step *= 10
            continue
        high = low + step * math.ceil((max(high, wanted) - low) / step)
        low -= step * math.ceil((low - min(low, wanted)) / step)
    return _plain(low), _plain(high), _plain(step)


def nearest(travel: Travel, value: float) -> float:
    """Find the position that is closest to a value."""
    low, high, step = map(_exact, travel)
    count = min(max(round((_exact(value) - low) / step), 0), int((high - low) / step))
    return _plain(low + step * count)


def _common_step(first: Fraction, second: Fraction) -> Fraction:
    """Find the longest step that goes into both a whole number of times."""
    denominator = math.lcm(first.denominator, second.denominator)
    return Fraction(math.gcd(int(first * denominator), int(second * denominator)), denominator)


def _exact(number: float) -> Fraction:
    """Give the decimal that a float prints as."""
    return Fraction(str(number))


def _plain(number: Fraction) -> float:
    return int(number) if number.denominator == 1 else float(number)
