"""What the way a weapon is held does to a parry."""

import polars as pl

from rmlab.rulekit.scenario import of_weapon
from rmlab.ruleset.value import Rules


def parry_limit(own_weapon: pl.Expr, foe_weapon: pl.Expr, rules: Rules) -> pl.Expr:
    """The share of his OB that a fighter can parry with against this foe. It is 1 if either weapon is not given.

    A two-handed weapon is limited against a one-handed one, and a pole arm against any other weapon. In our reading
    claws and fists are no weapons here.
    """

    def is_held(weapon: pl.Expr, *grips: str) -> pl.Expr:
        return of_weapon(weapon, lambda each: each.kind == "melee" and each.grip in grips, pl.Boolean, rules)

    two_hander = is_held(own_weapon, "two hands") & is_held(foe_weapon, "one hand")
    pole_arm = is_held(own_weapon, "pole arm") & is_held(foe_weapon, "one hand", "two hands")
    return pl.when(two_hander | pole_arm).then(rules.settings.parry.limited).otherwise(1.0)
