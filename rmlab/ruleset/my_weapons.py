"""Bring the weapons that a user has saved in the lab into any rule set."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache

from rmlab import home
from rmlab.names import match
from rmlab.ruleset.value import Rules
from rmlab.tables.saved import my_weapons, saved_table

__all__ = ["my_weapons", "with_my_weapons"]


def with_my_weapons(rules: Rules, names: Iterable[object]) -> Rules:
    """The rules with those of the named weapons that they lack and the lab has. With none, it is the same object."""
    lacking = [name for name in names if isinstance(name, str) and name and not rules.arsenal.has(name)]
    if not lacking:
        return rules
    mine = my_weapons()
    wanted = {saved for name in lacking if (saved := match(name, mine))}
    return _adding(rules, id(rules), tuple(sorted(wanted)), home.stamp()) if wanted else rules


@lru_cache(maxsize=32)
def _adding(rules: Rules, identity: int, names: tuple[str, ...], stamp: Hashable) -> Rules:
    """Equal rule sets may have other names and aims, so the cache goes by `identity` too."""
    files = my_weapons()
    own = (*rules.tables.own, *map(saved_table, names))
    paths = dict.fromkeys([*rules.tables.paths, *(files[name].resolve() for name in names)])
    return rules.on_more(replace(rules.tables, own=own, paths=tuple(paths)))
