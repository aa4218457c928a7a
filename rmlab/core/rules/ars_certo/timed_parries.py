"""Make blocks and parries cost activity, and give them a speed (Ars Certo)."""

from collections.abc import Iterable, Iterator

import polars as pl

from rmlab.core.rules.amendments import amends
from rmlab.core.rules.columns import Choice, Number
from rmlab.core.rules.rmss.modifiers import SPEEDS, Speeds
from rmlab.core.rules.rmss.parry import Foils, Obstacle, Parry, weapon_bonus
from rmlab.core.rules.rule import Check, Rule, Switch, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, by_choice
from rmlab.core.rules.sums import Sum, term
from rmlab.core.settings import Section, about, number, percent
from rmlab.words import figure, signed

_NO_ATTACK = "under Ars Certo a full parry forbids all melee attacks that round"


def _share_of(bonus: pl.Expr, share: pl.Expr, source: str) -> Sum:
    """Make the term for what a parry has of a bonus."""

    def words(value_of: ValueOf) -> str:
        return f"for {source}" if value_of(share) == 1 else f"of the {signed(value_of(bonus))} for {source}"

    return term(share * bonus, words)


class ParryActivity(Section):
    """The share of a round that each way of guarding takes."""

    block: int = percent("The activity that a shield block takes.", label="Block takes %")
    half: int = percent("The activity that a half parry takes.", label="Half parry takes %")
    full: int = percent("The activity that a full parry takes.", label="Full parry takes %")


class TimedFoils(Foils):
    """The attacks that get past shields and parries, with the two that Ars Certo adds."""

    flank: bool = about("Whether an attack from the flank gets past Ars Certo's blocks and parries.")
    surprise: bool = about("Whether a surprise attack gets past Ars Certo's blocks and parries.")


class TimedParries(Rule):
    """The rule that a parry takes time, and is declared as half or full, and at a speed.

    In our reading a parry by points is a half parry of a size that the fighter chooses, or a full one with all his OB.
    """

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
    never_negative: bool = about("Whether a parry adds at least 0.")
    halves_weapon: bool = about("Whether a half parry halves the weapon's modifier too.", label="Halve weapon's bonus")
    attack_after_half: float = number("The share of OB left for the attack of a round with a half parry.", 0, 1)
    foiled_by: TimedFoils

    switch = Switch("timed", "Timed parries are Ars Certo’s.")
    columns = (
        Choice(
            "parry_speed",
            "Parry speed",
            "The speed of the defender's parry under Ars Certo, by points or declared; normal if not given.",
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
        """Whether a fighter may parry by points. RMSS has no other way, so only Ars Certo can forbid this one."""
        return self.by_points or not self.timed

    def activity_of(self, blocks: int, parries: Iterable[str]) -> int:
        """Add up the percentage of a round that some blocks, and "half" and "full" parries, take. In RMSS they take
        none.
        """
        if not self.timed:
            return 0
        return blocks * self.activity.block + sum(
            self.activity.half if each == "half" else self.activity.full for each in parries
        )

    def defaults(self, scenario: Scenario) -> Values:
        return {"parry_speed": scenario("parry_speed").fill_null("normal")}

    @amends(Parry.checks)
    def _checks(self, usual: Iterator[Check], scenario: Scenario) -> Iterator[Check]:
        """Refuse a parry by points that is forbidden, before RMSS says what else is wrong with it, and a melee attack
        by one who makes a full parry.
        """
        for points in ("parry_points", "own_parry_points"):
            if scenario.has(points) and not self.by_points:
                yield Check(
                    scenario(points) > 0,
                    (points,),
                    "these rules forbid parrying by points",
                    ("declare a half or full parry",),
                )
        yield from usual
        if scenario.has("own_parry"):
            yield Check(scenario.chose("own_parry", "full") & scenario.melee, ("own_parry", "weapon"), _NO_ATTACK)
        if scenario.has("own_parry_points"):
            kept = scenario("own_parry_points")
            yield Check(
                (kept > 0) & (kept >= scenario.own_ob) & scenario.melee,
                ("own_parry_points", "ob"),
                f"a parry with all of the OB is a full parry, and {_NO_ATTACK}",
            )

    @amends(Parry.shares_spent)
    def _shares_spent(self, usual: list[float], scenario: Scenario) -> list[float]:
        # A full parry leaves no melee attack to take OB from, and takes none from a shot.
        return [1 - self.attack_after_half, 0]

    @amends(Parry.parrying_ob)
    def _without_material(self, usual: pl.Expr, scenario: Scenario) -> pl.Expr:
        return usual if self.material_counts else usual - scenario.number("parry_material")

    @amends(Parry.added_db)
    def _added_db(self, usual: Sum, scenario: Scenario) -> Sum:
        """Count the weapon's own modifier and the speed's in any parry. A parry by points has the whole of each."""
        parry, bonus = scenario.settings.parry, weapon_bonus(scenario)
        share = parry.declared_share(scenario).fill_null(1)
        added = (
            parry.moved_ob(scenario)
            + (_share_of(bonus, share, "the weapon") if self.halves_weapon else term(bonus, "for the weapon"))
            + _share_of(self._speed_bonus(scenario), share, "its speed")
        )
        return added.at_least(0) if self.never_negative else added

    def _speed_bonus(self, scenario: Scenario) -> pl.Expr:
        return by_choice(scenario("parry_speed"), self.speed).fill_null(self.speed.normal)

    @amends(Parry.how_it_adds_up)
    def _as_a_full_parry(self, usual: str | None, scenario: Scenario, value_of: ValueOf) -> str | None:
        """Tell a declared parry as one sum that is then halved, which is easiest to follow.

        Where a limit or an option makes that come to another number than the parry has, it is told term by term.
        """
        parry = scenario.settings.parry
        full = (
            term(parry.parrying_ob(scenario), "for the defender's OB")
            + term(weapon_bonus(scenario), "for the weapon")
            + term(self._speed_bonus(scenario), "for its speed")
        )
        share, whole = value_of(parry.declared_share(scenario)), value_of(full.value)
        if share not in (0.5, 1) or share * whole != value_of(parry.added_db(scenario).value):
            return usual
        halved = f", and a half parry gives half of that: {figure(whole / 2)}" if share < 1 else ""
        return f"A full parry is {full.told(value_of, fewest=0)}{halved}."

    @amends(Parry.blind_side)
    def _flank_and_surprise(self, usual: Obstacle, scenario: Scenario) -> Obstacle:
        applies = usual.applies
        if self.foiled_by.flank:
            applies |= scenario.chose("position", "flank")
        if self.foiled_by.surprise:
            applies |= scenario.flag("surprised")
        return Obstacle(applies, "it comes from the flank, the rear or by surprise")

    @amends(Parry.beyond_a_parry)
    def _faster_attacks(self, usual: list[Obstacle], scenario: Scenario) -> list[Obstacle]:
        """Let a parry meet only attacks that are no faster than itself."""
        speeds = scenario.settings.modifiers.speed_of(scenario), scenario("parry_speed")
        attack, parry = (speed.fill_null("normal").to_physical() for speed in speeds)
        return [*usual, Obstacle(parry > attack, "it is faster than the parry")]
