"""Search the legal builds by their estimated scores.

The search starts from the even spread and from many plans drawn at random. It then keeps the best of each sort, changes
them a little, and does so again. Its dice are fixed, so it always gives the same builds.
"""

from collections.abc import Callable, Collection
from itertools import islice

import numpy as np

from rmlab.character.buying import ENOUGH_POINTS, RankBuying
from rmlab.character.candidates import Candidate, CandidatePool
from rmlab.core.engine.arrays import Floats, Ints

_AT_FIRST, _IN_A_GENERATION, _PARENTS = 1000, 400, 40
_GENERATIONS, _MORE_GENERATIONS = 12, 3
# The search ends early if its best build has led for so many generations.
_UNBEATEN_FOR = 4
# Most plans that are made have been seen before, or lack the ranks for their style. So this many are made for each new one.
_SPARES = 6
# The share of the changed plans that take the style of another parent.
_BORROWS_A_STYLE = 0.15


def search(pool: CandidatePool, tell: Callable[[float], None]) -> None:
    """Fill the pool, generation by generation. `tell` is told the share of the work that is done."""
    buying, random = pool.buying, np.random.default_rng(0)
    pool.add_in_every_style(buying.even_spread()[None])
    plans = drawn(buying, 4 * _AT_FIRST, random)
    pool.add(plans, random.integers(len(pool.styles), size=len(plans)), _AT_FIRST)
    leaders: list[Candidate | None] = []
    for generation in range(1, _GENERATIONS + 1):
        parents = _best_of_each_sort(pool)
        leaders.append(parents[0] if parents else None)
        if not parents or leaders.count(parents[0]) > _UNBEATEN_FOR:
            break
        # The best are the likeliest to be picked.
        picked = (len(parents) * random.random(_SPARES * _IN_A_GENERATION) ** 2).astype(np.int64)
        plans, styles = np.array([each.plan for each in parents])[picked], np.array([each.style for each in parents])
        borrows = random.random(len(picked)) < _BORROWS_A_STYLE
        styles = np.where(borrows, random.choice(styles, len(picked)), styles[picked])
        pool.add(changed(plans, buying, random), styles, _IN_A_GENERATION)
        # Now and then the leader tries every style.
        if generation % 3 == 1 or generation == _GENERATIONS:
            pool.add_in_every_style(parents[0].plan[None])
        tell(generation / _GENERATIONS)


def refine(pool: CandidatePool, styles: Collection[int]) -> None:
    """Search on in each of some styles, which may not be those that the estimate likes best."""
    random = np.random.default_rng(1)
    for _ in range(_MORE_GENERATIONS):
        parents = _best_in(styles, pool)
        picked = random.integers(len(parents), size=_SPARES * _IN_A_GENERATION)
        plans = changed(np.array([each.plan for each in parents])[picked], pool.buying, random)
        pool.add(plans, np.array([each.style for each in parents])[picked], _IN_A_GENERATION)
    # What is best in one style is often best in another.
    best = np.array([each.plan for each in _best_in(styles, pool)])
    pool.add(np.repeat(best, len(styles), axis=0), np.tile(list(styles), len(best)))


def _best_in(styles: Collection[int], pool: CandidatePool) -> list[Candidate]:
    """Pick the three best in each style."""
    candidates = pool.best_first()
    return [each for style in styles for each in islice((each for each in candidates if each.style == style), 3)]


def _best_of_each_sort(pool: CandidatePool) -> list[Candidate]:
    """Pick the parents: the best in each style, and with about so many ranks in each skill.

    Keeping each sort gives the search other hills to climb.
    """
    candidates = pool.best_first()
    if not candidates:
        return []
    step = max(pool.buying.levels // 2, 1)
    sorts = np.array([each.totals for each in candidates]) // step
    styles = np.array([each.style for each in candidates])
    by_ranks = {place for column in sorts.T for place in np.unique(column, return_index=True)[1].tolist()}
    by_style = sorted(np.unique(styles, return_index=True)[1].tolist())[: _PARENTS // 4]
    return [candidates[place] for place in sorted({*by_ranks, *by_style, *range(min(5, len(candidates)))})][:_PARENTS]


def drawn(buying: RankBuying, count: int, random: np.random.Generator) -> Ints:
    """Draw plans that each want some skills at a steady pace, and some not at all."""
    skills = len(buying.skills)
    pace = random.uniform(-0.8, 1.5, (count, skills)).clip(0, 1) * buying.most_in_a_level
    wishes = _dealt_out(buying.adolescence + np.round(pace * buying.levels).astype(np.int64), buying, random)
    return _made_legal(wishes, random.random((count, skills)), buying)


def changed(plans: Ints, buying: RankBuying, random: np.random.Generator) -> Ints:
    """Change each plan to have more ranks in a few skills, and fewer in a few.

    Half of them change only some levels, which keeps a tight fit of ranks to points. The others are dealt out anew.
    """
    count, levels, skills = plans.shape
    wishes, first_wanted = plans, random.random((count, skills))
    for _ in range(2):
        change = random.choice([-1, 0, 1], (count, skills), p=[0.8 / skills, 1 - 1.8 / skills, 1 / skills])
        # One level is the commonest, and all of them the rarest.
        how_many = np.ceil(levels * random.random((count, 1)) ** 4)
        at = random.random((count, levels)).argsort(axis=1) < how_many
        wishes, first_wanted = wishes + at[:, :, None] * change[:, None, :], first_wanted - (change > 0)
    anew = random.random(count) < 0.5
    wishes[anew] = _dealt_out(buying.totals(wishes[anew]), buying, random)
    return _made_legal(wishes, first_wanted, buying)


def _dealt_out(totals: Ints, buying: RankBuying, random: np.random.Generator) -> Ints:
    """Deal these ranks and those that they depend on out to the levels, though the points may not buy them all.

    Each skill has the same ranks at every level that is open to it. The odd ones go, the dearest first, to the levels
    with the most points left.
    """
    count, is_open, prefers = np.arange(len(totals)), buying.ever_open.T, _preferences(buying)
    to_buy = _with_what_they_depend_on(totals, buying) - buying.totals(buying.settled)
    to_buy = to_buy.clip(0, is_open.sum(axis=1) * buying.most_in_a_level)
    each_level, odd = np.divmod(to_buy, is_open.sum(axis=1).clip(1))
    plans = each_level[:, None, :] * is_open.T
    one_more = np.minimum(each_level + 1, buying.most_in_a_level)
    price = buying.costs(one_more) - buying.costs(each_level)
    left = buying.points - buying.costs(plans).sum(axis=2)
    for skill in np.argsort(-price + random.random(price.shape), axis=1).T:
        room = np.where(is_open[skill], left + prefers[skill], -np.inf)
        gets_one = np.argsort(-room, axis=1).argsort(axis=1) < odd[count, skill][:, None]
        plans[count, :, skill] += gets_one
        left -= gets_one * price[count, skill][:, None]
    return np.asarray(plans)


def _with_what_they_depend_on(totals: Ints, buying: RankBuying) -> Ints:
    """Give each weapon as many ranks as Two-Weapon has, and at least one to each degree below another."""
    totals = totals.copy()
    for place, skill in reversed(list(enumerate(buying.skills))):
        for other in skill.not_above:
            totals[:, buying.place[other]] = totals[:, place]
        if skill.follows:
            before = buying.place[skill.follows]
            totals[:, before] = np.maximum(totals[:, before], totals[:, place].clip(max=1))
    return totals


def _preferences(buying: RankBuying) -> Floats:
    """Work out, by skill and level, how many points of room it is worth to put an odd rank there."""
    prefers, lateness = np.zeros((len(buying.skills), buying.levels)), np.linspace(0, 0.9, buying.levels)
    for place, skill in enumerate(buying.skills):
        # Less than a point only breaks a tie: a skill then comes after those that it depends on.
        for other in skill.not_above:
            prefers[place], prefers[buying.place[other]] = lateness, -lateness
        # A degree is begun as soon as it opens, whatever the room, so that the next one opens in time.
        if skill.follows:
            before = buying.place[skill.follows]
            prefers[before, buying.ever_open[:, before].argmax()] = ENOUGH_POINTS
    return prefers


def _made_legal(wishes: Ints, first_wanted: Floats, buying: RankBuying) -> Ints:
    """Cut wishes down to legal plans. The lowest in `first_wanted` is paid for first, after what it depends on."""
    for place, skill in reversed(list(enumerate(buying.skills))):
        for other in (buying.place[name] for name in (*skill.not_above, skill.follows) if name):
            first_wanted[:, other] = np.minimum(first_wanted[:, other], first_wanted[:, place] - 0.001)
    allowed = buying.within_the_limits(buying.after_what_is_settled(wishes))
    return buying.within_the_limits(buying.within_the_points(allowed, first_wanted.argsort(axis=1)))
