"""Answer questions about base RMSS that are not one attack: what ranks and weapon categories cost."""

from itertools import accumulate

import polars as pl

from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.columns import IntoExpr, Number
from rmlab.core.rules.rmss.costs import prices
from rmlab.core.rules.scenario import pick
from rmlab.errors import CodeName, InputError

__all__ = ["category_costs", "rank_cost"]


def category_costs(profession: str, rules: RulesLike = None) -> list[str]:
    """List the costs of a profession's weapon categories.

    Parameters
    ----------
    profession
        Such as "Fighter" or "Warrior Monk".
    rules
        The rule set, or its name; RMSS if not given.

    Returns
    -------
    list of str
        The costs, cheapest first: seven in RMSS, and fourteen in Ars Certo.

    Examples
    --------
    >>> " ".join(category_costs("Rogue", Rules.load("ars-certo")))
    '2/5 2/5 3/8 3/8 3/9 3/9 3/9 3/9 3/9 3/9 6 6 6 6'
    """
    return given_rules(rules).settings.costs.of_categories(profession)


def chosen_cost(profession: str, choice: int, rules: Rules) -> str:
    """Give the cost of one of a profession's weapon categories, counted from 1 for the cheapest."""
    costs = category_costs(profession, rules)
    if choice > len(costs):
        raise InputError(
            CodeName("choice"),
            f" is {choice}, but a {profession} has {len(costs)} weapon categories under {rules.name}",
            value=choice,
        )
    return costs[choice - 1]


def rank_cost(ranks: IntoExpr, cost: str | int) -> pl.Expr:
    """Add up the development points for so many ranks in one level.

    Parameters
    ----------
    ranks
        The ranks bought: a column's name, an expression or a number.
    cost
        The points for a level's first rank, its second and so on, such as "2/5".

    Returns
    -------
    Expr
        Named `rank_cost`.

    Examples
    --------
    >>> pl.DataFrame({"ranks": [0, 1, 2]}).select(rank_cost("ranks", "2/5")).to_series().to_list()
    [0, 2, 7]
    """
    each = prices(cost)
    bought = Number(
        "ranks", "Ranks", "", 0, len(each), whole=True, advice=f", which is what a cost of {cost} allows in a level"
    )
    return pick(bought.expr(ranks, given_rules(None)), [0, *accumulate(each)], pl.Int64).alias("rank_cost")
