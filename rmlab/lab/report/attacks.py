"""Find an attack whose odds a change of rules moves, and a roll of it that comes out otherwise."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import polars as pl

from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid
from rmlab.core.engine.sample.blow import Blow
from rmlab.core.engine.sample.resolve import resolve
from rmlab.core.house.fields import set_in_an_attack
from rmlab.core.house.rule import HouseRule
from rmlab.core.house.stages import TARGETS
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS, LINES
from rmlab.core.rules.columns import Choice, Number
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError
from rmlab.lab.report.the_rule import changed_house_rules
from rmlab.lab.rule_writer.guesses import Guesses
from rmlab.lab.widgets.travel import nearest
from rmlab.shipped import shipped_data

USUAL = shipped_data("report.toml")["attack"]
SWING = {name: USUAL[name] for name in ("weapon", "at", "ob", "db")}
BY_RANKS = {"ranks": USUAL["ranks"], "ob": USUAL["ob_beside_ranks"]}
MEASURES: list[str] = USUAL["measures"]
# The dice that are given in the search for a roll: none at first, then rare wounds, fumbles and an open end.
_DICE: list[dict[str, Any]] = [
    *[{}] * 30,
    *({"dice": [90], "critical_dice": [die] * 4} for die in (*range(10, 101, 10), 66) for _ in range(2)),
    *({"dice": [die]} for die in (1, 2, 3, 4, 6, 8) for _ in range(3)),
    *[{"dice": [100, 90]}] * 5,
]
_MOST_CHOICES = 4
# A change is slight below this share of the greatest.
_SLIGHT = 0.2

Situation = Mapping[str, object]


@dataclass(frozen=True)
class Touched:
    """An `attack` whose odds the change moves.

    `measures` are those that it moves against some armor, the most telling first. `weapons` are all whose odds it moves
    in the same situation, out of the `tried`. `changes` has how far the first measure moves against each armor type.
    """

    attack: dict[str, Any]
    measures: list[str]
    weapons: list[str]
    tried: list[str]
    changes: dict[int, float]


def under(rules: Rules, attack: Situation) -> dict[str, Any]:
    """Leave out of an attack any trait that these rules lack."""
    return {name: value for name, value in attack.items() if name in rules.settings.scenario_columns()}


class AttackSearch:
    """A search of the attacks that two rule sets share, from the plainest situation to the rarest."""

    def __init__(self, before: Rules, after: Rules) -> None:
        self._sides, self._rules = (before, after), changed_house_rules(before, after)
        self._weapons = {name: each for name, each in after.settings.weapons.items() if name in before.settings.weapons}
        hinted = [TARGETS[field].shown_by for rule in self._rules for field in rule.formulas if field in TARGETS]
        self._measures = list(dict.fromkeys([*filter(None, hinted), *MEASURES]))

    def any_attack(self) -> Touched | None:
        """Find the plainest attack that changes: a swing if there is one, or else a shot.

        A rule that has no answer for a plain swing, as when it divides by zero, is an error.
        """
        for rules in self._sides:
            odds(grid(**SWING | {"weapon": list(self._weapons), "at": ARMOR_TYPES}), rules)
        for situation in self._situations():
            for place in [{}] if "distance" in situation else [{}, {"distance": USUAL["distances"]}]:
                if found := self._tried(situation | place):
                    return found
        return None

    def what_it_is_about(self, touched: Touched | None) -> dict[str, Any]:
        """Give the attack that was found, on the usual armor if that will do. With none, guess what a house rule asks for."""
        if touched:
            return touched.attack | ({"at": USUAL["at"]} if USUAL["at"] in touched.changes else {})
        if not self._rules:
            return {}
        guesses, rules = self._guesses(self._rules[-1])
        return {name: guesses.value(name, "at", rules) for name in ("weapon", "at")}

    def a_shot(self, like: Touched) -> Touched | None:
        """Find a shot that changes, in the situation of an attack that does."""
        situation = {name: value for name, value in like.attack.items() if name not in ("weapon", "at")}
        return self._tried(situation | {"distance": USUAL["distances"]})

    def a_roll(self, attack: Situation) -> tuple[Blow, Blow] | None:
        """Roll an attack until the same dice give another result, or failing that other steps. Return it before and after."""
        (old, new), only_in_words = self._sides, None
        for seed, dice in enumerate(_DICE):
            with suppress(InputError):  # These dice do not suit the attack.
                after = resolve(new, seed=seed, **dice, **under(new, attack))
                before = resolve(old, seed=seed, **_dice_of(after), **under(old, attack))
                if _result(before) != _result(after):
                    return before, after
                only_in_words = only_in_words or ((before, after) if before.steps != after.steps else None)
        return only_in_words

    def _situations(self) -> Iterator[dict[str, object]]:
        """List the columns to try: none, ranks, those that a house rule reads, and then every other by itself."""
        yield from ({}, dict(BY_RANKS))
        for rule in self._rules:
            if set_in_an_attack(rule.formulas):
                yield from _from_the_fewest(self._guessed(rule))
        on_an_attack = {"weapons", "tables", "steps", *(line.heading for line in LINES if line.rule.bears_on_an_attack)}
        if any(name.partition(".")[0] in on_an_attack for name in self._sides[0].diff(self._sides[1])):
            alone = ({name: value} for name in COLUMNS if name not in SWING for value in self._values_of(name))
            yield from filter(self._is_promising, alone)

    def _guesses(self, rule: HouseRule) -> tuple[Guesses, Rules]:
        rules = next(each for each in self._sides[::-1] if each.settings.house.get(rule.name) == rule)
        return Guesses(rule, list(rule.numbers), rules.settings.house.traits), rules

    def _guessed(self, rule: HouseRule) -> dict[str, object]:
        """Give the columns that a rule reads a value for which it acts, as the screen for writing one does."""
        guesses, rules = self._guesses(rule)
        return {
            name: USUAL["trait"] if guesses.giver(name) else guesses.value(name, "at", rules)
            for name in guesses.columns("at")
            if name not in ("weapon", "at")
        }

    def _values_of(self, name: str) -> Sequence[object]:
        """List a few values of a column, other than its usual one."""
        column = COLUMNS[name]
        if isinstance(column, Number):
            low, high, _ = column.travel
            middle = nearest(column.travel, (max(low, 0) + high) / 2)
            return [int(middle) if column.whole else middle]
        assert isinstance(column, Choice)
        return [each for each in column.choices(self._sides[1]) if each != column.usual][:_MOST_CHOICES]

    def _moved(self, columns: Situation) -> pl.DataFrame:
        """List each combination of these columns in which a measure moves, with how far each one does."""
        try:
            before, after = (odds(grid(**under(rules, columns)), rules) for rules in self._sides)
        except InputError:  # One of the rule sets has no such situation.
            return pl.DataFrame()
        old, new = (each.select(self._measures).fill_null(0) for each in (before, after))
        return grid(**columns).hstack(new - old).filter(pl.max_horizontal(pl.col(self._measures).abs()) > HAIR)

    def _is_promising(self, situation: Situation) -> bool:
        """Try a situation quickly, with one weapon of each kind against a few armors."""
        one_of_each = {weapon.kind: name for name, weapon in self._weapons.items()}
        few = {"weapon": list(one_of_each.values()), "at": USUAL["armor_menu"]}
        return not self._moved({**SWING, **situation, **few}).is_empty()

    def _tried(self, situation: Situation) -> Touched | None:
        """Try every weapon that suits a situation against every armor, and pick the attack to show."""
        is_a_shot = situation.get("distance") not in (None, 0)
        weapons = [name for name, weapon in self._weapons.items() if weapon.bands or not is_a_shot]
        columns = {**SWING, **situation, "weapon": weapons, "at": ARMOR_TYPES}
        moved = self._moved(columns)
        if moved.is_empty():
            return None
        touched = sorted(moved["weapon"].unique(maintain_order=True), key=self._plainness)
        # A bow is shot from somewhere.
        is_from_nowhere = "distance" not in situation and self._weapons[touched[0]].kind == "missile"
        if is_from_nowhere and (shot := self._tried({**situation, "distance": USUAL["distances"]})):
            return shot
        moved = moved.filter(weapon=touched[0])
        if is_a_shot:
            moved = moved.filter(distance=moved["distance"][0])
        measures = [name for name in self._measures if (moved[name].abs() > HAIR).any()]
        changes = {at: change for at, change in moved.select("at", measures[0]).rows() if abs(change) > HAIR}
        attack = moved.filter(at=_typical_armor(changes)).select(list(columns)).row(0, named=True)
        return Touched(attack, measures, touched, weapons, changes)

    def _plainness(self, weapon: str) -> tuple[bool, bool, bool]:
        """Sort the usual weapons first, then those for melee, and then those that shoot."""
        kind = self._weapons[weapon].kind
        return weapon not in (USUAL["weapon"], USUAL["bow"]), kind != "melee", kind != "missile"


def _typical_armor(changes: Mapping[int, float]) -> int:
    """Pick the usual armor type, unless the change there is slight. Then pick the one whose change is middling."""
    by_size = sorted(changes, key=lambda at: round(abs(changes[at]), 9))
    is_slight = abs(changes.get(USUAL["at"], 0)) < _SLIGHT * abs(changes[by_size[-1]])
    return by_size[len(by_size) // 2] if is_slight else int(USUAL["at"])


def _from_the_fewest(guessed: dict[str, object]) -> Iterator[dict[str, object]]:
    """List some columns' values: each alone, each two, all but one, and all.

    Those with no trait come first, since a trait that is left out has its start.
    """
    names = [name for name, value in guessed.items() if SWING.get(name) != value]
    choices = [
        each for size in sorted({1, 2, len(names) - 1, len(names)}) if size > 0 for each in combinations(names, size)
    ]
    for chosen in sorted(choices, key=lambda some: any(name not in COLUMNS for name in some)):
        yield {name: guessed[name] for name in chosen}


def _dice_of(blow: Blow) -> dict[str, Any]:
    """Collect the dice that a blow has rolled, as `resolve` takes them."""
    of_criticals = [die for wound in blow.wounds for die in wound.dice or [wound.die]]
    return {"dice": blow.dice or None, "armor_die": blow.armor_die, "critical_dice": of_criticals or None}


def _result(blow: Blow) -> object:
    """Collect all that a blow has done, without the rolls of its criticals."""
    wounds = [replace(wound, ruled=0, roll=0) for wound in blow.wounds]
    return blow.fumble, blow.hits, blow.criticals, blow.armor_damage, wounds
