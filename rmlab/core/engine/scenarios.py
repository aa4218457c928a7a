"""Check a frame of scenarios, and give it every column in one form."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, TypeVar

import polars as pl

from rmlab.core.engine import checks
from rmlab.core.engine.grid import as_series, is_many
from rmlab.core.engine.pipeline import LARGE
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column, in_row
from rmlab.core.rules.scenario import DataType
from rmlab.errors import InputError, hint, quote
from rmlab.names import key

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

REQUIRED = ("weapon", "at")
BATCH_ROWS = 1_000_000

_OTHER_NAMES = {
    "range": "distance",
    "wear": "armor_wear",
    "magic": "magic_armor",
    "armortype": "at",
    "mod": "modifier",
    "quickness": "qu",
    "agility": "ag",
    "surprise": "surprised",
}
_REAL_WORDS = {
    "side",
    "site",
    "seed",
    "party",
    "carry",
    "tanks",
    "tumble",
    "agree",
    "field",
    "over",
    "state",
    "spend",
    "feature",
    "love",
    "lose",
    "more",
    "score",
    "core",
    "lord",
    "award",
    "rounds",
    "ground",
    "around",
    "wound",
    "found",
    "sound",
    "bound",
    "pound",
    "hound",
    "mound",
}


def check_names(names: Collection[str], required: Collection[str] = REQUIRED) -> None:
    """Refuse a missing column, and one that looks like a slip for a known one that is absent."""
    for name in names:
        if name not in COLUMNS and (meant := slip_for(name)) and meant not in names:
            raise InputError(f'column {quote(name)} is unknown; did you mean "{meant}"? If not, give it another name')
    for name in required:
        if name not in names:
            raise InputError(f'the column "{name}" is missing; every scenario needs a weapon and an armor type, "at"')


@lru_cache(maxsize=1024)
def slip_for(name: str) -> str | None:
    word = key(name).replace("armour", "armor")
    known = {key(column): column for column in COLUMNS}
    if meant := known.get(word) or _OTHER_NAMES.get(word):
        return meant
    if not 4 <= len(word) <= 40 or word in _REAL_WORDS or word[-1].isdigit() or "_" in (name[1], name[-2]):
        return None
    return next((column for other, column in known.items() if len(other) > 3 and _one_slip(word, other)), None)


def _one_slip(word: str, other: str) -> bool:
    """One letter added, dropped, changed or moved."""
    shared = sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks())
    return shared >= max(len(word), len(other)) - 1 and (len(word) > 4 or word[0] == other[0])


def clean(frame: pl.DataFrame, rules: Rules, first_row: int | None = 0) -> pl.DataFrame:
    """The known columns that a frame has, checked."""
    cleaned = clean_values(frame, rules, first_row)
    checks.check(cleaned, rules, first_row)
    return cleaned


def clean_values(frame: pl.DataFrame, rules: Rules, first_row: int | None) -> pl.DataFrame:
    """The same, with each column checked by itself and not against the others."""

    def one(name: str) -> pl.Series:
        return COLUMNS[name].clean(frame[name], rules, first_row)

    names = [name for name in frame.columns if name in COLUMNS]
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        cleaned = pl.DataFrame(list((threads.map if frame.height > LARGE else map)(one, names)))
    for name in REQUIRED:
        if cleaned[name].has_nulls():
            where = in_row(cleaned[name].is_null().arg_true()[0], first_row)
            raise InputError(f"{name}{where} is empty; it must be {COLUMNS[name].accepts}")
    return cleaned


def clean_value(column: Column, value: object, rules: Rules) -> Any:
    """One value, checked as a cell of that column would be."""
    return column.clean(as_series(column.name, [value]), rules, None).item()


def one_scenario(values: Mapping[str, object], rules: Rules) -> pl.DataFrame:
    """Keyword arguments as a checked frame of one row."""
    return clean(one_row(values), rules, None)


def one_row(values: Mapping[str, object]) -> pl.DataFrame:
    """Keyword arguments as a frame, of which only the names have been checked."""
    for name, value in values.items():
        if name not in COLUMNS:
            raise InputError(f"{quote(name)} is not a scenario column; {hint(slip_for(name) or name, COLUMNS)}")
        if is_many(value):
            raise InputError(f"{name} is {quote(value)}; one attack takes one value")
    check_names(values)
    return pl.DataFrame([as_series(name, [value]) for name, value in values.items()])


def answer(frame: Frame, work: Callable[[pl.DataFrame], pl.DataFrame], columns: pl.Schema) -> Frame:
    """Work out a frame, at once if it is eager and at `collect` if it is lazy. `columns` is the answer's schema."""
    if isinstance(frame, pl.LazyFrame):
        return frame.map_batches(work, schema=columns)
    return work(frame)


def schema_of(frame: object) -> pl.Schema:
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        raise InputError(
            f"scenarios must be a Polars frame, such as rm.grid(weapon=..., at=...) makes, not a {type(frame).__name__}"
        )
    return frame.collect_schema()


def with_results(
    frame: Frame, results: Mapping[str, DataType], work: Callable[[pl.DataFrame, int], pl.DataFrame]
) -> Frame:
    """The same rows with result columns, worked in batches. `work` gets a batch and the index of its first row."""

    def every_batch(scenarios: pl.DataFrame) -> pl.DataFrame:
        check_names(scenarios.columns, REQUIRED if scenarios.height else ())
        starts = range(0, scenarios.height, BATCH_ROWS)
        parts = [work(scenarios.slice(start, BATCH_ROWS), start) for start in starts]
        return scenarios.with_columns(pl.concat(parts, rechunk=False) if parts else pl.DataFrame(schema=results))

    return answer(frame, every_batch, pl.Schema({**schema_of(frame), **results}))
