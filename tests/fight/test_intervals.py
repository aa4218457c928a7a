"""What was never seen in some fights may still happen, so no interval shrinks to a point."""

import pytest

import rmlab as rm
from tests.fight.scripted import POST, without_fumbles

# With none seen in n, Wilson's interval of a chance ends at 1.96² / (n + 1.96²).
UNSEEN_IN_2000 = 3.8415 / 2003.8415
GIANT = rm.Fighter(name="Giant", hit_points=900, weapon="battle axe", ob=400, db=900, at=20)
MOUSE = rm.Fighter(name="Mouse", hit_points=1, weapon="dagger")


def test_a_campaign_in_which_nobody_died_may_still_cost_a_life():
    found = rm.campaign([GIANT], [MOUSE], without_fumbles(), runs=2000)
    deaths = found.summary.select("mean_deaths", "mean_deaths_low", "mean_deaths_high").row(0)
    assert deaths == pytest.approx((0, 0, UNSEEN_IN_2000), abs=1e-6)
    assert "expect 0.00 deaths (0.000 to 0.002)" in repr(found)


def test_one_run_gives_no_interval_of_the_deaths():
    assert "expect 0.00 deaths and 1.00 fights won. " in repr(rm.campaign([GIANT], [MOUSE], runs=1))


def test_a_few_deaths_allow_for_at_least_as_many_as_the_chance_of_one():
    end = rm.campaign(["knight"], ["ogre"], runs=300, rounds=1).summary.row(0, named=True)
    assert 0 < end["mean_deaths"] < 0.1
    assert end["mean_deaths_high"] >= end["p_any_death_high"]


def test_fights_that_all_went_alike_leave_room_for_one_that_does_not():
    fights = rm.duel(GIANT, MOUSE, without_fumbles(), fights=2000)
    rounds = fights.summary.select("mean_rounds_low", "mean_rounds_high").row(0)
    assert rounds == pytest.approx((1 - UNSEEN_IN_2000, 1 + UNSEEN_IN_2000), abs=1e-6)
    hits = fights.fighters.select("mean_hits_taken_low", "mean_hits_taken_high").row(0)
    assert hits == pytest.approx((0, UNSEEN_IN_2000), abs=1e-6)


def test_a_sure_win_is_not_printed_as_certain():
    assert "wins 100.0% (99.96% to 100.00%)" in repr(rm.duel(GIANT, MOUSE, without_fumbles(), fights=10_000))


def test_a_change_that_no_duel_showed_is_not_exactly_none():
    rules = without_fumbles()
    report = rm.impact(rules, rules.tune({"defense.per_qu": 4}), [GIANT, MOUSE], fights=2000)
    # The two fighters' intervals hold together, so each is one of 97.5%: 2.2414 deviations in place of 1.96.
    for frame, reach in ((report.fighters, UNSEEN_IN_2000 * 2.2414 / 1.96), (report.fights, UNSEEN_IN_2000)):
        for ends in frame.select("change_low", "change_high").rows():
            assert ends == pytest.approx((-reach, reach), abs=1e-6)


def test_no_rounds_are_not_fewer_than_none():
    assert rm.duel(POST, POST, fights=10, rounds=0).summary["mean_rounds_low"].item() == 0


def test_a_tactic_that_won_every_duel_may_still_lose_one():
    game = rm.tactics(GIANT, MOUSE, without_fumbles(), options=[{"parry_share": 0}], fights=2000)
    ends = game.best_reply().select("score_low", "score_high").row(0)
    assert ends == pytest.approx((1 - UNSEEN_IN_2000, 1), abs=1e-6)
