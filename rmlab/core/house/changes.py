"""Turn a house rule's formulas into changes to the columns of the pipeline: in an attack, in each round, and at the start."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import polars as pl

from rmlab import limits
from rmlab.core.house.fields import EACH_ROUND, ROUND_WHEN, set_in_a_round, set_in_an_attack, start_field, target_of
from rmlab.core.house.formulas.formula import Formula
from rmlab.core.house.own_names import ACTIONS, PATIENT, read_in_a_round, read_unchanging, round_column
from rmlab.core.house.parsing import dice_of_a_blow, last_stage
from rmlab.core.house.stages import (
    ALL_STAGE_NAMES,
    BONUS_NAMES,
    OF_A_BLOW,
    SAME_DIE,
    TARGETS,
    Target,
    column_of,
    read_name,
)
from rmlab.core.rounding import halves_up
from rmlab.core.rules.scenario import Scenario, pick
from rmlab.core.rules.stages import (
    FATES,
    OPEN_ENDED,
    REACHED,
    Chance,
    Change,
    Die,
    Fault,
    Message,
    Stage,
    columns_in,
    with_no_parry_cut,
)
from rmlab.errors import CodeName, InputError, quote

if TYPE_CHECKING:
    from rmlab.core.house.rule import HouseRule

Faults = dict[Message, pl.Expr]

_A_TRAIT = Target(Stage.ROUND, "A trait", "A trait.", "trait", "0", limit=limits.FORMULA_NUMBER)
_EVERYWHERE = pl.lit(True)
# The column that says by which rule a fighter has first tended his patient in this round: its place from 1, or else 0.
TENDS = "he tends"
# What a rule's columns are called that have the two sides of its test of `roll`, for a replay to tell.
ROLL_TEST = "roll came to", "roll was against"


@dataclass(frozen=True)
class _Formulas:
    """A rule's formulas as expressions. A subclass says what the names of ours mean in them."""

    rule: HouseRule
    scenario: Scenario

    @cached_property
    def formulas(self) -> Mapping[str, Formula]:
        return self.rule.parsed(self.scenario.rules.listings)

    def read_ours(self, name: str) -> pl.Expr:
        raise NotImplementedError

    def read_number(self, name: str) -> pl.Expr:
        return pl.lit(self.rule.numbers[name].value)

    def read(self, field: str, name: str) -> pl.Expr:
        """Give the expression for a name in one formula. A rule's own number wins over a name of ours."""
        if name in self.formulas[field].dice:
            return pl.col(self.rule.own(f"{field} {name}"))
        return self.read_number(name) if name in self.rule.numbers else self.read_ours(name)

    def dice(self, fields: Iterable[str]) -> dict[str, int]:
        """Name a column for each die that some formulas roll, with its sides."""
        return {
            self.rule.own(f"{field} {name}"): sides
            for field in fields
            for name, sides in self.formulas[field].dice.items()
        }

    def value(self, field: str) -> pl.Expr:
        return self.formulas[field].value(partial(self.read, field))

    def rounded(self, field: str, target: Target) -> pl.Expr:
        return _rounded(self.value(field), target)

    def division(self, field: str, reached: pl.Expr) -> Faults:
        """Give the fault of dividing by zero, if the rule has this formula and it can."""
        divides = self.formulas[field].divides_by_zero(partial(self.read, field)) if field in self.formulas else None
        return {} if divides is None else {self.fault(field, "divides by zero"): reached & divides}

    def beyond_the_limit(self, field: str, target: Target, result: pl.Expr) -> Faults:
        """Give the fault of a result that is too large, which `_rounded` has made one more than the limit."""
        if target.limit is None:
            return {}
        return {self.fault(field, f"goes beyond {target.limit:,}, the limit"): result.abs() == target.limit + 1}

    def fault(self, field: str, what: str) -> Message:
        return CodeName(self.rule.own(field)), f", {quote(self.formulas[field].text)}, {what}"


class AttackChanges(_Formulas):
    """What a rule does to an attack."""

    def read(self, field: str, name: str) -> pl.Expr:
        die = self.dice_of_a_blow.get(("" if name == SAME_DIE else field, name))
        return pl.col(die.came_up) if die else super().read(field, name)

    def read_ours(self, name: str) -> pl.Expr:
        return read_name(name, self.scenario)

    def read_number(self, name: str) -> pl.Expr:
        """Read a number. For exact odds it is a column, so that the later stages are the same wherever its slider stands."""
        return super().read_number(name) if self.scenario.rolled else pl.col(self.rule.own(name))

    @cached_property
    def stages(self) -> dict[Stage, list[str]]:
        """The fields that it sets at each stage, in order. Exact odds never change a trait, so they leave those out."""
        found: dict[Stage, list[str]] = {}
        for field in set_in_an_attack(self.formulas):
            if field in TARGETS:
                found.setdefault(TARGETS[field].stage, []).append(field)
            elif self.scenario.rolled:
                found.setdefault(last_stage(self.formulas, self.rule.numbers), []).append(field)
        return found

    @cached_property
    def chance(self) -> Chance | None:
        if "chance" not in self.formulas or not self.stages:
            return None
        return Chance(self.rule.own("chance"), is_early=Stage.HOUSE_BONUSES in self.stages)

    @cached_property
    def dice_of_a_blow(self) -> dict[tuple[str, str], Chance]:
        """The dice that it rolls after the attack's first, by their field and their name there."""
        used = {"", "when", *(field for fields in self.stages.values() for field in fields)} if self.stages else ()
        return {
            (field, name): Chance(self.rule.own(f"dice.{field} {name} d{sides}"), sides=sides)
            for (field, name), sides in dice_of_a_blow(self.formulas, self.rule.numbers).items()
            if field in used
        }

    @cached_property
    def judged_at(self) -> Stage:
        """The stage at which `when` is judged, and its verdict kept.

        One that reads nothing of the roll is judged once for each scenario, so that scenarios which differ only in what
        it reads can share their odds. The total OB counts as part of the roll, since `compare` tries others in its place.
        Few rolled attacks come as far as a critical, so there a rule about that is judged only for those that do.
        """
        first = next(iter(self.stages))
        is_seldom_reached = self.scenario.rolled and first in (Stage.CRITICAL_ROLL, Stage.WOUND)
        of_the_roll = ALL_STAGE_NAMES - {*BONUS_NAMES, *self.rule.numbers} | {"total_ob"}
        when = self.formulas["when"]
        if first is Stage.HOUSE_BONUSES or is_seldom_reached or when.dice or when.names & of_the_roll:
            return first
        return Stage.READY

    def changes(self) -> Iterator[tuple[Stage, Change]]:
        """Yield the changes that set up the rule's numbers, its chance and its `when`, and then those of its formulas."""
        if not self.stages:
            return
        if self.rule.numbers and not self.scenario.rolled:
            values = {self.rule.own(name): pl.lit(each.value) for name, each in self.rule.numbers.items()}
            yield Stage.HOUSE_BONUSES, Change(values, only_prepares=True)
        if self.chance:
            yield self._chance_worked_out(self.chance)
        if dice := self.dice_of_a_blow.values():
            yield Stage.READY, Change({die.column: pl.lit(1 / die.sides) for die in dice}, only_prepares=True)
        if self._reads_the_roll_of_a_hit:
            net = self.scenario.settings.attack.net_bonus(self.scenario).value
            roll = pl.col("total") - pl.when("unmodified").then(0).otherwise(net)
            yield Stage.ATTACK, Change({"roll": roll}, only_prepares=True)
        if "when" in self.formulas:
            yield self._when_judged(self.judged_at)
            # Initiative comes before any blow, so it cannot use a verdict that waits for one.
            if Stage.INITIATIVE in self.stages and self.judged_at in OF_A_BLOW:
                yield self._when_judged(Stage.INITIATIVE)
        for stage, fields in self.stages.items():
            if to_traits := {self.rule.own(field): field for field in fields if field not in TARGETS}:
                yield (
                    stage,
                    Change(dict.fromkeys(to_traits, pl.lit(0, pl.Int64)), only_prepares=True, to_traits=to_traits),
                )
            yield from ((stage, change) for change in self._changes_at(stage, fields))

    @property
    def _reads_the_roll_of_a_hit(self) -> bool:
        """Whether it reads `roll` where the engine knows only the total, from which the roll is then worked back."""
        read = (name for field, formula in self.formulas.items() if "." not in field for name in formula.names)
        return "roll" in read and "roll" not in self.rule.numbers and Stage.OUTCOME not in self.stages

    def _when_judged(self, stage: Stage) -> tuple[Stage, Change]:
        faults = self.division("when", REACHED.get(stage, _EVERYWHERE))
        return stage, Change({self.rule.own("when"): self.value("when")}, faults, only_prepares=True)

    def _chance_worked_out(self, chance: Chance) -> tuple[Stage, Change]:
        """Work out the chance. One that is early is settled at once, since the first die depends on it."""
        value = self.value("chance").clip(0, 1)
        if not chance.is_early:
            return Stage.READY, Change({chance.column: value}, only_prepares=True)
        draw = pl.col(chance.draw) if self.scenario.has(chance.draw) else pl.lit(0)
        values = {chance.column: value, chance.came_up: (draw < value) | (value == 1)}
        return Stage.HOUSE_BONUSES, Change(values, only_prepares=True)

    def die(self) -> Die:
        """Make the first die from the formula for `die`."""
        formula, read = self.formulas["die"], partial(self.read, "die")

        def faces(cases: pl.DataFrame) -> pl.DataFrame:
            rows = cases.select(
                pl.int_range(pl.len()).alias("its row"), *(read(name).alias(name) for name in formula.names)
            )
            try:
                found = _die_chances(formula, tuple(rows.schema.items()), tuple(rows.rows()))
            except InputError as error:
                raise InputError(CodeName(self.rule.own("die")), ": ", error) from None
            if found["divides_by_zero"].any():
                raise Fault(*self.fault("die", "divides by zero"))
            return found

        reads = columns_in(*map(read, formula.names))
        words = f"{self.rule.title}: the first die is {formula.text.strip()}."
        return Die(self._applies(), reads, faces, words, source=(self.rule.name, self.rule.formulas))

    def _changes_at(self, stage: Stage, fields: list[str]) -> Iterator[Change]:
        """Yield the change that the formulas of one stage make together, and then the test of their limits."""
        fields = [field for field in fields if field != "die"]
        if not fields:
            return
        acts, faults = REACHED.get(stage, _EVERYWHERE) & self._applies(), Faults()
        if self.chance:
            faults |= self.division("chance", acts)
            acts &= pl.col(self.chance.came_up)
        values, beyond_limits = {}, Faults()
        for field in fields:
            column = column_of(field) if field in TARGETS else self.rule.own(field)
            # No rule brings a target into range. Out of range the modifier reads as 0, and stays null.
            sets = acts & pl.col(column).is_not_null() if field == "range_modifier" else acts
            values[column] = pl.when(sets).then(self._result(field)).otherwise(column)
            faults |= self.division(field, sets)
            result = pl.col(column) if field in TARGETS else pl.col(field) + pl.col(column)
            beyond_limits |= self.beyond_the_limit(field, TARGETS.get(field, _A_TRAIT), result)
        if stage is Stage.WOUND:
            values = with_no_parry_cut(values) | self._fates(values, acts)
        yield Change(values, faults, dice=self.dice(fields) if stage is Stage.INITIATIVE else {})
        if beyond_limits:
            yield Change({}, beyond_limits)

    def _result(self, field: str) -> pl.Expr:
        """Give a formula's result as its column is to have it. For a trait, that is how much the formula changes it."""
        if field in FATES:
            return self.value(field)
        if field not in TARGETS:
            return self.rounded(field, _A_TRAIT) - pl.col(field)
        value = self.rounded(field, TARGETS[field])
        return value.clip(upper_bound=self.scenario.highest_critical_roll) if field == "critical_roll" else value

    def _fates(self, values: Mapping[str, pl.Expr], acts: pl.Expr) -> dict[str, pl.Expr]:
        """Make a death an out, unless the rule has made `out` false; then it is no death either."""
        if values.keys().isdisjoint(FATES):
            return {}
        out, death = (values.get(name, pl.col(name)) for name in FATES)
        if "out" in values:
            # A formula such as `out or stun >= 3` has not made false what it only hands on.
            hands_on = "out" in self.formulas["out"].names
            death &= out | ~(pl.col("out") if hands_on else acts)
        return {"out": out | death, "death": death}

    def _applies(self) -> pl.Expr:
        return pl.col(self.rule.own("when")) if "when" in self.formulas else _EVERYWHERE


class _InARound(_Formulas):
    """A rule's formulas for each round."""

    def read_ours(self, name: str) -> pl.Expr:
        return pl.col(self.rule.own("roll")) if name == "roll" else read_in_a_round(name, self.scenario)

    def sides_of_the_roll(self, fields: Iterable[str]) -> list[pl.Expr]:
        """Give what `roll` comes to and what that is compared with, if these formulas have just one such test."""
        tests = [(field, sides) for field in fields for sides in self.formulas[field].tests_of("roll")]
        return [side.value(partial(self.read, field)) for field, sides in tests for side in sides if len(tests) == 1]


def round_changes(rule: HouseRule, scenario: Scenario) -> Iterator[Change]:
    """Yield the change that a rule makes to a fighter at the start of a round, and then the test of its limits.

    A stunned fighter does not flee. A rule that tends does nothing to him, nor to one who is being tended. One who tends
    is busy, whatever else is set.
    """
    fields = set_in_a_round(rule.formulas)
    if not (fields and scenario.rolled):
        return
    own, acts, traits = _InARound(rule, scenario), REACHED[Stage.ROUND], scenario.rules.listings.traits
    columns = {field: round_column(field.removeprefix(EACH_ROUND), traits) for field in fields}
    if tends := any(column.startswith(PATIENT) for column in columns.values()):
        acts &= (pl.col("stun") == 0) & ~pl.col("tended")
    faults, dice = own.division(ROUND_WHEN, acts), own.dice(fields)
    if ROUND_WHEN in rule.formulas:
        acts &= own.value(ROUND_WHEN)
        dice |= own.dice([ROUND_WHEN])
    # Each formula asks whether the rule acts, so that is worked out once.
    judged = Change({rule.own(ROUND_WHEN): acts}, faults, only_prepares=True)
    yield judged
    acts = pl.col(rule.own(ROUND_WHEN))
    values, faults, beyond_limits = {}, Faults(), Faults()
    ignored = scenario.settings.creature_codes.ignored(scenario)
    for field, column in columns.items():
        target = target_of(field, traits) or _A_TRAIT
        sets, result = acts & ~ignored[column] if column in ignored else acts, own.rounded(field, target)
        faults |= own.division(field, sets)
        if column == "action":
            sets &= (pl.col(TENDS) == 0) & ((result != "flee") | (pl.col("stun") == 0))
        values[column] = pl.when(sets).then(result).otherwise(column)
        beyond_limits |= own.beyond_the_limit(field, target, pl.col(column))
    if tends:
        busy = pl.when(acts).then(pl.lit("busy", pl.Enum(ACTIONS))).otherwise("action")
        place = scenario.settings.house.rules.index(rule) + 1
        values |= {"action": busy, TENDS: pl.when(acts & (pl.col(TENDS) == 0)).then(place).otherwise(TENDS)}
    change = Change(values, faults, dice=dice)
    if rule.own("roll") in change.reads | judged.reads:
        change = replace(change, dice=dice | {rule.own("roll"): OPEN_ENDED})
        sides = zip(map(rule.own, ROLL_TEST), own.sides_of_the_roll(fields), strict=False)
        yield Change({name: pl.when(acts).then(side) for name, side in sides}, only_prepares=True)
    yield change
    yield Change({}, beyond_limits)


@dataclass(frozen=True)
class _AtTheStart(_Formulas):
    """The starts of a rule's traits, for the fighter on one side of an attack."""

    side: str

    def read_ours(self, name: str) -> pl.Expr:
        return read_unchanging(name, self.side, self.scenario)


def start_change(column: str, scenario: Scenario) -> tuple[HouseRule, Change]:
    """Make the change that gives a trait's column its start, wherever it is not given. Return it with the trait's rule."""
    side, _, trait = column.partition("_")
    rule, field, given = scenario.settings.house.traits[trait], start_field(trait), scenario(column)
    own = _AtTheStart(rule, scenario, side)
    value = pl.coalesce(given, own.rounded(field, _A_TRAIT))
    faults = own.division(field, given.is_null()) | own.beyond_the_limit(field, _A_TRAIT, value)
    return rule, Change({column: value}, faults, only_prepares=True)


@lru_cache(maxsize=32)
def _die_chances(
    formula: Formula, schema: tuple[tuple[str, pl.DataType], ...], rows: tuple[tuple[object, ...], ...]
) -> pl.DataFrame:
    """Work out the chance of each face in each row.

    It is cached, since a fight asks for the same die at every blow, and a slider at every move.
    """
    found = formula.chances(pl.DataFrame(rows, dict(schema), orient="row"), pl.col)
    return found.with_columns(face=_rounded(pl.col("value"), TARGETS["die"]))


def _rounded(value: pl.Expr, target: Target) -> pl.Expr:
    """Round a result, and keep it within the target's bounds. Where it has none, one past the limit comes as one more
    than that. A choice comes as its place among the target's.
    """
    if target.choices:
        return pick(value.cast(pl.Int64), target.choices, pl.Enum(target.choices))
    if target.is_share:
        return halves_up(value.clip(target.low, target.high) * 100) / 100
    past_the_limit = (target.limit or 0) + 1
    low = -past_the_limit if target.low is None else target.low
    return halves_up(value.clip(low, past_the_limit if target.high is None else target.high))
