"""Turn the blows of a fight into scenarios, which go through the same stages as those of `odds`.

An OB depends on little of the target, and a DB on little of the attacker. So each is worked out once for each state
that comes up, and looked up after that, wherever `short_cut.py` finds that the rules allow it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from rmlab.core.engine.arrays import Bools, Floats, Ints, distinct
from rmlab.core.engine.pipeline.cases import Cases
from rmlab.core.engine.pipeline.runner import (
    BLOW_STAGES,
    BONUSES,
    SCENARIO_STAGES,
    WOUND_STAGES,
    LogEntry,
    pipeline_for,
)
from rmlab.core.engine.sample.result_table import ResultTable
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.rmss.attack import net_of
from rmlab.core.rules.rmss.encounter import POSITIONS
from rmlab.core.rules.stages import Fault, Stage, columns_in
from rmlab.fight.fixed.parries import PARRIES, SIZES
from rmlab.fight.fixed.roster import Roster
from rmlab.fight.fixed.short_cut import (
    CHANGING,
    LATER_BONUSES,
    OF_BOTH,
    OF_THE_DB,
    OF_THE_FIGHT,
    OF_THE_OB,
    BlowState,
    LazyTable,
    for_house_rules,
    short_cut_for,
)

# What a defender sets against an attack: nothing, his parry of this round, or all the OB that he may use.
OPEN, TACTIC, ALL_OUT = GUARDS = 0, 1, 2

# The total OB and DB, the range modifier and the net bonus of some blows, and what the rules on those add to traits.
Bonuses = dict[str, np.ndarray]

# A percentage has so many values.
_PERCENT = 101


@dataclass(frozen=True)
class Situations:
    """How things stand at each of some blows. `attack` is one of the roster's `attacks`, and `target` a fighter."""

    attack: Ints
    target: Ints
    round: Ints
    range: Ints
    position: Ints
    at_the_centre: Bools
    # The percentage of the round that went on other things.
    busy: Ints
    second_choice: Bools
    into_melee: Bools
    modifier: Ints
    own_hits_taken: Ints
    own_wounds: Ints
    own_exhaustion: Ints
    # What wounds, lost hits and exhaustion together take off the attacker's OB, and off the target's.
    own_penalty: Ints
    target_penalty: Ints
    # The attacker's parry in this round, as `Parries` numbers those, and whether he can keep OB for it.
    own_parry: Ints
    parrying: Bools
    # The rest is said of the target.
    parry: Ints
    surprised: Bools
    stunned: Bools
    guard: Ints
    shield: Bools
    armor_lost: Ints
    # A column for each of those that only house rules read, as `BlowScenarios.asked` lists them.
    for_rules: Floats

    def take(self, rows: Ints | slice) -> "Situations":
        return Situations(*[part[rows] for part in vars(self).values()])


class BlowScenarios:
    """The bonuses and cases of any blow that a roster can strike. Its `pipeline` notes which house rules have acted."""

    def __init__(self, roster: Roster) -> None:
        self.roster, self.rules = roster, roster.rules
        attacks, guards = roster.attacks, roster.guards
        # Each attack has a row here, and a later one for when it is made as a second choice.
        self._made = pl.concat([attacks.frame, _as_second_choices(attacks.frame, self.rules)], how="diagonal")
        names = {*self._made.columns, *guards.columns, *CHANGING}
        on_request = for_house_rules(pipeline_for((), self.rules, rolled=True))
        shared = pipeline_for(names.union(on_request), self.rules, rolled=True)
        self.pipeline, self._short_cut = shared.watched(), short_cut_for(shared)
        read = shared.reads(*SCENARIO_STAGES, *BLOW_STAGES, Stage.INITIATIVE).union(shared.die_columns)
        self.asked = [name for name in on_request if name in read]
        self.to_traits = shared.to_traits(*Stage)
        # What changes in a fight, and is read only once a critical is rolled, is looked up only for those that are.
        self._changing = CHANGING.union(on_request)
        sooner = shared.reads(*(stage for stage in BLOW_STAGES if stage not in WOUND_STAGES)).union(shared.die_columns)
        self._late = (self._changing & shared.reads(*WOUND_STAGES)) - sooner
        self._case_columns = [name for name in shared.case_columns if name not in self._late]
        # The tables tell apart those columns of the other fighter that the rules read, and his weapon, which limits a parry.
        ob_reads, db_reads = frozenset[str](), frozenset[str]()
        if self._short_cut:
            ob_reads, db_reads = columns_in(self._short_cut.total_ob), columns_in(self._short_cut.total_db)
        self._attacks = self._made.with_columns(thrown=np.tile(attacks.is_thrown, 2))
        self._foes, self._foe = _different(guards, {"parry_weapon", *ob_reads})
        self._threats, self._threat = _different(self._attacks, {"weapon", *db_reads})
        # Five orcs need no more of the tables than one does.
        firsts: dict[object, int] = {}
        armed = enumerate(zip(roster.fighters, roster.arms, strict=True))
        twin = np.array([firsts.setdefault(each, index) for index, each in armed])
        self._defenders, self._defender = distinct([twin], len(twin))
        self._swings, self._swing = distinct([np.tile(twin[attacks.owner], 2), *self._attacks], self._attacks.height)
        self._options = {
            part: pl.Series(name, [None, *words], dtype=COLUMNS[name].dtype(self.rules))
            for part, name, words in (("stunned", "target_state", ["stunned"]), ("position", "position", POSITIONS[1:]))
        }
        self._sizes = pl.Series(SIZES, dtype=COLUMNS["parry"].dtype(self.rules))
        # All that an OB and a DB depend on besides a penalty, and how many values each part can have.
        circumstances = {part: len(options) for part, options in self._options.items()}
        self._ob = LazyTable(
            rare={"at_the_centre": 2, "busy": _PERCENT, "surprised": 2, "own_parry": PARRIES},
            pair={"swing": len(self._swings), "foe": self._foes.height},
            circumstances={"parrying": 2, **circumstances},
            work=lambda *at: self._total("total_ob", self._attacking(*at)),
        )
        self._db = LazyTable(
            rare={"surprised": 2, "parry": PARRIES},
            pair={"threat": self._threats.height, "defender": len(self._defenders)},
            circumstances={"guard": len(GUARDS), "shield": 2, **circumstances},
            work=lambda *at: self._total("total_db", self._defending(*at)),
        )
        self._are_final = self._short_cut is not None and self._short_cut.are_final
        # The results of the usual cases, if every blow is one of those.
        self.results: ResultTable | None = None
        if self._short_cut:
            self._lay_out_the_usual_cases()

    def _lay_out_the_usual_cases(self) -> None:
        """Run the stages of the bonuses for each kind of attack, on each kind of target, at each mark of his armor's wear."""
        pipeline = self.pipeline
        stages = [Stage.BONUSES, *LATER_BONUSES] if self._are_final else [Stage.BONUSES]
        of_the_fighters = pipeline.scenario.names.intersection(pipeline.case_columns) - self._changing
        read = of_the_fighters | pipeline.reads(*stages)
        attacks, self._kind_of_attack = _different(self._made, read)
        targets, self._kind_of_target = _different(self.roster.guards, read)
        wear = pl.DataFrame({"armor_wear": [0.0, *self.rules.settings.armor.wear_marks]})
        pairs = attacks.join(targets, how="cross", maintain_order="left_right")
        pairs = pairs.join(wear, how="cross", maintain_order="left_right")
        # Only the range modifier and the net bonus read these, and both are worked out apart.
        pairs = pairs.with_columns(distance=pl.lit(None, pl.Float64), total_ob=0, total_db=0, modifier=0)
        keep = sorted((of_the_fighters | pipeline.sets(*stages)) - {"range_modifier", "net"})
        self._usual, which = _different(pipeline.run(stages, pairs, keep), keep)
        self._which_usual = which.reshape(attacks.height, targets.height, wear.height)
        set_later = frozenset[str]() if self._are_final else pipeline.sets(*LATER_BONUSES)
        if set(self._case_columns) <= set(keep) - set_later:
            # A die may have no answer for two who never meet. If they do meet, the blow itself finds that out.
            with suppress(Fault):
                self.results = ResultTable(Cases(self._usual, pipeline))

    def prepared(self, blows: Situations, log: list[LogEntry] | None) -> tuple[Bonuses, Cases, Ints]:
        """Take some blows through the stages before the die. Return their bonuses, some cases, and which of those each is."""
        if self.results:
            return self._final_bonuses(blows, log), self.results.cases, self._usual_case(blows)
        names = self._case_columns
        frame = self._bonuses(blows, names, log)
        examples, case = distinct((frame[name] for name in names), frame.height)
        return self._as_arrays(frame), Cases(frame.select(names)[examples], self.pipeline), case

    def late_columns(self, blows: Situations, rows: Ints) -> dict[str, pl.Series]:
        """Gather the columns that the cases lack, for those of some blows that have a critical to roll."""
        return self._columns(blows.take(rows), self._late) if self._late else {}

    def initiative(
        self, blows: Situations, rolled: Mapping[str, np.ndarray], log: list[LogEntry] | None
    ) -> pl.DataFrame:
        """Run the house rules on each fighter's `rolled` initiative and dice, given the attack that he is about to make."""
        bonuses = self._bonuses(blows, self.pipeline.reads(Stage.INITIATIVE) - rolled.keys())
        return self.pipeline.run([Stage.INITIATIVE], bonuses.with_columns(**rolled), log=log)

    def whole(self, blows: Situations) -> pl.DataFrame:
        """Write some blows as scenarios, with every column that a fight gives and that a rule may read."""
        return pl.DataFrame(self._columns(blows, self.pipeline.scenario.names))

    def all_added(self, blows: Situations) -> Ints:
        """Add up all that each attacker adds to his roll: his total OB, the range and any other modifier."""
        if self._are_final:
            total_ob = self._ob(self._state(blows), blows.own_penalty)
            return net_of(total_ob, np.zeros_like(total_ob), self._range_modifier(blows), blows.modifier)
        bonuses = self._final_bonuses(blows)
        return np.asarray(bonuses["net"] + bonuses["total_db"])

    def feet(self, blows: Situations) -> Floats:
        """Give the distance of each blow, which is 0 in melee."""
        return self.roster.ranges.feet[self.roster.attacks.owner[blows.attack], blows.range]

    def _row(self, blows: Situations) -> Ints:
        return blows.attack + blows.second_choice * len(self.roster.attacks)

    def _usual_case(self, blows: Situations) -> Ints:
        marks_passed = (blows.armor_lost[:, None] >= self.roster.wear_marks[blows.target]).sum(axis=1)
        return np.asarray(
            self._which_usual[self._kind_of_attack[self._row(blows)], self._kind_of_target[blows.target], marks_passed]
        )

    def _as_arrays(self, frame: pl.DataFrame) -> Bonuses:
        return {name: frame[name].to_numpy() for name in (*BONUSES, *self.pipeline.to_traits(*LATER_BONUSES))}

    def _final_bonuses(self, blows: Situations, log: list[LogEntry] | None = None) -> Bonuses:
        if not self._are_final:
            return self._as_arrays(self._bonuses(blows, (), log))
        built_in = self._from_the_tables(blows)
        return built_in | {"net": net_of(**built_in, modifier=blows.modifier)}

    def _from_the_tables(self, blows: Situations) -> Bonuses:
        """Look up the built-in bonuses."""
        state = self._state(blows)
        return {
            "total_ob": self._ob(state, blows.own_penalty),
            "total_db": self._db(state, blows.target_penalty),
            "range_modifier": self._range_modifier(blows),
        }

    def _range_modifier(self, blows: Situations) -> Ints:
        attacks = self.roster.attacks
        at_a_distance = self.roster.ranges.modifier[attacks.owner[blows.attack], blows.range]
        return np.where(attacks.is_shot[blows.attack], at_a_distance, 0)

    def _bonuses(self, blows: Situations, wanted: Iterable[str], log: list[LogEntry] | None = None) -> pl.DataFrame:
        """Work out the bonuses with the user's own rules run on them, and the `wanted` columns."""
        pipeline = self.pipeline
        if not self._short_cut:
            return pipeline.run(SCENARIO_STAGES, self.whole(blows), log=log)
        built_in, usual = self._from_the_tables(blows), self._usual_case(blows)
        read = (pipeline.reads(*LATER_BONUSES) | (set(wanted) - pipeline.sets(*LATER_BONUSES))) - set(built_in)
        of_the_case = {name: self._usual[name].gather(usual) for name in read.intersection(self._usual.columns)}
        frame = pl.DataFrame(built_in | of_the_case | self._columns(blows, read - set(of_the_case)))
        return pipeline.run(LATER_BONUSES, frame, log=log)

    def _columns(self, blows: Situations, names: frozenset[str]) -> dict[str, pl.Series]:
        """Gather those of these blows' scenario columns that have one of some names."""
        sources = [(self._made, self._row(blows)), (self.roster.guards, blows.target)]
        found = {
            name: frame[name].gather(rows) for frame, rows in sources for name in names.intersection(frame.columns)
        }
        if names & OF_BOTH:
            found |= {column.name: column for column in self._circumstances(vars(blows)) if column.name in names}
        if of_the_ob := names & (OF_THE_OB - OF_BOTH):
            found |= self._attacking(self._state(blows), blows.own_penalty).select(of_the_ob).to_dict()
        if of_the_db := names & (OF_THE_DB - OF_BOTH):
            found |= self._defending(self._state(blows), blows.target_penalty).select(of_the_db).to_dict()
        known = self.rules.settings.scenario_columns()
        for name, values in zip(self.asked, blows.for_rules.T, strict=True):
            if name in names:
                found[name] = pl.Series(name, values).cast(
                    known[name].dtype(self.rules) if name in known else pl.Float64
                )
        so_far = self._so_far(blows)
        return found | {name: pl.Series(name, so_far[name](), nan_to_null=True) for name in names & OF_THE_FIGHT}

    def _so_far(self, blows: Situations) -> dict[str, Callable[[], np.ndarray]]:
        """Say how to work out each column of the fight so far. Few of them are read by most rules."""
        roster, owner = self.roster, self.roster.attacks.owner
        return {
            "own_penalty": lambda: blows.own_wounds,
            "own_hits_lost": lambda: blows.own_hits_taken / np.maximum(roster.hit_points[owner[blows.attack]], 1),
            "own_exhaustion": lambda: np.minimum(
                blows.own_exhaustion / roster.exhaustion_points[owner[blows.attack]], 1
            ),
            "hit_points": lambda: roster.hit_points[blows.target],
            "armor_wear": lambda: np.minimum(blows.armor_lost / np.maximum(roster.armor_points[blows.target], 1), 1),
            "distance": lambda: np.where(self.feet(blows) > 0, self.feet(blows), np.nan),
            "modifier": lambda: blows.modifier,
            "round": lambda: blows.round,
        }

    def _state(self, blows: Situations) -> BlowState:
        """Name the parts of some blows' states.

        An OB is that of one of the different attacks, a `swing`, on a kind of `foe`. A DB is that of one of the different
        fighters, a `defender`, against a kind of `threat`.
        """
        row, target = self._row(blows), blows.target
        of_the_ob = {"swing": self._swing[row], "foe": self._foe[target]}
        return vars(blows) | of_the_ob | {"defender": self._defender[target], "threat": self._threat[row]}

    def _total(self, name: str, scenarios: pl.DataFrame) -> Ints:
        # The sum has the same parts many times over, so it is worth planning even for few rows.
        total = scenarios.lazy().select(getattr(self._short_cut, name))
        return total.collect(engine="in-memory").to_series().to_numpy()

    def _attacking(self, state: BlowState, penalty: Ints) -> pl.DataFrame:
        """Gather the columns that an OB is made of."""
        row = self._swings[state["swing"]]
        scenarios = self._attacks[row].hstack(self._foes[state["foe"]])
        fighter = self.roster.attacks.owner[row % len(self.roster.attacks)]
        parries, own = self.roster.parries, (fighter, state["own_parry"])
        keeps_some = state["parrying"].astype(bool)
        share = np.where(keeps_some, self._parry_share(*own, scenarios["parry_weapon"]), 0)
        # On the clock a guard costs time and not activity, and it costs a shot neither.
        pays_for_it = self.roster.attacks.is_in_melee[row % len(self.roster.attacks)] & (not self.roster.clocked)
        ob, parry = self._ob_left(fighter, penalty), self.rules.settings.timed_parries
        points = np.floor(ob * share + HAIR)
        if parry.timed and not parry.material_counts:
            points = np.minimum(points, np.maximum(ob - self.roster.guards["parry_material"].to_numpy()[fighter], 0))
        return scenarios.with_columns(
            *self._circumstances(state),
            ball_centre=state["at_the_centre"].astype(bool),
            activity=pl.col("activity") - pl.Series(state["busy"] + parries.more_guarding[own] * pays_for_it),
            handicap=penalty,
            own_parry=self._sizes.gather(parries.declared[own] * keeps_some),
            own_parry_points=points,
        )

    def _defending(self, state: BlowState, penalty: Ints) -> pl.DataFrame:
        """Gather the columns that a DB is made of."""
        target, guard = self._defenders[state["defender"]], state["guard"]
        scenarios = self._threats[state["threat"]].hstack(self.roster.guards[target])
        by_points = self.rules.settings.timed_parries.allows_points
        usual_share = self._parry_share(target, state["parry"], scenarios["weapon"])
        share = np.select([(guard == ALL_OUT) & by_points, guard == TACTIC], [1, usual_share])
        ob = self._ob_left(target, penalty)
        points = np.floor(ob * share + HAIR)
        scenarios = scenarios.with_columns(
            *self._circumstances(state),
            shield=pl.when(pl.Series(state["shield"] > 0)).then("shield"),
            parry=self._sizes.gather(self.roster.parries.declared[target, state["parry"]] * (guard == TACTIC)),
            parry_points=points,
            parry_ob=np.where(share == 1, points, ob),
        )
        return scenarios if by_points else _with_forced_parries(scenarios, pl.Series(guard == ALL_OUT))

    def _ob_left(self, fighter: np.ndarray, penalty: np.ndarray) -> Floats:
        """Give the OB that each can parry with. With several attacks it is that of the first."""
        attacks = self.roster.attacks
        return np.asarray(np.maximum(attacks.own_ob[attacks.melee[fighter]] - penalty, 0))

    def _parry_share(self, fighter: np.ndarray, parry: np.ndarray, foe_weapon: pl.Series) -> Floats:
        """Give the share of OB that each one's parry moves to DB, as far as his weapon can against the foe's."""
        own_weapon = self.roster.guards["parry_weapon"].gather(fighter)
        limit = pl.select(self.rules.settings.parry.weapon_limit(pl.lit(own_weapon), pl.lit(foe_weapon), self.rules))
        return np.asarray(np.minimum(self.roster.parries.by_points[fighter, parry], limit.to_series().to_numpy()))

    def _circumstances(self, state: BlowState) -> list[pl.Series]:
        chosen = [options.gather(state[part].astype(np.int64)) for part, options in self._options.items()]
        return [*chosen, pl.Series("surprised", state["surprised"].astype(bool))]


def _as_second_choices(attacks: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Make some attacks deliberate actions, with nothing for their usual speed, type or maneuver."""
    return attacks.drop("maneuver").with_columns(speed=pl.lit("deliberate", COLUMNS["speed"].dtype(rules)))


def _with_forced_parries(scenarios: pl.DataFrame, forced: pl.Series) -> pl.DataFrame:
    """Give one who can only parry a full parry, or a half parry if he is stunned. It is for rules with no parry by points."""
    share = pl.when(pl.col("target_state").is_null()).then(pl.lit("full")).otherwise(pl.lit("half"))
    return scenarios.with_columns(parry=pl.when(forced).then(share.cast(scenarios.schema["parry"])).otherwise("parry"))


def _different(frame: pl.DataFrame, names: Iterable[str]) -> tuple[pl.DataFrame, Ints]:
    """Find the different rows of those of some columns that a frame has, and which of them each of its rows is."""
    columns = frame.select(name for name in frame.columns if name in set(names))
    examples, which = distinct(columns, frame.height)
    return columns[examples], which
