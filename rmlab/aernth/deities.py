"""Work out the power of Aernth's deities, for a user's own frames."""

import polars as pl

from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.core.rules.columns import IntoExpr, Number

FOLLOWERS = Number(
    "followers", "Followers", "A religion's followers.", 0, 10**12, travel=(0, 50_000, 1000), usual=10_000
)
BELIEF = Number(
    "belief", "Belief", "How strongly they believe.", 0, 1, travel=(0, 1, 0.05), usual=0.5, advice=" (40% is 0.4)"
)
DEITIES = Number("deities", "Deities", "How many deities it has.", 1, 10_000, whole=True, travel=(1, 12, 1), usual=1)


def deity_power(followers: IntoExpr, belief: IntoExpr, *, deities: IntoExpr = 1, rules: RulesLike = None) -> pl.Expr:
    """Work out the power of one of a religion's deities in Aernth, by a model of our own.

    Parameters
    ----------
    followers
        The religion's followers: a column's name, an expression or a number.
    belief
        How strongly they believe, from 0 to 1.
    deities
        How many deities the religion has.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `power`. That of a lone god with 10,000 wholehearted followers is 1.

    Examples
    --------
    >>> faiths = pl.DataFrame({"followers": [10_000, 40_000, 40_000], "belief": [1.0, 0.5, 1.0], "gods": [1, 1, 16]})
    >>> faiths.select(deity_power("followers", "belief", deities="gods")).to_series().to_list()
    [1.0, 1.0, 0.5]
    """
    rules = given_rules(rules)
    checked = FOLLOWERS.expr(followers, rules), BELIEF.expr(belief, rules), DEITIES.expr(deities, rules)
    return rules.settings.channeling.power(*checked).alias("power")
