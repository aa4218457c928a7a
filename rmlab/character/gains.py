"""Find what some more development points would gain a character in each of his skills."""

import numpy as np
import polars as pl

from rmlab.character.buying import RankBuying
from rmlab.character.contest import Contest
from rmlab.character.duels import BuildDuels, with_interval
from rmlab.core.engine.arrays import Ints
from rmlab.errors import InputError
from rmlab.fight.progress import Watcher

# By so much of a score.
_CLEARLY_BETTER = 0.02


def gains(contest: Contest, plan: Ints, points: int, tell: Watcher) -> pl.DataFrame:
    """Duel him with the points spent on each skill that he can still buy, on the dice that gave his own score."""
    pool, confirmed = contest.pool, contest.confirmed
    buying, built = pool.buying, contest.finalists[0]
    places = [place for place in range(len(buying.skills)) if _is_open(place, plan, buying)]
    if not places:
        raise InputError("he has the most ranks that he can have in every skill, so more points would buy nothing")
    bought = np.array([_bought(place, points, built.totals, buying) for place in places])
    # Each buy duels in his own style, and also in any other that the estimate then prefers.
    others = {row: style for row, more in enumerate(bought) if (style := _style_after(more, contest)) != built.style}
    styles = np.array([*[built.style] * len(places), *others.values()])
    totals = built.totals + bought[[*range(len(places)), *others]]
    scores = BuildDuels.of(pool, styles, totals, confirmed.each, confirmed.arena.seed, tell).scores
    chosen = np.arange(len(places))
    for other, row in enumerate(others, start=len(places)):
        if with_interval(scores[other] - scores[row], -1, 1)[1] > 0:
            chosen[row] = other
    gain, low, high = with_interval(scores[chosen] - confirmed.scores, -1, 1)
    has_bought = bought.any(axis=1)
    columns = {
        "skill": [buying.skills[place].name for place in places],
        "ranks": bought[np.arange(len(places)), places],
        "cost": bought @ buying.price_list[:, 1],
        "gain": gain,
        "gain_low": np.where(has_bought, low, 0),
        "gain_high": np.where(has_bought, high, 0),
        "tactic": [pool.styles.in_words(style, pool.opposition.foes) for style in styles[chosen]],
    }
    return pl.DataFrame(columns).sort("gain", descending=True, maintain_order=True)


def _is_open(place: int, plan: Ints, buying: RankBuying) -> bool:
    """Tell whether he could buy a rank in a skill at his next level, given the ranks that it needs in others."""
    skill = buying.skills[place]
    if skill.follows and (buying.held(plan)[:, buying.place[skill.follows]] > 0).sum() < skill.wait:
        return False
    return bool(buying.totals(plan)[place] < skill.most)


def _bought(place: int, points: int, totals: Ints, buying: RankBuying) -> Ints:
    """Spend some points on one skill, at a rank a level, and on the others that it needs. Return the ranks by skill."""
    skill, bought = buying.skills[place], np.zeros_like(totals)
    while totals[place] + bought[place] < skill.most:
        more = bought.copy()
        more[place] += 1
        for other in (buying.place[name] for name in skill.not_above):
            more[other] = max(totals[place] + more[place] - totals[other], 0)
        if more @ buying.price_list[:, 1] > points:
            break
        bought = more
    return bought


def _style_after(bought: Ints, contest: Contest) -> int:
    """Choose his own style, unless by the estimate the new ranks make another one clearly better."""
    pool, built = contest.pool, contest.finalists[0]
    if not bought.any():
        return built.style
    styles = pool.styles.open_to(built.totals + bought)
    before, after = (
        pool.estimates(styles, np.tile(totals, (len(styles), 1))).score
        for totals in (built.totals, built.totals + bought)
    )
    # The duels have ruled out those that he could use already, whatever lead the estimate gave them.
    lead = np.where(np.isin(styles, pool.styles.open_to(built.totals)), (before - built.estimate).clip(0), 0)
    merit = after - lead + np.where(styles == built.style, _CLEARLY_BETTER, 0)
    return int(next(filter(pool.styles.is_legal, styles[np.argsort(-merit, kind="stable")].tolist())))
