"""Hold a user's own rule, which is written as formulas."""

from collections.abc import Iterator, Mapping
from math import prod

import polars as pl

from rmlab.core.house.changes import AttackChanges, round_changes
from rmlab.core.house.formula_text import set_against
from rmlab.core.house.formulas.formula import Formula
from rmlab.core.house.number import HouseNumber
from rmlab.core.house.own_names import SHARES
from rmlab.core.house.parsing import dice_of_a_blow, parse_rule
from rmlab.core.house.stages import Listings
from rmlab.core.house.telling import deeds
from rmlab.core.rounding import HAIR
from rmlab.core.rules.rule import Row, Rule
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import Chance, Change, Die, Stage
from rmlab.core.settings import FrozenDict, Named
from rmlab.errors import CodeName, InputError
from rmlab.words import capitalized


class HouseRule(Rule):
    """A rule that a user has written.

    `formulas` has each text by its field, as fields.py names those. `traits` says how long each of its traits lasts.
    """

    name: str
    about: str = ""
    enabled: bool = True
    formulas: Named[str] = FrozenDict()
    numbers: Named[HouseNumber] = FrozenDict()
    traits: Named[str] = FrozenDict()

    @property
    def is_on(self) -> bool:
        return self.enabled

    @property
    def title(self) -> str:
        return capitalized(self.name.replace("_", " "))

    def own(self, name: str) -> str:
        """Name one of its settings, which is also the name of that setting's column in the pipeline."""
        return f"house.{self.name}.{name}"

    def with_formula(self, field: str, text: str) -> "HouseRule":
        """Put another text in one of its formulas, unchecked."""
        return self.model_copy(update={"formulas": FrozenDict({**self.formulas, field: text})})

    def is_a_share(self, number: str) -> bool:
        """Tell whether a number whose slider stays within 0 and 1 is a share.

        It is if its name says so, if it is the rule's chance, or if a formula compares it with a share.
        """
        declared = self.numbers[number]
        if declared.is_whole or declared.low < 0 or declared.high > 1:
            return False
        others = {word for text in self.formulas.values() for word in set_against(text, number)}
        is_named_so = bool({"share", "chance"} & set(number.split("_")))
        return is_named_so or self.formulas.get("chance") == number or bool(others & SHARES)

    def parsed(self, listings: Listings) -> Mapping[str, Formula]:
        return parse_rule(self.name, self.formulas, tuple(self.numbers), listings)

    def check_formulas(self, listings: Listings) -> None:
        """Refuse a formula that has a mistake, and a fixed chance that is none."""
        chance = self.parsed(listings).get("chance")
        if chance is None or not chance.names <= self.numbers.keys():
            return
        value = pl.select(chance.value(lambda name: pl.lit(self.numbers[name].value))).item()
        if not -HAIR <= value <= 1 + HAIR:
            raise InputError(
                CodeName(self.own("chance")),
                f" comes to {value:g}; it must be from 0 to 1, so 25% is 0.25",
                value=value,
            )

    def changes(self, scenario: Scenario) -> Iterator[tuple[Stage, Change]]:
        yield from AttackChanges(self, scenario).changes()
        yield from ((Stage.ROUND, change) for change in round_changes(self, scenario))

    def first_die(self, scenario: Scenario) -> Die | None:
        return AttackChanges(self, scenario).die() if "die" in self.formulas else None

    def chances(self, scenario: Scenario) -> list[Chance]:
        changes = AttackChanges(self, scenario)
        return [*filter(None, [changes.chance]), *changes.dice_of_a_blow.values()]

    def ways(self, listings: Listings) -> int:
        """Count the ways in which its chance and its dice can fall in one attack, all of which the exact odds follow."""
        sides = dice_of_a_blow(self.parsed(listings), self.numbers).values()
        return prod(sides, start=2 if "chance" in self.formulas else 1)

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        return (f"{self.title}: {deed}." for deed in deeds(self, stage, before, after))
