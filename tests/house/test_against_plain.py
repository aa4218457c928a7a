"""Fights under rules with a memory, held against the plain simulator's. RMLAB_EXAMPLES sets how many are random."""

import os
import random

import pytest

from tests.fight.cases import AXE, KNIFE, SWORD, WOLF
from tests.helpers import some_slow
from tests.house.staged import CAMPAIGNS, HERO, MEMORY, ORC, RAT, on_the_clock, random_case, recipe, under
from tests.house.staged_deeds import DEEDS, DEEDS_IN_CAMPAIGNS
from tests.plain.agreement import Case, batch_campaigns, batch_fights, differences, plain_campaigns, plain_fights

VETERAN = SWORD.tune(level=14, ob=90, at=17, parry_share=0.4)
RECIPES = {
    **{
        name: under("a party", recipe(name))
        for name in ("stun-as-hits", "stun-as-a-penalty", "stun-stops-parrying", "heavy-armor-tires")
    },
    **{
        name: under(([HERO.tune(ob=0)], [ORC.tune(weapon="spear")]), {"tough": {"out": "death"}} | recipe(name))
        for name in ("fate-points", "criticals-spare-the-party")
    },
    "weakening-parry": under(
        ([HERO.tune(parry_share=0.5)], [ORC.tune(off_hand="dagger", two_weapon_ranks=5)]), recipe("weakening-parry")
    ),
    "stun-removal": under(([HERO.tune(attack="overhand")], [RAT.tune(ob=0), ORC]), recipe("stun-removal"), fights=150),
    "fumble-recovery": under("a duel", {"clumsy": {"fumble": "40"}} | recipe("fumble-recovery"), rounds=4, fights=300),
    "initiative-by-level": under(
        ([HERO.tune(hit_points=40, attack="forehand")], [ORC.tune(hit_points=40)]),
        recipe("initiative-by-level"),
        fights=500,
    ),
}
# These have the real tables and real dice.
TOGETHER = recipe("fate-points") | recipe("stun-removal") | recipe("fumble-recovery") | recipe("weakening-parry")
REAL = {
    "four recipes together": Case([VETERAN, AXE], [KNIFE, WOLF], changes=TOGETHER, rounds=10),
    "stun fades, and plate tires": Case(
        [VETERAN], [WOLF], ("aernth",), recipe("stun-as-a-penalty") | recipe("heavy-armor-tires"), rounds=10
    ),
}
ON_THE_CLOCK = {
    f"{name}, on the clock": on_the_clock(case)
    for name, case in MEMORY.items()
    if any(word in name for word in ("stun", "round", "fells", "ends", "healing", "counting turns in"))
}
FIGHTS = MEMORY | RECIPES | REAL | ON_THE_CLOCK | DEEDS
ALL_CAMPAIGNS = CAMPAIGNS | DEEDS_IN_CAMPAIGNS
QUICK = {"what a round reads in a party", "counting wounds in a ball as they close", "stun-as-a-penalty"}


def assert_agrees(case, folder):
    rules, game = case.set_up(folder)
    assert differences(plain_fights(case, game), batch_fights(case, rules)) == [], case.changes


@pytest.mark.parametrize("name", some_slow(FIGHTS, *FIGHTS.keys() - QUICK))
def test_fights_with_a_memory_agree_with_one_fight_at_a_time(name, tmp_path):
    assert_agrees(FIGHTS[name], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("RMLAB_EXAMPLES", "15"))))
def test_fights_obey_any_traits_and_rules_for_each_round(seed, tmp_path):
    assert_agrees(random_case(random.Random(seed)), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ALL_CAMPAIGNS)
def test_campaigns_with_a_memory_agree_with_one_campaign_at_a_time(name, tmp_path):
    case, rest = ALL_CAMPAIGNS[name]
    rules, game = case.set_up(tmp_path)
    assert differences(plain_campaigns(case, game, **rest), batch_campaigns(case, rules, **rest)) == []
