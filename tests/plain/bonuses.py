"""The attacker's side of an attack: his OB, and all that changes it."""

from fractions import Fraction
from math import floor

from tests import oracle
from tests.house.oracle import FACT_COLUMNS, Attack
from tests.plain import facing

SECOND_CHOICE, GOING_ROUND = -40, -20
AS_A_TARGET = (
    *("at", "db", "qu", "ag", "intuition", "dodge_ranks", "parry_ranks", "shield_ranks"),
    *("magic_armor", "armor_quality", "creature", "critical_code", "ignores"),
)


def skill_with(person, arm):
    return arm.skill | {"weapon": arm.weapon, "ob": arm.ob - person.handicap}


def parrying_ob(person):
    """His OB, and the part of it that may go into a parry."""
    arm = person.arms.melee
    ob = max(oracle.offense(skill_with(person, arm), person.game.layers) - person.must_parry_penalty, 0)
    return ob, ob if person.game.material_parries else max(ob - oracle.exact(arm.parry_material), 0)


def parry_points(person, against):
    """The points that his tactic moves from OB to DB, against this weapon."""
    share = person.parry_share
    if not share or not person.can_parry:
        return 0
    if oracle.is_clumsy(person.arms.melee.weapon, against):
        share = min(share, Fraction(1, 2))
    whole, usable = parrying_ob(person)
    return min(floor(whole * share), usable)


def scenario(person, arm, foe, activity=100):
    """An attack as the oracle takes it, but for the shield and the parry that meet it."""
    s = skill_with(person, arm) | {name: getattr(foe.fighter, name) for name in AS_A_TARGET}
    s |= {
        "speed": person.speed,
        "activity": activity,
        "modifier": person.bonus,
        "attacker_at": arm.skill.get("attacker_at", person.fighter.at),
        "parry_weapon": foe.arms.melee.weapon,
        "target_state": "stunned" if foe.stun else None,
        "surprised": foe.surprised,
        "armor_wear": min(foe.armor_lost / foe.armor_points, 1),
    }
    if person.doing == "melee":
        return s | {
            "position": person.position,
            "attack_type": person.attack_type,
            "modifier": person.bonus + SECOND_CHOICE * person.second_choice + GOING_ROUND * person.going_round,
            "own_parry": person.declared_parry if person.can_parry else None,
            "own_parry_points": parry_points(person, foe.arms.melee.weapon),
        }
    if not person.engaged and facing.is_in_melee(foe):
        s["modifier"] -= person.game.into_melee
    return s | {"distance": person.feet or None, "ball_centre": arm.kind == "ball" and foe is person.foe}


def live_columns(fight, person, arm, foe):
    """What formulas read as it is, where the scenario lacks it or has it in its `ob`: wounds, stats and traits."""
    columns = {
        "round": fight.rounds,
        "ob": arm.ob,
        "attacker_st": person.fighter.st,
        "own_hits_lost": person.hits_lost,
        "target_hits_lost": foe.hits_lost,
        "own_penalty": person.penalty,
        "target_no_parry": foe.rounds_of(foe.no_parry),
    }
    for whose, each in (("attacker", person), ("target", foe)):
        columns |= {column: each.facts[name] for name, column in FACT_COLUMNS[whose].items()}
        columns |= {f"{whose}_{name}": value for name, value in each.traits.items()}
    return columns


def change_traits(person, foe, changes):
    """Add what the formulas of one attack have changed."""
    for column, change in changes.items():
        whose, name = column.split("_", 1)
        (person if whose == "attacker" else foe).traits[name] += change


def attack_on(fight, person, arm, foe, s):
    column = fight.game.column(arm.weapon, s["at"])
    return Attack(s, column, fight.game.layers, fight.game.house, live_columns(fight, person, arm, foe))


def threat(fight, person, arm, foe):
    """The OB that he would roll with now, by which his foe judges him."""
    s = scenario(person, arm, foe, fight.activity(person))
    bonuses = attack_on(fight, person, arm, foe, s).bonuses
    return bonuses["total_ob"] + bonuses["range_modifier"] + s["modifier"]
