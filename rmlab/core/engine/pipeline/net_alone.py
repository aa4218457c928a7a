"""Tell from what the rules read whether OB and DB count only by their difference."""

import polars as pl

from rmlab.core.engine.pipeline.runner import BLOW_STAGES, SCENARIO_STAGES, Pipeline
from rmlab.core.house.formulas.tree import Node, Operation, Variable, names_in
from rmlab.core.house.rule import HouseRule
from rmlab.core.rules.rule import Rule
from rmlab.core.rules.stages import Change, CodeChange, Stage, columns_in

_FLAT, _TOTALS = ("ob", "db"), ("total_ob", "total_db")
_BONUSES = frozenset({*_FLAT, *_TOTALS})
# These are worked out from the two totals, but only from the one less the other.
_OF_THE_DIFFERENCE = {(Stage.READY, "net"), (Stage.ATTACK, "roll")}


def rule_that_reads_ob_or_db(pipeline: Pipeline) -> Rule | None:
    """Find a rule by which an attack's odds might change when its OB and its DB go up by the same whole number.

    With None they cannot, and both totals go up by just that number. A rule that is in doubt is named.

    >>> import rmlab as rm
    >>> from rmlab.core.engine.pipeline.runner import pipeline_for
    >>> def reader(formula):
    ...     rules = rm.Rules.load().tune({"house.keen": {"total_ob": formula}})
    ...     return rule_that_reads_ob_or_db(pipeline_for(["weapon", "at", "ob", "db"], rules))
    >>> reader("total_ob + 10"), reader("total_ob * 1.1").title
    (None, 'Keen')
    """
    scenario = pipeline.scenario
    for rule in pipeline.rules.in_force:
        parts = [*rule.own_offense(scenario).values(), *rule.offense(scenario).values()]
        parts += rule.defense(scenario).values()
        if rule is pipeline.rules.settings.attack:
            parts = [part for part in parts if not any(part.meta.eq(pl.col(name)) for name in _FLAT)]
        read = columns_in(*parts, *(check.broken for check in rule.checks(scenario)))
        if die := rule.first_die(scenario):
            read |= die.reads | columns_in(die.applies)
        if read & _BONUSES:
            return rule
    for stage in (*SCENARIO_STAGES, Stage.TABLE, *BLOW_STAGES):
        for rule, change in pipeline.changes_at(stage):
            if (change.reads | change.sets) & _BONUSES and not _keeps_to_the_difference(pipeline, stage, rule, change):
                return rule
    return None


def _keeps_to_the_difference(pipeline: Pipeline, stage: Stage, rule: Rule, change: Change | CodeChange) -> bool:
    """Tell whether a change that reads OB or DB only sums them, takes the one from the other, or adds to a total."""
    if isinstance(change, CodeChange):
        return False
    if rule is pipeline.rules.settings.attack and stage is Stage.TOTALS:
        return True
    for name, value in change.values.items():
        read = columns_in(value) & _BONUSES
        if name in _TOTALS:
            # A rule's own number may hide a name of ours.
            if not isinstance(rule, HouseRule) or read != {name} or name in rule.numbers:
                return False
            if not _only_adds_to(name, rule.parsed(pipeline.rules.listings)[name].tree):
                return False
        elif read and (stage, name) not in _OF_THE_DIFFERENCE:
            return False
    return True


def _only_adds_to(name: str, formula: Node) -> bool:
    """Tell whether a formula is a name with something added to it that does not depend on that name."""
    match formula:
        case Variable():
            return formula.name == name
        case Operation("+", (first, second)) if name not in names_in(first):
            return _only_adds_to(name, second)
        case Operation("+" | "-", (first, second)):
            return name not in names_in(second) and _only_adds_to(name, first)
        case Operation("if", (test, *sides)):
            return name not in names_in(test) and all(_only_adds_to(name, side) for side in sides)
    return False
