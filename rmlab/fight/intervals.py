"""Give each sampled chance and mean its 95% interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeVar

import numpy as np
import polars as pl

Z95 = 1.959963984540054
_MOST_DECIMALS = 8

Figures = TypeVar("Figures", pl.Expr, np.ndarray)


def margin(deviation: Figures, samples: Figures | int) -> Figures:
    """Give how far the 95% interval of a sampled mean reaches on each side, from the samples' standard deviation.

    Samples that were all alike do not pass for certainty. The margin always allows for a difference of one, such as a
    death, that is too rare to have been seen: as often as the interval of a chance of 0 would have it.

    >>> margin(np.array([0.5, 0.0]), 100).round(3).tolist()
    [0.098, 0.037]
    """
    usual: Figures = Z95 * deviation / samples**0.5
    return usual.clip(Z95**2 / (samples + Z95**2))


def paired(before: np.ndarray, after: np.ndarray, *, among: int = 1) -> dict[str, float]:
    """Average a figure over the same fights `before` and `after`, and give its `change` with the 95% interval.

    Both had the same dice, so the interval is that of the differences, fight by fight. Several line-ups have a row each.
    Of `among` such figures some would stand out by luck, so each interval is widened until all hold together (Bonferroni).

    >>> paired(np.array([0, 0, 1, 1] * 100), np.array([0, 1, 1, 1] * 100))["change"]
    0.25
    """
    change = after.astype(np.float64) - before
    deviation = np.sqrt(np.atleast_2d(change).var(axis=1).mean())
    # What is too rare to have been seen always counts, or else four fights that all went one way would pass for a change.
    spread = math.hypot(Z95 * deviation / change.size**0.5, margin(np.zeros(()), change.size))
    spread *= NormalDist().inv_cdf(1 - 0.025 / among) / Z95
    mean = float(change.mean())
    ends = {"change_low": mean - spread, "change_high": mean + spread}
    return {"before": float(before.mean()), "after": float(after.mean()), "change": mean, **ends}


def interval_words(low: float, high: float, style: str) -> str:
    """Write an interval in a `style` such as ".1%", with more decimals if its ends would look the same.

    >>> interval_words(0.431, 0.569, ".1%"), interval_words(0, 0.0019, ".2f"), interval_words(-0.02, 0.02, "+.1f")
    ('43.1% to 56.9%', '0.000 to 0.002', '-0.02 to +0.02')
    """
    sign, decimals, kind = style[:-3], style[-2], style[-1]
    for digits in range(int(decimals), _MOST_DECIMALS + 1):
        first, last = (f"{end:{sign}z.{digits}{kind}}" for end in (low, high))
        if first != last or low == high:
            break
    return f"{first} to {last}"


def share(name: str, happened: pl.Expr) -> list[pl.Expr]:
    """Give a sampled chance, with the ends of its Wilson interval."""
    return _chance(name, happened.mean(), pl.len().cast(pl.Float64))


def average(name: str, values: pl.Expr) -> list[pl.Expr]:
    """Give a sampled mean, with the ends of its interval."""
    return _mean(name, values.mean(), values.std(), pl.len())


def _chance(name: str, p: pl.Expr, n: pl.Expr) -> list[pl.Expr]:
    middle, spread, scale = p + Z95**2 / (2 * n), Z95 * (p * (1 - p) / n + Z95**2 / (4 * n * n)).sqrt(), 1 + Z95**2 / n
    low, high = ((middle - spread) / scale).clip(0, p), ((middle + spread) / scale).clip(p, 1)
    return [p.alias(name), low.alias(f"{name}_low"), high.alias(f"{name}_high")]


def _mean(name: str, mean: pl.Expr, deviation: pl.Expr, n: pl.Expr) -> list[pl.Expr]:
    spread = margin(deviation, n)
    return [mean.alias(name), (mean - spread).alias(f"{name}_low"), (mean + spread).alias(f"{name}_high")]


@dataclass
class Tally:
    """Running sums of some counts over many fights, so that the fights themselves need not be kept."""

    fights: int = 0
    sums: np.ndarray | float = 0.0
    squares: np.ndarray | float = 0.0

    def add(self, counts: np.ndarray) -> None:
        """Count some more fights, each of which has a row in `counts`."""
        values = counts.astype(np.float64)
        self.fights += len(values)
        self.sums, self.squares = self.sums + values.sum(axis=0), self.squares + (values**2).sum(axis=0)

    @classmethod
    def joined(cls, tallies: Sequence["Tally"]) -> "Tally":
        """Lay the counts of some tallies end to end. They must be of the same number of fights."""
        sums, squares = np.hstack([each.sums for each in tallies]), np.hstack([each.squares for each in tallies])
        return cls(tallies[0].fights, sums, squares)

    def shares(self, name: str) -> pl.DataFrame:
        """Give a row with a chance and its interval for each count, which is 0 or 1 in a fight."""
        return self._frame().select(_chance(name, pl.col("mean"), pl.col("n")))

    def averages(self, name: str) -> pl.DataFrame:
        """Give a row with a mean and its interval for each count. No count is below 0, so no interval reaches there."""
        n, mean = pl.col("n"), pl.col("mean")
        variance = pl.when(n > 1).then((pl.col("squares") - n * mean**2).clip(0) / (n - 1))
        return self._frame().select(each.clip(0) for each in _mean(name, mean, variance.sqrt(), n))

    def _frame(self) -> pl.DataFrame:
        columns = {"mean": np.ravel(self.sums) / self.fights, "squares": np.ravel(self.squares)}
        return pl.DataFrame(columns).with_columns(n=float(self.fights))


SUMMARY = [
    *share("p_win", pl.col("result") > 0),
    *share("p_loss", pl.col("result") < 0),
    *share("p_draw", pl.col("result") == 0),
    *(each.clip(0) for each in average("mean_rounds", pl.col("rounds"))),
    *share("p_death", (pl.col("dead") > 0) | (pl.col("foes_dead") > 0)),
    *share("p_subdue", (pl.col("result") > 0) & (pl.col("foes_dead") == 0)),
    pl.len().cast(pl.Int64).alias("fights"),
]


def summaries(fights: pl.DataFrame, each: int) -> pl.DataFrame:
    """Sum up some fights in runs of `each`, with a row for each run."""
    return fights.group_by(run=pl.int_range(pl.len()) // each, maintain_order=True).agg(SUMMARY).drop("run")
