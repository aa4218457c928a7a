"""Run a user's own rule, which is written as formulas, on the pipeline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import polars as pl

from rmlab.core.house.formulas.formula import Formula
from rmlab.core.house.number import HouseNumber
from rmlab.core.house.parsing import parse_rule
from rmlab.core.house.stages import ALL_STAGE_NAMES, BONUS_NAMES, TARGETS, Listings, Target, column_of, read_name
from rmlab.core.rounding import HAIR, halves_up
from rmlab.core.rules.rule import Row, Rule
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import EFFECT_STAGES, REACHED, Chance, Change, Die, Fault, Message, Stage, columns_in
from rmlab.core.settings import FrozenDict, Named
from rmlab.core.tables.cells import LETTERS, SEVERITIES, a_critical, spell_out
from rmlab.errors import CodeName, InputError, quote
from rmlab.words import capitalized, count, with_minus


class HouseRule(Rule):
    """A rule that a user has written. `formulas` has the text of each thing that it sets, and of its `when` and
    `chance`.
    """

    name: str
    about: str = ""
    enabled: bool = True
    formulas: Named[str] = FrozenDict()
    numbers: Named[HouseNumber] = FrozenDict()

    @property
    def is_on(self) -> bool:
        return self.enabled

    @property
    def title(self) -> str:
        return capitalized(self.name.replace("_", " "))

    def parsed(self, listings: Listings) -> Mapping[str, Formula]:
        return parse_rule(self.name, self.formulas, tuple(self.numbers), listings)

    def check_formulas(self, listings: Listings) -> None:
        """Refuse a formula that has a mistake, and a fixed chance that is none."""
        chance = self.parsed(listings).get("chance")
        if chance is None or not chance.names <= self.numbers.keys():
            return
        value = pl.select(chance.value(lambda name: pl.lit(self.numbers[name].value))).item()
        if not -HAIR <= value <= 1 + HAIR:
            raise InputError(
                CodeName(f"house.{self.name}.chance"),
                f" comes to {value:g}; it must be from 0 to 1, so 25% is 0.25",
                value=value,
            )

    def changes(self, scenario: Scenario) -> Iterator[tuple[Stage, Change]]:
        return _Expressions(self, scenario).changes()

    def first_die(self, scenario: Scenario) -> Die | None:
        return _Expressions(self, scenario).die() if "die" in self.formulas else None

    def chance_to_act(self) -> Chance | None:
        if "chance" not in self.formulas:
            return None
        return Chance(f"house.{self.name}.chance", f"house.{self.name}.chance came up")

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        # Lowering a stun can take rounds with no parry along.
        may_change = {*self.formulas, "no_parry"} if "stun" in self.formulas else set(self.formulas)
        for name, target in TARGETS.items():
            if target.stage is stage and name in may_change and name != "die":
                old, new = before[column_of(name)], after[column_of(name)]
                if old != new:
                    yield f"{self.title}: {_in_words(target, old, new, before)}."


def _in_words(target: Target, old: int, new: int, row: Row) -> str:
    """Say what a formula has changed, for a trace."""
    if target.stage is Stage.ATTACK:
        return f"{count(old, 'hit')} {'becomes' if old == 1 else 'become'} {new}"
    if "critical" not in row:
        return f"{target.words} goes from {with_minus(old)} to {with_minus(new)}"
    kind = LETTERS[row["critical"]]
    critical = spell_out(SEVERITIES[row["severity"] - 1] + kind)
    if target.stage is not Stage.CRITICAL:
        return f"it takes the {critical}'s {target.words} from {old} to {new}"
    return f"the {critical} becomes {a_critical(SEVERITIES[new - 1] + kind)}" if new else f"the {critical} is dropped"


@dataclass(frozen=True)
class _Expressions:
    """A rule's formulas as changes to the columns of the pipeline.

    Its numbers are columns too, so that the stages after the bonuses are the same wherever its sliders stand.
    """

    rule: HouseRule
    scenario: Scenario

    @cached_property
    def formulas(self) -> Mapping[str, Formula]:
        return self.rule.parsed(self.scenario.rules.listings)

    @cached_property
    def stages(self) -> list[Stage]:
        return list(dict.fromkeys(target.stage for name, target in TARGETS.items() if name in self.formulas))

    @cached_property
    def judged_at(self) -> Stage | None:
        """The stage at which `when` is judged and its verdict kept; None where each stage can as well judge it itself.

        One that reads nothing of the roll is judged once for each scenario, so that scenarios which differ only in what
        it reads can share their odds. The total OB counts as part of the roll, since `compare` tries others in its place.
        """
        if "when" not in self.formulas:
            return None
        first = self.stages[0]
        of_the_roll = ALL_STAGE_NAMES - set(BONUS_NAMES) | {"total_ob"}
        if first is not Stage.HOUSE_BONUSES and self.formulas["when"].names.isdisjoint(of_the_roll):
            return Stage.READY
        return None if first in EFFECT_STAGES else first

    def read(self, name: str) -> pl.Expr:
        return pl.col(self._own(name)) if name in self.rule.numbers else read_name(name, self.scenario)

    def changes(self) -> Iterator[tuple[Stage, Change]]:
        """Yield the changes that set up the rule's numbers, its chance and its `when`, and then those of its formulas."""
        if numbers := self.rule.numbers:
            values = {self._own(name): pl.lit(each.value) for name, each in numbers.items()}
            yield Stage.HOUSE_BONUSES, Change(values, only_prepares=True)
        if chance := self.rule.chance_to_act():
            values = {chance.column: self.formulas["chance"].value(self.read).clip(0, 1)}
            yield Stage.READY, Change(values, only_prepares=True)
        if self.judged_at is not None:
            faults = self._division("when", REACHED.get(self.judged_at, pl.lit(True)))
            yield self.judged_at, Change({self._own("when"): self._verdict()}, faults, only_prepares=True)
        for stage in self.stages:
            if stage is not Stage.READY:
                yield from ((stage, change) for change in self._changes_at(stage))

    def die(self) -> Die:
        """Make the first die from the formula for `die`."""
        formula = self.formulas["die"]

        def faces(cases: pl.DataFrame) -> pl.DataFrame:
            rows = cases.select(
                pl.int_range(pl.len()).alias("its row"), *(self.read(name).alias(name) for name in formula.names)
            )
            try:
                found = _die_chances(formula, tuple(rows.schema.items()), tuple(rows.rows()))
            except InputError as error:
                raise InputError(CodeName(self._own("die")), ": ", error) from None
            if found["divides_by_zero"].any():
                raise Fault(*self._fault("die", "divides by zero"))
            return found

        reads = columns_in(*map(self.read, formula.names))
        words = f"{self.rule.title}: the first die is {formula.text.strip()}."
        return Die(self._applies(), reads, faces, words, source=(self.rule.name, self.rule.formulas))

    def _changes_at(self, stage: Stage) -> Iterator[Change]:
        """Yield the change that the formulas of one stage make together, and then the test of their limits."""
        reached = REACHED.get(stage, pl.lit(True))
        faults = self._division("when", reached) if self.judged_at is None else {}
        acts = reached & self._applies()
        if chance := self.rule.chance_to_act():
            faults |= self._division("chance", acts)
            acts &= pl.col(chance.came_up)
        values, beyond_limits = {}, {}
        for name, target in TARGETS.items():
            if name not in self.formulas or target.stage is not stage:
                continue
            column, formula = column_of(name), self.formulas[name]
            # No rule brings a target into range. Out of range the modifier reads as 0, and stays null.
            sets = acts & pl.col(column).is_not_null() if name == "range_modifier" else acts
            value = _rounded(formula.value(self.read), target)
            if stage is Stage.CRITICAL_ROLL:
                value = value.clip(upper_bound=self.scenario.highest_critical_roll)
            values[column] = pl.when(sets).then(value).otherwise(column)
            faults |= self._division(name, sets)
            if target.limit:
                beyond_limits[self._fault(name, f"goes beyond {target.limit:,}, the limit")] = (
                    pl.col(column).abs() == target.limit + 1
                )
        yield Change(values, faults)
        if beyond_limits:
            yield Change({}, beyond_limits)

    def _applies(self) -> pl.Expr:
        if "when" not in self.formulas:
            return pl.lit(True)
        return self._verdict() if self.judged_at is None else pl.col(self._own("when"))

    def _verdict(self) -> pl.Expr:
        return self.formulas["when"].value(self.read)

    def _division(self, field: str, reached: pl.Expr) -> dict[Message, pl.Expr]:
        """Give the fault of dividing by zero, if this formula can."""
        divides = self.formulas[field].divides_by_zero(self.read) if field in self.formulas else None
        return {} if divides is None else {self._fault(field, "divides by zero"): reached & divides}

    def _fault(self, field: str, what: str) -> Message:
        return CodeName(self._own(field)), f", {quote(self.formulas[field].text)}, {what}"

    def _own(self, name: str) -> str:
        """Name one of the rule's settings, which is also the name of its column in the pipeline."""
        return f"house.{self.rule.name}.{name}"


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
    than that.
    """
    past_the_limit = (target.limit or 0) + 1
    low = -past_the_limit if target.low is None else target.low
    return halves_up(value.clip(low, past_the_limit if target.high is None else target.high))
