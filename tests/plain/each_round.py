"""What house rules do as a round starts."""

from fractions import Fraction
from random import Random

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
        ward, held = patients.Ward(fight.people), {person: person.ticks_held for person in standing}
        for person, plan in choose(fight, standing, rules, ward).items():
            carry_out(person, plan)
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
        "foes_on_him": facing.foes_on(person),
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


def choose(fight, standing, rules, ward):
    """Each one's plan. A patient goes to whoever would tend him by the earliest rule, and then to the first in order."""
    dice = {person: fight.random.random() for person in standing}
    chosen, patient_of = {}, {}

    def plan(person, tended=False):
        return plan_of(fight, person, rules, ward.found[patient_of[person]] | {"tended": tended}, Random(dice[person]))

    for side in (0, 1):
        while waiting := [person for person in standing if person.side == side and person not in chosen]:
            patient_of |= {each: ward.patient_of(each) for each in waiting}
            plans = {each: plan(each) for each in waiting}
            tending = [person for person in waiting if plans[person]["tends by"]]
            if not tending:
                chosen |= plans
                break
            first = min(tending, key=lambda person: plans[person]["tends by"])
            ward.tend(patient_of[first], plans[first])
            chosen |= {person: plans[person] for person in waiting[: waiting.index(first)] if person not in tending}
            chosen[first] = plans[first]
    for person in standing:
        if person in ward.tended and not chosen[person]["tends by"]:
            chosen[person] = plan(person, tended=True)
    return chosen


def plan_of(fight, person, rules, patient, dice):
    """How the rules, taking turns, would leave him and this patient."""
    values = person.facts | around_him(fight, person) | patient | person.traits
    values |= {"action": person.deed, "parry_share": tactics_share(person.fighter), "tends by": 0}
    values |= {"hits_taken": person.hits, "stun": person.rounds_of_stun, "bleed": person.bleed}
    values |= {"penalty": person.penalty, "must_parry": person.rounds_of(person.must_parry)}
    nature, hit_points = {"ignores": person.fighter.ignores}, person.fighter.hit_points
    for place, rule in enumerate(rules, start=1):
        values |= {"roll": skill_roll(dice), "hits_lost": Fraction(values["hits_taken"], hit_points)}
        values["patient_hits_lost"] = min(Fraction(values["patient_hits_taken"], patient["its hit points"]), 1)
        tends, is_stunned = any(name in rule.each_round for name in patients.WOUNDS), values["stun"] > 0
        cannot_tend = is_stunned or values["tended"]
        if values["hits_taken"] >= hit_points or (tends and cannot_tend) or not rule.round_when.rolled(values, dice):
            continue
        sets = {name: formula for name, formula in rule.each_round.items() if not oracle.is_immune(nature, name)}
        new = {name: kept(name, formula.rolled(values, dice)) for name, formula in sets.items()}
        if is_stunned and new.get("action") == "flee":
            del new["action"]
        values |= new
        values |= {name: max(values[name], 0) for name in ("hits_taken", *patients.WOUNDS)}
        if tends and not values["tends by"]:
            values["tends by"] = place
        if values["tends by"]:
            values["action"] = "busy"
    return values


def carry_out(person, plan):
    person.traits = {name: plan[name] for name in person.traits}
    person.deed, person.bleed, person.penalty = plan["action"], plan["bleed"], plan["penalty"]
    person.take(plan["hits_taken"] - person.hits, "house rules")
    if plan["parry_share"] != tactics_share(person.fighter):
        person.chosen_share = plan["parry_share"]
    add_stun(person, plan["stun"] - person.rounds_of_stun)
    more = plan["must_parry"] - person.rounds_of(person.must_parry)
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
