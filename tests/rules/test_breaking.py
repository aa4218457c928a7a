import pytest

import rmlab as rm
from tests.helpers import with_table

ROWS = {"1-1": "1", "2-104": "10", "105-149": "100A", "150": "1000E"}


def hits(rules, total, weapon="bite", **scenario):
    return rm.resolve(rules, dice=[50], weapon=weapon, at=1, ob=total - 50, **scenario).hits


@pytest.mark.parametrize(("total", "expected"), [(150, 1000), (151, 1001), (300, 2000), (301, 2001), (605, 4010)])
def test_it_repeats_and_the_rest_never_fumbles(tmp_path, total, expected):
    assert hits(with_table(tmp_path, "bite", ROWS, "aernth"), total) == expected


@pytest.mark.parametrize(("total", "expected"), [(140, 100), (151, 101), (290, 200)])
def test_150_is_subtracted_whatever_the_cap(tmp_path, total, expected):
    assert hits(with_table(tmp_path, "bite", ROWS, "aernth"), total, size="small") == expected


def test_it_can_be_tuned(tmp_path):
    rules = with_table(tmp_path, "bite", ROWS, "aernth")
    assert hits(rules.tune({"breaking.repeats": False}), 605) == 2000
    assert hits(rules.tune({"breaking.enabled": False}), 605) == 1000
    assert hits(rules.tune({"breaking.at": 120}), 121) == 101


def test_outcomes_stop_once_less_than_1e_14_is_left(aernth):
    assert 1 - rm.outcomes(rm.grid(weapon="mace", at=1, ob=100), aernth)["p"].sum() == pytest.approx(0, abs=1e-14)
