"""What begins and ends each round, and the fight. rounds.py and clock.py add the turns in between."""

from tests import oracle
from tests.plain import each_round, facing

MOVE, BACK_LINE_FEET, TENDED_AFTER, LONGEST_SHOT = 100, 20, 6, 75
# Percentages of a round.
CHANGING_WEAPONS, DROP_AND_DRAW, CASTING, FULL_SHOT = 50, 20, 75, 60


class Fight:
    """After `play`, `result` is 1, 0 or -1 for the first side, and each person says what became of him."""

    def __init__(self, game, people, random, distance=0, surprised=None):
        self.game, self.random, self.gap = game, random, distance
        self.surprised_side = {None: None, "party": 0, "foes": 1}[surprised]
        self.people = random.sample(people, len(people))
        self.rounds, self.result, self.left_standing = 0, None, None
        self.closing, self.in_melee, self.shooting, self.spent_the_round = [], [], [], []

    def take_turns(self):
        raise NotImplementedError

    def change_weapons(self, person, arm):
        raise NotImplementedError

    def activity(self, person):
        """The percentage of a round that he has for his attack."""
        raise NotImplementedError

    def is_still_to_come(self, attacker):
        """Whether his foe would keep a guard for his attack."""
        raise NotImplementedError

    def drawing(self, person, arm):
        """The percentage of a round that it takes him to change to this weapon."""
        if not arm.needs_drawing or (person.in_hand is person.arms.shot and person.in_hand.is_innate):
            return 0
        return DROP_AND_DRAW if person.engaged and person.in_hand.kind == "missile" else CHANGING_WEAPONS

    def play(self, limit):
        self.first_gap = self.gap
        for person in self.people:
            person.check_hits()
        self.fought = {person for person in self.people if not person.down}
        facing.form_lines(self.people)
        while not self.is_over() and self.rounds < limit:
            self.rounds += 1
            facing.look_back(self.people)
            for person in self.people:
                person.get_up_if_healed()
                person.deed, person.chosen_share = "fight", None
                person.surprised = self.rounds == 1 and person.side == self.surprised_side
            self.fought |= {person for person in self.people if not person.down}
            facing.find_shelter(self.people)
            self.measure_from_the_foremost()
            if not self.gap:
                facing.shelter_stragglers(self.people)
            facing.find_who_is_far_behind(self.people)
            each_round.play(self)
            if not self.is_over():
                self.begin_round()
                self.take_turns()
            self.end_round()
        if self.result is None:
            self.result, self.left_standing = 0, [0, 1]
        self.tend_the_wounded()
        return self

    def is_over(self):
        """The result is settled at the first moment at which a side has nobody standing."""
        if self.result is None:
            sides = [side for side in (0, 1) if facing.standing(self.people, side)]
            if len(sides) < 2:
                self.result, self.left_standing = (0 in sides) - (1 in sides), sides
        return self.result is not None

    def measure_from_the_foremost(self):
        for side in (0, 1):
            lost = min(person.rounds_behind for person in facing.standing(self.people, side))
            for person in self.people:
                if person.side == side:
                    person.rounds_behind = max(person.rounds_behind - lost, 0)
            self.gap = self.gap_from(lost)

    def gap_from(self, rounds_behind):
        if not rounds_behind:
            return self.gap
        # Sides that have met may have used only a part of their last move.
        gap = self.gap or -(-self.first_gap % MOVE)
        return min(gap + rounds_behind * MOVE, self.first_gap)

    def begin_round(self):
        up = [person for person in self.people if not person.gone]
        for person in up:
            if person.surprised and person.fights and self.random.random() < self.game.surprised_lose_round:
                person.deed = "hesitate"
            if not person.fights:
                self.stand_aside(person)
        facing.let_go(self.people)
        for person in up:
            person.engaged, person.feet = False, self.gap_from(person.rounds_behind) or BACK_LINE_FEET
            person.shield_meets = person.parry_meets = None
        if self.gap:
            self.closing = self.who_closes(up)
        else:
            self.closing = []
            self.join_melee([person for person in up if person.fights and not person.sheltered])
        about_to_meet = 0 < self.gap <= self.feet_closed()
        for person in up:
            if person.fights:
                self.take_up_weapon(person, about_to_meet)
        shooters = [person for person in up if person.doing not in (None, "melee")]
        facing.face_attackers([person for person in shooters if person.fighter.target == "nearest"])
        facing.choose_foes(shooters, self.people)
        for person in up:
            facing.place_attackers(person)
        self.in_melee = [person for person in up if facing.is_in_melee(person)]
        self.shooting = [person for person in up if person.doing == "shoot"]

    def stand_aside(self, person):
        """He is busy or flees, with whatever he has in his hand. In the first round that is the right weapon."""
        facing.drop_foe(person)
        person.doing, person.prepared = None, 0
        if not person.in_hand:
            in_melee = self.is_to_be_engaged(person) and not person.casts_in_melee
            person.in_hand = person.arms.melee if in_melee else person.shot or person.arms.thrown or person.arms.melee

    def range_penalty(self, person):
        """That of his bow or spell, or None if he has nothing in range to shoot."""
        if not person.shot:
            return None
        modifier = oracle.range_modifier(oracle.WEAPONS[person.shot.weapon], person.feet, self.game.layers)
        return None if modifier is None else -modifier

    def has_a_shot(self, person):
        return person.casts_in_melee if person.engaged else self.range_penalty(person) is not None

    def could_shoot(self, person):
        thrown = person.arms.thrown
        return self.has_a_shot(person) or (thrown is not None and person.feet <= thrown.furthest_throw)

    def who_closes(self, up):
        shooters = [person for person in up if self.has_a_shot(person) and not person.shot.is_breath]
        sides_shooting = {person.side for person in shooters}
        up = [person for person in up if person.fights]
        too_far = [person for person in up if person not in shooters or self.range_penalty(person) > LONGEST_SHOT]
        return [person for person in too_far if not person.sheltered and sides_shooting != {person.side}]

    def is_to_be_engaged(self, person):
        """As far as is known before foes are chosen."""
        if self.gap or person.sheltered:
            return False
        thrown = person.arms.thrown
        throws = thrown is not None and thrown.furthest_throw >= BACK_LINE_FEET
        person.feet = BACK_LINE_FEET
        shoots = throws or self.range_penalty(person) is not None
        return person.was_in_melee or not (person.line == "back" and shoots)

    def join_melee(self, exposed):
        """Who is engaged, and whom he attacks in melee. A shooter may stay free."""
        as_he_was = {person: (person.doing, person.foe) for person in exposed}
        hang_back = [
            person
            for person in exposed
            if person.line == "back" and self.could_shoot(person) and not person.was_in_melee
        ]
        self.engage([person for person in exposed if person not in hang_back])
        self.engage([person for person in hang_back if facing.attackers(person)])
        for person in exposed:
            if person.doing == "melee" and not facing.is_in_melee(person):
                person.engaged = False
                if not self.could_shoot(person) or (person.held_all_round and person.line == "front"):
                    person.engaged = True
                elif as_he_was[person][0] != "melee":
                    person.doing, person.foe = as_he_was[person]

    def engage(self, people):
        for person in people:
            person.engaged = True
            if not person.casts_in_melee and person.doing != "melee":
                facing.drop_foe(person)
                person.doing = "melee"
        facing.choose_foes([person for person in people if person.doing == "melee"], self.people)

    def take_up_weapon(self, person, about_to_meet):
        if self.has_a_shot(person):
            arm, doing = person.shot, "cast" if person.shot.is_spell else "shoot"
            person.feet = 0 if person.engaged else person.feet
        elif person.engaged:
            arm, doing = person.arms.melee, "melee"
        elif thrown := person.arms.thrown:
            arm, doing = thrown, "throw" if about_to_meet or self.could_shoot(person) else None
            person.feet = min(person.feet, thrown.furthest_throw)
        else:
            arm, doing = person.shot or person.arms.melee, None
        if person.in_hand not in (None, arm):
            self.change_weapons(person, arm)
        if doing != person.doing:
            facing.drop_foe(person)
        person.in_hand, person.doing = arm, doing

    def feet_closed(self):
        return MOVE * len({person.side for person in self.closing if person.can_advance})

    def draw_after(self, person, activity):
        """He has made his throw or cast his last spell, and starts on his other weapon in the same round."""
        facing.drop_foe(person)
        person.in_hand, person.doing = person.arms.melee, None
        self.change_weapons(person, person.in_hand)
        person.busy += activity

    def end_round(self):
        self.is_over()
        for person in self.people:
            if not person.fled:
                person.lose_blood()
            person.bleed, person.new_bleed = person.bleed + person.new_bleed, 0
        if not self.is_over():
            for person in self.people:
                person.fled = person.fled or (person.deed == "flee" and not person.down)
        self.gap = max(self.gap - self.feet_closed(), 0)
        moving = {person.side for person in self.closing if person.can_advance}
        for person in self.people:
            can_move = person.can_advance and person.fights
            if person.side in moving and not can_move:
                person.rounds_behind += 1
            elif person.side not in moving and can_move and person.rounds_behind:
                person.rounds_behind -= 1
        for person in self.in_melee:
            person.rounds_in_melee += 1
        for person in self.shooting:
            person.rounds_shooting += 1

    def tend_the_wounded(self):
        tended = set(self.left_standing)
        for person in self.fought:
            if person.side in self.left_standing and person.pull(person.arms.melee):
                tended.add(1 - person.side)
        for person in self.people:
            if person.side in tended or person.fled:
                for _ in range(TENDED_AFTER):
                    person.lose_blood()
            else:
                while person.bleed and not person.dead:
                    person.lose_blood()
