"""Taking turns on the clock, whose ticks are half seconds."""

from fractions import Fraction
from math import inf

from tests import oracle
from tests.plain import blow, facing
from tests.plain.arms import LOADING, after_throwing
from tests.plain.fight import CASTING, FULL_SHOT, Fight

SECONDS = {"melee": 10, "shoot": 6, "throw": 2, "cast": Fraction(15, 2)}
PREPARING_SECONDS = 9
PACE = {"snap": Fraction(3, 4), "normal": 1, "deliberate": Fraction(5, 4)}


def ticks(person, seconds):
    return oracle.nearest(2 * seconds * PACE[person.speed] * 100 / (111 + oracle.exact(person.quickness)))


def share_of_a_round(percent):
    return oracle.nearest(Fraction(20 * percent, 100))


def ticks_to_get_ready(person):
    loading = 0 if person.loaded else ticks(person, LOADING[person.in_hand.weapon][1])
    return share_of_a_round(person.busy) + loading


def ticks_to_attack(person):
    length = ticks(person, SECONDS[person.doing])
    if person.doing == "cast":
        length += person.rounds_to_prepare * ticks(person, PREPARING_SECONDS)
    if person.doing == "melee":
        length += share_of_a_round(person.guarding)
    return length


def ticks_until_it_lands(person):
    """His next attack, if he has one."""
    if person.waits or not person.doing:
        return inf
    if not person.action:
        return person.ticks_held + ticks_to_get_ready(person) + ticks_to_attack(person)
    return person.ticks_left + (person.ticks_once_ready if person.action == "get ready" else 0)


class FightOnTheClock(Fight):
    def change_weapons(self, person, arm):
        person.busy = self.drawing(person, arm)
        person.loaded, person.action = not arm.needs_loading, None

    def activity(self, person):
        return 100

    def is_still_to_come(self, attacker):
        if attacker.doing == "melee" and attacker.holds_back:
            return False
        lands, defender = ticks_until_it_lands(attacker), attacker.foe
        if self.game.ars_certo and lands > ticks_until_it_lands(defender):
            return False
        return lands <= self.ticks_left

    def take_turns(self):
        for person in self.people:
            person.waits = not person.foe
            if person.waits:
                person.action, person.busy = None, 0
            if person.action not in (person.doing, "get ready"):
                person.action = None
            if not person.action:
                person.declare()
            self.begin_action(person)
            self.allow_for_surprise(person)
        self.ticks_left = self.game.ticks_a_round
        while self.ticks_left:
            self.ticks_left -= 1
            for person in self.people:
                person.recover()
                person.ticks_left -= 1
            landing = [person for person in self.people if person.action and person.ticks_left == 0]
            for person in sorted(
                landing, key=lambda person: (person.surprised, -person.fighter.qu, self.random.random())
            ):
                if person.action and not person.gone:
                    self.finish_action(person)
                    if self.is_over():
                        return
                    self.begin_action(person)
            for person in self.people:
                self.begin_action(person)

    def allow_for_surprise(self, person):
        """The surprised land no sooner than at 10 seconds, and melee attacks on them no later."""
        if person.action and person.surprised:
            person.ticks_left = max(person.ticks_left, self.game.ticks_a_round)
        elif person.action == "melee" and person.foe.surprised:
            person.ticks_left = min(person.ticks_left, self.game.ticks_a_round)

    def begin_action(self, person):
        if person.action or person.waits or not person.doing or not person.able:
            return
        if person.loaded and not person.busy:
            person.action, person.ticks_left = person.doing, ticks_to_attack(person)
        else:
            person.action, person.ticks_left = "get ready", ticks_to_get_ready(person)
            person.ticks_once_ready = ticks_to_attack(person)

    def finish_action(self, person):
        action, person.action = person.action, None
        if action == "get ready":
            person.busy, person.loaded = 0, True
            person.action, person.ticks_left = person.doing, person.ticks_once_ready
            return
        person.declare()
        if not person.foe or person.foe.gone:
            facing.take_another(person, self.people)
        if not person.foe:
            person.loaded = action == "melee" or not person.in_hand.needs_loading
        elif action != "melee":
            self.shoot(person)
        elif not person.holds_back:
            blow.melee_turn(self, person)

    def shoot(self, person):
        blow.shot(self, person)
        person.loaded = not person.in_hand.needs_loading
        if person.doing == "cast":
            person.spells_cast += 1
        if person.doing == "throw":
            person.arms = after_throwing(person.fighter, person.arms)
        if not person.shot:
            # He draws his other weapon in what is left of these ten seconds. Anything over delays his next action.
            self.draw_after(person, FULL_SHOT if person.doing == "throw" else CASTING)
            person.busy = max(person.busy - 100, 0)
