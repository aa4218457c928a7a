"""The sampled way to run the pipeline: roll it, for one attack or a million. `resolve` and every blow of a fight come here."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from rmlab.engine.arrays import Bools, Floats, Ints, places_within
from rmlab.engine.cases import Cases, LookUps
from rmlab.engine.dice import FACES, SIDES, Dice, roll_on
from rmlab.engine.effects import effects_of
from rmlab.engine.pipeline import Entry, Pipeline
from rmlab.engine.results import Results, results_of
from rmlab.rulekit.stages import EFFECT_STAGES, Stage
from rmlab.rules.pulled_punches import pulled_rolls
from rmlab.tables.criticals import DEATH, MUST_PARRY, MUST_PARRY_PENALTY, NO_PARRY, STUN


class Roller(Protocol):
    """Where the dice come from. `attacks` says for which attacks they are wanted, by their places."""

    def first_dice(self, dice: list[Dice], which: Ints) -> Ints:
        """The first die of every attack. `which` says whose dice each has."""

    def next_dice(self, attacks: Ints, times: int) -> Ints:
        """A die to add, to attacks that have had so many added before."""

    def rule_chances(self, attacks: Ints, rule: str) -> Floats:
        """Numbers from 0 up to 1. A rule acts where its chance is above them."""

    def armor_dice(self, attacks: Ints) -> Ints: ...

    def critical_dice(self, attacks: Ints, look_up: Ints, place: Ints) -> Ints:
        """A die for each critical, which is told by its attack, the look-up that gave it, and its place in that cell."""

    def effect_chances(self, attacks: Ints, look_up: Ints, place: Ints) -> Floats:
        """For each critical, a number from 0 up to 1 for each effect."""


@dataclass(frozen=True)
class Wounds:
    """A row for each critical that reached its target, attack by attack. `sizes` has a column for each effect.

    Its `die` became `ruled` under the house rules, and then `roll` if the punch was pulled.
    """

    attack: Ints
    code: Ints
    die: Ints
    ruled: Ints
    roll: Ints
    sizes: Ints


@dataclass(frozen=True)
class Blows:
    """Each array has a value for each attack. `hits` is what reached the target, and `armor_damage` what the armor lost.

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
    wounds: Wounds
    look_ups: LookUps


def sample(cases: Cases, case: Ints, net: Ints, pull: Ints, roller: Roller, log: list[Entry] | None = None) -> Blows:
    """One attack for each `case` and `net` bonus. `pull` is how far each may lower a critical's roll that would kill."""
    pipeline, which = cases.pipeline, cases.which_dice[case]
    first = roller.first_dice(cases.dice, which)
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
        """A value for every attack, from one for each that did not fumble."""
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
        wounds=_wounds(results, struck, np.flatnonzero(~absorbed), pull, pipeline, roller, log),
        look_ups=look_ups,
    )


def _wounds(
    results: Results,
    attacks: Ints,
    through: Ints,
    pull: Ints,
    pipeline: Pipeline,
    roller: Roller,
    log: list[Entry] | None,
) -> Wounds:
    """`attacks` has each result's attack, and `through` the results that the armor did not take."""
    groups, sets, effects = results.criticals, results.criticals.sets, effects_of(pipeline.rules)
    look_ups = groups.laps[results.group[through]] + 1
    result, look_up = np.repeat(through, look_ups), places_within(look_ups)
    group = results.group[result]
    cell = np.where(look_up < groups.laps[group], groups.lap_set[group], groups.last_set[group])
    counts = sets.sizes[cell]
    attack, look_up, cell = (np.repeat(each, counts) for each in (attacks[result], look_up, cell))
    place = places_within(counts)
    critical = sets.starts[cell] + place
    code = sets.codes[critical]

    has_own_die = (place == 0) | ~sets.share_a_roll[cell]
    dice = roller.critical_dice(attack[has_own_die], look_up[has_own_die], place[has_own_die])
    die = dice[np.cumsum(has_own_die) - 1]
    context = sets.context[critical] if pipeline.acts_at(Stage.CRITICAL_ROLL, *EFFECT_STAGES) else pl.DataFrame()
    ruled = die
    if pipeline.acts_at(Stage.CRITICAL_ROLL):
        context = pipeline.run([Stage.CRITICAL_ROLL], context.with_columns(critical_roll=die), log=log)
        ruled = context["critical_roll"].to_numpy()
    roll, pulling = ruled.copy(), np.flatnonzero(pull[attack])
    if len(pulling):
        roll[pulling] = pulled_rolls(effects.chance[code[pulling], :, DEATH] > 0, ruled[pulling], pull[attack[pulling]])

    chances = roller.effect_chances(attack, look_up, place)
    chances[:, MUST_PARRY_PENALTY] = chances[:, MUST_PARRY]
    chances[:, NO_PARRY] = chances[:, STUN]  # Rounds of no parry are among those of stun.
    sizes = np.where(chances < effects.chance[code, roll - 1], effects.size[code, roll - 1], 0)
    if pipeline.acts_at(*EFFECT_STAGES):
        _change_the_effects(sizes, context.with_columns(critical_roll=roll), pipeline, log)
    return Wounds(attack, code, die, ruled, roll, sizes)


def _change_the_effects(sizes: Ints, context: pl.DataFrame, pipeline: Pipeline, log: list[Entry] | None) -> None:
    names = [stage.value for stage in EFFECT_STAGES]
    given = context.with_columns(pl.Series(name, sizes[:, effect].copy()) for effect, name in enumerate(names))
    entries: list[Entry] = []
    sizes[:, : len(names)] = pipeline.run(EFFECT_STAGES, given, names, entries).to_numpy()
    # Rounds with no parry never outlast a stun that some rule has lowered.
    for entry in entries:
        lowered = (entry.after["stun"] < entry.before["stun"]).to_numpy()
        sizes[lowered, NO_PARRY] = np.minimum(sizes[lowered, NO_PARRY], sizes[lowered, STUN])
    if log is not None:
        log += entries
