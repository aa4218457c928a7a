"""Bring the weapons that a user has saved in the lab into any rule set, as a public call begins."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import WeaponName
from rmlab.core.settings import FrozenDict
from rmlab.core.tables.library import Tables
from rmlab.core.tables.model import Table


def rules_for(scenarios: pl.DataFrame, rules: RulesLike) -> Rules:
    """Turn the `rules` argument of a public call into a value, with the saved weapons that its scenarios name."""
    columns = (column for column in scenarios if isinstance(COLUMNS.get(column.name), WeaponName))
    names = [name for column in columns if not column.dtype.is_object() for name in column.unique()]
    return with_my_weapons(given_rules(rules), names)


def with_my_weapons(rules: Rules, names: Iterable[object]) -> Rules:
    """Add those of the named weapons that the rules lack and the lab has. If none is lacking, the lab is not read."""
    lacking = [name for name in names if isinstance(name, str) and name and not rules.arsenal.has(name)]
    return _with_saved(rules, Tables.load(lacking)) if lacking else rules


def with_hints_of_my_weapons(rules: Rules) -> Rules:
    """Add no weapon, but let an error suggest the saved ones. It is for a call that meets its names only later."""
    return _with_saved(rules, Tables.load())


def _with_saved(rules: Rules, saved: Tables) -> Rules:
    if not saved.own and saved.saved_weapons == rules.tables.saved_weapons:
        return rules
    # Tables are equal wherever their files are, so the cache is given each part.
    return rules.derived(_adding, saved.own, saved.paths, saved.saved_weapons)


def _adding(rules: Rules, own: tuple[Table, ...], paths: tuple[Path, ...], saved_weapons: FrozenDict[Path]) -> Rules:
    tables = replace(rules.tables.joined(Tables(own, paths)), saved_weapons=saved_weapons)
    return rules.on_more(tables) if own else replace(rules, tables=tables)
