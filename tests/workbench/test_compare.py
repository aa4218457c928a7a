from itertools import pairwise, permutations

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rmlab as rm
from rmlab.core.engine.exact.odds import RESULTS
from tests.helpers import with_table
from tests.workbench.test_steps import one_more

SWEEP = rm.grid(weapon=["broadsword", "fire bolt"], at=[1, 9, 20], ob=[-30, 60, 140], note="mine")


def test_each_result_before_and_after(both):
    found, before, after = rm.compare(SWEEP, None, both), rm.odds(SWEEP), rm.odds(SWEEP, both)
    assert_frame_equal(found.select(SWEEP.columns), SWEEP)
    for name in RESULTS:
        assert (found[f"{name}_before"].to_list(), found[f"{name}_after"].to_list()) == (
            before[name].to_list(),
            after[name].to_list(),
        )
    assert found["p_crit_change"].to_list() == (after["p_crit"] - before["p_crit"]).to_list()
    assert_frame_equal(rm.compare(SWEEP.lazy(), None, both).collect(), found)
    assert_frame_equal(rm.compare(SWEEP.clear(), None, both), found.clear())


def test_a_change_of_7_ob_is_worth_7_ob(aernth):
    frame = SWEEP.with_columns(speed=pl.lit("normal"))
    for points in (7, -23, 0):
        worth = rm.compare(frame, aernth, aernth.tune({"modifiers.speed.normal": points}))["ob_equivalent"]
        assert worth.to_list() == pytest.approx([points] * frame.height, abs=1e-6)


def test_the_equivalent_is_what_trying_every_ob_gives(both):
    for row in rm.compare(SWEEP, None, both).to_dicts():
        means = rm.odds(rm.grid(weapon=row["weapon"], at=row["at"], ob=range(row["ob"] - 400, row["ob"] + 401)))[
            "mean_hits"
        ].to_list()
        target = row["mean_hits_after"]
        crossing = [n + (target - a) / (b - a) - 400 for n, (a, b) in enumerate(pairwise(means)) if a < target <= b]
        assert row["ob_equivalent"] == (pytest.approx(min(crossing, key=abs), abs=1e-6) if crossing else None)


def test_no_ob_stands_for_going_out_of_range_or_coming_into_it(aernth):
    far = rm.grid(weapon="short bow", at=1, ob=90, distance=300)
    assert [rm.compare(far, *pair)["ob_equivalent"][0] for pair in ((None, aernth), (aernth, None), (None, None))] == [
        None,
        None,
        0,
    ]


def test_the_parts_of_a_split_are_the_mean_over_every_order(ars):
    changes = {"armor.base": 5, "armor.per_at": 3, "breaking.enabled": True, "weapons.mace.fumble": 9}
    expected = dict.fromkeys(changes, 0)
    for order in permutations(changes):
        means = [
            rm.odds(SWEEP, ars.tune({name: changes[name] for name in order[:n]}))["mean_hits"].mean() for n in range(5)
        ]
        for n, name in enumerate(order):
            expected[name] += (means[n + 1] - means[n]) / 24
    assert dict(rm.split(SWEEP, ars, ars.tune(changes)).select("setting", "part").rows()) == pytest.approx(
        expected, abs=1e-12
    )


def test_a_split_adds_up_with_tables_steps_and_ordered_thresholds(tmp_path, ars):
    after = with_table(tmp_path, "broadsword", {"1-150": "9C"}, "ars-certo").with_step(one_more)
    after = after.tune({f"armor.bypass.{letter}": 0.9 for letter in "EDCB"})
    frame = SWEEP.with_columns(armor_wear=0.7)
    parts = rm.split(frame, ars, after)
    assert set(parts.filter(pl.col("part") != 0)["setting"]) == {"tables", "steps.one more", "armor.bypass"}
    assert parts["part"].sum() == pytest.approx(rm.compare(frame, ars, after)["mean_hits_change"].mean())


@pytest.mark.slow
def test_sensitivity_is_each_step_taken_by_itself(both):
    frame = rm.grid(weapon="long bow", at=[5, 14], ranks=12, distance=90, shield="normal", qu=6)
    found, start = rm.sensitivity(frame, both, metric="p_crit"), rm.odds(frame, both)["p_crit"].mean()
    assert found["change"].abs().round(12).is_sorted(descending=True)
    assert "range.rates.long bow.feet" in found.filter(pl.col("change") != 0)["setting"]
    for name, value, step, change in [*found.head(25).rows(), *found.tail(25).rows()]:
        stepped = bool(value + step) if isinstance(both[name], bool) else value + step
        assert change == pytest.approx(rm.odds(frame, both.tune({name: stepped}))["p_crit"].mean() - start, abs=1e-12)


def test_no_change_has_no_impact():
    report = rm.impact(None, None, ["orc", "guard", "monk"], fights=200)
    assert {*report.fighters["change_high"], *report.fights["change"], *report.weapons["change"]} == {0}
    assert "No attack's hits change" in repr(report)
    assert "Nobody clearly gains" in repr(report)


@pytest.mark.slow
def test_the_impact_of_a_weapon_that_cannot_miss(tmp_path):
    report = rm.impact(
        None,
        with_table(tmp_path, "mace", {"1-150": "60E"}).tune({"weapons.mace.fumble": 0}),
        ["orc", "guard", "galion"],
        fights=500,
    )
    assert (report.fighters["fighter"][0], report.weapons["weapon"][0], report.noticed["weapon"][0]) == (
        "Guard",
        "mace",
        "mace",
    )
    assert report.fighters["change_low"][0] > 0 > report.fights["change_high"][0]
    assert report.standings.filter(after="always best")["name"].to_list() == ["mace"]
    duel = rm.duel("orc", "galion", fights=20_000).summary["p_win"][0]
    pair = rm.impact(None, None, ["orc", "galion"], fights=5000).fighters.filter(fighter="Orc")
    assert pair["before"][0] == pytest.approx(duel, abs=0.025)


@pytest.mark.slow
def test_the_impact_of_forbidding_parries_by_points_can_be_asked_of_the_built_in_fighters(ars):
    report = rm.impact(ars, ars.tune({"parry.by_points": False}), fights=2)
    tactics = [{each.name: each.tactic for each in arena.fighters}["Bronwyn"] for arena in (report.old, report.new)]
    assert tactics == ["Forehand, 20% parry", "Forehand, no parry"]
    assert report.sweep.filter(weapon="spear")["peers"].unique().to_list() == ["one-handed"]
