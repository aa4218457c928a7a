"""Name the armor types."""

import tomllib
from functools import cache

from rmlab.shipped import DATA


@cache
def armor_groups() -> dict[str, list[str]]:
    """Load the names of the armor types, from AT 1, in the five groups that players use."""
    return tomllib.loads((DATA / "armor.toml").read_text("utf-8"))


def armor_name(at: int) -> str:
    """Write an armor type with its name.

    >>> armor_name(13)
    'AT 13 chain shirt'
    """
    return f"AT {at} {[name for names in armor_groups().values() for name in names][at - 1]}"
