"""Declare the figures that a chart plots. Its axes, its tooltips and its saved numbers all follow from them."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import polars as pl

from rmlab.workbench.measures import is_chance

# Formats: a number as it is, and a chance as a percentage with up to three or four decimals.
PLAIN, CHANCE, FINE_CHANCE = "", ".3~%", ".4~%"
# The column in which a sampled row may have its `value` in each fight, so that a change is measured fight by fight.
SAMPLES = "samples"


@dataclass(frozen=True)
class Figure:
    """One column of a chart's rows, as a reader sees it. Tooltips and saved numbers have them in the order declared.

    Parameters
    ----------
    field
        The column of the rows.
    label
        What a tooltip calls it, and its heading in saved numbers.
    format
        How a tooltip writes the number, as a d3 format such as ".1f". With one that ends in "%" it is a percentage on
        its axis and in a workbook too. With None it is shown as text.
    title
        The title of its axis, if that is not the label.
    ticks
        The format of the numbers along its axis, if it needs one of its own. With "d", lines mark only whole numbers.
    interval
        For a sampled figure, the NAME of the columns NAME_low and NAME_high that hold its 95% interval.
    in_tooltip
        False for one that is only saved, since the chart has it written on an axis.
    role
        Its part in the change from the baseline: the "place" of a point, if that is not `x` and `series`; or the "result"
        to compare, if that is not `value`. A figure that is itself such a "change" is drawn about a line at 0.
    before
        The column that has its value under the baseline, in a chart that has no rows for that.
    decimals
        For one that the chart writes out as a number and does not plot on an axis, the decimals of that number, counted on
        a share of 1 if it is a percentage. A page that is short of room keeps no more.
    """

    field: str
    label: str
    format: str | None = None
    _: KW_ONLY
    title: str = ""
    ticks: str = ""
    interval: str = ""
    in_tooltip: bool = True
    role: Literal["place", "result", "change", None] = None
    before: str = ""
    decimals: int | None = None

    @property
    def is_change(self) -> bool:
        return self.role == "change"

    @property
    def in_short(self) -> str:
        """The format of a change that is written on the chart."""
        return "+.1%" if self.is_percentage else "+.3~r"

    @property
    def is_percentage(self) -> bool:
        return (self.format or "").endswith("%")

    @property
    def axis_title(self) -> str:
        return self.title or self.label

    @property
    def axis_format(self) -> str:
        return self.ticks or ("~%" if self.is_percentage else "")

    @property
    def ends(self) -> dict[str, str]:
        """The columns of the "low" and the "high" end of its interval, if it has one."""
        return {end: f"{self.interval}_{end}" for end in ("low", "high") if self.interval}


# Which rule set a row is under. A chart that declares it has its baseline drawn, where that differs.
UNDER = Figure("rules", "Under")
TOTAL_FIGURES = (Figure("total_ob", "Total OB"), Figure("total_db", "Total DB"))


def samples(values: pl.Expr) -> pl.Expr:
    """Gather what each fight gives into one row's `SAMPLES`."""
    return values.implode().alias(SAMPLES)


def value_of_measure(
    measure: str, label: str, *, chance: str = FINE_CHANCE, other: str = ".4~f", interval: str = ""
) -> Figure:
    """Declare the `value` of a chart whose measure is chosen, with one format for a `chance` and one for any `other`."""
    style, ticks = (chance, "~%") if is_chance(measure) else (other, "~f")
    return Figure("value", label, style, ticks=ticks, interval=interval)
