"""What house rules do as a round starts."""

from fractions import Fraction

from tests import oracle
from tests.house.oracle import kept
from tests.plain import facing, patients
from tests.plain.wounds import open_roll


def play(fight):
    rules = [rule for rule in fight.game.house if rule.enabled and rule.each_round]
    standing = [person for person in fight.people if not person.gone]
    for person in standing:
        for name, lasts in fight.game.lasts.items():
            if lasts == "round":
                person.traits[name] = person.first_traits[name]
    if rules:
        as_found = {person: around_him(fight, person) for person in standing}
        ward, held = patients.Ward(fight.people), {person: person.ticks_held for person in standing}
        for person in standing:
            take_turns(fight, person, rules, as_found[person], ward)
        for patient in ward.tended:
            treat(patient, *ward.changes(patient))
        for person in standing:
            if person.ticks_held != held[person]:
                person.action = None


def around_him(fight, person):
    def share_out(side):
        fallen = [other.gone for other in fight.fought if other.side == side]
        return Fraction(sum(fallen), len(fallen))

    foe = person.foe if person.foe and not person.foe.gone else None
    return {
        "round": fight.rounds,
        "no_parry": person.rounds_of(person.no_parry),
        "recovering": person.rounds_of(person.recovering),
        "engaged": fight.is_to_be_engaged(person),
        "foes_on_him": len(facing.attackers(person)),
        "surprised": person.surprised,
        "friends_out": share_out(person.side),
        "foes_out": share_out(1 - person.side),
        "foe_stun": foe.rounds_of_stun if foe else 0,
        "foe_hits_lost": foe.hits_lost if foe else 0,
    }


def skill_roll(random):
    first = random.randint(1, 100)
    if first <= 5:
        return first - open_roll(random)
    return first + open_roll(random) if first >= 96 else first


def take_turns(fight, person, rules, around, ward):
    nature, stun = {"ignores": person.fighter.ignores}, person.rounds_of_stun
    must_parry = person.rounds_of(person.must_parry)
    patient, share = ward.patient_of(person), tactics_share(person.fighter)
    for rule in rules:
        values = person.facts | around | ward.read(patient) | {"action": person.deed, "parry_share": share}
        values |= person.traits | {"roll": skill_roll(fight.random)}
        values |= {"hits_taken": person.hits, "hits_lost": person.hits_lost, "stun": stun}
        values |= {"bleed": person.bleed, "penalty": person.penalty, "must_parry": must_parry}
        tends = [name for name in patients.WOUNDS if name in rule.each_round]
        if person.down or (tends and stun) or not rule.round_when.rolled(values, fight.random):
            continue
        sets = {name: formula for name, formula in rule.each_round.items() if not oracle.is_immune(nature, name)}
        values |= {name: kept(name, formula.rolled(values, fight.random)) for name, formula in sets.items()}
        person.traits = {name: values[name] for name in person.traits}
        person.take(max(values["hits_taken"], 0) - person.hits, "house rules")
        if values["action"] != "flee" or not stun:
            person.deed = values["action"]
        stun, person.bleed, person.penalty = values["stun"], values["bleed"], values["penalty"]
        must_parry, share = values["must_parry"], values["parry_share"]
        if tends:
            ward.tend(patient, {name: values[name] for name in tends})
        # Nobody else had tended his patient, so if anyone has, it is he.
        if patient in ward.tended:
            person.deed = "busy"
    if share != tactics_share(person.fighter):
        person.chosen_share = share
    add_stun(person, stun - person.rounds_of_stun)
    more = must_parry - person.rounds_of(person.must_parry)
    person.must_parry = max(person.must_parry + more * person.game.ticks_a_round, 0)
    if not person.must_parry:
        person.must_parry_penalty = 0


def tactics_share(fighter):
    return {None: oracle.exact(fighter.parry_share), "half": Fraction(1, 2), "full": 1}[fighter.parry]


def treat(patient, hits, bleed, stun):
    """Add what a healer has changed."""
    nature, hits = {"ignores": patient.fighter.ignores}, max(hits, -patient.hits)
    patient.take(hits, "house rules")
    if not oracle.is_immune(nature, "bleed"):
        patient.bleed = max(patient.bleed + bleed, 0)
    if not oracle.is_immune(nature, "stun"):
        add_stun(patient, stun)


def add_stun(person, rounds):
    """What all the rules together have added, or taken off."""
    person.stun = max(person.stun + rounds * person.game.ticks_a_round, 0)
    if rounds < 0:
        person.no_parry = min(person.no_parry, person.stun)
    if rounds > 0:
        person.prepared = 0
        person.fall_if_too_stunned()
