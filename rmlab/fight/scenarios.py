"""The blows of a fight as scenarios, which go through the same stages as those of `odds`.

An OB depends on little of the target, and a DB on little of the attacker. So each is worked out once for each state
that comes up, and looked up after that. That is a fast path, for the built-in rules in `_TABULATED`. If any other adds to
the bonuses, each blow goes through every stage as a whole scenario.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from rmlab.engine.arrays import Floats, Ints, distinct
from rmlab.engine.cases import Cases
from rmlab.engine.pipeline import SCENARIO_STAGES, pipeline_for
from rmlab.fight.fighter import Fighter
from rmlab.fight.lazy_table import LazyTable
from rmlab.fight.roster import MELEE, Roster, attack_index, is_shot, whose
from rmlab.rulekit.rounding import HAIR
from rmlab.rulekit.rule import Rule
from rmlab.rulekit.stages import Fault, Stage
from rmlab.rules.book import COLUMNS
from rmlab.rules.modifiers import SPEEDS

# What a defender sets against an attack: nothing, his tactic's parry, or all the OB that he may use.
OPEN, TACTIC, ALL_OUT = GUARDS = 0, 1, 2

# The headings of the rules whose bonuses depend on no more than the states below have.
_TABULATED = (
    "attack",
    "ranks",
    "armor",
    "modifiers",
    "defense",
    "parry",
    "activity",
    "wounds",
    "range",
    "maneuvers",
    "martial_arts",
)
_LATER_BONUSES = (Stage.HOUSE_BONUSES, Stage.READY)
# The columns that change as a fight goes on.
_OF_THE_OB = frozenset({"target_state", "own_parry_points"})
_OF_THE_DB = frozenset({"shield", "parry", "parry_speed", "parry_points", "parry_ob"})
_OF_THE_FIGHT = frozenset({"own_penalty", "own_hits_lost", "hit_points", "armor_wear", "distance", "round"})


@dataclass(frozen=True)
class Situations:
    """How things stand at each of some blows. `attack` is a row of the roster's `attacks`, and `target` a fighter."""

    attack: Ints
    target: Ints
    round: Ints
    gap: Ints
    own_hits_taken: Ints
    own_wounds: Ints
    # What wounds and lost hits together take off the attacker's OB, and off the target's.
    own_penalty: Ints
    target_penalty: Ints
    # The rest is said of the target. `stunned` and `shield` are 0 or 1.
    stunned: Ints
    guard: Ints
    shield: Ints
    armor_lost: Ints

    def take(self, rows: Ints | slice) -> "Situations":
        return Situations(*(getattr(self, part.name)[rows] for part in fields(self)))


class BlowScenarios:
    def __init__(self, roster: Roster) -> None:
        self.roster, self.rules = roster, roster.rules
        # Where nobody is a large creature, the stage for those is left out.
        guards = roster.guards if roster.guards["creature"].count() else roster.guards.drop("creature")
        self._guards = guards
        names = {*roster.attacks.columns, *guards.columns, *_OF_THE_OB, *_OF_THE_DB, *_OF_THE_FIGHT}
        self.pipeline = pipeline_for(names, self.rules)
        self._foe_weapons, self._foe_weapon = _different(guards, ["parry_weapon"])
        self._threats, self._threat = _different(roster.attacks, ["weapon", "maneuver"])
        self._ob = LazyTable((roster.attacks.height, self._foe_weapons.height, 2), self._work_out_ob)
        self._db = LazyTable((self._threats.height, guards.height, len(GUARDS), 2, 2), self._work_out_db)
        self._usual_cases: Cases | None = None
        tabulated = {type(getattr(self.rules.settings, heading)) for heading in _TABULATED}
        self._is_tabulated = all(type(rule) in tabulated or not self._has_bonuses(rule) for rule in self.rules.in_force)
        if self._is_tabulated:
            self._lay_out_the_usual_cases()

    def _has_bonuses(self, rule: Rule) -> bool:
        return any(
            part(self.pipeline.scenario) for part in (rule.own_offense, rule.offense, rule.defense, rule.on_bonuses)
        )

    def _lay_out_the_usual_cases(self) -> None:
        """What the built-in rules make of each kind of attack, on each kind of target, at each mark of his armor's wear."""
        pipeline, read = self.pipeline, {"weapon", "at", *self.pipeline.reads(Stage.BONUSES)}
        attacks, self._kind_of_attack = _different(self.roster.attacks, read)
        targets, self._kind_of_target = _different(self._guards, read)
        wear = pl.DataFrame({"armor_wear": [0.0, *self.rules.settings.armor.wear_marks]})
        pairs = attacks.join(targets, how="cross", maintain_order="left_right")
        pairs = pairs.join(wear, how="cross", maintain_order="left_right")
        not_given = {name: pl.lit(None, COLUMNS[name].dtype(self.rules)) for name in read - set(pairs.columns)}
        keep = sorted({"weapon", "at", *pipeline.sets(Stage.BONUSES)} - {"range_modifier"})
        self._usual, which = _different(pipeline.run([Stage.BONUSES], pairs.with_columns(**not_given), keep), keep)
        self._which_usual = which.reshape(attacks.height, targets.height, wear.height)
        if set(pipeline.case_columns) <= set(keep) - pipeline.sets(*_LATER_BONUSES):
            # A die may have no answer for two who never meet. If they do meet, the blow itself finds that out.
            with suppress(Fault):
                self._usual_cases = Cases(self._usual, pipeline)

    def prepared(self, blows: Situations) -> tuple[pl.DataFrame, Cases, Ints]:
        """Each blow's bonuses; some cases; and which of those each blow is."""
        pipeline = self.pipeline
        if self._usual_cases is not None:
            usual = self._usual_case(blows)
            return self._from_the_tables(blows, usual, ()), self._usual_cases, usual
        bonuses = self._bonuses(blows, pipeline.case_columns)
        examples, case = distinct((bonuses[name] for name in pipeline.case_columns), bonuses.height)
        return bonuses, Cases(bonuses.select(pipeline.case_columns)[examples], pipeline), case

    def initiative(self, blows: Situations, rolled: Floats) -> Floats:
        """What the house rules make of each fighter's initiative, given the attack that he is about to make."""
        read = self.pipeline.reads(Stage.INITIATIVE) - {"initiative"}
        bonuses = self._bonuses(blows, read).with_columns(initiative=rolled)
        return self.pipeline.run([Stage.INITIATIVE], bonuses, ["initiative"]).to_series().to_numpy()

    def _usual_case(self, blows: Situations) -> Ints:
        marks_passed = (blows.armor_lost[:, None] >= self.roster.wear_marks[blows.target]).sum(axis=1)
        return np.asarray(
            self._which_usual[self._kind_of_attack[blows.attack], self._kind_of_target[blows.target], marks_passed]
        )

    def _bonuses(self, blows: Situations, wanted: Iterable[str]) -> pl.DataFrame:
        """The final bonuses, and the `wanted` columns."""
        if self._is_tabulated:
            return self._from_the_tables(blows, self._usual_case(blows), wanted)
        return self.pipeline.run(SCENARIO_STAGES, pl.DataFrame(self._columns(blows, self.pipeline.scenario.names)))

    def _from_the_tables(self, blows: Situations, usual: Ints, wanted: Iterable[str]) -> pl.DataFrame:
        roster, pipeline = self.roster, self.pipeline
        at_a_distance = roster.range_modifier[whose(blows.attack), blows.gap]
        built_in = {
            "total_ob": self._ob(self._ob_state(blows), blows.own_penalty),
            "total_db": self._db(self._db_state(blows), blows.target_penalty),
            "range_modifier": np.where(is_shot(blows.attack), at_a_distance, 0),
        }
        read = (pipeline.reads(*_LATER_BONUSES) | (set(wanted) - pipeline.sets(*_LATER_BONUSES))) - set(built_in)
        of_the_case = {name: self._usual[name].gather(usual) for name in read.intersection(self._usual.columns)}
        frame = pl.DataFrame(built_in | of_the_case | self._columns(blows, read))
        return pipeline.run(_LATER_BONUSES, frame)

    def _columns(self, blows: Situations, names: frozenset[str]) -> dict[str, pl.Series]:
        """Those of these blows' scenario columns that have one of some names."""
        sources = [(self.roster.attacks, blows.attack), (self._guards, blows.target)]
        found = {
            name: frame[name].gather(rows) for frame, rows in sources for name in names.intersection(frame.columns)
        }
        if names & _OF_THE_OB:
            found |= self._attacking(*self._ob_state(blows), blows.own_penalty).select(names & _OF_THE_OB).to_dict()
        if names & _OF_THE_DB:
            found |= self._defending(*self._db_state(blows), blows.target_penalty).select(names & _OF_THE_DB).to_dict()
        if names & _OF_THE_FIGHT:
            found |= self._so_far(blows).select(names & _OF_THE_FIGHT).to_dict()
        return found

    def _so_far(self, blows: Situations) -> pl.DataFrame:
        roster = self.roster
        feet = np.where(is_shot(blows.attack) & (blows.gap > 0), roster.feet[blows.gap], np.nan)
        columns = {
            "own_penalty": blows.own_wounds,
            "own_hits_lost": blows.own_hits_taken / np.maximum(roster.hit_points[whose(blows.attack)], 1),
            "hit_points": roster.hit_points[blows.target],
            "armor_wear": np.minimum(blows.armor_lost / np.maximum(roster.armor_points[blows.target], 1), 1),
            "distance": feet,
            "round": blows.round,
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def _ob_state(self, blows: Situations) -> tuple[Ints, Ints, Ints]:
        return blows.attack, self._foe_weapon[blows.target], blows.stunned

    def _db_state(self, blows: Situations) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        return self._threat[blows.attack], blows.target, blows.guard, blows.shield, blows.stunned

    def _work_out_ob(self, *state: Ints) -> Ints:
        return self._total("total_ob", self._attacking(*state))

    def _work_out_db(self, *state: Ints) -> Ints:
        return self._total("total_db", self._defending(*state))

    def _total(self, name: str, scenarios: pl.DataFrame) -> Ints:
        return pipeline_for(scenarios.columns, self.rules).run([Stage.TOTALS], scenarios, [name]).to_series().to_numpy()

    def _attacking(self, attack: Ints, foe_weapon: Ints, stunned: Ints, penalty: Ints) -> pl.DataFrame:
        """The columns that an OB is made of."""
        fighter, scenarios = whose(attack), self.roster.attacks[attack].hstack(self._foe_weapons[foe_weapon])
        can_parry = ~is_shot(attack) & self.roster.armed[fighter]
        share = np.where(can_parry, self._parry_share(fighter, scenarios["parry_weapon"]), 0)
        points = np.floor(self._ob_left(attack, penalty) * share + HAIR)
        return scenarios.with_columns(
            self._state(stunned), at=pl.lit(1, pl.Int64), own_penalty=penalty, own_parry_points=points
        )

    def _defending(
        self, threat: Ints, target: Ints, guard: Ints, shield: Ints, stunned: Ints, penalty: Ints
    ) -> pl.DataFrame:
        """The columns that a DB is made of."""
        scenarios = self._threats[threat].hstack(self._guards[target])
        by_points = self.rules.settings.parry.allows_points
        share = np.select(
            [(guard == ALL_OUT) & by_points, guard == TACTIC], [1, self._parry_share(target, scenarios["weapon"])]
        )
        ob = self._ob_left(attack_index(target, MELEE), penalty)
        points = np.floor(ob * share + HAIR)
        scenarios = scenarios.with_columns(
            self._state(stunned),
            shield=pl.when(pl.Series(shield > 0)).then("shield"),
            parry=pl.when(pl.Series(guard == TACTIC)).then("parry"),
            parry_points=points,
            parry_ob=np.where(share == 1, points, ob),
        )
        return scenarios if by_points else self._with_forced_parries(scenarios, target, pl.Series(guard == ALL_OUT))

    def _ob_left(self, attack: Ints, penalty: Ints) -> Floats:
        return np.maximum(self.roster.own_ob[attack] - penalty, 0)

    def _parry_share(self, fighter: Ints, foe_weapon: pl.Series) -> Floats:
        """The share of OB that each one's tactic moves to DB, as far as his weapon can against the foe's."""
        own_weapon = self._guards["parry_weapon"].gather(fighter)
        limit = pl.select(self.rules.settings.parry.weapon_limit(pl.lit(own_weapon), pl.lit(foe_weapon), self.rules))
        return np.asarray(np.minimum(self.roster.each("parry_share")[fighter], limit.to_series().to_numpy()))

    def _state(self, stunned: Ints) -> pl.Series:
        states = pl.Series("target_state", [None, "stunned"], dtype=COLUMNS["target_state"].dtype(self.rules))
        return states.gather(stunned)

    def _with_forced_parries(self, scenarios: pl.DataFrame, target: Ints, forced: pl.Series) -> pl.DataFrame:
        """With no parrying by points, one who can only parry makes a full parry, or a half parry if he is stunned."""
        speeds = [self._known_parry_speed(fighter) for fighter in self.roster.fighters]
        speed = pl.Series(speeds, dtype=scenarios.schema["parry_speed"]).gather(target)
        share = pl.when(pl.col("target_state").is_null()).then(pl.lit("full")).otherwise(pl.lit("half"))
        parries = forced & speed.is_not_null()
        return scenarios.with_columns(
            parry=pl.when(parries).then(share.cast(scenarios.schema["parry"])).otherwise("parry"),
            parry_speed=pl.when(parries).then(speed).otherwise("parry_speed"),
        )

    def _known_parry_speed(self, fighter: Fighter) -> str | None:
        """His tactic's speed of parry if he knows it, or else the fastest that he knows."""
        maneuvers = self.rules.settings.maneuvers
        known = {
            maneuver.speed
            for name, maneuver in maneuvers.list.items()
            if maneuver.kind == "parry" and (name in fighter.maneuvers or not maneuvers.learned)
        }
        return next((speed for speed in (fighter.parry_speed, *SPEEDS) if speed in known), None)


def _different(frame: pl.DataFrame, names: Iterable[str]) -> tuple[pl.DataFrame, Ints]:
    """The different rows of those of some columns that a frame has, and which of them each of its rows is."""
    columns = frame.select(name for name in frame.columns if name in set(names))
    examples, which = distinct(columns, frame.height)
    return columns[examples], which
