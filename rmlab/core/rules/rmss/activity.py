"""Say how much of a round an action takes, and take OB off an attack that is hurried (RMSS)."""

from collections.abc import Iterator

import polars as pl

from rmlab.core.rules.columns import Number
from rmlab.core.rules.rule import Check, Rule, Values
from rmlab.core.rules.scenario import Scenario, by_choice
from rmlab.core.settings import Section, number, percent


class LeastActivity(Section):
    """The least activity for each type of melee attack."""

    full: int = percent("The least activity for a full melee attack.")
    pressing: int = percent("The least activity for a pressing attack.")
    react: int = percent("The least activity for a reacting attack.")


class Activity(Rule):
    """The rule that an attack needs a share of the round, and loses OB for each 1% that it is short."""

    least: LeastActivity
    melee_most: int = percent("The activity at which a melee attack has no penalty.")
    missile_least: int = percent("The least activity for a shot or a throw.")
    missile_most: int = percent("The activity at which a shot or a throw has no penalty.")
    penalty: float = number("The OB lost for each 1% short of that.", 0, 10, travel=(0, 3, 0.25))
    prepare: int = percent("The activity that a round of preparing a spell takes.")
    cast: int = percent("The activity that casting a spell takes.")
    change_weapons: int = percent("The activity that changing weapons takes.")
    drop_and_draw: int = percent("The activity that it takes to drop a bow and draw a hand weapon.")

    columns = (
        Number(
            "activity",
            "Activity (%)",
            "The percentage of the round put into the attack; 100 if not given. It is ignored for spells.",
            0,
            100,
            travel=(80, 100, 1),
            usual=100,
            advice=", since a round has 100% activity",
        ),
    )

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        """Refuse an attack that has less than its least activity."""
        if not scenario.has("activity"):
            return
        # With no type given, melee takes the least of any type.
        attack_type = scenario.settings.modifiers.type_of(scenario)
        melee = by_choice(attack_type, self.least).fill_null(min(dict(self.least).values()))
        least = pl.when(scenario.melee).then(melee).when(scenario.missile).then(self.missile_least)
        yield Check(
            scenario("activity") < least,
            ("activity", "weapon", "attack_type", "maneuver"),
            f"a full melee attack takes at least {self.least.full}% activity, a pressing one {self.least.pressing}%, a "
            f"reacting one {self.least.react}%, and a shot or a throw {self.missile_least}%",
        )

    def defaults(self, scenario: Scenario) -> Values:
        return {"activity": scenario("activity").fill_null(100)}

    def offense(self, scenario: Scenario) -> Values:
        if not scenario.has("activity"):
            return {}
        most = pl.when(scenario.melee).then(self.melee_most).when(scenario.missile).then(self.missile_most)
        return {"activity": -self.penalty * (most - scenario("activity")).clip(0)}
