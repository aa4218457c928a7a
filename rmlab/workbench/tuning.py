"""Tune a setting to a target, and find the settings that matter."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from rmlab.attack.bonuses import prepare
from rmlab.attack.scenarios import check_names, clean
from rmlab.errors import InputError, named, quote
from rmlab.names import key
from rmlab.rules.changes import find
from rmlab.rules.declare import Setting, walk
from rmlab.rules.value import Rules, given_rules
from rmlab.workbench.compare import METRICS, eager, mean_of

# These act on the results by total. Any other setting can reach an attack only through its bonuses and its case.
_ON_RESULTS = ("attack", "criticals", "breaking", "armor", "weapons")
_NOT_IN_AN_ATTACK = ("costs", "clock", "spell_lists", "channeling", "fight", "new_weapon")
_EVERY_VALUE = 300


@dataclass(frozen=True, repr=False)
class Solution:
    """`rules` has the setting at `value`, where the metric's mean is `achieved`. `tried` has each value that was tried."""

    setting: str
    value: Any
    achieved: float
    rules: Rules
    tried: pl.DataFrame = field(compare=False)

    def __repr__(self) -> str:
        return f"{self.setting} = {self.value} gives a {self.tried.columns[1]} of {self.achieved:.6g} (exact)"


def solve(
    scenarios: pl.DataFrame | pl.LazyFrame,
    rules: Rules | None = None,
    *,
    setting: str,
    target: float,
    metric: str = "mean_hits",
) -> Solution:
    """The value of a setting that brings a metric's mean over the frame closest to a target.

    Of values that do equally well, it gives the one nearest to the present value.

    >>> import rmlab as rm
    >>> swing = rm.grid(weapon="mace", at=10, ob=200, fumble=0)
    >>> solve(swing, rm.Rules.load("ars-certo"), setting="armor.base", metric="p_absorbed", target=0.333).value
    13
    """
    frame, rules, metric = eager(scenarios), given_rules(rules), named("metric", metric, METRICS)
    declared = find(rules.settings, setting)
    if isinstance(target, bool) or not isinstance(target, Real) or not math.isfinite(target):
        raise InputError(f"target is {quote(target)}; it must be a number")
    means = {declared.value: mean_of(frame, rules, metric)}

    def attempt(value: Any) -> float | None:
        if value not in means:
            with suppress(InputError):  # Another setting or a scenario may rule this value out.
                means[value] = mean_of(frame, rules.tune({declared.name: value}), metric)
        return means.get(value)

    for value in _survey(declared):
        attempt(value)
    low, high = min(means.values()), max(means.values())
    if not low - 1e-9 <= target <= high + 1e-9:
        reach = (
            f"stays at {low:.6g}, whatever {declared.name} is"
            if low == high
            else f"can only go from {low:.6g} to {high:.6g} with {declared.name}"
        )
        raise InputError(f"the target {target:g} is out of reach: {metric} {reach}")

    def miss(value: Any) -> tuple[float, float]:
        return round(abs(means[value] - target), 12), abs(
            value - declared.value
        ) if declared.bounds else value != declared.value

    if declared.bounds:
        whole = declared.kind is int
        crossings = [(a, b) for a, b in pairwise(sorted(means)) if (means[a] - target) * (means[b] - target) < 0]
        for a, b in sorted(crossings, key=lambda ends: min(abs(end - declared.value) for end in ends))[:8]:
            _halve(
                a,
                b,
                whole,
                lambda value, a=a: (mean := attempt(value)) is not None and (mean - target) * (means[a] - target) > 0,
            )
        # The best may lie on a flat stretch, whose nearer end is wanted.
        best = min(means, key=miss)
        _halve(
            best, declared.value, whole, lambda value: attempt(value) is not None and miss(value)[0] <= miss(best)[0]
        )
    best = min(means, key=miss)
    if declared.kind is float:
        # A search ends on a long decimal, where a designer wants the shortest number that does as well.
        short = (end(best * 10**digits) / 10**digits for digits in range(9) for end in (round, math.floor, math.ceil))
        best = next(
            (value for value in short if attempt(value) is not None and miss(value)[0] <= miss(best)[0] + 1e-10), best
        )
    tried = pl.DataFrame({"value": list(means), metric: list(means.values())}, strict=False).sort("value")
    return Solution(declared.name, best, means[best], rules.tune({declared.name: best}), tried)


def _survey(setting: Setting) -> list[Any]:
    """Every value of a short range; for a long one the slider's, and ever wider steps out to its bounds."""
    if setting.bounds is None or setting.travel is None:
        if options := setting.choices or (False, True) * (setting.kind is bool):
            return list(options)
        raise InputError(f"{setting.name} is not a number, a switch or a choice, so it cannot be solved for")
    (least, most), (low, high, _) = setting.bounds, setting.travel
    if setting.kind is int and most - least <= _EVERY_VALUE:
        return list(range(int(least), int(most) + 1))
    wider = (high - low) * 2.0 ** np.arange(-1, 32, 1.5)
    values = np.concatenate([np.linspace(low, high, 21), low - wider, high + wider, [least, most]]).clip(least, most)
    return list(dict.fromkeys(round(value) if setting.kind is int else round(value, 9) for value in values.tolist()))


def _halve(inside: Any, outside: Any, whole: bool, is_inside: Any) -> None:
    while abs(outside - inside) > (1 if whole else 1e-10 * max(abs(inside), 1)):
        middle = (inside + outside) // 2 if whole else (inside + outside) / 2
        inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)


def sensitivity(
    scenarios: pl.DataFrame | pl.LazyFrame, rules: Rules | None = None, *, metric: str = "mean_hits"
) -> pl.DataFrame:
    """A row for each setting that bears on an attack, by how much one `step` changes a metric's mean; the most first.

    A step is 1 for a whole number and its slider's step for any other, and goes down where it cannot go up. A switch
    counts as 0 or 1. The settings of weapons that are not in the frame are left out.

    >>> import rmlab as rm
    >>> sensitivity(rm.grid(weapon="mace", at=20, ob=60), rm.Rules.load("ars-certo"))["setting"].head(2).to_list()
    ['armor.absorbs', 'armor.per_at']
    """
    frame, rules, metric = eager(scenarios), given_rules(rules), named("metric", metric, METRICS)
    check_names(frame.columns)
    cleaned, start = clean(frame, rules), mean_of(frame, rules, metric)
    prepared = prepare(cleaned, rules)
    weapons = {
        name
        for column in ("weapon", "parry_weapon")
        if column in cleaned.columns
        for name in cleaned[column].drop_nulls().unique()
    }
    used = {
        "weapons": set(map(key, weapons)),
        "range.rates": {key(rules.settings.weapons[name].rate) for name in weapons},
    }
    used["maneuvers.list"] = (
        set(map(key, cleaned["maneuver"].drop_nulls().unique())) if "maneuver" in cleaned.columns else set()
    )
    rows = []
    for setting in walk(rules.settings):
        holder = used.get(".".join(setting.path[:-2]))
        if setting.path[0] in _NOT_IN_AN_ATTACK or (holder is not None and key(setting.path[-2]) not in holder):
            continue
        for step in _steps(setting):
            with suppress(InputError):
                tuned = rules.tune(
                    {setting.name: not setting.value if setting.kind is bool else round(setting.value + step, 9)}
                )
                same = setting.path[0] not in _ON_RESULTS and prepare(cleaned, tuned).equals(prepared)
                rows.append((setting.name, setting.value, step, 0 if same else mean_of(frame, tuned, metric) - start))
                break
    columns = dict(zip(("setting", "value", "step", "change"), zip(*rows, strict=True), strict=True))
    found = pl.DataFrame(
        {name: [value if name == "setting" else float(value) for value in values] for name, values in columns.items()}
    )
    return found.sort(pl.col("change").abs().round(12), descending=True, maintain_order=True)


def _steps(setting: Setting) -> tuple[float, ...]:
    if setting.kind is bool:
        return (-1 if setting.value else 1,)
    step = setting.travel and (1 if setting.kind is int else setting.travel[2])
    return (step, -step) if step else ()
