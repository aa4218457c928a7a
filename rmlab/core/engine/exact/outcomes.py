"""Answer `rm.outcomes`: list every distinct result of an attack, with its chance."""

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Ints, distinct
from rmlab.core.engine.checks import REQUIRED, check_names, clean
from rmlab.core.engine.exact.reached import batches, reached
from rmlab.core.engine.frames import Frame, answer, at_most
from rmlab.core.engine.pipeline.prepared import Prepared, prepare
from rmlab.core.engine.pipeline.results import Results
from rmlab.core.my_weapons import rules_for
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.tables.cells import CRITICALS, is_tiny, severity
from rmlab.errors import InputError

TAIL = 1e-14
SCHEMA = pl.Schema(
    {
        "scenario": pl.Int64(),
        "hits": pl.Int64(),
        "criticals": pl.List(pl.String),
        "p": pl.Float64(),
        "fumble": pl.Boolean(),
        "absorbed": pl.Boolean(),
        "armor_damage": pl.Int64(),
    }
)

# Any Tiny critical ranks below an ordinary A.
_WORST_FIRST = {each: (is_tiny(each), -severity(each), each) for each in CRITICALS}
# Lists of criticals, by a number for each.
_Lists = dict[tuple[str, ...], int]


def outcomes(scenarios: Frame, rules: RulesLike = None) -> Frame:
    """List every distinct result of each attack, with its exact chance.

    Under breaking 150 the results never end, so the list stops once less than 1e-14 of the chance is left.

    Parameters
    ----------
    scenarios
        A frame with one attack in each row. `rm.odds?` lists its columns.
    rules
        The rule set, or its name; RMSS if not given.

    Returns
    -------
    DataFrame or LazyFrame
        A row for each result: its `scenario` (a row of the frame, from 0), the `hits` and `criticals` that reach the
        target, its chance `p`, whether it is a `fumble` or is `absorbed`, and the `armor_damage`.

    Examples
    --------
    >>> import rmlab as rm
    >>> swing = rm.outcomes(rm.grid(weapon="broadsword", at=1, ob=200))
    >>> swing.select("hits", "criticals", pl.col("p").round(2), "fumble").rows()
    [(0, [], 0.03, True), (30, ['ES'], 0.97, False)]
    """
    chosen = given_rules(rules)
    few = at_most(scenarios, limits.OUTCOME_SCENARIOS, "outcomes", "odds takes more")
    return answer(few, lambda frame: _outcomes(frame, rules_for(frame, chosen)), SCHEMA)


def _outcomes(scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """List the results of each distinct attack once, and hand them to its scenarios in order."""
    check_names(scenarios.columns, REQUIRED if scenarios.height else ())
    if scenarios.is_empty():
        return SCHEMA.to_frame()
    attacks, attack = prepare(clean(scenarios, rules), rules).distinct()
    lists: _Lists = {(): 0}
    results = _within_limits(attacks, np.bincount(attack), lists)
    in_order = sorted(lists, key=lambda criticals: (len(criticals), criticals))
    place = pl.Series(np.argsort([lists[criticals] for criticals in in_order]))
    return (
        results.with_columns(list=pl.lit(place).gather("list"))
        .join(pl.DataFrame({"attack": attack}).with_row_index("scenario"), on="attack")
        .sort("scenario", ~pl.col("fumble"), "hits", "list", "absorbed", "armor_damage")
        .with_columns(criticals=pl.lit(pl.Series(list(map(list, in_order)), dtype=SCHEMA["criticals"])).gather("list"))
        .select(SCHEMA.names())
        .cast(SCHEMA)
    )


def _within_limits(attacks: Prepared, scenario_counts: Ints, lists: _Lists) -> pl.DataFrame:
    """List the results of every attack, unless listing them for each of its scenarios would go past a limit."""
    parts, rows, criticals = [], 0, 0
    for first, batch in batches(attacks):
        part = _distinct_results(batch, lists).with_columns(pl.col("attack") + first)
        times = scenario_counts[part["attack"].to_numpy()]
        rows += times.sum()
        criticals += times @ np.array(list(map(len, lists)))[part["list"].to_numpy()]
        if rows > limits.OUTCOME_ROWS:
            raise InputError(f"these scenarios have over {limits.OUTCOME_ROWS:,} outcomes, the limit; ask for fewer")
        if criticals > limits.OUTCOME_CRITICALS:
            raise InputError(
                f"the outcomes of these scenarios list over {limits.OUTCOME_CRITICALS:,} criticals, the limit; "
                "ask for fewer, or use odds"
            )
        parts.append(part)
    return pl.concat(parts)


def _distinct_results(attacks: Prepared, lists: _Lists) -> pl.DataFrame:
    """Add up the chances of each attack's results that are alike: fumbles, blows that land, and those absorbed."""
    found = reached(attacks, TAIL)
    results, in_range = found.results, attacks["net"].is_not_null().to_numpy()
    parts = [
        {"attack": np.arange(len(attacks)), "p": np.where(in_range, found.fumble, 1.0), "fumble": in_range},
        {"attack": found.attack, "p": found.p_through, "hits": results.hits, "list": _numbered_lists(results, lists)},
        {"attack": found.attack, "p": found.p_absorbed, "armor_damage": results.armor_damage, "absorbed": found.p > 0},
    ]
    rows = pl.concat(map(pl.DataFrame, parts), how="diagonal").filter(pl.col("p") > 0)
    rows = rows.with_columns(pl.col(pl.Boolean).fill_null(False), pl.col(pl.Int64).fill_null(0))
    return rows.group_by(pl.exclude("p")).agg(pl.col("p").sum())


def _numbered_lists(results: Results, lists: _Lists) -> Ints:
    """Number each result's list of criticals. A list that is new is added to `lists`."""
    groups = results.criticals
    _, same_as = distinct(groups.sets.by_set(groups.sets.codes, -1).T, len(groups.sets.sizes))
    examples, which = distinct([groups.laps, same_as[groups.lap_set], same_as[groups.last_set]], len(groups.laps))
    numbers = [
        lists.setdefault(tuple(sorted(groups.names(each), key=_WORST_FIRST.__getitem__)), len(lists))
        for each in examples
    ]
    return np.array(numbers, dtype=np.int64)[which][results.group]
