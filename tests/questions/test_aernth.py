import polars as pl
import pytest

import rmlab as rm
from tests.helpers import values

OWN = [(f"Own {n}", "profession") for n in range(6)]
OPEN = [(f"Open {n}", "open", "Essence") for n in range(4)]


def test_a_level_3_monk_has_6_4_and_2_ranks():
    assert [2 * (3 - level + 1) for level in rm.aernth.degrees("Monk")["level"][:3]] == [6, 4, 2]


@pytest.mark.parametrize(
    ("who", "leave", "levels"),
    [
        ("Warrior Monk", False, [1, 2, 3, 4]),
        ("Thief", False, [1, 3, 5]),
        ("Ranger", False, [1, 3]),
        ("Ranger", True, [1, 3, 5]),
        ("Magician", True, [1, 4]),
    ],
)
def test_when_each_degree_opens(who, leave, levels):
    assert rm.aernth.degrees(who, leave=leave)["level"].drop_nulls().to_list() == levels


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({}, None),
        ({"teacher_ranks": None, "best_degree": "IV"}, None),
        ({"teacher_ranks": 4}, "at least 5 ranks"),
        ({"lore": 14}, "above the Lore skill of 14"),
        ({"lore": None}, "needs its General Lore"),
        ({"degree": 4, "level": 3, "ranks": 0}, "opens at level 4"),
    ],
)
def test_what_a_rank_needs(change, why):
    verdict = rm.aernth.training(
        "Monk", **{"level": 5, "degree": 2, "ranks": 4, "lore": 15, "teacher_ranks": 5} | change
    )
    assert verdict.legal if why is None else [why in problem for problem in verdict.problems] == [True]


def test_action_times():
    # 16 × 100 ÷ 120 is 13.33; 2 × 0.75 × 100 ÷ 120 is 1.25, a half that goes up; 30% of ten seconds is 3.
    seconds = rm.aernth.action_seconds("action", 9, speed="speed")
    assert values(
        seconds,
        action=["load light crossbow", "throw", "cast", "full parry"],
        speed=[None, "snap", "deliberate", "snap"],
    ) == [13.5, 1.5, 8, 3]
    with pytest.raises(rm.InputError, match="would never end"):
        rm.aernth.action_seconds("cast", -111)


def test_a_timeline_is_in_the_order_of_effect():
    plans = {"Slow": (-11, ["throw", "block", "throw"]), "Quick": (89, ["throw", "throw", "cast"])}
    line = rm.aernth.timeline(plans)
    assert line.select("actor", "end").rows() == [
        ("Quick", 1),
        ("Quick", 2),
        ("Slow", 2),
        ("Slow", 2.5),
        ("Slow", 4.5),
        ("Quick", 6),
    ]
    assert rm.aernth.timeline(line.select("actor", "qu", "action"))["end"].to_list() == line["end"].to_list()
    with pytest.raises(rm.InputError, match='did you mean "throw"'):
        rm.aernth.timeline({"A": (0, ["trow"])})


@pytest.mark.parametrize(
    ("who", "realms", "lists", "why"),
    [
        ("Magician", "essence", [*OWN, *OPEN[:3], ("Gates", "closed", "Essence")], None),
        ("hybrid", ["Essence", "Mentalism"], [*OWN, *OPEN[:3], ("Minds", "closed", "Mentalism")], None),
        ("Fighter", "Essence", [("Light", "open", "Essence", 10)], None),
        ("Fighter", "Essence", [("Light", "open", "Essence", 11)], "stops at level 10"),
        ("Fighter", "Essence", OWN[:1], "has no base lists"),
        ("Monk", "Essence", [*OWN, *OPEN[:3], ("Gates", "closed", "Essence")], "open lists only"),
        (
            "Cleric",
            "Channeling",
            [*OWN, *[(f"L{n}", "open", "Channeling") for n in range(3)], OPEN[0]],
            "outside Channeling",
        ),
        ("Magician", "Essence", [*OWN, *OPEN[:3]], "chooses 4 more lists, not 3"),
        ("Magician", "Essence", [*OWN[:5], *OPEN], "6 lists from his profession, not 5"),
        ("Magician", "Essence", [*OWN, *OPEN[:3], OPEN[0]], "more than once"),
        ("hybrid", "Essence", [*OWN, *OPEN], "two realms"),
    ],
)
def test_spell_lists(who, realms, lists, why):
    verdict = rm.aernth.spell_lists(who, realms, lists)
    assert verdict.legal if why is None else [why in problem for problem in verdict.problems] == [True]


def test_a_deitys_power_grows_with_followers_and_belief(aernth):
    faiths = rm.grid(followers=[0, 2500, 10_000], belief=[0, 0.5])
    assert faiths.select(rm.aernth.deity_power("followers", "belief"))["power"].to_list() == [0, 0, 0, 0.25, 0, 0.5]
    linear = aernth.tune({"channeling.follower_weight": 1})
    assert pl.select(rm.aernth.deity_power(40_000, 1, deities=2, rules=linear)).item() == 2
