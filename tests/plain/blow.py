"""The attacks of one turn, and their rolls."""

from tests import oracle
from tests.plain import bonuses, facing, guard, wounds


def victims(fight, person, arm):
    if arm.kind != "ball":
        return [person.foe]
    others = [foe for foe in facing.standing(fight.people, 1 - person.side) if foe is not person.foe]
    return [person.foe, *[foe for foe in others if not (facing.is_in_melee(foe) or foe.far_behind)][:2]]


def strike(fight, person, arm):
    """Roll one attack. It gives "fumble", "critical" for one that a creature can follow up, or None."""
    foe, *others = victims(fight, person, arm)
    aimed = aim(fight, person, arm, foe)
    first = aimed.first_die([fight.random.randint(1, sides) for sides in aimed.die.dice])
    if first <= aimed.fumble:
        person.bonus = 0
        aimed.end(first, fumbled=True)
        bonuses.change_traits(person, foe, aimed.changes)
        wounds.fumble(fight, person, arm)
        return "fumble"
    more = wounds.open_roll(fight.random) if first >= 96 else 0
    criticals, bonus = land(fight, person, arm, foe, aimed, first, more)
    for other in others:
        bonus += land(fight, person, arm, other, aim(fight, person, arm, other), first, more)[1]
    person.bonus = bonus
    return "critical" if any(critical.name[1] != "T" for critical in criticals) else None


def aim(fight, person, arm, foe):
    """The attack on one victim, once the rules' chances have been rolled."""
    s = bonuses.scenario(person, arm, foe, fight.activity(person))
    s |= {"shield": guard.shield_against(fight, foe, person, arm)} | guard.parry_against(fight, foe, person, arm)
    attack = bonuses.attack_on(fight, person, arm, foe, s)
    return attack.without([rule for rule, p in attack.chances().items() if p < 1 and fight.random.random() >= p])


def land(fight, person, arm, foe, attack, first, more):
    """Read the roll against one victim. It gives the criticals that reached him, and their bonus for the attacker."""
    total, cells = attack.read(first, more)
    attack.end(attack.roll(first, more), missed=not oracle.is_hit(cells))
    hits, criticals = attack.damage(attack.roll(first, more), total, cells, attack.rules, attack.changes)
    _, ((*_, armor_damage), chance_absorbed) = attack.endings(cells, hits, criticals)
    if fight.random.random() < chance_absorbed:
        foe.armor_lost += armor_damage
        hits, criticals = 0, []
    pull = person.pull(arm)
    dealt = [
        each for of_cell in criticals for each in wounds.roll_criticals(fight, foe, of_cell, arm, pull, attack.changes)
    ]
    wounds.deal(person, foe, hits, dealt)
    bonuses.change_traits(person, foe, attack.changes)
    return [critical for of_cell in criticals for critical in of_cell], sum(effects["bonus"] for effects in dealt)


def shot(fight, person):
    """A shot, a throw or a spell. A breath may not come."""
    person.follow_up = None
    if not person.in_hand.is_breath or fight.random.random() < person.arms.chance_of_a_shot:
        strike(fight, person, person.in_hand)


def melee_turn(fight, person):
    weights, routines = zip(*person.arms.routines, strict=True)
    to_come = list(fight.random.choices(routines, weights)[0])
    if person.follow_up and person.follow_up[1] is person.foe:
        to_come = [person.follow_up[0]]
    person.follow_up = None
    if not to_come:
        return
    while to_come and not person.foe.gone:
        arm = to_come.pop(0)
        outcome = strike(fight, person, arm)
        if outcome == "fumble":
            break
        if outcome == "critical" and arm.same_round:
            to_come.insert(0, arm.same_round)
        if outcome == "critical" and arm.next_round:
            person.follow_up = arm.next_round, person.foe
    person.going_round = False
