"""Search the legal builds by their estimated scores.

The search starts from the even spread and from many plans drawn at random. It then keeps the best of each sort, changes
them a little, and does so again. Its dice are fixed, so it always gives the same builds.
"""

from collections.abc import Callable, Collection
from itertools import islice

import numpy as np

from rmlab.character.candidates import Candidate, CandidatePool
from rmlab.character.random_plans import changed, drawn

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
