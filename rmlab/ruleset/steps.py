"""A designer's own kind of rule: a few lines of Polars over the results by total."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from rmlab import limits
from rmlab.errors import InputError, quote
from rmlab.tables.cells import TYPES

_CRITICAL = rf"^[A-J][{''.join(TYPES)}]?$"


@dataclass(frozen=True)
class Step:
    name: str
    change: Callable[[pl.DataFrame], pl.DataFrame]

    def apply(self, results: pl.DataFrame) -> pl.DataFrame:
        """`results` has weapon, at, total, hits and critical. The step may change the last two."""
        try:
            changed = self.change(results.clone())
            changed = changed.collect() if isinstance(changed, pl.LazyFrame) else changed
        except pl.exceptions.PolarsError as error:
            raise self._refusal(f"fails on the columns {results.columns}: {str(error).splitlines()[0]}") from None
        fixed = ["weapon", "at", "total"]
        if (
            not isinstance(changed, pl.DataFrame)
            or not {*results.columns} <= {*changed.columns}
            or not changed.select(fixed).equals(results.select(fixed))
        ):
            raise self._refusal(
                "must give back the same rows in the same order, changing only hits and critical; use with_columns"
            )
        # An unmodified row has no total, so whatever is worked out from the total leaves it as it was.
        hits = (
            changed["hits"]
            .cast(pl.Float64, strict=False)
            .zip_with(changed["hits"].is_not_null(), results["hits"].cast(pl.Float64))
        )
        critical = changed["critical"].cast(pl.String).replace("", None)
        for column, good, wanted in (
            (
                "hits",
                (hits.is_between(0, limits.STEP_HITS) & (hits == hits.floor())).fill_null(False),
                f"a whole number from 0 to {limits.STEP_HITS:,}",
            ),
            ("critical", critical.str.contains(_CRITICAL).fill_null(True), 'like "C" or "CS", or null'),
        ):
            if not good.all():
                row = changed.row((~good).arg_true()[0], named=True)
                raise self._refusal(
                    f"gives {column} {quote(row[column])} at total {row['total']} against AT {row['at']}; it must be {wanted}"
                )
        return results.with_columns(hits=hits.cast(pl.Int64), critical=critical)

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"the rule {quote(self.name)} {problem}")
