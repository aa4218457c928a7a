"""The odds of attacks that nobody asked about, which a search tries on its way."""

import numpy as np

from rmlab.core.engine.arrays import Floats, Ints, distinct, run_starts
from rmlab.core.engine.exact.odds import prepared_odds
from rmlab.core.engine.exact.summing import exact_means
from rmlab.core.engine.pipeline.prepared import BONUSES, Prepared
from rmlab.core.halving import in_halves
from rmlab.core.rules.stages import Fault
from rmlab.errors import InputError


def metric_where_known(attacks: Prepared, metric: str) -> Floats:
    """A metric for each attack, or NaN where a user's rule has no answer. The attacks of a case come by rising net."""
    try:
        return prepared_odds(attacks, [metric]).to_series().to_numpy()
    except InputError:
        columns = (attacks[name] for name in attacks.pipeline.case_columns if name not in BONUSES)
        _, case = distinct(columns, len(attacks))

    def values_of(rows: Ints) -> Floats:
        exact_means(attacks.take(rows))
        return prepared_odds(attacks.take(rows), [metric]).to_series().to_numpy()

    def halves(rows: Ints) -> list[Ints]:
        """Halve a stretch of one case's nets, unless it has a fault at both ends and midway. Then it is given up."""
        middle = len(rows) // 2
        if middle and any(_has_an_answer(attacks.take(rows[[place]])) for place in {0, middle, len(rows) - 1}):
            return [rows[:middle], rows[middle:]]
        return []

    values = np.full(len(attacks), np.nan)
    for of_a_case in np.split(np.arange(len(attacks)), run_starts([case])[1:]):
        for rows, found in in_halves(values_of, of_a_case, halves, (Fault, InputError)):
            if not isinstance(found, Exception):
                values[rows] = found
    return values


def _has_an_answer(attacks: Prepared) -> bool:
    try:
        exact_means(attacks)
    except (Fault, InputError):
        return False
    return True
