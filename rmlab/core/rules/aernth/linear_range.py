"""Replace the range bands with a penalty that grows by the foot (Aernth)."""

from typing import TYPE_CHECKING, Literal

import polars as pl

from rmlab.core.rounding import ceil, floor, halves_up
from rmlab.core.rules.amendments import amends
from rmlab.core.rules.rmss.range import Range, RangeSystem, within_band
from rmlab.core.rules.rule import Rule, Switch
from rmlab.core.rules.scenario import Scenario, of_weapon
from rmlab.core.settings import Named, about
from rmlab.core.tables.weapon_settings import Rate
from rmlab.names import key

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


_ROUNDINGS = {"nearest": halves_up, "down": floor, "up": ceil}


class LinearRange(Rule):
    """The rule that each weapon loses OB at a steady rate with distance."""

    system: Literal["bands", "linear"] = about(
        "RMSS range bands, or Aernth's linear penalties.", label="Range system", default="bands"
    )
    rounding: Literal["nearest", "down", "up"] = about("How a linear penalty is rounded; nearest takes halves up.")
    point_blank: bool = about("Whether a first band's bonus is kept under linear penalties.", label="Point-blank bonus")
    limited: bool = about("Whether the last band still ends the range under linear penalties.", label="Maximum range")
    rates: Named[Rate]

    switch = Switch("system", "Linear range penalties are Aernth’s.", on="linear")

    @amends(Range.system_in_use)
    def _in_place_of_bands(self, usual: RangeSystem, scenario: Scenario) -> RangeSystem:
        return RangeSystem(self._modifier, "the range modifier is")

    def _modifier(self, weapon: pl.Expr, distance: pl.Expr, rules: "Rules") -> pl.Expr:
        """Work out the penalty at the weapon's rate, with what the settings keep of its bands."""
        per_foot = {key(name): rate.points / rate.feet for name, rate in self.rates.items()}
        exact = distance * of_weapon(weapon, lambda each: per_foot.get(key(each.rate)), pl.Float64, rules)
        modifier = -_ROUNDINGS[self.rounding](exact).cast(pl.Int64)
        if self.point_blank:
            modifier += within_band(weapon, distance, 0, rules).clip(0).fill_null(0)
        if self.limited:
            modifier = pl.when(within_band(weapon, distance, -1, rules).is_not_null()).then(modifier)
        return modifier
