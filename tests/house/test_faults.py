"""A formula that divides by zero, or gives too much, names its rule and the scenario; but only where that can happen."""

import polars as pl
import pytest

import rmlab as rm
from tests.helpers import one

OF_A_ROLLED_CRITICAL = ["critical_roll", "extra_hits", "stun", "no_parry", "must_parry", "bleed", "penalty"]
OF_AN_ATTACK = ["total_ob", "total_db", "range_modifier", "fumble", "die", "hits", "severity", *OF_A_ROLLED_CRITICAL]
AT_13 = "1 / (at - 13)"
RULES = {name: {name: f"5 + {AT_13}" if name != "die" else f"d100 + {AT_13}"} for name in OF_AN_ATTACK} | {
    "when": {"when": f"{AT_13} > 0", "hits": "1"},
    "chance": {"chance": f"abs({AT_13})", "hits": "1"},
}
SWING = {"weapon": "mace", "ob": 60}
SWINGS = rm.grid(**SWING, at=[12, 13, 14], hit_points=20)
GUARD = rm.Fighter(name="Guard", weapon="mace", ob=60, at=13, hit_points=30)
QUESTIONS = {
    "odds": lambda rules: rm.odds(SWINGS, rules),
    "outcomes": lambda rules: rm.outcomes(SWINGS, rules),
    "attacks_to_defeat": lambda rules: rm.attacks_to_defeat(SWINGS, rules),
    "compare from": lambda rules: rm.compare(SWINGS, rules, None),
    "compare to": lambda rules: rm.compare(SWINGS, None, rules),
    "resolve": lambda rules: rm.resolve(rules, dice=[60], critical_dice=[60], seed=1, at=13, **SWING),
    "duel": lambda rules: rm.duel(GUARD, GUARD, rules, fights=5).summary,
}


def with_rule(rules, **formulas):
    return rules.tune({"house.odd": formulas})


def assert_named(rules, field, problem):
    """Each question names the scenario in its own way. `outcomes` lists criticals, and does not roll them."""
    for name, question in QUESTIONS.items():
        if field in OF_A_ROLLED_CRITICAL and name == "outcomes":
            continue
        where = {"duel": "when Guard attacks Guard in round 1", "resolve": "for .*at 13"}.get(
            name, "for .*at 13.* in row 1;"
        )
        with pytest.raises(rm.InputError, match=f"house.odd.{field}, .* {problem} {where}"):
            question(rules)


@pytest.mark.parametrize("field", RULES)
def test_dividing_by_zero_names_my_rule_and_the_scenario(flat, field):
    assert_named(with_rule(flat, **RULES[field]), field, "divides by zero")


def test_dividing_by_zero_for_initiative_stops_a_duel_and_not_the_odds(flat):
    rules = with_rule(flat, initiative="1 / (round - 1)")
    assert one(rules, **SWING) == one(flat, **SWING)
    with pytest.raises(rm.InputError, match=r"house.odd.initiative, .* divides by zero when Guard faces Guard"):
        QUESTIONS["duel"](rules)


@pytest.mark.parametrize("field", ["total_ob", "stun"])
def test_the_first_bad_row_of_a_big_frame_is_the_one_that_is_named(flat, field):
    row = pl.int_range(300_000)
    frame = pl.select(
        weapon=pl.lit("mace"), ob=90 - row % 7, at=pl.when(row.is_in([270_001, 290_000])).then(13).otherwise(1)
    )
    for scenarios in (frame, frame.lazy()):
        with pytest.raises(rm.InputError, match=r"at 13.* in row 270001;"):
            rm.odds(scenarios, with_rule(flat, **RULES[field])).lazy().collect()


HARMLESS = {
    "the untaken side of an if": {"hits": f"hits if at > 0 else {AT_13}"},
    "after a false and": {"when": f"at < 0 and {AT_13} > 0", "hits": "1"},
    "a false when": {"when": "at < 0", "total_ob": AT_13, "die": AT_13, "hits": AT_13, "stun": AT_13},
    "the chance of a rule that does not apply": {"when": "at < 0", "chance": AT_13, "hits": "1"},
    "a chance that never comes up": {"chance": "0", "hits": AT_13},
    "a total below the OB": {"hits": "hits + 0 / (total - 55)"},
    "a rule that is off": {"enabled": False, "hits": AT_13},
    "too much on the untaken side": {"hits": "hits if at > 0 else hits * 1000000000"},
}


@pytest.mark.parametrize("where", HARMLESS)
def test_a_division_that_never_happens_is_no_fault(flat, where):
    rules = with_rule(flat, **HARMLESS[where])
    for name in ("outcomes", "attacks_to_defeat", "resolve", "duel"):
        QUESTIONS[name](rules)
    assert one(rules, at=13, fumble=0, **SWING)["mean_hits"] == pytest.approx(10)


def test_a_miss_is_never_divided_by(flat):
    rules = with_rule(flat, hits="200 / hits")
    # Half the rolls miss.
    swing = {"weapon": "mace", "at": 1, "fumble": 0}
    assert one(rules, **swing)["mean_hits"] == pytest.approx(10)
    assert set(rm.outcomes(rm.grid(**swing), rules)["hits"]) == {0, 20}
    assert rm.resolve(rules, dice=[30], **swing).hits == 0


def test_of_two_swings_the_one_that_can_reach_the_total_is_named(flat):
    with pytest.raises(rm.InputError, match="ob 20 in row 1;"):
        rm.odds(rm.grid(weapon="mace", at=1, ob=[90, 20]), with_rule(flat, hits="1 / (total - 55)"))


@pytest.mark.parametrize(
    ("field", "limit"), [("total_ob", "100,000"), ("hits", "1,000,000,000"), ("bleed", "1,000,000,000")]
)
def test_a_result_past_the_limit_names_my_rule_and_the_scenario(flat, field, limit):
    assert_named(
        with_rule(flat, when="at == 13", **{field: "at * 1000000000"}), field, f"goes beyond {limit}, the limit"
    )


@pytest.mark.parametrize(
    "formula",
    ["hits + 0 / (total - 85)", "hits + 0 / (total_ob - 92)", "hits if total_ob < 130 else 2 * 1000000000"],
    ids=["below his OB", "on the way", "further on"],
)
def test_a_change_has_its_worth_though_some_other_ob_would_meet_a_fault(formula):
    before = with_rule(rm.Rules.load(), hits=formula)
    after = before.tune({"house.zeal.total_ob": "total_ob + 30"})
    worth = rm.compare(rm.grid(weapon="mace", at=20, ob=90), before, after)["ob_equivalent"]
    assert worth.to_list() == pytest.approx([30], abs=1e-6)


def test_a_worth_that_lies_among_the_faults_is_left_blank():
    before = with_rule(rm.Rules.load(), hits="hits + 0 / (total - 85)")
    after = rm.Rules.load().tune({"house.weary.total_ob": "total_ob - 30"})
    assert rm.compare(rm.grid(weapon="mace", at=20, ob=90), before, after)["ob_equivalent"].to_list() == [None]
