"""The criticals of some attacks, once the rules have acted on each of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rmlab.engine.arrays import Bools, Ints, places_within
from rmlab.engine.lookup import NO_CRITICAL
from rmlab.engine.pipeline import CRITICAL_STAGES, Entry, Pipeline
from rmlab.rulekit.stages import Stage
from rmlab.tables.cells import CRITICALS, TINY, TYPES
from rmlab.tables.criticals import STEPS

_TYPE_NAMES = pl.Series("critical", list(TYPES.values()), dtype=pl.Enum(list(TYPES.values())))
_TINY_TYPE = list(TYPES).index(TINY)


@dataclass(frozen=True)
class CriticalSets:
    """A set is the criticals of one cell, for all the attacks that the rules cannot tell apart.

    `sizes` and `share_a_roll` have a value for each set. `codes` and `context` have a row for each critical, set by set:
    its place in `CRITICALS`, and the columns that rules read of it, if any rule does.
    """

    sizes: Ints
    share_a_roll: Bools
    codes: Ints
    context: pl.DataFrame

    @classmethod
    def of(
        cls, listed: Ints, share_a_roll: Bools, context: pl.DataFrame, pipeline: Pipeline, log: list[Entry] | None
    ) -> "CriticalSets":
        """`listed` and `context` have a row for each set, with its criticals as the table gives them."""
        sets, places = np.nonzero(listed != NO_CRITICAL)
        codes = listed[sets, places]
        if pipeline.acts_at(*CRITICAL_STAGES):
            kind, step = np.divmod(codes, STEPS)
            own = [_TYPE_NAMES.gather(kind), pl.Series("severity", step + 1)]
            context = pl.DataFrame([*own, *(column.gather(sets) for column in context)])
        if pipeline.acts_at(Stage.CRITICAL, Stage.CREATURE):
            context = pipeline.run([Stage.CRITICAL, Stage.CREATURE], context, log=log)
            severity = context["severity"].to_numpy()
            kept = np.flatnonzero(severity > 0)
            sets, codes, context = sets[kept], (kind * STEPS + severity - 1)[kept], context[kept]
        return cls(np.bincount(sets, minlength=len(listed)), share_a_roll, codes, context)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def by_set(self, values: Ints, filler: int) -> Ints:
        """A value of each critical as a matrix, with a row for each set."""
        matrix = np.full((len(self.sizes), self.sizes.max(initial=1)), filler)
        matrix[np.repeat(np.arange(len(self.sizes)), self.sizes), places_within(self.sizes)] = values
        return matrix

    def names(self, number: int) -> tuple[str, ...]:
        """The criticals of one set, such as ("ES", "AS")."""
        return tuple(CRITICALS[code] for code in self.codes[self.starts[number] :][: self.sizes[number]])

    @cached_property
    def worst(self) -> dict[str, Ints]:
        """For each set, the worst severity among its ordinary criticals and among its Tiny ones; 0 with none."""
        ordinary, tiny = self._severities
        return {"worst_severity": ordinary.max(axis=1), "worst_tiny": tiny.max(axis=1)}

    @cached_property
    def sums(self) -> dict[str, Ints]:
        """For each set, how many criticals it has of both kinds, and their severities added up."""
        ordinary, tiny = self._severities
        return {
            "critical_count": (ordinary > 0).sum(axis=1),
            "tiny_count": (tiny > 0).sum(axis=1),
            "severity_steps": ordinary.sum(axis=1),
            "tiny_steps": tiny.sum(axis=1),
        }

    @cached_property
    def _severities(self) -> tuple[Ints, Ints]:
        kind, step = np.divmod(self.codes, STEPS)
        is_tiny = kind == _TINY_TYPE
        return self.by_set(np.where(is_tiny, 0, step + 1), 0), self.by_set(np.where(is_tiny, step + 1, 0), 0)
