"""What is worked out before its turn must be what it would have been in its turn."""

import polars as pl
import pytest

import rmlab as rm
from tests.fight.cases import AXE, BOTH, KNIFE, SWORD, WOLF

RMSS = rm.Rules.load()
MAGE = rm.Fighter(name="Mage", weapon="fire bolt", hit_points=60, ob=40, prepare=0)
TROLL = WOLF.tune(name="Troll", creature="large", critical_code="I", ignores="stun")
# Against no DB he reads the table at 0 and below, unless his roll is open-ended.
FEEBLE = rm.Fighter(name="Feeble", weapon="mace", hit_points=300, ob=-100)
# The most hits that his mace can deal.
MOST = rm.resolve(weapon="mace", at=1, ob=200, dice=[50]).hits


def house(**formulas):
    return RMSS.tune({"house.mine": formulas})


def has_a_table(fights):
    return fights.arena.scenarios.results._kept is not None


@pytest.fixture
def both_ways(monkeypatch):
    """Play some fights with the table of results, and then with the rules run on each blow."""

    def play(side, foes, rules, fights=150):
        quick = rm.skirmish(side, foes, rules, fights=fights, rounds=2)
        blows = quick.blows()
        with monkeypatch.context() as patch:
            patch.setattr("rmlab.core.engine.sample.result_table._MOST_RESULTS", 0)
            slow = rm.skirmish(side, foes, rules, fights=fights, rounds=2)
            assert not has_a_table(slow)
            assert blows.equals(slow.blows())
        assert quick.fighters.equals(slow.fighters)
        assert quick.not_played == slow.not_played
        return quick

    return play


CASES = {
    "worn armor and laps": ([SWORD.tune(ob=400, armor_wear=0.5)], [AXE.tune(hit_points=500)], BOTH),
    "unmodified rows and a tough creature": ([MAGE], [TROLL], ()),
    "totals below 0": ([FEEBLE], [MAGE], ("aernth",)),
    "a formula on the hits": ([SWORD], [AXE], ("soak",)),
    "a formula on the criticals": ([SWORD], [AXE], ("milder-criticals",)),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_a_blow_that_is_looked_up_is_the_blow_that_the_rules_give(case, both_ways):
    side, foes, layers = CASES[case]
    assert has_a_table(both_ways(side, foes, rm.Rules.load(*layers)))


def test_a_rule_for_blows_that_nobody_strikes_is_still_said_to_have_changed_nothing(both_ways):
    fights = both_ways([FEEBLE], [FEEBLE], house(when="hits > 20", hits="hits + 1"), fights=5)
    assert "changed nothing" in fights.not_played[0]


def test_dividing_by_zero_at_a_total_that_nobody_rolls_is_no_error(both_ways):
    fights = both_ways(
        [FEEBLE.tune(ob=10)], [FEEBLE], house(hits="hits + 1 + 1 / (hits - most)", numbers={"most": MOST}), fights=5
    )
    assert not fights.not_played
    assert not has_a_table(fights)


@pytest.mark.slow
@pytest.mark.parametrize("formulas", [{"chance": "0.5", "hits": "hits + 3"}, {"hits": "hits + total % 3"}])
def test_a_result_that_the_table_cannot_tell_is_worked_out_for_each_blow(formulas, both_ways):
    assert not has_a_table(both_ways([SWORD], [AXE], house(**formulas)))


def test_a_step_is_shown_only_the_blows_that_are_struck():
    shown = []

    def one_more(results):
        shown.append(results.height)
        return results.with_columns(pl.col("hits") + 1)

    rules = RMSS.with_step(one_more)
    shown.clear()
    rm.duel(SWORD, AXE, rules, fights=5, rounds=3)
    assert 1 < max(shown) <= 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rest", "seats_at_once"),
    [
        ({}, 100),
        ({}, 800),
        ({}, 9000),
        ({"heal": 0.9}, 9000),
        ({"mend": 0}, 9000),
        ({"replace": False, "spared": 0.5}, 9000),
    ],
)
def test_encounters_that_are_played_together_come_out_as_they_do_in_turn(rest, seats_at_once, monkeypatch):
    def play():
        party = [SWORD.tune(hits_taken=30, armor_wear=0.5), AXE]
        encounters = [[KNIFE, WOLF]] * 2 + [[KNIFE]] * 6 + [[WOLF]]
        return rm.campaign(party, encounters, rm.Rules.load(*BOTH), runs=60, rounds=5, **{"replace": True, **rest})

    monkeypatch.setattr("rmlab.fight.arena._SEATS_AT_ONCE", seats_at_once)
    monkeypatch.setattr("rmlab.fight.runs._CHANGES_AHEAD", 3)
    together = play()
    monkeypatch.setattr("rmlab.fight.runs._CHANGES_AHEAD", 0)
    in_turn = play()
    for part in ("survival", "encounters", "deaths"):
        assert getattr(together, part).equals(getattr(in_turn, part))
