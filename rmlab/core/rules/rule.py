"""The base class of every rule: ours, a user's formula, and a user's step."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from rmlab.core.rounding import halves_up
from rmlab.core.rules.columns import Column
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import BOUNDS, REACHED, Chance, Change, CodeChange, Die, Stage
from rmlab.core.settings import Section

# Expressions by name: columns to set, or the parts of a bonus as a trace calls them.
Values = dict[str, pl.Expr]
# One row of a traced attack. Its values are of every type that a column can have.
Row = Mapping[str, Any]
# The value of an expression for the attack that is being traced.
ValueOf = Callable[[pl.Expr], Any]


@dataclass(frozen=True)
class Switch:
    """The setting that turns a rule on, and what to tell a user who moves one of its controls while it is off.

    While it is on, the settings that it `replaces` are idle instead.
    """

    setting: str
    while_off: str
    on: bool | str = True
    replaces: tuple[str, ...] = ()
    while_on: str = ""


@dataclass(frozen=True, eq=False)
class Check:
    """A rule that sound columns can still break together. An error shows the `columns` of a row that has `broken` it."""

    broken: pl.Expr
    columns: tuple[str, ...]
    rule: str
    advice: str = ""


class Rule(Section):
    """A rule's fields are its settings, whose values are in `data/`. It overrides the methods that it needs.

    A rule that replaces part of another is its subclass, and leaves the work to `super()` while its switch is off.
    `Stage` says which columns each `on_…` method can read and set. The engine sees from the expressions what they read.
    """

    # The scenario columns that this class brings.
    columns: ClassVar[tuple[Column, ...]] = ()
    switch: ClassVar[Switch | None] = None
    # False for a rule of characters or of whole fights, whose settings `sensitivity` need not try.
    bears_on_an_attack: ClassVar[bool] = True
    # Whether the same input always gives the same answer, so that answers may be kept.
    is_repeatable: ClassVar[bool] = True
    # Whether it is about what the target is. Such a rule acts on a critical's roll and effects after the user's own, and
    # it alone acts on the wound that a fumbler gives himself.
    is_the_targets_nature: ClassVar[bool] = False

    @property
    def is_on(self) -> bool:
        """A rule that is off is asked nothing. One that builds on another is always on, since that other needs it."""
        if self.switch is None or Rule not in type(self).__bases__:
            return True
        return bool(getattr(self, self.switch.setting) == self.switch.on)

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        return iter(())

    def defaults(self, scenario: Scenario) -> Values:
        """What a formula reads for those of its columns that stand for more than 0, false or no choice if not given."""
        return {}

    def own_offense(self, scenario: Scenario) -> Values:
        """What it adds to the attacker's own OB, which is what he can parry with."""
        return {}

    def offense(self, scenario: Scenario) -> Values:
        """What it adds to the total OB besides."""
        return {}

    def defense(self, scenario: Scenario) -> Values:
        """What it adds to the total DB."""
        return {}

    def on_bonuses(self, scenario: Scenario) -> Values:
        return {}

    def first_die(self, scenario: Scenario) -> Die | None:
        return None

    def chance_to_act(self) -> Chance | None:
        return None

    def on_table(self, scenario: Scenario) -> Values:
        return {}

    def on_attack(self, scenario: Scenario) -> Values:
        return {}

    def on_critical(self, scenario: Scenario) -> Values:
        return {}

    def on_creature(self, scenario: Scenario) -> Values:
        return {}

    def on_armor(self, scenario: Scenario) -> Values:
        """It reads the `SUMMARIES` of the criticals. Each lap of a total must add the same to `armor_damage`."""
        return {}

    def on_critical_roll(self, scenario: Scenario) -> Values:
        return {}

    def on_effects(self, scenario: Scenario) -> Values:
        """Effects by name. Of the effects, each may read only itself."""
        return {}

    def on_initiative(self, scenario: Scenario) -> Values:
        return {}

    def changes(self, scenario: Scenario) -> Iterator[tuple[Stage, Change | CodeChange]]:
        """All that it does. A rule that makes several changes at one stage overrides this."""
        by_stage = {
            Stage.BONUSES: self.on_bonuses(scenario),
            Stage.TABLE: self.on_table(scenario),
            Stage.ATTACK: self.on_attack(scenario),
            Stage.CRITICAL: self.on_critical(scenario),
            Stage.CREATURE: self.on_creature(scenario),
            Stage.ARMOR: self.on_armor(scenario),
            Stage.CRITICAL_ROLL: self.on_critical_roll(scenario),
            **{Stage(name): {name: value} for name, value in self.on_effects(scenario).items()},
            Stage.INITIATIVE: self.on_initiative(scenario),
        }
        for stage, values in by_stage.items():
            if values:
                kept = {name: _within_the_game(stage, name, value, scenario) for name, value in values.items()}
                yield stage, Change(kept)

    def settled_at(self) -> int | None:
        """The total past which its `on_table` reads the same cells, or None if the laps go on without end."""
        return 0

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        """What a trace says of the scenario before the die is rolled, such as how a part of the OB or DB adds up."""
        return iter(())

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        """What a trace says of one row that it has acted on."""
        return iter(())


def _within_the_game(stage: Stage, name: str, value: pl.Expr, scenario: Scenario) -> pl.Expr:
    if name in BOUNDS:
        value = halves_up(value).clip(*BOUNDS[name])
    if name == "critical_roll":
        value = value.clip(upper_bound=scenario.highest_critical_roll)
    return pl.when(REACHED[stage]).then(value).otherwise(name) if stage in REACHED else value
