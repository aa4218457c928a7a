"""Find the mixes of tactics that neither side can exploit, without playing every pair of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Floats
from rmlab.core.rounding import HAIR
from rmlab.errors import InputError
from rmlab.fight.arena import Arena

OWN, FOE = 0, 1
# A tactic's number among those of its side, and the share of duels in which it is used.
Mix = dict[int, float]

# A first look at every tactic takes this many fights. One is clearly beaten if it then falls short of the game's value
# by four standard errors and two points more.
_FIRST_LOOK = 200
_STANDARD_ERRORS, _MARGIN = 4, 0.02


class Pairings:
    """The duels of each pair of tactics, all on the same dice. A pair is played when it is first asked for."""

    def __init__(self, arena: Arena, counts: tuple[int, int], fights: int) -> None:
        self.arena, self.counts, self.fights = arena, counts, fights
        self._played: dict[tuple[int, int], pl.DataFrame] = {}

    def duels(self, pairs: Iterable[tuple[int, int]]) -> list[pl.DataFrame]:
        """Give a frame with a row for each fight, for each pair of an own tactic and the foe's. New pairs are played now."""
        pairs = list(pairs)
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._played]
        if (needed := (len(self._played) + len(new)) * self.fights) > limits.FIGHTS:
            raise InputError(
                f"these tactics need {needed:,} fights, and the limit is {limits.FIGHTS:,}; "
                "ask for fewer fights, or fewer options"
            )
        if new:
            lineups = np.array([own * self.counts[FOE] + foe for own, foe in new])
            self._played.update(zip(new, self.arena.run(self.fights, lineups).iter_slices(self.fights), strict=True))
        return [self._played[pair] for pair in pairs]

    def scores(self, side: int, tactics: Sequence[int], against: Mix) -> Floats:
        """Score a side with each of some tactics against the other side's mix, fight by fight."""
        duels = self.duels(_pairs(side, tactics, against))
        results = np.array([each["result"].to_numpy() for each in duels]).reshape(len(tactics), len(against), -1)
        result = np.einsum("tmf,m->tf", results, np.array(list(against.values())))
        scores: Floats = (1 + result) / 2 if side == OWN else (1 - result) / 2
        return scores

    def mean_scores(self, own: Sequence[int], foes: Sequence[int]) -> Floats:
        """Give the first side's mean score, with a row for each of his tactics and a column for each of the foe's."""
        results = np.array([each["result"].mean() for each in self.duels(product(own, foes))], dtype=np.float64)
        return (1 + results.reshape(len(own), len(foes))) / 2


def _pairs(side: int, tactics: Iterable[int], others: Iterable[int]) -> list[tuple[int, int]]:
    return [(tactic, other) if side == OWN else (other, tactic) for tactic, other in product(tactics, others)]


@dataclass(frozen=True)
class Equilibrium:
    """A solved game of tactics: each side's mix, and its tactics that the other's mix does not clearly beat.

    `value` is the first side's score.
    """

    mixes: tuple[Mix, Mix]
    contenders: tuple[list[int], list[int]]
    value: float


def find_equilibrium(pairings: Pairings) -> Equilibrium:
    """Search on a few fights a pair, and then on all of them from where that ended."""
    if pairings.fights <= _FIRST_LOOK:
        return _search(pairings, pairings, [0], [0])
    first_look = Pairings(pairings.arena, pairings.counts, _FIRST_LOOK)
    own, foes = _search(first_look, first_look, [0], [0]).mixes
    return _search(pairings, first_look, list(own), list(foes))


def _search(pairings: Pairings, first_look: Pairings, own: list[int], foes: list[int]) -> Equilibrium:
    """Solve the game between a few tactics, add each side's best reply to the result, and repeat until none gains.

    This is the double oracle method. When it stops, each tactic has either been clearly beaten in a first look, or
    does no better against the other side's mix in all the fights.
    """
    while True:
        payoff = pairings.mean_scores(own, foes)
        own_shares, foe_shares = safest_mix(payoff), safest_mix(1 - payoff.T)
        mixes, value = (_as_mix(own, own_shares), _as_mix(foes, foe_shares)), float(own_shares @ payoff @ foe_shares)

        every_own, every_foe = map(range, pairings.counts)
        first_look.duels(_pairs(OWN, every_own, mixes[FOE]) + _pairs(FOE, every_foe, mixes[OWN]))
        contenders = _contenders(first_look, OWN, mixes, value), _contenders(first_look, FOE, mixes, 1 - value)
        pairings.duels(_pairs(OWN, contenders[OWN], mixes[FOE]) + _pairs(FOE, contenders[FOE], mixes[OWN]))

        improved = False
        for side, in_play, to_beat in ((OWN, own, value), (FOE, foes, 1 - value)):
            means = pairings.scores(side, contenders[side], mixes[1 - side]).mean(axis=1)
            reply = contenders[side][int(means.argmax())]
            if reply not in in_play and means.max() > to_beat + HAIR:
                in_play.append(reply)
                improved = True
        if not improved:
            return Equilibrium(mixes, contenders, value)


def _contenders(first_look: Pairings, side: int, mixes: tuple[Mix, Mix], to_beat: float) -> list[int]:
    """List a side's tactics that a first look has not shown to fall clearly short of the score `to_beat`."""
    scores = first_look.scores(side, range(first_look.counts[side]), mixes[1 - side])
    at_best = scores.mean(axis=1) + _STANDARD_ERRORS * scores.std(axis=1) / np.sqrt(first_look.fights) + _MARGIN
    return sorted({*np.flatnonzero(at_best >= to_beat).tolist(), *mixes[side]})


def _as_mix(tactics: list[int], shares: Floats) -> Mix:
    return {tactic: share for tactic, share in sorted(zip(tactics, shares.tolist(), strict=True)) if share > HAIR}


def safest_mix(payoff: Floats) -> Floats:
    """Find the mix of rows whose worst column is best.

    >>> safest_mix(np.array([[1.0, 0.0], [0.0, 0.5]])).round(3).tolist()
    [0.333, 0.667]
    """
    from scipy.optimize import linprog

    rows, columns = payoff.shape
    floor = np.hstack([-payoff.T, np.ones((columns, 1))])
    solved = linprog(
        [*[0] * rows, -1],
        A_ub=floor,
        b_ub=np.zeros(columns),
        A_eq=[[*[1] * rows, 0]],
        b_eq=[1],
        bounds=[*[(0, 1)] * rows, (None, None)],
    )
    mix: Floats = solved.x[:rows].clip(0)
    return mix
