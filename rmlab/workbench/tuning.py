"""Tune a setting to a target, and find the settings that matter."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import polars as pl

from rmlab.core.engine.checks import check_names, clean
from rmlab.core.engine.pipeline.prepared import prepare
from rmlab.core.my_weapons import rules_for
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules, RulesLike
from rmlab.core.rules.book import LINES
from rmlab.core.settings import Setting, walk
from rmlab.errors import CodeName, InputError, named, quote
from rmlab.names import key
from rmlab.workbench.compare import METRICS, eager, mean_of
from rmlab.workbench.search import DECIMALS, Search


class OutOfReach(InputError):
    """A target that a setting cannot meet. `least` and `most` are what it can give."""

    def __init__(self, *parts: object, value: float, least: float, most: float) -> None:
        super().__init__(*parts, value=value)
        self.least, self.most = least, most


@dataclass(frozen=True, repr=False)
class Solution:
    """The answer of `solve`.

    `rules` has the setting at `value`, where the metric's mean is `achieved`. `tried` has each value that was tried.
    """

    setting: str
    value: float | bool | str
    achieved: float
    rules: Rules
    tried: pl.DataFrame = field(compare=False)

    def __repr__(self) -> str:
        return f"{self.setting} = {self.value} gives a {self.tried.columns[1]} of {self.achieved:.6g} (exact)"


def solve(
    scenarios: pl.DataFrame | pl.LazyFrame,
    rules: RulesLike = None,
    *,
    setting: str,
    target: float,
    metric: str = "mean_hits",
) -> Solution:
    """Find the value of a setting that brings a metric's mean over the frame closest to a target.

    Of values that do equally well, it gives the one nearest to the present value. A fractional one is searched to six
    decimals, and then shortened where that does as well.

    Parameters
    ----------
    scenarios
        A frame with one attack in each row. `rm.odds?` lists its columns.
    rules
        The rule set to start from; RMSS if not given.
    setting
        The dotted name of a number, a switch or a choice. A house rule's number, such as "house.soak.per_at", is
        searched between its `from` and `to`.
    target
        The mean that is wanted.
    metric
        A result column of `odds`.

    Returns
    -------
    Solution
        It has the `value`, the mean that it `achieved`, the `rules` with that value, and each value that was `tried`.

    Examples
    --------
    >>> import rmlab as rm
    >>> swing = rm.grid(weapon="mace", at=10, ob=200, fumble=0)
    >>> solve(swing, rm.Rules.load("ars-certo"), setting="armor.base", metric="p_absorbed", target=0.333).value
    13
    """
    frame, metric = eager(scenarios, "solve"), named("metric", metric, METRICS)
    rules = rules_for(frame, rules)
    declared = rules.settings.find(setting)
    if isinstance(target, bool) or not isinstance(target, Real) or not math.isfinite(target):
        raise InputError(f"target is {quote(target)}; it must be a number", value=target)
    mean_of(frame, rules, metric)  # A fault in the scenarios is told now, and not taken for a value that is ruled out.
    search = Search(frame, rules, declared, metric)
    _check_reach(search, float(target))

    def miss(low: float, high: float) -> float:
        return max(low - float(target), float(target) - high, 0)

    allowed = search.least(miss) + HAIR
    for value in _shortest_first(search.nearest(miss, allowed), declared):
        if (achieved := search.mean(value)) is not None and miss(achieved, achieved) <= allowed:
            break
    assert achieved is not None
    tried = pl.DataFrame({"value": list(search.means), metric: list(search.means.values())}, strict=False)
    return Solution(
        declared.name, value, achieved, rules.tune({declared.name: value}), tried.drop_nulls().sort("value")
    )


def _check_reach(search: Search, target: float) -> None:
    """Refuse a target that lies above or below all that the setting can give."""
    seen = [mean for mean in search.means.values() if mean is not None]
    name = CodeName(search.setting.name)
    if not seen:
        raise InputError("no value of ", name, " between the ends of its slider works for these scenarios")
    if min(seen) <= target <= max(seen):
        return
    low, high = search.least(lambda low, _: low), -search.least(lambda _, high: -high)
    if not low - HAIR <= target <= high + HAIR:
        least, most = f"{round(low, 9):z.6g}", f"{round(high, 9):z.6g}"
        reach = (
            [f" stays at {least}, whatever ", name, " is"]
            if high - low <= HAIR
            else [f" can only go from {least} to {most} with ", name]
        )
        start = f"the target {target:g} is out of reach: "
        raise OutOfReach(start, CodeName(search.metric), *reach, value=target, least=low, most=high)


def _shortest_first(value: Any, setting: Setting) -> list[Any]:
    """List the roundings of a value within a step of its slider, the shortest first.

    A search ends on a long decimal, where a designer wants a short one.
    """
    if setting.kind is not float or setting.travel is None or setting.bounds is None or value == setting.value:
        return [value]
    least, most = setting.bounds
    scales = [10**digits for digits in range(DECIMALS)]
    rounded = [end(value * scale) / scale for scale in scales for end in (round, math.floor, math.ceil)]
    return [*(each for each in rounded if least <= each <= most and abs(each - value) < setting.travel[2]), value]


def sensitivity(
    scenarios: pl.DataFrame | pl.LazyFrame, rules: RulesLike = None, *, metric: str = "mean_hits"
) -> pl.DataFrame:
    """Rank the settings that bear on an attack by how much one `step` changes a metric's mean; the most first.

    A step is 1 for a whole number and its slider's step for any other, and goes down where it cannot go up. A switch
    counts as 0 or 1. The settings of weapons that are not in the frame are left out.

    Parameters
    ----------
    scenarios
        A frame with one attack in each row. `rm.odds?` lists its columns.
    rules
        The rule set, or its name; RMSS if not given.
    metric
        A result column of `odds`.

    Returns
    -------
    DataFrame
        The `setting`, its `value`, the `step`, and the `change` in the metric's mean.

    Examples
    --------
    >>> import rmlab as rm
    >>> sensitivity(rm.grid(weapon="mace", at=20, ob=60), rm.Rules.load("ars-certo"))["setting"].head(2).to_list()
    ['armor.absorbs', 'armor.per_at']
    """
    frame, metric = eager(scenarios, "sensitivity"), named("metric", metric, METRICS)
    rules = rules_for(frame, rules)
    check_names(frame.columns)
    cleaned, start = clean(frame, rules), mean_of(frame, rules, metric)
    prepared = prepare(cleaned, rules)
    rows = []
    for setting in settings_that_bear_on(frame, rules):
        for step in _steps(setting):
            value = not setting.value if setting.kind is bool else round(setting.value + step, 9)
            with suppress(InputError):
                tuned = rules.tune({setting.name: value})
                stepped = prepare(cleaned, tuned)
                same_blows = stepped.pipeline.has_the_same_blows_as(prepared.pipeline)
                change = (
                    0 if same_blows and stepped.frame.equals(prepared.frame) else mean_of(frame, tuned, metric) - start
                )
                rows.append((setting.name, float(setting.value), float(step), float(change)))
                break
    found = pl.DataFrame(rows, ["setting", "value", "step", "change"], orient="row")
    return found.sort(pl.col("change").abs().round(12), descending=True, maintain_order=True)


def settings_that_bear_on(scenarios: pl.DataFrame, rules: Rules) -> Iterator[Setting]:
    """Yield the settings of the rules about an attack, with those of only the weapons and maneuvers in these scenarios."""
    cleaned = clean(scenarios, rules)

    def named_in(*columns: str) -> set[str]:
        return {name for column in columns if column in cleaned for name in cleaned[column].drop_nulls().unique()}

    weapons = named_in("weapon", "parry_weapon")
    used = {
        "weapons": set(map(key, weapons)),
        "range.rates": {key(rules.settings.weapons[name].rate) for name in weapons},
        "maneuvers.list": set(map(key, named_in("maneuver"))),
    }
    headings = {"weapons", "house", *(line.heading for line in LINES if line.rule.bears_on_an_attack)}
    for setting in (*walk(rules.settings), *rules.settings.house.figures()):
        holder = used.get(".".join(setting.path[:-2]))
        if setting.path[0] in headings and (holder is None or key(setting.path[-2]) in holder):
            yield setting


def _steps(setting: Setting) -> tuple[float, ...]:
    """List the steps to try from a setting's value: up, and failing that down."""
    if setting.kind is bool:
        return (-1 if setting.value else 1,)
    step = setting.travel and (1 if setting.kind is int else setting.travel[2])
    return (step, -step) if step else ()
