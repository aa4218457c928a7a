"""Work out how many attacks bring down a target that does nothing, exactly."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Floats, Ints, distinct
from rmlab.core.engine.checks import check_names, clean, whole_number
from rmlab.core.engine.exact.reached import Reached
from rmlab.core.engine.exact.wound_odds import WoundOdds
from rmlab.core.engine.frames import BATCH_ROWS, Frame, answer, at_most, schema_of
from rmlab.core.engine.pipeline.prepared import Prepared, prepare
from rmlab.core.my_weapons import rules_for
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.columns import in_row
from rmlab.core.rules.scenario import DataType
from rmlab.errors import CodeName, InputError
from rmlab.fight.passive import check_size, for_each_attack


def attacks_to_defeat(scenarios: Frame, rules: RulesLike = None, *, upto: int = 0) -> Frame:
    """Count the attacks until a target is down, exactly.

    It counts hits, criticals' extra hits and criticals that end the fight. The target does nothing, does not bleed, and
    its armor stays at its given wear. Every attack is made in the scenario's `round`.

    Parameters
    ----------
    scenarios
        A frame with one attack in each row, and the target's `hit_points`. `rm.odds?` lists the other columns.
    rules
        The rule set, or its name; RMSS if not given.
    upto
        If above 0, `p_down` lists the chance that the target is down after each of so many attacks.

    Returns
    -------
    DataFrame or LazyFrame
        The same rows with `mean_attacks`, `median_attacks` and `p90_attacks`. A target that cannot be hurt gives infinity.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.attacks_to_defeat(rm.grid(weapon="mace", at=1, ob=200, hit_points=[1, 40]))["median_attacks"].to_list()
    [1.0, 2.0]
    """
    chosen, upto = given_rules(rules), whole_number("upto", upto, 0, 1000)
    schema: dict[str, DataType] = dict.fromkeys(("mean_attacks", "median_attacks", "p90_attacks"), pl.Float64)
    schema |= {"p_down": pl.List(pl.Float64)} if upto else {}
    columns = pl.Schema({**schema_of(scenarios), **schema})

    def work(frame: pl.DataFrame) -> pl.DataFrame:
        if frame.is_empty():
            check_names(frame.columns, ())
            return columns.to_frame()
        check_names(frame.columns)
        attacks, places = _different_attacks(frame, rules_for(frame, chosen))
        check_size(attacks["hit_points"], "hit points")
        found, down = np.empty((len(attacks), 3)), np.empty((len(attacks), upto))
        for attack, (harm, survives) in enumerate(for_each_attack(attacks, _harm)):
            found[attack], down[attack] = _summary(harm, survives, upto)
        added = pl.DataFrame(found, list(schema)[:3], orient="row")[places]
        if upto:
            added = added.with_columns(p_down=pl.Series(down[places]).arr.to_list())
        return frame.with_columns(added)

    call = f"attacks_to_defeat with upto={upto}" if upto else "attacks_to_defeat"
    most = min(limits.ODDS_ROWS, limits.CHANCES_DOWN // max(upto, 1))
    return answer(at_most(scenarios, most, call), work, columns)


def _different_attacks(frame: pl.DataFrame, rules: Rules) -> tuple[Prepared, Ints]:
    """Find the different attacks, each with the target's `hit_points`, and which of them each scenario is."""
    parts, origins, places, count = [], [], [], 0
    for first in range(0, frame.height, BATCH_ROWS):
        cleaned = clean(frame.slice(first, BATCH_ROWS), rules, first)
        if "hit_points" not in cleaned.columns or cleaned["hit_points"].has_nulls():
            row = in_row(cleaned["hit_points"].is_null().arg_true()[0], first) if "hit_points" in cleaned else ""
            raise InputError(CodeName("hit_points"), f"{row} is not given; attacks_to_defeat needs the target's")
        attacks, place = prepare(cleaned, rules, first).with_columns(cleaned["hit_points"]).distinct("hit_points")
        assert attacks.origins is not None
        parts.append(attacks.frame)
        origins.append(first + attacks.origins)
        places.append(count + place)
        count += len(attacks)
    of_all_batches = Prepared(pl.concat(parts), attacks.pipeline, frame, 0, np.concatenate(origins))
    attacks, place = of_all_batches.distinct("hit_points")
    return attacks, place[np.concatenate(places)]


def _harm(attacks: Prepared, found: Reached, rows_of_each: list[Ints]) -> list[tuple[float, Floats]]:
    """Give the chance that each attack does any harm; and, if it does, that of each number of hits that leaves him up."""
    most = max(attacks["hit_points"].to_numpy().max(), 1)
    results, groups, through = found.results, found.results.criticals, found.p_through
    wounds = WoundOdds(groups.sets, attacks.pipeline)
    sets = groups.laps, wounds.same_as[groups.lap_set], wounds.same_as[groups.last_set]
    examples, kind = distinct(sets, len(groups.laps))
    of_a_set = cache(partial(wounds.extra_hits, below=most))
    extra_hits = cache(partial(_extra_hits, np.column_stack(sets)[examples], of_a_set, most))
    return [
        _one_attack(through[rows], results.hits[rows], kind[results.group[rows]], extra_hits, points)
        for rows, points in zip(rows_of_each, attacks["hit_points"], strict=True)
    ]


def _extra_hits(kinds: Ints, of_a_set: Callable[[int], Floats], most: int, kind: int) -> Floats:
    """Give the chance of each number of extra hits from all of one kind of result's criticals, with the target not out."""
    laps, lap_set, last_set = kinds[kind].tolist()
    chances = of_a_set(last_set)
    for _ in range(laps):
        chances = np.convolve(chances, of_a_set(lap_set))[:most]
    return chances


def _one_attack(
    through: Floats, hits: Ints, kinds: Ints, extra_hits: Callable[[int], Floats], points: int
) -> tuple[float, Floats]:
    """Add the criticals' extra hits to the results of one attack, as `_harm` gives them."""
    survives = np.zeros(max(points, 1))
    harm = float(through[hits >= points].sum())
    for kind in np.unique(kinds[hits < points]).tolist():
        chosen = (kinds == kind) & (hits < points)
        direct, extra = np.bincount(hits[chosen], through[chosen]), extra_hits(kind)[:points]
        spread = np.convolve(direct, extra)[:points]
        survives[: len(spread)] += spread
        # Summed from the harmful results, since 1 less the harmless ones would lose a tiny chance to rounding.
        harm += direct[1:].sum() + direct[0] * (1 - extra[0] if extra[0] < 1 - 1e-12 else 0)
    survives[0] = 0
    return (harm, survives / (harm or 1)) if points else (np.inf, survives)


def _summary(harm: float, survives: Floats, upto: int) -> tuple[list[float], Floats]:
    """Work out the mean, the median and the 90th percentile of the attacks needed, and the chance that he is down after each."""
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

    def down_after(attacks: Floats) -> Floats:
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
    """Give the chance that he is down after each of `upto` attacks.

    `needs` has the chance that it takes 1, 2, ... harmful attacks. The last of those is the attack that he falls to.
    """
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
