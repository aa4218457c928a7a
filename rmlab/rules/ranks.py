"""What ranks in a skill or category add."""

import polars as pl

from rmlab.errors import named
from rmlab.rulekit.columns import IntoExpr
from rmlab.rulekit.scenario import Given
from rmlab.rules.book import COLUMNS
from rmlab.rules.settings.attack import Progression
from rmlab.ruleset.value import Rules, given_rules


def rank_bonus(ranks: IntoExpr, progression: str = "skill", *, rules: Rules | None = None) -> pl.Expr:
    """The bonus for so many ranks, with its fraction kept. The progression is skill, category, combined or limited.

    >>> pl.DataFrame({"ranks": [0, 10, 20, 25]}).select(rank_bonus("ranks", "category")).to_series().to_list()
    [-15.0, 20.0, 30.0, 32.5]
    """
    rules = given_rules(rules)
    known = {name: value for name, value in rules.settings.ranks if isinstance(value, Progression)}
    name = named("progression", progression, known)
    return progress(COLUMNS["ranks"].expr(ranks, rules), known[name], rules).alias("rank_bonus")


def progress(ranks: pl.Expr, numbers: Progression, rules: Rules) -> pl.Expr:
    tier = rules.settings.ranks.tier
    gained = (
        numbers.first * ranks.clip(0, tier)
        + numbers.second * (ranks - tier).clip(0, tier)
        + numbers.third * (ranks - 2 * tier).clip(0, tier)
        + numbers.later * (ranks - 3 * tier).clip(0)
    )
    return pl.when(ranks == 0).then(numbers.untrained).otherwise(gained)


def category_ranks(given: Given) -> pl.Expr:
    return pl.coalesce(given("category_ranks"), given("ranks"))
