"""Every legal build of a small character, found and duelled the slow way. It takes nothing from rmlab.character.

The costs and bonuses are typed in from the rules.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

import rmlab as rm
from rmlab.fight.arena import Arena
from rmlab.fighters.legality import tactic_problems

# A weapon's cheapest cost and bonus, Body Development's, Two-Weapon's, and that of martial arts.
PROFESSIONS = {
    "fighter": {"weapon": ((1, 5), 20), "body": ((2, 5), 10), "two": ((3, 9), 10), "martial": ((3, 5), 0)},
    "rogue": {"weapon": ((2, 5), 15), "body": ((3, 9), 5), "two": ((4, 10), 5), "martial": ((3, 7), 0)},
    "thief": {"weapon": ((2, 7), 10), "body": ((5, 12), 5), "two": ((4, 12), 0)},
    "warrior monk": {"weapon": ((4,), 0), "body": ((4, 10), 10), "two": ((4, 9), 0), "martial": ((1, 3), 15)},
    "monk": {"weapon": ((5,), 5), "body": ((6, 14), 5), "two": ((5, 12), 0), "martial": ((2, 5), 10)},
}
# Under Aernth: the levels that a degree is held before the next opens, and the highest degree.
DEGREES = {"fighter": (2, 3), "rogue": (2, 3), "warrior monk": (1, 4), "monk": (1, 4)}
NUMERALS = ["degree I", "degree II", "degree III", "degree IV"]
SPECIALS_NEED = ["backhand", "forehand", "overhand", "deflect", "parry", "block"]
PARRIES = {"snap": "deflect", "normal": "parry", "deliberate": "block"}


@dataclass
class Case:
    profession: str
    level: int
    points: int
    layers: tuple = ()
    gear: dict = field(default_factory=dict)
    tuning: dict = field(default_factory=dict)

    @property
    def rules(self):
        return rm.Rules.load(*self.layers).tune(self.tuning)

    @property
    def is_martial(self):
        return "martial" in self.gear["weapon"]

    def build(self, **more):
        return rm.build(self.profession, self.level, self.points, self.rules, **self.gear | more)

    @property
    def costs(self):
        """An off hand is taken to be in the main weapon's category."""
        own = PROFESSIONS[self.profession]
        if self.is_martial:
            costs = dict.fromkeys([*NUMERALS, "weapon category"], own["martial"][0])
        else:
            costs = dict.fromkeys(["weapon skill", "weapon category"], own["weapon"][0])
        if "off_hand" in self.gear:
            costs |= {"off-hand skill": own["weapon"][0], "two-weapon": own["two"][0]}
        costs["body development"] = own["body"][0]
        if "ars-certo" in self.layers:
            costs |= dict.fromkeys(["dodge", "parry", *(["shield"] if "shield" in self.gear else [])], (3, 8))
        return costs

    def problem(self, levels):
        """The first level that breaks a limit, in a list of what each buys; None if none does."""
        held, first_held = dict.fromkeys(self.costs, 0), {}
        for level, bought in enumerate(levels, start=1):
            if any(ranks > len(self.costs[skill]) for skill, ranks in bought.items()):
                return level
            if sum(sum(self.costs[skill][:ranks]) for skill, ranks in bought.items()) > self.points:
                return level
            for skill, ranks in bought.items():
                held[skill] += ranks
                if ranks:
                    first_held.setdefault(skill, level)
            if "two-weapon" in held and held["two-weapon"] > min(held["weapon skill"], held["off-hand skill"]):
                return level
            if self.is_martial and "aernth" in self.layers:
                wait, highest = DEGREES[self.profession]
                for degree in (2, 3, 4):
                    opens = first_held.get(NUMERALS[degree - 2], np.inf) + wait
                    if bought.get(NUMERALS[degree - 1]) and (degree > highest or level < opens):
                        return level
        return None

    def every_total(self):
        """The ranks at the end of each legal build, each with one way to buy them."""
        buys = [
            dict(zip(self.costs, ranks, strict=True))
            for ranks in product(*(range(len(cost) + 1) for cost in self.costs.values()))
            if sum(sum(cost[:count]) for cost, count in zip(self.costs.values(), ranks, strict=True)) <= self.points
        ]
        plans = [[]]
        for _ in range(self.level):
            legal = ([*plan, bought] for plan in plans for bought in buys if self.problem([*plan, bought]) is None)
            # Two plans have the same future if they have the same ranks, and have held each degree for as long.
            plans = list({(totals_of(plan), self._first_levels(plan)): plan for plan in legal}.values())
        return {totals_of(plan): plan for plan in plans}

    def _first_levels(self, plan):
        return tuple(next((at for at, bought in enumerate(plan) if bought.get(name)), None) for name in NUMERALS)

    def fighters(self, totals, tactics):
        """With these ranks, in each degree and with each tactic that they allow."""
        ranks, own, rules = dict(zip(self.costs, totals, strict=True)), PROFESSIONS[self.profession], self.rules
        body = ranks["body development"]
        assert body <= 10
        assert ranks["weapon category"] <= 20
        fields = self.gear | {
            "hit_points": 10 + 2 * self.gear.get("co", 0) + own["body"][1] + 6 * body,
            "category_ranks": ranks["weapon category"],
            "ob": own["martial" if self.is_martial else "two" if "off_hand" in self.gear else "weapon"][1],
            "two_weapon_ranks": ranks.get("two-weapon"),
            **{f"{skill}_ranks": ranks.get(skill, 0) for skill in ("dodge", "parry", "shield")},
        }
        ways = [{"ranks": ranks.get("weapon skill")}]
        if self.is_martial:
            known = [degree for degree in (1, 2, 3, 4) if degree == 1 or ranks[NUMERALS[degree - 1]]]
            ways = [{"ranks": ranks[NUMERALS[each - 1]], "degree": each, "best_degree": max(known)} for each in known]
        for way, tactic in product(ways, tactics):
            needed = {"forehand", "parry", tactic["attack"], PARRIES[tactic.get("parry_speed", "normal")]}
            if tactic["attack"] in ("riposte", "feint"):
                needed |= set(SPECIALS_NEED)
            if "ars-certo" not in self.layers or len(needed) <= 2 + ranks["weapon category"] // 2:
                fighter = rm.Fighter(name="Tried", **fields, **way, **tactic, maneuvers=sorted(needed), rules=rules)
                if not tactic_problems(fighter, rules):
                    yield fighter

    def best_by_brute_force(self, foes, tactics, heats):
        """`heats` has, for each round of duels, how many a fighter has against each foe and how many fighters go on."""
        fighters = [each for totals in self.every_total() for each in self.fighters(totals, tactics)]
        for seed, (duels, go_on) in enumerate(heats, start=77):
            order = np.argsort(-scores(fighters, foes, self.rules, duels, seed))
            fighters = [fighters[place] for place in order[:go_on]]
        return fighters[0]


def totals_of(plan):
    return tuple(sum(bought[skill] for bought in plan) for skill in plan[0])


def scores(fighters, foes, rules, each, seed):
    pairs = list(product(range(len(fighters)), range(len(fighters), len(fighters) + len(foes))))
    results = Arena.checked([*fighters, *foes], pairs, 1, rules, seed, 0, 100).run(each)["result"]
    return (1 + results.to_numpy().reshape(len(fighters), -1).mean(axis=1)) / 2
