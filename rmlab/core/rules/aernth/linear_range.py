"""Linear range penalties, in place of the bands (Aernth)."""

from typing import TYPE_CHECKING, Literal

import polars as pl

from rmlab.core.rounding import HAIR, halves_up
from rmlab.core.rules.rmss.range_bands import RangeBands, within_band
from rmlab.core.rules.rule import Switch
from rmlab.core.rules.scenario import of_weapon
from rmlab.core.settings import Named, about
from rmlab.core.tables.weapon_settings import Rate
from rmlab.names import key

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


class LinearRange(RangeBands):
    system: Literal["bands", "linear"] = about(
        "RMSS range bands, or Aernth's linear penalties.", label="Range system", default="bands"
    )
    rounding: Literal["nearest", "down", "up"] = about("How a linear penalty is rounded; nearest takes halves up.")
    point_blank: bool = about("Whether a first band's bonus is kept under linear penalties.", label="Point-blank bonus")
    limited: bool = about("Whether the last band still ends the range under linear penalties.", label="Maximum range")
    rates: Named[Rate]

    switch = Switch("system", "Linear range penalties are Aernth’s.", on="linear")

    def at_a_distance(self, weapon: pl.Expr, distance: pl.Expr, rules: "Rules") -> pl.Expr:
        if self.system != "linear":
            return super().at_a_distance(weapon, distance, rules)
        per_foot = {key(name): rate.points / rate.feet for name, rate in self.rates.items()}
        exact = distance * of_weapon(weapon, lambda each: per_foot.get(key(each.rate)), pl.Float64, rules)
        modifier = -self._rounded(exact).cast(pl.Int64)
        if self.point_blank:
            modifier += within_band(weapon, distance, 0, rules).clip(0).fill_null(0)
        if self.limited:
            modifier = pl.when(within_band(weapon, distance, -1, rules).is_not_null()).then(modifier)
        return modifier

    def _rounded(self, penalty: pl.Expr) -> pl.Expr:
        if self.rounding == "down":
            return (penalty + HAIR).floor()
        if self.rounding == "up":
            return (penalty - HAIR).ceil()
        return halves_up(penalty)

    def modifier_words(self) -> str:
        return "the range modifier is" if self.system == "linear" else super().modifier_words()
