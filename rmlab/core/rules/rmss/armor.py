"""Name the armor types."""

from rmlab.shipped import shipped_data


def armor_groups() -> dict[str, list[str]]:
    """Load the names of the armor types, from AT 1, in the five groups that players use."""
    return shipped_data("armor.toml")


def armor_name(at: int) -> str:
    """Write an armor type with its name.

    >>> armor_name(13)
    'AT 13 chain shirt'
    """
    return f"AT {at} {[name for names in armor_groups().values() for name in names][at - 1]}"
