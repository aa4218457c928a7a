"""Add the circumstances of an attack to its OB (RMSS): its speed and type, position, and the target's state."""

from collections.abc import Iterator
from typing import Literal

import polars as pl

from rmlab.core.rules.amendments import amendable
from rmlab.core.rules.columns import Choice, yes_or_no
from rmlab.core.rules.rule import Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, by_choice
from rmlab.core.settings import Section, bonus

SPEEDS = ("snap", "normal", "deliberate")
DELIBERATE = SPEEDS.index("deliberate")
Speed = Literal["snap", "normal", "deliberate"]


class Speeds(Section):
    """A modifier for each speed."""

    snap: int = bonus("The modifier at snap speed.", travel=(-40, 20, 1), label="Snap")
    normal: int = bonus("The modifier at normal speed.", travel=(-20, 20, 1), label="Normal")
    deliberate: int = bonus("The modifier at deliberate speed.", travel=(-20, 40, 1), label="Deliberate")


class AttackTypes(Section):
    """The modifier for each type of melee attack."""

    full: int = bonus("The modifier for a full melee attack.", label="Full attack")
    pressing: int = bonus("The modifier for a pressing attack.", label="Pressing attack")
    react: int = bonus("The modifier for a reacting attack.", label="React attack")


class Positions(Section):
    """The bonus from each side but the front."""

    flank: int = bonus("The melee bonus from the flank.", travel=(0, 60, 1), label="Flank")
    rear: int = bonus("The melee bonus from the rear.", travel=(0, 60, 1), label="Rear")


class TargetStates(Section):
    """The bonus against a target in each state."""

    stunned: int = bonus("The bonus against a stunned target.", travel=(0, 60, 1), label="Stunned target")
    downed: int = bonus("The bonus against a downed target.", travel=(0, 60, 1), label="Downed target")
    prone: int = bonus("The bonus against a prone target.", travel=(0, 80, 1), label="Prone target")


def at_static_target(scenario: Scenario) -> pl.Expr:
    """Tell whether the attack is a spell at a target who is prone or surprised, and has no cover."""
    if not scenario.has("target_state", "surprised"):
        return pl.lit(False)
    unmoving = scenario.chose("target_state", "prone") | scenario.flag("surprised")
    return scenario.spell & unmoving & scenario("cover").is_null()


class Modifiers(Rule):
    """The rule of what the circumstances add to an OB."""

    speed: Speeds
    attack_type: AttackTypes
    position: Positions
    surprise: int = bonus("The melee bonus for surprise, on top of position.", travel=(0, 60, 1))
    target_state: TargetStates
    static_target: int = bonus(
        "A spell's bonus against a target who is prone or surprised, and has no cover.", travel=(0, 60, 1)
    )
    ball_centre: int = bonus("A ball's bonus against a target at its centre.", travel=(0, 60, 1))

    columns = (
        Choice("speed", "Attack speed", "The attack's speed; normal if not given.", SPEEDS, usual="normal"),
        Choice(
            "attack_type", "Attack type", "The type of a melee attack.", ("full", "pressing", "react"), usual="pressing"
        ),
        Choice(
            "position", "Position", "Where the attack comes from, if not the front.", ("flank", "rear"), {"front": None}
        ),
        yes_or_no("surprised", "Surprised", "Whether the target is surprised."),
        yes_or_no("ball_centre", "At the ball's centre", "Whether the target of a ball stands at its centre."),
        Choice(
            "target_state",
            "Target is",
            "The target's state. A stunned target parries with half his OB at most.",
            ("stunned", "downed", "prone"),
        ),
    )

    def defaults(self, scenario: Scenario) -> Values:
        return {"speed": self.speed_of(scenario).fill_null("normal"), "attack_type": self.type_of(scenario)}

    @amendable
    def declared(self, scenario: Scenario) -> Values:
        """Read the attack's `speed` and its `attack_type`, where the scenario says them."""
        return {name: scenario(name) for name in ("speed", "attack_type") if scenario.has(name)}

    def speed_of(self, scenario: Scenario) -> pl.Expr:
        return self.declared(scenario).get("speed", scenario("speed"))

    def type_of(self, scenario: Scenario) -> pl.Expr:
        return self.declared(scenario).get("attack_type", scenario("attack_type"))

    def offense(self, scenario: Scenario) -> Values:
        """Give a part for each circumstance that the scenario has, which is null for an attack that it does not bear on."""
        parts, declared = {}, self.declared(scenario)
        if "speed" in declared:
            parts["speed"] = by_choice(declared["speed"], self.speed)
        if "attack_type" in declared:
            parts["attack type"] = pl.when(scenario.melee).then(by_choice(declared["attack_type"], self.attack_type))
        if scenario.has("position"):
            parts["position"] = pl.when(scenario.melee).then(by_choice(scenario("position"), self.position))
        if scenario.has("surprised"):
            parts["surprise"] = pl.when(scenario.melee & scenario("surprised")).then(self.surprise)
        if scenario.has("target_state"):
            parts["target's state"] = pl.when(~scenario.spell).then(
                by_choice(scenario("target_state"), self.target_state)
            )
        if scenario.has("target_state", "surprised"):
            parts["static target"] = pl.when(at_static_target(scenario)).then(self.static_target)
        if scenario.has("ball_centre"):
            parts["at the centre"] = pl.when(scenario.weapon_is("ball") & scenario("ball_centre")).then(
                self.ball_centre
            )
        return parts

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        if value_of(at_static_target(scenario)):
            yield "The target is static: prone or surprised, with no cover. His Quickness does not help him."
