from fractions import Fraction

import polars as pl
import pytest

import rmlab as rm
from tests.helpers import one, values
from tests.oracle import nearest

BANDS = {
    "short bow": "10:+10, 100:0, 180:-40, 240:-70",
    "composite bow": "10:+25, 100:0, 200:-35, 300:-60",
    "long bow": "10:+20, 100:0, 200:-30, 300:-40, 400:-50",
    "light crossbow": "10:+15, 100:0, 200:-35, 300:-50, 360:-75",
    "heavy crossbow": "10:+30, 100:0, 200:-25, 300:-40, 360:-55",
    "sling": "10:+15, 60:0, 120:-40, 180:-65",
    "blow gun": "25:0, 50:-20, 100:-40",
    "bola": "50:0, 100:-20, 150:-40",
    "boomerang": "50:0, 100:-20, 150:-30",
    "javelin": "10:0, 50:-20, 100:-40",
    "spear": "10:-10, 25:-20, 50:-30",
    "dagger": "10:-10, 25:-20, 50:-30",
    "hand axe": "10:-15, 25:-30, 50:-45",
    "shuriken": "25:0, 50:-20, 100:-30",
    "war hammer": "10:-20, 25:-40, 50:-60",
    "main gauche": "10:-15",
    "short sword": "10:-30",
    "mace": "10:-35",
    "club": "10:-40",
}
RATES = {
    "1/7": "long bow",
    "1/6": "heavy crossbow, fire bolt",
    "1/5": "composite bow",
    "1/4": "sling, short bow, light crossbow, boomerang, cold ball",
    "1/3": "hand crossbow, javelin, blow gun",
    "1/2": "bola, spear, shuriken",
    "1": "dagger",
    "2": "hand axe",
    "3": "short sword",
    "6": "broadsword",
    "10": "two-handed sword",
}


def modifiers(weapon, feet, rules=None):
    return values(rm.range_modifier("w", "feet", rules=rules), w=weapon, feet=feet)


@pytest.mark.parametrize("weapon", BANDS)
def test_bands_hold_up_to_their_limit(weapon):
    limits, expected = zip(*(map(int, band.split(":")) for band in BANDS[weapon].split(", ")), strict=True)
    assert modifiers(weapon, limits) == list(expected)
    assert modifiers(weapon, [limit + 0.5 for limit in limits]) == [*expected[1:], None]


@pytest.mark.parametrize("spell", ["fire bolt", "cold ball"])
def test_spells_have_no_last_band(spell):
    assert modifiers(spell, [10, 50, 100, 200, 300, 301, 99_999]) == [35, 0, -25, -40, -55, -75, -75]


@pytest.mark.parametrize(
    ("rate", "weapon"), [(rate, name) for rate, names in RATES.items() for name in names.split(", ")]
)
def test_all_twenty_linear_penalties(aernth, rate, weapon):
    feet = [n / 4 for n in range(4000)]
    assert modifiers(weapon, feet, aernth) == [-nearest(Fraction(n) * Fraction(rate)) for n in feet]


def test_twelve_and_a_half_is_minus_13(aernth):
    assert modifiers("sling", [50], aernth) == [-13]
    assert modifiers("sling", [49, 50], aernth.tune({"range.rounding": "down"})) == [-12, -12]
    assert modifiers("sling", [48, 49], aernth.tune({"range.rounding": "up"})) == [-12, -13]


def test_point_blank_and_maximum_range_can_be_kept(aernth):
    rules = aernth.tune({"range.point_blank": True, "range.limited": True})
    assert modifiers("long bow", [7, 14, 399, 401], rules) == [19, -2, -57, None]


def test_one_weapons_rate_can_be_tuned(aernth):
    rules = aernth.tune({"range.rates.Long_Bow.feet": 10})
    assert modifiers(["long bow", "short bow"], 100, rules) == [-10, -25]


def test_no_distance_is_no_modifier_and_no_bands_is_no_throw(aernth):
    assert modifiers("broadsword", [None, 5]) == [0, None]
    assert modifiers("bite", [None, 5], aernth) == [0, None]
    assert pl.select(rm.range_modifier("long bow", 150)).item() == -30


def test_a_hand_weapon_at_0_feet_is_in_melee(both):
    swing = {"ob": 60, "attacker_st": 5, "attacker_at": 20, "position": "flank", "shield": "target", "parry_points": 9}
    for rules in (None, both):
        for weapon in ("broadsword", "dagger", "bite", "strikes"):
            assert one(rules, weapon=weapon, distance=0, **swing) == one(rules, weapon=weapon, **swing) | {
                "distance": 0
            }
    assert [*modifiers("dagger", [0, 1]), *modifiers("long bow", [0])] == [0, -10, 20]


def test_out_of_range_every_chance_is_0():
    row = one(weapon="short bow", distance=241, ob=200)
    assert (row["in_range"], row["net"], row["range_modifier"], row["total_ob"]) == (False, None, None, 200)
    assert {value for name, value in row.items() if name.startswith(("p_", "mean_", "sd_"))} == {0}


def test_the_hand_crossbows_bands_are_marked_as_ours():
    assert "our reconstruction" in rm.resolve(dice=[50], weapon="hand crossbow", at=1, distance=20).source
