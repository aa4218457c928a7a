"""A reader can follow every number of a trace. The expected sums are worked by hand from the rules."""

import re
from itertools import product

import pytest

import rmlab as rm
from tests.helpers import with_table

SWING = {"dice": [50], "weapon": "mace", "at": 1}
GALION = {"qu": 5, "ag": 2, "intuition": 8, "dodge_ranks": 12, "parry_ranks": 8}
HARDER = {"house.harder": {"hits": "hits + 3", "extra_hits": "extra_hits * 2"}}


@pytest.mark.parametrize(("layers", "house"), [((), {}), (("aernth",), {}), (("aernth", "ars-certo"), HARDER)])
def test_the_last_line_counts_the_criticals_hits_too(layers, house):
    rules, most_terms = rm.Rules.load(*layers).tune(house), 0
    for seed in range(15):
        blow = rm.resolve(rules, seed=seed, weapon="battle axe", at=5, ob=230)
        if blow.fumble or blow.absorbed:
            continue
        more = [int(each) for each in re.findall(r"(\d+) more hit", " ".join(blow.steps))]
        added, in_all = re.match(r"The target takes (?:([\d +]+) = )?(\d+) hit", blow.steps[-1]).groups()
        terms = [int(each) for each in (added or in_all).split(" + ")]
        assert terms == [blow.hits, *more]
        assert sum(terms) == int(in_all) == blow.total_hits
        most_terms = max(most_terms, len(terms))
    assert most_terms >= (3 if layers else 2)


@pytest.mark.parametrize(
    ("scenario", "step"),
    [
        ({"qu": 9}, "Quickness gives 3 × 9 = 27."),
        ({"qu": 9, "at": 17}, "Quickness gives 3 × 9 = 27, and the armor's penalty of 10 leaves 17."),
        ({"qu": 2, "at": 20}, "Quickness gives 3 × 2 = 6, and the armor's penalty of 40 leaves 0."),
        ({"ranks": 12, "category_ranks": 4}, "The ranks give 34 for the skill + 8 for its category = 42."),
        ({"ranks": 0}, "The ranks give −15 for the skill − 15 for its category = −30."),
        ({"attacker_st": 4, "attacker_ag": -1}, "The stats give 4 for Strength − 1 for Agility + 4 for Strength = 7."),
        (
            {"weapon": "long bow", "attacker_st": 4, "attacker_ag": 1},
            "The stats give 1 for Agility + 4 for Strength + 1 for Agility = 6.",
        ),
        (
            {"two_weapon_ranks": 2, "attacker_st": 4, "attacker_ag": 1, "attacker_qu": 2},
            "The stats give 1 for Agility + 2 for Quickness = 3.",
        ),
        (
            {"own_hits_lost": 0.3, "own_penalty": 15},
            "The attacker's wounds cost 10 for the hits lost + 15 for criticals = 25.",
        ),
        ({"parry": "half", "parry_ob": 75}, "The parry is 37.5 of the defender's 75 OB."),
        ({"parry": "full", "parry_ob": 75}, "The parry is 75 of the defender's 75 OB + 5 for the weapon = 80."),
    ],
)
def test_a_part_of_the_ob_or_db_shows_its_sum(scenario, step):
    assert rm.resolve(**SWING | scenario).steps[1] == step


@pytest.mark.parametrize(
    ("scenario", "step"),
    [
        ({"parry_points": 40}, "The parry is 40 points of OB + 5 for the weapon = 45."),
        (GALION, "The Dodge skill is 12 for 12 ranks + 15 for Quickness (3 × 5) = 27."),
        (
            GALION | {"parry_points": 40, "at": 17},
            "The Parry skill is 16 for 8 ranks + 10 for Quickness (2 × 5) + 8 for Intuition − 10 for the armor = 24.",
        ),
        (
            {"parry": "half", "parry_ob": 75, "parry_speed": "snap"},
            "A full parry is 75 for the defender's OB + 5 for the weapon − 20 for its speed = 60, "
            "and a half parry gives half of that: 30.",
        ),
        ({"parry": "full", "parry_ob": 75}, "A full parry is 75 for the defender's OB + 5 for the weapon = 80."),
        (
            {"parry": "full", "parry_ob": 80, "target_state": "stunned"},
            "The parry is 40 of the defender's 80 OB + 5 for the weapon = 45.",
        ),
        (
            {"parry": "full", "parry_ob": 10, "parry_speed": "snap"},
            "The parry is 10 of the defender's 10 OB + 5 for the weapon − 20 for its speed = −5, which counts as 0.",
        ),
    ],
)
def test_ars_certos_defenses_show_their_sums(ars, scenario, step):
    assert step in rm.resolve(ars, **SWING | scenario).steps


def test_the_last_line_says_when_a_critical_ends_the_fight():
    endings = {
        (False, False): "critical.",
        (True, False): "critical, and is out of the fight.",
        (True, True): "critical, and is out of the fight, dead or dying.",
    }
    seen = set()
    for ob, die in product((50, 100), (1, *range(80, 101))):
        blow = rm.resolve(**SWING, ob=ob, critical_dice=[die])
        fate = (blow.out, bool(blow.wounds[0].death))
        assert blow.steps[-1].endswith(endings[fate])
        seen.add(fate)
    assert seen == endings.keys()


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ({"ob": 100, "speed": "snap"}, "OB 80 (base +100, "),
        ({"ob": 20, "ranks": 8}, "other bonuses +20"),
        ({"ob": 20, "attacker_st": 5}, "other bonuses +20"),
        ({"db": 10, "shield": "normal"}, "base +10"),
        ({"db": 10, "qu": 5}, "other bonuses +10"),
    ],
)
def test_a_plain_bonus_is_the_base_unless_ranks_or_stats_stand_beside_it(scenario, words):
    assert words in rm.resolve(**SWING | scenario).steps[0]


def test_a_parry_of_just_the_points_given_needs_no_sum():
    assert rm.resolve(**SWING, parry_points=40, parry_ob=75).steps[1] == "The die shows 50."


def test_an_absorbed_blow_shows_what_the_armor_adds_and_loses(tmp_path):
    rules = with_table(tmp_path, "mace", {"1-150": "14CK"}, "ars-certo")
    assert rm.resolve(rules, **SWING | {"at": 5}, armor_die=71).steps[-4:] == (
        "Armor of AT 5 adds 20 + 2 × 5 = 30 to its roll.",
        "The armor rolls 71 + 30 = 101 and needs 101: enough.",
        "The damage to the armor is 14 for the hits + 30 for 3 steps of severity at 10 each = 44.",
        "The armor takes the blow and loses 44 points; the target is unhurt.",
    )


def test_a_total_that_breaks_150_twice_adds_up_its_cells(tmp_path):
    rules = with_table(tmp_path, "mace", {"1-149": "4", "150": "10"}, "aernth")
    assert rm.resolve(rules, **SWING, ob=300).steps[-2:] == (
        "Together that is 2 × 10 + 4 = 24 hits.",
        "The target takes 24 hits.",
    )


def test_only_the_roll_shows_the_dice_at_every_press():
    roller = rm.reroll(**SWING | {"dice": [2]}, only="roll")
    assert roller.blow.steps == (
        "The die shows 02, within the fumble range of 01–02.",
        "It is a fumble, and does no damage.",
    )
    roller.button.click()
    for blow in [roller.blow, *roller.every_roll()]:
        assert len(blow.steps) == 2
        assert blow.fumble or blow.steps[-1] == f"The roll is {sum(blow.dice)}."


def test_only_takes_nothing_but_the_roll():
    with pytest.raises(ValueError, match='give "roll"'):
        rm.reroll(**SWING, only="dice")
