"""Which columns and settings belong to a rule that can be off."""

from rmlab.rules.value import Rules

# The switch, the value that turns the rule on, what to say when it is off, and the names (or starts of names) it rules.
_RULES: list[tuple[str, object, str, tuple[str, ...]]] = [
    ("armor.absorbs", True, "Armor absorbs under Ars Certo.", ("armor.", "magic_armor", "armor_wear")),
    ("breaking.enabled", True, "Totals break 150 under Aernth.", ("breaking.",)),
    ("range.system", "linear", "Linear range penalties are Aernth’s.", ("range.",)),
]


def why_idle(name: str, rules: Rules) -> str | None:
    """Why a column or a setting changes nothing under these rules, or None if it can."""
    for switch, on, reason, names in _RULES:
        if name != switch and name.startswith(names) and rules[switch] != on:
            return reason
    return None
