import polars as pl
import pytest

import rmlab as rm
from tests.helpers import one, values, with_table


def strike(tmp_path, cell, *, layers=("ars-certo",), armor_die=100, **scenario):
    rules = with_table(tmp_path, "mace", {"1-149": cell, "150": "20E"}, *layers)
    return rm.resolve(rules, dice=[50], armor_die=armor_die, **{"weapon": "mace", "at": 5} | scenario)


def test_the_chance_to_absorb(ars):
    chance = rm.absorb_chance("at", magic="magic", rules=ars)
    assert values(chance, at=[4, 5, 20, 20, 4], magic=[False, None, False, True, True]) == [0, 0.3, 0.6, 0.9, 0]
    assert values(rm.absorb_chance("at"), at=[20]) == [0]
    assert values(rm.absorb_chance("at", rules=ars.tune({"armor.base": 80})), at=[5, 20]) == [0.9, 1]
    assert values(rm.absorb_chance("at", rules=ars.tune({"armor.base": -20})), at=[5, 20]) == [0, 0.2]


def test_the_roll_succeeds_on_101(tmp_path):
    assert [strike(tmp_path, "5", armor_die=die).absorbed for die in (70, 71)] == [False, True]


def test_armor_points():
    assert values(rm.armor_points("at", quality="db"), at=[5, 20], db=[0, 10]) == [250, 1200]


def test_14c_costs_the_armor_44_and_the_wearer_nothing(tmp_path):
    blow = strike(tmp_path, "14C")
    assert (blow.armor_damage, blow.hits, blow.criticals) == (44, 0, ())
    blow = strike(tmp_path, "14C", armor_die=1)
    assert (blow.armor_damage, blow.hits, blow.criticals) == (0, 14, ("CK",))


@pytest.mark.parametrize(("lost", "cell"), [(50, "9E"), (100, "9D"), (150, "9C"), (200, "9B"), (250, "9A"), (250, "9")])
def test_a_worn_jerkin_lets_criticals_through(tmp_path, lost, cell):
    assert strike(tmp_path, cell, armor_wear=(lost - 1) / 250).absorbed
    assert not strike(tmp_path, cell, armor_wear=lost / 250).absorbed


def test_wear_is_not_thrown_by_floats(ars):
    assert one(ars, at=9, ob=90, armor_wear=1 - 0.8)["mean_hits"] == one(ars, at=9, ob=90, armor_wear=0.2)["mean_hits"]
    frame = rm.grid(weapon="mace", at=9, ob=90, armor_wear=0.7)
    rules = ars.tune({"armor.bypass.C": 0.7})
    assert (
        rm.odds(frame.cast({"armor_wear": pl.Float32}), rules)["mean_hits"][0] == rm.odds(frame, rules)["mean_hits"][0]
    )


def test_the_last_blow_is_absorbed_whole(tmp_path):
    assert strike(tmp_path, "14A", armor_wear=0.99).armor_damage == 24


def test_a_tiny_critical_counts_as_an_a(tmp_path):
    assert strike(tmp_path, "3ET", armor_wear=0.8).armor_damage == 13


def test_a_broken_150_makes_one_roll_and_its_worst_critical_decides(tmp_path):
    both = ("ars-certo", "aernth")
    assert strike(tmp_path, "4A", layers=both, ob=150).armor_damage == 20 + 4 + 50 + 10
    assert strike(tmp_path, "4A", layers=both, ob=150, armor_wear=0.2).criticals == ("EK", "AK")
