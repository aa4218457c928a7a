"""What the rules in force do at each stage, and what follows from the columns that they read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import polars as pl

from rmlab.rulekit.rounding import halves_up
from rmlab.rulekit.rule import Rule, Values
from rmlab.rulekit.scenario import Scenario
from rmlab.rulekit.stages import EFFECT_STAGES, Change, CodeChange, Fault, Stage, columns_in
from rmlab.ruleset.value import Rules

SCENARIO_STAGES = (Stage.TOTALS, Stage.BONUSES, Stage.HOUSE_BONUSES, Stage.READY)
WOUND_STAGES = (Stage.CRITICAL_ROLL, *EFFECT_STAGES)
CRITICAL_STAGES = (Stage.CRITICAL, Stage.CREATURE, *WOUND_STAGES)
BLOW_STAGES = (Stage.ATTACK, Stage.CRITICAL, Stage.CREATURE, Stage.ARMOR, *WOUND_STAGES)
# From this many rows on, sharing the work between threads gains more than it costs.
LARGE = 50_000

# The columns that the engine itself reads to roll an attack and look it up.
_LOOKED_UP = ("weapon", "at", "highest_total")
_GROW_WITH_THE_LAPS = frozenset(
    {"laps", "hits", "armor_damage", "severity_steps", "critical_count", "tiny_steps", "tiny_count"}
)


@dataclass(frozen=True)
class Entry:
    """What one rule did to some rows, for a trace."""

    stage: Stage
    rule: Rule
    before: pl.DataFrame
    after: pl.DataFrame


def collect(query: pl.LazyFrame, height: int) -> pl.DataFrame:
    if height > LARGE:
        return query.collect(engine="streaming")
    # On few rows, planning a query takes longer than it saves.
    return query.collect(engine="in-memory", optimizations=pl.QueryOptFlags.none())


def pipeline_for(names: Iterable[str], rules: Rules) -> "Pipeline":
    """The pipeline for scenarios that have these columns. Equal rules share one, so its `rules` may have another name."""
    return _pipeline(Scenario(frozenset(names), rules))


@lru_cache(maxsize=256)
def _pipeline(scenario: Scenario) -> "Pipeline":
    return Pipeline(scenario)


class Pipeline:
    def __init__(self, scenario: Scenario, only: list[Rule] | None = None) -> None:
        """It has all the rules in force, unless it is to have `only` some."""
        self.scenario, self.rules = scenario, scenario.rules
        in_force = self.rules.in_force if only is None else only
        self.dice = [die for rule in in_force if (die := rule.first_die(scenario))]
        self.chances = [chance for rule in in_force if (chance := rule.chance_to_act())]
        self._changes: dict[Stage, list[tuple[Rule, Change | CodeChange]]] = defaultdict(list)
        self._reads: dict[tuple[Stage, ...], frozenset[str]] = {}
        for rule in in_force:
            for stage, change in rule.changes(scenario):
                self._changes[stage].append((rule, change))
        for stage in WOUND_STAGES:
            self._changes[stage].sort(key=lambda each: each[0].is_the_targets_nature)
        # The rule of the attack itself adds up what the others give.
        attack = self.rules.settings.attack
        totals = {"total_ob": _rounded_sum(self.offense), "total_db": _rounded_sum(self.defense)}
        self._changes[Stage.TOTALS].append((attack, Change(totals)))
        self._changes[Stage.READY].append((attack, Change({"net": attack.net_bonus(scenario)})))

    @cached_property
    def of_the_target_alone(self) -> "Pipeline":
        """The pipeline for a wound that no attack gave."""
        return Pipeline(self.scenario, [rule for rule in self.rules.in_force if rule.is_the_targets_nature])

    @cached_property
    def offense(self) -> Values:
        """The parts of the total OB, by the name that a trace gives them."""
        own = [rule.own_offense(self.scenario) for rule in self.rules.in_force]
        besides = [rule.offense(self.scenario) for rule in self.rules.in_force]
        return _by_name([*own, *besides])

    @cached_property
    def defense(self) -> Values:
        return _by_name(rule.defense(self.scenario) for rule in self.rules.in_force)

    def acts_at(self, *stages: Stage) -> bool:
        return any(self._changes[stage] for stage in stages)

    def reads(self, *stages: Stage) -> frozenset[str]:
        """The columns that some stages need, if they are run in this order."""
        if stages not in self._reads:
            needed: set[str] = set()
            made: set[str] = set()
            for _, change in (each for stage in stages for each in self._changes[stage]):
                needed |= change.reads - made
                made |= change.sets
            self._reads[stages] = frozenset(needed)
        return self._reads[stages]

    def sets(self, *stages: Stage) -> frozenset[str]:
        return frozenset(name for stage in stages for _, change in self._changes[stage] for name in change.sets)

    @cached_property
    def die_columns(self) -> list[str]:
        return sorted({name for die in self.dice for name in die.reads | columns_in(die.applies)})

    @cached_property
    def case_columns(self) -> list[str]:
        """Besides its net bonus, all that a scenario's odds depend on. Those that decide its dice come first."""
        of_the_scenario = self.scenario.names | self.sets(*SCENARIO_STAGES)
        read_later = sorted(self.reads(*BLOW_STAGES) & of_the_scenario)
        chances = [chance.column for chance in self.chances]
        return list(dict.fromkeys(["fumble_range", *self.die_columns, *_LOOKED_UP, *read_later, *chances]))

    @cached_property
    def reads_the_total(self) -> bool:
        """Whether two totals that read the same cells can still have different results."""
        return "total" in self.reads(*BLOW_STAGES)

    @cached_property
    def settled_at(self) -> int | None:
        """The total past which no result changes, or None if there is none."""
        ends = [rule.settled_at() for rule in self.rules.in_force]
        if self.reads_the_total or None in ends:
            return None
        return max(end or 0 for end in ends)

    @cached_property
    def laps_add_up(self) -> bool:
        """Whether each lap of a total adds the same hits and criticals as the one before."""
        if self.reads_the_total or self.acts_at(Stage.ATTACK) or {"hits", "laps"} & self.reads(*CRITICAL_STAGES):
            return False
        armor = (change for _, change in self._changes[Stage.ARMOR] if isinstance(change, Change))
        percents = (change.values["absorb_percent"] for change in armor if "absorb_percent" in change.values)
        return _GROW_WITH_THE_LAPS.isdisjoint(columns_in(*percents))

    def has_the_same_blows_as(self, other: "Pipeline") -> bool:
        """Whether a case and a net bonus have the same odds under both. Then the two differ only in their bonuses."""
        if self.case_columns != other.case_columns or self._looked_up != other._looked_up:
            return False
        for stage in (Stage.TABLE, *BLOW_STAGES):
            mine, theirs = self._changes[stage], other._changes[stage]
            if len(mine) != len(theirs) or not all(map(_is_the_same, mine, theirs)):
                return False
        return True

    @cached_property
    def _looked_up(self) -> tuple[object, ...]:
        """All that the engine takes from the rules themselves, and not from their changes."""
        settings = self.rules.settings
        dice = [die.source for die in self.dice]
        attack = settings.attack.open_ended_from, settings.attack.bolt_lowest, settings.attack.ball_lowest
        criticals = settings.criticals, settings.wounds.large_open_ended_from
        return attack, criticals, self.rules.arsenal, self.rules.order, self.settled_at, dice

    def run(
        self,
        stages: Iterable[Stage],
        rows: pl.DataFrame,
        keep: Iterable[str] | None = None,
        log: list[Entry] | None = None,
    ) -> pl.DataFrame:
        """The rows once each rule has acted on them at these stages; only the columns to `keep`, if any are named."""
        query = rows.lazy()
        faults: dict[str, str] = {}
        changes = [(stage, *each) for stage in stages for each in self._changes[stage]]
        for stage, rule, change in changes:
            before = query
            if isinstance(change, CodeChange):
                query = change.function(query.collect(engine="in-memory")).lazy()
            else:
                tests = {f"fault {len(faults) + place}": each for place, each in enumerate(change.faults.items())}
                faults |= {column: message for column, (message, _) in tests.items()}
                query = query.with_columns(**change.values, **{column: test for column, (_, test) in tests.items()})
            if log is not None:
                log.append(Entry(stage, rule, before.collect(), query.collect()))
                query = log[-1].after.lazy()
        if keep is not None:
            query = query.select(*keep, *faults)
        return _without_faults(collect(query, rows.height), faults)


def _without_faults(rows: pl.DataFrame, faults: Mapping[str, str]) -> pl.DataFrame:
    for column, message in faults.items():
        if rows[column].any():
            raise Fault(message)
    return rows.drop(faults) if faults else rows


def _by_name(of_each_rule: Iterable[Values]) -> Values:
    """Parts of a bonus that have the same name become one."""
    parts: Values = {}
    for name, part in (each for of_a_rule in of_each_rule for each in of_a_rule.items()):
        parts[name] = pl.sum_horizontal(parts[name], part) if name in parts else part
    return parts


def _rounded_sum(parts: Values) -> pl.Expr:
    return halves_up(pl.sum_horizontal(parts.values()))


def _is_the_same(one: tuple[Rule, Change | CodeChange], other: tuple[Rule, Change | CodeChange]) -> bool:
    (rule, change), (other_rule, other_change) = one, other
    if isinstance(change, CodeChange) or isinstance(other_change, CodeChange):
        return rule == other_rule
    mine, theirs = {**change.values, **change.faults}, {**other_change.values, **other_change.faults}
    return mine.keys() == theirs.keys() and all(mine[name].meta.eq(theirs[name]) for name in mine)
