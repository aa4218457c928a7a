"""The fields that can change nothing for a fighter, given his others. A form greys them out."""

from collections.abc import Mapping

from rmlab.core.rule_set import Rules
from rmlab.errors import InputError
from rmlab.fighters.attack_line import attack_line
from rmlab.names import key

# A line has whole OBs, and the sizes of its attacks.
_IDLE_BESIDE_A_LINE = {"ranks", "category_ranks", "st", "sd", "size", "off_hand", "two_weapon_ranks", "lore"}
_ONLY_WITH = {
    ("animal",): {"size"},
    ("martial arts",): {"degree", "best_degree", "lore", "monk", "pull"},
    ("bolt", "ball"): {"prepare", "casts"},
    ("missile",): {"hurry"},
    ("melee",): {"off_hand"},
    ("melee", "missile"): {"throws", "parry_material"},
}
_NEEDS = {
    "two_weapon_ranks": "off_hand",
    "sidearm_ranks": "sidearm",
    "sidearm_ob": "sidearm",
    "parry_speed": "parry",
    "parries": "parry",
}


def idle_fields(fields: Mapping[str, object], rules: Rules) -> set[str]:
    """`fields` are as a form has them, so they may be incomplete or wrong."""
    weapons = [str(fields.get(name) or "") for name in ("weapon", "sidearm")]
    idle = {name for name, needed in _NEEDS.items() if not fields.get(needed)}
    if attacks := str(fields.get("attacks") or ""):
        idle |= (_IDLE_BESIDE_A_LINE - _read_by_formulas(rules)) | (set() if uses_a_weapon(attacks) else {"weapon"})
        try:
            weapons += [attack.weapon for attack in attack_line(attacks, weapons[0]).attacks]
        except InputError:
            return set()
    names = [rules.arsenal.spellings.get(key(weapon)) for weapon in weapons]
    kinds = {rules.settings.weapons[name].kind for name in names if name}
    for needed_kinds, only_theirs in _ONLY_WITH.items():
        if kinds.isdisjoint(needed_kinds):
            idle |= only_theirs
    return idle


def _read_by_formulas(rules: Rules) -> set[str]:
    """The fields that add nothing to a printed OB, but that a house rule reads."""
    on = (rule for rule in rules.settings.house.rules if rule.enabled)
    read = {name for rule in on for formula in rule.parsed(rules.listings).values() for name in formula.names}
    return {name.removeprefix("attacker_") for name in read} & {"ranks", "category_ranks", "st", "sd"}


def uses_a_weapon(attacks: str) -> bool:
    """Whether a line has a We, a Melee or a Missile. One that cannot be read may have."""
    try:
        return bool(attack_line(attacks, "").assumed)
    except InputError:
        return True
