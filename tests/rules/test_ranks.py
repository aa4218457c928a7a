import pytest

import rmlab as rm
from tests import oracle
from tests.helpers import one, values


@pytest.mark.parametrize(
    ("progression", "bonuses"),
    [
        ("category", [-15, 2, 20, 30, 35, 35]),
        ("skill", [-15, 3, 30, 50, 60, 65]),
        ("Combined", [-30, 5, 50, 80, 95, 100]),
        ("limited", [0, 1, 10, 20, 25, 25]),
    ],
)
def test_progressions(progression, bonuses):
    assert values(rm.rank_bonus("n", progression), n=[0, 1, 10, 20, 30, 40]) == bonuses


def test_the_bonus_is_the_sum_of_each_ranks_gain():
    assert values(rm.rank_bonus("n"), n=range(60)) == [oracle.rank_bonus(n, oracle.SKILL) for n in range(60)]


def test_skill_and_category_both_count():
    assert one(ranks=10)["total_ob"] == 50
    assert one(ranks=10, category_ranks=0, ob=7)["total_ob"] == 22
    assert one(ranks=0)["total_ob"] == -30
    assert one()["total_ob"] == 0


def test_fractions_are_kept_until_the_total_and_halves_go_up():
    assert one(category_ranks=25)["total_ob"] == 33
    assert one(ranks=31, category_ranks=21)["total_ob"] == 91
    assert [one(db=db)["total_db"] for db in (32.5, -32.5, 32.49)] == [33, -32, 32]


def test_a_progression_can_be_tuned():
    rules = rm.Rules.load().tune({"ranks.skill": [0, 1, 1, 1, 1], "ranks.category.first": 4})
    assert one(rules, ranks=5)["total_ob"] == 25


def test_bad_input():
    with pytest.raises(rm.InputError, match="ranks -1 in row 1"):
        values(rm.rank_bonus("n"), n=[1, -1])
    with pytest.raises(rm.InputError, match='did you mean "skill"'):
        rm.rank_bonus("n", "skil")
