"""The end of the pipeline, summed over the critical's die: the exact odds of what each set of criticals does.

A rule that reads the total tells thousands of criticals apart, of which few end differently. So after each stage those
that it has treated alike become one *kind* again.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import polars as pl

from rmlab.engine.arrays import Floats, Ints, distinct, distinct_rows
from rmlab.engine.criticals import CriticalSets
from rmlab.engine.effects import effects_of
from rmlab.engine.pipeline import Pipeline
from rmlab.rulekit.stages import EFFECT_STAGES, Stage
from rmlab.tables.criticals import BLEED, HITS, OUT, ROLLS, STUN

_DIE = np.arange(1, ROLLS + 1)
_ROWS_AT_ONCE = 500_000
_NO_KIND = -1


@dataclass(frozen=True)
class _Kinds:
    """Each array has a row for each kind of critical, and then a column for each face of its die.

    `rolled` has the `critical_roll`, and whatever else the effects read of that stage. `sizes` has each effect that a
    rule has changed: what it comes to where the table does not give it, and where it does.
    """

    code: Ints
    rolled: Mapping[str, Ints]
    sizes: Mapping[int, Ints]

    def take(self, rows: Ints) -> "_Kinds":
        rolled = {name: each[rows] for name, each in self.rolled.items()}
        return _Kinds(self.code[rows], rolled, {effect: each[rows] for effect, each in self.sizes.items()})


class WoundOdds:
    """Sets that do the same have one number, and `same_as` gives it for each of `sets`. The rest goes by those numbers."""

    def __init__(self, sets: CriticalSets, pipeline: Pipeline) -> None:
        self._pipeline, self._context, self._effects = pipeline, sets.context, effects_of(pipeline.rules)
        examples, self._kind = distinct([sets.codes], len(sets.codes))
        self._kinds = _Kinds(sets.codes[examples], {"critical_roll": np.tile(_DIE, (len(examples), 1))}, {})
        if len(sets.codes) and pipeline.acts_at(Stage.CRITICAL_ROLL):
            self._change_the_rolls()
        for effect, stage in enumerate(EFFECT_STAGES):
            if len(sets.codes) and pipeline.acts_at(stage):
                self._change_an_effect(effect, stage)
        kinds = sets.by_set(self._kind, _NO_KIND)
        share_a_roll = sets.share_a_roll & (sets.sizes > 1)
        examples, self.same_as = distinct([share_a_roll, *kinds.T], len(kinds))
        self._members, self._share_a_roll = kinds[examples], share_a_roll[examples]

    @cached_property
    def no_stun(self) -> Floats:
        return self._never(STUN)

    @cached_property
    def no_out(self) -> Floats:
        return self._never(OUT)

    @cached_property
    def mean_bleed(self) -> Floats:
        return self._mean(BLEED)

    @cached_property
    def mean_extra_hits(self) -> Floats:
        return self._mean(HITS)

    def extra_hits(self, number: int, below: int) -> Floats:
        """For one set, the chance of each number of extra hits below some limit, with the target not out."""
        chances, sizes, stays = self._standing
        by_die = []
        for kind in (kind for kind in self._members[number] if kind != _NO_KIND):
            extra = np.zeros((ROLLS, min(sizes[kind].max(), below) + 1))
            np.add.at(extra, (_DIE[:, None] - 1, sizes[kind].clip(max=below)), chances[kind] * stays[kind, :, None])
            by_die.append(extra[:, :below])
        if self._share_a_roll[number]:
            by_face = np.array([reduce(np.convolve, each) for each in zip(*by_die, strict=True)])
            return np.asarray(by_face.mean(axis=0)[:below])
        together: Floats = reduce(np.convolve, (extra.mean(axis=0) for extra in by_die), np.ones(1))
        return together[:below]

    @cached_property
    def _standing(self) -> tuple[Floats, Ints, Floats]:
        return *self._outcomes(HITS), self._outcomes(OUT)[0][..., 0]

    def _outcomes(self, effect: int) -> tuple[Floats, Ints]:
        """By kind and face: the chance that the table does not give an effect and that it does, and its size in each case."""
        kinds = self._kinds
        place = kinds.code[:, None], kinds.rolled["critical_roll"] - 1, effect
        chance, size = self._effects.chance[place], self._effects.size[place]
        sizes = kinds.sizes[effect] if effect in kinds.sizes else np.stack([np.zeros_like(size), size], axis=2)
        return np.stack([1 - chance, chance], axis=2), sizes

    def _never(self, effect: int) -> Floats:
        chances, sizes = self._outcomes(effect)
        by_kind = 1 - np.where(sizes > 0, chances, 0).sum(axis=2)
        # `_NO_KIND` reads the row that is added at the end.
        by_die = np.vstack([by_kind, np.ones(ROLLS)])[self._members]
        on_one_roll, on_a_roll_each = by_die.prod(axis=1).mean(axis=1), by_die.mean(axis=2).prod(axis=1)
        return np.asarray(np.where(self._share_a_roll, on_one_roll, on_a_roll_each))

    def _mean(self, effect: int) -> Floats:
        chances, sizes = self._outcomes(effect)
        by_kind = (chances * sizes).sum(axis=2).mean(axis=1)
        return np.asarray(np.append(by_kind, 0)[self._members].sum(axis=1))

    def _change_the_rolls(self) -> None:
        pipeline, stage = self._pipeline, Stage.CRITICAL_ROLL
        read = self._context.select(sorted(pipeline.reads(stage) - {"critical_roll"}))
        examples, alike = distinct(read, len(self._kind))
        wanted = sorted({"critical_roll", *(pipeline.sets(stage) & pipeline.reads(*EFFECT_STAGES))})
        every_die = {"critical_roll": np.broadcast_to(_DIE, (len(examples), ROLLS))}
        rolled = self._run(stage, read, examples, every_die, wanted)
        _, same_rolls = distinct_rows(np.hstack(rolled, dtype=np.int64))
        firsts, kind = distinct([self._kind, same_rolls[alike]], len(alike))
        changed = {name: each[alike[firsts]] for name, each in zip(wanted, rolled, strict=True)}
        self._kinds, self._kind = _Kinds(self._kinds.code[self._kind[firsts]], changed, {}), kind

    def _change_an_effect(self, effect: int, stage: Stage) -> None:
        reads, rolled = self._pipeline.reads(stage), self._kinds.rolled
        chances, sizes = self._outcomes(effect)
        # What cannot happen is not put to the rule, which may have no answer for it.
        inputs = {stage.value: np.where(chances > 0, sizes, sizes[..., ::-1]).reshape(len(sizes), -1)}
        inputs |= {name: np.repeat(each, 2, axis=1) for name, each in rolled.items() if name in reads}
        options, which_option = _different_columns(inputs)

        read = self._context.select(sorted(reads - set(inputs)))
        examples, alike = distinct([self._kind, *read], len(self._kind))
        was = self._kind[examples]
        (changed,) = self._run(
            stage, read, examples, {name: each[was] for name, each in options.items()}, [stage.value]
        )
        firsts, kind = distinct_rows(np.column_stack([was, changed]))
        kinds = self._kinds.take(was[firsts])
        new_sizes = np.take_along_axis(changed[firsts], which_option[was[firsts]], axis=1).reshape(-1, ROLLS, 2)
        self._kinds, self._kind = _Kinds(kinds.code, kinds.rolled, {**kinds.sizes, effect: new_sizes}), kind[alike]

    def _run(
        self, stage: Stage, context: pl.DataFrame, rows: Ints, inputs: Mapping[str, Ints], wanted: Iterable[str]
    ) -> list[Ints]:
        """A stage for some rows of the context, each with every column of the input matrices. It gives such matrices."""
        width = next(iter(inputs.values())).shape[1]
        step, found = max(_ROWS_AT_ONCE // width, 1), []
        for first in range(0, len(rows), step):
            repeated = np.repeat(rows[first : first + step], width)
            own = [pl.Series(name, each[first : first + step].ravel()) for name, each in inputs.items()]
            found.append(
                self._pipeline.run([stage], pl.DataFrame([*own, *(each.gather(repeated) for each in context)]), wanted)
            )
        return [column.to_numpy().reshape(-1, width) for column in pl.concat(found)]


def _different_columns(matrices: Mapping[str, Ints]) -> tuple[dict[str, Ints], Ints]:
    """Narrower matrices, with the different entries of each row; and for each entry, its place in that narrower row."""
    height, width = next(iter(matrices.values())).shape
    row = np.repeat(np.arange(height), width)
    examples, which = distinct([row, *(each.ravel() for each in matrices.values())], len(row))
    counts = np.bincount(row[examples])
    starts = np.cumsum(counts) - counts
    # A row with fewer different entries than the others repeats its last.
    entries = examples[starts[:, None] + np.minimum(np.arange(counts.max()), counts[:, None] - 1)]
    narrower = {name: each.ravel()[entries] for name, each in matrices.items()}
    return narrower, which.reshape(height, width) - starts[:, None]
