"""Work out the modifier for distance, by range bands (RMSS)."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from rmlab import limits
from rmlab.core.rules.amendments import amendable
from rmlab.core.rules.columns import Number
from rmlab.core.rules.rule import Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, of_weapon, pick
from rmlab.core.tables.weapon_settings import HAND_KINDS
from rmlab.words import signed

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


def within_band(weapon: pl.Expr, distance: pl.Expr, place: int, rules: "Rules") -> pl.Expr:
    """Look up one band's modifier, where the weapon has that band and the distance is within it. -1 is the last band."""
    bands = [
        each.bands[place] if each.bands and place < len(each.bands) else (None, None)
        for each in rules.settings.weapons.values()
    ]
    reach = pick(weapon, (feet for feet, _ in bands))
    return pl.when(distance <= reach).then(pick(weapon, (modifier for _, modifier in bands), pl.Int64))


class RangeSystem(NamedTuple):
    """A way to turn a weapon and a distance into a modifier, with the `words` that a trace puts before that."""

    modifier: Callable[[pl.Expr, pl.Expr, "Rules"], pl.Expr]
    words: str


def _by_bands(weapon: pl.Expr, distance: pl.Expr, rules: "Rules") -> pl.Expr:
    most = max(1, *(len(each.bands) for each in rules.settings.weapons.values()))
    return pl.coalesce(within_band(weapon, distance, place, rules) for place in range(most))


class Range(Rule):
    """The rule that distance modifies a shot or a throw. Each weapon has its own bands, so it has no settings."""

    columns = (
        Number(
            "distance",
            "Distance (feet)",
            "Feet to the target, for a shot or a throw. A hand weapon at 0 feet is in melee.",
            0,
            limits.FEET,
            travel=(0, 400, 5),
            usual=100,
        ),
    )

    def on_bonuses(self, scenario: Scenario) -> Values:
        if not scenario.has("distance"):
            return {"range_modifier": pl.lit(0, pl.Int64)}
        return {"range_modifier": self.modifier(pl.col("weapon"), pl.col("distance"), scenario.rules)}

    def modifier(self, weapon: pl.Expr, distance: pl.Expr, rules: "Rules") -> pl.Expr:
        """Give the modifier at a distance. It is null out of range, and 0 in melee or with no distance."""
        in_melee = (distance == 0) & of_weapon(weapon, lambda each: each.kind in HAND_KINDS, pl.Boolean, rules)
        at_a_distance = self.system_in_use(Scenario(frozenset(), rules)).modifier(weapon, distance, rules)
        return pl.when(distance.is_null() | in_melee).then(0).otherwise(at_a_distance)

    @amendable
    def system_in_use(self, scenario: Scenario) -> RangeSystem:
        return RangeSystem(_by_bands, "the range band gives")

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        feet, modifier = value_of(scenario("distance")), value_of(pl.col("range_modifier"))
        if modifier is None:
            yield f"A target {feet:,g} feet away is out of this weapon's range, so there is no attack."
        elif feet is not None and not value_of(scenario.melee):
            yield f"At {feet:,g} feet {self.system_in_use(scenario).words} {signed(modifier)}."
