import math
from fractions import Fraction

import polars as pl
import pytest

from rmlab.core.house.formulas.formula import is_reserved
from tests.formulas.scenario import ATTACK, formula


def results(expression_for):
    """An expression's result on the attack's columns, and again on literals that hold the same values."""
    literals = {name: pl.lit(ATTACK[name][0], dtype=dtype) for name, dtype in ATTACK.schema.items()}
    return ATTACK.select(columns=expression_for(pl.col), literals=expression_for(literals.get))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hits - floor(at * 0.25)", 11),
        ("max(1, 8 - ranks // 5)", 6),
        ("-5 * (round // 6)", -10),
        ("round(round / 8)", 2),
        ("-hits", -14),
        ("2 + 3 * 4 - 6 / 4", 12.5),
        ("round(45 * 0.7)", 32),
        ("round(2.5) + 10 * round(-2.5)", -17),
        ("floor(0.1 * 30)", 3),
        ("ceil(0.1 * 3 * 10)", 3),
        ("0.3 // 0.1", 3),
        ("0.3 % 0.1", 0),
        ("(0.1 + 0.2) % 0.3", 0),
        ("-7 // 2", -4),
        ("-7 % 3", 2),
        ("7 % -3", -2),
        ("7%2", 1),
        ("abs(at - hits)", 1),
        ("min(hits, 20, at, 15, 99)", 13),
        ("hits + 2 * surprised", 16),
        ("surprised + surprised", 2),
        ("(hits and at) + (zero or 5)", 2),
        ("1 if at > 16 else 2 if at > 12 else 3", 2),
        ("5 if shield else 7", 7),
        ("TRUE + False", 1),
        ("  HITS\u00a0× 2 −\n05 ÷ 2 – .5", 25),
        ("E\u0301pe\u0301e + 1e2", 102),
    ],
)
def test_arithmetic_is_as_on_paper(text, expected):
    found = results(formula(text).value)
    assert found.dtypes == [pl.Float64, pl.Float64]
    assert found.row(0) == (expected, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("0.1 + 0.2 ≠ 0.3", False),
        ("0.1 + 0.2 > 0.3", False),
        ("0.1 + 0.2 ≤ 0.3", True),
        ("0.3 < 0.1 + 0.2", False),
        ("0.3 ≥ 0.1 + 0.2", True),
        ("0.1 + 0.2 - 0.3", False),
        ("0.1 + 0.2 in (1, 0.3)", True),
        ("13 <= at <= 16", True),
        ("5 <= at <= 12", False),
        ("at not in [12, 14,]", True),
        ("at in (13)", True),
        ("hits", True),
        ("NOT surprised Or zero", False),
        ("armor == “Chain”", True),
        ("'Soft_Leather' != armor", True),
        ("armor == 'none'", False),
        ("armor in ('chain')", True),
        ("armor not in ['chain', 'plate']", False),
        ("weapon == 'sword'", True),
        ("weapon == parry_weapon == 'broadsword'", True),
        ("parry_weapon == 'mace'", False),
        ("'mace' in (weapon, parry_weapon)", False),
        ("weapon", True),
        ("shield", False),
        ("shield == 'none'", True),
        ("shield == 'wall'", False),
        ("shield != 'wall'", True),
        ("shield in ('wall', 'none')", True),
        ("shield == shield", False),
        ("shield != weapon", True),
    ],
)
def test_a_test_is_true_or_false(text, expected):
    found = results(formula(text, "test").value)
    assert found.dtypes == [pl.Boolean, pl.Boolean]
    assert found.row(0) == (expected, expected)


def test_tenths_divide_and_round_as_fractions_do():
    pairs = [(Fraction(a, 10), Fraction(b, 10)) for a in range(-60, 61) for b in range(-15, 16) if b]
    rows = pl.DataFrame([(float(a), float(b)) for a, b in pairs], schema=["hits", "at"], orient="row")
    on_paper = {
        "hits // at": lambda a, b: a // b,
        "hits % at": lambda a, b: a % b,
        "ceil(hits / at)": lambda a, b: math.ceil(a / b),
        "round(hits / at)": lambda a, b: math.floor(a / b + Fraction(1, 2)),
    }
    for text, exact in on_paper.items():
        found = rows.select(formula(text).value(pl.col)).to_series().to_list()
        assert found == [float(exact(a, b)) for a, b in pairs], text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hits / zero", True),
        ("zero // zero", True),
        ("hits % 0", True),
        ("hits / (0.1 + 0.2 - 0.3)", True),
        ("hits / at", False),
        ("min(1, hits / zero)", True),
        ("hits / zero if zero else 1", False),
        ("1 if zero else hits / zero", True),
        ("1 if hits / zero else 2", True),
        ("zero and hits / zero", False),
        ("at and hits / zero", True),
        ("zero or at or hits / zero", False),
        ("zero or zero or hits / zero", True),
        ("0 < zero < 1 / zero", False),
        ("0 < at < 1 / zero", True),
        ("1 < 0 < at < 1 / zero", False),
        ("0 < 1 < at < 1 / zero < 5", True),
    ],
)
def test_dividing_by_zero_counts_only_where_it_is_reached(text, expected):
    assert results(formula(text).divides_by_zero).row(0) == (expected, expected)
    assert all(map(math.isfinite, results(formula(text).value).row(0)))


def test_dividing_by_a_plain_number_needs_no_check():
    assert formula("hits / 2 + at // -3 + at % 0.5 if surprised else 0").divides_by_zero(pl.col) is None


def test_an_overflow_is_infinite():
    assert pl.DataFrame({"hits": [1e308]}).select(formula("hits * 10 - hits * 10").value(pl.col)).item() == math.inf


def test_a_formula_knows_what_it_reads():
    text = "HITS if weapon == parry_weapon or armor == 'chain' else round(1)"
    assert formula(text).names == {"hits", "weapon", "parry_weapon", "armor"}
    assert len({formula(text), formula(text)}) == 1


def test_a_number_cannot_be_named_after_a_word_of_the_language():
    assert all(map(is_reserved, ["if", "Not", "round", "TRUE", "d6"]))
    assert not any(map(is_reserved, ["d", "db", "d6x", "per"]))
