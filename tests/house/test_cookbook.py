"""The shipped house rules do what their names say. Every expected value is worked out by hand."""

import pytest

import rmlab as rm
from rmlab.core.layers.layer import cookbook_names
from rmlab.shipped import HOME, NOTEBOOKS
from tests.helpers import one, with_table

NAMES = cookbook_names()
# Each severity's effects by roll. The bleeding and the stun are odd, so halving them needs rounding.
SLASH = "severity,roll_from,roll_to,hits,stun,bleed,out,death\n" + "".join(
    f"{severity},1,50,0,1,1,no,no\n{severity},51,90,0,5,3,no,no\n{severity},91,100,0,0,0,yes,no\n"
    for severity in "ABCDE"
)


@pytest.fixture
def rules(tmp_path):
    """A cookbook rule on a broadsword that gives an A from a total of 100, 14C from 120, and 22E at 150."""

    def load(name):
        with_table(tmp_path, "broadsword", {"150": "22ES", "120-149": "14CS", "100-119": "8AS", "1-99": "0"})
        (tmp_path / "slash.csv").write_text(SLASH, "utf-8")
        return rm.Rules.load(name, tables=tmp_path)

    return load


def blow(rules, total, at=13, roll=1):
    return rm.resolve(rules, dice=[50], critical_dice=[roll], weapon="broadsword", at=at, ob=total - 50)


@pytest.mark.parametrize("name", NAMES)
def test_a_cookbook_rule_loads_by_name_and_survives_saving(name, tmp_path):
    loaded = rm.Rules.load("aernth", name)
    assert all(rule.about for rule in loaded.settings.house.rules)
    again = rm.Rules.load(loaded.save(tmp_path / "mine.toml"))
    assert again.settings == loaded.settings


@pytest.mark.parametrize("name", NAMES)
def test_the_manual_and_the_notebook_have_every_rule(name):
    assert f"`{name}`" in (HOME / "docs" / "formulas.md").read_text("utf-8")
    assert f"*{rm.Rules.load(name).name}*" in (NOTEBOOKS / "explore" / "cookbook.ipynb").read_text("utf-8")


def test_soak_takes_a_quarter_of_the_armor_type_from_leather_up(rules):
    assert [blow(rules("soak"), 120, at).hits for at in (4, 5, 13, 20)] == [14, 13, 11, 9]


def test_each_full_five_over_150_is_one_more_hit(rules):
    assert [blow(rules("hits-over-150"), total).hits for total in (120, 154, 155, 187)] == [14, 22, 23, 29]


def test_a_total_of_187_adds_fifteen_to_the_critical_roll(rules):
    bonus = rules("critical-bonus")
    assert "reads 55" in str(blow(bonus, 187, roll=40))
    assert "reads" not in str(blow(bonus, 159, roll=40))


def test_heavy_armor_turns_a_c_into_a_b_and_stops_an_a(rules):
    milder = rules("milder-criticals")
    assert list(blow(milder, 120, at=12).criticals) == ["CS"]
    assert list(blow(milder, 120, at=13).criticals) == ["BS"]
    assert list(blow(milder, 100, at=13).criticals) == []


def test_half_bleeding_is_half_even_where_every_bleed_is_odd(rules):
    # 97 dice in 100 give a critical, which bleeds 1 on 50 rolls and 3 on 40.
    assert one(rules("half-bleeding"), ob=150)["mean_bleed"] == pytest.approx(0.97 * (0.5 * 1 + 0.4 * 3) / 2)
    assert [blow(rules("half-bleeding"), 120, roll=roll).wounds[0].bleed for roll in (1, 2, 51, 52)] == [1, 0, 2, 1]


def test_half_stun_makes_five_rounds_three_and_leaves_one_alone(rules):
    assert [blow(rules("half-stun"), 120, roll=roll).wounds[0].stun for roll in (1, 51, 91)] == [1, 3, 0]


def test_a_third_of_stuns_are_resisted(rules):
    assert one(rules("resist-stun"), ob=150)["p_stun"] == pytest.approx(0.97 * 0.9 * 0.67)


def test_two_d50_fumble_a_broadsword_on_three_rolls_in_2500():
    assert one(rm.Rules.load("bell-curve"))["p_fumble"] == pytest.approx(3 / 2500)


@pytest.mark.parametrize(("position", "chance"), [(None, 0.03), ("flank", 0.03**2), ("rear", 0.03**2)])
def test_from_the_flank_both_dice_must_fumble(position, chance):
    assert one(rm.Rules.load("flank-advantage"), position=position)["p_fumble"] == pytest.approx(chance)


@pytest.mark.parametrize(("fumble", "ranks", "chance"), [(8, 4, 0.08), (8, 12, 0.06), (8, 100, 0.01), (0, 12, 0)])
def test_five_ranks_take_one_off_the_fumble_range(fumble, ranks, chance):
    assert one(rm.Rules.load("fewer-fumbles"), fumble=fumble, ranks=ranks)["p_fumble"] == pytest.approx(chance)


def test_fatigue_costs_five_in_every_sixth_round():
    tired = rm.Rules.load("fatigue")
    assert [one(tired, ob=50, round=number)["total_ob"] for number in (5, 6, 11, 12)] == [50, 45, 45, 40]


def test_a_long_weapon_nearly_always_strikes_first_as_a_fight_opens():
    # Two rolls of 2d10 differ by 10 in 165 ways of 10,000, and by more in 330 ways on each side.
    # So with +10 he is ahead in 9,505 ways, and tied in 165.
    halberdier = rm.Fighter(name="Halberdier", hit_points=2000, weapon="pole arm", at=20)
    swordsman = halberdier.tune(name="Swordsman", weapon="broadsword")
    blows = rm.duel(halberdier, swordsman, rm.Rules.load("long-weapons-first"), fights=4000, rounds=1).blows()
    first = blows.group_by("fight").first()["attacker"]
    assert (first == first.mode()[0]).mean() == pytest.approx(0.9505 + 0.0165 / 2, abs=0.015)
