"""Whom a fighter tends, and what comes of it."""

from fractions import Fraction
from math import ceil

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

    def patient_of(self, side):
        def nearness_to_death(person):
            needs_help_now = person.hits > 0 and (person.bleed > 0 or not person.out)
            return -rounds_left(person), needs_help_now, Fraction(person.hits, person.fighter.hit_points)

        waiting = [person for person in self.found if person.side == side and person not in self.tended]
        return max(waiting, key=nearness_to_death)

    def tend(self, patient, wounds):
        self.tended[patient] = wounds

    def changes(self, patient):
        """To his hits, his bleeding and his stun."""
        return [self.tended[patient][name] - self.found[patient][name] for name in WOUNDS]
