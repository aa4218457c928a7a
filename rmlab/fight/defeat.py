"""Exact answers about a passive target: how many attacks bring it down, and how many wear out its armor."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.bonuses import CASE, prepare
from rmlab.engine.dice import NEGLIGIBLE, Floats
from rmlab.engine.outcomes import reached
from rmlab.engine.results import Lookup
from rmlab.engine.rolling import whole_number
from rmlab.engine.scenarios import BATCH_ROWS, answer, check_names, clean, schema_of
from rmlab.engine.sizes import Frame, at_most
from rmlab.errors import InputError
from rmlab.rulekit.columns import in_row
from rmlab.rulekit.rounding import HAIR
from rmlab.rulekit.scenario import Given
from rmlab.rules import armor
from rmlab.rules.criticals import CriticalSet
from rmlab.rules.wounds import table_of
from rmlab.ruleset.value import Rules, given_rules
from rmlab.tables.criticals import HITS, OUT

_BATCH = 200


def attacks_to_defeat(scenarios: Frame, rules: Rules | None = None, *, upto: int = 0) -> Frame:
    """The same rows with `mean_attacks`, `median_attacks` and `p90_attacks` until a target with `hit_points` is down.

    It counts hits, criticals' extra hits and criticals that end the fight. The target does nothing, does not bleed, and
    its armor stays at its given wear. One that cannot be hurt gives infinity. With `upto`, `p_down` lists the chance
    that it is down after each of that many attacks.

    >>> import rmlab as rm
    >>> rm.attacks_to_defeat(rm.grid(weapon="mace", at=1, ob=200, hit_points=[1, 40]))["median_attacks"].to_list()
    [1.0, 2.0]
    """
    chosen, upto = given_rules(rules), whole_number("upto", upto, 0, 1000)
    schema: dict[str, Any] = dict.fromkeys(("mean_attacks", "median_attacks", "p90_attacks"), pl.Float64)
    schema |= {"p_down": pl.List(pl.Float64)} if upto else {}
    columns = pl.Schema({**schema_of(scenarios), **schema})

    def work(frame: pl.DataFrame) -> pl.DataFrame:
        if frame.is_empty():
            check_names(frame.columns, ())
            return columns.to_frame()
        check_names(frame.columns)
        starts = range(0, frame.height, BATCH_ROWS)
        attacks = pl.concat(_attacks(frame.slice(first, BATCH_ROWS), first, chosen) for first in starts)
        cases, places = _distinct(attacks, "hit_points", "hit points")
        found, down = np.empty((cases.height, 3)), np.empty((cases.height, upto))
        for case, ((results, wounds), points) in enumerate(zip(_each(cases, chosen), cases["hit_points"], strict=True)):
            found[case], down[case] = _summary(*_one_attack(results, points, wounds), upto)
        added = pl.DataFrame(found, list(schema)[:3], orient="row")[places]
        if upto:
            added = added.with_columns(p_down=pl.Series(down[places.to_numpy()]).arr.to_list())
        return frame.with_columns(added)

    call = f"attacks_to_defeat with upto={upto}" if upto else "attacks_to_defeat"
    most = min(limits.ODDS_ROWS, limits.CHANCES_DOWN // max(upto, 1))
    result: Frame = answer(at_most(scenarios, most, call), work, columns)
    return result


def _attacks(batch: pl.DataFrame, first: int, rules: Rules) -> pl.DataFrame:
    """All that the answer for each scenario depends on."""
    cleaned = clean(batch, rules, first)
    if "hit_points" not in cleaned.columns or cleaned["hit_points"].has_nulls():
        row = in_row(cleaned["hit_points"].is_null().arg_true()[0], first) if "hit_points" in cleaned.columns else ""
        raise InputError(f"hit_points{row} is not given; attacks_to_defeat needs the target's")
    return prepare(cleaned, rules).select(*CASE, "net", cleaned["hit_points"])


def _distinct(attacks: pl.DataFrame, points: str, noun: str) -> tuple[pl.DataFrame, pl.Series]:
    """The different rows, and each row's place among them. The column `points` has what must be worn down."""
    batches = list(attacks.iter_slices(BATCH_ROWS))
    cases = pl.concat(batch.unique(maintain_order=True) for batch in batches).unique(maintain_order=True)
    if cases.height > limits.OUTCOME_SCENARIOS:
        raise InputError(
            f"there are {cases.height:,} different attacks here; the limit is {limits.OUTCOME_SCENARIOS:,}"
        )
    if (total := cases[points].sum()) > limits.POINTS_IN_ALL:
        raise InputError(
            f"the targets of these {cases.height:,} different attacks have {total:,.0f} {noun} in all; "
            f"the limit is {limits.POINTS_IN_ALL:,}. Ask for them a part at a time"
        )
    numbered = cases.with_row_index("place")
    places = (batch.join(numbered, on=cases.columns, nulls_equal=True, maintain_order="left") for batch in batches)
    return cases, pl.concat(batch["place"] for batch in places)


class _Wounds:
    """For each numbered set of criticals, the chance of each number of extra hits with the target not out."""

    def __init__(self, lookup: Lookup) -> None:
        self.sets = [self._of(each, lookup.rules) for each in lookup.critical_sets]
        self.stays = np.array([chances.sum() for chances in self.sets])

    @staticmethod
    def _of(criticals: CriticalSet, rules: Rules) -> Floats:
        by_roll = []
        for chance, size in (table_of(critical, rules) for critical in criticals.criticals):
            extra = np.zeros((len(chance), size[:, HITS].max() + 1))
            extra[:, 0], extra[np.arange(len(chance)), size[:, HITS]] = 1 - chance[:, HITS], chance[:, HITS]
            by_roll.append(extra * (1 - chance[:, OUT, None]))
        if criticals.one_roll and by_roll:
            return np.asarray(np.mean([reduce(np.convolve, each) for each in zip(*by_roll, strict=True)], axis=0))
        return reduce(np.convolve, (extra.mean(axis=0) for extra in by_roll), np.ones(1))


def _each(cases: pl.DataFrame, rules: Rules) -> Iterator[tuple[dict[str, Any], _Wounds]]:
    """For each case in order, the arrays of all that it can reach; they are empty if it is out of range."""
    lookup = Lookup(cases, rules)
    wounds, names = _Wounds(lookup), ("p", "absorb", "hits", "top_set", "laps", "set", "armor_damage")
    for batch in lookup.locate(cases.with_row_index("case")).iter_slices(_BATCH):
        in_range = batch.drop_nulls("net")
        results = (
            reached(in_range, lookup, NEGLIGIBLE)
            if in_range.height
            else pl.DataFrame(schema=dict.fromkeys(("case", *names), pl.Int64))
        )
        numbers, arrays = results["case"].to_numpy(), {name: results[name].to_numpy() for name in names}
        for case in batch["case"]:
            low, high = np.searchsorted(numbers, [case, case + 1])
            yield {name: array[low:high] for name, array in arrays.items()}, wounds


def _one_attack(results: dict[str, Any], points: int, wounds: _Wounds) -> tuple[float, Floats]:
    """The chance that an attack does any harm; and, if it does, the chance of each number of hits that leaves him up."""
    through, hits = results["p"] * (1 - results["absorb"]), results["hits"]
    survives = np.zeros(max(points, 1))
    kinds = (results["laps"].astype(np.int64) * len(wounds.sets) + results["top_set"]) * len(wounds.sets) + results[
        "set"
    ]
    harm = float(through[hits >= points].sum())
    for kind in np.unique(kinds[hits < points]).tolist():
        (laps, top), last = divmod(kind // len(wounds.sets), len(wounds.sets)), kind % len(wounds.sets)
        chosen = (kinds == kind) & (hits < points)
        extra = reduce(lambda a, b: np.convolve(a, b)[:points], [wounds.sets[top]] * laps, wounds.sets[last])
        direct = np.bincount(hits[chosen], through[chosen])
        spread = np.convolve(direct, extra)[:points]
        survives[: len(spread)] += spread
        # Summed from the harmful results, since 1 less the harmless ones would lose a tiny chance to rounding.
        harm += direct[1:].sum() + direct[0] * (1 - extra[0])
    survives[0] = 0
    return (harm, survives / (harm or 1)) if points else (np.inf, survives)


def _summary(harm: float, survives: Floats, upto: int) -> tuple[list[float], Floats]:
    """The mean, the median and the 90th percentile of the attacks needed; and the chance that he is down after each."""
    from scipy.special import betainc

    if harm in (0, np.inf):
        attacks = np.inf if harm == 0 else 0.0
        return [attacks] * 3, np.full(upto, float(attacks == 0))
    # Each harmful attack does at least one hit, so the number of those that it takes has an end.
    standing, step, up = np.ones(1), np.trim_zeros(survives, "b"), [1.0]
    while up[-1] > 1e-17:
        standing = np.convolve(standing, step)[: len(survives)] if len(step) else np.zeros(1)
        up.append(standing.sum())
    needs, counts, harm = -np.diff(up), np.arange(1, len(up)), min(harm, 1)

    def down_after(attacks: Any) -> Floats:
        """By the binomial tail: the chance that enough of so many attacks were harmful."""
        spare = np.asarray(attacks, dtype=float)[:, None] - counts + 1
        return np.asarray(np.where(spare > 0, betainc(counts, np.maximum(spare, 1), harm), 0) @ needs)

    def quantile(share: float) -> float:
        low, high = 0.0, np.ceil(mean / (1 - share)) + 1
        while high - low > max(1, high * 1e-12):
            tries = np.unique(np.linspace(low, high, 18).round())
            first = int(np.argmax(np.append(down_after(tries[1:-1]) >= share - 1e-12, True)))
            low, high = tries[first], tries[first + 1]
        return float(high)

    mean = float(sum(up) / harm)
    return [mean, quantile(0.5), quantile(0.9)], _down_after_each(needs[:upto], harm, upto)


def _down_after_each(needs: Floats, harm: float, upto: int) -> Floats:
    """`needs` has the chance that it takes 1, 2, ... harmful attacks. The last of those is the attack that he falls to."""
    from scipy.special import gammaln, xlog1py, xlogy

    log_factorial = gammaln(np.arange(upto) + 1)
    harmful, earlier = np.arange(len(needs)), np.arange(upto)[:, None]
    harmless = (earlier - harmful).clip(0)
    ways = log_factorial[earlier] - log_factorial[harmful] - log_factorial[harmless]
    binomial = np.exp(
        ways + xlogy(harmful, harm) + xlog1py(np.arange(upto), -harm)[harmless],
        where=earlier >= harmful,
        out=np.zeros(ways.shape),
    )
    return np.cumsum(harm * binomial @ needs).clip(0, 1)


def armor_life(scenarios: Frame, rules: Rules | None = None) -> Frame:
    """Each row once for each step of `wear` that is still ahead, with the exact `mean_attacks` until the armor gets there.

    The wearer is taken to stay on his feet. What absorbs nothing never wears, and gives infinity.

    >>> import rmlab as rm
    >>> life = rm.armor_life(rm.grid(weapon="mace", at=5, ob=60), rm.Rules.load("ars-certo"))
    >>> life["wear"].to_list()
    [0.2, 0.4, 0.6, 0.8, 1.0]
    """
    chosen = given_rules(rules)
    added = {"wear": pl.Float64(), "mean_attacks": pl.Float64()}
    columns = pl.Schema({**schema_of(scenarios), **added})
    result: Frame = answer(
        at_most(scenarios, limits.ARMOR_LIFE_ROWS, "armor_life"),
        lambda frame: _armor_life(frame, chosen) if frame.height else columns.to_frame(),
        columns,
    )
    return result


def _armor_life(frame: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    check_names(frame.columns)
    cleaned = clean(frame, rules)
    given = Given(frozenset(cleaned.columns), rules)
    suits = cleaned.with_columns(
        points=armor.suit_points(pl.col("at"), given("armor_quality"), rules), worn=given.number("armor_wear")
    )
    if suits["points"].max() > limits.ARMOR_POINTS:  # type: ignore[operator]
        raise InputError(
            f"a suit has {suits['points'].max()!s} armor points; the limit for its life is {limits.ARMOR_POINTS:,}"
        )
    marks = sorted({1.0, *dict(rules.settings.armor.bypass).values()} - {0})
    stages = [
        prepare(cleaned.with_columns(armor_wear=pl.lit(float(wear))), rules).select(*CASE, "net")
        for wear in (0, *marks[:-1])
    ]
    by_stage = {f"stage {number}": stage.to_struct() for number, stage in enumerate(stages)}
    cases, places = _distinct(suits.select("points", "worn", **by_stage), "points", "armor points")
    each_stage = zip(*(_each(cases[name].struct.unnest(), rules) for name in by_stage), strict=True)
    rows = []
    for place, (found, points, worn) in enumerate(zip(each_stage, cases["points"], cases["worn"], strict=True)):
        # A blow that costs more than the whole suit does no more than one that costs all of it.
        damages = [
            np.bincount(
                results["armor_damage"].clip(max=math.ceil(points)), results["p"] * results["absorb"], minlength=1
            )
            for results, _ in found
        ]
        means = _attacks_to_wear(
            damages, [int(np.ceil(mark * points - HAIR)) for mark in marks], int(np.ceil(worn * points - HAIR))
        )
        rows += [
            (place, mark, mean if points else np.inf)
            for mark, mean in zip(marks, means, strict=True)
            if mark > worn + HAIR
        ]
    lives = pl.DataFrame(rows, {"place": pl.UInt32, "wear": pl.Float64, "mean_attacks": pl.Float64}, orient="row")
    life = places.to_frame().with_row_index("row").join(lives, on="place", maintain_order="left_right")
    return frame[life["row"]].with_columns(life.select("wear", "mean_attacks"))


def _attacks_to_wear(damages: list[Any], ends: list[int], lost: int) -> list[float]:
    """The mean attacks until each of `ends` points are lost. Until each, a blow costs as the matching `damages` says."""
    arrives, means, spent = np.zeros(max(ends[-1], lost) + max(map(len, damages)) + 1), [], 0.0
    arrives[lost] = 1
    for start, end, damage in zip([0, *ends], ends, damages, strict=False):
        harm = damage[1:].sum()
        for points in range(start, end):
            if arrives[points] and not harm:
                spent = np.inf
            elif arrives[points]:
                spent += arrives[points] / harm
                arrives[points + 1 : points + len(damage)] += arrives[points] / harm * damage[1:]
        means.append(float(spent))
    return means
