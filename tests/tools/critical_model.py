"""Fit our model of criticals to the mean effect at each roll."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rmlab.core.tables.criticals import chances, sizes

Floats = NDArray[np.float64]
Line = list[float]


@dataclass(frozen=True)
class Rolls:
    """For each row of a table, how far along the model's lines it is, and the chance of rolling it."""

    places: Floats
    weights: Floats

    def average(self, values: Floats) -> float:
        return float(self.weights @ values)


def fit_effect(
    chance: Floats,
    mean: Floats,
    rolls: Rolls,
    within: tuple[Floats | float, Floats | float] = (1, np.inf),
    step: int = 1,
) -> dict[str, Line]:
    """Two lines that never fall, by least squares, each then shifted until the average over all rolls is right.

    `within` has the most that the model lets the chance and the size be at each roll. Sizes are multiples of `step`.
    """

    def chance_by(ends: Line) -> Floats:
        return np.minimum(chances(ends, rolls.places), within[0])

    def mean_by(ends: Line) -> Floats:
        return chance_by(likely) * np.minimum(sizes(ends, rolls.places, step), within[1])

    likely = _shifted(_line(chance, rolls.places, rolls.weights), chance_by, chance, rolls, digits=3)
    size = _line(mean / np.maximum(chance, 1e-9), rolls.places, chance * rolls.weights)
    large = _shifted(size, mean_by, mean, rolls, digits=2)
    return {"chance": likely, "size": large if sizes(large, rolls.places, step).max() > step else [step, step]}


def fit_threshold(chance: Floats, rolls: Rolls) -> int:
    """The roll from which an effect is certain, so that it comes as often as it does. One past the last means never."""
    from_here_on = np.append(np.cumsum(rolls.weights[::-1])[::-1], 0)
    return int(np.argmin(np.abs(from_here_on - rolls.average(chance)).round(12))) + 1


def _line(values: Floats, places: Floats, weights: Floats) -> Floats:
    centre, level = np.average(places, weights=weights), np.average(values, weights=weights)
    spread = np.average((places - centre) ** 2, weights=weights)
    slope = max(np.average((places - centre) * (values - level), weights=weights) / (spread + 1e-3), 0)
    return np.array([level - slope * centre, level + slope * (1 - centre)])


def _shifted(ends: Floats, by_roll: Callable[[Line], Floats], wanted: Floats, rolls: Rolls, digits: int) -> Line:
    def excess(tried: Floats) -> float:
        return rolls.average(by_roll(tried.tolist()) - wanted)

    low, high = -200.0, 200.0
    # A line that is held down may never reach what is wanted. It then goes as far as still helps.
    enough = min(excess(ends + high), 0) - 1e-9
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if excess(ends + middle) < enough else (low, middle)
    step = 10.0**-digits
    best = min(((ends + high + nudge).round(digits) for nudge in (0, step, -step)), key=lambda each: abs(excess(each)))
    return [float(end) for end in best]
