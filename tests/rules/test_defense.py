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


def test_spears_parry_as_pole_arms():
    def parry(own, foe):
        return db(parry="full", parry_ob=80, parry_weapon=own, weapon=foe)

    spears = ["spear", "javelin", "trident", "lance"]
    assert [parry(spear, "mace") for spear in spears] == [40] * 4
    assert [parry("glaive", spear) for spear in spears] == [parry("battle axe", spear) for spear in spears] == [85] * 4


def test_a_clumsy_weapon_gives_up_no_more_ob_than_it_can_parry_with():
    def left(foe, **parry):
        return one(weapon="two-handed sword", ob=100, parry_weapon=foe, **parry)["total_ob"]

    assert [left("mace", own_parry_points=80), left("mace", own_parry="full"), left("mace", own_parry_points=30)] == [
        50,
        50,
        70,
    ]
    assert [left(foe, own_parry_points=80) for foe in ("battle axe", "bite", None)] == [20, 20, 20]


def test_claws_fists_and_bows_have_no_bonus_in_a_parry(ars):
    weapons = ["mace", "claw", "strikes", "long bow"]
    assert [db(parry="full", parry_ob=80, parry_weapon=weapon) for weapon in weapons] == [85, 80, 80, 80]
    assert [db(ars, parry_points=20, parry_weapon=weapon) for weapon in weapons] == [25, 20, 20, 20]


def test_no_shield_and_no_parry_meets_an_attack_from_the_rear_or_unawares():
    guard = {"qu": 5, "shield": "normal", "parry_points": 40}
    assert [db(**guard, position=position) for position in (None, "flank", "rear")] == [75, 75, 15]
    assert [db(**guard, position="rear", weapon=weapon) for weapon in ("long bow", "fire bolt")] == [15, 15]
    assert [db(**guard, aware=False), db(**guard, surprised=True)] == [0, 75]
    assert "comes from the rear" in rm.resolve(dice=[50], weapon="mace", at=1, position="rear", **guard).steps[2]


@pytest.mark.parametrize("weapon", ["two-handed sword", "pole arm", "glaive", "long bow", "hand crossbow"])
def test_a_weapon_that_takes_both_hands_allows_no_shield(weapon):
    with pytest.raises(rm.InputError, match=f'shield "full" with parry_weapon "{weapon}" in row 0 .* no shield'):
        db(shield="full", parry_weapon=weapon)


def test_spears_and_slings_allow_a_shield():
    assert {db(shield="full", parry_weapon=w) for w in ("spear", "javelin", "trident", "lance", "sling")} == {25}


def test_nobody_parries_with_a_spell():
    with pytest.raises(rm.InputError, match="parry with a spell"):
        db(parry_points=10, parry_weapon="fire bolt")


def test_ars_certo_can_forbid_parrying_by_points(ars):
    strict = ars.tune({"parry.by_points": False})
    for column in ("parry_points", "own_parry_points"):
        with pytest.raises(rm.InputError, match="forbid parrying by points"):
            db(strict, ob=50, **{column: 10})
    assert db(strict, parry_points=0, parry="full", parry_ob=75) == 80
    assert db(rm.Rules.load().tune({"parry.by_points": False}), parry_points=10) == 10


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


def test_a_parry_by_points_has_the_whole_of_its_speeds_modifier(ars):
    # The Parry skill's 34, 40 points and the weapon's 5.
    by_points = GALION | {"parry_points": 40, "speed": "deliberate"}
    assert [db(ars, **by_points, parry_speed=speed) for speed in ("snap", "normal", "deliberate")] == [59, 79, 89]
    assert db(parry_points=40, parry_speed="snap") == db(parry_points=40, speed="snap") == 40


def test_a_small_snap_parry_adds_nothing_but_brings_in_the_parry_skill(ars):
    small = GALION | {"parry_points": 10, "parry_speed": "snap"}
    assert [db(ars, **small), db(ars.tune({"parry.never_negative": False}), **small)] == [34, 34 + 10 + 5 - 20]


def test_all_of_my_ob_in_a_parry_leaves_me_no_melee_attack(ars):
    with pytest.raises(rm.InputError, match="all of the OB is a full parry"):
        one(ars, ob=75, own_parry_points=75)
    assert one(ars, ob=75, own_parry_points=74)["total_ob"] == 1
    assert one(ob=75, own_parry_points=75)["total_ob"] == 0
    assert one(ars, ob=75, own_parry_points=75, weapon="long bow", distance=50)["total_ob"] == 0
    # One who has no OB to move makes no parry.
    assert [one(ars, ob=ob, own_parry_points=0)["total_ob"] for ob in (0, -10)] == [0, -10]


@pytest.mark.parametrize(
    ("parry", "said"),
    [
        ({"speed": "snap"}, "The parry cannot meet this attack: it is faster than the parry."),
        ({"parry_speed": "snap"}, "The parry is 40 points of OB + 5 for the weapon − 20 for its speed = 25."),
    ],
)
def test_the_trace_tells_what_speed_does_to_a_parry_by_points(ars, parry, said):
    assert said in rm.resolve(ars, dice=[5, 50], weapon="mace", at=1, parry_points=40, **parry).steps


@pytest.mark.parametrize("parry", [{"parry": "full"}, {"parry_points": 30}])
def test_a_parry_meets_only_attacks_as_slow_as_itself(ars, parry):
    met = rm.odds(
        rm.grid(
            weapon="mace",
            at=1,
            **parry,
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
    assert steps[3:5] == (
        "Dodge +27 and Shield +12 apply, and only the best counts: Dodge.",
        "The parry cannot meet this attack: it is faster than the parry.",
    )
