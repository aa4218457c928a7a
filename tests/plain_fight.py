"""One fight at a time, with the oracle's rules and Python's dice. It takes only table data from the package."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from rmlab.tables.cells import TYPES
from rmlab.tables.criticals import EFFECTS
from tests import oracle
from tests.house.oracle import Attack, initiative, read_rules

ATTACKS = {"backhand": "snap", "forehand": "normal", "overhand": "deliberate"}
PHASES = ["snap", "normal", "deliberate"]
BOW = {"reload": 70, "load seconds": 7}


@dataclass(eq=False)
class Person:
    f: object
    side: int
    hits: int = 0
    penalty: int = 0
    bleed: int = 0
    new_bleed: int = 0
    stun: float = 0
    no_parry: float = 0
    must_parry: float = 0
    armor_lost: int = 0
    down: bool = False
    dead: bool = False
    acted: bool = False
    loading: int = 0
    parries: int = 0
    blocks: int = 0
    facing: object = None
    doing: str | None = None
    wait: float = 0

    def __post_init__(self):
        self.hits, self.later = self.f.hits_taken, []
        self.down = self.hits >= self.f.hit_points

    @property
    def handicap(self):
        return self.penalty + 10 * sum(4 * self.hits > quarter * self.f.hit_points for quarter in (1, 2, 3))

    @property
    def able(self):
        return not (self.down or self.stun or self.must_parry)

    def take(self, hits):
        self.hits += hits
        self.down |= self.hits >= self.f.hit_points
        self.dead |= self.hits > self.f.hit_points + self.f.constitution

    def suffer(self, effects):
        self.stun += effects["stun"]
        self.no_parry += effects["no_parry"]
        self.must_parry = max(self.must_parry, 0) + effects["must_parry"]
        self.penalty += effects["penalty"]

    def recover(self, rounds):
        self.stun, self.no_parry, self.must_parry = (
            max(round(left - rounds, 6), 0) for left in (self.stun, self.no_parry, self.must_parry)
        )


class Fight:
    def __init__(self, side, foes, rules, layers, rng, distance=0, columns=None, house=None):
        self.people = [Person(f, 0) for f in side] + [Person(f, 1) for f in foes]
        self.rules, self.layers, self.rng, self.gap = rules, layers, rng, distance
        self.ars, self.clock = "ars-certo" in layers, rules["clock.enabled"]
        self.columns = {} if columns is None else columns
        self.house, self.rounds = read_rules(house or {}), 0

    def up(self, side):
        return [person for person in self.people if person.side == side and not person.down]

    def play(self, limit):
        """(1, 0 or -1; rounds; whether anyone died)"""
        while self.up(0) and self.up(1) and self.rounds < limit:
            self.rounds += 1
            closing = [person for person in self.people if not self.shoots(person)]
            self.ten_seconds() if self.clock else self.round()
            for person in self.people if self.up(0) and self.up(1) else ():
                person.take(0 if person.down else person.bleed)
            self.gap = max(self.gap - 100 * len({person.side for person in closing if person.able}), 0)
            for person in self.people:
                person.bleed, person.new_bleed = person.bleed + person.new_bleed, 0
                person.recover(0 if self.clock else 1)
                for effects in person.later:
                    person.suffer(effects)
                person.later, person.acted = [], False
        return bool(self.up(0)) - bool(self.up(1)), self.rounds, any(person.dead for person in self.people)

    def pair_off(self):
        for side in (0, 1):
            for place, person in enumerate(self.up(side)):
                person.facing = self.up(1 - side)[place % len(self.up(1 - side))]

    def declare(self, person):
        person.parries, person.blocks = person.f.parries * bool(person.f.parry), person.f.blocks

    def shoots(self, person):
        reaches = oracle.range_modifier(oracle.WEAPONS["long bow"], self.gap, self.layers) is not None
        return self.holds_bow(person) and reaches

    def holds_bow(self, person):
        return "long bow" in (person.f.weapon, person.f.sidearm) and self.gap > 0

    def holds_back(self, person):
        return self.ars and person.f.parry == "full"

    def guarding(self, f):
        return self.ars * (5 * f.blocks * bool(f.shield) + {None: 0, "half": 15, "full": 30}[f.parry] * f.parries)

    def initiative(self, person):
        rolled = self.rng.randint(1, 10) + self.rng.randint(1, 10) + person.f.qu
        if person.down or not any(rule.sets["turn"] for rule in self.house):
            return rolled
        s = self.scenario(person, person.facing) | self.live_columns(person, person.facing)
        self.declare(person.facing)  # Nothing is spent on an attack that is yet to come.
        return initiative(self.house, s, rolled)

    def live_columns(self, person, foe):
        """What formulas read of the fight so far. The scenario has the attacker's wounds in its `ob`, and they do not."""
        return {
            "round": self.rounds,
            "ob": person.f.ob,
            "own_hits_lost": Fraction(person.hits, person.f.hit_points),
            "own_penalty": person.penalty,
            "hit_points": foe.f.hit_points,
            "armor_wear": min(Fraction(foe.armor_lost, 50 * foe.f.at), 1),
        }

    def round(self):
        self.pair_off()
        for person in self.people:
            self.declare(person)

        def turn(person):
            return (
                PHASES.index(ATTACKS[person.f.attack]),
                -self.initiative(person),
                self.rng.random(),
            )

        for person in sorted(self.people, key=turn):
            if not person.able:
                continue
            if self.shoots(person):
                fires = person.loading <= 40 and not person.facing.down
                person.loading = max(person.loading - 100 + fires * (60 + BOW["reload"]), 0)
            else:
                fires = self.gap == 0 and not self.holds_back(person) and not person.facing.down
            if fires:
                person.acted = True
                self.attack(person, person.facing)

    def seconds(self, person, base):
        pace = {"snap": 0.75, "normal": 1, "deliberate": 1.25}[ATTACKS[person.f.attack]]
        return floor(2 * base * pace * 100 / (111 + person.f.qu) + 0.5) / 2

    def attack_time(self, person):
        return (
            self.seconds(person, 6) if self.shoots(person) else self.seconds(person, 10) + self.guarding(person.f) / 10
        )

    def ten_seconds(self):
        for person in self.people:
            doing = "shot" if self.shoots(person) else None if self.gap else "swing"
            if doing != person.doing or not doing or not person.able:
                self.declare(person)
            if doing != person.doing:
                person.doing, person.wait = doing, 10 * max(person.stun, person.must_parry) + self.attack_time(person)
        for _ in range(20):
            for person in self.people:
                person.recover(0.05)
                person.wait = round(person.wait - 0.5, 6)
            for person in sorted(self.people, key=lambda person: (-person.f.qu, self.rng.random())):
                if person.doing and person.wait <= 0 and not person.down and self.up(1 - person.side):
                    self.pair_off()
                    foe, held = person.facing, max(person.facing.stun, person.facing.must_parry)
                    if self.shoots(person) or not self.holds_back(person):
                        self.attack(person, foe)
                    if max(foe.stun, foe.must_parry) > held:
                        foe.wait = 10 * max(foe.stun, foe.must_parry) + self.attack_time(foe)
                    person.wait = (
                        10 * person.must_parry
                        + self.attack_time(person)
                        + self.shoots(person) * self.seconds(person, BOW["load seconds"])
                    )
                    self.declare(person)

    def own_attack(self, person, shot=False):
        f = person.f
        drawn = f.sidearm and (f.sidearm == "long bow") == shot
        weapon, ranks, category = (f.sidearm, f.sidearm_ranks, None) if drawn else (f.weapon, f.ranks, f.category_ranks)
        s = {
            "weapon": weapon,
            "ranks": ranks,
            "category_ranks": category,
            "ob": f.ob - person.handicap,
            "attacker_st": f.st,
            "attacker_ag": f.ag,
        }
        if weapon == "long bow" and not shot:
            return s | {"weapon": "martial arts strikes", "ranks": 0, "category_ranks": 0, "degree": 1}
        return s | {"size": f.size, "degree": f.degree, "best_degree": f.best_degree}

    def scenario(self, person, foe):
        f, shot = person.f, self.shoots(person)
        s = self.own_attack(person, shot)
        s["parry_weapon"] = self.own_attack(foe)["weapon"]
        share, foes_share = (
            min(oracle.exact(each.f.parry_share), Fraction(1, 2) if oracle.is_clumsy(own, other) else 1)
            for each, own, other in ((person, s["weapon"], s["parry_weapon"]), (foe, s["parry_weapon"], s["weapon"]))
        )
        if shot:
            s |= {"distance": self.gap, "attacker_at": f.at}
        else:
            s |= {
                "own_parry_points": floor(max(oracle.offense(s, self.layers), 0) * share),
                "own_parry": f.parry,
            }
            s |= {"activity": 100 if self.clock else 100 - self.guarding(f)}
        s |= {
            name: getattr(foe.f, name)
            for name in (
                "at",
                "db",
                "qu",
                "ag",
                "intuition",
                "dodge_ranks",
                "parry_ranks",
                "shield_ranks",
                "magic_armor",
                "creature",
            )
        }
        s |= {
            "speed": ATTACKS[f.attack],
            "target_state": "stunned" if foe.stun else None,
            "armor_wear": min(foe.armor_lost / (50 * foe.f.at), 1),
        }
        faced, ob = foe.facing is person, max(oracle.offense(self.own_attack(foe), self.layers), 0)
        if not self.holds_bow(foe) and (foe.blocks > 0 if self.ars else faced):
            s["shield"], foe.blocks = foe.f.shield, foe.blocks - 1
        if shot or foe.no_parry:
            return s
        if foe.stun or foe.must_parry:
            return s | {"parry_points": floor(ob) * faced, "parry_ob": floor(ob)}
        if self.ars and foe.f.parry:
            if foe.parries > 0 and PHASES.index(foe.f.parry_speed) <= PHASES.index(s["speed"]):
                foe.parries -= 1
                s |= {"parry": foe.f.parry, "parry_speed": foe.f.parry_speed, "parry_ob": ob}
        elif faced:
            s |= {
                "parry": foe.f.parry,
                "parry_points": floor(ob * foes_share),
                "parry_ob": floor(ob) if foes_share == 1 else ob,
            }
        return s

    def column(self, weapon, at):
        if (weapon, at) not in self.columns:
            self.columns[weapon, at] = oracle.Column(
                {total: self.rules.arsenal.table(weapon).cell(at, total) for total in range(1, 151)}
            )
        return self.columns[weapon, at]

    def attack(self, person, foe):
        s = self.scenario(person, foe)
        attack = Attack(s, self.column(s["weapon"], s["at"]), self.layers, self.house, self.live_columns(person, foe))
        dice = [attack.first_die([self.rng.randint(1, sides) for sides in attack.die.dice])]
        if dice[0] <= attack.fumble:
            self.befall(person, dict.fromkeys(EFFECTS, 0) | {"must_parry": 1})
            return
        while dice[-1] >= 96:
            dice.append(self.rng.randint(1, 100))
        total, cells = attack.read(dice[0], sum(dice[1:]))
        lucky = tuple(rule for rule, chance in attack.chances().items() if self.rng.random() < chance)
        hits, criticals = attack.damage(total, cells, lucky)
        _, (absorbed, chance) = attack.endings(cells, hits, criticals)
        if self.rng.random() < chance:
            foe.armor_lost += absorbed[4]
            return
        foe.take(hits)
        for of_cell in criticals:
            shared = self.rng.randint(1, 100)
            for critical in of_cell:
                self.critical(person, foe, critical, shared if s["weapon"] == "bite" else self.rng.randint(1, 100))

    def critical(self, person, foe, critical, die):
        table, step = self.rules.tables.critical(TYPES[critical.name[1]]), "ABCDE".index(critical.name[0])
        roll = critical.roll(die)
        f = person.f
        pull = f.pull * ("aernth" in self.layers) * (f.ranks or 0) * (2 if f.monk and f.best_degree == 4 else 1)
        roll = next((r for r in range(roll, max(roll - pull, 1) - 1, -1) if not table.chance[step, r - 1, -1]), roll)
        luck = {name: self.rng.random() for name in EFFECTS}
        luck["no_parry"] = luck["stun"]
        effects = {
            name: int(table.size[step, roll - 1, i]) * bool(luck[name] < table.chance[step, roll - 1, i])
            for i, name in enumerate(EFFECTS)
        }
        effects["extra_hits"] = effects.pop("hits")
        effects = critical.effects(die, effects)
        foe.take(effects["extra_hits"])
        foe.new_bleed += effects["bleed"]
        self.befall(foe, effects)
        pool = foe.stun + sum(later["stun"] for later in foe.later)
        foe.down |= bool(effects["out"]) or pool > 10 + 2 * foe.f.co
        foe.dead |= bool(effects["death"])

    def befall(self, person, effects):
        person.later.append(effects) if person.acted else person.suffer(effects)
