"""Bring the weapons that a user has saved in the lab into any rule set."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

import polars as pl

from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import WeaponName
from rmlab.core.tables.library import Tables
from rmlab.files import home
from rmlab.files.tables.saved import my_weapons, saved_table
from rmlab.names import key

__all__ = ["my_weapons", "rules_for", "with_my_weapons"]


def with_my_weapons(rules: Rules, names: Iterable[object]) -> Rules:
    """The rules with those of the named weapons that they lack and the lab has. With none, it is the same object."""
    lacking = [name for name in names if isinstance(name, str) and name and not rules.arsenal.has(name)]
    if not lacking:
        return rules
    mine = my_weapons()
    lacking_keys = set(map(key, lacking))
    wanted = {name for name in mine if key(name) in lacking_keys}
    return _adding(rules, id(rules), tuple(sorted(wanted)), home.stamp()) if wanted else rules


def rules_for(scenarios: pl.DataFrame, rules: RulesLike) -> Rules:
    """The `rules` argument of a public call, with the saved weapons that its scenarios name."""
    columns = (column for column in scenarios if isinstance(COLUMNS.get(column.name), WeaponName))
    names = [name for column in columns if not column.dtype.is_object() for name in column.unique()]
    return with_my_weapons(given_rules(rules), names)


@lru_cache(maxsize=32)
def _adding(rules: Rules, identity: int, names: tuple[str, ...], stamp: Hashable) -> Rules:
    """Equal rule sets may have other names and aims, so the cache goes by `identity` too."""
    files = my_weapons()
    saved = Tables(tuple(map(saved_table, names)), tuple(files[name].resolve() for name in names))
    return rules.on_more(rules.tables.joined(saved))
