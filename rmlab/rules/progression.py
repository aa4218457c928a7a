"""What each rank in a skill or a category adds."""

from typing import Any, ClassVar

import polars as pl

from rmlab.rulekit.settings import Section, bonus, number


def _gain(tier: str, ranks: str) -> Any:
    return number(
        f"The gain for each rank in {tier} ({ranks}).", 0, 100, travel=(0, 6, 0.5), label=f"{{of}}, ranks {ranks}"
    )


class Progression(Section):
    """Five numbers, which a rule file may also give as a list."""

    may_be_listed: ClassVar[bool] = True

    untrained: float = bonus("The bonus with no ranks.", travel=(-50, 0, 1))
    first: float = _gain("the first tier", "1–10")
    second: float = _gain("the second tier", "11–20")
    third: float = _gain("the third tier", "21–30")
    later: float = _gain("all later tiers", "31 on")

    def bonus_for(self, ranks: pl.Expr, tier: int) -> pl.Expr:
        """`tier` is how many ranks each of the first three gains lasts for."""
        gained = (
            self.first * ranks.clip(0, tier)
            + self.second * (ranks - tier).clip(0, tier)
            + self.third * (ranks - 2 * tier).clip(0, tier)
            + self.later * (ranks - 3 * tier).clip(0)
        )
        return pl.when(ranks == 0).then(self.untrained).otherwise(gained)
