"""The scenario columns, declared once."""

from rmlab import limits
from rmlab.rulekit.columns import Choice, Column, Listed, Number, WeaponName, switch

SPEEDS = ("snap", "normal", "deliberate")
_SHARES = ("half", "full")


def _ranks(name: str, label: str, description: str) -> Number:
    return Number(name, label, description, 0, limits.RANKS, whole=True, travel=(0, 30, 1), usual=10)


def _degree(name: str, label: str, description: str) -> Choice:
    return Choice(name, label, description, (1, 2, 3, 4), {"I": 1, "II": 2, "III": 3, "IV": 4}, usual=4)


def _stat(name: str, label: str, whose: str) -> Number:
    return Number(name, label, f"The {whose} {label} bonus.", travel=(-5, 15, 1))


def _armor(name: str, label: str, description: str) -> Number:
    return Number(name, label, description, 1, 20, whole=True, travel=(1, 20, 1), usual=13)


_ATTACK = [
    WeaponName("weapon", "Weapon", "A weapon or attack. Required.", usual="broadsword"),
    _armor("at", "Armor type", "The target's armor type. Required."),
    Number("ob", "OB", "A flat offensive bonus; what other columns give is added to it.", travel=(0, 150, 1)),
    Number("db", "DB", "A flat defensive bonus; what other columns give is added to it."),
    Number("modifier", "Modifier", "Any other modifier to the total.", whole=True, travel=(-50, 50, 1)),
    _ranks(
        "ranks",
        "Ranks",
        "Ranks in the weapon's skill, or for a ball in the spell's list. If not given, there is no rank bonus and no penalty.",
    ),
    _ranks("category_ranks", "Category ranks", "Ranks in the weapon's category; the same as `ranks` if not given."),
    Number(
        "distance",
        "Distance (feet)",
        "Feet to the target, for a shot or a throw. A hand weapon at 0 feet is in melee.",
        0,
        limits.FEET,
        travel=(0, 400, 5),
        usual=100,
    ),
    Choice(
        "size",
        "Size",
        "The size of an animal attack; huge if not given.",
        ("small", "medium", "large", "huge"),
        usual="huge",
    ),
    _degree("degree", "Degree", "The degree of a martial arts attack; `best_degree`, or 4, if not given."),
    _degree("best_degree", "Best degree", "The highest degree that the attacker knows; `degree` if not given."),
    Number(
        "lore",
        "Lore",
        "A martial artist's General Lore bonus, which under Aernth caps his skill's rank bonus.",
        usual=30,
    ),
    Number(
        "fumble", "Fumbles on", "Replaces the weapon's fumble range.", 0, 100, whole=True, travel=(0, 15, 1), usual=3
    ),
    _stat("attacker_st", "Strength", "attacker's"),
    Number("attacker_ag", "Attacker's Agility", "The attacker's Agility bonus.", travel=(-5, 15, 1)),
    Number("attacker_sd", "Self Discipline", "The attacker's Self Discipline bonus, for a bolt.", travel=(-5, 15, 1)),
    _armor(
        "attacker_at", "Attacker's armor", "The attacker's own armor type, whose penalty comes off a shot or a throw."
    ),
]
_ROUND = [
    Number(
        "own_hits_lost",
        "Attacker's hits lost",
        "The share of his hit points that the attacker has lost.",
        0,
        1,
        travel=(0, 1, 0.05),
        advice=" (40% is 0.4)",
    ),
    Number(
        "own_penalty",
        "Attacker's wounds",
        "The points of OB that the attacker's wounds cost him, such as 10.",
        0,
        travel=(0, 60, 5),
    ),
    Choice("speed", "Attack speed", "The attack's speed; normal if not given.", SPEEDS, usual="normal"),
    Choice(
        "attack_type", "Attack type", "The type of a melee attack.", ("full", "pressing", "react"), usual="pressing"
    ),
    Listed(
        "maneuver",
        "Maneuver",
        "An attack maneuver, which stands for its speed and type.",
        source=lambda settings: (
            name for name, maneuver in settings.maneuvers.list.items() if maneuver.kind != "parry"
        ),
    ),
    Number(
        "activity",
        "Activity (%)",
        "The percentage of the round put into the attack; ignored for spells.",
        0,
        100,
        travel=(80, 100, 1),
        usual=100,
        advice=", since a round has 100% activity",
    ),
    Choice(
        "own_parry",
        "Attacker parries",
        "A parry that the attacker also makes this round, which lowers his OB.",
        _SHARES,
    ),
    Number("own_parry_points", "OB kept to parry", "The points of his OB that the attacker moves to his own DB.", 0),
    Choice(
        "position", "Position", "Where the attack comes from, if not the front.", ("flank", "rear"), {"front": None}
    ),
    switch("surprised", "Surprised", "Whether the target is surprised."),
    switch("ball_centre", "At the ball's centre", "Whether the target of a ball stands at its centre."),
    Choice(
        "target_state",
        "Target is",
        "The target's state. A stunned target parries with half his OB at most.",
        ("stunned", "downed", "prone"),
    ),
]
_DEFENSE = [
    Number(
        "hit_points",
        "Hit points",
        "The target's, for `attacks_to_defeat`.",
        0,
        limits.HIT_POINTS,
        whole=True,
        travel=(10, 200, 5),
        usual=80,
    ),
    Choice(
        "creature",
        "Creature",
        "A target so big that it ignores mild criticals. Its own critical tables are not covered.",
        ("large", "super-large"),
        {"normal": None},
    ),
    switch("aware", "Aware", "Whether the defender is aware of the attack; he is if not given.", usual=True),
    _stat("qu", "Quickness", "defender's"),
    _stat("ag", "Agility", "defender's"),
    _stat("intuition", "Intuition", "defender's"),
    *(
        _ranks(f"{skill}_ranks", f"{skill.title()} ranks", f"The defender's ranks in Ars Certo's {skill.title()}.")
        for skill in ("dodge", "parry", "shield")
    ),
    Choice("cover", "Cover", "The target's cover.", ("partial soft", "half soft", "partial hard", "half hard")),
    Choice("shield", "Shield", "A shield that is used against this attack.", ("target", "normal", "full", "wall")),
    Number(
        "parry_points",
        "Parry points",
        "The OB that the defender moves to his DB. Any limit on it is a share of `parry_ob`, so give that too.",
        0,
        travel=(0, 75, 1),
    ),
    Choice("parry", "Parry", "A declared parry, in place of `parry_points`. It needs `parry_ob`.", _SHARES),
    Choice(
        "parry_speed",
        "Parry speed",
        "That parry's speed under Ars Certo; normal if not given.",
        SPEEDS,
        {"deflect": "snap", "parry": "normal", "block": "deliberate"},
        usual="normal",
    ),
    Number(
        "parry_ob",
        "Defender's OB",
        "The defender's OB. A parry of as many points is a 100% parry.",
        travel=(0, 150, 1),
        usual=75,
    ),
    WeaponName(
        "parry_weapon",
        "Parries with",
        "The defender's weapon. It gives its modifier, may limit his parry or the attacker's, and may allow no shield.",
    ),
    Number(
        "parry_bonus",
        "Weapon's parry",
        "The parrying weapon's modifier; 5 if neither it nor the weapon is given.",
        travel=(0, 25, 1),
        usual=5,
    ),
    Number(
        "parry_material",
        "Material bonus",
        "The part of `parry_ob` that comes from the weapon's material.",
        travel=(0, 30, 5),
    ),
    Number("armor_quality", "Armor quality", "The armor's own DB bonus.", travel=(0, 30, 5)),
    switch("magic_armor", "Magical armor", "Whether the target's armor is magical."),
    Number(
        "armor_wear",
        "Armor wear",
        "The share of its armor points that the armor has lost.",
        0,
        1,
        travel=(0, 1, 0.1),
        advice=" (40% is 0.4)",
    ),
]
COLUMNS: dict[str, Column] = {column.name: column for column in (*_ATTACK, *_ROUND, *_DEFENSE)}
