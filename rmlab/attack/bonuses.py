"""From a scenario to its net bonus, and to the column of the table that it reads."""

from dataclasses import dataclass

import polars as pl

from rmlab.rules import armor, ranges, ranks, weapons
from rmlab.rules.columns import COLUMNS
from rmlab.rules.rounding import halves_up
from rmlab.rules.value import Rules

# Besides the net bonus, these are all that an attack's odds depend on.
CASE = ("fumble", "weapon", "at", "cap", "faces", "stops")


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
    given = Given(frozenset(scenarios.columns), rules)
    weapon, at = pl.col("weapon"), pl.col("at")
    absorbs = rules.settings.armor.absorbs
    return (
        scenarios.lazy()
        .select(
            weapon,
            at,
            total_ob=_total(offense(given)),
            total_db=_total(defense(given)),
            range_modifier=ranges.for_distance(weapon, given("distance"), rules)
            if given.any("distance")
            else pl.lit(0, pl.Int64),
            modifier=given("modifier").fill_null(0),
            fumble=pl.coalesce(given("fumble"), weapons.fumble_range(weapon, rules)),
            cap=weapons.highest_total(weapon, given("size"), given("degree"), rules),
            faces=armor.absorbing_faces(at, given("magic_armor"), rules),
            stops=armor.strongest_stopped(given("armor_wear"), rules) if absorbs else pl.lit(-1, pl.Int64),
        )
        .with_columns(
            net=pl.col("total_ob") - pl.col("total_db") + pl.col("range_modifier") + pl.col("modifier"),
            in_range=pl.col("range_modifier").is_not_null(),
        )
        .collect(engine="in-memory")
    )


def _total(parts: dict[str, pl.Expr]) -> pl.Expr:
    return halves_up(pl.sum_horizontal(parts.values()))
