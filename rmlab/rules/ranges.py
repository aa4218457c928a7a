"""The modifier for distance: RMSS's range bands, or Aernth's linear penalties."""

from collections.abc import Callable

import polars as pl

from rmlab.names import key
from rmlab.rulekit.columns import IntoExpr
from rmlab.rulekit.rounding import HAIR, halves_up
from rmlab.rulekit.scenario import of_weapon
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules, given_rules
from rmlab.tables.weapon_settings import HAND_KINDS, Band


def range_modifier(weapon: IntoExpr, distance: IntoExpr, *, rules: Rules | None = None) -> pl.Expr:
    """The modifier for a shot or a throw at so many feet: null out of range, and 0 in melee or with no distance.

    >>> shots = pl.DataFrame({"weapon": "composite bow", "feet": [5, 150, 320]})
    >>> shots.select(range_modifier("weapon", "feet")).to_series().to_list()
    [25, -35, None]
    >>> shots.select(range_modifier("weapon", "feet", rules=Rules.load("aernth"))).to_series().to_list()
    [-1, -30, -64]
    """
    rules = given_rules(rules)
    weapons = COLUMNS["weapon"].expr(weapon, rules)
    return for_distance(weapons, COLUMNS["distance"].expr(distance, rules), rules).alias("range_modifier")


def for_distance(weapon: pl.Expr, distance: pl.Expr, rules: Rules) -> pl.Expr:
    system = _linear if rules.settings.range.system == "linear" else _bands
    in_melee = (distance == 0) & of_weapon(weapon, lambda entry: entry.kind in HAND_KINDS, pl.Boolean, rules)
    return pl.when(distance.is_null() | in_melee).then(0).otherwise(system(weapon, distance, rules))


def _bands(weapon: pl.Expr, distance: pl.Expr, rules: Rules) -> pl.Expr:
    most = max(1, *(len(entry.bands) for entry in rules.settings.weapons.values()))
    return pl.coalesce(_band(weapon, distance, lambda bands, i=i: bands[i : i + 1], rules) for i in range(most))  # type: ignore[misc]


def _band(
    weapon: pl.Expr, distance: pl.Expr, pick: Callable[[tuple[Band, ...]], tuple[Band, ...]], rules: Rules
) -> pl.Expr:
    """The modifier of one band of each weapon, where the weapon has that band and the distance is within it."""
    reach = of_weapon(weapon, lambda entry: next((feet for feet, _ in pick(entry.bands)), None), pl.Float64, rules)
    modifier = of_weapon(weapon, lambda entry: next((value for _, value in pick(entry.bands)), None), pl.Int64, rules)
    return pl.when(distance <= reach).then(modifier)


def _linear(weapon: pl.Expr, distance: pl.Expr, rules: Rules) -> pl.Expr:
    settings = rules.settings.range
    rates = {key(name): rate.points / rate.feet for name, rate in settings.rates.items()}
    exact = distance * of_weapon(weapon, lambda entry: rates.get(key(entry.rate)), pl.Float64, rules)
    rounded = {"nearest": halves_up(exact), "down": (exact + HAIR).floor(), "up": (exact - HAIR).ceil()}
    modifier = -rounded[settings.rounding].cast(pl.Int64)
    if settings.point_blank:
        modifier += _band(weapon, distance, lambda bands: bands[:1], rules).clip(0).fill_null(0)
    if settings.limited:
        modifier = pl.when(_band(weapon, distance, lambda bands: bands[-1:], rules).is_not_null()).then(modifier)
    return modifier
