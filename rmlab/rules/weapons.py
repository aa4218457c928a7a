"""What a weapon brings to an attack: its fumble range, and the lowest and highest rows that it reads."""

import polars as pl

from rmlab.rulekit.scenario import Given, of_weapon, pick
from rmlab.rules import martial_arts
from rmlab.ruleset.value import Rules


def fumble_range(given: Given) -> pl.Expr:
    own = of_weapon(pl.col("weapon"), lambda weapon: weapon.fumble, pl.Int64, given.rules)
    return pl.coalesce(given("fumble"), martial_arts.fumble_range(given), own)


def highest_total(given: Given) -> pl.Expr:
    """The cap on the total, which size or degree lowers for the attacks that have one."""
    rules, caps = given.rules, []
    attack = rules.settings.attack
    if given.any("size"):
        caps.append(pl.when(given.weapon_is("animal")).then(pick(given("size"), dict(attack.sizes).values(), pl.Int64)))
    if given.any("degree", "best_degree"):
        by_degree = pick(martial_arts.degree(given) - 1, dict(attack.degrees).values(), pl.Int64)
        caps.append(pl.when(given.weapon_is("martial arts")).then(by_degree))
    return pl.coalesce(
        *caps, pick(pl.col("weapon"), map(rules.arsenal.highest_total, rules.settings.weapons), pl.Int64)
    )


def lowest_total(name: str, rules: Rules) -> int:
    """The row that lower totals read: a spell's lowest ordinary row, and for any other attack the miss at 0."""
    attack = rules.settings.attack
    lowest = {"bolt": attack.bolt_lowest, "ball": attack.ball_lowest}.get(rules.settings.weapons[name].kind)
    return 0 if lowest is None else max(lowest, rules.arsenal.table(name).lowest)
