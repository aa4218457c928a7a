"""Legal plans for the search to try: some drawn at random, and some that differ a little from others."""

import numpy as np

from rmlab.character.schooling import ENOUGH_POINTS, Schooling
from rmlab.core.engine.arrays import Floats, Ints


def drawn(schooling: Schooling, count: int, random: np.random.Generator) -> Ints:
    """Plans that each want some skills at a steady pace, and some not at all."""
    skills = len(schooling.skills)
    pace = random.uniform(-0.8, 1.5, (count, skills)).clip(0, 1) * schooling.most_in_a_level
    wishes = _dealt_out(schooling.adolescence + np.round(pace * schooling.levels).astype(np.int64), schooling, random)
    return _made_legal(wishes, random.random((count, skills)), schooling)


def changed(plans: Ints, schooling: Schooling, random: np.random.Generator) -> Ints:
    """Each plan with more ranks in a few skills, and fewer in a few.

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
    wishes[anew] = _dealt_out(schooling.totals(wishes[anew]), schooling, random)
    return _made_legal(wishes, first_wanted, schooling)


def _dealt_out(totals: Ints, schooling: Schooling, random: np.random.Generator) -> Ints:
    """Plans for these ranks and for those that they depend on, which may be more than the points can buy.

    Each skill has the same ranks at every level that is open to it. The odd ones go, the dearest first, to the levels
    with the most points left.
    """
    count, is_open, prefers = np.arange(len(totals)), schooling.ever_open.T, _preferences(schooling)
    to_buy = _with_what_they_depend_on(totals, schooling) - schooling.totals(schooling.settled)
    to_buy = to_buy.clip(0, is_open.sum(axis=1) * schooling.most_in_a_level)
    each_level, odd = np.divmod(to_buy, is_open.sum(axis=1).clip(1))
    plans = each_level[:, None, :] * is_open.T
    one_more = np.minimum(each_level + 1, schooling.most_in_a_level)
    price = schooling.costs(one_more) - schooling.costs(each_level)
    left = schooling.points - schooling.costs(plans).sum(axis=2)
    for skill in np.argsort(-price + random.random(price.shape), axis=1).T:
        room = np.where(is_open[skill], left + prefers[skill], -np.inf)
        gets_one = np.argsort(-room, axis=1).argsort(axis=1) < odd[count, skill][:, None]
        plans[count, :, skill] += gets_one
        left -= gets_one * price[count, skill][:, None]
    return np.asarray(plans)


def _with_what_they_depend_on(totals: Ints, schooling: Schooling) -> Ints:
    """As many ranks in each weapon as in Two-Weapon, and one in each degree below another."""
    totals = totals.copy()
    for place, skill in reversed(list(enumerate(schooling.skills))):
        for other in skill.not_above:
            totals[:, schooling.place[other]] = totals[:, place]
        if skill.follows:
            before = schooling.place[skill.follows]
            totals[:, before] = np.maximum(totals[:, before], totals[:, place].clip(max=1))
    return totals


def _preferences(schooling: Schooling) -> Floats:
    """By skill and level, how many points of room it is worth to put an odd rank there."""
    prefers, lateness = np.zeros((len(schooling.skills), schooling.levels)), np.linspace(0, 0.9, schooling.levels)
    for place, skill in enumerate(schooling.skills):
        # Less than a point only breaks a tie: a skill then comes after those that it depends on.
        for other in skill.not_above:
            prefers[place], prefers[schooling.place[other]] = lateness, -lateness
        # A degree is begun as soon as it opens, whatever the room, so that the next one opens in time.
        if skill.follows:
            before = schooling.place[skill.follows]
            prefers[before, schooling.ever_open[:, before].argmax()] = ENOUGH_POINTS
    return prefers


def _made_legal(wishes: Ints, first_wanted: Floats, schooling: Schooling) -> Ints:
    """The skill that is lowest in `first_wanted` is paid for first, after those that it depends on."""
    for place, skill in reversed(list(enumerate(schooling.skills))):
        for other in (schooling.place[name] for name in (*skill.not_above, skill.follows) if name):
            first_wanted[:, other] = np.minimum(first_wanted[:, other], first_wanted[:, place] - 0.001)
    allowed = schooling.within_the_limits(schooling.after_what_is_settled(wishes))
    return schooling.within_the_limits(schooling.within_the_points(allowed, first_wanted.argsort(axis=1)))
