import pytest

import rmlab as rm
from tests.helpers import one, values

GALION = {"qu": 5, "ag": 2, "intuition": 8, "dodge_ranks": 12, "parry_ranks": 8}


def db(rules=None, **scenario):
    return one(rules, **scenario)["total_db"]


def test_quickness_and_armor():
    assert [db(qu=9), db(qu=9, at=17), db(qu=9, at=20), db(qu=-2, at=20), db(qu=9, aware=False)] == [27, 17, 0, -6, 0]
    assert db(rm.Rules.load().tune({"defense.negative_qu_stands": False}), qu=-2) == 0


def test_a_shield_against_melee_missile_bolt_and_ball():
    assert [db(shield="wall", weapon=weapon) for weapon in ("mace", "long bow", "fire bolt", "fire ball")] == [
        30,
        40,
        30,
        0,
    ]
    assert db(shield="target", weapon="dagger", distance=10) == 10


def test_40_of_ob_75_moved_to_db():
    assert db(qu=5, shield="normal", parry_points=40, parry_ob=75) == 75
    assert one(ob=75, own_parry_points=40)["total_ob"] == 35


def test_the_weapons_bonus_counts_only_in_a_100_percent_parry():
    assert [db(parry_points=points, parry_ob=75) for points in (74, 75)] == [74, 80]
    assert [db(parry=share, parry_ob=75, parry_weapon="main gauche") for share in ("half", "full")] == [38, 90]
    assert (one(ob=75, own_parry="full")["total_ob"], one(ob=75, own_parry="full")["p_fumble"]) == (0, 0.03)


def test_a_clumsy_weapon_parries_with_half_at_most():
    def parry(own, foe):
        return db(parry="full", parry_ob=80, parry_weapon=own, weapon=foe)

    assert [parry("two-handed sword", "mace"), parry("two-handed sword", "battle axe")] == [40, 85]
    assert [parry("pole arm", "battle axe"), parry("pole arm", "glaive")] == [40, 85]


def test_galions_skills(ars):
    def skills(rules):
        arguments = (("dodge", 12, 0), ("parry", 8, 8), ("shield", 0, 2))
        return [
            values(rm.ars_certo.defense_skill(name, n, qu="qu", stat=stat, rules=rules), qu=[5])[0]
            for name, n, stat in arguments
        ]

    assert skills(ars) == [27, 34, 12]
    assert skills(ars.tune({"defense.qu_only": True})) == [27, 31, 15]


def test_galions_db(ars):
    assert [
        db(ars, **GALION),
        db(ars, **GALION, shield="normal"),
        db(ars, **GALION, shield="normal", parry_points=40),
    ] == [27, 47, 99]
    assert db(**GALION) == db(ars, qu=5) == 15


@pytest.mark.parametrize(("parry", "expected"), [("half", [64, 74, 79]), ("full", [94, 114, 124])])
def test_galions_declared_parries(ars, parry, expected):
    declared = GALION | {"parry": parry, "parry_ob": 75, "speed": "deliberate"}
    assert [db(ars, **declared, parry_speed=speed) for speed in ("snap", "normal", "deliberate")] == expected


def test_a_parry_meets_only_attacks_as_slow_as_itself(ars):
    met = rm.odds(
        rm.grid(
            weapon="mace",
            at=1,
            parry="full",
            parry_ob=75,
            parry_speed=["deflect", "parry", "block"],
            speed=["snap", None, "deliberate"],
        ),
        ars,
    )
    assert (met["total_db"] > 0).to_list() == [True, True, True, False, True, True, False, False, True]


@pytest.mark.parametrize(
    "attack", [{"position": "flank"}, {"position": "rear"}, {"surprised": True}, {"weapon": "fire ball"}]
)
def test_what_gets_past_blocks_and_parries(ars, attack):
    assert db(ars, **GALION, shield="normal", parry="full", parry_ob=75, **attack) == 27


def test_the_parrys_readings_and_options(ars):
    assert db(ars, parry="full", parry_ob=5, parry_speed="snap") == 0
    assert db(ars.tune({"parry.never_negative": False}), parry="full", parry_ob=5, parry_speed="snap") == -10
    assert db(ars.tune({"parry.halves_weapon": False}), parry="half", parry_ob=70) == 40
    assert [
        db(ars.tune({"parry.material_counts": counts}), parry="full", parry_ob=75, parry_material=15)
        for counts in (True, False)
    ] == [80, 65]


def test_the_trace_says_which_skill_counts_and_why_a_parry_does_not(ars):
    steps = rm.resolve(
        ars, dice=[50], weapon="mace", at=1, speed="snap", shield="normal", parry="half", parry_ob=75, **GALION
    ).steps
    assert "DB 47 (best skill +27, shield +20)" in steps[0]
    assert steps[1:3] == (
        "The parry cannot meet this attack: it is faster than the parry.",
        "Dodge +27 and Shield +12 apply, and only the best counts: Dodge.",
    )
