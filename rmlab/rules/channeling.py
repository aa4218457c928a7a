"""The power of an Aernth deity, in our reconstruction. It changes no combat result."""

import polars as pl

from rmlab.rulekit.columns import IntoExpr, Number
from rmlab.ruleset.value import Rules, given_rules

FOLLOWERS = Number(
    "followers", "Followers", "A religion's followers.", 0, 10**12, travel=(0, 50_000, 1000), usual=10_000
)
BELIEF = Number(
    "belief", "Belief", "How strongly they believe.", 0, 1, travel=(0, 1, 0.05), usual=0.5, advice=" (40% is 0.4)"
)
DEITIES = Number("deities", "Deities", "How many deities it has.", 1, 10_000, whole=True, travel=(1, 12, 1), usual=1)


def deity_power(followers: IntoExpr, belief: IntoExpr, *, deities: IntoExpr = 1, rules: Rules | None = None) -> pl.Expr:
    """The power of one of a religion's deities. That of a lone god with 10,000 wholehearted followers is 1.

    >>> faiths = pl.DataFrame({"followers": [10_000, 40_000, 40_000], "belief": [1.0, 0.5, 1.0], "gods": [1, 1, 16]})
    >>> faiths.select(deity_power("followers", "belief", deities="gods")).to_series().to_list()
    [1.0, 1.0, 0.5]
    """
    rules = given_rules(rules)
    model, faith = rules.settings.channeling, BELIEF.expr(belief, rules)
    flock = FOLLOWERS.expr(followers, rules) / (DEITIES.expr(deities, rules) if model.shared else 1)
    power = (flock / model.reference) ** model.follower_weight * faith**model.belief_weight
    return (power * (flock * faith > 0)).alias("power")
