"""Aernth's martial arts in an attack: fumble ranges, the Lore cap and pulled punches."""

import polars as pl

from rmlab.rulekit.columns import IntoExpr, switch
from rmlab.rulekit.scenario import Given
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules, given_rules

TOP_DEGREE = 4
_MONK = switch("monk", "Monk", "Whether the attacker is a Monk or a Warrior Monk.")


def degree(given: Given) -> pl.Expr:
    return pl.coalesce(given("degree"), given("best_degree"))


def fumble_range(given: Given) -> pl.Expr:
    """The range for a martial artist, who is safer in the degrees that he has left behind. Null for anyone else."""
    arts = given.rules.settings.martial_arts
    if not arts.enabled:
        return pl.lit(None, pl.Int64)
    below = (given("best_degree") - degree(given)).fill_null(0)
    return pl.when(given.weapon_is("martial arts")).then(
        (arts.fumble - below).clip(min(arts.least_fumble, arts.fumble))
    )


def within_lore(rank_bonus: pl.Expr, given: Given) -> pl.Expr:
    """The rank bonus in a style can never exceed its General Lore skill."""
    if not (given.rules.settings.martial_arts.enabled and given.any("lore")):
        return rank_bonus
    return (
        pl.when(given.weapon_is("martial arts") & (rank_bonus > given("lore")))
        .then(given("lore"))
        .otherwise(rank_bonus)
    )


def pull_limit(
    ranks: IntoExpr,
    best_degree: IntoExpr,
    *,
    degree: IntoExpr = None,
    monk: IntoExpr = False,
    rules: Rules | None = None,
) -> pl.Expr:
    """How far a fighter can lower his critical roll. `ranks` are those in the degree and style that he is using.

    >>> fighters = pl.DataFrame({"best": [1, 2, 3, 4, 4], "monk": [True, False, True, False, True]})
    >>> fighters.select(pull_limit(6, "best", monk="monk")).to_series().to_list()
    [0, 6, 6, 6, 12]
    """
    rules = given_rules(rules)
    arts, best = rules.settings.martial_arts, COLUMNS["best_degree"].expr(best_degree, rules)
    covered = (COLUMNS["degree"].expr(degree, rules).fill_null(best) == TOP_DEGREE) | arts.master_pulls_all
    master = _MONK.expr(monk, rules) & (best == TOP_DEGREE) & covered
    times = pl.when(master).then(arts.master_pull).otherwise((best >= arts.pull_from).cast(pl.Int64))
    return (COLUMNS["ranks"].expr(ranks, rules) * times).alias("pull_limit")
