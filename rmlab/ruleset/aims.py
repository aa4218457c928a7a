"""A balance aim, as a rule file states it. It is data, and is never run as code."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError, model_validator

from rmlab import limits
from rmlab.errors import InputError, hint, quote
from rmlab.names import match
from rmlab.rulekit.merging import explain
from rmlab.rulekit.settings import Named, Section, about, fields, number

Values = float | bool | str | tuple[int | float | bool | str, ...] | int


class Aim(Section):
    name: str = about("What is wanted, in words.")
    measure: str = about("A result column; for duels, a column of their summary.")
    at_least: float | None = number("The least that it may be.", -1e9, 1e9, default=None)
    at_most: float | None = number("The most that it may be.", -1e9, 1e9, default=None)
    scenarios: Named[Values] | None = about("The values of each scenario column, as for `grid`.", default=None)
    no_more_than: Named[Values] | None = about(
        "Other values of some of those columns, that must give at least as much.", default=None
    )
    over: Literal["each", "mean"] = about("Whether it must hold for each scenario, or for their mean.", default="each")
    duel: tuple[str, str] | None = about("Two fighters, by name or by file.", default=None)
    level: int | None = number(
        "In place of `duel`: every pairing of the built-in fighters of this level.", 0, 1000, default=None
    )
    fights: int = number("How many of each duel are simulated.", 100, 1_000_000, default=10_000)
    seed: int = number("Their seed.", 0, 2**31, default=0)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(subject is not None for subject in (self.scenarios, self.duel, self.level)) != 1:
            raise ValueError("give one of scenarios, duel and level")
        if self.at_least is None and self.at_most is None and self.no_more_than is None:
            raise ValueError("give at_least, at_most or no_more_than")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most")
        if self.no_more_than is not None and not (self.scenarios and self.no_more_than):
            raise ValueError("no_more_than needs scenarios, and other values for some of their columns")
        return self

    @property
    def sampled(self) -> bool:
        return self.scenarios is None


def read_aims(listed: Any, path: Path) -> tuple[Aim, ...]:
    """The aims of a rule file. A fighter's file is relative to it."""
    if (
        not isinstance(listed, list)
        or len(listed) > limits.AIMS
        or not all(isinstance(entry, dict) for entry in listed)
    ):
        raise InputError(f"{path}: each aim goes under a heading [[aims]], and there may be {limits.AIMS} of them")
    aims: list[Aim] = []
    for number_, entry in enumerate(listed, start=1):
        where = f"{path}, aim {number_}"
        if unknown := [name for name in entry if not match(name, fields(Aim))]:
            raise InputError(f"{where}: {quote(unknown[0])} is unknown; {hint(unknown[0], fields(Aim))}")
        try:
            aim = Aim.model_validate({match(name, fields(Aim)): value for name, value in entry.items()})
        except ValidationError as failure:
            raise InputError(f"{where}: {explain(failure, Aim, 'its')}") from None
        if aim.name in (names := [earlier.name for earlier in aims]):
            raise InputError(
                f"{path}: aims {names.index(aim.name) + 1} and {number_} are both named {quote(aim.name)}; "
                "give each a name of its own"
            )
        duel = aim.duel and tuple(
            str(path.parent / name) if name.lower().endswith(".toml") else name for name in aim.duel
        )
        aims.append(aim.model_copy(update={"duel": duel}))
    return tuple(aims)
