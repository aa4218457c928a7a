"""Work out how many attacks wear out a suit of armor, exactly."""

import math
from functools import partial

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.engine.arrays import Floats, Ints, distinct
from rmlab.core.engine.checks import check_names, clean
from rmlab.core.engine.exact.reached import Reached
from rmlab.core.engine.frames import Frame, answer, at_most, schema_of
from rmlab.core.engine.pipeline.prepared import Prepared, prepare
from rmlab.core.my_weapons import rules_for
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.scenario import Scenario
from rmlab.errors import InputError
from rmlab.fight.passive import check_size, for_each_attack


def armor_life(scenarios: Frame, rules: RulesLike = None) -> Frame:
    """Count the attacks until a suit of armor is worn, exactly. Its wearer is taken to stay on his feet.

    Parameters
    ----------
    scenarios
        A frame with one attack in each row. `rm.odds?` lists its columns.
    rules
        The rule set, or its name. Under RMSS, the default, armor absorbs nothing and never wears.

    Returns
    -------
    DataFrame or LazyFrame
        Each row once for each step of `wear` that is still ahead, with the `mean_attacks` until the armor gets there.
        What absorbs nothing gives infinity.

    Examples
    --------
    >>> import rmlab as rm
    >>> life = rm.armor_life(rm.grid(weapon="mace", at=5, ob=60), rm.Rules.load("ars-certo"))
    >>> life["wear"].to_list()
    [0.2, 0.4, 0.6, 0.8, 1.0]
    """
    chosen = given_rules(rules)
    columns = pl.Schema({**schema_of(scenarios), "wear": pl.Float64(), "mean_attacks": pl.Float64()})
    few = at_most(scenarios, limits.ARMOR_LIFE_ROWS, "armor_life")
    return answer(
        few, lambda frame: _armor_life(frame, rules_for(frame, chosen)) if frame.height else columns.to_frame(), columns
    )


def _armor_life(frame: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Answer for a frame, working each different suit and attack out once."""
    check_names(frame.columns)
    cleaned, armor = clean(frame, rules), rules.settings.armor
    scenario = Scenario(frozenset(cleaned.columns), rules)
    suits = cleaned.select(
        points=armor.suit_points(pl.col("at"), scenario("armor_quality")), worn=scenario.number("armor_wear")
    )
    if (most := suits["points"].to_numpy().max()) > limits.ARMOR_POINTS:
        raise InputError(f"a suit has {most} armor points; the limit for its life is {limits.ARMOR_POINTS:,}")
    marks = sorted(set(armor.wear_marks) - {0})
    # From one mark to the next, an attack is as it is at the first of the two.
    stages = [prepare(cleaned.with_columns(armor_wear=pl.lit(float(wear))), rules) for wear in (0, *marks[:-1])]
    examples, places = distinct([*suits, *(stage.distinct()[1] for stage in stages)], frame.height)
    check_size(suits["points"].gather(examples), "armor points")
    armor_damage = partial(_armor_damage, math.ceil(most))
    each_stage = zip(*(for_each_attack(stage.take(examples), armor_damage) for stage in stages), strict=True)
    rows = []
    for place, (damages, (points, worn)) in enumerate(zip(each_stage, suits[examples].iter_rows(), strict=True)):
        ends = [math.ceil(mark * points - HAIR) for mark in marks]
        means = _attacks_to_wear(damages, ends, math.ceil(worn * points - HAIR))
        rows += [
            (place, mark, mean if points else np.inf)
            for mark, mean in zip(marks, means, strict=True)
            if mark > worn + HAIR
        ]
    lives = pl.DataFrame(rows, {"place": pl.Int64, "wear": pl.Float64, "mean_attacks": pl.Float64}, orient="row")
    life = pl.DataFrame({"place": places}).with_row_index("row").join(lives, on="place", maintain_order="left_right")
    return frame[life["row"]].with_columns(life.select("wear", "mean_attacks"))


def _armor_damage(most: int, _attacks: Prepared, found: Reached, rows_of_each: list[Ints]) -> list[Floats]:
    """Give the chance that each attack costs each number of points. More than a whole suit counts as that."""
    damage, absorbed = found.results.armor_damage.clip(max=most), found.p_absorbed
    return [np.bincount(damage[rows], absorbed[rows], minlength=1).astype(np.float64) for rows in rows_of_each]


def _attacks_to_wear(damages: tuple[Floats, ...], ends: list[int], lost: int) -> list[float]:
    """Work out the mean attacks until each of `ends` points are lost. Until each, a blow costs as its `damages` says."""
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
