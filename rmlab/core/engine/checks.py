"""Scenarios whose columns are each sound, but which together break a rule."""

from functools import lru_cache

import polars as pl

from rmlab.core.engine.pipeline import collect
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import in_row
from rmlab.core.rules.rule import Check
from rmlab.core.rules.scenario import Scenario
from rmlab.errors import InputError, quote


def first_broken(scenarios: pl.DataFrame, rules: Rules) -> tuple[Check, int] | None:
    """The first check that some cleaned scenario fails, and that scenario's row."""
    checks = _checks(Scenario(frozenset(scenarios.columns), rules))
    if not checks:
        return None
    found = collect(
        scenarios.lazy().select(each.broken.alias(str(i)) for i, each in enumerate(checks)), scenarios.height
    )
    return next(
        ((each, broken.arg_true()[0]) for each, broken in zip(checks, found, strict=True) if broken.any()), None
    )


def check(scenarios: pl.DataFrame, rules: Rules, first_row: int | None) -> None:
    if (found := first_broken(scenarios, rules)) is None:
        return
    broken, row = found
    values = scenarios.row(row, named=True)
    shown = " with ".join(f"{name} {quote(values[name])}" for name in broken.columns if values.get(name) is not None)
    advice = f", so {broken.advice}" if broken.advice else ""
    raise InputError(f"{shown}{in_row(row, first_row)} breaks a rule: {broken.rule}{advice}")


@lru_cache(maxsize=256)
def _checks(scenario: Scenario) -> list[Check]:
    return [each for rule in scenario.rules.in_force for each in rule.checks(scenario)]
