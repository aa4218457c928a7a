"""Many rules with a chance at once. The slow twin lays on each set of them that can come up, with no chances at all."""

import random
from itertools import product
from math import prod

import polars as pl
import pytest

import rmlab as rm
from rmlab.core.engine.pipeline.runner import Pipeline
from rmlab.fight.attacks_to_defeat import attacks_to_defeat

RULES = [
    {"hits": "hits * 2"},
    {"hits": "hits - 3", "when": "at >= 13"},
    {"hits": "hits + 1", "stun": "stun + 1"},
    {"hits": "hits + 3", "severity": "severity - 1"},
    {"severity": "severity + 1", "when": "hits > 12"},
    {"severity": "severity - 1", "bleed": "bleed + 2"},
    {"critical_roll": "critical_roll + 15"},
    {"critical_roll": "critical_roll - 15", "extra_hits": "extra_hits + 1"},
    {"stun": "0"},
    {"stun": "stun + 1", "bleed": "bleed * 2", "when": "severity >= 3"},
    {"extra_hits": "extra_hits + hits"},
    {"penalty": "penalty + 10"},
]
# Each chance as a formula, and what that comes to against an AT.
CHANCES = {"0.25": lambda at: 0.25, "0.9": lambda at: 0.9, "(at - 1) / 19": lambda at: (at - 1) / 19}
MEANS = ["p_hit", "p_absorbed", "p_a", "p_c", "p_e", "p_stun", "p_out", "mean_crits", "mean_bleed", "mean_total_hits"]


def house(rules, base="rmss"):
    return rm.Rules.load(base).tune({f"house.rule_{place}": rule for place, rule in enumerate(rules)})


def check_against_each_way(base, seed, count):
    rng = random.Random(f"{base} {seed}")
    chosen, chances = rng.sample(RULES, count), rng.choices(list(CHANCES), k=count)
    frame = rm.grid(weapon="mace", at=[1, 13, 20], ob=130, hit_points=40, critical_code=[None, "I"])
    expected, first_blow = 0, 0
    for way in product([True, False], repeat=count):
        rules = house([rule for rule, came_up in zip(chosen, way, strict=True) if came_up], base)
        p = pl.Series(
            prod(abs((not came_up) - CHANCES[each](at)) for each, came_up in zip(chances, way, strict=True))
            for at in frame["at"]
        ).to_numpy()
        expected += p[:, None] * rm.odds(frame, rules).select(MEANS).to_numpy()
        first_blow += p * attacks_to_defeat(frame, rules, upto=1)["p_down"].list.first().to_numpy()

    rules = house([rule | {"chance": chance} for rule, chance in zip(chosen, chances, strict=True)], base)
    assert rm.odds(frame, rules).select(MEANS).to_numpy() == pytest.approx(expected, abs=1e-9)
    assert attacks_to_defeat(frame, rules, upto=1)["p_down"].list.first().to_numpy() == pytest.approx(
        first_blow, abs=1e-9
    )


@pytest.mark.parametrize("base", ["rmss", "ars-certo", "aernth"])
def test_three_chances_give_the_mean_of_the_ways_they_can_fall(base):
    check_against_each_way(base, 0, 3)


@pytest.mark.slow
@pytest.mark.parametrize(("base", "seed", "count"), [("rmss", 1, 8), ("ars-certo", 2, 6), ("aernth", 3, 5)])
def test_many_chances_give_the_mean_of_the_ways_they_can_fall(base, seed, count):
    check_against_each_way(base, seed, count)


def test_eight_chances_of_one_more_hit_add_up_like_coins():
    swing = rm.grid(weapon="broadsword", at=1, ob=200)
    found = rm.outcomes(swing, house([{"chance": "0.5", "hits": "hits + 1"}] * 8)).filter(~pl.col("fumble"))
    # All but the 3% that fumble read the last row, which has 30 hits.
    assert found["hits"].to_list() == list(range(30, 39))
    assert found["p"].to_list() == pytest.approx([0.97 * ways / 256 for ways in (1, 8, 28, 56, 70, 56, 28, 8, 1)])


def test_eight_chances_on_different_things_do_not_multiply_the_work(monkeypatch):
    run, rows = Pipeline.run, []
    monkeypatch.setattr(Pipeline, "run", lambda *given, **more: rows.append(given[2].height) or run(*given, **more))
    names = "hits", "severity", "critical_roll", "extra_hits", "stun", "bleed", "penalty", "must_parry"

    def work(**chance):
        rows.clear()
        rm.odds(
            rm.grid(weapon="flail", at=range(1, 21), ob=77), house({name: f"{name} + 1", **chance} for name in names)
        )
        return sum(rows)

    # Each of the 256 ways by itself would take 256 times the work.
    assert work(chance="0.3") < 32 * work()
