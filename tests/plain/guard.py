"""The shield and the parry that meet an attack, and how a fighter keeps them for the worst."""

from math import floor

from tests.plain import bonuses, facing

PHASES = ["snap", "normal", "deliberate"]


def worse_to_come(fight, defender, attacker, arm, could_meet):
    """How many attackers are still to come who have a higher OB than this one, and whom his guard could meet."""
    others = [
        other
        for other in facing.standing(fight.people, attacker.side)
        if other is not attacker and other.foe is defender and fight.is_still_to_come(other)
    ]
    return sum(
        bonuses.threat(fight, other, other.in_hand, defender) > bonuses.threat(fight, attacker, arm, defender)
        for other in others
        if could_meet(defender, other)
    )


def is_within_his_guard(defender, attacker):
    if defender.surprised and defender.game.ars_certo:
        return False
    position = attacker.position if attacker.doing == "melee" else None
    return position is None or (position == "flank" and not defender.game.ars_certo)


def shield_could_meet(defender, attacker):
    return attacker.in_hand.kind != "ball" and is_within_his_guard(defender, attacker)


def parry_could_meet(defender, attacker):
    if attacker.doing != "melee" or attacker.in_hand.is_spell or not is_within_his_guard(defender, attacker):
        return False
    if not defender.game.ars_certo:
        return True
    return defender.parry_speed is not None and PHASES.index(defender.parry_speed) <= PHASES.index(attacker.speed)


def shield_against(fight, defender, attacker, arm):
    """His shield if it meets this attack, which spends a block."""
    held = defender.arms.melee if defender.engaged else defender.in_hand
    if not defender.fighter.shield or held.needs_loading or not shield_could_meet(defender, attacker):
        return None
    if defender.game.ars_certo:
        if not defender.blocks or defender.blocks <= worse_to_come(fight, defender, attacker, arm, shield_could_meet):
            return None
        defender.blocks -= 1
        return defender.fighter.shield
    if not defender.shield_meets and not worse_to_come(fight, defender, attacker, arm, shield_could_meet):
        defender.shield_meets = attacker
    return defender.fighter.shield if defender.shield_meets is attacker else None


def parries(fight, defender, attacker, arm):
    """Whether he would parry this attack."""
    if arm.is_spell:
        return False
    has_one = defender.is_forced_to_parry or defender.tactics_parry
    if not (has_one and defender.doing == "melee" and defender.can_parry and parry_could_meet(defender, attacker)):
        return False
    if defender.game.ars_certo:
        return defender.parries > worse_to_come(fight, defender, attacker, arm, parry_could_meet)
    if defender.parry_meets not in (None, attacker):
        return False
    if defender.is_forced_to_parry:
        return defender.parry_meets is attacker or not worse_to_come(fight, defender, attacker, arm, parry_could_meet)
    return defender.foe is attacker


def parry_against(fight, defender, attacker, arm):
    """The columns of his parry against this attack, which spends it."""
    if not parries(fight, defender, attacker, arm):
        return {}
    defender.parries -= 1
    defender.parry_meets = attacker
    _, ob = bonuses.parrying_ob(defender)
    if defender.is_forced_to_parry and defender.game.parries_by_points:
        columns = {"parry_points": floor(ob), "parry_ob": floor(ob)}
    elif defender.is_forced_to_parry:
        columns = {"parry": "half" if defender.stun else "full", "parry_ob": ob}
    elif defender.declared_parry:
        columns = {"parry": defender.declared_parry, "parry_ob": ob}
    else:
        whole = floor(ob) if defender.parry_share == 1 else ob
        columns = {"parry_points": bonuses.parry_points(defender, arm.weapon), "parry_ob": whole}
    return columns | {"parry_speed": defender.parry_speed} if defender.game.ars_certo else columns
