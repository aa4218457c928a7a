"""Choose the best build by duels: heats for many, a final for a few, and then the winner's own score."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rmlab.character.candidates import Candidate, CandidatePool
from rmlab.character.correction import Correction
from rmlab.character.duels import BuildDuels, with_interval
from rmlab.character.search import refine
from rmlab.fight.arena import Arena, idle_rules_in
from rmlab.fight.progress import Watcher, part_of

# The heats have the best build in so many styles, and more builds in the first few of those.
_STYLES_IN_THE_HEATS, _STYLES_WITH_MORE, _MOST_IN_THE_HEATS = 9, 2, 4
# A build whose estimate is so far behind the best has no place in them.
_HOPELESS = 0.15
_DUELS_IN_THE_HEATS = 750
_FINALISTS, _MOST_IN_A_STYLE = 6, 3
# Unless told otherwise, the winner duels for about so many rounds in all. So short fights give a narrower interval.
_ROUNDS_EACH, _FEWEST_DUELS, _MOST_DUELS = 90_000, 3_000, 15_000
# Another build in the same style must be better by this share in some trait, in the heats and in the final.
_VERY_DIFFERENT, _DIFFERENT = 0.2, 0.04
# Of the traits, it is better to deal more hits, to take fewer, to have more hit points and to strike first.
_MORE_IS_BETTER = np.array([1, -1, 1, 1])


@dataclass(frozen=True)
class Contest:
    """The outcome of a build's duels.

    The winner is the first of the `finalists`. `in_the_final` has their scores, by finalist and roll of the dice.

    `confirmed` are the winner's duels on other dice, so that his score has none of the luck that helped him to win.
    `idle_rules` names the house rules that changed nothing in anybody's duels, since one may act only on the losers.
    """

    pool: CandidatePool
    finalists: list[Candidate]
    in_the_final: np.ndarray
    confirmed: BuildDuels
    idle_rules: tuple[str, ...]


def hold_contest(
    pool: CandidatePool, fights: int | None, seed: int, tell: Watcher, *, may_change_ranks: bool
) -> Contest:
    """Duel the pool's best candidates, correcting their estimates on the way, and score the winner on fresh dice.

    `fights` is the number of the winner's own duels against each foe.
    """
    correction, foes = Correction(pool.styles), len(pool.opposition.foes)
    arenas: list[Arena] = []

    def duels_of(candidates: Sequence[Candidate], each: int, dice: int, start: float, end: float) -> BuildDuels:
        styles, totals = np.array([one.style for one in candidates]), np.array([one.totals for one in candidates])
        duels = BuildDuels.of(pool, styles, totals, each, (seed + dice) % 2**63, part_of(tell, start, end))
        arenas.append(duels.arena)
        return duels

    entrants = _entrants(pool)
    heats = duels_of(entrants, max(_DUELS_IN_THE_HEATS // foes, (fights or 0) // 10), 10**9, 0, 0.3)
    correction.learn(entrants, heats)
    after_the_heats = correction.best_first(entrants)
    if may_change_ranks:
        refine(pool, list(dict.fromkeys(each.style for each in after_the_heats))[:_FINALISTS])
    finalists = _finalists(correction.best_first(pool.best_first()))
    with_more: list[Candidate] = []
    if may_change_ranks:
        finalists = list(dict.fromkeys(pool.trimmed(finalists)))
        # Duels may find a use for ranks where the estimate sees none, so the leader also duels with all his points spent.
        filled = pool.add(pool.buying.filled(finalists[0].plan)[None], np.array([finalists[0].style]))
        with_more = [each for each in filled if each not in finalists]
        finalists += with_more
    if fights is None:
        rounds = heats.fights["rounds"].to_numpy().reshape(len(entrants), -1).mean(axis=1)
        of_the_best = rounds[[entrants.index(each) for each in after_the_heats[:_FINALISTS]]].mean()
        duels = np.clip(_ROUNDS_EACH / (of_the_best + 1), _FEWEST_DUELS, _MOST_DUELS)
        fights = int(round(duels / foes, -2))

    scores = np.zeros((1, 1))
    if len(finalists) > 1:
        # On the same dice a difference is surer than a score, so the final needs fewer.
        final = duels_of(finalists, math.ceil(fights * 2 / 3), 2 * 10**9, 0.35, 0.85)
        correction.learn(finalists, final)
        order = _winner_first(finalists, correction, final.scores)
        order = [place for place in order if place == order[0] or finalists[place] not in with_more]
        finalists, scores = [finalists[place] for place in order], final.scores[order]
    confirmed = duels_of(finalists[:1], fights, 0, 0.85, 1)
    return Contest(pool, finalists, scores, confirmed, idle_rules_in(*arenas))


def _entrants(pool: CandidatePool) -> list[Candidate]:
    """Pick for the heats the best in the leading styles, and with each way to parry, where the estimate is weakest."""
    best_first = pool.best_first()
    of_each_style = _varied(best_first, 0, 1, len(best_first))
    near = [each for each in of_each_style if each.estimate > best_first[0].estimate - _HOPELESS]
    of_each_guard = {pool.styles.guard_of(each.style): each for each in reversed(near)}
    leading = {each.style for each in near[:_STYLES_WITH_MORE]}
    in_those = [each for each in best_first if each.style in leading]
    more = _varied(in_those, _VERY_DIFFERENT, _MOST_IN_THE_HEATS, _STYLES_WITH_MORE * _MOST_IN_THE_HEATS)
    return list(dict.fromkeys([*near[:_STYLES_IN_THE_HEATS], *of_each_guard.values(), *more]))


def _finalists(best_first: list[Candidate]) -> list[Candidate]:
    """Pick the best two, however alike; any that the exact odds cannot tell from the best; and others that differ."""
    two, twins = _varied(best_first, 0, 2, 2), best_first[:1]
    for each in best_first:
        is_a_twin = (each.style, each.estimate) == (twins[0].style, twins[0].estimate)
        # One that only has ranks to spare is no other build.
        if is_a_twin and not any((each.totals >= twin.totals).all() for twin in twins):
            twins.append(each)
    others = _varied(best_first, _DIFFERENT, _MOST_IN_A_STYLE, _FINALISTS)
    return list(dict.fromkeys([*two, *twins[:_MOST_IN_A_STYLE], *others]))[:_FINALISTS]


def _varied(best_first: list[Candidate], margin: float, most_in_a_style: int, most: int) -> list[Candidate]:
    """Pick the best, leaving out any that does the same as a better one, or beats one of its style in nothing."""
    chosen: list[Candidate] = []
    in_style: Counter[int] = Counter()
    for each in best_first:
        if in_style[each.style] == most_in_a_style or any(each.estimate == other.estimate for other in chosen):
            continue
        alike = (other.traits for other in chosen if other.style == each.style)
        if all((_MORE_IS_BETTER * (each.traits - traits) > margin * traits).any() for traits in alike):
            chosen.append(each)
            in_style[each.style] += 1
        if len(chosen) == most:
            break
    return chosen


def _winner_first(finalists: list[Candidate], correction: Correction, scores: np.ndarray) -> list[int]:
    """Order the finalists by their corrected estimates, except that one who is beaten in the final cannot win."""
    order = [finalists.index(each) for each in correction.best_first(finalists)]
    winner = next(place for place in order if (with_interval(scores - scores[place], -1, 1)[1] <= 0).all())
    return [winner, *(place for place in order if place != winner)]
