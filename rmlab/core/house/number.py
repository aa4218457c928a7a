"""Check and write the numbers of a house rule, each with the ends of its slider."""

import math
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real

from pydantic.fields import FieldInfo

from rmlab import limits
from rmlab.core.settings import Section, Setting, number
from rmlab.errors import CodeName, InputError, backticked, quote

PARTS = ("value", "from", "to", "step")
_LEAST_POSITIONS, _MOST_POSITIONS = 20, 100_000


class HouseNumber(Section):
    """One number of a house rule, and the ends and step of its slider."""

    value: float
    low: float
    high: float
    step: float | None

    @classmethod
    def of(cls, name: str, given: Mapping[str, object], before: "HouseNumber | None") -> "HouseNumber":
        """Make a number from some of its `PARTS`. The others stay as they were `before`, so a slider holds still as it
        moves.
        """
        parts = {} if before is None else {"value": before.value, **before.slider}
        parts |= {part: _checked(name, part, each) for part, each in given.items()}
        if "value" not in parts:
            raise InputError(
                CodeName(name), " has no value; write it like { value = 0.25, from = 0, to = 1, step = 0.05 }"
            )
        value, step = parts["value"], parts.get("step")
        low, high = _usual_ends(value)
        low, high = parts.get("from", low), parts.get("to", high)
        if low >= high:
            raise InputError(
                CodeName(name), backticked(f" runs from {low:g} to {high:g}; give a `from` that is below its `to`")
            )
        if step is not None and (step <= 0 or (high - low) / step > _MOST_POSITIONS):
            raise InputError(
                CodeName(name),
                f"'s step is {step:g}; it must be above 0, and give at most {_MOST_POSITIONS:,} positions",
                value=step,
            )
        made = cls(value=value, low=low, high=high, step=step)
        if made.is_whole and not all(each.is_integer() for each in (value, low, high)):
            raise InputError(
                CodeName(name),
                f" is {value:g}, from {low:g} to {high:g}, but its step of {step:g} makes it a whole number; "
                "give whole numbers, or a step such as 0.5",
                value=value,
            )
        return made

    @property
    def is_whole(self) -> bool:
        return self.step is not None and self.step.is_integer()

    @property
    def slider(self) -> dict[str, float]:
        ends = {"from": self.low, "to": self.high}
        return ends if self.step is None else ends | {"step": self.step}

    def written(self, *, in_full: bool) -> float | dict[str, float]:
        """Write it as a rule file has it: the value alone, unless its slider is unusual or is wanted `in_full`."""
        if not in_full and self.step is None and (self.low, self.high) == _usual_ends(self.value):
            return _short(self.value)
        return {part: _short(each) for part, each in {"value": self.value, **self.slider}.items()}

    def as_setting(self, path: tuple[str, ...], label: str, description: str, *, is_share: bool = False) -> Setting:
        travel = self.low, self.high, self.step or _round_step(self.high - self.low)
        kind = int if self.is_whole else float
        declared = number(description, self.low, self.high, travel=travel, label=label)
        return Setting(path, kind(self.value), FieldInfo.from_annotated_attribute(kind, declared), is_share)


def _checked(name: str, part: str, value: object) -> float:
    """Check one part of a number. As for a built-in setting, it may have quotes around it."""
    if isinstance(value, Real | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if abs(float(value)) <= limits.FORMULA_NUMBER:
                return float(value)
    which = "" if part == "value" else f"'s {part}"
    advice = f"it must be a number such as 0.25, within ±{limits.FORMULA_NUMBER:,}"
    raise InputError(CodeName(name), f"{which} is {quote(value)}; {advice}", value=value)


def _usual_ends(value: float) -> tuple[float, float]:
    """Run a slider from 0 to twice the value. One for a value of 0 needs somewhere to go, so it ends at 1."""
    return (min(0.0, 2 * value), max(0.0, 2 * value)) if value else (0.0, 1.0)


def _round_step(length: float) -> float:
    """Find the largest of … 0.1, 0.5, 1, 5, 10 … that gives a slider of this length enough positions."""
    most = max(length / _LEAST_POSITIONS, 1e-6)
    power = 10.0 ** math.floor(math.log10(most) + 1e-9)
    return round(5 * power if 5 * power <= most else power, 9)


def _short(value: float) -> float:
    return int(value) if value.is_integer() else value
