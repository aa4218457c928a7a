"""Aernth's breaking 150: a total over 150 is read at 150, and what is left over is read too."""

import polars as pl

from rmlab.ruleset.value import Rules
from rmlab.tables.model import TOP


def laps(total: pl.Expr, rules: Rules) -> pl.Expr:
    """How many times a total is read at 150 before the rest is read. 300 is one lap, and 301 is two."""
    breaking = rules.settings.breaking
    count = (total - 1) // breaking.at
    return count.clip(0) if breaking.enabled and breaking.repeats else count.clip(0, int(breaking.enabled))


def settled_at(rules: Rules) -> int | None:
    """The total past which results no longer change, or None if they may never stop growing."""
    breaking = rules.settings.breaking
    if rules.steps:
        return None
    if not breaking.enabled:
        return TOP
    return None if breaking.repeats else breaking.at + TOP
