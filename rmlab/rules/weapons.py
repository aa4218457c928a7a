"""What a weapon brings to an attack: its fumble range, and the lowest and highest rows that it reads."""

from collections.abc import Callable
from typing import Any

import polars as pl

from rmlab.rules.settings.weapons import Weapon
from rmlab.rules.value import Rules


def of_weapon(weapon: pl.Expr, fact: Callable[[Weapon], Any], dtype: Any, rules: Rules) -> pl.Expr:
    """One fact about each row's weapon. `weapon` is a cleaned column, whose codes follow the rule set's weapons."""
    facts = pl.Series([fact(entry) for entry in rules.settings.weapons.values()], dtype=dtype)
    return pl.lit(facts).gather(weapon.to_physical())


def is_kind(weapon: pl.Expr, *kinds: str, rules: Rules) -> pl.Expr:
    return of_weapon(weapon, lambda entry: entry.kind in kinds, pl.Boolean, rules)


def fumble_range(weapon: pl.Expr, rules: Rules) -> pl.Expr:
    return of_weapon(weapon, lambda entry: entry.fumble, pl.Int64, rules)


def highest_total(weapon: pl.Expr, size: pl.Expr, degree: pl.Expr, rules: Rules) -> pl.Expr:
    """The cap on the total, which size or degree lowers for the attacks that have one."""
    attack = rules.settings.attack
    largest = pl.Series([rules.arsenal.highest_total(name) for name in rules.settings.weapons])
    by_size = pl.lit(pl.Series(list(dict(attack.sizes).values()))).gather(size.to_physical())
    by_degree = pl.lit(pl.Series(list(dict(attack.degrees).values()))).gather(degree - 1)
    return pl.coalesce(
        pl.when(is_kind(weapon, "animal", rules=rules)).then(by_size),
        pl.when(is_kind(weapon, "martial arts", rules=rules)).then(by_degree),
        pl.lit(largest).gather(weapon.to_physical()),
    )


def lowest_total(name: str, rules: Rules) -> int:
    """The row that lower totals read: a spell's lowest ordinary row, and for any other attack the miss at 0."""
    attack = rules.settings.attack
    lowest = {"bolt": attack.bolt_lowest, "ball": attack.ball_lowest}.get(rules.settings.weapons[name].kind)
    return 0 if lowest is None else max(lowest, rules.arsenal.table(name).lowest)
