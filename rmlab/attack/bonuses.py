"""From a scenario to its net bonus, and to the column of the table that it reads."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from rmlab.rules import armor, ranges, ranks, weapons
from rmlab.rules.columns import COLUMNS
from rmlab.rules.rounding import halves_up
from rmlab.rules.value import Rules

# Besides the net bonus, these are all that an attack's odds depend on.
CASE = ("fumble", "weapon", "at", "cap", "faces", "stops")
_NET = {
    "net": pl.col("total_ob") - pl.col("total_db") + pl.col("range_modifier") + pl.col("modifier"),
    "in_range": pl.col("range_modifier").is_not_null(),
}


@dataclass(frozen=True)
class Given:
    """The columns of a cleaned frame as expressions. One that the frame lacks is null."""

    names: frozenset[str]
    rules: Rules

    def __call__(self, name: str) -> pl.Expr:
        return pl.col(name) if name in self.names else pl.lit(None, dtype=COLUMNS[name].dtype(self.rules))

    def any(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)


def offense(given: Given) -> dict[str, pl.Expr]:
    """The parts of the total OB, by the name that a trace gives them."""
    parts = {"bonus": given("ob")}
    if given.any("ranks", "category_ranks"):
        parts["ranks"] = ranks.weapon_bonus(given("ranks"), given("category_ranks"), given.rules)
    return parts


def defense(given: Given) -> dict[str, pl.Expr]:
    """The parts of the total DB."""
    return {"bonus": given("db")}


def prepare(scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """For each cleaned scenario, its bonuses and its case."""
    parts = _parts(Given(frozenset(scenarios.columns), rules), rules.weapon_order)
    return scenarios.lazy().select("weapon", "at", **parts).with_columns(**_NET).collect(engine="in-memory")


@lru_cache(maxsize=8)
def _parts(given: Given, _weapons: tuple[str, ...]) -> dict[str, pl.Expr]:
    rules, weapon = given.rules, pl.col("weapon")
    shot = ranges.for_distance(weapon, given("distance"), rules) if given.any("distance") else pl.lit(0, pl.Int64)
    return {
        "total_ob": _total(offense(given)),
        "total_db": _total(defense(given)),
        "range_modifier": shot,
        "modifier": given("modifier").fill_null(0),
        "fumble": pl.coalesce(given("fumble"), weapons.fumble_range(weapon, rules)),
        "cap": weapons.highest_total(weapon, given("size"), given("degree"), rules),
        "faces": armor.absorbing_faces(pl.col("at"), given("magic_armor"), rules),
        "stops": armor.strongest_stopped(given("armor_wear"), rules)
        if rules.settings.armor.absorbs
        else pl.lit(-1, pl.Int64),
    }


def _total(parts: dict[str, pl.Expr]) -> pl.Expr:
    return halves_up(pl.sum_horizontal(parts.values()))
