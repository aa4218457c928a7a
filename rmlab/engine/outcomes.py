"""Every distinct result of an attack, with its chance."""

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.bonuses import CASE, prepare
from rmlab.engine.cases import dice_of
from rmlab.engine.dice import NEGLIGIBLE, SIDES, Dice, weights
from rmlab.engine.results import Lookup
from rmlab.engine.scenarios import REQUIRED, answer, check_names, clean
from rmlab.engine.sizes import Frame, at_most
from rmlab.errors import InputError
from rmlab.rules import breaking
from rmlab.rules.criticals import worst_first
from rmlab.ruleset.value import Rules, given_rules
from rmlab.tables.model import TOP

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
_BATCH = 500


def outcomes(scenarios: Frame, rules: Rules | None = None) -> Frame:
    """A row for each distinct result of each scenario. `hits` and `criticals` are what reaches the target.

    Under breaking 150 the results never end, so the list stops once less than 1e-14 of the chance is left.

    >>> import rmlab as rm
    >>> swing = rm.outcomes(rm.grid(weapon="broadsword", at=1, ob=200))
    >>> swing.select("hits", "criticals", pl.col("p").round(2), "fumble").rows()
    [(0, [], 0.03, True), (30, ['ES'], 0.97, False)]
    """
    chosen = given_rules(rules)
    few = at_most(scenarios, limits.OUTCOME_SCENARIOS, "outcomes", "odds takes more")
    result: Frame = answer(few, lambda frame: _outcomes(frame, chosen), SCHEMA)
    return result


def _outcomes(scenarios: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    check_names(scenarios.columns, REQUIRED if scenarios.height else ())
    if scenarios.is_empty():
        return SCHEMA.to_frame()
    prepared = prepare(clean(scenarios, rules), rules).with_row_index("scenario")
    cases = prepared.group_by(*CASE, "net").agg("scenario").sort(*CASE, "net").with_row_index("case")
    lookup = Lookup(cases, rules)
    results = _all_result_rows(cases, lookup)
    sets = results.select("top_set", "laps", "set").unique()
    lists = [tuple(worst_first(lookup.criticals(*row))) for row in sets.rows()]
    distinct = {criticals: index for index, criticals in enumerate(sorted(set(lists), key=lambda c: (len(c), c)))}
    return (
        results.join(sets.with_columns(list=pl.Series([distinct[c] for c in lists])), on=sets.columns)
        .group_by("case", "fumble", "absorbed", "hits", "list", "armor_damage")
        .agg(pl.col("p").sum())
        .join(cases.select("case", "scenario").explode("scenario"), on="case")
        .sort("scenario", ~pl.col("fumble"), "hits", "list", "absorbed", "armor_damage")
        .with_columns(criticals=pl.lit(pl.Series(list(map(list, distinct)), dtype=SCHEMA["criticals"])).gather("list"))
        .select(SCHEMA.names())
        .cast(SCHEMA)
    )


def _all_result_rows(cases: pl.DataFrame, lookup: Lookup) -> pl.DataFrame:
    """The results of every case, unless listing them for each of its scenarios would go past a limit."""
    sizes = np.array([len(each.criticals) for each in lookup.critical_sets])
    scenarios = cases["scenario"].list.len().to_numpy().astype(np.int64)
    parts, rows, criticals = [], 0, 0
    for batch in lookup.locate(cases).iter_slices(_BATCH):
        part = result_rows(batch, lookup)
        case, laps, top_set, last_set = (part[name].to_numpy() for name in ("case", "laps", "top_set", "set"))
        rows += scenarios[case].sum()
        criticals += scenarios[case] @ (laps * sizes[top_set] + sizes[last_set])
        if rows > limits.OUTCOME_ROWS:
            raise InputError(f"these scenarios have over {limits.OUTCOME_ROWS:,} outcomes, the limit; ask for fewer")
        if criticals > limits.OUTCOME_CRITICALS:
            raise InputError(
                f"the outcomes of these scenarios list over {limits.OUTCOME_CRITICALS:,} criticals, the limit; "
                "ask for fewer, or use odds"
            )
        parts.append(part)
    return pl.concat(parts)


def reached(cases: pl.DataFrame, lookup: Lookup, tail: float = TAIL) -> pl.DataFrame:
    """Each total or unmodified row that some located cases can reach, with its chance `p` and its result.

    The cases are numbered in `case`, and each has a `net`. What is left of a case's chance is its fumbles.
    """
    pairs = zip(cases["net"], dice_of(cases, lookup), strict=True)
    totals, unmodified, chances = zip(*(_totals(net, dice, lookup.rules, tail) for net, dice in pairs), strict=True)
    counts = [len(p) for p in chances]
    columns = {"total": np.concatenate(totals), "row": np.concatenate(unmodified), "p": np.concatenate(chances)}
    attacks = lookup.spread(cases, counts, case=np.repeat(cases["case"].to_numpy(), counts), **columns)
    return lookup.results(attacks.with_columns(unmodified=pl.when(pl.col("row") > 0).then("row"))).collect(
        engine="in-memory"
    )


def result_rows(cases: pl.DataFrame, lookup: Lookup) -> pl.DataFrame:
    """The distinct results of some located cases, with the criticals still as numbered sets."""
    in_range = pl.col("net").is_not_null()
    parts = [cases.select("case", p=pl.when(in_range).then(pl.col("fumble") / SIDES).otherwise(1.0), fumble=in_range)]
    if (reachable := cases.filter(in_range)).height:
        results = reached(reachable, lookup)
        parts += [
            results.select("case", "hits", "top_set", "laps", "set", p=pl.col("p") * (1 - pl.col("absorb"))),
            results.select("case", "armor_damage", absorbed=True, p=pl.col("p") * pl.col("absorb")),
        ]
    columns = dict.fromkeys(("hits", "top_set", "laps", "set", "armor_damage"), pl.Int64) | {"absorbed": pl.Boolean}
    rows = pl.concat([pl.DataFrame(schema=columns), *parts], how="diagonal_relaxed").filter(pl.col("p") > 0)
    rows = rows.with_columns(pl.col(pl.Boolean).fill_null(False), pl.col(pl.Int64).fill_null(0))
    return rows.group_by(pl.exclude("p")).agg(pl.col("p").sum())


def _totals(net: int, dice: Dice, rules: Rules, tail: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The totals that one case can reach, then its unmodified rows, with the chance of each."""
    if last := breaking.settled_at(rules):
        chances = weights(dice.chances(NEGLIGIBLE), np.array([net]), last)[0]
        totals = np.arange(last + 1)
    else:
        chances = dice.chances(tail)
        totals = np.arange(len(chances)) + net
    possible, extra = chances > 0, len(dice.unmodified)
    rows = np.concatenate([np.zeros(possible.sum(), dtype=np.int64), TOP + 1 + np.arange(extra)])
    return np.pad(totals[possible], (0, extra)), rows, np.append(chances[possible], dice.unmodified_chances())
