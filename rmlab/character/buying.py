"""Price a character's ranks, and hold them to what he may buy at each level.

A *plan* is an array of the ranks that he buys, by level and skill. Most functions here take many plans at once, in an
array by plan, level and skill.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rmlab.character.skills import Skill, title
from rmlab.core.engine.arrays import Bools, Ints
from rmlab.errors import InputError
from rmlab.words import count

# The points of a level that can buy anything.
ENOUGH_POINTS = 1_000_000


@dataclass(frozen=True, eq=False)
class RankBuying:
    """The skills that a character can buy, and the points that he has for them.

    `points` are those of each level, and `adolescence` has the ranks in each skill that he starts with.

    `settled` is the plan of the first levels, if he has bought those already.
    """

    skills: tuple[Skill, ...]
    points: Ints
    adolescence: Ints
    settled: Ints

    @property
    def levels(self) -> int:
        return len(self.points)

    @cached_property
    def place(self) -> dict[str, int]:
        """Each skill's place in a plan."""
        return {skill.name: place for place, skill in enumerate(self.skills)}

    @cached_property
    def most_in_a_level(self) -> Ints:
        return np.array([len(skill.prices) if skill.most else 0 for skill in self.skills])

    @cached_property
    def price_list(self) -> Ints:
        """By skill, what 0, 1, 2 and more ranks cost in one level. More than it allows cost more than any level has."""
        prices = np.full((len(self.skills), 1 + max(len(skill.prices) for skill in self.skills)), 10**9)
        for row, skill in zip(prices, self.skills, strict=True):
            row[: 1 + len(skill.prices)] = np.cumsum([0, *skill.prices])
        return prices

    def costs(self, plans: Ints) -> Ints:
        """Price the ranks of each level and skill."""
        return self.price_list[np.arange(len(self.skills)), plans]

    def held(self, plans: Ints) -> Ints:
        """Count the ranks that he has at the end of each level."""
        return np.asarray(self.adolescence + plans.cumsum(axis=-2))

    def totals(self, plans: Ints) -> Ints:
        """Count the ranks that he has in the end."""
        return np.asarray(self.adolescence + plans.sum(axis=-2))

    def opening_level(self, name: str) -> int:
        """Find the first level at which anyone can buy a skill."""
        skill = self.skills[self.place[name]]
        return skill.wait + self.opening_level(skill.follows) if skill.follows else 1

    @cached_property
    def ever_open(self) -> Bools:
        """By level and skill, whether any plan can buy it then. The levels that are settled are not open."""
        first = [max(self.opening_level(skill.name), len(self.settled) + 1) for skill in self.skills]
        return np.arange(1, self.levels + 1)[:, None] >= first

    def after_what_is_settled(self, wishes: Ints) -> Ints:
        """Cut plans to the ranks that the costs allow in a level, and put the settled levels back as they were."""
        plans = wishes.clip(0, self.most_in_a_level)
        plans[:, : len(self.settled)] = self.settled
        return plans

    def within_the_points(self, wishes: Ints, order: Ints) -> Ints:
        """Cut plans to what the points can buy. `order` has, for each plan, the skills from the most wanted on."""
        plans, each = wishes.copy(), np.arange(len(wishes))
        left = np.tile(self.points, (len(plans), 1))
        for skill in order.T:
            prices = self.price_list[skill]
            affordable = (prices[:, None, 1:] <= left[:, :, None]).sum(axis=2)
            plans[each, :, skill] = bought = np.minimum(plans[each, :, skill], affordable)
            left -= np.take_along_axis(prices, bought, axis=1)
        return plans

    def within_the_limits(self, plans: Ints) -> Ints:
        """Take from plans the ranks that come too early, or that go past a limit."""
        plans = plans.copy()
        # A skill comes after those that it depends on.
        for place, skill in enumerate(self.skills):
            ceiling, is_open = self._ceiling(skill, plans), self._is_open(skill, plans)
            if is_open.all() and (self._held_in(skill.name, plans) <= ceiling).all():
                continue
            held = np.full(len(plans), self.adolescence[place])
            for level in range(self.levels):
                room = np.where(is_open[:, level], ceiling[:, level] - held, 0)
                plans[:, level, place] = np.minimum(plans[:, level, place], room)
                held += plans[:, level, place]
        return plans

    def is_legal(self, plans: Ints) -> Bools:
        """Tell which plans keep to the points and the limits. None may have more ranks in a level than costs allow."""
        affordable = (self.costs(plans).sum(axis=2) <= self.points).all(axis=1)
        return np.asarray(affordable & (self.within_the_limits(plans) == plans).all(axis=(1, 2)))

    def _held_in(self, name: str, plans: Ints) -> Ints:
        return np.asarray(self.adolescence[self.place[name]] + plans[..., self.place[name]].cumsum(axis=-1))

    def _ceiling(self, skill: Skill, plans: Ints) -> Ints:
        """Find, by plan and level, the most ranks that he may have in a skill."""
        ceiling = np.full(plans.shape[:-1], skill.most)
        for other in skill.not_above:
            ceiling = np.minimum(ceiling, self._held_in(other, plans))
        return ceiling

    def _is_open(self, skill: Skill, plans: Ints) -> Bools:
        """Tell, by plan and level, whether a skill is open. In our reading, adolescence's ranks count from level 1."""
        if skill.follows is None:
            return np.ones(plans.shape[:-1], dtype=bool)
        return np.asarray((self._held_in(skill.follows, plans) > 0).cumsum(axis=-1) > skill.wait)

    def check_adolescence(self) -> None:
        """Refuse ranks from adolescence that no character could have by then."""
        for skill, ranks in zip(self.skills, self.adolescence.tolist(), strict=True):
            if ranks and skill.follows:
                raise InputError(
                    f"adolescence has ranks in {title(skill.name)}, which opens only after "
                    f"{count(skill.wait, 'level')} with ranks in {title(skill.follows)}"
                )
            if problem := self.too_many(skill, self.adolescence):
                raise InputError(f"after adolescence {problem}")

    def check(self, plan: Ints) -> None:
        """Refuse a plan, naming the first level that breaks a limit."""
        for level, (bought, held) in enumerate(zip(plan, self.held(plan), strict=True), start=1):
            for skill, ranks in zip(self.skills, bought.tolist(), strict=True):
                if ranks > len(skill.prices):
                    raise InputError(
                        f"level {level} buys {ranks} ranks in {title(skill.name)}, "
                        f"but its cost of {skill.cost} allows {count(len(skill.prices), 'rank')} a level"
                    )
                if problem := self.too_many(skill, held):
                    raise InputError(f"at level {level} {problem}")
                if ranks and skill.follows and not self._is_open(skill, plan)[level - 1]:
                    raise InputError(
                        f"level {level} buys {title(skill.name)}, which opens only after he has held ranks in "
                        f"{title(skill.follows)} for {count(skill.wait, 'level')}"
                    )
            if (cost := self.costs(bought).sum()) > self.points[level - 1]:
                raise InputError(f"level {level} costs {cost} points, but he has only {self.points[level - 1]}")

    def too_many(self, skill: Skill, held: Ints) -> str | None:
        """Say why he cannot have so many ranks in a skill, given those that he has in each, or None if he can."""
        ranks = int(held[self.place[skill.name]])
        has = f"he has {count(ranks, 'rank')} in {title(skill.name)}"
        if ranks > skill.most:
            return f"{has}, but {skill.why_no_more}"
        for other in skill.not_above:
            if ranks > (limit := held[self.place[other]]):
                return f"{has}, but can have no more than the {limit} in {title(other)}"
        return None

    def even_spread(self) -> Ints:
        """Make the plan that spends about the same points on each skill."""
        plan = np.zeros((self.levels, len(self.skills)), dtype=np.int64)
        plan[: len(self.settled)] = self.settled
        return self.filled(plan)

    def filled(self, plan: Ints) -> Ints:
        """Spend a plan's spare points. Each rank goes to the skill that has had the fewest points so far."""
        for level in range(len(self.settled), self.levels):
            while len(places := np.flatnonzero(plan[level] < self.most_in_a_level)):
                places = places[np.argsort(self.costs(plan).sum(axis=0)[places], kind="stable")]
                with_one_more = np.tile(plan, (len(places), 1, 1))
                with_one_more[np.arange(len(places)), level, places] += 1
                legal = with_one_more[self.is_legal(with_one_more)]
                if not len(legal):
                    break
                plan = legal[0]
        return plan
