"""The attacks of one turn: their bonuses, the parry and the shield that meet them, and their rolls."""

from fractions import Fraction
from math import floor

from tests import oracle
from tests.house.oracle import Attack
from tests.plain import facing, wounds

PHASES = ["snap", "normal", "deliberate"]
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
    share = oracle.exact(person.fighter.parry_share)
    if not share or person.no_parry:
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
        "attacker_at": arm.skill.get("attacker_at", person.fighter.at),
        "parry_weapon": foe.arms.melee.weapon,
        "target_state": "stunned" if foe.stun else None,
        "armor_wear": min(foe.armor_lost / foe.armor_points, 1),
    }
    if person.doing == "melee":
        return s | {
            "position": person.position,
            "own_parry": None if person.no_parry else person.fighter.parry,
            "own_parry_points": parry_points(person, foe.arms.melee.weapon),
        }
    return s | {"distance": person.feet or None, "ball_centre": arm.kind == "ball" and foe is person.foe}


def live_columns(fight, person, arm, foe):
    """What formulas read as it is, where the scenario has it in its `ob`: the attacker's wounds, stats and armor."""
    return {
        **{f"attacker_{name}": getattr(person.fighter, name) for name in ("st", "ag", "sd", "at")},
        "round": fight.rounds,
        "ob": arm.ob,
        "own_hits_lost": Fraction(person.hits, person.fighter.hit_points),
        "own_penalty": person.penalty,
        "hit_points": foe.fighter.hit_points,
    }


def shield_against(person, arm, foe, s):
    """The foe's shield if it meets this attack, which spends a block."""
    held = foe.arms.melee if foe.engaged else foe.in_hand
    if not foe.fighter.shield or held.needs_loading or arm.kind == "ball":
        return None
    if foe.game.ars_certo:
        if s.get("position") or not foe.blocks:
            return None
        foe.blocks -= 1
        return foe.fighter.shield
    if s.get("position") == "rear":
        return None
    foe.shield_meets = foe.shield_meets or person
    return foe.fighter.shield if foe.shield_meets is person else None


def parry_against(person, arm, foe, s):
    """The columns of the foe's parry against this attack, which spends a declared one."""
    if person.doing != "melee" or foe.doing != "melee" or foe.no_parry:
        return {}
    (_, ob), tactic = parrying_ob(foe), foe.fighter
    if (foe.stun or foe.must_parry) and not foe.recovering:
        if person.position:
            return {}
        if foe.game.parries_by_points:
            return {"parry_points": floor(ob), "parry_ob": floor(ob)}
        return {"parry": "half" if foe.stun else "full", "parry_speed": tactic.parry_speed, "parry_ob": ob}
    if foe.game.ars_certo and tactic.parry:
        if s["position"] or not foe.parries or PHASES.index(tactic.parry_speed) > PHASES.index(s["speed"]):
            return {}
        foe.parries -= 1
        return {"parry": tactic.parry, "parry_speed": tactic.parry_speed, "parry_ob": ob}
    if foe.foe is not person:
        return {}
    whole = floor(ob) if tactic.parry_share == 1 else ob
    return {"parry": tactic.parry, "parry_points": parry_points(foe, arm.weapon), "parry_ob": whole}


def victims(fight, person, arm):
    if arm.kind != "ball":
        return [person.foe]
    others = [foe for foe in facing.standing(fight.people, 1 - person.side) if foe is not person.foe]
    return [person.foe, *[foe for foe in others if not facing.is_in_melee(foe)][:2]]


def strike(fight, person, arm, activity, modifier):
    """Roll one attack. It gives "fumble", "critical" for one that a creature can follow up, or None."""
    game, attacks = fight.game, {}
    for foe in victims(fight, person, arm):
        s = scenario(person, arm, foe, activity) | {"modifier": modifier + person.bonus}
        s |= {"shield": shield_against(person, arm, foe, s)} | parry_against(person, arm, foe, s)
        column = game.column(arm.weapon, s["at"])
        attacks[foe] = Attack(s, column, game.layers, game.house, live_columns(fight, person, arm, foe))
    person.bonus = 0

    aimed = attacks[person.foe]
    first = aimed.first_die([fight.random.randint(1, sides) for sides in aimed.die.dice])
    if first <= aimed.fumble:
        wounds.fumble(fight, person, arm)
        return "fumble"
    more = wounds.open_roll(fight.random) if first >= 96 else 0
    criticals = [land(fight, person, arm, foe, attack, first, more) for foe, attack in attacks.items()]
    return "critical" if any(critical.name[1] != "T" for critical in criticals[0]) else None


def land(fight, person, arm, foe, attack, first, more):
    """Read the roll against one victim. It gives the criticals that reached him."""
    total, cells = attack.read(first, more)
    lucky = tuple(rule for rule, chance in attack.chances().items() if fight.random.random() < chance)
    hits, criticals = attack.damage(total, cells, lucky)
    _, ((*_, armor_damage), chance_absorbed) = attack.endings(cells, hits, criticals)
    if fight.random.random() < chance_absorbed:
        foe.armor_lost += armor_damage
        return []
    foe.take(hits)
    for of_cell in criticals:
        person.bonus += wounds.roll_criticals(fight, foe, of_cell, arm, person.pull(arm))
    return [critical for of_cell in criticals for critical in of_cell]


def melee_turn(fight, person, activity=100, modifier=0):
    weights, routines = zip(*person.arms.routines, strict=True)
    to_come = list(fight.random.choices(routines, weights)[0])
    if person.follow_up and person.follow_up[1] is person.foe:
        to_come = [person.follow_up[0]]
    person.follow_up = None
    while to_come and not person.foe.down:
        arm = to_come.pop(0)
        outcome = strike(fight, person, arm, activity, modifier)
        if outcome == "fumble":
            return
        if outcome == "critical" and arm.same_round:
            to_come.insert(0, arm.same_round)
        if outcome == "critical" and arm.next_round:
            person.follow_up = arm.next_round, person.foe
