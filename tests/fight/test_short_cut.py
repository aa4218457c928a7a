"""Fights look their bonuses up in tables, and must give the blows that whole scenarios do, whatever the rules read."""

import numpy as np
import polars as pl
import pytest

import rmlab as rm
from rmlab.core.engine.pipeline.runner import _pipeline
from rmlab.core.rules.ars_certo.armor_absorbs import ArmorAbsorbs
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.rmss.attack import Attack
from rmlab.core.rules.rmss.defense import Defense
from rmlab.core.rules.rmss.modifiers import Modifiers
from rmlab.core.rules.rmss.range import Range
from rmlab.core.rules.rmss.wounds import Wounds
from rmlab.fight.fixed.short_cut import CHANGING, LazyTable
from tests.fight.cases import BOTH, BOW, CASES, KNIFE, SWORD, WOLF
from tests.house.test_what_formulas_read import reading, terms


@pytest.fixture
def both_ways(monkeypatch):
    """Play some fights by the short cut, if the rules allow it, and then with every blow a whole scenario."""

    def play(side, foes, rules, **options):
        _pipeline.cache_clear()
        quick = rm.skirmish(side, foes, rules, **options)
        with monkeypatch.context() as patch:
            patch.setattr("rmlab.fight.fixed.scenarios.short_cut_for", lambda _: None)
            slow = rm.skirmish(side, foes, rules, **options)
        assert quick.blows().equals(slow.blows())
        assert quick.not_played == slow.not_played
        return quick

    yield play
    # A pipeline that was built from a patched rule must not serve another test.
    _pipeline.cache_clear()


def takes_the_short_cut(fights):
    return fights.arena.scenarios._short_cut is not None


@pytest.mark.parametrize("case", CASES)
def test_the_tables_of_bonuses_give_the_blows_that_whole_scenarios_do(case, both_ways):
    layers, side, foes, distance = CASES[case]
    rules = rm.Rules.load(*layers).tune({"clock.enabled": case.startswith("clock")})
    assert takes_the_short_cut(both_ways(side, foes, rules, fights=200, distance=distance, rounds=5))


@pytest.mark.slow
@pytest.mark.parametrize("case", ["a skirmish", "clock, closing"])
def test_formulas_read_the_same_from_the_tables_at_every_stage(case, both_ways):
    layers, side, foes, distance = CASES[case]
    plain = rm.Rules.load(*layers).tune({"clock.enabled": case.startswith("clock")})
    every = list(terms(plain).values())
    sums = [" + ".join(every[first : first + 5]) for first in range(0, len(every), 5)]
    later = {
        f"house.later_{n}": {name: f"{name} + ({each}) % 3 - 1" for name in ("hits", "initiative")}
        for n, each in enumerate(sums)
    }
    fighters = [*side, KNIFE.tune(throws=True, name="Thrower")]
    rules = reading(plain, every).tune(later)
    assert takes_the_short_cut(both_ways(fighters, foes, rules, fights=30, distance=distance // 5, rounds=3))


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["soak", "half-stun", "resist-stun", "milder-criticals", "bell-curve"])
def test_a_rule_that_waits_for_the_die_has_its_numbers_laid_out_before_the_fight(recipe, both_ways):
    fights = both_ways([SWORD], [KNIFE], rm.Rules.load("ars-certo", recipe), fights=50, rounds=2)
    assert fights.arena.scenarios._are_final


@pytest.mark.parametrize("foreseen", [0, 1_000_000])
def test_a_table_of_bonuses_gives_what_its_work_does_for_any_state_and_penalty(foreseen, monkeypatch):
    def work(state, penalty):
        return state["busy"] + 10 * state["attack"] + 100 * state["foe"] + 1000 * state["stunned"] + 10_000 * penalty

    monkeypatch.setattr("rmlab.fight.fixed.short_cut._MOST_FORESEEN", foreseen)
    sizes, dice = {"busy": 4, "attack": 5, "foe": 3, "stunned": 2}, np.random.default_rng(0)
    table = LazyTable({"busy": 4}, {"attack": 5, "foe": 3}, {"stunned": 2}, work)
    for blows in (1, 3, 100, 2000):
        state = {part: dice.integers(size, size=blows) for part, size in sizes.items()}
        penalty = dice.integers(700, size=blows)
        assert (table(state, penalty) == work(state, penalty)).all()


def test_one_query_gives_all_the_usual_bonuses_of_a_small_fight():
    queries = []
    table = LazyTable({"busy": 4}, {"attack": 5}, {"stunned": 2}, lambda _, penalty: queries.append(1) or penalty)
    for attack, stunned, penalty in ((0, 0, 0), (4, 1, 35), (2, 0, 155)):
        table(
            {"busy": np.array([0]), "attack": np.array([attack]), "stunned": np.array([stunned])}, np.array([penalty])
        )
    assert len(queries) == 1


def as_a_number(scenario, name):
    is_a_number = scenario.dtype(name).is_numeric()
    column = scenario(name) if is_a_number else scenario(name).to_physical().cast(pl.Int64) + 1
    return (column.fill_null(0) * 37).round().cast(pl.Int64) % 11


def adding(rule, method, part, name):
    """The rule's method, with some points from one more column in one of its values."""
    plain = getattr(rule, method)

    def changed(self, scenario):
        values = plain(self, scenario)
        return values | {part: values.get(part, pl.lit(0)) + as_a_number(scenario, name)}

    return changed


PARTY, FOES = [SWORD.tune(parry="half", armor_wear=0.1), BOW], [KNIFE.tune(throws=True), WOLF, KNIFE]
PLACES = {
    "OB": (Modifiers, "offense", "new"),
    "his own OB": (Attack, "own_offense", "bonus"),
    "wounds": (Wounds, "own_offense", "wounds"),
    "DB": (Defense, "defense", "new"),
    "the fumble range": (Attack, "on_bonuses", "fumble_range"),
    "the range modifier": (Range, "on_bonuses", "range_modifier"),
    "the armor's chance": (ArmorAbsorbs, "on_bonuses", "suit_percent"),
}
# Every column that changes in a fight, and one that does not of the attacker and of the target.
NEW_COLUMNS = [*sorted(CHANGING), "attacker_at", "at"]
QUICK_ONES = {("OB", "at"), ("DB", "attacker_at")}


@pytest.mark.parametrize(
    ("place", "name"),
    [
        pytest.param(place, name, marks=() if (place, name) in QUICK_ONES else pytest.mark.slow)
        for place in PLACES
        for name in (NEW_COLUMNS if place in ("OB", "DB") else ["at", "armor_wear", "own_hits_lost", "distance"])
    ],
)
def test_a_column_added_to_a_built_in_rule_reaches_fights(place, name, both_ways, monkeypatch):
    assert name in COLUMNS
    rule, method, _ = PLACES[place]
    monkeypatch.setattr(rule, method, adding(*PLACES[place], name))
    both_ways(PARTY, FOES, rm.Rules.load(*BOTH), fights=20, distance=40, rounds=3)


def test_a_built_in_rule_that_tires_a_man_by_the_round_does_so_in_a_fight(both_ways, monkeypatch):
    plain = Modifiers.offense
    monkeypatch.setattr(Modifiers, "offense", lambda rule, s: plain(rule, s) | {"tired": -9 * s.number("round")})
    post = rm.Fighter(name="Post", weapon="mace", hit_points=2000, ob=-1000, db=1000)
    rules = rm.Rules.load().tune({"weapons.bite.fumble": 0, "weapons.mace.fumble": 0})
    fought = both_ways([WOLF], [post], rules, fights=1, rounds=3).blows()
    assert fought.filter(attacker="Wolf")["ob"].to_list() == [101, 92, 83]
