"""Some fighters under some rules, as arrays that a batch of fights gathers from.

Every bonus and every result here is worked out by the same code as `odds`, once for each state that comes up.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from rmlab.engine.bonuses import CASE, prepare
from rmlab.engine.dice import SIDES, Floats, Ints
from rmlab.engine.grid import as_series
from rmlab.engine.results import Lookup
from rmlab.engine.scenarios import clean
from rmlab.fight.arms import Arm, arms_of, check_fighter, maneuver_with
from rmlab.fight.fighter import Fighter
from rmlab.fight.ladders import Ladders
from rmlab.rulekit.rounding import HAIR
from rmlab.rulekit.scenario import Given
from rmlab.rules import armor, defense, grips, offense, ranges, wounds
from rmlab.rules.book import COLUMNS, SPEEDS
from rmlab.rules.clock import action_seconds
from rmlab.rules.martial_arts import TOP_DEGREE, pull_limit
from rmlab.ruleset.value import Rules
from rmlab.tables.model import TOP

MELEE, SHOT = 0, 1
# What a defender sets against an attack: nothing, his tactic's parry, or all the OB that he may use.
OPEN, TACTIC, ALL_OUT = 0, 1, 2
RESULT = ("hits", "laps", "top_set", "set", "faces", "armor_damage")


def _frame(rows: list[dict[str, Any]], rules: Rules) -> pl.DataFrame:
    return pl.DataFrame([COLUMNS[name].clean(as_series(name, [row[name] for row in rows]), rules) for name in rows[0]])


def _distinct(frame: pl.DataFrame) -> tuple[pl.DataFrame, Ints]:
    """The distinct rows of a frame, and each row's index among them."""
    distinct = frame.unique(maintain_order=True)
    numbered = frame.join(distinct.with_row_index(), on=frame.columns, maintain_order="left")
    return distinct, numbered["index"].to_numpy().astype(np.int64)


class Roster:
    """A fighter is an index into `fighters`. A *hand* is a fighter's melee attack or his shot: 2 × his index + which."""

    def __init__(self, fighters: Sequence[Fighter], rules: Rules, distance: float) -> None:
        self.fighters, self.rules = fighters, rules
        settings = rules.settings
        self.timed, self.clocked = settings.parry.timed, settings.clock.enabled
        for fighter in fighters:
            check_fighter(fighter, rules)
        self.arms = [arms_of(fighter, rules) for fighter in fighters]
        armed = list(zip(fighters, self.arms, strict=True))
        self.hands = _frame([self._hand(each, arm) for each, arms in armed for arm in (arms.melee, arms.ranged)], rules)
        self.guards = _frame([self._guard(fighter, arms.melee) for fighter, arms in armed], rules)
        self.own_ob = self.hands.select(offense.own_total(Given(frozenset(self.hands.columns), rules))).to_series()

        self.hit_points, self.constitution, self.qu = (self.each(name) for name in ("hit_points", "constitution", "qu"))
        self.stun_limit = settings.wounds.stun_limit + settings.wounds.stun_per_co * self.each("co")
        self.shoots = np.array([arms.ranged.shoots for arms in self.arms])
        self.armed = np.array([not arms.melee.shoots for arms in self.arms])
        self.shield_at_range = np.array([arms.ranged.allows_shield for arms in self.arms])
        self.reload = np.array([settings.weapons[arms.ranged.weapon].reload for arms in self.arms])
        self.declared = np.array([bool(fighter.parry) and self.timed for fighter in fighters])
        self.holds_back = np.array([fighter.parry == "full" and self.timed for fighter in fighters])
        self.parries = self.each("parries") * self.declared
        self.blocks = self.each("blocks") * self.each("shield").astype(bool)
        self.parry_speed = np.array([SPEEDS.index(fighter.parry_speed) for fighter in fighters])
        self.speed = np.array([SPEEDS.index(settings.maneuvers.list[name].speed) for name in self.hands["maneuver"]])
        self.pull = self._pulls()
        self._lay_out_wounds_and_wear()
        self._lay_out_range(distance)
        self._lay_out_times()
        self._lay_out_cases()

        # An OB depends on the foe only through his weapon, and a DB on the attack only through its weapon and maneuver.
        self._foe_weapons, self._foe_weapon = _distinct(self.guards.select("parry_weapon"))
        self._threats, self._threat = _distinct(self.hands.select("weapon", "maneuver"))
        self._ob = Ladders((self.hands.height, self._foe_weapons.height, 2), 1, self._work_ob)
        self._db = Ladders((self._threats.height, len(fighters), 3, 2, 2), 1, self._work_db)
        self._results = Ladders((self.cases.height, 7, 2), len(RESULT), self._work_results)

    def each(self, field: str) -> Any:
        return np.array([getattr(fighter, field) for fighter in self.fighters])

    @property
    def most_blows_a_round(self) -> int:
        """How many attacks all these fighters together can make in a round."""
        if not self.clocked:
            return len(self.fighters)
        quickest = self.attack_ticks.reshape(-1, 2).min(axis=1)
        return int(np.ceil(self.round / quickest).sum())

    def guarding(self, fighter: Fighter) -> int:
        """The percentage of a round that his declared blocks and parries take."""
        cost = self.rules.settings.parry.activity
        parrying = fighter.parries * getattr(cost, fighter.parry) if fighter.parry else 0
        return int(self.timed * (parrying + fighter.blocks * cost.block * bool(fighter.shield)))

    def _hand(self, fighter: Fighter, arm: Arm) -> dict[str, Any]:
        # On the clock, blocks and parries cost time and not activity.
        spent_on_guarding = 0 if arm.shoots or self.clocked else self.guarding(fighter)
        return {
            "weapon": arm.weapon,
            "ranks": arm.ranks,
            "category_ranks": arm.category_ranks,
            "degree": arm.degree,
            "best_degree": arm.best_degree,
            "size": fighter.size,
            "ob": arm.ob,
            "attacker_st": fighter.st,
            "attacker_ag": fighter.ag,
            "attacker_sd": fighter.sd,
            "attacker_at": fighter.at,
            "maneuver": maneuver_with(arm, fighter, self.rules),
            "activity": 100 - spent_on_guarding,
            "own_parry": None if arm.shoots else fighter.parry,
        }

    def _guard(self, fighter: Fighter, arm: Arm) -> dict[str, Any]:
        names = (*defense.OWN_COLUMNS, "parry", "parry_speed", "magic_armor", "creature")
        return {name: getattr(fighter, name) for name in names} | {"parry_weapon": arm.weapon}

    def _pulls(self) -> Ints:
        """How far each hand lowers a critical's roll that would kill."""
        own = self.hands.with_columns(
            monk=np.repeat(self.each("monk"), 2), best=pl.coalesce("best_degree", "degree", TOP_DEGREE)
        )
        limit = own.select(
            pull_limit(pl.col("ranks").fill_null(0), "best", degree="degree", monk="monk", rules=self.rules)
        )
        arts = np.array([arm.kind == "martial arts" for arms in self.arms for arm in (arms.melee, arms.ranged)])
        pulls = arts & np.repeat(self.each("pull"), 2) & self.rules.settings.martial_arts.enabled
        return np.where(pulls, limit.to_series().to_numpy(), 0)

    def _lay_out_wounds_and_wear(self) -> None:
        lost = np.arange(self.hit_points.max() + 1) / np.maximum(self.hit_points, 1)[:, None]
        penalties = pl.select(wounds.lost_hits_penalty(pl.lit(pl.Series(lost.ravel())), self.rules))
        self.lost_hits_penalty = penalties.to_numpy().reshape(lost.shape)
        points = (
            self.guards.select(armor.suit_points(pl.col("at"), pl.col("armor_quality"), self.rules)).to_numpy().ravel()
        )
        self.armor_lost = np.ceil(self.each("armor_wear") * points - HAIR).astype(np.int64)
        marks = np.array([*dict(self.rules.settings.armor.bypass).values(), 1])
        self.wear_marks = np.ceil(marks * points[:, None] - HAIR)
        self.stops = (
            pl.select(armor.strongest_stopped(pl.lit(pl.Series([-1, *marks], dtype=pl.Float64)), self.rules))
            .to_numpy()
            .ravel()
        )

    def _lay_out_range(self, distance: float) -> None:
        """A gap is counted in moves. Rounded up, since the last move may be a short one."""
        move = self.rules.settings.fight.move
        self.moves = int(np.ceil(distance / move - HAIR))
        self.feet = np.maximum(distance - move * np.arange(self.moves, -1, -1), 0)
        shots = (
            self.hands.gather_every(2, 1)
            .select("weapon")
            .join(pl.DataFrame({"feet": self.feet}), how="cross", maintain_order="left")
        )
        modifier = shots.select(ranges.for_distance(pl.col("weapon"), pl.col("feet"), self.rules)).to_series()
        self.in_range = modifier.is_not_null().to_numpy().reshape(len(self.fighters), -1) & self.shoots[:, None]
        by_gap = modifier.fill_null(0).to_numpy().reshape(self.in_range.shape)
        self.range_modifier = np.where(self.feet > 0, by_gap, 0)  # A spell that is cast in melee has no range bonus.

    def _lay_out_times(self) -> None:
        """How long a round is, and on the clock each hand's attack and each fighter's reloading, all in ticks."""
        clock = self.rules.settings.clock
        self.round = round(clock.round / clock.tick) or 1 if self.clocked else 1
        if not self.clocked:
            return
        rules = self._with_loading_times()

        def ticks(actions: list[str | None], speeds: Ints) -> Any:
            frame = pl.DataFrame(
                {"action": pl.Series(actions, dtype=pl.String), "qu": self.qu, "speed": [SPEEDS[s] for s in speeds]}
            )
            return (
                frame.select(action_seconds("action", "qu", speed="speed", rules=rules)).fill_null(0).to_numpy().ravel()
                / clock.tick
            ).round()

        kinds = [arms.ranged.kind for arms in self.arms]
        loads = [
            f"load {arms.ranged.weapon}" if arms.ranged.kind == "missile" else "prepare a spell" for arms in self.arms
        ]
        guarding = np.floor(np.array([self.guarding(fighter) for fighter in self.fighters]) / 100 * self.round + 0.5)
        swing = ticks(["melee attack"] * len(kinds), self.speed[MELEE::2]) + guarding
        shot = ticks(["missile attack" if kind == "missile" else "cast" for kind in kinds], self.speed[SHOT::2])
        self.attack_ticks = np.column_stack([swing, shot]).ravel().astype(np.int64)
        self.load_ticks = ticks(
            [load if load in rules.settings.clock.actions else None for load in loads], self.speed[SHOT::2]
        ).astype(np.int64)

    def _with_loading_times(self) -> Rules:
        """A weapon that the clock does not list, such as a user's own bow, loads in its `reload` share of a round."""
        clock = self.rules.settings.clock
        unlisted = {
            f"load {arms.ranged.weapon}": {"seconds": max(reload / 100 * clock.round, clock.tick)}
            for arms, reload in zip(self.arms, self.reload.tolist(), strict=True)
            if reload and f"load {arms.ranged.weapon}" not in clock.actions
        }
        return self.rules.tune({"clock.actions": unlisted}) if unlisted else self.rules

    def _lay_out_cases(self) -> None:
        """The column of the table that each hand reads against each fighter."""
        pairs = self.hands.join(
            self.guards.select("at", "magic_armor", "creature"), how="cross", maintain_order="left_right"
        )
        cases = prepare(
            clean(
                pairs.select("weapon", "size", "degree", "best_degree", "at", "magic_armor", "creature"),
                self.rules,
                None,
            ),
            self.rules,
        ).select(CASE)
        self.cases, numbers = _distinct(cases)
        self.case = numbers.reshape(self.hands.height, -1)
        self.lookup = Lookup(self.cases, self.rules)
        self.fumble = cases["fumble"].to_numpy()[:: len(self.fighters)]
        tables = [self.lookup.tables[weapon] for weapon in self.hands["weapon"]]
        self.unmodified = np.array([[table.unmodified_row(die) or 0 for die in range(101)] for table in tables])
        sets = self.lookup.critical_sets
        most = max(len(each.criticals) for each in sets)
        self.codes = np.array(
            [[wounds.CODES[c] for c in each.criticals] + [-1] * (most - len(each.criticals)) for each in sets],
            dtype=np.int64,
        )
        self.one_roll = np.array([each.one_roll for each in sets])
        self.effects = wounds.effects(self.rules)

    def _parry_points(self, hand: Ints, penalty: Ints, share: Floats) -> Floats:
        points: Floats = np.floor(np.maximum(self.own_ob.to_numpy()[hand] - penalty, 0) * share + HAIR)
        return points

    def _parry_share(self, fighter: Ints, foe_weapon: pl.Series) -> Floats:
        """The share of OB that each one's tactic moves to DB, as far as his weapon can against the foe's."""
        own_weapon = self.guards["parry_weapon"].gather(fighter)
        limit = pl.select(grips.parry_limit(pl.lit(own_weapon), pl.lit(foe_weapon), self.rules))
        share: Floats = np.minimum(self.each("parry_share")[fighter], limit.to_series().to_numpy())
        return share

    def ob(self, hand: Ints, target: Ints, stunned: Ints, penalty: Ints) -> Ints:
        """The total OB of each attack. `stunned` is said of its target, and `penalty` is the attacker's."""
        return self._ob((hand, self._foe_weapon[target], stunned), penalty)[:, 0]

    def _work_ob(self, hand: Ints, foe_weapon: Ints, stunned: Ints, penalty: Ints) -> pl.DataFrame:
        fighter, attacks = hand // 2, self.hands[hand].hstack(self._foe_weapons[foe_weapon])
        can_parry = (hand % 2 == MELEE) & self.armed[fighter]
        share = np.where(can_parry, self._parry_share(fighter, attacks["parry_weapon"]), 0)
        attacks = attacks.with_columns(
            _state(stunned),
            at=pl.lit(1, pl.Int64),
            own_penalty=penalty,
            own_parry_points=self._parry_points(hand, penalty, share),
        )
        return prepare(attacks, self.rules).select("total_ob")

    def db(self, hand: Ints, target: Ints, guard: Ints, shield: Ints, stunned: Ints, penalty: Ints) -> Ints:
        """The total DB against each attack. All but `hand` are said of the target."""
        return self._db((self._threat[hand], target, guard, shield, stunned), penalty)[:, 0]

    def _work_db(
        self, threat: Ints, target: Ints, guard: Ints, shield: Ints, stunned: Ints, penalty: Ints
    ) -> pl.DataFrame:
        own_hand, attacks = 2 * target + MELEE, self._threats[threat].hstack(self.guards[target])
        by_points = self.rules.settings.parry.allows_points
        share = np.select(
            [(guard == ALL_OUT) & by_points, guard == TACTIC], [1, self._parry_share(target, attacks["weapon"])]
        )
        points = self._parry_points(own_hand, penalty, share)
        attacks = attacks.with_columns(
            _state(stunned),
            shield=pl.when(pl.Series(shield > 0)).then("shield"),
            parry=pl.when(pl.Series(guard == TACTIC)).then("parry"),
            parry_points=points,
            parry_ob=np.where(share == 1, points, np.maximum(self.own_ob.to_numpy()[own_hand] - penalty, 0)),
        )
        if not by_points:
            attacks = self._with_forced_parries(attacks, target, pl.Series(guard == ALL_OUT))
        return prepare(attacks, self.rules).select("total_db")

    def _with_forced_parries(self, attacks: pl.DataFrame, target: Ints, forced: pl.Series) -> pl.DataFrame:
        """With no parrying by points, one who can only parry makes a full parry, or a half parry if he is stunned."""
        speeds = [self._known_parry_speed(fighter) for fighter in self.fighters]
        speed = pl.Series(speeds, dtype=attacks.schema["parry_speed"]).gather(target)
        share = pl.when(pl.col("target_state").is_null()).then(pl.lit("full")).otherwise(pl.lit("half"))
        parries = forced & speed.is_not_null()
        return attacks.with_columns(
            parry=pl.when(parries).then(share.cast(attacks.schema["parry"])).otherwise("parry"),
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

    def result(self, hand: Ints, target: Ints, stops: Ints, total: Ints, unmodified: Ints) -> Ints:
        """A row of `RESULT` for each attack. `unmodified` is the row of the table that its first die reads, or 0."""
        is_unmodified = unmodified > 0
        indexes = self.case[hand, target], stops + 1, is_unmodified.astype(np.int64)
        return self._results(indexes, np.where(is_unmodified, unmodified, total.clip(0)))

    def _work_results(self, case: Ints, stops: Ints, is_unmodified: Ints, total: Ints) -> pl.DataFrame:
        # A table's unmodified rows come after its top row, and there is at most one for each face of the die.
        row = pl.Series(np.minimum(total, TOP + SIDES))
        attacks = self.lookup.locate(self.cases[case].with_columns(stops=stops - 1)).with_columns(
            total=total, unmodified=pl.when(pl.Series(is_unmodified > 0)).then(row)
        )
        results = self.lookup.results(attacks.lazy()).with_columns(faces=(pl.col("absorb") * 100).round())
        return results.select(RESULT).collect(engine="in-memory")


def _state(stunned: Ints) -> pl.Expr:
    states = pl.Series([None, "stunned"], dtype=pl.Enum(["stunned", "downed", "prone"]))
    return pl.lit(states.gather(stunned)).alias("target_state")
