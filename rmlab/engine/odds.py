"""The exact odds of each attack in a frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.engine.bonuses import prepare
from rmlab.engine.cases import Measure, expect
from rmlab.engine.dice import SIDES
from rmlab.engine.scenarios import clean, with_results
from rmlab.engine.sizes import Frame, at_most
from rmlab.rules.criticals import TINY_RANK
from rmlab.ruleset.value import Rules, given_rules


@dataclass(frozen=True)
class Result:
    """A result column: its name on a chart, what it means, and whether it leans on the effects of criticals."""

    label: str
    description: str
    dtype: Any = pl.Float64
    criticals: bool = False


_WORST = {"p_tiny": "Tiny", "p_a": "A", "p_b": "B", "p_c": "C", "p_d": "D", "p_e": "E"}
RESULTS = {
    "total_ob": Result("Total OB", "Every part of the OB, rounded.", pl.Int64),
    "total_db": Result("Total DB", "Every part of the DB, rounded.", pl.Int64),
    "range_modifier": Result("Range modifier", "The modifier for `distance`; null out of range.", pl.Int64),
    "net": Result("Net bonus", "`total_ob` − `total_db` + `range_modifier` + `modifier`; null out of range.", pl.Int64),
    "in_range": Result("In range", "False past the last band, where every chance and mean is 0.", pl.Boolean),
    "p_fumble": Result("Chance of a fumble", "The first die is in the fumble range."),
    "p_hit": Result("Chance to hit", "The table gives hits or a critical, absorbed or not."),
    "p_absorbed": Result("Chance that armor absorbs", "It hits, and the armor takes it."),
    "mean_hits": Result("Expected hits", "Concussion hits from the attack table that reach the target."),
    "sd_hits": Result("Spread of hits", "The standard deviation of those hits."),
    "p_crit": Result("Chance of a critical", "At least one critical from A to E reaches the target."),
    "mean_crits": Result("Expected criticals", "How many criticals reach the target, Tiny ones aside."),
    **{
        name: Result(
            f"Chance that the worst critical is {word}", f"The worst critical that reaches the target is {word}."
        )
        for name, word in _WORST.items()
    },
    "mean_armor_damage": Result("Expected armor points lost", "The armor points that the attack costs the armor."),
    "p_stun": Result("Chance of stun", "A critical stuns the target.", criticals=True),
    "p_out": Result(
        "Chance to end the fight", "A critical kills the target or takes it out of the fight.", criticals=True
    ),
    "mean_bleed": Result(
        "Expected bleeding", "The hits a round that the criticals make the target bleed.", criticals=True
    ),
    "mean_total_hits": Result(
        "Expected hits with criticals", "`mean_hits`, and the criticals' extra hits.", criticals=True
    ),
}

THROUGH = 1 - pl.col("absorb")
_MEASURES = (
    Measure("p_hit", pl.col("hit"), 0),
    Measure("p_absorbed", pl.col("absorb"), 0),
    *(Measure(name, THROUGH * (pl.col("worst") == rank), 0) for rank, name in enumerate(_WORST, start=TINY_RANK)),
    Measure("mean_hits", THROUGH * pl.col("hits"), 1),
    Measure("mean_crits", THROUGH * pl.col("crits"), 1),
    Measure("mean_armor_damage", pl.col("absorb") * pl.col("armor_damage"), 1),
    Measure("mean_bleed", THROUGH * pl.col("bleed"), 1),
    Measure("extra_hits", THROUGH * pl.col("extra_hits"), 1),
    *(
        Measure(name, THROUGH * (pl.col("worst") > 0) * pl.col(name), 0, pl.col(f"top_{name}"))
        for name in ("no_stun", "no_out")
    ),
    Measure("square", THROUGH * pl.col("hits") * pl.col("hits"), 2),
)


def odds(scenarios: Frame, rules: Rules | None = None) -> Frame:
    """The same rows in the same order, with the exact odds of each attack. Other columns pass through.

    >>> import rmlab as rm
    >>> swings = rm.grid(weapon="broadsword", at=[1, 20], ob=80, db=20)
    >>> rm.odds(swings).select("at", "net", "p_fumble", pl.col("p_crit").round(2)).rows()
    [(1, 60, 0.03, 0.76), (20, 60, 0.03, 0.36)]
    """
    chosen = given_rules(rules)
    schema = {name: result.dtype for name, result in RESULTS.items()}
    answer: Frame = with_results(
        at_most(scenarios, limits.ODDS_ROWS, "odds"),
        schema,
        lambda batch, first: prepared_odds(prepare(clean(batch, chosen, first), chosen), chosen),
    )
    return answer


def one_result(scenarios: pl.DataFrame, rules: Rules, name: str) -> pl.Series:
    """One column of `odds`, without the memory that the others would take."""

    def work(batch: pl.DataFrame, first: int) -> pl.DataFrame:
        results = prepared_odds(prepare(clean(batch, rules, first), rules), rules)
        # The results share one array, which is freed only if this one is copied out of it.
        return pl.Series(name, results[name].to_numpy().astype(np.float64), nan_to_null=True).to_frame()

    found: pl.DataFrame = with_results(scenarios, {name: pl.Float64}, work)
    return found[name]


def prepared_odds(prepared: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The result columns for some prepared scenarios."""
    means = expect(prepared, _MEASURES, rules)
    means["p_crit"] = means["p_a"] + means["p_b"] + means["p_c"] + means["p_d"] + means["p_e"]
    means["p_stun"], means["p_out"] = (
        (means["p_crit"] + means["p_tiny"] - means.pop(name)).round(15) for name in ("no_stun", "no_out")
    )
    means["mean_total_hits"] = means["mean_hits"] + means.pop("extra_hits")
    means["p_fumble"] = prepared["fumble"].to_numpy() * prepared["in_range"].to_numpy() / SIDES
    means["sd_hits"] = np.sqrt(np.maximum(means.pop("square") - means["mean_hits"] ** 2, 0))
    for name, values in means.items():
        np.clip(values, 0, 1 if name.startswith("p_") else None, out=values)  # Rounding can step a hair outside.
    return pl.DataFrame({name: means[name] if name in means else prepared[name] for name in RESULTS})
