"""A newcomer's built-in rule gives what the same rule does as a formula, in the odds and in fights."""

from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rmlab as rm
from rmlab.core.engine.exact.odds import odds_under_each
from rmlab.core.rules.rule import Rule
from rmlab.core.rules.stages import Die

AERNTH = rm.Rules.load("aernth")
SWINGS = rm.grid(weapon="broadsword", at=[13, 20], ob=[0, 80, 280], round=3, attacker_at=5)
col = pl.col

# The method, what it gives for a scenario, and the formulas that say the same.
TWINS = {
    "OB by the foe's armor": ("offense", lambda s: {"keen": col("at")}, {"total_ob": "total_ob + at"}),
    "OB under a name that is taken": ("offense", lambda s: {"bonus": pl.lit(5)}, {"total_ob": "total_ob + 5"}),
    "OB by the round": ("offense", lambda s: {"tired": -9 * s("round")}, {"total_ob": "total_ob - 9 * round"}),
    "DB by the attacker": ("defense", lambda s: {"slow": s("attacker_at")}, {"total_db": "total_db + attacker_at"}),
    "fumbles by the round": ("on_bonuses", lambda s: {"fumble_range": 40 * s("round")}, {"fumble": "40 * round"}),
    "more hits, but not for a miss": ("on_attack", lambda s: {"hits": col("hits") + 6}, {"hits": "hits + 6"}),
    "half the hits": ("on_attack", lambda s: {"hits": col("hits") * 0.5}, {"hits": "hits / 2"}),
    "nothing worse than an E": (
        "on_critical",
        lambda s: {"severity": col("severity") + 1},
        {"severity": "severity + 1"},
    ),
    "no roll below 01": (
        "on_critical_roll",
        lambda s: {"critical_roll": col("critical_roll") - 10},
        {"critical_roll": "critical_roll - 10"},
    ),
    "no stun below 0": ("on_effects", lambda s: {"stun": col("stun") - 2}, {"stun": "stun - 2"}),
}


def with_rule(method, gives):
    """It acts where a step does: after the rules in the book."""
    rule = type("Mine", (Rule,), {"name": "mine", "__annotations__": {"name": str}, method: lambda _, s: gives(s)})
    return replace(AERNTH, steps=(rule(),))


@pytest.mark.parametrize("twin", TWINS)
def test_a_built_in_rule_does_what_its_formula_does(twin):
    method, gives, formulas = TWINS[twin]
    built_in, as_a_formula = with_rule(method, gives), AERNTH.tune({"house.mine": formulas})
    assert_frame_equal(rm.odds(SWINGS, built_in), rm.odds(SWINGS, as_a_formula), rel_tol=1e-9, abs_tol=1e-9)
    ours, theirs, plain = (
        rm.duel("guard", "orc", each, fights=50, rounds=3).blows(50) for each in (built_in, as_a_formula, AERNTH)
    )
    assert ours.equals(theirs)
    assert not ours.equals(plain)


@pytest.mark.parametrize(
    ("method", "name"),
    [
        ("on_bonuses", "fumble_range"),
        ("on_attack", "hits"),
        ("on_critical", "severity"),
        ("on_armor", "absorb_percent"),
        ("on_critical_roll", "critical_roll"),
        ("on_effects", "stun"),
    ],
)
def test_a_rule_does_nothing_where_its_column_is_not_given(method, name):
    rules = with_rule(method, lambda s: {name: col(name) + s("attacker_st")})
    swings = pl.DataFrame({"weapon": "mace", "at": 1, "ob": 80, "attacker_st": [None, 0]})
    for some in (swings, swings.drop("attacker_st")):
        assert_frame_equal(rm.odds(some, rules), rm.odds(some, AERNTH), rel_tol=1e-9, abs_tol=1e-9)


def test_armor_that_stops_only_light_blows_lets_further_laps_through():
    rules = with_rule("on_armor", lambda s: {"absorb_percent": pl.when(col("hits") <= 60).then(50).otherwise(0)})
    swing = rm.grid(weapon="broadsword", at=1, ob=280)
    listed = rm.outcomes(swing, AERNTH)
    expected = listed.select((col("p") * col("hits") / pl.when(col("hits") <= 60).then(2).otherwise(1)).sum()).item()
    assert rm.odds(swing, rules)["mean_hits"].item() == pytest.approx(expected, abs=1e-8)


class LoadedDie(Rule):
    name: str = "loaded"
    face: int

    def first_die(self, scenario):
        def faces(cases):
            return pl.DataFrame({"row": range(cases.height)}).with_columns(face=self.face, p=1.0)

        return Die(pl.lit(True), frozenset(), faces, "The die is loaded.", source=self)


def test_rule_sets_that_differ_only_in_a_built_in_die_are_told_apart():
    rule_sets = [replace(AERNTH, steps=(LoadedDie(face=face),)) for face in (1, 50)]
    assert odds_under_each(rm.grid(weapon="mace", at=1), rule_sets)["p_fumble"].to_list() == [1, 0]
