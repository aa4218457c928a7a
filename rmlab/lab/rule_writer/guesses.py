"""Guess from a rule's formulas the chart, the attack and the duel in which it is likely to show, until the user chooses."""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Any

import polars as pl

from rmlab.core.engine.checks import scenario_column
from rmlab.core.house.fields import EACH_ROUND, set_in_a_round, start_field
from rmlab.core.house.formula_text import tokens_of, words_in
from rmlab.core.house.own_names import PATIENT, UNCHANGING
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import ALL_STAGE_NAMES, ARMOR_GROUPS, TARGETS
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Number
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE
from rmlab.errors import InputError
from rmlab.fighters.fighter import Fighter
from rmlab.lab.widgets.travel import nearest
from rmlab.names import key

_A_SWING = {"weapon": "broadsword", "at": 13, "ob": 80, "db": 20}
_A_BOW, _A_HIGH_OB = "long bow", 130
# A rule with one of these words in it needs a friend whom no foe attacks, or one who falls. It is tried on these numbers.
_ABOUT_FRIENDS, _WITH_FRIENDS = (PATIENT, "friends_out"), {"a_count": 4, "b_count": 2}
_USUAL = {"round": 12, "distance": 150}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Guesses:
    """The guesses for one rule. `givers` has the rule that gives each trait, and `numbers` are the rule's own names."""

    def __init__(self, rule: HouseRule, numbers: list[str], givers: Mapping[str, HouseRule]) -> None:
        self._fields, self._givers = list(rule.formulas), givers
        in_an_attack = [text for field, text in rule.formulas.items() if "." not in field]
        self._words = [word for text in in_an_attack for word in words_in(text) if word not in numbers]
        in_a_round = [f"{field} {text}" for field, text in rule.formulas.items() if field.startswith(EACH_ROUND)]
        self._needs_friends = any(word in text for text in in_a_round for word in _ABOUT_FRIENDS)
        self._needs_bleeding = any("bleed" in text for text in in_a_round)
        self._traits = list(rule.traits)
        # A condition says most about where the rule acts, so its tests come last, and hold.
        texts = [*rule.formulas.values(), rule.formulas.get("when", "")]
        self._tests = {name: (sign, values) for text in texts for name, sign, values in _tests_in(text)}

    # The chart.

    @property
    def _measures(self) -> list[str | None]:
        return [TARGETS[field].shown_by for field in self._fields if field in TARGETS]

    @property
    def needs_duels(self) -> bool:
        """Whether the rule does something that no chart of one attack shows, or nothing that one does."""
        return bool(set_in_a_round(self._fields)) or not self._measures or None in self._measures

    @property
    def measure(self) -> str:
        return next(filter(None, self._measures), "mean_hits")

    @property
    def x(self) -> str:
        if "range_modifier" in self._fields:
            return "distance"
        read = {"ob" if word == "total" else word for word in self._words if self._sign(word) != "=="}
        return next((name for name in ("round", "distance", "ranks", "ob") if name in read), "at")

    # The attack.

    def columns(self, x: str) -> list[str]:
        """List the columns of the attack: the usual ones, those that the rule reads, and the one along the chart."""
        read = [word for word in self._words if (word in COLUMNS and word not in ALL_STAGE_NAMES) or self.giver(word)]
        for_starts = [column for word in read for column in self.read_by_the_start(word).values()]
        return list(dict.fromkeys([*_A_SWING, *read, *for_starts, self.x, x]))

    def giver(self, name: str) -> HouseRule | None:
        """Find the rule that gives a trait, if this is a trait's column."""
        return self._givers.get(name.partition("_")[2]) if name not in COLUMNS and scenario_column(name) else None

    def read_by_the_start(self, name: str) -> dict[str, str]:
        """List what the start of a trait's column reads about its fighter, each with the column that has it."""
        side, _, trait = name.partition("_")
        words = words_in(giver.formulas[start_field(trait)]) if (giver := self.giver(name)) else ()
        return {word: UNCHANGING[word][side] for word in words if side in UNCHANGING.get(word, ())}

    def value(self, name: str, x: str, rules: Rules) -> object:
        """Guess a column's value for which the rule acts, such as the weapon that it names."""
        column, (sign, values) = scenario_column(name), self._tests.get(name, ("", []))
        if isinstance(column, Number):
            return self._number(column)
        assert isinstance(column, Choice)
        if column.options == (False, True):
            return sign != "not"
        for choice in map(str, values if sign == "==" else ()):
            with suppress(InputError):
                return column.clean(pl.Series([choice]), with_my_weapons(rules, [choice]), None)[0]
        if name != "weapon":
            others = (each for each in column.options if sign == "!=" and self._passes(name, each))
            return next(others, column.usual)
        usual = _A_BOW if self.is_a_shot(x) else str(_A_SWING[name])
        return next((each for each in (usual, *rules.weapons) if self._suits(each, rules)), usual)

    def _number(self, column: Number) -> float:
        """Guess a number that passes the rule's test of it. One that is usually 0 would do nothing, so it is more."""
        (low, high, step), name = column.travel, column.name
        if name == "at":
            return next((at for at in (13, *ARMOR_TYPES) if self._is_its_armor(at)), 13)
        if name == "ob" and ("total" in self._words or self.measure == "p_kill"):
            return _A_HIGH_OB
        usual = (_A_SWING | _USUAL).get(name) or column.usual or nearest(column.travel, (low + high) / 2)
        limits = [each for each in self._tests.get(name, ("", []))[1] if isinstance(each, float)]
        near = [round(limit + more, 9) for limit in limits for more in (0, step, -step)]
        found = (each for each in (usual, *near) if isinstance(each, int | float) and column.low <= each <= column.high)
        value = next((each for each in found if self._passes(name, each)), column.usual or 0)
        return int(value) if column.whole or value == int(value) else value

    def is_a_shot(self, x: str) -> bool:
        return "distance" in self.columns(x) and (x == "distance" or self._tests.get("distance") != ("==", [0]))

    # The duel.

    def how_many(self, side: str) -> int:
        return _WITH_FRIENDS[side] if self._needs_friends else 1

    def has_its_trait(self, fighter: Fighter, rules: Rules) -> bool:
        """Tell whether a fighter has a value of his own for a trait that the rule gives."""
        return any(trait in fighter.traits for trait in self._traits)

    def suits_the_party(self, fighter: Fighter, rules: Rules) -> bool:
        """Tell whether a fighter has a weapon that the rule is about, and a parry if it changes that."""
        if f"{EACH_ROUND}parry_share" in self._fields and not fighter.parry_share:
            return False
        weapon = rules.settings.weapons.get(fighter.weapon or "")
        shoots = weapon is not None and weapon.kind == "missile"
        return weapon is not None and self._suits(str(fighter.weapon), rules) and shoots >= self.is_a_shot(self.x)

    def suits_the_foe(self, fighter: Fighter, rules: Rules) -> bool:
        """Tell whether a fighter has armor that the rule is about, and a blade if it is about bleeding."""
        return self._is_its_armor(fighter.at) and (fighter.weapon == _A_SWING["weapon"] or not self._needs_bleeding)

    # The tests that the rule makes.

    def _suits(self, weapon: str, rules: Rules) -> bool:
        facts = rules.settings.weapons.get(weapon)
        passes = self._passes
        return bool(facts and passes("weapon", weapon) and passes("kind", facts.kind) and passes("grip", facts.grip))

    def _is_its_armor(self, at: int) -> bool:
        return self._passes("at", at) and self._passes("armor", ARMOR_GROUPS[(at - 1) // GROUP_SIZE])

    def _sign(self, name: str) -> str:
        return self._tests.get(name, ("", []))[0]

    def _passes(self, name: str, value: object) -> bool:
        sign, values = self._tests.get(name, ("", []))
        mine = key(value) if isinstance(value, str) else value
        theirs = [
            key(each) if isinstance(each, str) else each
            for each in values
            if isinstance(each, str) == isinstance(value, str)
        ]
        return not theirs or (all if sign == "!=" else any)(_COMPARISONS[sign](mine, each) for each in theirs)


def _tests_in(text: str) -> Iterator[tuple[str, str, list[str | float]]]:
    """Find the plain tests in a formula: a name, a sign, and the choices or figures that it is compared with.

    >>> list(_tests_in("not surprised and at >= 13 and weapon not in ('mace', 'club')"))
    [('surprised', 'not', []), ('at', '>=', [13.0]), ('weapon', '!=', ['mace', 'club'])]
    """
    tokens = tokens_of(text)
    for place, (before, name) in enumerate(pairwise(tokens[:-1]), start=1):
        sign = {"in": "==", "not": "!="}.get(tokens[place + 1].text, tokens[place + 1].text)
        if name.kind == "word" and name.is_value and sign in _COMPARISONS:
            rest = takewhile(
                lambda each: each.kind in ("number", "quoted") or each.text in ("in", "(", ","), tokens[place + 2 :]
            )
            values = [each.text[1:-1] if each.kind == "quoted" else float(each.text) for each in rest if each.is_value]
            yield name.text, sign, values
        elif name.is_value and before.text == "not":
            yield name.text, "not", []
