"""Roll the pipeline, for one attack or a million. `resolve` and every blow of a fight come here."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rmlab.core.engine.arrays import Bools, Floats, Ints, places_within
from rmlab.core.engine.pipeline.cases import Cases, LookUps
from rmlab.core.engine.pipeline.dice import FACES, SIDES, Dice, roll_on
from rmlab.core.engine.pipeline.results import Results, results_of
from rmlab.core.engine.pipeline.runner import LogEntry
from rmlab.core.engine.sample.wounds import CriticalRoller, RolledWounds, UnrolledCriticals, roll_wounds


class Roller(CriticalRoller, Protocol):
    """A source of dice. `attacks` says for which attacks they are wanted, by their places."""

    def first_dice(self, dice: list[Dice], which: Ints) -> Ints:
        """Roll the first die of every attack. `which` says whose dice each has."""

    def next_dice(self, attacks: Ints, times: int) -> Ints:
        """Roll a die to add, for attacks that have had so many added before."""

    def rule_chances(self, attacks: Ints, rule: str) -> Floats:
        """Draw numbers from 0 up to 1. A rule acts where its chance is above them."""

    def armor_dice(self, attacks: Ints) -> Ints: ...


@dataclass(frozen=True)
class Blows:
    """What came of some rolled attacks.

    Each array has a value for each attack. `hits` is what reached the target, and `armor_damage` what the armor lost.

    `hit` is whether the table gave anything, and `armor_die` is 0 where none was rolled. `look_ups` are those of the
    attacks that did not fumble.
    """

    roll: Ints
    total: Ints
    fumble: Bools
    hit: Bools
    absorbed: Bools
    armor_die: Ints
    hits: Ints
    armor_damage: Ints
    wounds: RolledWounds
    look_ups: LookUps


def sample(cases: Cases, case: Ints, net: Ints, pull: Ints, roller: Roller, log: list[LogEntry] | None = None) -> Blows:
    """Roll one attack for each `case` and `net` bonus. `pull` is how far each may lower a critical's roll that would kill."""
    pipeline, which = cases.pipeline, cases.which_dice[case]
    first = roller.first_dice(cases.dice, which)
    if pipeline.has_an_idle_die:
        is_plain = np.array([np.allclose(dice.first_chances[1:], 1 / SIDES, 0, 1e-12) for dice in cases.dice])
        pipeline.note_dice(cases.frame[np.unique(case[~is_plain[which]])])
    fumble = np.array([dice.fumbles(FACES) for dice in cases.dice])[which, first]
    unmodified = np.array([dice.are_unmodified(FACES) for dice in cases.dice])[which, first]
    roll = roll_on(first, ~fumble & ~unmodified, pipeline.rules.settings.attack.open_ended_from, roller.next_dice)
    total = np.where(unmodified, roll, roll + net)

    struck = np.flatnonzero(~fumble)
    came_up = {
        chance.came_up: roller.rule_chances(struck, chance.column) < cases.frame[chance.column].to_numpy()[case[struck]]
        for chance in pipeline.chances
    }
    look_ups = LookUps.of(total[struck], unmodified[struck], pipeline, log)
    results = results_of(cases, cases.read(case[struck], look_ups), came_up, log)

    def with_fumbles(values: np.ndarray) -> np.ndarray:
        """Spread the values of the attacks that did not fumble over them all, with 0 for a fumble."""
        of_all = np.zeros(len(case), dtype=values.dtype)
        of_all[struck] = values
        return of_all

    armor_die, tested = np.zeros(len(struck), dtype=np.int64), results.absorb_percent > 0
    armor_die[tested] = roller.armor_dice(struck[tested])
    absorbed = armor_die > SIDES - results.absorb_percent
    return Blows(
        roll=roll,
        total=total,
        fumble=fumble,
        hit=with_fumbles(results.hit),
        absorbed=with_fumbles(absorbed),
        armor_die=with_fumbles(armor_die),
        hits=with_fumbles(np.where(absorbed, 0, results.hits)),
        armor_damage=with_fumbles(np.where(absorbed, results.armor_damage, 0)),
        wounds=roll_wounds(_criticals(results, struck, np.flatnonzero(~absorbed)), pull, pipeline, roller, log),
        look_ups=look_ups,
    )


def _criticals(results: Results, attacks: Ints, through: Ints) -> UnrolledCriticals:
    """List the criticals that reach their targets.

    `attacks` has each result's attack, and `through` the results that the armor did not take.
    """
    groups, sets = results.criticals, results.criticals.sets
    look_ups = groups.laps[results.group[through]] + 1
    result, look_up = np.repeat(through, look_ups), places_within(look_ups)
    group = results.group[result]
    cell = np.where(look_up < groups.laps[group], groups.lap_set[group], groups.last_set[group])
    counts = sets.sizes[cell]
    attack, look_up, cell = (np.repeat(each, counts) for each in (attacks[result], look_up, cell))
    return UnrolledCriticals(sets, attack, look_up, cell, places_within(counts))
