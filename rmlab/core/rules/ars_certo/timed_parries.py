"""Blocks and parries that cost activity and have a speed (Ars Certo)."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

import polars as pl

from rmlab.core.rules.columns import Choice, Column, Number
from rmlab.core.rules.rmss.modifiers import SPEEDS, Speeds, attack_speed
from rmlab.core.rules.rmss.parry import Foils, Parry, weapon_bonus
from rmlab.core.rules.rule import Check, Switch, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, by_choice
from rmlab.core.settings import Section, about, number, percent
from rmlab.words import figure, signed, sum_words


def _share_of(bonus: float, share: float, source: str) -> tuple[float, str]:
    """What a parry has of a bonus, and the words for it."""
    if share == 1:
        return bonus, f"for {source}"
    return share * bonus, f"of the {signed(bonus)} for {source}"


class ParryActivity(Section):
    block: int = percent("The activity that a shield block takes.", label="Block takes %")
    half: int = percent("The activity that a half parry takes.", label="Half parry takes %")
    full: int = percent("The activity that a full parry takes.", label="Full parry takes %")


class TimedFoils(Foils):
    flank: bool = about("Whether an attack from the flank gets past Ars Certo's blocks and parries.")
    surprise: bool = about("Whether a surprise attack gets past Ars Certo's blocks and parries.")


class TimedParries(Parry):
    timed: bool = about("Whether Ars Certo's blocks and parries replace RMSS's.", label="Timed parries", default=False)
    by_points: bool = about(
        "Whether a fighter may still parry by points of OB, beside Ars Certo's declared parries.",
        label="Parry by points",
    )
    speed: Speeds
    activity: ParryActivity
    material_counts: bool = about(
        "Whether a weapon's material bonus is in the OB that parries.", label="Material parries"
    )
    never_negative: bool = about("Whether a declared parry adds at least 0.")
    halves_weapon: bool = about("Whether a half parry halves the weapon's modifier too.", label="Halve weapon's bonus")
    attack_after_half: float = number("The share of OB left for the attack of a round with a half parry.", 0, 1)
    foiled_by: TimedFoils

    switch = Switch("timed", "Timed parries are Ars Certo’s.")
    columns: ClassVar[tuple[Column, ...]] = (
        Choice(
            "parry_speed",
            "Parry speed",
            "That parry's speed under Ars Certo; normal if not given.",
            SPEEDS,
            {"deflect": "snap", "parry": "normal", "block": "deliberate"},
            usual="normal",
        ),
        Number(
            "parry_material",
            "Material bonus",
            "The part of `parry_ob` that comes from the weapon's material.",
            travel=(0, 30, 5),
        ),
    )

    @property
    def allows_points(self) -> bool:
        """RMSS has no other way to parry, so only Ars Certo can forbid this one."""
        return self.by_points or not self.timed

    def activity_of(self, blocks: int, parries: Iterable[str]) -> int:
        """The percentage of a round that some blocks, and some "half" and "full" parries, take. In RMSS they take none."""
        if not self.timed:
            return 0
        return blocks * self.activity.block + sum(
            self.activity.half if each == "half" else self.activity.full for each in parries
        )

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        for points in ("parry_points", "own_parry_points"):
            if scenario.has(points) and not self.allows_points:
                yield Check(
                    scenario(points) > 0,
                    (points,),
                    "these rules forbid parrying by points",
                    "declare a half or full parry",
                )
        yield from super().checks(scenario)
        if self.timed and scenario.has("own_parry"):
            forbidden = scenario.chose("own_parry", "full") & scenario.melee
            yield Check(
                forbidden, ("own_parry", "weapon"), "under Ars Certo a full parry forbids all melee attacks that round"
            )

    def defaults(self, scenario: Scenario) -> Values:
        return super().defaults(scenario) | {"parry_speed": scenario("parry_speed").fill_null("normal")}

    def shares_spent(self) -> list[float]:
        # A full parry leaves no melee attack to take OB from, and takes none from a shot.
        return [1 - self.attack_after_half, 0] if self.timed else super().shares_spent()

    def added_db(self, scenario: Scenario) -> pl.Expr:
        """The weapon's own modifier counts in any parry."""
        if not self.timed:
            return super().added_db(scenario)
        moved = self.moved_ob(scenario, self.parrying_ob(scenario))
        declared, weapon = self.declared_share(scenario), weapon_bonus(scenario)
        timed = moved + declared * self._speed_bonus(scenario) + (declared * weapon if self.halves_weapon else weapon)
        if self.never_negative:
            timed = timed.clip(0)
        return pl.when(declared.is_null()).then(moved + weapon).otherwise(timed)

    def parrying_ob(self, scenario: Scenario) -> pl.Expr:
        if self.timed and not self.material_counts:
            return scenario("parry_ob") - scenario.number("parry_material")
        return super().parrying_ob(scenario)

    def _speed_bonus(self, scenario: Scenario) -> pl.Expr:
        return by_choice(scenario("parry_speed"), self.speed).fill_null(self.speed.normal)

    def how_it_adds_up(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        """A declared parry is easiest to follow as one sum that is then halved, if no limit or option has upset that."""
        share = value_of(self.declared_share(scenario)) if self.timed and value_of(self.meets(scenario)) else None
        if share in (0.5, 1):
            terms = [
                (value_of(self.parrying_ob(scenario)), "for the defender's OB"),
                (value_of(weapon_bonus(scenario)), "for the weapon"),
                (value_of(self._speed_bonus(scenario)), "for its speed"),
            ]
            whole = sum(value for value, _ in terms)
            if share * whole == value_of(self.added_db(scenario)):
                halved = f", and a half parry gives half of that: {figure(whole / 2)}" if share < 1 else ""
                yield f"A full parry is {sum_words(terms)} = {figure(whole)}{halved}."
                return
        yield from super().how_it_adds_up(scenario, value_of)

    def terms(self, scenario: Scenario, value_of: ValueOf, moved: tuple[float, str]) -> list[tuple[float, str]]:
        if not self.timed:
            return super().terms(scenario, value_of, moved)
        share, weapon = value_of(self.declared_share(scenario)), value_of(weapon_bonus(scenario))
        if share is None:
            return [moved, (weapon, "for the weapon")]
        return [
            moved,
            _share_of(weapon, share if self.halves_weapon else 1, "the weapon"),
            _share_of(value_of(self._speed_bonus(scenario)), share, "its speed"),
        ]

    def foiled(self, scenario: Scenario) -> pl.Expr:
        foiled = super().foiled(scenario)
        if self.timed and self.foiled_by.flank:
            foiled |= scenario.chose("position", "flank")
        if self.timed and self.foiled_by.surprise:
            foiled |= scenario.flag("surprised")
        return foiled

    def too_slow(self, scenario: Scenario) -> pl.Expr:
        """A declared parry meets only attacks that are no faster than itself."""
        if not self.timed:
            return super().too_slow(scenario)
        attack, parry = (speed.fill_null("normal") for speed in (attack_speed(scenario), scenario("parry_speed")))
        return (parry.to_physical() > attack.to_physical()) & scenario("parry").is_not_null()

    def foiled_words(self) -> str:
        return "it comes from the flank, the rear or by surprise" if self.timed else super().foiled_words()
