import pytest

import rmlab as rm
from tests.helpers import one

SPELLS = ["fire bolt", "fire ball"]


def bonuses(weapon, rules=None, **scenario):
    row = one(rules, weapon=weapon, **scenario)
    return row["total_ob"], row["total_db"]


def test_a_ball_with_10_ranks_has_plus_10_and_no_stats():
    stats = {"attacker_st": 9, "attacker_ag": 5, "attacker_sd": 2, "category_ranks": 20}
    assert [bonuses("cold ball", ranks=ranks, **stats)[0] for ranks in (None, 0, 10, 25)] == [0, 0, 10, 25]


def test_a_bolt_has_its_skill_and_agility_twice_and_self_discipline():
    assert bonuses("fire bolt", ranks=10, attacker_st=9, attacker_ag=5, attacker_sd=2)[0] == 50 + 12
    assert bonuses("mace", attacker_sd=9)[0] == 0


@pytest.mark.parametrize("spell", SPELLS)
def test_a_stunned_or_downed_target_gives_a_spell_nothing(spell):
    assert [bonuses(spell, qu=5, target_state=state) for state in ("stunned", "downed")] == [(0, 15)] * 2


@pytest.mark.parametrize("spell", SPELLS)
@pytest.mark.parametrize(
    "state", [{"target_state": "prone"}, {"surprised": True}, {"target_state": "prone", "surprised": True}]
)
def test_a_static_target_gives_30_and_loses_his_quickness_unless_he_has_cover(spell, state, ars):
    assert bonuses(spell, qu=5, db=7, **state) == bonuses(spell, ars, qu=5, dodge_ranks=9, db=7, **state) == (30, 7)
    assert bonuses(spell, qu=5, cover="partial soft", **state) == (0, 35)


@pytest.mark.parametrize("spell", SPELLS)
def test_cover_against_spells_is_20_if_soft_and_30_if_hard(spell):
    covers = ["partial soft", "half soft", "partial hard", "half hard"]
    assert [bonuses(spell, cover=cover)[1] for cover in covers] == [20, 20, 30, 30]


def test_half_of_the_armors_quality_counts_against_a_ball():
    assert [bonuses(spell, armor_quality=15)[1] for spell in SPELLS] == [15, 8]


def test_a_ball_has_plus_20_at_its_centre():
    assert [bonuses(spell, ball_centre=True)[0] for spell in SPELLS] == [0, 20]


def test_the_trace_says_that_a_target_is_static():
    steps = rm.resolve(dice=[50], weapon="fire bolt", at=1, qu=5, surprised=True).steps
    assert "OB 30 (static target +30) against DB 0" in steps[0]
    assert steps[1].startswith("The target is static")
