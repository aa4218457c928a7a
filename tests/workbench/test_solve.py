import re
from fractions import Fraction
from math import floor

import numpy as np
import polars as pl
import pytest

import rmlab as rm
from tests.helpers import with_table


def assert_solves_as_trying_every_value(frame, rules, setting, metric, means):
    """`means` has the metric's mean at each value. A fractional answer need only do as well as the best of those."""
    least, most = min(means.values()), max(means.values())
    with pytest.raises(rm.InputError, match="out of reach") as refusal:
        rm.solve(frame, rules, setting=setting, metric=metric, target=most + 1)
    stated = re.search(r"from (\S+) to (\S+) with", str(refusal.value)).groups()
    assert list(map(float, stated)) == pytest.approx([least, most], rel=1e-5, abs=1e-8)
    for target in (most, least + 0.37 * (most - least)):
        found = rm.solve(frame, rules, setting=setting, metric=metric, target=target)
        miss = min(abs(mean - target) for mean in means.values())
        assert abs(found.achieved - target) == pytest.approx(miss, abs=2e-9)
        assert rm.odds(frame, found.rules)[metric].mean() == pytest.approx(found.achieved, abs=1e-12)
        if isinstance(rules[setting], int):
            best = [value for value, mean in means.items() if abs(mean - target) <= miss + 1e-9]
            assert (type(found.value), found.value) == (int, min(best, key=lambda value: abs(value - rules[setting])))


def test_a_dagger_is_likeliest_to_give_a_b_far_below_the_sliders_end():
    swing = rm.grid(weapon="dagger", at=10, ob=250, speed="snap")
    chances = rm.odds(rm.grid(weapon="dagger", at=10, ob=250, modifier=range(-10_000, 10_001)))
    means = dict(chances.select("modifier", "p_b").rows())
    assert_solves_as_trying_every_value(swing, rm.Rules.load(), "modifiers.speed.snap", "p_b", means)


@pytest.mark.slow
def test_solve_follows_several_attacks_through_every_lap_of_breaking_150(aernth):
    # One swing is not a snap, so the setting passes it by, and the last is out of range.
    frame = pl.DataFrame(
        {
            "weapon": ["mace", "rapier", "mace", "dagger"],
            "at": [3, 18, 3, 1],
            "ob": [-700, 400, 60, 60],
            "speed": ["snap", "snap", "normal", "snap"],
            "distance": [None, None, None, 900],
        }
    )
    rules = aernth.tune({"modifiers.speed.snap": 0, "range.limited": True})
    every = frame.join(pl.DataFrame({"value": range(-10_000, 10_001)}), how="cross")
    every = every.with_columns(modifier=pl.col("value") * (pl.col("speed") == "snap"))
    means = dict(rm.odds(every, rules).group_by("value").agg(pl.col("p_c").mean()).sort("value").rows())
    assert_solves_as_trying_every_value(frame, rules, "modifiers.speed.snap", "p_c", means)


@pytest.mark.slow
def test_solve_finds_a_narrow_peak_in_a_fractional_setting():
    frame = rm.grid(weapon="dagger", at=10, ranks=[3, 7], db=200)
    rules = rm.Rules.load().tune({"ranks.category.first": 0})
    by_ob = rm.odds(rm.grid(weapon="dagger", at=10, ob=range(701), db=200))["p_b"].to_list()
    # 3 or 7 times the setting is rounded, so nothing changes between one 42nd and the next.
    values = [Fraction(2 * n + 1, 84) for n in range(4200)]
    means = {value: np.mean([by_ob[floor(ranks * value + 0.5)] for ranks in (3, 7)]) for value in values}
    assert_solves_as_trying_every_value(frame, rules, "ranks.skill.first", "p_b", means)


@pytest.mark.slow
def test_solve_finds_what_trying_every_chance_to_absorb_finds(ars):
    frame = rm.grid(weapon="broadsword", at=[9, 13], ob=80)
    # Below -26 neither suit absorbs, and above 82 both always do.
    means = {base: rm.odds(frame, ars.tune({"armor.base": base}))["mean_hits"].mean() for base in range(-30, 90)}
    assert_solves_as_trying_every_value(frame, ars, "armor.base", "mean_hits", means)


def test_hits_are_most_spread_when_armor_stops_half_of_them(tmp_path):
    # Every blow does 10 hits or none. With 337 + 20 added, the 50 rolls from 51 up reach 408.
    rules = with_table(tmp_path, "mace", {"1-150": "10"}, "ars-certo").tune({"armor.succeeds_on": 408})
    found = rm.solve(rm.grid(weapon="mace", at=10, fumble=0), rules, setting="armor.base", metric="sd_hits", target=5)
    assert (found.value, found.achieved) == (337, pytest.approx(5))


def test_a_fraction_that_already_meets_the_target_stays_as_it_is(ars):
    swing = rm.grid(weapon="mace", at=10, ob=80)
    present = rm.odds(swing, ars)["mean_hits"][0]
    assert rm.solve(swing, ars, setting="armor.bypass.D", target=present).value == 0.4


def test_solve_for_a_fraction_a_switch_and_a_flat_stretch(ars):
    swing = rm.grid(weapon="mace", at=10, ranks=10, fumble=0, ob=200)
    assert rm.solve(swing, setting="ranks.skill.first", metric="total_ob", target=257).value == pytest.approx(
        3.7, abs=0.05
    )
    assert rm.solve(swing, ars, setting="armor.absorbs", metric="p_absorbed", target=0.1).value is False
    assert rm.solve(swing, ars, setting="armor.base", metric="p_absorbed", target=1).value == 80


def test_a_target_out_of_reach_is_refused_with_the_range(ars):
    swing = rm.grid(weapon="mace", at=10, fumble=10, ob=200)
    with pytest.raises(rm.InputError, match=r"p_absorbed can only go from 0 to 0\.9 with armor\.base"):
        rm.solve(swing, ars, setting="armor.base", metric="p_absorbed", target=0.95)
    with pytest.raises(rm.InputError, match="stays at"):
        rm.solve(swing, setting="armor.base", target=1)


@pytest.mark.parametrize(("limit", "said"), [("SOLVE_TRIES", "25 tries"), ("SOLVE_ATTACKS", "25 different attacks")])
def test_a_search_that_would_go_on_too_long_is_refused(monkeypatch, limit, said):
    monkeypatch.setattr(f"rmlab.limits.{limit}", 25)
    swing = rm.grid(weapon="dagger", at=10, ob=250, speed="snap")
    with pytest.raises(rm.InputError, match=f"searching modifiers.speed.snap .* over {said}"):
        rm.solve(swing, setting="modifiers.speed.snap", metric="p_b", target=1)


def test_a_half_parry_is_best_where_it_meets_the_weapons_limit(ars):
    # Past the limit a larger share adds no OB, and still costs its part of the snap parry's penalty.
    rules = ars.tune({"parry.limited": 0.33, "parry.speed.snap": -900})
    guard = {"parry": "half", "parry_speed": "snap", "parry_ob": 1900, "parry_bonus": 0, "target_state": "stunned"}
    with pytest.raises(rm.InputError, match=r"total_db can only go from .* to 330 with"):
        rm.solve(rm.grid(weapon="mace", at=1, **guard), rules, setting="parry.half", metric="total_db", target=331)
