"""Taking turns on the clock, whose ticks are half seconds."""

from fractions import Fraction

from tests import oracle
from tests.plain import blow, facing
from tests.plain.arms import LOADING, after_throwing
from tests.plain.fight import Fight

SECONDS = {"melee": 10, "shoot": 6, "throw": 2, "cast": Fraction(15, 2)}
PREPARING_SECONDS, DRAWING_TICKS = 9, 10
PACE = {"snap": Fraction(3, 4), "normal": 1, "deliberate": Fraction(5, 4)}


def ticks(person, seconds):
    return oracle.nearest(2 * seconds * PACE[person.speed] * 100 / (111 + oracle.exact(person.quickness)))


class FightOnTheClock(Fight):
    def change_weapons(self, person, arm):
        person.drawing, person.loaded, person.action = arm.needs_drawing, not arm.needs_loading, None

    def take_turns(self):
        for person in self.people:
            if not person.action:
                person.declare()
            self.begin_action(person)
        for _ in range(self.game.ticks_a_round):
            for person in self.people:
                person.recover()
                person.ticks_left -= 1
            landing = [person for person in self.people if person.action and person.ticks_left == 0]
            for person in sorted(landing, key=lambda person: (-person.fighter.qu, self.random.random())):
                if person.action and not person.down:
                    self.finish_action(person)
                    if self.is_over():
                        return
            for person in self.people:
                self.begin_action(person)

    def begin_action(self, person):
        if person.action or not person.doing or not person.able:
            return
        if person.doing == "shoot" and not person.loaded:
            person.action, seconds = "load", LOADING[person.in_hand.weapon][1]
        else:
            person.action, seconds = person.doing, SECONDS[person.doing]
        person.ticks_left = ticks(person, seconds)
        if person.action == "cast":
            person.ticks_left += person.rounds_to_prepare * ticks(person, PREPARING_SECONDS)
        if person.action == "melee":
            person.ticks_left += person.guarding * self.game.ticks_a_round // 100
        if person.drawing:
            person.ticks_left += DRAWING_TICKS

    def finish_action(self, person):
        action, person.action, person.drawing = person.action, None, False
        if action == "load":
            person.loaded = True
            return
        person.declare()
        if not person.foe or person.foe.down:
            facing.choose_foe(person, self.people)
        if action == "melee":
            if person.foe and not person.holds_back:
                blow.melee_turn(self, person)
            return
        blow.strike(self, person, person.in_hand, 100, 0)
        person.loaded = not person.in_hand.needs_loading
        if action == "cast":
            person.spells_cast += 1
        if action == "throw":
            person.arms = after_throwing(person.fighter, person.arms)
        if not person.shot:
            person.doing = None  # He takes up his other weapon when the next ten seconds begin.
