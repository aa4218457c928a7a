"""Work out the exact chance of each result of a formula with dice.

Each mention of a die is a die of its own, so the operands of a step are independent. A step pairs off the results
of its operands, works out its own result for each combination, and adds up the chances of those that are equal.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from rmlab import limits
from rmlab.core.house.formulas.expressions import (
    DECIMALS,
    Read,
    as_number,
    divides_by_zero,
    reaches_zero_divisor,
    without_nan,
)
from rmlab.core.house.formulas.tree import Comparison, DieRoll, Node, Operation, Variable, has_dice, names_in
from rmlab.errors import InputError

# Working columns start with "#", which no name in a formula can.
_CASE, _ROW = "#case", "#row"
_VALUE, _BY_ZERO, _P = "#value", "#divides_by_zero", "#p"


class _BatchTooLarge(Exception):
    """The sign that some cases have too many combinations to work out together."""


def chances(tree: Node, rows: pl.DataFrame, read: Read) -> pl.DataFrame:
    """List each row's results with their chances, in batches that are small enough.

    Rows that are alike in all that the formula reads are one case, which is worked out once.
    """
    names = sorted(names_in(tree))
    inputs = rows.with_columns(
        pl.int_range(pl.len(), dtype=pl.UInt32).alias(_ROW), *(read(name).alias(name) for name in names)
    ).select(_ROW, *names)
    case = pl.col(_ROW).first().over(names) if names else pl.lit(0, dtype=pl.UInt32)
    inputs = inputs.with_columns(case.alias(_CASE))
    cases = inputs.filter(pl.col(_ROW) == pl.col(_CASE)).drop(_ROW)
    rows_by_case = inputs.select(_CASE, _ROW)

    # The results of parts that read no names, which are the same in every case.
    shared: dict[Node, pl.DataFrame] = {}
    answers: list[pl.DataFrame] = []
    done, outcomes, batch_size = 0, 0, cases.height
    while done < cases.height:
        try:
            results = _BatchOfCases(shared).results(tree, cases.slice(done, batch_size))
        except _BatchTooLarge:
            batch_size = max(1, batch_size // 4)
            continue
        done += batch_size
        outcomes += int(results.group_by(_CASE).len().join(rows_by_case, on=_CASE)["len"].cast(pl.Int64).sum())
        if outcomes > limits.FORMULA_OUTCOMES:
            raise InputError(
                f"the dice have more than {limits.FORMULA_OUTCOMES:,} results over all these scenarios, which is the "
                "limit; use smaller dice, or ask about fewer scenarios"
            )
        answers.append(rows_by_case.join(results, on=_CASE))
    return (
        pl.concat(answers)
        .select(row=_ROW, value=without_nan(pl.col(_VALUE)), divides_by_zero=_BY_ZERO, p=_P)
        .sort("row", "value", "divides_by_zero")
    )


class _BatchOfCases:
    """The work on one batch of cases, with a count of how much it has taken."""

    def __init__(self, shared: dict[Node, pl.DataFrame]) -> None:
        self.shared = shared
        # How many combinations the steps so far have needed for one case.
        self.combinations = 0.0

    def results(self, node: Node, cases: pl.DataFrame) -> pl.DataFrame:
        """Give a line for each result that a node can have in each case."""
        if names_in(node):
            return self._work_out(node, cases)
        if node not in self.shared:
            self.shared[node] = self._work_out(node, cases.head(1)).drop(_CASE)
        if cases.height > 1 and cases.height * self.shared[node].height > limits.FORMULA_COMBINATIONS:
            raise _BatchTooLarge
        return cases.select(_CASE).join(self.shared[node], how="cross")

    def _work_out(self, node: Node, cases: pl.DataFrame) -> pl.DataFrame:
        if isinstance(node, DieRoll):
            faces = pl.select(pl.int_range(1, node.sides + 1).alias(_VALUE))
            lines = cases.select(_CASE).join(faces, how="cross")
            return _results(lines, pl.col(_VALUE).cast(pl.Float64), None, pl.lit(1 / node.sides))
        if isinstance(node, Operation | Comparison) and has_dice(node):
            return self._combine(node, cases)
        return _results(cases, as_number(node, pl.col), divides_by_zero(node, pl.col), pl.lit(1.0))

    def _combine(self, node: Operation | Comparison, cases: pl.DataFrame) -> pl.DataFrame:
        """Work out one step for every combination of the results of its operands."""
        rolled = {
            index: self.results(operand, cases) for index, operand in enumerate(node.operands) if has_dice(operand)
        }
        self._count_combinations(list(rolled.values()))

        # Each operand with dice gives way to a column that holds its result.
        operands = list(node.operands)
        for index in rolled:
            operands[index] = Variable(f"{_VALUE}{index}", "number")
        step = replace(node, operands=tuple(operands))
        in_operands = [divides_by_zero(operand, pl.col) for operand in operands]

        lines = cases.select(_CASE, *sorted(names_in(step).intersection(cases.columns)))
        p = pl.lit(1.0)
        for index, results in rolled.items():
            lines = lines.join(results.rename({name: f"{name}{index}" for name in (_VALUE, _BY_ZERO, _P)}), on=_CASE)
            in_operands[index] = pl.col(f"{_BY_ZERO}{index}")
            p *= pl.col(f"{_P}{index}")
        return _merge_equal(
            _results(lines, as_number(step, pl.col), reaches_zero_divisor(step, in_operands, pl.col), p)
        )

    def _count_combinations(self, operands: list[pl.DataFrame]) -> None:
        """Stop before a step that would take too much memory or time."""
        counts = [results.group_by(_CASE).len().sort(_CASE)["len"].to_numpy() for results in operands]
        by_case = np.prod(counts, axis=0, dtype=np.float64)
        self.combinations += by_case.max()
        if by_case.max() > limits.FORMULA_COMBINATIONS:
            raise InputError(
                f"the dice in one step of this formula can fall in more than {limits.FORMULA_COMBINATIONS:,} ways, "
                "which is the limit; use fewer or smaller dice"
            )
        if self.combinations > limits.FORMULA_COMBINATIONS_IN_ALL:
            raise InputError(
                f"the steps of this formula go through more than {limits.FORMULA_COMBINATIONS_IN_ALL:,} rolls in all, "
                "which is the limit; use fewer or smaller dice"
            )
        if by_case.sum() > limits.FORMULA_COMBINATIONS:
            raise _BatchTooLarge


def _results(lines: pl.DataFrame, value: pl.Expr, by_zero: pl.Expr | None, p: pl.Expr) -> pl.DataFrame:
    if by_zero is None:
        by_zero = pl.lit(False)
    return lines.select(_CASE, value.alias(_VALUE), by_zero.alias(_BY_ZERO), p.alias(_P))


def _merge_equal(results: pl.DataFrame) -> pl.DataFrame:
    """Add up results that differ only by float error. They must agree in digits too, so that tiny ones stay apart."""
    value = pl.col(_VALUE)
    exactly_equal = results.group_by(_CASE, _VALUE, _BY_ZERO, maintain_order=True).agg(pl.col(_P).sum())
    return (
        exactly_equal.with_columns(places=value.round(DECIMALS), digits=value.round_sig_figs(DECIMALS))
        .group_by(_CASE, _BY_ZERO, "places", "digits", maintain_order=True)
        .agg(value.min(), pl.col(_P).sum())
        .select(_CASE, _VALUE, _BY_ZERO, _P)
    )
