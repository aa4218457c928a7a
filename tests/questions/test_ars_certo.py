import re
from collections import Counter

import pytest

import rmlab as rm
from rmlab.core.rules.ars_certo.categories import categories_of
from tests.helpers import values

declare, repertoire = rm.ars_certo.declare, rm.ars_certo.repertoire
BRONWYN = ["Backhand", "Forehand", "Overhand", "Parry", "Lunge", "Slash"]


def test_a_rogues_fourteen_costs(ars):
    assert Counter(rm.rmss.category_costs("Rogue", ars)) == {"2/5": 2, "3/8": 2, "3/9": 6, "6": 4}
    assert rm.rmss.category_costs("Magician") == ["9", *["20"] * 6]


def test_a_single_number_allows_one_rank_a_level():
    assert values(rm.rmss.rank_cost("n", 6), n=[1]) == [6]
    with pytest.raises(rm.InputError, match="ranks 2 in row 0"):
        values(rm.rmss.rank_cost("n", 6), n=[2])


def test_fourteen_categories_each_with_twelve_basic_maneuvers_and_a_special(ars):
    groups = ars.settings.categories.groups
    assert len(groups) == 14
    for group in groups:
        maneuvers = ars.settings.maneuvers.of_category(group).values()
        assert Counter(Counter((m.speed, m.kind) for m in maneuvers if not m.special).values()) == {1: 12}
        assert any(m.special for m in maneuvers)
    held = categories_of(ars)
    assert held["flail"] == held["morning star"]
    assert all(held[name] for name, weapon in ars.settings.weapons.items() if weapon.kind in ("melee", "missile"))


def test_bronwyn():
    now = repertoire({"Slashing": 8, "Chopping": 1}, BRONWYN)
    assert now.legal
    assert (len(now.usable["slashing"]), len(now.usable["chopping"]), "lunge" in now.usable["chopping"]) == (
        6,
        5,
        False,
    )
    raised = repertoire({"broadsword": 8, "battle axe": 2}, BRONWYN)
    assert (raised.allowance, raised.learnable) == ({"slashing": 6, "chopping": 3}, {"slashing": (), "chopping": ()})


def test_a_special_needs_every_pressing_attack_and_parry():
    assert "riposte" not in repertoire({"Slashing": 20}, BRONWYN).learnable["slashing"]
    assert "riposte" in repertoire({"Slashing": 20}, [*BRONWYN, "Deflect", "Block"]).learnable["slashing"]
    assert "Riposte is a special" in repertoire({"Slashing": 20}, [*BRONWYN, "Riposte"]).problems[0]


def test_more_maneuvers_than_the_ranks_allow():
    assert "cannot have paid" in repertoire({"Slashing": 6}, BRONWYN).problems[0]


@pytest.mark.parametrize(
    ("arguments", "ob", "activity"),
    [
        ({"actions": "deliberate full"}, 100, 100),
        ({"actions": "pressing attack", "blocks": 2}, 70, 100),
        ({"actions": "full 70%", "parries": ["half", "snap half"]}, 20, 100),
        # A parry by points takes 15% of the round, and its points come off the attack once.
        ({"actions": ["snap other 5%", "forehand"], "parry_points": 30}, 80 - 20 - 30, 100),
        ({"actions": "full", "parries": ["points", "snap points"], "parry_points": 30}, 80 + 10 - 30 - 30, 100),
        ({"parry_points": 79}, None, 15),
        ({"parry_points": 80}, None, 30),
        ({"actions": ["snap other 20%", "forehand"], "parry_points": 30, "rules": "rmss"}, 30, 100),
        ({"actions": ["snap reload", "missile"], "weapon": "short bow"}, 70, 100),
        ({"actions": "missile", "weapon": "dagger", "parries": "full"}, 80, 90),
        ({"actions": ["snap other 25%", "cast"], "weapon": "fire bolt"}, 80, 100),
        ({"actions": "missile", "weapon": "fire ball"}, 80, 75),
        ({"actions": "throw", "weapon": "spear"}, 80, 60),
        ({"actions": "prepare"}, None, 90),
        ({"actions": "missile 45%"}, 65, 45),
        ({"parries": ["full"] * 3, "blocks": 2}, None, 100),
        ({"actions": "pressing", "parries": "full", "rules": rm.Rules.load()}, 0, 100),
    ],
)
def test_a_legal_round_and_the_ob_that_is_left(arguments, ob, activity):
    round_ = declare(ob=80, **arguments)
    assert (round_.problems, round_.ob, round_.activity) == ((), ob, activity)


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ({"actions": "full", "parries": "full"}, "forbids all melee attacks"),
        ({"actions": "pressing", "parries": ["half", "half"]}, "has 70% activity, but .* a pressing one 80%"),
        ({"parries": ["full"] * 4}, "120% activity"),
        ({"actions": ["other 10", "other 10"]}, "one normal action"),
        ({"actions": ["snap missile 30", "missile 30"], "weapon": "dagger"}, "one attack"),
        ({"parries": "half", "parry_points": 10}, "not both"),
        ({"actions": "full", "parry_points": 90}, "all of the OB"),
        ({"actions": "full", "parry_points": 80}, "forbids all melee attacks"),
        ({"actions": "forehand", "parry_points": 10, "blocks": 2}, "has 75% activity"),
        ({"actions": "forehand", "parry_points": 10, "known": ["forehand"]}, "does not know Parry"),
        ({"parries": "snap points", "parry_points": 10, "known": BRONWYN}, "does not know Deflect"),
        ({"actions": "full", "weapon": "long bow"}, "no melee attack"),
        ({"actions": "full", "weapon": "fire bolt"}, "no melee attack"),
        ({"actions": "cast 60%", "weapon": "fire bolt"}, "takes 75% activity, not 60%"),
        ({"actions": ["snap prepare", "cast"]}, "165% activity"),
        ({"actions": "cast", "parry_points": 10}, "cannot parry"),
        ({"actions": "cast", "weapon": "mace"}, "no spell"),
        ({"actions": "missile", "weapon": "claw"}, "cannot be thrown"),
        ({"actions": "reload", "weapon": "mace"}, "not a weapon that is reloaded"),
        ({"actions": "full", "weapon": "battle axe", "blocks": 1}, "allows no shield"),
        ({"actions": "feint", "known": ["feint", "parry"]}, "Feint is a special"),
        ({"parry_points": 9, "rules": rm.Rules.load("ars-certo").tune({"parry.by_points": False})}, "forbid"),
        ({"actions": "lunge", "weapon": "hand axe"}, "categories that have it"),
        ({"actions": "forehand", "parries": "snap half", "known": BRONWYN}, "does not know Deflect"),
    ],
)
def test_an_illegal_round_says_why(arguments, why):
    round_ = declare(ob=80, **arguments)
    assert (bool(round_), round_.ob) == (False, None)
    assert re.search(why, " ".join(round_.problems))


@pytest.mark.parametrize(
    "arguments",
    [{"actions": "forhand"}, {"actions": 3}, {"actions": "reload"}, {"parries": "most"}, {"blocks": -1}, {"ob": "x"}],
)
def test_what_is_not_a_declaration_is_refused(arguments):
    with pytest.raises(rm.InputError):
        declare(**arguments)


def test_a_parry_by_points_needs_some_points():
    with pytest.raises(rm.InputError, match=r'parry "snap points" moves no OB .* give parry_points'):
        declare(ob=80, parries="snap points")


def test_a_parry_by_points_is_no_maneuver_unless_parries_are_timed(ars):
    assert declare("forehand", ob=80, parry_points=10, known=["forehand"], rules=ars.tune({"parry.timed": False}))
