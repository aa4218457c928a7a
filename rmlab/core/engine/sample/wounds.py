"""Roll the end of the pipeline: from criticals to what they do."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Floats, Ints
from rmlab.core.engine.pipeline.criticals import FIRST_LARGE_COLUMN, TINY_TYPE, CriticalSets, Effects, effects_of
from rmlab.core.engine.pipeline.runner import WOUND_STAGES, LogEntry, Pipeline, pipeline_for
from rmlab.core.rule_set import Rules
from rmlab.core.rules.aernth.pulled_punches import pulled_rolls
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.stages import EFFECT_STAGES, Stage
from rmlab.core.tables.criticals import DEATH, HITS, LARGE_ROLLS, MUST_PARRY, MUST_PARRY_PENALTY, NO_PARRY, STEPS, STUN


class CriticalRoller(Protocol):
    """A source of criticals' dice. A critical is told by its attack, the look-up that gave it, and its place there."""

    def critical_dice(self, attacks: Ints, look_up: Ints, place: Ints) -> Ints: ...

    def open_critical_rolls(self, attacks: Ints, look_up: Ints, place: Ints, open_from: int) -> Ints:
        """Make a high open-ended roll for each critical."""

    def effect_chances(self, attacks: Ints, look_up: Ints, place: Ints) -> Floats:
        """Draw for each critical a number from 0 up to 1 for each effect."""


@dataclass(frozen=True)
class RolledWounds:
    """The wounds of some attacks, with a row for each critical that reached its target and a column of `sizes` for each
    effect.

    Its `die` became `ruled` under the rules, and then `roll` if the punch was pulled. That was read in a `column` of the
    `Effects`, which is the one of its `code` unless the target is a large creature.
    """

    attack: Ints
    code: Ints
    die: Ints
    ruled: Ints
    roll: Ints
    sizes: Ints
    column: Ints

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


def own_wounds(victims: pl.DataFrame, codes: Ints, roller: CriticalRoller, rules: Rules) -> RolledWounds:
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
    roller: CriticalRoller,
    log: list[LogEntry] | None = None,
) -> RolledWounds:
    """Roll each critical, read its effects and run the rules on them.

    `pull` is how far each attack may lower a roll that kills.
    """
    sets, attack, effects = criticals.sets, criticals.attack, effects_of(pipeline.rules)
    rows = sets.starts[criticals.set] + criticals.place
    column = sets.columns[rows]
    context = sets.context[rows] if pipeline.acts_at(*WOUND_STAGES) else pl.DataFrame()

    die = ruled = _dice(criticals, column >= FIRST_LARGE_COLUMN, pipeline.rules, roller)
    if pipeline.acts_at(Stage.CRITICAL_ROLL):
        context = pipeline.run([Stage.CRITICAL_ROLL], context.with_columns(critical_roll=die), log=log)
        ruled = context["critical_roll"].to_numpy()
    ruled = np.minimum(ruled, LARGE_ROLLS)
    roll, pulling = ruled.copy(), np.flatnonzero(pull[attack])
    if len(pulling):
        kills = effects.chance[column[pulling], :, DEATH] > 0
        roll[pulling] = pulled_rolls(kills, ruled[pulling], pull[attack[pulling]])

    sizes = _read(effects, column, roll, roller.effect_chances(attack, criticals.look_up, criticals.place))
    if pipeline.acts_at(*EFFECT_STAGES):
        given = [pl.Series(stage.value, sizes[:, effect].copy()) for effect, stage in enumerate(EFFECT_STAGES)]
        sizes[:, : len(given)] = pipeline.run_effects(context.with_columns(*given, critical_roll=roll), log).to_numpy()
    sizes[sizes[:, MUST_PARRY] == 0, MUST_PARRY_PENALTY] = 0
    return RolledWounds(attack, sets.codes[rows], die, ruled, roll, sizes, column)


def _dice(criticals: UnrolledCriticals, is_large: Bools, rules: Rules, roller: CriticalRoller) -> Ints:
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


def _read(effects: Effects, column: Ints, roll: Ints, draws: Floats) -> Ints:
    """Read the size of each effect in the tables, or 0 where its draw is not below its chance."""
    cell = column, roll - 1
    draws[:, MUST_PARRY_PENALTY] = draws[:, MUST_PARRY]
    # Extra hits come first where stun does not, so that a bad critical seldom does nothing at all.
    draws[:, HITS] = np.where(draws[:, STUN] > 0, 1 - draws[:, STUN], 0)
    # No parry comes with the lowest draws for stun, which stun too; and alone with the highest, which do not.
    shifted = draws[:, STUN] + effects.no_parry_alone[cell]
    draws[:, NO_PARRY] = np.where(shifted < 1, shifted, shifted - 1)
    return np.where(draws < effects.chance[cell], effects.size[cell], 0)
