"""Decide at which levels to buy some ranks: within every limit, at the least cost, and as evenly as that allows."""

import math
from itertools import product

import numpy as np

from rmlab.character.buying import RankBuying
from rmlab.character.skills import Skill, title
from rmlab.core.engine.arrays import Floats, Ints
from rmlab.errors import InputError
from rmlab.words import count

# The solver gives the best that it has after so long. It usually needs a hundredth of that.
_SECONDS = 10
# Its status when there is no answer.
_INFEASIBLE = 2
# The most purchases of one level that are worth listing.
_PURCHASES = 100_000
# Ranks change places only between levels that are this near. Over several moves they go further.
_NEAR = 4


def plan_for(totals: Ints, buying: RankBuying) -> Ints:
    """Find a legal plan that ends with these ranks, or refuse them, naming a level and the limit that they break."""
    for place, skill in enumerate(buying.skills):
        _check_total(skill, int(totals[place]), totals, buying)
    level, least, points = buying.levels, _least_cost(totals, buying), buying.points
    these = f"by level {level} these ranks cost at least {count(least, 'point')}"
    a_level = f"{points[0]} a level" if (points == points[0]).all() else "the points of each level"
    if least > points.sum():
        raise InputError(f"{these}, but he has had only {points.sum()}, with {a_level}")
    plan = _packed(totals, buying) if _may_fit(totals, buying) else None
    if plan is None:
        raise InputError(
            f"{these} of his {points.sum()}, but we find no way to buy them with {a_level}, since points do not carry over"
        )
    return tidied(plan, buying)


def _least_cost(totals: Ints, buying: RankBuying) -> int:
    """Price these ranks with each skill spread evenly over the levels that are open to it, which is the cheapest way."""
    open_levels = buying.ever_open.sum(axis=0)
    each_level, odd = np.divmod(totals - buying.adolescence, open_levels.clip(1))
    one_more = np.minimum(each_level + 1, buying.most_in_a_level)
    return int((buying.costs(each_level) * (open_levels - odd) + buying.costs(one_more) * odd).sum())


def _may_fit(totals: Ints, buying: RankBuying) -> bool:
    """Tell whether the ranks would fit the levels' points, if the order of buying did not matter.

    This counts how many levels of each kind make each purchase. It sees at once what `_packed` would need a minute to prove.
    """
    from scipy.optimize import milp

    wanted = totals - buying.adolescence
    most = np.minimum(buying.most_in_a_level, wanted)
    kinds, how_many = np.unique(np.column_stack([buying.points, buying.ever_open]), axis=0, return_counts=True)
    if math.prod((most + 1).tolist()) * len(kinds) > _PURCHASES:
        return True
    purchases = np.array(list(product(*(range(ranks + 1) for ranks in most))))
    costs = buying.costs(purchases).sum(axis=1)
    allowed = [purchases[(costs <= points) & (purchases <= most * is_open).all(axis=1)] for points, *is_open in kinds]
    kind = np.repeat(np.arange(len(kinds)), [len(each) for each in allowed])
    demands = [(kind == np.arange(len(kinds))[:, None], 0, how_many), (np.vstack(allowed).T, wanted, np.inf)]
    found = milp(
        np.zeros(len(kind)), constraints=demands, integrality=np.ones(len(kind)), options={"time_limit": _SECONDS}
    )
    return bool(found.status != _INFEASIBLE)


def _check_total(skill: Skill, ranks: int, totals: Ints, buying: RankBuying) -> None:
    """Refuse a skill's total if it breaks a limit that holds however many points he has."""
    level, place = buying.levels, buying.place[skill.name]
    has = f"at level {level} he has {count(ranks, 'rank')} in {title(skill.name)}"
    if ranks < buying.adolescence[place]:
        raise InputError(f"{has}, but adolescence gave him {buying.adolescence[place]}; count those too")
    if problem := buying.too_many(skill, totals):
        raise InputError(f"at level {level} {problem}")
    if ranks and skill.follows and not totals[buying.place[skill.follows]]:
        raise InputError(f"{has}, which opens only after he has held ranks in {title(skill.follows)}")
    as_fast_as_he_can = buying.within_the_limits(np.tile(buying.most_in_a_level, (1, level, 1)))[0]
    if ranks > (most := buying.totals(as_fast_as_he_can)[place]):
        opens = buying.opening_level(skill.name)
        why = f"it opens at level {opens}, and its" if opens > 1 else "its"
        pace = count(len(skill.prices), "rank")
        raise InputError(f"{has}, but can have at most {most}: {why} cost of {skill.cost} allows {pace} a level")


def _packed(totals: Ints, buying: RankBuying) -> Ints | None:
    """Find the cheapest legal plan with these totals, if there is one.

    This is an integer program. It has a yes or no for each level, skill and number of ranks that a level can buy.
    """
    from scipy.optimize import Bounds, milp

    levels, skills = buying.levels, len(buying.skills)
    choices = [
        (level, place, ranks)
        for level in range(levels)
        for place in range(skills)
        for ranks in range(buying.most_in_a_level[place] + 1)
    ]
    level, place, ranks = np.array(choices).T
    # By level, skill and choice: whether the choice is one of theirs, and the ranks that it buys there.
    belongs = (level == np.arange(levels)[:, None, None]) & (place == np.arange(skills)[:, None])
    bought = belongs * ranks
    held, cost = bought.cumsum(axis=0), buying.price_list[place, ranks]
    youth, wanted = buying.adolescence, totals - buying.adolescence
    # Each is some sums over the choices, with their least and their most.
    demands: list[tuple[np.ndarray, Floats | Ints | float, Floats | Ints | float]] = [
        (belongs.reshape(-1, len(choices)), 1, 1),
        (held[-1], wanted, wanted),
        (belongs.any(axis=1) * cost, 0, buying.points),
    ]
    for own, skill in enumerate(buying.skills):
        for other in (buying.place[name] for name in skill.not_above):
            demands.append((held[:, own] - held[:, other], -np.inf, youth[other] - youth[own]))
        if skill.follows:
            before, pace = buying.place[skill.follows], len(skill.prices)
            demands.append((bought[: skill.wait, own], 0, 0))
            if levels > skill.wait:
                later = bought[skill.wait :, own] - pace * held[: -skill.wait, before]
                demands.append((later, -np.inf, pace * youth[before]))
    found = milp(
        cost,
        constraints=demands,
        integrality=np.ones(len(choices)),
        bounds=Bounds(0, 1),
        options={"time_limit": _SECONDS, "mip_rel_gap": 0},
    )
    return None if found.x is None else np.asarray(bought @ found.x.round().astype(np.int64))


def tidied(plan: Ints, buying: RankBuying) -> Ints:
    """Move ranks between levels until no small move makes the plan cheaper or, at the same cost, more even."""
    first, levels = len(buying.settled), buying.levels
    # An even pace from the first level that is not settled, rounded up so that a skill's first rank comes early.
    share = np.arange(1, levels - first + 1)[:, None] / max(levels - first, 1)
    steady = np.ceil(share * plan[first:].sum(axis=0))
    has_moved = True
    while has_moved:
        has_moved = False
        for level in range(first, levels - 1):
            plans = _rearranged(plan, level, min(level + _NEAR, levels - 1))
            plans = plans[((plans >= 0) & (plans <= buying.most_in_a_level)).all(axis=(1, 2))]
            plans = plans[buying.is_legal(plans)]
            unevenness = ((plans[:, first:].cumsum(axis=1) - steady) ** 2).sum(axis=(1, 2))
            best = np.lexsort([unevenness, buying.costs(plans).sum(axis=(1, 2))])[0]
            plan, has_moved = plans[best], has_moved or best > 0
    return plan


def _rearranged(plan: Ints, level: int, last: int) -> Ints:
    """List the plan, and then each in which this level trades with a later one: one rank, two, or all that they buy."""
    skills = plan.shape[1]
    one_rank = np.vstack([np.eye(skills, dtype=np.int64), -np.eye(skills, dtype=np.int64)])
    first, second = np.triu_indices(len(one_rank), 1)
    trades = np.vstack([one_rank, one_rank[first] + one_rank[second]])
    plans = [plan[None]]
    for later in range(level + 1, last + 1):
        moved = np.vstack([trades, plan[later] - plan[level]])
        changed = np.tile(plan, (len(moved), 1, 1))
        changed[:, level] += moved
        changed[:, later] -= moved
        plans.append(changed)
    return np.concatenate(plans)
