"""Estimate who wins a duel, quickly and with no dice. It only guides the search: every score shown is from duels.

The duel is a race. Each fighter loses his hit points a quarter at a time, and may be stunned or put out on the way, at
rates that come from the exact odds of his foe's attacks. The chance to win is worked backwards from the last quarters.
"""

from dataclasses import dataclass
from math import factorial

import numpy as np

from rmlab.character.contenders import Contenders
from rmlab.character.exchanges import Exchange, exchange, initiative
from rmlab.core.engine.arrays import Floats

_STAGES = 4
# The next four numbers were chosen to bring the estimate near the duels of some 800 builds.
# The rounds for which a stun keeps a fighter from attacking, on average.
_STUN_ROUNDS = 3
# However often he is stunned again, he recovers at this rate.
_SLOWEST_RECOVERY = 0.05
# The rate at which a fight peters out as a draw.
_DRAW = 0.001
# What it is worth to strike first, as a share of one round of attacks.
_HEAD_START = 0.8
_TINY = 1e-12


@dataclass(frozen=True)
class Estimate:
    """For each duel, the first side's `score`, and some `traits` that lie behind it.

    They are the hits that he deals in a round, those that he takes, his hit points, and 1 plus his chance to strike first.
    """

    score: Floats
    traits: Floats


@dataclass(frozen=True)
class _Rates:
    """What one side does to the other in a round. `stages` and `bleeding` are in quarters of the target's hit points.

    Each array is by the attacker's stage, the target's stage, whether the target is stunned, and the duel.
    """

    out: Floats
    stun: Floats
    stages: Floats
    bleeding: Floats

    @classmethod
    def of(cls, exchanged: Exchange, target: Contenders) -> "_Rates":
        rates = {name: _at_each_stage(values) for name, values in exchanged.items()}
        stages_lost = np.arange(_STAGES)[:, None, None] + 0.5
        # His bleeding so far has come with the hits that he has taken so far.
        bleeding = stages_lost * rates["bleed"] / (rates["hits"] + 0.01)
        return cls(rates["out"], rates["stun"], _in_stages(rates, target), bleeding)


def _at_each_stage(values: Floats) -> Floats:
    """Interpolate a rate between the fresh and the nearly fallen. Each stage of either changes it by the same factor."""
    late = np.linspace(0, 1, _STAGES)
    weights = np.column_stack([1 - late, late])
    return np.asarray(np.exp(np.einsum("ai,bj,dijs->absd", weights, weights, np.log(values + _TINY), optimize=True)))


def _in_stages(done: Exchange, target: Contenders) -> Floats:
    """Count hits in quarters of what brings the target down, which is his hit points and about one solid blow more."""
    overshoot = done["hits_squared"] / (done["hits"] + _TINY)
    return np.asarray(done["hits"] * _STAGES / (target.guards["hit_points"].to_numpy().clip(1) + overshoot))


def estimate(own: Contenders, foe: Contenders, distance: float) -> Estimate:
    """Estimate many duels at once. From a distance, two who can both shoot never close."""
    feet = np.where(own.frames.shoots[own.who] & foe.frames.shoots[foe.who], distance, 0.0)
    dealt, taken = exchange(own, foe, feet), exchange(foe, own, feet)
    first = _strikes_first(own, foe, feet)
    dealt_first = _before_the_race(own, foe, dealt, first, distance)
    taken_first = _before_the_race(foe, own, taken, 1 - first, distance)
    chances = _race(_Rates.of(dealt, foe), _Rates.of(taken, own))
    score = np.einsum("ad,bd,abd->d", _stage_after(taken_first, own), _stage_after(dealt_first, foe), chances)
    deals, takes = _fresh(dealt["hits"]) + dealt_first["hits"], _fresh(taken["hits"]) + taken_first["hits"]
    return Estimate(score, np.column_stack([deals, takes, own.guards["hit_points"].to_numpy(), 1 + first]))


def _before_the_race(
    attacker: Contenders, target: Contenders, each_round: Exchange, first: Floats, distance: float
) -> Exchange:
    """Work out what he does in each duel by being the likelier to strike `first`, and by shooting a foe who closes."""
    done = {name: _fresh(values) * _HEAD_START * (2 * first - 1).clip(0) for name, values in each_round.items()}
    shoots_alone = attacker.frames.shoots[attacker.who] & ~target.frames.shoots[target.who]
    if distance and shoots_alone.any():
        move = attacker.frames.rules.settings.fight.move
        shots = exchange(attacker, target, np.full(len(first), (distance + min(distance, move)) / 2))
        rounds = np.where(shoots_alone, np.ceil(distance / move), 0)
        done = {name: values + _fresh(shots[name]) * rounds for name, values in done.items()}
    return done


def _fresh(values: Floats) -> Floats:
    """Pick the values for when neither is hurt or stunned."""
    return values[:, 0, 0, 0]


def _strikes_first(own: Contenders, foe: Contenders, feet: Floats) -> Floats:
    """Work out the chance that he strikes first: by the speed of their attacks, and then by initiative."""
    two_dice = np.convolve(np.full(10, 0.1), np.full(10, 0.1))
    by_lead = np.convolve(two_dice, two_dice)
    leads = np.arange(len(by_lead)) - len(by_lead) // 2
    by_initiative = np.interp(
        initiative(own, foe, feet) - initiative(foe, own, feet), leads, by_lead.cumsum() - by_lead / 2
    )
    slower = own.frames.speed[own.who] - foe.frames.speed[foe.who]
    return np.select([slower < 0, slower > 0], [1.0, 0.0], by_initiative)


def _stage_after(suffered: Exchange, target: Contenders) -> Floats:
    """Work out, by stage and duel, the chance that some attacks leave him at that stage. The last is to have fallen."""
    out, stages = suffered["out"], _in_stages(suffered, target)
    standing = np.array([np.exp(-out - stages) * stages**stage / factorial(stage) for stage in range(_STAGES)])
    return np.vstack([standing, 1 - standing.sum(axis=0)])


def _race(dealt: _Rates, taken: _Rates) -> Floats:
    """Solve the Markov chain backwards. Return his score by his own stage, the foe's and the duel, with none stunned."""
    shape = _STAGES + 1, _STAGES + 1, dealt.out.shape[-1]
    even = np.zeros(shape)
    even[:, _STAGES], even[_STAGES, _STAGES] = 1, 0.5
    # The same while the foe is stunned, and while he is himself.
    ahead, behind = even.copy(), even.copy()
    for own in reversed(range(_STAGES)):
        for foe in reversed(range(_STAGES)):
            his, theirs = (own, foe), (foe, own)
            foe_bleeds, he_bleeds = dealt.bleeding[his][0], taken.bleeding[theirs][0]
            foe_weakens, he_weakens = dealt.stages[his] + foe_bleeds, taken.stages[theirs] + he_bleeds
            foe_recovers, he_recovers = (
                np.maximum(1 / _STUN_ROUNDS - stun[1], _SLOWEST_RECOVERY)
                for stun in (dealt.stun[his], taken.stun[theirs])
            )

            # While one is stunned: the rate of all that can happen, and the score from all of it but his recovery.
            ahead_rate = dealt.out[his][1] + foe_weakens[1] + he_bleeds + foe_recovers + _DRAW
            ahead_score = dealt.out[his][1] + foe_weakens[1] * ahead[own, foe + 1] + he_bleeds * ahead[own + 1, foe]
            ahead_score, ahead_returns = (ahead_score + _DRAW / 2) / ahead_rate, foe_recovers / ahead_rate
            behind_rate = taken.out[theirs][1] + he_weakens[1] + foe_bleeds + he_recovers + _DRAW
            behind_score = he_weakens[1] * behind[own + 1, foe] + foe_bleeds * behind[own, foe + 1]
            behind_score, behind_returns = (behind_score + _DRAW / 2) / behind_rate, he_recovers / behind_rate

            # A stun that is recovered from leads back here, and so counts for nothing.
            stuns, is_stunned = dealt.stun[his][0], taken.stun[theirs][0]
            rate = dealt.out[his][0] + taken.out[theirs][0] + foe_weakens[0] + he_weakens[0] + _DRAW
            rate += stuns * (1 - ahead_returns) + is_stunned * (1 - behind_returns)
            score = dealt.out[his][0] + foe_weakens[0] * even[own, foe + 1] + he_weakens[0] * even[own + 1, foe]
            even[own, foe] = (score + stuns * ahead_score + is_stunned * behind_score + _DRAW / 2) / rate
            ahead[own, foe] = ahead_score + ahead_returns * even[own, foe]
            behind[own, foe] = behind_score + behind_returns * even[own, foe]
    return even
