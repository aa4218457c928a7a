from collections import Counter
from fractions import Fraction
from itertools import product

import polars as pl
import pytest

from rmlab import limits
from rmlab.errors import InputError
from tests.formulas.scenario import ATTACK, formula


def chances(text, rows=ATTACK):
    return formula(text, dice=True).chances(rows, pl.col)


@pytest.mark.parametrize(
    ("text", "sides", "on_paper"),
    [
        ("hits / 4", [], lambda: Fraction(14, 4)),
        ("D6", [6], lambda a: a),
        ("d6 - d6", [6, 6], lambda a, b: a - b),
        ("max(d4, d6, 3, d8)", [4, 6, 8], lambda a, b, c: max(a, b, 3, c)),
        ("0.1 * d10 + 0.1 * d10", [10, 10], lambda a, b: Fraction(a + b, 10)),
        ("d6 + at if d4 > 1 and armor == 'chain' else d8", [6, 4, 8], lambda a, b, c: a + 13 if b > 1 else c),
        ("2 < d6 < 5", [6], lambda a: 2 < a < 5),
        ("d4 in (d6, 2, ranks)", [4, 6], lambda a, b: a in (b, 2)),
        ("d20 % d4 + (shield or d2 - 1)", [20, 4, 2], lambda a, b, c: a % b + c - 1),
    ],
)
def test_chances_are_those_of_trying_every_roll(text, sides, on_paper):
    rolls = list(product(*(range(1, count + 1) for count in sides)))
    ways = sorted(Counter(on_paper(*roll) for roll in rolls).items())
    found = chances(text)
    assert found.schema == {"row": pl.UInt32, "value": pl.Float64, "divides_by_zero": pl.Boolean, "p": pl.Float64}
    assert found["value"].to_list() == pytest.approx([float(value) for value, _ in ways])
    assert found["p"].to_list() == pytest.approx([count / len(rolls) for _, count in ways])


@pytest.mark.parametrize(
    ("text", "p_lowest"),
    [("max(d100, d100, d100, d100)", 1e-8), (" + ".join(["d10"] * 10), 1e-10), (" + ".join(["d6"] * 30), 6**-30)],
)
def test_the_lowest_result_of_a_handful_of_dice_needs_all_ones(text, p_lowest):
    found = chances(text, pl.DataFrame({"dummy": [None]}))
    assert found["p"][0] == pytest.approx(p_lowest, rel=1e-9, abs=0)
    assert found["p"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "p"),
    [
        ("6 / (d4 - 1)", 1 / 4),
        ("6 / (d4 - 1) if d2 == 1 else 1", 1 / 8),
        ("3 < d4 < 1 / zero", 1 / 4),
        ("d4 or 1 / 0", 0),
    ],
)
def test_only_some_rolls_divide_by_zero(text, p):
    assert chances(text).filter("divides_by_zero")["p"].sum() == pytest.approx(p)


def test_each_row_has_its_own_chances_however_they_are_batched(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_COMBINATIONS", 40)
    ranks = [row % 17 for row in range(50)]
    found = chances("d2 + ranks + d2", pl.DataFrame({"ranks": ranks}))
    totals = [(2, 0.25), (3, 0.5), (4, 0.25)]
    assert found.rows() == [(row, rank + total, False, p) for row, rank in enumerate(ranks) for total, p in totals]


def test_a_name_may_be_the_same_in_every_row():
    found = formula("d2 + ranks", dice=True).chances(pl.DataFrame({"dummy": [0, 0]}), lambda name: pl.lit(5))
    assert found.select("row", "value").rows() == [(0, 6), (0, 7), (1, 6), (1, 7)]


def test_too_many_ways_to_fall_are_refused():
    with pytest.raises(InputError, match="1,000,000 ways"):
        chances("d100 * d100 * d1000")


def test_many_large_steps_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_COMBINATIONS_IN_ALL", 15_000)
    with pytest.raises(InputError, match="15,000 rolls in all"):
        chances("d100 + d100 + d100")


def test_too_many_results_in_all_are_refused():
    with pytest.raises(InputError, match="20,000,000 results"):
        chances("d1000", pl.DataFrame({"dummy": range(20_001)}))
