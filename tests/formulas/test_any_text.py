"""Whatever is typed gives a formula that runs, or a message."""

import math
import time
import warnings

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rmlab.errors import InputError
from tests.formulas.scenario import ATTACK, formula

VALUES = ["hits", "zero", "surprised", "armor", "shield", "'chain'", "0", "0.5", "1e9", "d4", "true"]
JOINS = ["+", "-", "*", "/", "//", "%", "<", "==", "!=", "and", "or", "in", "not in", ",", "if at else"]
OTHERS = ["(", ")", "[", "]", "not", "if", "else", "min", "round", "=", "'", ".", "lambda", "is", "\n", "\0", "\ud800"]
SOUP = st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(VALUES + JOINS + OTHERS), max_size=9))
NEARLY_RIGHT = st.recursive(
    st.sampled_from(VALUES),
    lambda part: (
        st.builds("{} {} {}".format, part, st.sampled_from(JOINS), part)
        | st.builds("{}({})".format, st.sampled_from(["", "-", "not ", "max", "floor"]), part)
    ),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=350)
@given(st.text() | SOUP | NEARLY_RIGHT, st.sampled_from(["number", "test"]))
def test_any_text_gives_a_formula_or_a_message(text, wants):
    try:
        with warnings.catch_warnings(action="error"):
            parsed = formula(text, wants, dice=True)
    except InputError as error:
        _, _, caret = str(error).encode().decode().splitlines()
        assert caret.strip() == "^"
        return
    found = parsed.chances(ATTACK, pl.col)
    assert found["p"].sum() == pytest.approx(1)
    assert all(map(math.isfinite, found["value"]))


@pytest.mark.parametrize(
    "pattern",
    [
        "({})%at",
        "at%({})",
        "at/({})",
        "1<({})<at",
        "({}) in (1,2,3)",
        "1/at if ({}) else 2",
        "1/at if at else {}",
        "({}) and 1/at",
        "round({})",
        "max(at,at,at,at,{})",
        "{}<1/at",
        "{}<2",
        "{} or 1/at",
    ],
)
def test_the_most_tangled_formula_that_is_allowed_runs_quickly(pattern):
    text = "hits"
    with pytest.raises(InputError, match=r"limit|too large"):
        while True:
            largest = formula(text)
            text = pattern.format(text)
    rows = pl.concat([ATTACK] * 1_000, rechunk=True)
    start = time.process_time()
    by_zero = largest.divides_by_zero(pl.col)
    found = rows.lazy().select(value=largest.value(pl.col), by_zero=by_zero).collect()
    assert found["value"].is_finite().all()
    assert time.process_time() - start < 2
