"""What a defeat costs a party in a campaign, and the fights that it wins."""

from itertools import pairwise

import pytest

import rmlab as rm
from tests.fight.scripted import POST, QUICK, SLOW, scripted

# Quick's first blow fells him unhurt otherwise, and he fells the sack with his own first.
WEAKLING = SLOW.tune(name="Weakling", hit_points=1)
SACK = POST.tune(name="Sack", hit_points=1, db=0)


def so_far(found):
    return found.encounters.select("p_win", "mean_wins", "mean_deaths").rows()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(1, 1, 0), (0, 1, 1), (0, 1, 1)]),
        ({"spared": 1}, [(1, 1, 0), (0, 1, 0), (1, 2, 0)]),
        ({"replace": True}, [(1, 1, 0), (0, 1, 1), (1, 2, 1)]),
    ],
)
def test_a_beaten_partys_fallen_are_lost_unless_they_are_spared(tmp_path, options, expected):
    assert so_far(rm.campaign(WEAKLING, [SACK, QUICK, SACK], scripted(tmp_path), runs=3, **options)) == expected


def test_the_fallen_of_a_party_that_wins_or_draws_are_not_lost(tmp_path):
    party, bully = [WEAKLING, SLOW], QUICK.tune(target="weakest", hit_points=2)
    rules = scripted(tmp_path)
    assert rm.skirmish(party, bully, rules, fights=3, rounds=1).fighters["p_down"].to_list() == [1, 0, 0]
    assert so_far(rm.campaign(party, [bully], rules, runs=3)) == [(1, 1, 0)]
    assert so_far(rm.campaign(party, [bully], rules, runs=3, rounds=1)) == [(0, 0, 0)]


def test_one_who_is_dead_of_his_wounds_is_not_spared(tmp_path):
    found = rm.campaign(WEAKLING, [QUICK], scripted(tmp_path, A={"hits": 500}), runs=3, spared=1)
    assert so_far(found) == [(0, 0, 1)]


def test_each_of_the_fallen_has_his_own_chance_after_each_defeat(tmp_path):
    # Each lives through two defeats with 0.7², and both are lost in the first with 0.3².
    party = [WEAKLING.tune(ob=-1000)] * 2
    found = rm.campaign(party, [QUICK] * 2, scripted(tmp_path), runs=4000, spared=0.7)
    assert found.survival["p_alive"].to_list() == pytest.approx([0.7, 0.7, 0.49, 0.49], abs=0.025)
    assert found.encounters["p_all_dead"][0] == pytest.approx(0.09, abs=0.015)


def test_the_wins_have_the_interval_of_whole_runs(tmp_path):
    # One who is spared wins both later fights, and one who is not wins neither.
    end = rm.campaign(WEAKLING, [QUICK, SACK, SACK], scripted(tmp_path), runs=400, spared=0.5).summary
    lost, wins, high = end.select("mean_deaths", "mean_wins", "mean_wins_high").row(0)
    assert wins == pytest.approx(2 * (1 - lost))
    assert high == pytest.approx(wins + 1.959964 * 2 * (lost * (1 - lost) / 399) ** 0.5)


def test_a_party_cannot_expect_more_wins_than_it_has_fights(tmp_path):
    found = rm.campaign(SLOW, [SACK] * 2, scripted(tmp_path), runs=50)
    assert found.encounters["mean_wins_high"].to_list() == [1, 2]


@pytest.mark.slow
def test_the_order_of_my_list_does_not_change_who_is_spared():
    party, encounters = ["knight", "guard", "archer"], [["orc"] * 6] * 2
    first, second = (rm.campaign(each, encounters, runs=300, spared=0.5) for each in (party, party[::-1]))
    assert first.encounters.equals(second.encounters)
    assert first.survival.sort("encounter", "name").equals(second.survival.sort("encounter", "name"))


@pytest.mark.slow
def test_sparing_moves_no_die_of_a_fight():
    # Each fight starts afresh, since the dead are replaced and the spared are healed.
    none, half, everyone = (
        rm.campaign("guard", ["ogre"] * 2, runs=300, replace=True, spared=spared).encounters for spared in (0, 0.5, 1)
    )
    assert none["p_win"].to_list() == half["p_win"].to_list() == everyone["p_win"].to_list()
    assert none["mean_deaths"][-1] > half["mean_deaths"][-1] > everyone["mean_deaths"][-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("party", "encounters", "rules"),
    [
        (["guard"], ["orc"] * 5, "rmss"),
        (["knight", "guard"], [["orc"] * 3] * 4, "rmss"),
        (["knight", "galion", "bronwyn", "archer"], [["orc"] * 3, ["ogre"] * 2] * 2, "ars-certo"),
        (["knight", "mage", "archer"], [["wolf"] * 2, "ogre"] * 2, "aernth"),
    ],
)
def test_more_healing_never_does_worse(party, encounters, rules):
    ends = [rm.campaign(party, encounters, rules, runs=1000, heal=heal).summary for heal in (0, 0.25, 0.5, 0.75, 1)]
    for less, more in pairwise(ends):
        assert more["mean_deaths"].item() <= less["mean_deaths"].item()
        assert more["mean_wins"].item() >= less["mean_wins"].item()


@pytest.mark.slow
def test_a_guard_who_is_always_spared_dies_more_with_healing_and_wins_more():
    unhealed, healed = (rm.campaign("guard", ["ogre"] * 4, runs=1000, spared=1, heal=heal).summary for heal in (0, 1))
    assert healed["mean_deaths_low"].item() > unhealed["mean_deaths_high"].item()
    assert healed["mean_wins_low"].item() > unhealed["mean_wins_high"].item()
