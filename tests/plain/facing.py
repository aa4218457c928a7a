"""Who faces whom. `people` is always in the fight's own order, so the first of equals wins each tie."""

REACH = 4
POSITIONS = [None, "flank", "rear", "flank"]


def standing(people, side):
    return [person for person in people if person.side == side and not person.down]


def find_shelter(people):
    for side in (0, 1):
        front = [person for person in standing(people, side) if person.fighter.line == "front"]
        holds = 2 * len(front) >= len(standing(people, 1 - side))
        for person in standing(people, side):
            person.sheltered = holds and person.fighter.line == "back"


def attackers(person):
    """Those who attack him in melee and still stand."""
    return [other for other in person.attackers if not other.down]


def is_in_melee(person):
    return bool(attackers(person) or (person.doing == "melee" and person.foe))


def drop_foe(person):
    if person.foe and person in person.foe.attackers:
        person.foe.attackers.remove(person)
    person.foe = None


def take_foe(person, foe):
    drop_foe(person)
    person.foe = foe
    if person.doing != "melee":
        return
    person.position = None if foe.foe is person else POSITIONS[len(attackers(foe))]
    foe.attackers.append(person)
    turns = foe.fighter.target == "nearest" and foe.doing == "melee" and foe.foe not in attackers(foe)
    if turns and len(attackers(person)) < REACH:
        take_foe(foe, person)
        person.position = None


def choose_foe(person, people):
    """He takes a new foe, or waits if there is none within his reach."""
    drop_foe(person)
    foes = standing(people, 1 - person.side)
    if person.doing == "melee":
        foes = [foe for foe in foes if not foe.sheltered and len(attackers(foe)) < REACH]
        if len(attackers(person)) == REACH:
            foes = [foe for foe in foes if foe in attackers(person)]

    def crowd(foe):
        if person.doing == "melee":
            return len(attackers(foe))
        return sum(other.foe is foe and other.doing != "melee" for other in standing(people, person.side))

    preference = {
        "nearest": lambda foe: (foe not in attackers(person), foe.sheltered, crowd(foe)),
        "weakest": lambda foe: foe.hits_left,
        "strongest": lambda foe: -foe.hits_left,
    }
    if foes:
        take_foe(person, min(foes, key=preference[person.fighter.target]))


def let_go(people):
    for person in people:
        foe = person.foe
        if foe and (person.down or foe.down or foe.sheltered or person.fighter.target != "nearest"):
            drop_foe(person)
    facing_the_wrong_way = [person for person in people if attackers(person) and person.foe not in attackers(person)]
    for person in facing_the_wrong_way:
        drop_foe(person)


def choose_foes(choosers, people):
    for person in choosers:
        if not person.foe:
            choose_foe(person, people)


def settle_positions(person):
    """They hold for the round. His shield meets the attacker in front."""
    in_order = sorted(attackers(person), key=lambda attacker: attacker is not person.foe)
    for attacker, position in zip(in_order, POSITIONS, strict=False):
        attacker.position = position
    person.shield_meets = in_order[0] if in_order else None
