"""The roll and the look-up, against the worked figures of the rules."""

import numpy as np
import pytest

import rmlab as rm
from rmlab.core.engine.pipeline.dice import Dice
from tests.helpers import one, with_table

COUNTING = {total: str(total) for total in range(1, 151)}


def test_the_open_ended_roll():
    p = Dice(96).chances()
    assert p @ np.arange(len(p)) == pytest.approx(1010 / 19, abs=1e-12)
    assert p[96] == 0
    assert [p[101:].sum(), p[150:].sum(), p[301:].sum()] == pytest.approx(
        [49 / 1000, 49 / 2000, 47 / 400000], rel=1e-12
    )


def test_the_whole_tail_counts_under_breaking_150(tmp_path):
    rules = with_table(tmp_path, "broadsword", COUNTING, "aernth")
    assert one(rules, fumble=0)["mean_hits"] == pytest.approx(1010 / 19, abs=1e-12)
    assert one(rules, fumble=0, ob=10_000)["mean_hits"] == pytest.approx(10_000 + 1010 / 19, abs=1e-9)


def test_97_then_02_is_99_and_no_fumble():
    blow = rm.resolve(dice=[97, 2], weapon="flail", at=1)
    assert (blow.total, blow.fumble) == (99, False)


def test_a_modified_total_never_fumbles():
    assert not rm.resolve(dice=[50], weapon="flail", at=1, db=48).fumble


FUMBLES = {
    1: "dagger, armored fist",
    2: "mace, main gauche, short sword, bite, claw, beak, horn, stinger, tiny, trample, knockdown, grapple, fall, strikes, "
    "sweeps, fire bolt, ice bolt, lightning bolt, shock bolt, water bolt, brawling",
    3: "broadsword, quarterstaff, cutlass",
    4: "club, hand axe, javelin, rapier, scimitar, war hammer, short bow, composite bow, boomerang, fire ball, cold ball, "
    "bastard sword",
    5: "battle axe, falchion, two-handed sword, spear, trident, long bow, hand crossbow, light crossbow, heavy crossbow, "
    "blow gun, shuriken, bastard axe, beaked axe, long scimitar, gladiator net",
    6: "sling, whip, war mattock",
    7: "bola, pole arm, lance, glaive",
    8: "flail, morning star",
}


@pytest.mark.parametrize("top", FUMBLES)
def test_every_weapon_works_and_has_its_fumble_range(top):
    answers = rm.odds(rm.grid(weapon=FUMBLES[top].split(", "), at=1, ob=80))
    assert set(answers["p_fumble"]) == {top / 100}
    assert answers["mean_hits"].min() > 1


@pytest.mark.parametrize(
    ("weapon", "scenario", "cap"),
    [
        ("mace", {"size": "small", "degree": 1}, 150),
        ("fire ball", {}, 95),
        ("bite", {}, 150),
        *(
            ("bite", {"size": size}, cap)
            for size, cap in {"small": 105, "medium": 120, "large": 135, "huge": 150}.items()
        ),
        *(("strikes", {"degree": degree}, cap) for degree, cap in {1: 105, 2: 120, "III": 135, None: 150}.items()),
    ],
)
def test_a_total_above_the_maximum_uses_the_maximum(tmp_path, weapon, scenario, cap):
    assert (
        rm.resolve(with_table(tmp_path, weapon, COUNTING), dice=[50], weapon=weapon, at=1, ob=200, **scenario).hits
        == cap
    )


@pytest.mark.parametrize(("weapon", "hits"), [("mace", 0), ("fire bolt", 3), ("fire ball", 5)])
def test_a_total_below_the_table(tmp_path, weapon, hits):
    assert rm.resolve(with_table(tmp_path, weapon, COUNTING), dice=[50], weapon=weapon, at=1, db=99).hits == hits


def test_a_bolts_failure_cell_is_a_miss(tmp_path):
    rules = with_table(tmp_path, "shock bolt", {"UM 01-02": "F", "03-20": "F", "21-150": "4"})
    blow = rm.resolve(rules, dice=[50], weapon="shock bolt", at=1, db=99)
    assert (blow.hits, blow.fumble) == (0, False)


def test_an_unmodified_row_is_read_from_the_first_die_alone(tmp_path):
    rules = with_table(tmp_path, "fire bolt", COUNTING | {"UM 100": "999E"}, "aernth")

    def hits(dice, ob):
        return rm.resolve(rules, dice=dice, weapon="fire bolt", at=1, ob=ob).hits

    assert [hits([100], -80), hits([100], 200), hits([90], 10), hits([96, 100, 1], 0)] == [999, 999, 100, 197]


@pytest.mark.parametrize(
    ("cell", "criticals"),
    [
        ("14CS", "CS"),
        ("14C", "CP"),
        ("9FK", "EK AK"),
        ("9G", "EP BP"),
        ("9HI", "EI CI AI"),
        ("9IG", "EG DG BG"),
        ("9JE", "EE DE CE"),
    ],
)
def test_past_e_a_cell_is_several_criticals(tmp_path, cell, criticals):
    blow = rm.resolve(with_table(tmp_path, "bite", {"1-150": cell}), dice=[50], weapon="bite", at=1)
    assert blow.criticals == tuple(criticals.split())


def test_a_table_can_have_its_own_split(tmp_path):
    rules = with_table(tmp_path, "ice bolt", {"1-150": "9G", "split G": [""] * 18 + ["CC", "E"]})
    assert rm.resolve(rules, dice=[50], weapon="ice bolt", at=1).criticals == ("EI", "CC")


def test_a_tiny_critical_ranks_below_an_ordinary_a(tmp_path):
    rules = with_table(tmp_path, "bite", {"1-149": "1ET", "150": "1AS"}, "aernth")
    row = one(rules, weapon="bite", ob=100)
    assert (row["p_tiny"], row["p_a"], row["p_e"]) == pytest.approx((0.47, 0.51, 0))
