"""Work out the power of a deity (Aernth, in our reconstruction). It changes no combat result."""

import polars as pl

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import about, number, ours


class Channeling(Rule):
    """Our model of how a deity's power grows with followers and belief."""

    reconstructed: bool = ours("this model is")
    reference: float = number(
        "The fully believing followers that give a power of 1.", 1, 1e9, travel=(1000, 50_000, 1000)
    )
    follower_weight: float = number("Power grows as followers to this power.", 0, 3, travel=(0.1, 1, 0.05))
    belief_weight: float = number("Power grows as belief to this power.", 0, 10, travel=(0.25, 3, 0.25))
    shared: bool = about("Whether a religion's deities divide its followers between them.", label="Deities share")

    bears_on_an_attack = False

    def power(self, followers: pl.Expr, belief: pl.Expr, deities: pl.Expr) -> pl.Expr:
        flock = followers / deities if self.shared else followers
        power = (flock / self.reference) ** self.follower_weight * belief**self.belief_weight
        return pl.when(flock * belief == 0).then(0.0).otherwise(power)
