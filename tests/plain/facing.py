"""Who faces whom. `people` is always in the fight's own order, so the first of equals wins each tie."""

from tests.plain.arms import shoots_first

WORST_TO_BEST = [None, "flank", "rear"]


def standing(people, side):
    return [person for person in people if person.side == side and not person.gone]


def form_lines(people):
    """As the fight starts."""
    for side in (0, 1):
        everyone = [person for person in people if person.side == side]
        for person in everyone:
            person.line = person.fighter.line or ("back" if shoots_first(person.fighter, person.arms) else "front")
        if not any(person.line == "front" for person in standing(people, side)):
            for person in everyone:
                person.line = person.fighter.line or "front"


def look_back(people):
    """Note how the last round ended, before anyone lets go of his foe."""
    for person in people:
        attacks = person.doing == "melee" and person.foe is not None and not person.foe.gone
        person.was_in_melee = attacks or bool(attackers(person))
        person.last_place = (person.foe, person.position) if attacks else (None, None)


def find_shelter(people):
    for side in (0, 1):
        front = [person for person in standing(people, side) if person.line == "front"]
        holds = 2 * len(front) >= len(standing(people, 1 - side))
        for person in standing(people, side):
            person.sheltered = holds and person.line == "back" and not person.was_in_melee


def shelter_stragglers(people):
    """Once the sides have met."""
    for side in (0, 1):
        exposed = [person for person in standing(people, side) if not person.sheltered]
        if all(person.rounds_behind for person in exposed):
            for person in people:
                person.rounds_behind *= person.side != side
        for person in exposed:
            person.sheltered = person.rounds_behind > 0


def find_who_is_far_behind(people):
    for person in people:
        person.far_behind = person.rounds_behind > 0


def attackers(person):
    """Those who attack him in melee and still stand."""
    return [other for other in person.attackers if not other.gone]


def foes_on(person):
    return sum(not other.held_all_round for other in attackers(person))


def is_in_melee(person):
    return bool(attackers(person) or (person.doing == "melee" and person.foe))


def drop_foe(person):
    if person.foe and person in person.foe.attackers:
        person.foe.attackers.remove(person)
    person.foe = None


def take_foe(person, foe):
    drop_foe(person)
    person.foe = foe
    if person.doing == "melee":
        foe.attackers.append(person)


def can_follow(person, foe):
    """A full attack in melee cannot follow one who flees."""
    return foe.deed != "flee" or person.doing != "melee" or person.attack_type != "full"


def best_foe(person, people):
    """The foe that he would take, or None if there is none within his reach."""
    foes, reach = standing(people, 1 - person.side), person.game.reach
    foes = [foe for foe in foes if can_follow(person, foe) and not foe.far_behind]
    if person.doing == "melee":
        foes = [foe for foe in foes if not foe.sheltered and len(attackers(foe)) < reach]
        if len(attackers(person)) == reach or person.held_all_round:
            foes = [foe for foe in foes if foe in attackers(person)]

    def crowd(foe):
        if person.doing == "melee":
            return foes_on(foe)
        return sum(other.foe is foe and other.doing != "melee" for other in standing(people, person.side))

    preference = {
        "nearest": lambda foe: (foe not in attackers(person), foe.sheltered or foe.deed == "flee", crowd(foe)),
        "weakest": lambda foe: foe.hits_left,
        "strongest": lambda foe: -foe.hits_left,
    }
    return min(foes, key=preference[person.fighter.target], default=None)


def let_go(people):
    for person in people:
        foe = person.foe
        looks_again = person.fighter.target != "nearest" and not person.held_all_round
        looks_again = looks_again or (foe and foe.deed == "flee" and person.doing != "melee")
        if foe and (
            person.gone or foe.gone or foe.sheltered or foe.far_behind or looks_again or not can_follow(person, foe)
        ):
            drop_foe(person)
    face_attackers(people)


def face_attackers(people):
    facing_the_wrong_way = [person for person in people if attackers(person) and person.foe not in attackers(person)]
    for person in facing_the_wrong_way:
        drop_foe(person)


def choose_foes(choosers, people):
    """At the start of a round, when a foe may turn on his new attacker."""
    for person in choosers:
        if person.foe or not (foe := best_foe(person, people)):
            continue
        take_foe(person, foe)
        turns = foe.fighter.target == "nearest" and foe.doing == "melee" and foe.foe not in attackers(foe)
        if person.doing == "melee" and turns and len(attackers(person)) < person.game.reach:
            take_foe(foe, person)


def take_another(person, people):
    """During a round, when his foe has fallen. He is left with none if there is none within his reach."""
    drop_foe(person)
    if not (foe := best_foe(person, people)):
        return
    if person.doing == "melee":
        free = list(person.game.places)
        for other in attackers(foe):
            if other.position in free:
                free.remove(other.position)
        person.position = None if foe.foe is person else free[0]
        person.going_round = False
    take_foe(person, foe)


def place_had(attacker):
    """How good his place on this foe was in the last round. With none it is as good as the front."""
    foe, position = attacker.last_place
    return WORST_TO_BEST.index(position if foe is attacker.foe else None)


def place_attackers(person):
    """Their places hold for the round."""
    circling = [each for each in attackers(person) if each.fighter.circles and not attackers(each)]
    circling.sort(key=place_had, reverse=True)
    if circling and len(circling) == len(attackers(person)):
        circling.pop()
    others = [each for each in attackers(person) if each not in circling]
    others.sort(key=lambda each: each is not person.foe)
    for attacker, position in zip(others, person.game.places, strict=False):
        attacker.position = position
    for attacker, position in zip(circling, reversed(person.game.places), strict=False):
        attacker.position = position
    for attacker in attackers(person):
        if attacker not in circling:
            attacker.going_round = False
        elif attacker.last_place != (person, attacker.position):
            attacker.going_round = WORST_TO_BEST.index(attacker.position) > place_had(attacker)
