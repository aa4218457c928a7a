"""Tests that are sound arithmetic, but would always or never hold where their writer means something else."""

import ast
from itertools import pairwise

from rmlab.core.house.formulas.syntax import Syntax
from rmlab.core.house.formulas.vocabulary import Vocabulary


def check_alternatives(syntax: Syntax, operands: list[ast.expr]) -> None:
    """In `at == 17 or 18` the 18 is a test of its own, and is true."""
    for before, operand in pairwise(operands):
        if isinstance(before, ast.Compare) and _number(syntax, operand):
            raise syntax.mistake("a number by itself is always true; list the values, as in: at in (17, 18)", operand)


def check_no_range(syntax: Syntax, value: ast.expr, others: list[ast.expr]) -> None:
    """In `at in (17-20)` the range is a subtraction."""
    for other in others:
        if isinstance(value, ast.Name) and isinstance(other, ast.BinOp) and isinstance(other.op, ast.Sub):
            low, high = _number(syntax, other.left), _number(syntax, other.right)
            if low is not None and high is not None and low < high:
                advice = f"for a range write {low:g} <= {syntax.token(value).text} <= {high:g}"
                raise syntax.mistake(f"this subtracts {high:g} from {low:g}; {advice}", other)


def check_shares(syntax: Syntax, vocabulary: Vocabulary, operands: list[ast.expr]) -> None:
    """In `armor_wear > 50` the 50 is meant as a percentage."""
    for pair in pairwise(operands):
        for one, other in (pair, pair[::-1]):
            name, number = syntax.token(one).text if isinstance(one, ast.Name) else "", _number(syntax, other) or 0
            if name in vocabulary.names and vocabulary.names[name].is_share and number > 1:
                raise syntax.mistake(f"{name} runs from 0 to 1; for {number:g}% write {number / 100:g}", other)


def _number(syntax: Syntax, node: ast.expr) -> float | None:
    """The value of a part that is a plain number."""
    if isinstance(node, ast.Name) and syntax.token(node).kind == "number":
        return float(syntax.token(node).text)
    return None
