"""Ars Certo's weapon categories: their progressions, and their maneuvers."""

from collections.abc import Callable
from typing import Any

import polars as pl

from rmlab.names import key, match
from rmlab.rulekit.columns import IntoExpr
from rmlab.rulekit.scenario import Given, pick
from rmlab.rules.book import COLUMNS
from rmlab.rules.ranks import progress
from rmlab.rules.settings.character import Maneuver
from rmlab.ruleset.value import Rules, given_rules


def categories_of(rules: Rules) -> dict[str, str | None]:
    """Each weapon's category. One that borrows another's table, and is in none, shares that one's category."""
    held = {key(weapon): name for name, group in rules.settings.categories.groups.items() for weapon in group.weapons}
    return {name: held.get(key(name)) or held.get(key(weapon.table)) for name, weapon in rules.settings.weapons.items()}


def styles_of(rules: Rules) -> dict[str, str]:
    groups = rules.settings.categories.groups
    return {name: groups[group].style if group else "standard" for name, group in categories_of(rules).items()}


def by_style(given: Given, progression: str, ranks: pl.Expr) -> pl.Expr:
    """The bonus from skill or category ranks, by the progression of the weapon's style where those are on."""
    settings = given.rules.settings
    bonus = progress(ranks, getattr(settings.ranks, progression), given.rules)
    for style in ("simple", "finesse") * settings.categories.progressions:
        has_style = pick(pl.col("weapon"), (own == style for own in styles_of(given.rules).values()), pl.Boolean)
        numbers = getattr(getattr(settings.categories, style), progression)
        bonus = pl.when(has_style).then(progress(ranks, numbers, given.rules)).otherwise(bonus)
    return bonus


def allowance(category_ranks: IntoExpr, *, rules: Rules | None = None) -> pl.Expr:
    """How many maneuvers a fighter may know in a category.

    >>> pl.DataFrame({"ranks": [0, 8, 20, 25, 30, 40]}).select(allowance("ranks")).to_series().to_list()
    [2, 6, 12, 13, 14, 14]
    """
    rules = given_rules(rules)
    numbers, ranks = rules.settings.maneuvers, COLUMNS["category_ranks"].expr(category_ranks, rules)
    late = (ranks.clip(upper_bound=numbers.late_ranks) - numbers.early_ranks).clip(0)
    early = ranks.clip(upper_bound=numbers.early_ranks)
    return (numbers.start + early // numbers.early_every + late // numbers.late_every).alias("allowance")


def is_valid(maneuver: Maneuver, category: str | None) -> bool:
    """A weapon in no category, such as a claw, has the maneuvers that every category has."""
    return bool(match("all", maneuver.categories) or (category and match(category, maneuver.categories)))


def maneuvers_of(category: str | None, rules: Rules) -> dict[str, Maneuver]:
    return {name: maneuver for name, maneuver in rules.settings.maneuvers.list.items() if is_valid(maneuver, category)}


def prerequisites(category: str | None, rules: Rules) -> list[str]:
    """What a special needs: the category's pressing attacks and parries."""
    return [
        name for name, m in maneuvers_of(category, rules).items() if not m.special and m.kind in ("pressing", "parry")
    ]


def of_maneuver(given: Given, fact: Callable[[Maneuver], Any], dtype: Any) -> pl.Expr:
    """One fact about each row's maneuver. It is null where there is none, and where maneuvers are not in the rules."""
    maneuvers = given.rules.settings.maneuvers
    if not (maneuvers.learned and given.any("maneuver")):
        return pl.lit(None, dtype)
    return pick(given("maneuver"), (fact(m) for m in maneuvers.list.values() if m.kind != "parry"), dtype)


def maneuver_slot(given: Given, column: str) -> pl.Expr:
    """The `speed` or `attack_type` of each row's maneuver. In RMSS a maneuver is only a name for those."""
    dtype = COLUMNS[column].dtype(given.rules)
    attacks = (m for m in given.rules.settings.maneuvers.list.values() if m.kind != "parry")
    if not given.any("maneuver"):
        return pl.lit(None, dtype)
    return pick(given("maneuver"), (m.speed if column == "speed" else m.kind for m in attacks), dtype)


def suits_weapon(given: Given) -> pl.Expr:
    """Whether each row's maneuver is valid for its weapon."""
    attacks = [m for m in given.rules.settings.maneuvers.list.values() if m.kind != "parry"]
    groups = categories_of(given.rules).values()
    by_group = {group: [is_valid(maneuver, group) for maneuver in attacks] for group in set(groups)}
    pair = pl.col("weapon").to_physical().cast(pl.Int64) * len(attacks) + given("maneuver").to_physical()
    return pick(pair, (valid for group in groups for valid in by_group[group]), pl.Boolean)
