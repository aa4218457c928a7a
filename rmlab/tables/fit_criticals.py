"""Fit our model of criticals to the mean effect at each roll."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rmlab.tables.criticals import ROLLS, chances, sizes

Floats = NDArray[np.float64]


def fit_effect(chance: Floats, mean: Floats) -> dict[str, Any]:
    """Two lines that never fall, by least squares, each then shifted until the average over all rolls is right."""
    if not chance.any():
        return {"chance": [0, 0], "size": [1, 1]}
    likely = _shifted(_line(chance, np.ones(ROLLS)), lambda ends: float(chances(ends).mean()), chance.mean(), 3)
    size = _line(mean / np.maximum(chance, 1e-9), chance)
    large = _shifted(size, lambda ends: float((chances(likely) * sizes(ends)).mean()), mean.mean(), 2)
    return {"chance": likely, "size": large if sizes(large).max() > 1 else [1, 1]}


def fit_threshold(chance: Floats) -> int:
    """The roll from which an effect is certain, so that it comes as often as it does."""
    return ROLLS + 1 - int(chance.sum() + 0.5)


def _line(values: Floats, weights: Floats) -> Floats:
    place = np.linspace(0, 1, ROLLS)
    centre, level = np.average(place, weights=weights), np.average(values, weights=weights)
    spread = np.average((place - centre) ** 2, weights=weights)
    slope = max(np.average((place - centre) * (values - level), weights=weights) / (spread + 1e-3), 0)
    return np.array([level - slope * centre, level + slope * (1 - centre)])


def _shifted(ends: Floats, average: Callable[[Floats], float], wanted: float, digits: int) -> list[float]:
    low, high = -200.0, 200.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if average(ends + middle) < wanted - 1e-9 else (low, middle)
    step = 10.0**-digits
    best = min(
        ((ends + high + nudge).round(digits) for nudge in (0, step, -step)),
        key=lambda tried: abs(average(tried) - wanted),
    )
    return [float(end) for end in best]
