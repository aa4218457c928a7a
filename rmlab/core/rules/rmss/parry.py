"""Let a fighter parry (RMSS): he moves some of his OB to his DB, as far as his weapon lets him."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from rmlab.core.rules.amendments import amendable
from rmlab.core.rules.columns import Choice, Number, WeaponName
from rmlab.core.rules.rmss.defense import blocks
from rmlab.core.rules.rule import Check, Rule, ValueOf, Values
from rmlab.core.rules.scenario import Scenario, of_weapon, pick
from rmlab.core.rules.sums import Sum, term
from rmlab.core.settings import Section, about, number
from rmlab.core.tables.weapon_settings import SPELL_KINDS
from rmlab.errors import CodeName
from rmlab.words import figure, sum_words

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules


_SHARES = ("half", "full")
_AT_MOST_ALL = "a parry can use at most all of the OB"


class Foils(Section):
    """The attacks that get past shields and parries."""

    rear: bool = about("Whether an attack from the rear gets past shields and parries, in RMSS too.")


class Obstacle(NamedTuple):
    """Something that keeps a parry or a shield from meeting an attack: where it `applies`, and `why` in a trace."""

    applies: pl.Expr
    why: str


def _tries_to_parry(scenario: Scenario) -> pl.Expr:
    return scenario("parry").is_not_null() | (scenario.number("parry_points") > 0)


def weapon_bonus(scenario: Scenario) -> pl.Expr:
    """Look up the parrying weapon's own modifier. Claws, fists and bows have none."""
    usual = scenario.settings.new_weapon.parry_bonus
    if not scenario.has("parry_weapon"):
        return scenario("parry_bonus").fill_null(usual)
    own = scenario.weapon_fact(
        lambda each: each.parry_bonus if each.kind == "melee" else 0, pl.Float64, of="parry_weapon"
    )
    return pl.coalesce(scenario("parry_bonus"), own, usual)


class Parry(Rule):
    """The rule of parrying: what it costs the attacker who parries, what it gives the defender, and what gets past it."""

    half: float = number("The share of OB in a half parry.", 0, 1, label="Share in a half parry")
    limited: float = number(
        "The most of his OB that a stunned defender, or one with a clumsy weapon, can parry with.", 0, 1
    )
    foiled_by: Foils

    columns = (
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

    @amendable
    def checks(self, scenario: Scenario) -> Iterator[Check]:
        """Refuse a parry that is given in two ways, has no OB to be a share of, takes more than all of it, or is with a
        spell.
        """
        for declared, points in (("parry", "parry_points"), ("own_parry", "own_parry_points")):
            if scenario.has(declared) and scenario.has(points):
                both = scenario(declared).is_not_null() & (scenario(points) > 0)
                yield Check(
                    both, (declared, points), "a fighter parries either by points or by a half or full parry, not both"
                )
        if scenario.has("parry"):
            lacking = scenario("parry").is_not_null() & scenario("parry_ob").is_null()
            yield Check(
                lacking,
                ("parry",),
                "a half or full parry is a share of the defender's OB",
                ("give ", CodeName("parry_ob")),
            )
        if scenario.has("parry_points") and scenario.has("parry_ob"):
            too_many = scenario("parry_points") > scenario("parry_ob").clip(0)
            yield Check(too_many, ("parry_points", "parry_ob"), _AT_MOST_ALL)
        if scenario.has("own_parry_points"):
            too_many = scenario("own_parry_points") > scenario.own_ob.clip(0) + 0.5
            yield Check(too_many, ("own_parry_points", "ob"), _AT_MOST_ALL)
        if scenario.has("parry_weapon") and scenario.has("parry", "parry_points"):
            spell = scenario.weapon_fact(lambda each: each.kind in SPELL_KINDS, of="parry_weapon")
            yield Check(spell & _tries_to_parry(scenario), ("parry_weapon",), "nobody can parry with a spell")

    def defaults(self, scenario: Scenario) -> Values:
        return {"parry_bonus": weapon_bonus(scenario)}

    def offense(self, scenario: Scenario) -> Values:
        """Take off the OB that the attacker keeps to parry.

        He parries the foe that he attacks, and gives up no more OB than his weapon can parry with against that foe's.
        """
        if not scenario.has("own_parry", "own_parry_points"):
            return {}
        ob = scenario.own_ob.clip(0)
        declared = (pick(scenario("own_parry"), self.shares_spent(scenario)) * ob).fill_null(0)
        spent = declared + scenario.number("own_parry_points")
        if scenario.has("parry_weapon"):
            limit = self.weapon_limit(pl.col("weapon"), scenario("parry_weapon"), scenario.rules)
            spent = pl.when(scenario.melee & (limit < 1)).then(pl.min_horizontal(spent, limit * ob)).otherwise(spent)
        return {"parrying": -spent}

    @amendable
    def shares_spent(self, scenario: Scenario) -> list[float]:
        """Give the share of his OB that a half and a full parry take from a fighter's own attack."""
        return [self.half, 1]

    def defense(self, scenario: Scenario) -> Values:
        if not scenario.has("parry", "parry_points"):
            return {}
        return {"parry": pl.when(self.meets(scenario)).then(self.added_db(scenario).value)}

    @amendable
    def added_db(self, scenario: Scenario) -> Sum:
        """Add up what the parry gives. The weapon's own modifier counts only in a 100% parry."""
        is_all = pl.coalesce(
            self.declared_share(scenario) == 1, scenario("parry_points") >= self.parrying_ob(scenario), False
        )
        weapon = pl.when(is_all & (self._limit(scenario) == 1)).then(weapon_bonus(scenario)).otherwise(0)
        return self.moved_ob(scenario, least=0) + term(weapon, "for the weapon")

    @amendable
    def parrying_ob(self, scenario: Scenario) -> pl.Expr:
        """Give the OB of which the defender's parry is a share."""
        return scenario("parry_ob")

    def declared_share(self, scenario: Scenario) -> pl.Expr:
        """Give the share of his OB that the defender has declared, which is null for a parry by points."""
        return pick(scenario("parry"), [self.half, 1])

    def moved_ob(self, scenario: Scenario, *, least: float | None = None) -> Sum:
        """Give the part of the defender's OB that goes to his DB. It is negative if his OB is, unless it has a `least`."""
        ob, declared, limit = self.parrying_ob(scenario), self.declared_share(scenario), self._limit(scenario)
        points = pl.min_horizontal(scenario("parry_points"), ob.clip(0) * limit)
        moved = pl.when(declared.is_null()).then(points).otherwise(ob * pl.min_horizontal(declared, limit))

        def words(value_of: ValueOf) -> str:
            whole = value_of(ob)
            return "points of OB" if whole is None else f"of the defender's {figure(whole)} OB"

        return term(moved.clip(least), words)

    def _limit(self, scenario: Scenario) -> pl.Expr:
        """Give the most of his OB that the defender can parry with, as a share."""
        by_weapon = self.weapon_limit(scenario("parry_weapon"), pl.col("weapon"), scenario.rules)
        return pl.when(scenario.chose("target_state", "stunned")).then(self.limited).otherwise(by_weapon)

    def weapon_limit(self, own_weapon: pl.Expr, foe_weapon: pl.Expr, rules: "Rules") -> pl.Expr:
        """Give the share of his OB that a fighter can parry with against this foe. It is 1 if either weapon is not
        given.

        A two-handed weapon is limited against a one-handed one, and a pole arm against any other weapon. In our reading
        claws and fists are no weapons here.
        """

        def is_held(weapon: pl.Expr, *grips: str) -> pl.Expr:
            return of_weapon(weapon, lambda each: each.kind == "melee" and each.grip in grips, pl.Boolean, rules)

        two_hander = is_held(own_weapon, "two hands") & is_held(foe_weapon, "one hand")
        pole_arm = is_held(own_weapon, "pole arm") & is_held(foe_weapon, "one hand", "two hands")
        return pl.when(two_hander | pole_arm).then(self.limited).otherwise(1.0)

    def meets(self, scenario: Scenario) -> pl.Expr:
        """Tell whether the defender parries this attack."""
        beyond = pl.any_horizontal(each.applies for each in self.beyond_a_parry(scenario))
        return _tries_to_parry(scenario) & ~beyond & ~self.foiled(scenario)

    def foiled(self, scenario: Scenario) -> pl.Expr:
        """Tell whether shields and parries are useless, as the attack comes from where the defender cannot meet it."""
        return pl.any_horizontal(each.applies for each in self._foils(scenario))

    def _foils(self, scenario: Scenario) -> list[Obstacle]:
        return [Obstacle(~scenario.flag("aware", True), "the defender is unaware of it"), self.blind_side(scenario)]

    @amendable
    def blind_side(self, scenario: Scenario) -> Obstacle:
        """Say from where an attack gets past both shields and parries."""
        from_the_rear = scenario.chose("position", "rear") if self.foiled_by.rear else pl.lit(False)
        return Obstacle(from_the_rear, "it comes from the rear")

    @amendable
    def beyond_a_parry(self, scenario: Scenario) -> list[Obstacle]:
        """List what a parry cannot meet, though a shield can."""
        return [Obstacle(~scenario.melee, "it is not a melee attack")]

    def remarks(self, scenario: Scenario, value_of: ValueOf) -> Iterator[str]:
        """Say why a shield or a parry cannot meet the attack, or else how the parry adds up."""

        def first_reason(obstacles: list[Obstacle]) -> str | None:
            return next((each.why for each in obstacles if value_of(each.applies)), None)

        if value_of(scenario("shield")) and not value_of(blocks(scenario)):
            yield f"The shield cannot meet this attack: {first_reason(self._foils(scenario)) or 'it is a ball'}."
        if not value_of(_tries_to_parry(scenario)):
            return
        if why := first_reason([*self.beyond_a_parry(scenario), *self._foils(scenario)]):
            yield f"The parry cannot meet this attack: {why}."
        elif told := self.how_it_adds_up(scenario, value_of):
            yield told

    @amendable
    def how_it_adds_up(self, scenario: Scenario, value_of: ValueOf) -> str | None:
        """Tell the sum of a parry that meets the attack, unless it is just the points that were given."""
        parry = self.added_db(scenario)
        added, terms = value_of(parry.value), parry.terms(value_of)
        if added == value_of(scenario("parry_points")):
            return None
        said = f"The parry is {parry.told(value_of) or sum_words(terms)}"
        return f"{said}, which counts as 0." if sum(value for value, _ in terms) < 0 and not added else f"{said}."
