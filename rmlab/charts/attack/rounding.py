"""The sawtooth that whole-number bonuses put in the gain from one more rank."""

from collections.abc import Sequence
from itertools import pairwise

from rmlab.charts import parts

# A bonus that drops at a tier and is rounded can go down, up and down by chance. A sawtooth keeps at it.
_LEAST_TURNS = 4


def sawtooth(places: Sequence[float], steps: Sequence[int | None], unit: str = "rank") -> tuple[str, ...]:
    """A finding, if what one more adds to the net bonus keeps going up and down by 1.

    >>> sawtooth(range(18, 25), [3, 3, 2, 1, 2, 1, 2])[0]
    'The zigzag from 20 on is rounding: bonuses are whole numbers, so one rank adds 1 to the bonus and another 2.'
    >>> sawtooth(range(4), [5, 5, 3, 3])
    ()
    """
    sizes = [(place, abs(step)) for place, step in zip(places, steps, strict=True) if step is not None]
    turns = [(place, size, after) for (place, size), (_, after) in pairwise(sizes) if after != size]
    for first, (place, size, after) in enumerate(turns):
        run = [{one, other} for _, one, other in turns[first : first + _LEAST_TURNS]]
        if abs(after - size) == 1 and run == [{size, after}] * _LEAST_TURNS:
            less, more = sorted((size, after))
            return (
                f"The zigzag from {parts.words('', place)} on is rounding: bonuses are whole numbers, "
                f"so one {unit} adds {less or 'nothing'} to the bonus and another {more}.",
            )
    return ()
