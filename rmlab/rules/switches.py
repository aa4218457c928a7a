"""Which columns and settings belong to a rule that can be off."""

from rmlab.ruleset.value import Rules

# The switch, the value that turns the rule on, what to say when it is off, and the names (or starts of names) it rules.
_RULES: list[tuple[str, object, str, tuple[str, ...]]] = [
    ("armor.absorbs", True, "Armor absorbs under Ars Certo.", ("armor.", "magic_armor", "armor_wear")),
    ("breaking.enabled", True, "Totals break 150 under Aernth.", ("breaking.",)),
    ("range.system", "linear", "Linear range penalties are Aernth’s.", ("range.",)),
    (
        "defense.skills",
        True,
        "Dodge, Parry and Shield are Ars Certo’s.",
        (
            "dodge_ranks",
            "parry_ranks",
            "shield_ranks",
            "ag",
            "intuition",
            "defense.qu_only",
            "defense.skill_qu",
            "defense.armor_hinders",
            "defense.dodge.",
            "defense.parry.",
            "defense.shield.",
        ),
    ),
    ("defense.skills", False, "Defense skills replace the DB from Quickness.", ("defense.per_qu",)),
    (
        "parry.timed",
        True,
        "Timed parries are Ars Certo’s.",
        (
            "parry_speed",
            "parry_material",
            "parry.speed.",
            "parry.activity.",
            "parry.material",
            "parry.never",
            "parry.halves",
            "parry.attack",
            "parry.foiled_by.flank",
            "parry.foiled_by.surprise",
            "parry.by_points",
        ),
    ),
    (
        "categories.progressions",
        True,
        "Simple and finesse weapons need their own progressions on.",
        ("categories.simple.", "categories.finesse."),
    ),
    (
        "martial_arts.enabled",
        True,
        "These martial arts are Aernth’s.",
        ("lore", "martial_arts.fumble", "martial_arts.least_fumble"),
    ),
]


def why_idle(name: str, rules: Rules) -> str | None:
    """Why a column or a setting changes nothing under these rules, or None if it can."""
    for switch, on, reason, names in _RULES:
        ruled = any(name.startswith(start) if "." in start else name == start for start in names)
        if ruled and name != switch and rules[switch] != on:
            return reason
    return None
