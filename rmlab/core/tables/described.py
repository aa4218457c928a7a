"""Describe a weapon in its own table, so that it is the same weapon in any rule set."""

from collections.abc import Mapping
from typing import Any

from rmlab.core.layers.merging import merge
from rmlab.core.settings import about, fields
from rmlab.core.tables import known
from rmlab.core.tables.model import Properties
from rmlab.core.tables.weapon_settings import Rate, Weapon


class Described(Weapon):
    """A weapon's settings, and what else a rule set that has never met it needs to know."""

    category: str = about("The category that it joins.", default="")
    own_rate: Rate | None = about("The numbers of its `rate`, if that is none of ours.", default=None)


# A table names no other table, and the user's rule file gives any other names.
NAMES = [name for name in fields(Described) if name not in ("table", "aliases")]


def properties(settings: Mapping[str, Any]) -> Properties:
    """Check some of a weapon's settings, and list them as a table holds them."""
    described = Described.model_validate(merge(known.new_weapon(), settings, Described))
    return tuple((name, getattr(described, name)) for name in NAMES if name in settings)
