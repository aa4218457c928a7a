"""Say why a cell of a notebook failed, and quote the line at which it did."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from textwrap import dedent, indent
from typing import Any

from nbconvert.filters.ansi import strip_ansi

# The tag of a cell that only tests what the text claims.
CHECK = "check"
# How IPython heads each step of a traceback that lies in a cell. The first number is that cell's execution count.
_IN_A_CELL = re.compile(r"^\s*Cell In ?\[(\d+)\], line (\d+)", re.MULTILINE)


def failure(cells: Sequence[Any], number: int, error: Any) -> str:
    """Word the `error` of the cell with this number, counted from 1. A failed `assert` is a claim that is now false."""
    where, statement = _last_step(cells, number, error.traceback)
    quoted = f"\nIt stopped at {where}:\n{indent(statement, '    ')}" if statement else ""
    is_a_check = CHECK in cells[number - 1].metadata.get("tags", ()) or statement.startswith("assert")
    if error.ename != "AssertionError" or not is_a_check:
        return f"cell {number}, failed with {error.ename}: {error.evalue}{quoted}"
    said = f" ({error.evalue})" if error.evalue else ""
    return (
        f"cell {number}, has a check that failed{said}, so what the text claims no longer holds.{quoted}\n"
        "Correct the text and its check, or undo what changed the figures."
    )


def _last_step(cells: Sequence[Any], number: int, traceback: Sequence[str]) -> tuple[str, str]:
    """Find the last statement of the notebook's own that a traceback passes, and say where it stands."""
    by_count = {cell.get("execution_count"): place for place, cell in enumerate(cells[:number], start=1)}
    for count, line in reversed(_IN_A_CELL.findall(strip_ansi("\n".join(traceback)))):
        if place := by_count.get(int(count)):
            first, statement = _statement_at(cells[place - 1].source, int(line))
            return f"line {first}" if place == number else f"line {first} of cell {place}", statement
    return "", ""


def _statement_at(source: str, line: int) -> tuple[int, str]:
    """Give the whole statement that has this line, as IPython counts them, and the line on which it starts.

    >>> _statement_at("for x in y:\\n    assert x == [\\n        1]", 3)
    (2, 'assert x == [\\n    1]')
    """
    lines = source.split("\n")
    # IPython leaves out the empty lines at the top of a cell.
    first = last = line + next((place for place, text in enumerate(lines) if text.strip()), 0)
    with suppress(SyntaxError):  # A cell with a magic is no Python, so only its one line is quoted.
        for node in ast.walk(ast.parse(source)):
            is_simple = isinstance(node, ast.Assert | ast.Assign | ast.Expr | ast.Return)
            if is_simple and isinstance(node, ast.stmt) and node.lineno <= first <= (node.end_lineno or 0):
                first, last = node.lineno, node.end_lineno or last
    return first, dedent("\n".join(lines[first - 1 : last]))
