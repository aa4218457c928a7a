"""Declare a balance aim as a rule file states it, and check and merge a file's aims. An aim is never run as code."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError, field_validator, model_validator

from rmlab import limits
from rmlab.core.layers.merging import explain
from rmlab.core.settings import Named, Section, about, fields, number
from rmlab.errors import InputError, hint, quote
from rmlab.names import match

Values = float | bool | str | tuple[int | float | bool | str, ...] | int
_LARGEST_BOUND = 1e9
_PERCENTAGE = re.compile(r" *\d{1,9}([.,]\d+)? *% *")


class Aim(Section):
    """A bound that a measure should keep, over some scenarios or in some duels."""

    name: str = about("What is wanted, in words.")
    measure: str = about("What is measured, by its label or by its name in code.")
    at_least: float | str | None = about("The least that it may be.", default=None)
    at_most: float | str | None = about("The most that it may be.", default=None)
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

    @field_validator("at_least", "at_most", mode="before")
    @classmethod
    def _is_a_bound(cls, given: object) -> object:
        """Accept a number or a percentage. That stays as it was typed, so that a saved file still reads "40%"."""
        is_number = isinstance(given, int | float) and not isinstance(given, bool) and abs(given) <= _LARGEST_BOUND
        is_percentage = isinstance(given, str) and _PERCENTAGE.fullmatch(given)
        if not (given is None or is_number or is_percentage):
            raise ValueError('it must be a number, or for a chance a percentage in quotes, such as "40%"')
        return given

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(subject is not None for subject in (self.scenarios, self.duel, self.level)) != 1:
            raise ValueError("give one of scenarios, duel and level")
        if self.at_least is None and self.at_most is None and self.no_more_than is None:
            raise ValueError("give at_least, at_most or no_more_than")
        if self.least is not None and self.most is not None and self.least > self.most:
            raise ValueError("at_least is above at_most")
        if self.no_more_than is not None and not (self.scenarios and self.no_more_than):
            raise ValueError("no_more_than needs scenarios, and other values for some of their columns")
        return self

    @property
    def sampled(self) -> bool:
        return self.scenarios is None

    @property
    def least(self) -> float | None:
        return _as_number(self.at_least)

    @property
    def most(self) -> float | None:
        return _as_number(self.at_most)


def _as_number(bound: float | str | None) -> float | None:
    return float(bound.strip(" %").replace(",", ".")) / 100 if isinstance(bound, str) else bound


def merged_aims(ours: Iterable[Aim], *, seen: Iterable[Aim], now: Iterable[Aim]) -> tuple[Aim, ...]:
    """Merge into our aims what has been added, changed or removed in a file whose aims were `seen` and are `now`.

    An aim that one side has removed and the other has changed is kept.
    """
    here, before, there = ({aim.name: aim for aim in aims} for aims in (ours, seen, now))
    kept = []
    for name in here | there:
        mine, old, theirs = here.get(name), before.get(name), there.get(name)
        if mine == old:
            kept.append(theirs)
        elif theirs in (old, mine):
            kept.append(mine)
        elif mine is None or theirs is None:
            kept.append(mine or theirs)
        else:
            raise InputError(f"the aim {quote(name)} has been changed both there and here")
    return tuple(aim for aim in kept if aim is not None)


def read_aims(listed: Any, path: Path) -> tuple[Aim, ...]:
    """Check the aims that the rule file at `path` lists. A fighter's file is relative to it."""
    if (
        not isinstance(listed, list)
        or len(listed) > limits.AIMS
        or not all(isinstance(entry, dict) for entry in listed)
    ):
        raise InputError(f"each aim goes under a heading [[aims]], and there may be {limits.AIMS} of them").within(path)
    aims: list[Aim] = []
    for number_, entry in enumerate(listed, start=1):
        where = path, f", aim {number_}"
        if unknown := [name for name in entry if not match(name, fields(Aim))]:
            word = unknown[0]
            raise InputError(f"{quote(word)} is unknown; {hint(word, fields(Aim))}", value=word).within(*where)
        try:
            aim = Aim.model_validate({match(name, fields(Aim)): value for name, value in entry.items()})
        except ValidationError as failure:
            raise explain(failure, Aim, "its").within(*where) from None
        if aim.name in (names := [earlier.name for earlier in aims]):
            raise InputError(
                f"aims {names.index(aim.name) + 1} and {number_} are both named {quote(aim.name)}; "
                "give each a name of its own"
            ).within(path)
        duel = aim.duel and tuple(
            os.path.normpath(path.parent / name) if name.lower().endswith(".toml") else name for name in aim.duel
        )
        aims.append(aim.model_copy(update={"duel": duel}))
    return tuple(aims)
