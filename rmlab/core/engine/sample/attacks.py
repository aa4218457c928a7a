"""Roll the pipeline, for one attack or a million. `resolve` and every blow of a fight come here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Floats, Ints, places_within, sums_by
from rmlab.core.engine.pipeline.cases import Cases, LookUps
from rmlab.core.engine.pipeline.criticals import FIRST_LARGE_COLUMN, TINY_TYPE, CriticalSets, Effects, effects_of
from rmlab.core.engine.pipeline.dice import SIDES, Dice, roll_on
from rmlab.core.engine.pipeline.results import AttackColumns, Results, results_of
from rmlab.core.engine.pipeline.runner import WOUND_STAGES, LogEntry, Pipeline, pipeline_for
from rmlab.core.engine.sample.result_table import ResultTable
from rmlab.core.rule_set import Rules
from rmlab.core.rules.aernth.pulled_punches import pulled_rolls
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.stages import FATES, WOUND, Stage
from rmlab.core.tables.criticals import LARGE_ROLLS, MUST_PARRY, MUST_PARRY_PENALTY, STEPS

# Gathers, for some of the attacks, the scenario columns that their cases lack.
LateColumns = Callable[[Ints], Mapping[str, pl.Series]]


class Roller(Protocol):
    """A source of dice. `attacks` says for which attacks they are wanted, by their places.

    A critical is told by its attack, the look-up that gave it, and its place there.
    """

    def first_dice(self, dice: list[Dice], which: Ints) -> Ints:
        """Roll the first die of every attack. `which` says whose dice each has."""

    def next_dice(self, attacks: Ints, times: int) -> Ints:
        """Roll a die to add, for attacks that have had so many added before."""

    def rule_chances(self, attacks: Ints, rule: str) -> Floats:
        """Draw numbers from 0 up to 1. A rule acts where its chance is above them."""

    def armor_dice(self, attacks: Ints) -> Ints: ...

    def critical_dice(self, attacks: Ints, look_up: Ints, place: Ints) -> Ints: ...

    def open_critical_rolls(self, attacks: Ints, look_up: Ints, place: Ints, open_from: int) -> Ints:
        """Make a high open-ended roll for each critical."""

    def effect_chances(self, attacks: Ints, look_up: Ints, place: Ints) -> Floats:
        """Draw for each critical a number from 0 up to 1, which picks one of the wounds at its roll."""


@dataclass(frozen=True)
class RolledWounds:
    """The wounds of some attacks, with a row for each critical that reached its target and a column of `sizes` for each
    effect.

    Its `die` became `ruled` under the rules, and then `roll` if the punch was pulled. That was read in a `column` of the
    `Effects`, which is the one of its `code` unless the target is a large creature. `to_traits` has what the rules on it add
    to traits, by the pipeline's columns for that.
    """

    attack: Ints
    code: Ints
    die: Ints
    ruled: Ints
    roll: Ints
    sizes: Ints
    column: Ints
    to_traits: Mapping[str, Ints]

    @property
    def tiny(self) -> Bools:
        return np.asarray(self.code // STEPS == TINY_TYPE)


@dataclass(frozen=True)
class UnrolledCriticals:
    """Criticals that are yet to be rolled. Each has its `attack`, its `look_up`, the `set` of that, and its `place` in it."""

    sets: CriticalSets
    attack: Ints
    look_up: Ints
    set: Ints
    place: Ints


@dataclass(frozen=True)
class Blows:
    """What came of some rolled attacks.

    Each array has a value for each attack. `hits` is what reached the target, and `armor_damage` what the armor lost.

    `hit` is whether the table gave anything. `armor_die` is 0 where none was rolled, and absorbs from `armor_needs` up.
    `look_ups` are those of the attacks that did not fumble.
    `to_traits` has what the rules add to traits after the die, by the pipeline's columns.
    """

    roll: Ints
    total: Ints
    fumble: Bools
    hit: Bools
    absorbed: Bools
    armor_die: Ints
    armor_needs: Ints
    hits: Ints
    armor_damage: Ints
    wounds: RolledWounds
    look_ups: LookUps
    to_traits: Mapping[str, Ints]


def sample(
    cases: Cases,
    case: Ints,
    net: Ints,
    pull: Ints,
    roller: Roller,
    log: list[LogEntry] | None = None,
    table: ResultTable | None = None,
    late: LateColumns | None = None,
) -> Blows:
    """Roll one attack for each `case` and `net` bonus. `pull` is how far each may lower a critical's roll that would kill.

    One who rolls the same cases again and again gives a `table` of them. He may leave out of the cases what only the rules
    on a critical's roll and its wound read, and give that `late`.
    """
    pipeline, which = cases.pipeline, cases.which_dice[case]
    first = roller.first_dice(cases.dice, which)
    if pipeline.has_an_idle_die:
        is_plain = np.array([np.allclose(dice.first_chances[1:], 1 / SIDES, 0, 1e-12) for dice in cases.dice])
        pipeline.note_dice(cases.frame[np.unique(case[~is_plain[which]])])
    fumble, unmodified = (faces[which, first] for faces in cases.special_faces)
    roll = roll_on(first, ~fumble & ~unmodified, pipeline.rules.settings.attack.open_ended_from, roller.next_dice)
    total = np.where(unmodified, roll, roll + net)

    struck = np.flatnonzero(~fumble)
    came_up = {
        each.came_up: each.drawn(
            roller.rule_chances(np.arange(len(case)), each.column), cases.frame[each.column].to_numpy()[case]
        )
        for each in pipeline.chances
    }
    if table and log is None and (kept := table.read(case[struck], total[struck], unmodified[struck])):
        look_ups, results = kept
    else:
        look_ups = LookUps.of(total[struck], unmodified[struck], pipeline, log)
        of_the_struck = {name: each[struck] for name, each in came_up.items()}
        results = results_of(cases, cases.read(case[struck], look_ups), of_the_struck, log)

    def with_fumbles(values: np.ndarray) -> np.ndarray:
        """Spread the values of the attacks that did not fumble over them all, with 0 for a fumble."""
        of_all = np.zeros(len(case), dtype=values.dtype)
        of_all[struck] = values
        return of_all

    armor_die, tested = np.zeros(len(struck), dtype=np.int64), results.absorb_percent > 0
    armor_die[tested] = roller.armor_dice(struck[tested])
    armor_needs = SIDES + 1 - results.absorb_percent
    absorbed = armor_die >= armor_needs
    wounds = roll_wounds(_criticals(results, struck, np.flatnonzero(~absorbed)), pull, pipeline, roller, log, late)
    to_traits = {column: with_fumbles(each) for column, each in results.to_traits.items()}
    to_traits |= {column: sums_by(wounds.attack, each, len(case)) for column, each in wounds.to_traits.items()}
    hit = with_fumbles(results.hit)
    if pipeline.acts_at(Stage.OUTCOME):
        over = AttackColumns(cases, case, {"roll": roll, "fumbled": fumble, "missed": ~hit & ~fumble, **came_up})
        to_traits |= over.added_to_traits_when_over(log)
    return Blows(
        roll=roll,
        total=total,
        fumble=fumble,
        hit=hit,
        absorbed=with_fumbles(absorbed),
        armor_die=with_fumbles(armor_die),
        armor_needs=with_fumbles(armor_needs),
        hits=with_fumbles(np.where(absorbed, 0, results.hits)),
        armor_damage=with_fumbles(np.where(absorbed, results.armor_damage, 0)),
        wounds=wounds,
        look_ups=look_ups,
        to_traits=to_traits,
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


def own_wounds(victims: pl.DataFrame, codes: Ints, roller: Roller, rules: Rules) -> RolledWounds:
    """Roll what fumblers do to themselves. Each of `victims` takes one critical, given as a place in `CRITICALS`.

    His `creature`, `critical_code` and `ignores` act, as for a normal weapon. Formulas, steps and armor do not. A wound's
    `attack` is its victim's row, and a victim who is so large that he ignores his critical has none.
    """
    given = [name for name in ("creature", "critical_code", "ignores") if name in victims and victims[name].count()]
    pipeline = pipeline_for(given, rules).of_the_target_alone
    context = pl.DataFrame([COLUMNS[name].clean(victims[name], rules) for name in given])
    sets = CriticalSets.of(codes[:, None], np.zeros(len(codes), dtype=bool), context, pipeline, None)
    wounded = np.flatnonzero(sets.sizes)
    first = np.zeros_like(wounded)
    return roll_wounds(UnrolledCriticals(sets, wounded, first, wounded, first), np.zeros_like(codes), pipeline, roller)


def roll_wounds(
    criticals: UnrolledCriticals,
    pull: Ints,
    pipeline: Pipeline,
    roller: Roller,
    log: list[LogEntry] | None = None,
    late: LateColumns | None = None,
) -> RolledWounds:
    """Roll each critical, read its effects and run the rules on them.

    `pull` is how far each attack may lower a roll that kills.
    """
    sets, attack, effects = criticals.sets, criticals.attack, effects_of(pipeline.rules)
    rows = sets.starts[criticals.set] + criticals.place
    column = sets.columns[rows]
    has_rules = len(rows) > 0 and pipeline.acts_at(*WOUND_STAGES)
    context = sets.context[rows] if has_rules else pl.DataFrame()
    if has_rules and late:
        context = _with(context, **late(attack))

    die = ruled = _dice(criticals, column >= FIRST_LARGE_COLUMN, pipeline.rules, roller)
    if has_rules and pipeline.acts_at(Stage.CRITICAL_ROLL):
        context = pipeline.run([Stage.CRITICAL_ROLL], _with(context, critical_roll=die), log=log)
        ruled = context["critical_roll"].to_numpy()
    ruled = np.minimum(ruled, LARGE_ROLLS)
    roll, pulling = ruled.copy(), np.flatnonzero(pull[attack])
    if len(pulling):
        kills = effects.may_kill[column[pulling]]
        roll[pulling] = pulled_rolls(kills, ruled[pulling], pull[attack[pulling]])

    sizes = _read(effects, column, roll, criticals, roller)
    if has_rules and pipeline.acts_at(Stage.WOUND):
        read = {name: sizes[:, effect].astype(bool if name in FATES else np.int64) for name, effect in WOUND.items()}
        context = pipeline.run_on_wounds(_with(context, **read, critical_roll=roll), log)
        for name in pipeline.sets(Stage.WOUND).intersection(WOUND):
            sizes[:, WOUND[name]] = context[name].to_numpy()
    sizes[sizes[:, MUST_PARRY] == 0, MUST_PARRY_PENALTY] = 0
    to_traits = {name: context[name].to_numpy() for name in pipeline.to_traits(*WOUND_STAGES) if has_rules}
    return RolledWounds(attack, sets.codes[rows], die, ruled, roll, sizes, column, to_traits)


def _with(frame: pl.DataFrame, **columns: np.ndarray | pl.Series) -> pl.DataFrame:
    """Add or replace some columns. Unlike `with_columns` this makes no query, which a fight would pay for at each turn."""
    kept = [column for column in frame if column.name not in columns]
    return pl.DataFrame([*kept, *(pl.Series(name, values) for name, values in columns.items())])


def _dice(criticals: UnrolledCriticals, is_large: Bools, rules: Rules, roller: Roller) -> Ints:
    """Roll each critical's die. Those that share a roll take that of the first in their set."""

    def those(chosen: Bools) -> tuple[Ints, Ints, Ints]:
        return criticals.attack[chosen], criticals.look_up[chosen], criticals.place[chosen]

    has_own_die = (criticals.place == 0) | ~criticals.sets.share_a_roll[criticals.set]
    dice, is_plain = np.zeros(len(is_large), dtype=np.int64), has_own_die & ~is_large
    dice[is_plain] = roller.critical_dice(*those(is_plain))
    if is_large.any():
        dice[is_large] = roller.open_critical_rolls(
            *those(is_large), rules.settings.large_creatures.large_open_ended_from
        )
    return np.asarray(dice[has_own_die][np.cumsum(has_own_die) - 1])


def _read(effects: Effects, column: Ints, roll: Ints, criticals: UnrolledCriticals, roller: Roller) -> Ints:
    """Read each critical's wound in the tables. Where a roll has several, one draw picks among them."""
    rows = effects.first[column, roll - 1]
    if (effects.count[column, roll - 1] > 1).any():
        draws = roller.effect_chances(criticals.attack, criticals.look_up, criticals.place)
        rows = effects.pick(column, roll, draws)
    return effects.wounds[rows]
