"""Declare a scenario column, and check its values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from rmlab import limits
from rmlab.core.settings import Travel
from rmlab.errors import CodeName, InputError, accepted_shares, hint, quote, refused_share, through_polars
from rmlab.names import key

if TYPE_CHECKING:
    from rmlab.core.layers.all_settings import Settings
    from rmlab.core.rule_set import Rules

IntoExpr = pl.Expr | pl.Series | str | float | bool | None
_NOT_GIVEN = {"": None, "none": None}


@dataclass(frozen=True, eq=False)
class Column:
    """The declaration of a column: its name, its label on a screen, and which values it accepts."""

    name: str
    label: str
    description: str

    @property
    def accepts(self) -> str:
        raise NotImplementedError

    def dtype(self, rules: Rules) -> pl.DataType:
        raise NotImplementedError

    def clean(self, values: pl.Series, rules: Rules, first_row: int | None = 0) -> pl.Series:
        """Give the values in one form, or raise an error that names the first bad one.

        `first_row` is the index of the first value, or None for a single value that has no row.
        """
        if values.null_count() == len(values):
            return pl.Series(self.name, dtype=self.dtype(rules)).extend_constant(None, len(values))
        if values.dtype in (pl.Categorical, pl.Enum):
            values = values.cast(pl.String)
        if values.dtype not in (pl.String, pl.Boolean) and not values.dtype.is_numeric():
            raise self.refuse(values, values.is_not_null(), rules, first_row)
        return self._clean(values, rules, first_row).alias(self.name)

    def _clean(self, values: pl.Series, rules: Rules, first_row: int | None) -> pl.Series:
        raise NotImplementedError

    def refuse(self, values: pl.Series, bad: pl.Series, rules: Rules, first_row: int | None) -> InputError:
        """Make the error for the first of the values that is `bad`."""
        row = int(bad.arg_true()[0])
        value = values.slice(row, 1).to_list()[0]
        complaint = self._complaint(value, rules)
        problem = CodeName(self.name), f" {quote(value)}", in_row(row, first_row), f" {complaint}"
        return InputError(*problem, value=value, place=place_of(row, first_row), cause=complaint)

    def refused(self, texts: pl.Series, rules: Rules) -> pl.Series:
        """Mark each of some texts that `clean` would refuse."""
        raise NotImplementedError

    def _complaint(self, value: object, rules: Rules) -> str:
        return f"is not allowed; it must be {self.accepts}"

    def expr(self, given: IntoExpr, rules: Rules) -> pl.Expr:
        """Check an argument of a public expression. As in Polars, a string is the name of a column."""

        def cleaned(values: pl.Series) -> pl.Series:
            with through_polars():
                return self.clean(values, rules)

        if isinstance(given, str | pl.Expr):
            column = pl.col(given) if isinstance(given, str) else given
            return column.map_batches(cleaned, return_dtype=self.dtype(rules))
        if isinstance(given, pl.Series):
            return pl.lit(self.clean(given, rules))
        return pl.lit(self.clean(pl.Series([given], strict=False), rules, None)[0], dtype=self.dtype(rules))


class InRow(str):
    """The part of a message that says which row is at fault. A screen that has shown no rows leaves it out."""


def place_of(row: int, first_row: int | None) -> str | None:
    """Name a row of a batch as the place of an error. A scenario that came from no frame has none."""
    return None if first_row is None else f"row {first_row + row}"


def in_row(row: int, first_row: int | None) -> InRow:
    place = place_of(row, first_row)
    return InRow(f" in {place}" if place else "")


@dataclass(frozen=True, eq=False)
class Number(Column):
    """A column of numbers within bounds. Its slider runs along `travel`, and starts at `usual`."""

    low: float = -limits.BONUS
    high: float = limits.BONUS
    whole: bool = False
    travel: Travel = (0, 100, 1)
    usual: float | None = 0
    advice: str = ""
    is_a_stat_bonus: bool = False

    @property
    def accepts(self) -> str:
        return f"{'a whole number' if self.whole else 'a number'} from {self.low:,} to {self.high:,}{self.advice}"

    @property
    def is_share(self) -> bool:
        return (self.low, self.high) == (0, 1) and not self.whole

    @property
    def takes_percent(self) -> bool:
        """Whether "40%" is a value: 0.4 of a share, or 40 of a column that is itself in percent."""
        return self.is_share or "%" in self.label

    def dtype(self, rules: Rules) -> pl.DataType:
        return pl.Int64() if self.whole else pl.Float64()

    def _clean(self, values: pl.Series, rules: Rules, first_row: int | None) -> pl.Series:
        """Check that each number is within the bounds, after reading any that is typed as text."""
        # The sum is NaN if any value is.
        is_plain = values.dtype.is_integer() or (
            values.dtype == pl.Float64 and not self.whole and not math.isnan(values.sum())
        )
        if is_plain and self.low <= values.min() and values.max() <= self.high:  # type: ignore[operator]
            return values.cast(self.dtype(rules))
        numbers, bad = self._read(values)
        if bad.any():
            raise self.refuse(values, bad, rules, first_row)
        return numbers.cast(self.dtype(rules))

    def refused(self, texts: pl.Series, rules: Rules) -> pl.Series:
        return self._read(texts)[1]

    def refuse(self, values: pl.Series, bad: pl.Series, rules: Rules, first_row: int | None) -> InputError:
        error = super().refuse(values, bad, rules, first_row)
        if not self.is_share:
            return error
        row, accepts = int(bad.arg_true()[0]), accepted_shares(self.accepts, self.low, self.high)
        problem = CodeName(self.name), " ", refused_share(error.value), in_row(row, first_row)
        return InputError(
            *problem, " is not allowed; it must be ", accepts, value=error.value, place=error.place, cause=error.cause
        )

    def _read(self, values: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Turn values into numbers. Return those, and which of the values are bad."""
        given = values
        if values.dtype == pl.String:
            given = values.str.strip_chars().str.replace("^[−–]", "-").replace("", None)
            # A decimal comma. With three digits after it, it could as well mark thousands, and is refused.
            given = given.str.replace(r"^([-+]?\d+),(\d{1,2}|\d{4,}|\d+\s*%)$", "${1}.${2}")
            given = given.str.replace(r"^([-+]?0),", "${1}.")
            if self.takes_percent:
                given = given.str.replace(r"\s*%$", "e-2" if self.is_share else "")
        elif values.dtype in (pl.Float32, pl.Boolean):
            given = values.cast(pl.String)  # A short float means the decimal that it prints as; a Boolean is no number.
        numbers = given.cast(pl.Float64, strict=False)
        good = numbers.is_between(self.low, self.high)
        if self.whole:
            good &= numbers == numbers.floor()
        return numbers, given.is_not_null() & ~good.fill_null(False)


@dataclass(frozen=True, eq=False)
class Percentage(Number):
    """A share that may lie beyond 0 and 1, as a change does."""

    @property
    def is_share(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Choice(Column):
    """A column that holds one of a few words. `synonyms` maps other spellings to them."""

    options: tuple[str | int | bool, ...] = ()
    synonyms: Mapping[str, str | int | bool | None] = field(default_factory=dict)
    usual: str | int | bool | None = None

    @property
    def accepts(self) -> str:
        return " / ".join(str(option).lower() for option in self.options)

    def choices(self, rules: Rules) -> tuple[str | int | bool, ...]:
        return self.options

    def dtype(self, rules: Rules) -> pl.DataType:
        choices = self.choices(rules)
        if isinstance(choices[0], bool):
            return pl.Boolean()
        return pl.Int64() if isinstance(choices[0], int) else pl.Enum(map(str, choices))

    def _meanings(self, rules: Rules) -> Mapping[str, str | int | bool | None]:
        return {key(word): meaning for word, meaning in self.synonyms.items()} | {
            key(str(c)): c for c in self.choices(rules)
        }

    def expr(self, given: IntoExpr, rules: Rules) -> pl.Expr:
        """Check an argument of a public expression. A string that is one of the choices stands for itself."""
        is_choice = isinstance(given, str) and key(given) in self._meanings(rules)
        return super().expr(pl.lit(given) if is_choice else given, rules)

    def _clean(self, values: pl.Series, rules: Rules, first_row: int | None) -> pl.Series:
        """Replace each spelling with the choice that it stands for, looking up each distinct one once."""
        dtype = self.dtype(rules)
        if values.dtype == dtype == pl.Boolean:
            return values
        if values.dtype == pl.String and dtype == pl.Enum:
            exact = values.cast(dtype, strict=False)
            if exact.null_count() == values.null_count():
                return exact
        if values.dtype == pl.Decimal:
            values = values.cast(pl.Float64)
        meanings = {**_NOT_GIVEN, **self._meanings(rules)}
        given = values.drop_nulls().unique()
        words = [key(value) if isinstance(value, str) else quote(value).lower() for value in given]
        if unknown := [index for index, word in enumerate(words) if word not in meanings]:
            raise self.refuse(values, values.is_in(given.gather(unknown).implode()).fill_null(False), rules, first_row)
        return values.replace_strict(
            given, pl.Series([meanings[word] for word in words], dtype=dtype), default=None, return_dtype=dtype
        )

    def refused(self, texts: pl.Series, rules: Rules) -> pl.Series:
        words = {*_NOT_GIVEN, *self._meanings(rules)}
        return ~texts.is_in([text for text in texts.unique() if key(text) in words])

    def _complaint(self, value: object, rules: Rules) -> str:
        return f"is unknown; {hint(value, [str(choice).lower() for choice in self.choices(rules)])}"


@dataclass(frozen=True, eq=False)
class Listed(Choice):
    """A column of names from a list that the rule set holds."""

    source: Callable[[Settings], Iterable[str]] = lambda settings: settings.weapons

    @property
    def accepts(self) -> str:
        return "a name"

    def choices(self, rules: Rules) -> tuple[str, ...]:
        return tuple(self.source(rules.settings))


@dataclass(frozen=True, eq=False)
class WeaponName(Listed):
    """A column of weapons, which may go by their aliases."""

    def _meanings(self, rules: Rules) -> Mapping[str, str]:
        return rules.arsenal.spellings

    def _complaint(self, value: object, rules: Rules) -> str:
        return rules.arsenal.why_lacking(value, [name.lower() for name in self.choices(rules)])


def yes_or_no(name: str, label: str, description: str, usual: bool = False) -> Choice:
    words = {"yes": True, "y": True, "1": True, "no": False, "n": False, "0": False}
    return Choice(name, label, description, (False, True), words, usual=usual)


def rank_count(name: str, label: str, description: str) -> Number:
    return Number(name, label, description, 0, limits.RANKS, whole=True, travel=(0, 30, 1), usual=10)


def stat_bonus(name: str, label: str, description: str) -> Number:
    """Declare a stat's bonus. A sheet that has the stat itself in such a column, or in a field like it, is refused."""
    return Number(name, label, description, travel=(-5, 15, 1), is_a_stat_bonus=True)


def armor_type(name: str, label: str, description: str) -> Number:
    return Number(name, label, description, 1, 20, whole=True, travel=(1, 20, 1), usual=13)


def share(name: str, label: str, description: str, step: float) -> Number:
    """Declare a column that runs from 0 to 1."""
    return Number(name, label, description, 0, 1, travel=(0, 1, step), advice=" (40% is 0.4)")
