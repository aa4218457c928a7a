"""The fighter and the bill for ranks that a user gives. Each expected number is worked out from the rules."""

import random
import re

import polars as pl
import pytest

import rmlab as rm
from tests.character.brute_force import Case, totals_of

ARS_CERTO, AERNTH = rm.Rules.load("ars-certo"), rm.Rules.load("aernth")
STRIKES = "martial arts strikes"


def priced(*arguments, **options):
    """With one foe and one tactic there is little to choose, which is quick."""
    foe = rm.Fighter(name="Foe", hit_points=40, weapon="club", ob=40, parry_share=0.2)
    return rm.build(*arguments, **{"foes": foe, "fights": 10, "attack": "forehand", "parry_share": 0} | options)


def refused(message, *arguments, **options):
    with pytest.raises(rm.InputError, match=re.escape(message)):
        priced(*arguments, **options)


def test_hoodaw_has_17_hit_points():
    hoodaw = rm.build("thief", race="high men", co=-3, sd=1, ranks={"Body Development": 1}, fights=10)
    assert (hoodaw.fighter.hit_points, hoodaw.cost) == (17, 5)
    assert (hoodaw.fighter.level, hoodaw.fighter.profession, hoodaw.fighter.race) == (1, "thief", "high man")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("race", "at_35_ranks"),
    [("common men", 125), ("High Man", 155), ("wood elves", 105), ("dwarf", 135), ("halflings", 105), ("orc", 115)],
)
def test_each_race_has_its_own_body_development(race, at_35_ranks):
    assert priced("fighter", 18, race=race, ranks={"body": 35}).fighter.hit_points == 10 + 10 + at_35_ranks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profession", "cost", "hit_points", "bonus", "with_two", "bonus_with_two"),
    [
        ("Fighter", 1 + 2, 26, 20, 3, 10),
        ("Rogue", 2 + 3, 21, 15, 4, 5),
        ("Thief", 2 + 5, 21, 10, 4, 0),
        ("Paladin", 2 + 4, 26, 10, 4, 10),
        ("Ranger", 3 + 4, 21, 5, 5, 0),
        ("Layman", 3 + 4, 21, 5, 4, 0),
        ("Warrior Monk", 4 + 4, 26, 0, 4, 0),
        ("Monk", 5 + 6, 21, 5, 5, 0),
        ("Cleric", 6 + 10, 16, 5, 10, 0),
        ("Magician", 9 + 15, 16, 0, 18, 0),
    ],
)
def test_each_profession_has_its_costs_and_bonuses(profession, cost, hit_points, bonus, with_two, bonus_with_two):
    one = priced(profession, weapon="dagger", ranks={"dagger": 1, "body": 1})
    # One rank gives 3, and the category with none −15.
    assert (one.cost, one.fighter.hit_points, one.levels["ob"][0]) == (cost, hit_points, 3 - 15 + bonus)
    two = priced(profession, weapon="dagger", off_hand="dagger", ranks={"dagger": 1, "body": 1, "two weapon": 1})
    assert (two.cost, two.levels["ob"][0]) == (cost + with_two, 5 + bonus_with_two)


def test_galion_s_sheet_level_by_level():
    ranks = {"weapon skill": 10, "weapon category": 10, "dodge": 12, "parry": 8}
    stats = {"qu": 5, "ag": 2, "intuition": 8, "st": 1, "ob": 1}
    galion = priced("fighter", 6, None, ARS_CERTO, ranks=ranks, shield="normal", parry_share=0.54, **stats)
    # His OB is 30 + 20 + 20 + 4 + 1, and 54% of that is 40 points.
    assert galion.levels.select("ob", "db", "db_parrying", "hit_points").row(-1) == (75, 47, 99, 20)
    # Ten ranks in six levels are six at 1 and four at 5. Dodge is 11 at each level, and Parry six at 3 and two at 8.
    assert galion.cost == 2 * 26 + 66 + 34
    assert galion.levels["dodge"].to_list() == [2, 4, 6, 8, 10, 12]
    assert galion.ranks.columns == ["level", "skill", "ranks", "cost"]
    assert galion.ranks.height == 6 * 6
    assert len(galion.fighter.maneuvers) == 2 + 10 // 2 == sum(galion.levels["learns"].list.len())


def test_ranks_are_spread_over_the_levels_and_come_early():
    bill = priced("fighter", 6, ranks={"weapon skill": 3}).ranks.filter(skill="weapon skill")
    assert bill["ranks"].to_list() == [1, 0, 1, 0, 1, 0]


def test_adolescence_costs_nothing_and_is_outside_a_level_s_limit():
    built = priced("fighter", ranks={"weapon skill": 5}, adolescence={"weapon skill": 3, "body": 2})
    assert (built.cost, built.fighter.ranks, built.fighter.hit_points) == (6, 5, 32)
    refused("adolescence gave him 3", "fighter", ranks={"weapon skill": 1}, adolescence={"weapon skill": 3})
    refused("adolescence gave him 3", "fighter", ranks={"weapon skill": 0}, adolescence={"weapon skill": 3})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "weapon", "off_hand", "choice", "cost"),
    [
        (None, "broadsword", "dagger", 1, 2),
        (None, "mace", "dagger", 1, 3),
        (None, "mace", "dagger", 3, 2),
        (ARS_CERTO, "mace", "dagger", 1, 2),
        (ARS_CERTO, "short sword", "dagger", 3, 3),
    ],
)
def test_an_off_hand_of_another_category_has_the_cheapest_cost_left(rules, weapon, off_hand, choice, cost):
    assert (
        priced("rogue", 1, None, rules, weapon=weapon, off_hand=off_hand, choice=choice, ranks={off_hand: 1}).cost
        == cost
    )


def test_the_typical_level_3_monk_is_legal_and_fights_in_his_best_degree():
    monk = priced("monk", 3, 21, AERNTH, ranks={"degree I": 6, "degree 2": 4, "Degree III": 2})
    assert monk.levels["cost"].to_list() == [7, 14, 21]
    assert (monk.fighter.weapon, monk.fighter.best_degree, monk.fighter.monk, monk.fighter.ob) == (STRIKES, 3, True, 10)
    assert monk.fighter.ranks == {1: 6, 2: 4, 3: 2}[monk.fighter.degree]


def test_one_rank_in_a_new_degree_does_not_lower_his_ob():
    levels = priced("monk", 7, None, AERNTH, ranks=[*[{"degree I": 2}] * 5, {"degree II": 1}, {}]).levels
    assert levels.select("degree", "ob").rows()[-3:] == [(1, 30 - 15 + 10)] * 3


def test_with_no_points_given_he_is_told_what_his_foes_have():
    assert "which is 3 a level" in str(rm.build("fighter", 2, ranks={"weapon": 2, "body": 2}, fights=10))


def test_an_even_spread_gives_each_rank_to_the_skill_that_has_had_the_fewest_points():
    # Level 1 buys one of each for 4, and a second in the skill for 5. The category then has its turn, and then the body.
    levels = priced("fighter", 3, 9, ranks="even").levels
    assert levels.select("weapon skill", "weapon category", "body development").rows() == [
        (2, 1, 1),
        (3, 3, 2),
        (4, 4, 4),
    ]


@pytest.mark.parametrize(
    ("message", "level", "options"),
    [
        (
            "level 2 buys 3 ranks in Weapon Skill, but its cost of 1/5 allows 2 ranks a level",
            2,
            {"ranks": [{}, {"weapon": 3}]},
        ),
        (
            "level 2 costs 13 points, but he has only 12",
            2,
            {"points": 12, "ranks": [{"body": 1}, {"weapon": 2, "body": 2}]},
        ),
        ("level 2 costs 2 points, but he has only 1", 2, {"points": [9, 1], "ranks": [{"body": 2}, {"body": 1}]}),
        ("at level 3 he has 7 ranks in Body Development, but can have at most 6", 3, {"ranks": {"body": 7}}),
        (
            "by level 2 these ranks cost at least 9 points of his 12, but we find no way to buy them with 6 a level",
            2,
            {"points": 6, "ranks": {"body": 3}},
        ),
        (
            "at level 1 he has 1 rank in Two-Weapon, but can have no more than the 0 in Off-Hand Skill",
            2,
            {"off_hand": "dagger", "ranks": [{"weapon": 1, "two-weapon": 1}, {"dagger": 2}]},
        ),
        (
            "by level 2 these ranks cost at least 14 points, but he has had only 12, with 6 a level",
            2,
            {"points": 6, "ranks": {"body": 4}},
        ),
        ("ranks in Dodge, but it is one of Ars Certo's", 1, {"ranks": {"dodge": 1}}),
        ("it needs Ars Certo's defense skills and a shield", 1, {"rules": ARS_CERTO, "ranks": {"shield_ranks": 1}}),
        ("at level 1 he has −2 hit points", 1, {"co": -11, "ranks": {}}),
        ("at level 1 he can have at most −4 hit points", 1, {"co": -15, "points": 2}),
        (
            "at level 1 he has 1 rank in Weapon Category, and so 2 maneuvers; but he needs Forehand, Parry and Lunge",
            1,
            {"rules": ARS_CERTO, "attack": "lunge", "ranks": {"category": 1}},
        ),
        ("is not legal under Ars Certo", 1, {"rules": ARS_CERTO, "attack": "riposte", "ranks": {"category": 1}}),
    ],
)
def test_a_broken_limit_is_named_with_its_level(message, level, options):
    refused(message, "fighter", level, **options)


@pytest.mark.parametrize(
    ("message", "profession", "level", "options"),
    [
        (
            "level 2 buys Degree II, which opens only after he has held ranks in Degree I for 2 levels",
            "fighter",
            2,
            {"ranks": [{"degree I": 1}, {"degree II": 1}]},
        ),
        ("level 3 buys Degree II", "fighter", 3, {"ranks": [{}, {"degree I": 1}, {"degree II": 1}]}),
        (
            "at most 2: it opens at level 4",
            "monk",
            4,
            {"ranks": {"degree I": 1, "degree II": 1, "degree III": 1, "degree IV": 3}},
        ),
        ("opens only after he has held ranks in Degree II", "monk", 9, {"ranks": {"degree I": 1, "degree III": 1}}),
        (
            "at level 20 he has 1 rank in Degree IV, but a Fighter stops at Degree III",
            "fighter",
            20,
            {"ranks": {"degree IV": 1}},
        ),
        ("his Lore of 10 allows 3", "monk", 2, {"lore": 10, "ranks": {"degree I": 4}}),
        ("adolescence has ranks in Degree II", "monk", 2, {"adolescence": {"degree II": 1}, "ranks": {}}),
        (
            "degree is 3, but at level 2 he can have at most 0 ranks in Degree III",
            "monk",
            2,
            {"degree": 3, "points": 20},
        ),
        ("we do not know what martial arts costs a thief", "thief", 1, {"ranks": {}}),
    ],
)
def test_aernth_s_limits_on_martial_arts(message, profession, level, options):
    refused(message, profession, level, rules=AERNTH, weapon=STRIKES, **options)


def test_a_semi_spell_user_needs_leave_for_the_third_degree():
    rules = AERNTH.tune({"costs.professions.ranger.martial_arts": "4"})
    options = {"weapon": STRIKES, "ranks": {"degree I": 1, "degree II": 1, "degree III": 1}}
    refused("a Ranger stops at Degree II", "ranger", 5, None, rules, **options)
    assert priced("ranger", 5, None, rules, leave=True, **options).levels["cost"].to_list() == [4, 0, 4, 0, 4]


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ('profession "figter" is unknown; did you mean "fighter"?', {"profession": "figter"}),
        ('race "dwaf" is unknown; did you mean "dwarf"?', {"race": "dwaf"}),
        ("level is 0; it must be a whole number from 1 to 100", {"level": 0}),
        ("points is -1", {"points": -1}),
        ("points is missing", {"points": None}),
        ("one for each of his 1 levels", {"points": [5, 5]}),
        ('"wepon" is unknown; did you mean', {"wepon": "mace"}),
        ("hit_points follows from his ranks", {"hit_points": 50}),
        ("no cost for ranks in the fire bolt", {"weapon": "fire bolt"}),
        ("takes both hands and allows no shield", {"weapon": "battle axe", "shield": "normal"}),
        ("nobody shoots in melee", {"weapon": "long bow", "distance": 0}),
        ("is out of range", {"weapon": "short bow", "distance": 5000}),
        ("choice is 8, but a fighter has 7 weapon categories", {"choice": 8}),
        ('the skill "bodyy development" in ranks is unknown; did you mean', {"ranks": {"bodyy development": 1}}),
        ("Weapon Skill in ranks is 1.5", {"ranks": {"weapon": 1.5}}),
        ("ranks has Weapon Skill twice", {"ranks": {"weapon": 1, "broadsword": 1}}),
        ("ranks is 10; give ranks by skill", {"ranks": 10}),
        ("ranks has what 2 levels buy, but his level is 1", {"ranks": [{}, {}]}),
        ("needs the columns level, skill and ranks", {"ranks": pl.DataFrame({"level": [1]})}),
        ("ranks and so_far are both given", {"ranks": {}, "so_far": [{}]}),
        ("fights is 0", {"fights": 0}),
    ],
)
def test_bad_input_is_refused(message, options):
    refused(message, **{"profession": "fighter", "points": 10} | options)


def test_a_user_s_own_profession_and_race():
    barbarian = {"spell_user": "none", "weapons": ["2/4/6"]}
    rules = rm.Rules.load().tune({"costs.professions.barbarian": barbarian})
    refused("we do not know what body development costs a barbarian", "barbarian", 1, 9, rules)
    troll = {"body_development": [5, 9, 5, 3, 1]}
    rules = rules.tune({"costs.professions.barbarian.body_development": 1, "character.races.troll": troll})
    built = priced("Barbarian", 1, 13, rules, race="Troll", ranks={"weapon": 3, "body": 1})
    assert (built.cost, built.fighter.hit_points) == (13, 19)


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        Case("rogue", 3, 9, gear={"weapon": "broadsword"}),
        Case("fighter", 3, 6, gear={"weapon": "broadsword", "off_hand": "dagger"}),
        Case("warrior monk", 4, 4, ("aernth",), {"weapon": STRIKES}),
    ],
    ids=lambda case: case.profession,
)
def test_totals_are_accepted_just_where_some_legal_plan_has_them(case):
    legal, dice = case.every_total(), random.Random(0)
    near = {(*each[:at], each[at] + 1, *each[at + 1 :]) for each in legal for at in range(len(each))} - set(legal)
    options = {"points": case.points, "rules": case.rules, **case.gear}
    for totals in dice.sample(sorted(legal, key=sum)[-40:], 8):
        built = priced(case.profession, case.level, ranks=dict(zip(case.costs, totals, strict=True)), **options)
        plan = [dict(bought.select("skill", "ranks").rows()) for bought in built.ranks.partition_by("level")]
        assert case.problem(plan) is None
        assert totals_of([{skill: bought[skill] for skill in case.costs} for bought in plan]) == totals
    for totals in dice.sample(sorted(near), 30):
        refused("level", case.profession, case.level, ranks=dict(zip(case.costs, totals, strict=True)), **options)
