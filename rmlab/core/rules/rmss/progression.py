"""Turn ranks in a skill or a category into a bonus."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.settings import Section, bonus, number


def _gain(tier: str, ranks: str) -> Any:
    return number(
        f"The gain for each rank in {tier} ({ranks}).", 0, 100, travel=(0, 6, 0.5), label=f"{{of}}, ranks {ranks}"
    )


class Progression(Section):
    """What each rank adds: five numbers, which a rule file may also give as a list."""

    may_be_listed = True

    untrained: float = bonus("The bonus with no ranks.", travel=(-50, 0, 1))
    first: float = _gain("the first tier", "1–10")
    second: float = _gain("the second tier", "11–20")
    third: float = _gain("the third tier", "21–30")
    later: float = _gain("all later tiers", "31 on")

    def bonus_for(self, ranks: pl.Expr, tier: int) -> pl.Expr:
        """Look up the bonus for so many ranks. `tier` is how many ranks each of the first three gains lasts for."""
        return pl.lit(_bonus_by_ranks(self, tier)).gather(ranks)


@lru_cache(maxsize=64)
def _bonus_by_ranks(numbers: Progression, tier: int) -> pl.Series:
    """List the bonus for each number of ranks that there can be, from 0. It is cached for the sake of sliders."""
    ranks = np.arange(limits.RANKS + 1)
    gained = (
        numbers.first * ranks.clip(0, tier)
        + numbers.second * (ranks - tier).clip(0, tier)
        + numbers.third * (ranks - 2 * tier).clip(0, tier)
        + numbers.later * (ranks - 3 * tier).clip(0)
    )
    return pl.Series(np.where(ranks == 0, numbers.untrained, gained), dtype=pl.Float64)
