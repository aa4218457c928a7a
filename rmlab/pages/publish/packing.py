"""Pack the states of a panel into few bytes. unpack.js reads them.

Nothing is stored twice. Each distinct text, and each distinct run of a column's values, goes in a pool, and a state is a
few places in those pools. Neighbouring states are alike, so each number is stored as its step from the one before.
"""

import base64
import gzip
import json
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from rmlab.charts.captions import BETWEEN_CLAUSES
from rmlab.charts.figures import Figure
from rmlab.core.engine.arrays import Floats, Ints

Item = TypeVar("Item", bound=Hashable)
# A chart compares these with the ends of its axis, so they are never rounded.
_KEPT_WHOLE = "x"
_A_HAIR = 1e-9
# Only the coarsest rounding packs more numbers than this, and each try at millions of them takes seconds.
_MOST_NUMBERS_IN_A_BYTE = 4


class Precision(NamedTuple):
    """The significant digits that figures keep, and whether they also lose the decimals that their chart does not write."""

    digits: int
    as_written: bool


class Numbering(dict[Item, int]):
    """Distinct items, numbered from 1 as they are first met. 0 stands for none."""

    def numbers(self, items: Iterable[Item]) -> list[int]:
        return [self.setdefault(item, len(self) + 1) for item in items]


@dataclass
class _PackedColumn:
    """A column of the charts' rows. A run is its values in one side of one state, as the bytes of floats.

    Whatever is not a number is in `words`, as JSON, and the run has its number there.
    """

    runs: Numbering[bytes] = field(default_factory=Numbering)
    words: Numbering[str] = field(default_factory=Numbering)


class Packer:
    """A store for the parts of `count` states, put in any order. `states` always says which states the parts are of."""

    def __init__(self, count: int) -> None:
        self._texts: dict[str, Numbering[str]] = defaultdict(Numbering)
        self._columns: dict[tuple[str, bool], _PackedColumn] = defaultdict(_PackedColumn)
        # For each part, such as "title" or one side of a column, its place in its pool in every state.
        self._places: dict[Hashable, Ints] = defaultdict(lambda: np.zeros(count, dtype=np.int64))
        self._decimals: dict[str, set[int | None]] = defaultdict(set)

    @property
    def size(self) -> int:
        """How many numbers it holds."""
        return sum(len(run) for column in self._columns.values() for run in column.runs) // np.float64().itemsize

    def note_figures(self, figures: Iterable[Figure]) -> None:
        """Note to how many decimals some states' chart writes each column, if it does."""
        for figure in figures:
            self._decimals[figure.field].add(figure.decimals)

    def _kept(self, name: str, values: Floats, precision: Precision) -> Floats:
        """Round a column's values. They lose decimals only if every state writes them alike."""
        decimals, *others = self._decimals[name] or [None]
        if precision.as_written and decimals is not None and not others:
            return np.asarray(np.floor(values * 10**decimals + 0.5 + _A_HAIR) / 10**decimals)
        return values if name == _KEPT_WHOLE else rounded(values, precision.digits)

    def put(self, part: str, states: Ints, value: object) -> None:
        """Store one value for all these states."""
        self.put_each(part, states, [json.dumps(value)])

    def put_each(self, part: str, states: Ints, values_as_json: Iterable[str]) -> None:
        """Store a value for each of these states."""
        self._places[part][states] = self._texts[part].numbers(values_as_json)

    def put_subtitles(self, states: Ints, subtitles: Sequence[str]) -> None:
        """Store subtitles clause by clause. Nearly every state has its own, but they are made of few clauses."""
        clauses = pl.Series(subtitles).str.split(BETWEEN_CLAUSES)
        for place in range(max(clauses.list.len().to_list())):
            part = f"clause {place}"
            self._places[part][states] = _numbered(clauses.list.get(place, null_on_oob=True), self._texts[part])

    def put_rows(self, side: int, states: Ints, rows: pl.DataFrame, sizes: Sequence[int]) -> None:
        """Store the rows of one state after another, which have these `sizes`. A state has its side 0, then its side 1."""
        spans = list(pairwise([0, *accumulate(sizes)]))
        for values in rows if rows.height else ():
            is_numeric = values.dtype.is_numeric()
            column = self._columns[values.name, is_numeric]
            floats = values.cast(pl.Float64).to_numpy() if is_numeric else _numbered(values, column.words).astype(float)
            content, width = floats.tobytes(), floats.itemsize
            runs = (content[start * width : end * width] for start, end in spans)
            self._places[values.name, is_numeric, side][states] = column.runs.numbers(runs)

    def precisions(self, budget: int) -> list[Precision]:
        """List the ways to round that are worth a try in so many bytes, the finest first."""
        ways = [Precision(6, as_written=False), Precision(4, as_written=False)]
        if any(each != {None} for each in self._decimals.values() if each):
            ways.append(Precision(4, as_written=True))
        return ways if self.size <= _MOST_NUMBERS_IN_A_BYTE * budget else ways[-1:]

    def packed(self, precision: Precision) -> dict[str, str]:
        """Pack all that is stored: `data` is JSON, and `numbers` has the grids of whole numbers that it points to."""
        grids = _Grids()
        texts = {
            part: {"pool": list(map(json.loads, pool)), "places": grids.add(self._places[part])}
            for part, pool in self._texts.items()
        }
        columns = []
        for (name, is_numeric), column in self._columns.items():
            runs = [np.frombuffer(run) for run in column.runs]
            values, pool = np.concatenate(runs), dict[str, object]()
            if is_numeric:
                distinct, numbers = np.unique(self._kept(name, values, precision), return_inverse=True)
                pool["spelt"] = grids.add(_spelt(distinct))
            else:
                pool["words"], numbers = [None, *map(json.loads, column.words)], values.astype(np.int64)
            sides = [grids.add(self._places[name, is_numeric, side]) for side in (0, 1)]
            columns.append({"name": name, **pool, "runs": grids.add(_padded(numbers + 1, runs)), "sides": sides})
        data = {"digits": precision.digits, "texts": texts, "columns": columns}
        return {"data": packed(json.dumps(data, separators=(",", ":"))), "numbers": _compressed(bytes(grids.content))}


def _numbered(values: pl.Series, pool: Numbering[str]) -> Ints:
    """Find each value's number in a pool of JSON, and 0 for a missing one."""
    if values.dtype != pl.String or values.len() < 100:
        return np.array([0 if each is None else pool.numbers([json.dumps(each)])[0] for each in values.to_list()])
    distinct = values.drop_nulls().unique(maintain_order=True)
    numbers = pool.numbers(map(json.dumps, distinct))
    return values.replace_strict(distinct, numbers, default=0, return_dtype=pl.Int64).to_numpy()


def _padded(numbers: Ints, runs: list[Floats]) -> Ints:
    """Lay numbers out as a grid with a row for each run, filled up with 0."""
    lengths = np.array([len(run) for run in runs])
    grid = np.zeros((len(runs), lengths.max()), dtype=np.int64)
    grid[np.arange(lengths.max()) < lengths[:, None]] = numbers
    return grid


def rounded(values: Floats, digits: int) -> Floats:
    """Round values to so many significant digits. A whole number stays as it is.

    A label rounds again, and would show 12.146 as 12.2 by way of 12.15. So a value that has been rounded onto such a
    half is moved a hair back towards where it was.

    >>> rounded(np.array([12.146, 12.154, 0.0123456, 54321.0, 12.15]), 4).tolist()
    [12.149999988, 12.150000012, 0.012349999988, 54321.0, 12.15]
    """
    exact = pl.col("exact")
    near = exact.round_sig_figs(digits)
    is_a_half = near.cast(pl.String).str.contains(r"5(\.0)?(e.*)?$") & ((exact - near).abs() > _A_HAIR * near.abs())
    moved = (near + (exact - near).sign() * near.abs() * _A_HAIR).round_sig_figs(11)
    result = pl.when(exact == exact.round()).then(exact).when(is_a_half).then(moved).otherwise(near)
    return pl.DataFrame({"exact": values}).select(result).to_series().to_numpy()


def _spelt(numbers: Floats) -> Ints:
    """Spell each number as a row of the codes of its letters in JSON. Sorted numbers differ only in their last few."""
    texts = np.array([repr(number) if math.isfinite(number) else "null" for number in numbers.tolist()], dtype=bytes)
    return texts.view(np.uint8).reshape(len(texts), -1).astype(np.int64)


class _Grids:
    """Grids of whole numbers, as bytes that compress well."""

    def __init__(self) -> None:
        self.content = bytearray()

    def add(self, grid: Ints) -> dict[str, int]:
        """Store the step from each row to the next, column by column, and say where.

        Steps of 0, −1, 1, −2 are written as 0, 1, 2, 3. All their lowest bytes come first, and then all the next.
        """
        grid = grid.reshape(len(grid), -1)
        steps = np.diff(grid, axis=0, prepend=0).T.ravel()
        unsigned = np.where(steps < 0, -2 * steps - 1, 2 * steps).astype("<u4")
        width = (int(unsigned.max()).bit_length() + 7) // 8
        place = {"start": len(self.content), "rows": grid.shape[0], "columns": grid.shape[1], "width": width}
        self.content += unsigned.view(np.uint8).reshape(-1, 4)[:, :width].T.tobytes()
        return place


def _compressed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, compresslevel=8, mtime=0)).decode()


def packed(text: str) -> str:
    """Compress a text with gzip, into base 64."""
    return _compressed(text.encode())


def unpacked(data: str) -> object:
    return json.loads(gzip.decompress(base64.b64decode(data)))
