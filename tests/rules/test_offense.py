import pytest

import rmlab as rm
from tests.helpers import one, values


def ob(rules=None, **scenario):
    return one(rules, **scenario)["total_ob"]


def test_80_in_full_plate_shoots_at_40():
    assert [ob(ob=80, attacker_at=20, weapon=weapon) for weapon in ("long bow", "mace", "fire bolt")] == [40, 80, 80]


def test_which_stat_counts_twice():
    stats = {"attacker_st": 10, "attacker_ag": 1}
    assert [ob(weapon=weapon, **stats) for weapon in ("mace", "strikes", "sweeps", "long bow")] == [21, 21, 12, 12]
    assert ob(weapon="dagger", distance=5, **stats) == 12


def test_speed_type_activity_and_position():
    assert (
        ob(speed="snap", attack_type="full", activity=60, position="rear", surprised=True, target_state="prone") == 55
    )
    assert ob(weapon="sling", speed="deliberate", attack_type="full", activity=30, position="rear") == -20


def test_a_maneuver_stands_for_its_speed_and_type(ars):
    assert [ob(ars, maneuver=name) for name in ("Backhand", "Forehand", "Overhand", "Lunge")] == [-20, 0, 10, 20]
    assert [ob(rules, maneuver="feint") for rules in (ars, None)] == [10, 0]
    assert (
        "our reconstruction of the maneuvers"
        in rm.resolve(ars, dice=[50], weapon="mace", at=1, maneuver="feint").source
    )


def test_simple_and_finesse_weapons_cross_at_rank_17(ars):
    own = ars.tune({"categories.progressions": True})
    assert {ob(ars, weapon=weapon, ranks=10) for weapon in ("club", "rapier")} == {50}
    assert [ob(own, weapon=weapon, ranks=n) for n in (16, 20) for weapon in ("club", "rapier", "broadsword")] == [
        65,
        64,
        68,
        75,
        80,
        80,
    ]
    assert rm.ars_certo.crossover() == 17
    assert "our reconstruction" in rm.resolve(own, dice=[50], weapon="club", at=1, ranks=3).source


def test_the_original_numbers_go_in_through_a_rule_file(tmp_path):
    (tmp_path / "real.toml").write_text(
        'extends = ["ars-certo"]\n[categories]\nreconstructed = false\nprogressions = true\nsimple.skill = [0, 1, 1, 1, 1]\n'
        '[categories.groups]\nclubs.weapons = ["club"]\nmaces = { style = "simple", weapons = ["mace", "armored fist"] }'
    )
    rules = rm.Rules.load(tmp_path / "real.toml")
    assert ob(rules, weapon="mace", ranks=10) == 40
    assert ob(rules.under(), weapon="mace", ranks=10) == 50
    assert "reconstruction" not in rm.resolve(rules, dice=[50], weapon="mace", at=1, ranks=3).source


def test_martial_arts_fumbles(aernth):
    def fumbles(rules, best):
        return rm.odds(rm.grid(weapon="sweeps", at=1, degree=range(1, best + 1), best_degree=best), rules)[
            "p_fumble"
        ].to_list()

    assert [fumbles(aernth, 2), fumbles(aernth, 4), fumbles(None, 2)] == [
        [0.03, 0.04],
        [0.01, 0.02, 0.03, 0.04],
        [0.02, 0.02],
    ]


def test_lore_caps_the_rank_bonus(aernth):
    assert [ob(rules, weapon="strikes", ranks=10, lore=12) for rules in (aernth, None)] == [32, 50]


def test_how_far_a_punch_can_be_pulled(aernth):
    pull = rm.aernth.pull_limit(
        "ranks", "best", degree="degree", monk=True, rules=aernth.tune({"martial_arts.master_pulls_all": False})
    )
    assert values(pull, ranks=[5, 5, 5, 5], best=[1, 3, 4, 4], degree=[1, 1, 1, 4]) == [0, 5, 5, 10]


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (
            {"parry": "half", "parry_ob": 50, "parry_points": 10},
            'parry "half" with parry_points 10 in row 0 breaks a rule: .* not both',
        ),
        ({"parry": "half"}, "give parry_ob"),
        ({"parry_points": 60, "parry_ob": 50}, "at most all of the OB"),
        ({"own_parry_points": 60, "ob": 50}, "at most all of the OB"),
        ({"own_parry": "full"}, "forbids all melee attacks"),
        (
            {"weapon": "strikes", "degree": 3, "best_degree": 2},
            "degree 3 with best_degree 2 in row 0 .* a degree that he knows",
        ),
        ({"activity": 120}, "activity 120 in row 0 .* a round has 100% activity"),
        ({"activity": 70, "attack_type": "pressing"}, "a pressing one 80%"),
        ({"activity": 20, "weapon": "sling"}, "a shot or a throw 30%"),
        ({"maneuver": "lunge", "weapon": "battle axe"}, "only in the weapon categories that have it"),
        ({"maneuver": "backhand", "speed": "normal"}, "its own speed"),
        ({"maneuver": "riposte"}, "follows a parry"),
    ],
)
def test_contradictory_input_names_the_rule(both, scenario, message):
    with pytest.raises(rm.InputError, match=message):
        one(both, **scenario)
