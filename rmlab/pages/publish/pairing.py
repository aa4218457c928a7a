"""Keep one state for all the pairs of an OB and a DB that have the same difference, where that changes no figure.

Such a state is worked out at a DB of 0. Its caption has blanks for the two, and pair.js fills them in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rmlab import limits
from rmlab.charts.captions import TOTALS
from rmlab.charts.question import Question, is_number, is_setting
from rmlab.core.engine.pipeline.net_alone import rule_that_reads_ob_or_db
from rmlab.core.engine.pipeline.runner import pipeline_for
from rmlab.core.house.rule import HouseRule
from rmlab.errors import CodeName, InputError

PAIR = ("ob", "db")
Positions = Mapping[str, Sequence[object]]


class CannotPair(Exception):
    """Some state of a panel tells an OB from a DB. Its message says what does."""


def may_pair(question: Question, plan: Positions) -> bool:
    """Tell whether a chart with these controls could pair them, if the rules of each of its states allow."""
    along = [str(question.values.get("x")), *(name for name, value in question.values.items() if type(value) is tuple)]
    measures = plan.get("measure", [question.values.get("measure")])
    return (
        question.view.by_the_net
        and all(name in plan and all(is_number(each) and each % 1 == 0 for each in plan[name]) for name in PAIR)
        and not any(name in PAIR or is_setting(name) for name in along)
        and not any(measure in TOTALS for measure in measures)
    )


def differences(plan: Positions) -> list[object]:
    """List each OB less DB that the two sliders can come to."""
    return [*np.unique(np.subtract.outer(*(np.array(plan[name], dtype=np.int64) for name in PAIR))).tolist()]


def described(plan: Positions) -> dict[str, object]:
    """Describe the pair for pair.js: its controls' places, the differences, and the largest number that either takes."""
    return {"places": [list(plan).index(name) for name in PAIR], "differences": differences(plan), "most": limits.BONUS}


def for_any_pair(question: Question) -> Question:
    """Make a question stand for all with its difference, or refuse if a rule of it or of its baseline would not let it."""
    names = {*question.scenario, "weapon", "at", question.values.get("x") or "at"}
    for _, rules in question.sides():
        if rule := rule_that_reads_ob_or_db(pipeline_for(names & rules.settings.scenario_columns().keys(), rules)):
            which = f"the house rule “{rule.title}”" if isinstance(rule, HouseRule) else f"a rule of {rules.name}"
            raise CannotPair(f"{which} reads the OB or the DB by itself")
    return replace(question, blanks=PAIR)


def check_error(error: InputError) -> None:
    """Refuse an error that quotes the OB or the DB, since it would not hold for another pair."""
    if any(isinstance(part, CodeName) and part.name in PAIR for part in error.parts):
        raise CannotPair("some of its attacks are impossible")
