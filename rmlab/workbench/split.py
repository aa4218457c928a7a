"""Share a change of rules among the settings that differ, to show which makes the difference."""

import math
from itertools import combinations

import polars as pl

from rmlab import limits
from rmlab.core.my_weapons import rules_for
from rmlab.core.rule_set import RulesLike
from rmlab.errors import InputError, named
from rmlab.workbench.compare import METRICS, eager, mean_of
from rmlab.workbench.mixes import Mixes


def split(
    scenarios: pl.DataFrame | pl.LazyFrame, before: RulesLike, after: RulesLike, *, metric: str = "mean_hits"
) -> pl.DataFrame:
    """Find which setting makes the difference, by sharing the change in a metric's mean among those that differ.

    Parameters
    ----------
    scenarios
        A Polars frame with an attack in each row, such as `grid` or `read_scenarios` makes.
    before, after
        The two rule sets, or their names. None is base RMSS.
    metric
        The result column whose mean over the scenarios is shared out, such as "p_out".

    Returns
    -------
    DataFrame
        A row for each `setting` that differs, the largest first, with its value `before` and `after` and its `part`
        of the change. A part is the setting's Shapley value: what it adds, averaged over every order of making the
        changes. So the parts add up to the whole. The tables count as one setting, and so do the wear thresholds.

    Examples
    --------
    >>> import rmlab as rm
    >>> parts = rm.split(rm.grid(weapon="mace", at=13, ob=120), None, rm.Rules.load("ars-certo", "aernth"))
    >>> parts.filter(pl.col("part") != 0)["setting"].to_list()
    ['armor.absorbs', 'breaking.enabled']
    """
    frame, metric = eager(scenarios, "split"), named("metric", metric, METRICS)
    old, new = rules_for(frame, before), rules_for(frame, after)
    mixes, means = Mixes(old, new), dict[frozenset[str], float]()
    groups = mixes.groups

    def mean(changed: frozenset[str]) -> float:
        if changed not in means:
            means[changed] = mean_of(frame, mixes.with_changes(changed), metric)
        return means[changed]

    every = frozenset(groups)
    idle = frozenset(
        name for name in groups if mean(frozenset([name])) == mean(frozenset()) and mean(every - {name}) == mean(every)
    )
    # Settings that do nothing alone, first or last, may still do something together.
    idle = idle if mean(idle) == mean(frozenset()) and mean(every - idle) == mean(every) else frozenset()
    active = [name for name in groups if name not in idle]
    if len(active) > limits.SPLIT_SETTINGS:
        raise InputError(
            f"{len(active)} settings change these scenarios; the limit for a split is {limits.SPLIT_SETTINGS}"
        )
    if frame.height * 2 ** len(active) > limits.SPLIT_ATTACKS:
        raise InputError(
            f"a split among {len(active)} settings takes at most {limits.SPLIT_ATTACKS // 2 ** len(active):,} scenarios, "
            f"not {frame.height:,}; use a sample of them"
        )
    parts = dict.fromkeys(groups, 0.0)
    for name in active:
        for size in range(len(active)):
            weight = 1 / (len(active) * math.comb(len(active) - 1, size))
            for others in map(frozenset, combinations([other for other in active if other != name], size)):
                parts[name] += weight * (mean(others | {name}) - mean(others))
    shown = {name: mixes.shown(name) for name in groups}
    rows = [
        (name, *(str(value).lower() if isinstance(value, bool) else str(value) for value in shown[name]), part)
        for name, part in parts.items()
    ]
    schema = {"setting": pl.String, "before": pl.String, "after": pl.String, "part": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").sort(pl.col("part").abs(), descending=True, maintain_order=True)
