"""Dice in the formulas for hits, criticals and wounds. Their odds are the mean of those with each face written in."""

import random
import re
from itertools import product

import pytest
from polars.testing import assert_frame_equal

import rmlab as rm
from tests.helpers import some_slow, with_table
from tests.house.generated import SHAPES, house_rule

SWINGS = rm.grid(weapon=["broadsword", "bite"], at=[1, 18], ob=[40, 130], creature=[None, "large"])
MEANS = ["mean_hits", "mean_total_hits", "mean_crits", "mean_stun", "mean_bleed", "p_out", "p_kill", "p_stun", "p_e"]
# Each rule has a place for each of its dice, and their sides.
RULES = {
    "hits": ({"hits": "hits + {} * {}"}, (3, 4)),
    "a test, for two stages": ({"when": "{} > 2", "hits": "hits * 2", "stun": "stun + 1"}, (5,)),
    "a critical": ({"severity": "severity - {} + 1", "added_severity": "{} - 1"}, (3, 2)),
    "a wound": ({"stun": "stun * {}", "out": "out or {} == 1", "chance": "0.5"}, (2, 6)),
    "a roll, and the hits": ({"critical_roll": "critical_roll + 10 * {}", "hits": "hits - {}"}, (4, 2)),
}
OF_A_BLOW = {
    name: each
    for name, each in SHAPES.items()
    if name not in ("total_ob", "total_db", "range_modifier", "fumble", "die")
}


def under(rule, *layers):
    return rm.Rules.load(*layers).tune({"house.zeal": rule})


def filled(rule, words):
    words = iter(words)
    return {field: re.sub("{}", lambda _: str(next(words)), text) for field, text in rule.items()}


def assert_is_the_mean(rule, of_each_face, *layers):
    each = [rm.odds(SWINGS, under(face, *layers)).select(MEANS) for face in of_each_face]
    mean = sum(each[1:], each[0]) / len(each)
    assert_frame_equal(rm.odds(SWINGS, under(rule, *layers)).select(MEANS), mean, rel_tol=1e-9, abs_tol=1e-9)


@pytest.mark.parametrize("name", some_slow(RULES, *list(RULES)[2:]))
def test_each_die_is_rolled_by_itself(name):
    rule, sides = RULES[name]
    faces = product(*(range(1, each + 1) for each in sides))
    assert_is_the_mean(filled(rule, [f"d{each}" for each in sides]), [filled(rule, each) for each in faces], "aernth")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_any_rule_sees_the_same_d100_throughout(seed):
    rng, rule = random.Random(seed), {}
    while "amount" not in str({**rule, "numbers": 0}):
        rule = house_rule(rng, shapes=OF_A_BLOW, chances=0)

    def with_amount(text):
        return {field: each if field == "numbers" else each.replace("amount", text) for field, each in rule.items()}

    layers = rng.choice([(), ("ars-certo",), ("aernth",)])
    assert_is_the_mean(with_amount("(same_d100 % 4)"), [with_amount(f"({face})") for face in range(4)], *layers)


def test_outcomes_and_fights_have_each_face_equally_often(tmp_path):
    sure = with_table(tmp_path, "broadsword", {"1-150": "10"}).tune({"weapons.broadsword.fumble": 0})
    rules = sure.tune({"house.zeal": {"hits": "hits + d4"}})
    listed = rm.outcomes(rm.grid(weapon="broadsword", at=1, ob=50), rules)
    assert dict(listed.select("hits", "p").rows()) == pytest.approx(dict.fromkeys((11, 12, 13, 14), 0.25))
    man = rm.Fighter(weapon="broadsword", ob=50, hit_points=100)
    hits = rm.duel(man, man, rules, fights=2000, rounds=1).blows(2000)["hits"]
    shares = dict(hits.value_counts(normalize=True).rows())
    assert shares == pytest.approx(dict.fromkeys((11, 12, 13, 14), 0.25), abs=0.03)
    blow = rm.resolve(rules, seed=3, weapon="broadsword", at=1, ob=50)
    assert f"Zeal: 10 hits become {blow.hits}, on a roll of {blow.hits - 10}." in blow.steps


def test_a_die_for_a_trait_is_rolled_for_a_miss_too():
    rules = under({"traits": {"shaken": 0}, "attacker_shaken": "d6 * d1"})
    steps = rm.resolve(rules, dice=[5], weapon="broadsword", at=1).steps
    assert re.fullmatch(r"Zeal: the attacker's “shaken” goes from 0 to ([1-6]), on a roll of \1 and 1\.", steps[-1])


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ({"hits": "hits + d100 + d10"}, "over 256 ways"),
        ({"total_ob": "total_ob + d10"}, "roll a trait in each round"),
        ({"when": "d6 > 3", "total_db": "0"}, "cannot be rolled here"),
        ({"traits": {"n": 0}, "target_n": "initiative + d6"}, "cannot also read dice"),
    ],
)
def test_dice_that_the_odds_cannot_follow_are_refused(rule, advice):
    with pytest.raises(rm.InputError, match=advice):
        under(rule)


def test_a_chart_says_that_a_trait_is_at_its_start():
    rules = under({"traits": {"ten": 0}, "severity": "severity - attacker_ten", "each_round": {"ten": "d10"}})
    assert "traits at their starts" in rm.panel(rules=rules).picture.answer.note
    assert "traits at their starts" not in rm.panel(rules=rules, attacker_ten=2).picture.answer.note
