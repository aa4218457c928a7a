"""From a scenario to its net bonus, and to the column of the table that it reads."""

from functools import lru_cache

import polars as pl

from rmlab.rulekit.rounding import halves_up
from rmlab.rulekit.scenario import Given, collect
from rmlab.rules import armor, criticals, ranges, weapons
from rmlab.rules.defense import defense
from rmlab.rules.offense import offense
from rmlab.ruleset.value import Rules

# Besides the net bonus, these are all that an attack's odds depend on.
CASE = ("fumble", "weapon", "at", "cap", "faces", "stops", "ignores")
_NET = {
    "net": pl.col("total_ob") - pl.col("total_db") + pl.col("range_modifier") + pl.col("modifier"),
    "in_range": pl.col("range_modifier").is_not_null(),
}


def prepare(scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """For each cleaned scenario, its bonuses and its case."""
    parts = _parts(Given(frozenset(scenarios.columns), rules), rules.order)
    return collect(scenarios.lazy().select("weapon", "at", **parts).with_columns(**_NET), scenarios.height)


@lru_cache(maxsize=8)
def _parts(given: Given, _order: object) -> dict[str, pl.Expr]:
    rules, weapon = given.rules, pl.col("weapon")
    shot = ranges.for_distance(weapon, given("distance"), rules) if given.any("distance") else pl.lit(0, pl.Int64)
    return {
        "total_ob": _total(offense(given)),
        "total_db": _total(defense(given)),
        "range_modifier": shot,
        "modifier": given("modifier").fill_null(0),
        "fumble": weapons.fumble_range(given),
        "ignores": criticals.ignored_rank(given),
        "cap": weapons.highest_total(given),
        "faces": armor.absorbing_faces(pl.col("at"), given("magic_armor"), rules),
        "stops": armor.strongest_stopped(given("armor_wear"), rules)
        if rules.settings.armor.absorbs
        else pl.lit(-1, pl.Int64),
    }


def _total(parts: dict[str, pl.Expr]) -> pl.Expr:
    return halves_up(pl.sum_horizontal(parts.values()))
