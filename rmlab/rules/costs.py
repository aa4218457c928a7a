"""Development points: what ranks cost each profession."""

from itertools import accumulate

import polars as pl

from rmlab.errors import InputError, named, quote
from rmlab.rulekit.columns import IntoExpr, Number
from rmlab.rulekit.scenario import pick
from rmlab.rules.settings.character import check_cost
from rmlab.ruleset.value import Rules, given_rules


def prices(cost: str | int) -> list[int]:
    """The points for a level's first rank, its second, and so on."""
    try:
        return [int(points) for points in check_cost(cost).split("/")]
    except ValueError as error:
        raise InputError(f"cost is {quote(cost)}; {error}") from None


def rank_cost(ranks: IntoExpr, cost: str | int) -> pl.Expr:
    """The development points for so many ranks in one level.

    >>> pl.DataFrame({"ranks": [0, 1, 2]}).select(rank_cost("ranks", "2/5")).to_series().to_list()
    [0, 2, 7]
    """
    each = prices(cost)
    bought = Number(
        "ranks", "Ranks", "", 0, len(each), whole=True, advice=f", which is what a cost of {cost} allows in a level"
    )
    return pick(bought.expr(ranks, given_rules(None)), [0, *accumulate(each)], pl.Int64).alias("rank_cost")


def category_costs(profession: str, rules: Rules | None = None) -> list[str]:
    """The costs of a profession's weapon categories, cheapest first: seven in RMSS, and fourteen in Ars Certo.

    >>> " ".join(category_costs("Rogue", Rules.load("ars-certo")))
    '2/5 2/5 3/8 3/8 3/9 3/9 3/9 3/9 3/9 3/9 6 6 6 6'
    """
    costs = given_rules(rules).settings.costs
    own = costs.professions[named("profession", profession, costs.professions)]
    return [cost for cost in own.weapons for _ in range(costs.categories_each)]
