"""The odds of attacks that nobody asked about, which a search tries on its way."""

from collections.abc import Iterator

import numpy as np

from rmlab.core.engine.arrays import Floats, Ints, distinct, run_starts
from rmlab.core.engine.exact import exact_means
from rmlab.core.engine.odds import prepared_odds
from rmlab.core.engine.prepared import BONUSES, Prepared
from rmlab.core.rules.stages import Fault
from rmlab.errors import InputError


def metric_where_known(attacks: Prepared, metric: str) -> Floats:
    """A metric for each attack, or NaN where a user's rule has no answer. The attacks of a case come by rising net."""
    try:
        return prepared_odds(attacks, [metric]).to_series().to_numpy()
    except InputError:
        columns = (attacks[name] for name in attacks.pipeline.case_columns if name not in BONUSES)
        _, case = distinct(columns, len(attacks))
    cases = np.split(np.arange(len(attacks)), run_starts([case])[1:])
    values = np.full(len(attacks), np.nan)
    for rows in (stretch for of_a_case in cases for stretch in _with_answers(attacks, of_a_case)):
        values[rows] = prepared_odds(attacks.take(rows), [metric]).to_series().to_numpy()
    return values


def _with_answers(attacks: Prepared, rows: Ints) -> Iterator[Ints]:
    """The stretches of one case's nets that have no fault. One that has a fault at both ends and midway is given up."""
    if _has_an_answer(attacks.take(rows)):
        yield rows
        return
    middle = len(rows) // 2
    if middle and any(_has_an_answer(attacks.take(rows[[place]])) for place in {0, middle, len(rows) - 1}):
        yield from _with_answers(attacks, rows[:middle])
        yield from _with_answers(attacks, rows[middle:])


def _has_an_answer(attacks: Prepared) -> bool:
    try:
        exact_means(attacks)
    except (Fault, InputError):
        return False
    return True
