"""Declare a sum once, term by term, for both the pipeline that works it out and the trace that tells it.

>>> ob = term(pl.col("ranks") * 5, "for the ranks") - term(pl.col("wounds"), "for wounds")
>>> row = value_in({"ranks": 8, "wounds": 10})
>>> row(ob.value), ob.told(row)
(30, '40 for the ranks − 10 for wounds = 30')
"""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from rmlab.core.rounding import HAIR
from rmlab.core.rules.rule import Row, ValueOf
from rmlab.core.rules.stages import columns_in
from rmlab.words import figure, sum_words

# The terms of a sum for one attack, each with its words.
Terms = list[tuple[float, str]]


@dataclass(frozen=True, eq=False)
class Sum:
    """An expression, and the terms that it is made of. Start from `term`, and combine with `+`, `-` and `either`.

    `terms` lists those that are not 0 for the attack that is being traced. Only a trace calls it, so words cost the odds
    nothing.
    """

    value: pl.Expr
    terms: Callable[[ValueOf], Terms]

    def __add__(self, other: "Sum") -> "Sum":
        return Sum(self.value + other.value, lambda value_of: self.terms(value_of) + other.terms(value_of))

    def __sub__(self, other: "Sum") -> "Sum":
        def terms(value_of: ValueOf) -> Terms:
            return self.terms(value_of) + [(-value, words) for value, words in other.terms(value_of)]

        return Sum(self.value - other.value, terms)

    def at_least(self, least: float) -> "Sum":
        """Keep the value from falling below a number. The terms stay as they are."""
        return Sum(self.value.clip(least), self.terms)

    def changed_to(self, value: pl.Expr, *, if_less: str, if_more: str) -> "Sum":
        """Give the sum another value, and tell the difference as one more term, with these words."""

        def terms(value_of: ValueOf) -> Terms:
            more = value_of(value - self.value)
            return self.terms(value_of) + ([(more, if_less if more < 0 else if_more)] if abs(more) > HAIR else [])

        return Sum(value, terms)

    def told(self, value_of: ValueOf, *, fewest: int = 2) -> str | None:
        """Write the sum out for one attack, or give None if it has too few terms to need that."""
        terms = self.terms(value_of)
        if len(terms) < fewest:
            return None
        return f"{sum_words(terms)} = {figure(round(sum(value for value, _ in terms), 9))}"


def term(value: pl.Expr, words: str | Callable[[ValueOf], str]) -> Sum:
    """Make a sum of one term. Words that depend on the attack are a function."""

    def terms(value_of: ValueOf) -> Terms:
        found = value_of(value)
        return [(found, words if isinstance(words, str) else words(value_of))] if found else []

    return Sum(value, terms)


def either(test: pl.Expr, then: Sum, otherwise: Sum | None = None) -> Sum:
    """Take one sum where a test holds, and elsewhere another or null."""

    def terms(value_of: ValueOf) -> Terms:
        taken = then if value_of(test) else otherwise
        return taken.terms(value_of) if taken else []

    return Sum(pl.when(test).then(then.value).otherwise(otherwise.value if otherwise else None), terms)


def value_in(row: Row) -> ValueOf:
    """Make the function that works an expression out for one row, as `explain` is given it."""
    return lambda value: pl.DataFrame({name: [row[name]] for name in columns_in(value)}).select(value).item()
