"""Guess from a rule's formulas the chart and the attack on which it is likely to show, until the user chooses."""

from collections.abc import Mapping
from contextlib import suppress

import polars as pl

from rmlab.core.house.stages import ALL_STAGE_NAMES, ARMOR_GROUPS
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Number
from rmlab.core.settings import Travel
from rmlab.core.tables.model import GROUP_SIZE
from rmlab.errors import InputError
from rmlab.lab.rule_writer.words import FORMULA_FIELDS
from rmlab.lab.rule_writer.written_rule import choices_in, words_in
from rmlab.names import match

_A_SWING = {"weapon": "broadsword", "at": 13, "ob": 80, "db": 20}
_A_SHOT = _A_SWING | {"weapon": "long bow", "distance": 150}
_A_HIGH_OB, _A_LATE_ROUND = 130, 12


class Guesses:
    """The guesses for one rule. `words` are the names that its formulas read, and `choices` what they have in quotes."""

    def __init__(self, formulas: Mapping[str, str]) -> None:
        self._formulas = formulas
        self.words = list(dict.fromkeys(word for text in formulas.values() for word in words_in(text)))
        self.choices = [choice for text in formulas.values() for choice in choices_in(text)]

    @property
    def measure(self) -> str:
        return FORMULA_FIELDS[next(iter(self._formulas), "hits")].measure

    @property
    def x(self) -> str:
        if "range_modifier" in self._formulas:
            return "distance"
        read = {"ob" if word == "total" else word for word in self.words}
        return next((name for name in ("round", "distance", "ranks", "ob") if name in read), "at")

    def columns(self, x: str) -> list[str]:
        """List the columns of the attack: the usual ones, those that the rule reads, and the one along the chart."""
        read = [word for word in self.words if word in COLUMNS and word not in ALL_STAGE_NAMES]
        return list(dict.fromkeys([*_A_SWING, *read, self.x, x]))

    def value(self, name: str, x: str, rules: Rules) -> object:
        """Guess a column's value for which the rule acts, such as the weapon that it names."""
        column = COLUMNS[name]
        assert isinstance(column, Number | Choice)
        if isinstance(column, Choice) and name in self.words:
            if column.options == (False, True):
                return True
            for choice in self.choices:
                with suppress(InputError):
                    return column.clean(pl.Series([choice]), with_my_weapons(rules, [choice]), None)[0]
        groups = [group for choice in self.choices if (group := match(choice, ARMOR_GROUPS))]
        if name == "at" and "armor" in self.words and groups:
            return ARMOR_GROUPS.index(groups[0]) * GROUP_SIZE + 1
        if name == "ob" and "total" in self.words:
            return _A_HIGH_OB
        if name == "round":
            return _A_LATE_ROUND
        return (_A_SHOT if "distance" in self.columns(x) else _A_SWING).get(name, column.usual)


def travel_for(figure: float, *, is_a_chance: bool, divides: bool) -> Travel:
    """Make a slider's travel from 0 to about twice a figure. One that divides starts a step above 0."""
    if 0 < figure < 1 or (is_a_chance and figure <= 1):
        high, step = 1.0, 0.05
    elif figure <= 15:
        high, step = 20, 1
    else:
        high, step = 10 * round(min(figure, 1e9) / 5), 1 if figure <= 100 else 5
    return step if divides else 0, high, step
