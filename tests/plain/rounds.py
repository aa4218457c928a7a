"""Taking turns in rounds."""

from tests.house.oracle import initiative
from tests.plain import blow, facing
from tests.plain.arms import LOADING, after_throwing
from tests.plain.fight import CASTING, CHANGING_WEAPONS, FULL_SHOT, Fight

# Percentages of a round.
HURRIED_SHOT, LEAST_FOR_MELEE, HALF_A_ROUND = 30, 80, 50
SECOND_CHOICE = -40


class FightInRounds(Fight):
    def change_weapons(self, person, arm):
        person.prepared = 0
        person.busy = CHANGING_WEAPONS if arm.needs_drawing else 0
        if arm.needs_loading:
            person.busy += LOADING[arm.weapon][0]

    def initiative(self, person):
        rolled = self.random.randint(1, 10) + self.random.randint(1, 10) + person.quickness
        if not person.foe or not any(rule.sets["turn"] for rule in self.game.house):
            return rolled
        s = blow.scenario(person, person.in_hand, person.foe)
        return initiative(self.game.house, s | blow.live_columns(self, person, person.in_hand, person.foe), rolled)

    def take_turns(self):
        for person in self.people:
            person.declare()
        up = [person for person in self.people if not person.down]
        self.second_choices = []
        for person in sorted(up, key=lambda person: (blow.PHASES.index(person.speed), -self.initiative(person))):
            if person.able and not self.is_over():
                self.take_turn(person)
        for person, activity in self.second_choices:
            if person.able and not self.is_over():
                self.strike_another(person, activity)

    def take_turn(self, person):
        left = 100 - person.busy
        if person.busy >= HALF_A_ROUND:
            person.acted = True
        if person.doing == "melee":
            self.melee(person, left - person.guarding)
        elif person.doing == "cast":
            self.cast(person)
        elif person.doing and not person.foe.down:
            self.shoot(person, left)
        person.busy = max(person.busy - 100, 0)

    def melee(self, person, activity):
        if not person.foe or person.holds_back or activity < LEAST_FOR_MELEE:
            return
        if not person.foe.down:
            person.acted = True
            blow.melee_turn(self, person, activity)
        elif not person.fighter.parry and not person.fighter.parry_share:
            self.second_choices.append((person, activity))

    def strike_another(self, person, activity):
        if not person.foe or person.foe.down:
            facing.choose_foe(person, self.people)
        if person.foe:
            person.acted = True
            blow.melee_turn(self, person, activity, SECOND_CHOICE)

    def shoot(self, person, left):
        hurries = person.fighter.hurry and person.doing == "shoot"
        if left < (HURRIED_SHOT if hurries else FULL_SHOT):
            return
        activity = min(left, FULL_SHOT)
        person.acted = True
        blow.strike(self, person, person.in_hand, activity, 0)
        if person.doing == "throw":
            person.arms = after_throwing(person.fighter, person.arms)
            self.draw_after(person, activity)
        else:
            person.busy += activity + LOADING[person.in_hand.weapon][0]

    def cast(self, person):
        if person.prepared < person.rounds_to_prepare:
            person.acted = True
            person.prepared += 1
        elif not person.foe.down:
            person.acted = True
            person.prepared = 0
            person.spells_cast += 1
            blow.strike(self, person, person.in_hand, 100, 0)
            if not person.shot:
                self.draw_after(person, CASTING)

    def end_round(self):
        super().end_round()
        for person in self.people:
            if not person.acted:
                person.follow_up = None
            person.recover()
            for setback in person.next_round:
                person.suffer(setback)
            person.next_round, person.acted = [], False
