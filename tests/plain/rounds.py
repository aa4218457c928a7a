"""Taking turns in rounds."""

from collections import Counter, defaultdict

from tests.plain import blow, bonuses, facing, guard
from tests.plain.arms import LOADING, after_throwing
from tests.plain.fight import CASTING, FULL_SHOT, Fight

# Percentages of a round.
HURRIED_SHOT, HALF_A_ROUND = 30, 50
LEAST_FOR_MELEE = {"full": 60, "pressing": 80, "react": 80}


class FightInRounds(Fight):
    def change_weapons(self, person, arm):
        person.prepared = 0
        person.busy = self.drawing(person, arm)
        if arm.needs_loading:
            person.busy += LOADING[arm.weapon][0]

    def initiative(self, person, changes):
        rolled = self.random.randint(1, 10) + self.random.randint(1, 10) + person.quickness
        if not person.foe or not any(rule.last == "turn" for rule in self.game.house):
            return rolled
        s = bonuses.scenario(person, person.in_hand, person.foe)
        return bonuses.attack_on(self, person, person.in_hand, person.foe, s).initiative(rolled, self.random, changes)

    def by_initiative(self):
        """Those who stand, the quickest first. All read the traits as they were before any of them rolled."""
        changes = defaultdict(Counter)
        standing = [person for person in self.people if not person.gone]
        standing.sort(key=lambda person: self.initiative(person, changes[person]), reverse=True)
        for person in standing:
            bonuses.change_traits(person, person.foe, changes[person])
        return standing

    def activity(self, person):
        if person.doing == "melee":
            return 100 - person.busy - person.guarding
        return 100 if person.doing == "cast" else min(100 - person.busy, FULL_SHOT)

    def is_ready(self, person):
        """Whether he has an attack to make in this round, if he is able to."""
        if person.doing == "melee":
            return not person.holds_back and self.activity(person) >= LEAST_FOR_MELEE[person.attack_type]
        if person.doing == "cast":
            return person.prepared >= person.rounds_to_prepare
        hurries = person.fighter.hurry and person.doing == "shoot"
        return self.activity(person) >= (HURRIED_SHOT if hurries else FULL_SHOT)

    def is_still_to_come(self, attacker):
        return attacker.able and not attacker.had_his_turn and self.is_ready(attacker)

    def take_turns(self):
        for person in self.people:
            person.declare()
            person.acted = person.deed == "busy" and not person.gone and not person.held_all_round
        by_initiative = self.by_initiative()
        self.lost_their_foes, self.spent_the_round = [], []
        self.play_the_phases([person for person in by_initiative if not person.surprised])
        self.play_the_phases([person for person in by_initiative if person.surprised])

    def play_the_phases(self, by_initiative):
        for phase in guard.PHASES:
            for person in by_initiative:
                if person.speed == phase:
                    if person.able and not self.is_over():
                        self.take_turn(person)
                    person.had_his_turn = True
                if phase == "deliberate" and person in self.lost_their_foes and person.able and not self.is_over():
                    self.make_a_second_choice(person)

    def take_turn(self, person):
        self.spent_the_round.append(person)
        if person.busy >= HALF_A_ROUND:
            person.acted = True
        if person.doing == "cast" and not self.is_ready(person):
            person.acted = True
            person.prepared += 1
        elif not person.foe or not self.is_ready(person):
            return
        elif person.doing == "melee":
            self.melee(person)
        elif not person.foe.gone:
            self.shoot(person)

    def melee(self, person):
        if person.foe.gone and person.attack_type != "react":
            self.lost_their_foes.append(person)
            return
        if person.foe.gone:
            facing.take_another(person, self.people)
        if person.foe:
            person.acted = True
            blow.melee_turn(self, person)

    def make_a_second_choice(self, person):
        if person.parry_meets:
            return
        facing.take_another(person, self.people)
        if person.foe:
            person.acted = person.second_choice = True
            blow.melee_turn(self, person)

    def shoot(self, person):
        activity, person.acted = self.activity(person), True
        blow.shot(self, person)
        if person.doing == "shoot":
            person.busy += activity + LOADING[person.in_hand.weapon][0]
        elif person.doing == "throw":
            person.arms = after_throwing(person.fighter, person.arms)
            self.draw_after(person, activity)
        else:
            person.prepared = 0
            person.spells_cast += 1
            if not person.shot:
                self.draw_after(person, CASTING)

    def end_round(self):
        super().end_round()
        for person in self.spent_the_round:
            person.busy = max(person.busy - 100, 0)
        for person in self.people:
            if not (person.acted and person.fights):
                person.follow_up = None
            person.recover()
            for setback in person.next_round:
                person.suffer(setback)
            person.next_round = []
            person.acted = person.had_his_turn = person.second_choice = False
