"""Work out the result of every total in some cases at once, so that the many rolls of a fight need only look theirs up."""

import numpy as np

from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.engine.pipeline.cases import Cases, LookUps
from rmlab.core.engine.pipeline.results import Results, results_of
from rmlab.core.rules.stages import Fault, Stage

_STAGES = (Stage.TABLE, Stage.ATTACK, Stage.CRITICAL, Stage.CREATURE, Stage.ARMOR)
# The table grows by so many totals at a time, and has no more than so many results.
_MORE_TOTALS, _MOST_RESULTS = 300, 1_000_000


class ResultTable:
    """A cache of what `results_of` gives for each of some cases, at each unmodified face and each total from 0 up.

    Most of those are never rolled. So it serves only where nobody could tell that the rules have been run on them.
    """

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self._faces = np.flatnonzero(cases.lookup.unmodified_row.any(axis=0))
        self._totals = 0
        self._kept: tuple[LookUps, Results] | None = None
        # A chance gives a total several results, and a rule that reads the total can tell those below 0 apart.
        self._can_grow = not (cases.pipeline.chances or cases.pipeline.reads_the_total)

    def read(self, case: Ints, total: Ints, unmodified: Bools) -> tuple[LookUps, Results] | None:
        """Look up some attacks, or give None if the table cannot have them all."""
        if (highest := int(total.max(initial=0))) >= self._totals:
            self._grow(totals=(highest // _MORE_TOTALS + 1) * _MORE_TOTALS)
        if self._kept is None or highest >= self._totals:
            return None
        look_ups, results = self._kept
        place = np.where(unmodified, self._faces.searchsorted(total), len(self._faces) + np.maximum(total, 0))
        return look_ups.take(place), results.take(case * len(look_ups.total) + place)

    def _grow(self, totals: int) -> None:
        """Work the table out afresh for so many totals, if that may be done."""
        cases, pipeline = self.cases, self.cases.pipeline
        if not self._can_grow or len(cases) * totals > _MOST_RESULTS or not pipeline.may_run_ahead(*_STAGES):
            return
        read = np.concatenate([self._faces, np.arange(totals)])
        look_ups = LookUps.of(read, np.arange(len(read)) < len(self._faces), pipeline)
        try:
            results = results_of(cases, cases.read(np.arange(len(cases))[:, None], look_ups), {})
        except Fault:
            # It may be at a total that nobody rolls. If somebody does, his own blow finds that out.
            self._can_grow = False
        else:
            self._totals, self._kept = totals, (look_ups, results)
