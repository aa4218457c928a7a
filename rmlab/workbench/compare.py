"""Compare two rule sets on the same attacks: before and after, and in points of OB."""

from collections.abc import Mapping

import polars as pl

from rmlab import limits
from rmlab.core.engine.checks import clean
from rmlab.core.engine.exact.odds import RESULTS, one_result, prepared_odds
from rmlab.core.engine.frames import Frame, at_most, schema_of, with_results
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.my_weapons import rules_for
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.scenario import DataType
from rmlab.errors import CodeName, InputError, named
from rmlab.workbench.worth import ob_equivalent

METRICS = [name for name in RESULTS if name != "in_range"]


def compare(scenarios: Frame, before: RulesLike, after: RulesLike, *, metric: str = "mean_hits") -> Frame:
    """Show what a change of rules does to each attack, and what that is worth in OB. The odds are exact.

    Parameters
    ----------
    scenarios
        A Polars frame, eager or lazy, with an attack in each row, such as `grid` or `read_scenarios` makes.
    before, after
        The two rule sets, or their names. None is base RMSS.
    metric
        The result column by which the change is valued. A rule about criticals may be worth nothing in "mean_hits"
        and much in "p_out", the chance to end the fight.

    Returns
    -------
    DataFrame or LazyFrame
        The same rows, with each result X of `odds` as X_before, X_after and X_change, and with `ob_equivalent`.

        That is the OB that would move `metric` as much under `before`, read between whole points. It is 0 if the
        metric does not change, and null if no OB can change it so, as with "p_fumble" or past the top of the table.
        Where several would, as with "p_a", which rises and then falls, it is the one nearest to 0.
        It is added to the total OB after any house rule for the bonuses. An OB at which a house rule has no answer,
        such as by dividing by zero, is passed over.

    Examples
    --------
    >>> import rmlab as rm
    >>> swings, ars = rm.grid(weapon="broadsword", at=[1, 13], ob=60), rm.Rules.load("ars-certo")
    >>> rm.compare(swings, None, ars)["ob_equivalent"].round().to_list()
    [0.0, -30.0]

    A rule that turns every E critical into a D leaves the hits alone, but ends fewer fights.

    >>> def no_e(results):
    ...     return results.with_columns(pl.col("critical").str.replace("^E", "D"))
    >>> swing, milder = rm.grid(weapon="broadsword", at=1, ob=60), rm.Rules.load().with_step(no_e)
    >>> [round(rm.compare(swing, None, milder, metric=name)["ob_equivalent"][0]) for name in ("mean_hits", "p_out")]
    [0, -10]
    """
    return compare_by(scenarios, before, after, {"ob_equivalent": named("metric", metric, METRICS)})


def compare_by(scenarios: Frame, before: RulesLike, after: RulesLike, worths: Mapping[str, str]) -> Frame:
    """Do as `compare` does, with several worths in OB. `worths` has each one's column, and the metric that it goes by."""
    old, new = given_rules(before), given_rules(after)
    schema: dict[str, DataType] = {
        f"{name}_{side}": result.dtype for name, result in RESULTS.items() for side in ("before", "after", "change")
    }
    schema |= {"in_range_change": pl.Int64} | dict.fromkeys(worths, pl.Float64)

    def work(batch: pl.DataFrame, first: int) -> pl.DataFrame:
        sides = rules_for(batch, old), rules_for(batch, new)
        prepared, changed = (prepare(clean(batch, rules, first), rules, first) for rules in sides)
        was, now = prepared_odds(prepared), prepared_odds(changed)
        columns: dict[str, pl.Series] = {}
        for name in RESULTS:
            kind = schema[f"{name}_change"]
            change = now[name].cast(kind) - was[name].cast(kind)
            columns |= {f"{name}_before": was[name], f"{name}_after": now[name], f"{name}_change": change}
        for column, metric in worths.items():
            columns[column] = ob_equivalent(prepared, was[metric], now[metric])
        return pl.DataFrame(columns)

    answer: Frame = with_results(at_most(scenarios, limits.COMPARED_ROWS, "compare"), schema, work)
    return answer


def mean_of(scenarios: pl.DataFrame, rules: Rules, metric: str) -> float:
    """Average a metric over a frame. Rows that have none, being out of range, are left out."""
    return mean_in(one_result(scenarios, rules, metric))


def mean_in(results: pl.Series) -> float:
    """Average a result column, and refuse one that has no value."""
    mean = results.mean()
    if not isinstance(mean, float):
        raise InputError("there is no scenario with a ", CodeName(results.name), " to take the mean of")
    return mean


def eager(scenarios: pl.DataFrame | pl.LazyFrame, call: str = "a chart") -> pl.DataFrame:
    """Collect the scenarios for a call that works them out many times over, unless there are too many."""
    schema_of(scenarios)
    return at_most(scenarios.lazy(), limits.TUNED_ROWS, call, "use a sample of them").collect()
