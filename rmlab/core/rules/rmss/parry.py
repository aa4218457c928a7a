"""Parrying (RMSS): a fighter moves some of his OB to his DB, as far as his weapon lets him."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from rmlab.core.rules.columns import Choice, Column, Number, WeaponName
from rmlab.core.rules.rule import Check, Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, of_weapon, pick
from rmlab.core.settings import Section, about, number
from rmlab.core.tables.weapon_settings import SPELL_KINDS
from rmlab.words import figure, sum_words

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


_SHARES = ("half", "full")
_AT_MOST_ALL = "a parry can use at most all of the OB"


class Foils(Section):
    rear: bool = about("Whether an attack from the rear gets past shields and parries, in RMSS too.")


def _tries_to_parry(scenario: Scenario) -> pl.Expr:
    return scenario("parry").is_not_null() | (scenario.number("parry_points") > 0)


def weapon_bonus(scenario: Scenario) -> pl.Expr:
    """The parrying weapon's own modifier. Claws, fists and bows have none."""
    usual = scenario.settings.new_weapon.parry_bonus
    if not scenario.has("parry_weapon"):
        return scenario("parry_bonus").fill_null(usual)
    own = of_weapon(
        pl.col("parry_weapon"), lambda each: each.parry_bonus if each.kind == "melee" else 0, pl.Float64, scenario.rules
    )
    return pl.coalesce(scenario("parry_bonus"), own, usual)


class Parry(Rule):
    half: float = number("The share of OB in a half parry.", 0, 1, label="Share in a half parry")
    limited: float = number(
        "The most of his OB that a stunned defender, or one with a clumsy weapon, can parry with.", 0, 1
    )
    foiled_by: Foils

    columns: ClassVar[tuple[Column, ...]] = (
        Choice(
            "own_parry",
            "Attacker parries",
            "A parry that the attacker also makes this round, which lowers his OB.",
            _SHARES,
        ),
        Number(
            "own_parry_points", "OB kept to parry", "The points of his OB that the attacker moves to his own DB.", 0
        ),
        Number(
            "parry_points",
            "Parry points",
            "The OB that the defender moves to his DB. Any limit on it is a share of `parry_ob`, so give that too.",
            0,
            travel=(0, 75, 1),
        ),
        Choice("parry", "Parry", "A declared parry, in place of `parry_points`. It needs `parry_ob`.", _SHARES),
        Number(
            "parry_ob",
            "Defender's OB",
            "The defender's OB. A parry of as many points is a 100% parry.",
            travel=(0, 150, 1),
            usual=75,
        ),
        WeaponName(
            "parry_weapon",
            "Parries with",
            "The defender's weapon. It gives its modifier, may limit his parry or the attacker's, and may allow no shield.",
        ),
        Number(
            "parry_bonus",
            "Weapon's parry",
            "The parrying weapon's modifier; 5 if neither it nor the weapon is given.",
            travel=(0, 25, 1),
            usual=5,
        ),
    )

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        for declared, points in (("parry", "parry_points"), ("own_parry", "own_parry_points")):
            if scenario.has(declared) and scenario.has(points):
                both = scenario(declared).is_not_null() & (scenario(points) > 0)
                yield Check(
                    both, (declared, points), "a fighter parries either by points or by a half or full parry, not both"
                )
        if scenario.has("parry"):
            lacking = scenario("parry").is_not_null() & scenario("parry_ob").is_null()
            yield Check(lacking, ("parry",), "a half or full parry is a share of the defender's OB", "give parry_ob")
        if scenario.has("parry_points") and scenario.has("parry_ob"):
            too_many = scenario("parry_points") > scenario("parry_ob").clip(0)
            yield Check(too_many, ("parry_points", "parry_ob"), _AT_MOST_ALL)
        if scenario.has("own_parry_points"):
            too_many = scenario("own_parry_points") > scenario.own_ob.clip(0) + 0.5
            yield Check(too_many, ("own_parry_points", "ob"), _AT_MOST_ALL)
        if scenario.has("parry_weapon") and scenario.has("parry", "parry_points"):
            spell = of_weapon(
                scenario("parry_weapon"), lambda each: each.kind in SPELL_KINDS, pl.Boolean, scenario.rules
            )
            yield Check(spell & _tries_to_parry(scenario), ("parry_weapon",), "nobody can parry with a spell")

    def defaults(self, scenario: Scenario) -> Values:
        return {"parry_bonus": weapon_bonus(scenario)}

    def offense(self, scenario: Scenario) -> Values:
        """He parries the foe that he attacks, and gives up no more OB than his weapon can parry with against that foe's."""
        if not scenario.has("own_parry", "own_parry_points"):
            return {}
        ob = scenario.own_ob.clip(0)
        declared = (pick(scenario("own_parry"), self.shares_spent()) * ob).fill_null(0)
        spent = declared + scenario.number("own_parry_points")
        if scenario.has("parry_weapon"):
            limit = self.weapon_limit(pl.col("weapon"), scenario("parry_weapon"), scenario.rules)
            spent = pl.when(scenario.melee & (limit < 1)).then(pl.min_horizontal(spent, limit * ob)).otherwise(spent)
        return {"parrying": -spent}

    def shares_spent(self) -> list[float]:
        """The share of his OB that a half and a full parry take from a fighter's own attack."""
        return [self.half, 1]

    def defense(self, scenario: Scenario) -> Values:
        if not scenario.has("parry", "parry_points"):
            return {}
        return {"parry": pl.when(self.meets(scenario)).then(self.added_db(scenario))}

    def added_db(self, scenario: Scenario) -> pl.Expr:
        """The weapon's own modifier counts only in a 100% parry."""
        ob, declared = self.parrying_ob(scenario), self.declared_share(scenario)
        moved = self.moved_ob(scenario, ob).clip(0)
        all_out = pl.coalesce(declared == 1, scenario("parry_points") >= ob, False) & (self._limit(scenario) == 1)
        return moved + pl.when(all_out).then(weapon_bonus(scenario)).otherwise(0)

    def parrying_ob(self, scenario: Scenario) -> pl.Expr:
        return scenario("parry_ob")

    def how_it_adds_up(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        """A trace says this with the rest of the defense, unless the parry is just the points that were given."""
        if not value_of(self.meets(scenario)):
            return
        added, ob = value_of(self.added_db(scenario)), self.parrying_ob(scenario)
        if added == value_of(scenario("parry_points")):
            return
        moved, whole = value_of(self.moved_ob(scenario, ob)), value_of(ob)
        of_the_ob = "points of OB" if whole is None else f"of the defender's {figure(whole)} OB"
        terms = self.terms(scenario, value_of, (moved, of_the_ob))
        in_all = sum(value for value, _ in terms)
        said = f"The parry is {sum_words(terms)}"
        if sum(1 for value, _ in terms if value) > 1:
            said += f" = {figure(in_all)}"
        yield f"{said}, which counts as 0." if in_all < 0 and not added else f"{said}."

    def terms(self, scenario: Scenario, value_of: ValueOf, moved: tuple[float, str]) -> list[tuple[float, str]]:
        """The OB that is `moved`, and what `added_db` adds to it, each with its words."""
        points, words = max(moved[0], 0), moved[1]
        return [(points, words), (value_of(self.added_db(scenario)) - points, "for the weapon")]

    def declared_share(self, scenario: Scenario) -> pl.Expr:
        """It is null for a parry by points."""
        return pick(scenario("parry"), [self.half, 1])

    def moved_ob(self, scenario: Scenario, ob: pl.Expr) -> pl.Expr:
        """The part of the defender's OB that goes to his DB."""
        declared, limit = self.declared_share(scenario), self._limit(scenario)
        points = pl.min_horizontal(scenario("parry_points"), ob.clip(0) * limit)
        return pl.when(declared.is_null()).then(points).otherwise(ob * pl.min_horizontal(declared, limit))

    def _limit(self, scenario: Scenario) -> pl.Expr:
        by_weapon = self.weapon_limit(scenario("parry_weapon"), pl.col("weapon"), scenario.rules)
        return pl.when(scenario.chose("target_state", "stunned")).then(self.limited).otherwise(by_weapon)

    def weapon_limit(self, own_weapon: pl.Expr, foe_weapon: pl.Expr, rules: "Rules") -> pl.Expr:
        """The share of his OB that a fighter can parry with against this foe. It is 1 if either weapon is not given.

        A two-handed weapon is limited against a one-handed one, and a pole arm against any other weapon. In our reading
        claws and fists are no weapons here.
        """

        def is_held(weapon: pl.Expr, *grips: str) -> pl.Expr:
            return of_weapon(weapon, lambda each: each.kind == "melee" and each.grip in grips, pl.Boolean, rules)

        two_hander = is_held(own_weapon, "two hands") & is_held(foe_weapon, "one hand")
        pole_arm = is_held(own_weapon, "pole arm") & is_held(foe_weapon, "one hand", "two hands")
        return pl.when(two_hander | pole_arm).then(self.limited).otherwise(1.0)

    def meets(self, scenario: Scenario) -> pl.Expr:
        """Whether the defender parries this attack."""
        return _tries_to_parry(scenario) & scenario.melee & ~self.foiled(scenario) & ~self.too_slow(scenario)

    def foiled(self, scenario: Scenario) -> pl.Expr:
        """Whether shields and parries are useless, as the attack comes from where the defender cannot meet it."""
        unaware = ~scenario.flag("aware", True)
        return unaware | scenario.chose("position", "rear") if self.foiled_by.rear else unaware

    def too_slow(self, scenario: Scenario) -> pl.Expr:
        return pl.lit(False)

    def why_foiled(self, scenario: Scenario, value_of: ValueOf) -> str | None:
        if value_of(scenario("aware")) is False:
            return "the defender is unaware of it"
        return self.foiled_words() if value_of(self.foiled(scenario)) else None

    def foiled_words(self) -> str:
        return "it comes from the rear"

    def why_it_fails(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        """A trace says this with the rest of the defense."""
        if not value_of(_tries_to_parry(scenario) & ~self.meets(scenario)):
            return
        if not value_of(scenario.melee):
            yield "The parry cannot meet this attack: it is not a melee attack."
        elif value_of(self.too_slow(scenario)):
            yield "The parry cannot meet this attack: it is faster than the parry."
        else:
            yield f"The parry cannot meet this attack: {self.why_foiled(scenario, value_of)}."
