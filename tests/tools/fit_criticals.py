"""Make our tables of criticals from the reference's statistics: python -m tests.tools.fit_criticals [KIND ...]

`statistics` boils a column of the reference down to some averages, and nothing else here reads it. `column_from` builds a
column that has those averages and that a GM would believe. It takes about two minutes for all the tables.

In the reference, alternatives such as with and without a helmet count equally, and penalties that last only a few rounds
are left out. That the five columns of a large creature's table are the five materials is inferred from the book's order.

Over the rolls that leave him standing, the averages are each effect's chance and mean; how uneven the sizes are; how often
five pairs come together, such as stun with no parry; how often he loses an attack; and how often nothing happens. Over those
that end the fight, they are how many there are and how many kill; their hits, stun and bonus; and their bleeding, apart for
the knocked out and the dead.

Simulated annealing then finds about 16 bands of rolls with those averages. Penalties and bonuses come in fives, and the
wounds are in order of harm, by our own scale `AS_BAD_AS`. The search avoids a wound that is milder than the one to its left,
but the averages come first: a D Brawling ends the fight on 1 roll and an A on 5, as the model-labelled reference has it.

Simple wounds, such as 3 hits, are bound to be in both tables. Of our 694 wounds with three effects or more, 17 are anywhere
in the same column of the reference.
"""

import sys
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rmlab.core.engine.arrays import Floats
from rmlab.core.tables.criticals import (
    BLEED,
    BONUS,
    DEATH,
    EFFECTS,
    HITS,
    KINDS,
    MUST_PARRY,
    MUST_PARRY_PENALTY,
    NO_PARRY,
    OUT,
    PENALTY,
    STUN,
    columns_of,
    model_file,
)
from tests.tools.fit_tables import inline
from tests.tools.reference_criticals import column_of, reference_table, roll_chances

HEADER = """\
# Our own table, and not the book's: one wound for each roll. Made by tests.tools.fit_criticals; see docs/criticals.md.
# Stun, no parry and must parry are rounds, and bleed is hits a round. A death is also an out.
"""
# Each of these has a value for each sized effect, in the order of `EFFECTS`.
STEP = np.array([1, 1, 1, 1, 1, 5, 5, 5])
USUAL_SIZE = np.array([6, 2, 2, 1, 3, 20, 20, 10])
# Our judgement of how many hits a point of each is as bad as. It only puts a column's wounds in order.
AS_BAD_AS = np.array([1, 7, 4, 5, 3, 0.4, 0.1, 0.1])
# How much an error counts, in an effect's chance and in its mean.
CHANCE_COUNTS = np.array([0.3, 3, 2, 1, 3, 1, 0.5, 0.3])
MEAN_COUNTS = np.array([8, 3, 2, 1, 2, 2, 0.3, 0.2])
# The effects whose spread is fitted, and the pairs whose chance of coming together is.
SPREAD = [HITS, STUN, NO_PARRY, BLEED, PENALTY]
PAIRS = np.array([(STUN, NO_PARRY), (STUN, BLEED), (STUN, PENALTY), (BLEED, PENALTY), (NO_PARRY, BLEED)]).T
COUNTS = np.concatenate([CHANCE_COUNTS, MEAN_COUNTS, [1, 3, 2, 1, 1], [1, 0.5, 0.5, 0.2, 0.2], [2, 0.2]])
# The least that is left of a roll that ends the fight, if a house rule lets him fight on.
LEAST_ROUNDS, LEAST_PENALTY = 6, 50
TURNS, TRIES = 1500, 100


def features(wounds):
    """What is averaged over the rolls that leave him standing.

    For each effect: whether it comes, its size, and the size's square root, whose mean falls as sizes grow uneven. Then
    which effects come together, whether he is kept from attacking, and whether nothing happens at all.
    """
    size, has = wounds[..., :OUT] / USUAL_SIZE, wounds[..., :OUT] > 0
    is_held = has[..., STUN] | has[..., NO_PARRY] | has[..., MUST_PARRY]
    together = has[..., PAIRS[0]] & has[..., PAIRS[1]]
    last = np.stack([is_held, harm(wounds) == 0], axis=-1)
    return np.concatenate([has, size, np.sqrt(size[..., SPREAD]), together, last], axis=-1)


def harm(wounds):
    """How bad each wound is, in hits, apart from any out. No parry with no stun costs him his attacks as a stun does."""
    unstunned = np.maximum(wounds[..., NO_PARRY] - wounds[..., STUN], 0)
    return wounds[..., :OUT] @ AS_BAD_AS + unstunned * AS_BAD_AS[STUN]


@dataclass(frozen=True)
class Ending:
    """Some rolls that end the fight: their `share` of all, and over them each effect's `chance` and `mean`."""

    share: float
    chance: Floats
    mean: Floats


@dataclass(frozen=True)
class Statistics:
    """All that is taken from a column of the reference. `standing` has the means of the `features`.

    `out` is of all the rolls that end the fight, and each of those is either a `knock_out` or a `death`.
    """

    standing: Floats
    out: Ending
    knock_out: Ending
    death: Ending


def statistics(kind, column):
    wounds, chances = column_of(reference_table(kind), column)

    def ending(chosen):
        share = chances[chosen].sum()
        weights = chances * chosen / (share or 1)
        return Ending(share, weights @ (wounds > 0), weights @ wounds)

    standing = np.average(features(wounds), axis=0, weights=chances * (1 - wounds[:, OUT]))
    is_out, dies = wounds[:, OUT] > 0, wounds[:, DEATH] > 0
    return Statistics(standing, ending(is_out), ending(is_out & ~dies), ending(dies))


def column_from(wanted, chances, milder, random):
    """Build a column, as a wound for each roll. `milder` is the most `harm` at each roll of the columns to its left."""
    out_from, death_from = (_start_of_top(chances, each.share) for each in (wanted.out, wanted.death))
    wounds = np.zeros((len(chances), len(EFFECTS)), dtype=np.int64)
    standing, ending = wounds[:out_from], wounds[out_from:]
    standing[:, :OUT] = _standing(wanted.standing, chances[:out_from], milder[:out_from], random)
    ending[:, OUT], wounds[death_from:, DEATH] = 1, 1
    for effect in (STUN, BONUS):
        _give_to_the_top(ending, effect, wanted.out, chances[out_from:])
    # Bleeding decides whether one who is knocked out lives.
    _give_to_the_top(wounds[out_from:death_from], BLEED, wanted.knock_out, chances[out_from:death_from])
    _give_to_the_top(wounds[death_from:], BLEED, wanted.death, chances[death_from:])
    # The reference leaves most of these rolls blank, and a house rule may let him fight on. So none is a mild wound.
    worst = standing.max(axis=0)
    ending[:, HITS] = max(round(wanted.out.mean[HITS]), worst[HITS])
    ending[:, NO_PARRY] = np.maximum(ending[:, STUN], max(worst[STUN], worst[NO_PARRY], LEAST_ROUNDS))
    ending[:, PENALTY] = max(worst[PENALTY], LEAST_PENALTY)
    return wounds


def _start_of_top(chances, share):
    """Count the rolls below those top ones whose chances add up to a share, as nearly as they can."""
    from_here_on = np.append(np.cumsum(chances[::-1])[::-1], 0)
    return int(np.argmin(np.abs(from_here_on - share).round(12)))


def _give_to_the_top(wounds, effect, ending, chances):
    """Give an effect at its mean size to as many of the highest of these rolls as its chance asks for."""
    if chance := ending.chance[effect]:
        size = STEP[effect] * round(ending.mean[effect] / chance / STEP[effect])
        wounds[_start_of_top(chances, chance * chances.sum()) :, effect] = size


def _standing(wanted, chances, milder, random):
    """Find wounds for the rolls that leave him standing, by simulated annealing from a plain ramp.

    A column is some bands of rolls, each with one wound. Band `n` lies between `edges[n]` and `edges[n + 1]`.
    """
    rolls = len(chances)
    edges = np.array([edge for edge in (*range(0, 100, 5), *range(125, 250, 25)) if edge < rolls - 2] + [rolls])
    below = np.append(0, np.cumsum(chances)) / chances.sum()
    wounds = _ramp(wanted, (below[edges[1:]] + below[edges[:-1]]) / 2)

    def cost(wounds, edges):
        means = (np.diff(below[edges])[:, None] @ features(wounds))[:, 0]
        # An error counts for more in what is rare.
        misfit = (means - wanted) ** 2 / (wanted + 0.003) @ COUNTS
        return 4000 * misfit + _oddness(wounds, edges, milder)

    for heat in np.geomspace(8, 0.05, TURNS):
        tried = np.repeat(wounds[None], TRIES, axis=0), np.repeat(edges[None], TRIES, axis=0)
        # The first stays as it is, and half of the others change twice.
        for some in (slice(1, None), slice(TRIES // 2, None)):
            _change(tried[0][some], tried[1][some], random)
        best = np.argmin(cost(*tried) - heat * random.gumbel(size=TRIES))
        wounds, edges = tried[0][best], tried[1][best]
    return np.repeat(wounds, np.diff(edges), axis=0)


def _ramp(wanted, places):
    """Give each effect to the highest rolls, in rising sizes. `places` says how far up each band is, from 0 to 1."""
    chance, mean = np.maximum(wanted[:OUT], 1e-9), wanted[OUT : 2 * OUT] * USUAL_SIZE
    along = 1 - (1 - places[:, None]) / chance
    wounds = np.where(along > 0, np.maximum(np.round(mean / chance * (0.4 + 1.2 * along) / STEP), 1) * STEP, 0)
    wounds = _lawful(wounds.astype(np.int64))
    return wounds[np.argsort(harm(wounds), kind="stable")]


def _lawful(wounds):
    """Drop what makes no sense: a must-parry under a stun, a penalty for no must-parry, no parry that outlasts a stun."""
    stun = wounds[..., STUN]
    wounds[..., MUST_PARRY] *= (stun == 0) & (wounds[..., NO_PARRY] == 0)
    wounds[..., MUST_PARRY_PENALTY] *= wounds[..., MUST_PARRY] > 0
    wounds[..., NO_PARRY] = np.where(stun > 0, np.minimum(wounds[..., NO_PARRY], stun), wounds[..., NO_PARRY])
    return wounds


def _change(wounds, edges, random):
    """Make one small change at random in each of some columns, and put their wounds in order again."""
    count, bands, _ = wounds.shape
    each, band, effect = np.arange(count), random.integers(bands, size=count), random.integers(OUT, size=count)
    other = (band + random.choice([-4, -3, -2, -1, -1, 1, 1, 2, 3, 4], count)).clip(0, bands - 1)
    how, way = random.integers(7, size=count), random.choice([-1, 1], count)
    own, others = wounds[each, band, effect], wounds[each, other, effect]
    nudged = np.maximum(own + way * STEP[effect], 0)
    wounds[each, band, effect] = np.select([how < 3, how == 3, how < 6], [nudged, 0, others], own)
    wounds[each, other, effect] = np.where(how == 5, own, wounds[each, other, effect])
    edges[each, band] += (how == 6) * (band > 0) * way * random.integers(1, 3, size=count)
    edges[:] = np.sort(edges.clip(0, edges[0, -1]))
    wounds[:] = wounds[each[:, None], np.argsort(harm(_lawful(wounds)), kind="stable")]


def _oddness(wounds, edges, milder):
    """Score what a GM would frown at in each of some columns."""
    bad = harm(wounds)
    # How far each size is below that of the same effect at some lower roll.
    shrinks = (np.maximum.accumulate(wounds, axis=1) - wounds) * (wounds > 0) / USUAL_SIZE @ [8, 4, 1, 1, 1, 1, 0, 0]
    first_rolls, last_rolls = edges[:, :-1].clip(max=len(milder) - 1), edges[:, 1:] - 1
    is_milder = sum(np.maximum(milder[rolls] - bad, 0) for rolls in (first_rolls, last_rolls))
    leaps = (np.diff(bad) / (bad[:, 1:] + 10)) ** 2
    sprawls = ((wounds / USUAL_SIZE) ** 2).sum(axis=(1, 2))
    # A bad wound that costs no hits.
    is_bare = (wounds[..., HITS] == 0) * np.maximum(bad - 10, 0)
    ragged = (edges % 5 > 0).sum(axis=1) + 1000 * (np.diff(edges) < 2).sum(axis=1)
    in_order = shrinks.sum(axis=1) + 0.7 * is_milder.sum(axis=1) + is_bare.sum(axis=1)
    return in_order + 5 * leaps.sum(axis=1) + 0.01 * sprawls + 0.3 * ragged


def as_toml(kind):
    chances, lines = roll_chances(kind), [HEADER]
    milder = np.zeros(len(chances))
    for place, column in enumerate(columns_of(kind)):
        wounds = column_from(statistics(kind, place), chances, milder, np.random.default_rng(place))
        # Where this column ends the fight, the next has only to match its worst other wound.
        milder = np.maximum(milder, np.maximum.accumulate(harm(wounds) * (1 - wounds[:, OUT])))
        lines.append(f"[{column}]")
        for wound, run in groupby(enumerate(wounds.tolist(), start=1), key=lambda pair: pair[1]):
            rolls = [roll for roll, _ in run]
            effects = {name: size for name, size in zip(EFFECTS, wound, strict=True) if size}
            lines.append(f"{rolls[0]:02}-{rolls[-1]:02} = {inline(effects) if effects else '{}'}")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    for kind in sys.argv[1:] or KINDS:
        model_file(kind).write_text(as_toml(kind), "utf-8")
