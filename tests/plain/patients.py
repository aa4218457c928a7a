"""Whom a fighter tends, and what comes of it."""

from fractions import Fraction
from math import ceil

from tests.plain import facing

NEVER = 1_000_000
# What a rule can set of a patient.
WOUNDS = ("patient_hits_taken", "patient_bleed", "patient_stun")


def rounds_left(person):
    """Until his bleeding takes him past his hit points and his Constitution."""
    if not person.bleed:
        return NEVER
    return ceil(Fraction(person.hits_left + person.fighter.constitution + 1, person.bleed))


def as_a_patient(person):
    """What a rule reads of him."""
    return {
        "patient_hits_taken": person.hits,
        "patient_bleed": person.bleed,
        "patient_stun": person.rounds_of_stun,
        "its hit points": person.fighter.hit_points,
        "patient_down": person.down,
        "patient_out": person.out,
        "patient_rounds_left": rounds_left(person),
    }


class Ward:
    """Everyone who could be a patient, as the round found him, and what has been done for him since."""

    def __init__(self, people):
        self.found = {person: as_a_patient(person) for person in people if not person.dead and not person.fled}
        self.tended = {}

    def patient_of(self, healer):
        if not healer.game.tends_in_danger and (facing.foes_on(healer) or healer.bleed >= healer.hits_left):
            return healer

        def nearness_to_death(person):
            is_worth_healing = person.hits > 0 and (person.bleed > 0 or not person.out)
            lost = Fraction(person.hits, person.fighter.hit_points)
            cannot_wait = person.bleed > person.game.slight_bleeding or rounds_left(person) <= 10
            cannot_wait = cannot_wait or (2 * lost >= 1 and not person.out)
            return cannot_wait, -rounds_left(person), is_worth_healing, lost

        waiting = [person for person in self.found if person.side == healer.side and person not in self.tended]
        return max(waiting, key=nearness_to_death)

    def tend(self, patient, wounds):
        self.tended.setdefault(patient, []).append(wounds)

    def changes(self, patient):
        """To his hits, his bleeding and his stun."""
        return [sum(each[name] - self.found[patient][name] for each in self.tended[patient]) for name in WOUNDS]
