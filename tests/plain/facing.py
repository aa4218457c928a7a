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


def in_front_of(person):
    return person.places[0] if person.places else None


def position(person, foe):
    return POSITIONS[min(foe.places.index(person), REACH - 1)]


def is_in_melee(person):
    strikes = person.doing == "melee" and person.foe is not None and not person.foe.down
    return strikes or bool(attackers(person))


def drop_foe(person):
    if person.foe and person in person.foe.attackers:
        person.foe.attackers.remove(person)
    person.foe = None


def take_foe(person, foe):
    drop_foe(person)
    person.foe = foe
    if person.doing != "melee":
        return
    foe.attackers.append(person)
    foe.places.append(person)
    turns = foe.fighter.target == "nearest" and foe.doing == "melee" and foe.foe not in attackers(foe)
    if turns and len(attackers(person)) < REACH:
        take_foe(foe, person)


def choose_foe(person, people):
    """He takes a new foe, or waits if there is none within his reach."""
    drop_foe(person)
    foes = standing(people, 1 - person.side)
    if person.doing == "melee":
        foes = [foe for foe in foes if not foe.sheltered and len(attackers(foe)) < REACH]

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


def choose_foes(people):
    for person in people:
        foe = person.foe
        if foe and (person.down or foe.down or foe.sheltered or person.fighter.target != "nearest"):
            drop_foe(person)
    for person in people:
        if person.down or not person.doing:
            continue
        faces_the_wrong_way = attackers(person) and person.foe not in attackers(person)
        if not person.foe or (faces_the_wrong_way and person.fighter.target == "nearest"):
            choose_foe(person, people)
    for person in people:
        person.places = sorted(attackers(person), key=lambda other, foe=person.foe: other is not foe)
