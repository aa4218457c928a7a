"""Some fighters under some rules, as arrays that a batch of fights gathers from.

Every bonus and every result here is worked out by the same code as `odds`, once for each state that comes up.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from rmlab.attack.bonuses import CASE, prepare
from rmlab.attack.dice import Ints
from rmlab.attack.grid import as_series
from rmlab.attack.results import Lookup
from rmlab.attack.scenarios import clean
from rmlab.errors import InputError
from rmlab.fight.fighter import Fighter
from rmlab.play.declaration import declare
from rmlab.rules import armor, categories, offense, ranges, wounds
from rmlab.rules.clock import action_seconds
from rmlab.rules.columns import COLUMNS, SPEEDS
from rmlab.rules.given import Given
from rmlab.rules.martial_arts import pull_limit
from rmlab.rules.rounding import HAIR
from rmlab.rules.settings.weapons import SHOT_KINDS
from rmlab.rules.value import Rules

# A ladder has this many rungs: penalties from 0 up, or a block of totals.
RUNGS = 256
MELEE, SHOT = 0, 1
# What a defender sets against an attack: nothing, his tactic's parry, or all the OB that he may use.
OPEN, TACTIC, ALL_OUT = 0, 1, 2
RESULT = ("hits", "laps", "top_set", "set", "faces", "armor_damage")
_BLOCKS = 32


class Ladders:
    """Whole numbers by some small indexes and a rung. `work` fills the ladders of indexes that have not come up before."""

    def __init__(self, shape: tuple[int, ...], width: int, work: Callable[..., Any]) -> None:
        self._shape, self._work = shape, work
        self._place = np.full(np.prod(shape), -1, dtype=np.int32)
        self._values = np.zeros((0, width), dtype=np.int32)

    def __call__(self, indexes: tuple[Any, ...], rung: Ints) -> Ints:
        keys = np.ravel_multi_index(indexes, self._shape)
        if len(new := np.unique(keys[self._place[keys] < 0])):
            self._place[new] = len(self._values) + RUNGS * np.arange(len(new))
            fresh = self._work(
                *(np.repeat(index, RUNGS) for index in np.unravel_index(new, self._shape)),
                np.tile(np.arange(RUNGS), len(new)),
            )
            self._values = np.concatenate([self._values, fresh.to_numpy().astype(np.int32)])
        found: Ints = self._values.take(self._place[keys] + rung, axis=0)
        return found


def _frame(rows: list[dict[str, Any]], rules: Rules) -> pl.DataFrame:
    return pl.DataFrame([COLUMNS[name].clean(as_series(name, [row[name] for row in rows]), rules) for name in rows[0]])


class Roster:
    """A fighter is an index into `fighters`. A *hand* is a fighter's melee attack or his shot: 2 × his index + which."""

    def __init__(self, fighters: Sequence[Fighter], rules: Rules, distance: float) -> None:
        self.fighters, self.rules = fighters, rules
        settings = rules.settings
        self.timed, self.clocked = settings.parry.timed, settings.clock.enabled
        for fighter in fighters:
            self._check(fighter)
        self.hands = _frame([self._hand(fighter, which) for fighter in fighters for which in (MELEE, SHOT)], rules)
        self.guards = _frame([self._guard(fighter) for fighter in fighters], rules)
        self.own_ob = self.hands.select(offense.own_total(Given(frozenset(self.hands.columns), rules))).to_series()

        self.hit_points, self.constitution, self.qu = (self.each(name) for name in ("hit_points", "constitution", "qu"))
        self.stun_limit = settings.wounds.stun_limit + settings.wounds.stun_per_co * self.each("co")
        self.shoots = np.array([self._kind(fighter.weapon) in SHOT_KINDS for fighter in fighters])
        self.armed = np.array([self._kind(fighter.sidearm or fighter.weapon) not in SHOT_KINDS for fighter in fighters])
        self.reload = np.array([settings.weapons[fighter.weapon].reload for fighter in fighters])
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

        count = len(fighters)
        self.ob = Ladders((2 * count, 2), 1, self._work_ob)
        self.db = Ladders((2 * count, count, 3, 2, 2), 1, self._work_db)
        self.results = Ladders((self.cases.height, 7, _BLOCKS + 1), len(RESULT), self._work_results)

    def each(self, field: str) -> Any:
        return np.array([getattr(fighter, field) for fighter in self.fighters])

    def _kind(self, weapon: str) -> str:
        return self.rules.settings.weapons[self.rules.arsenal.name(weapon)].kind

    def _maneuver(self, fighter: Fighter, weapon: str) -> str:
        """An archer's maneuver may suit only one of his weapons. With the other he makes the plain attack."""
        suited = categories.maneuvers_of(
            categories.categories_of(self.rules)[self.rules.arsenal.name(weapon)], self.rules
        )
        plain = (name for name, m in suited.items() if (m.speed, m.kind, m.special) == ("normal", "pressing", False))
        return fighter.attack if fighter.attack in suited or not fighter.sidearm else next(plain, fighter.attack)

    def _check(self, fighter: Fighter) -> None:
        for weapon in filter(None, (fighter.weapon, fighter.sidearm)):
            if problems := tactic_problems(fighter, weapon, self._maneuver(fighter, weapon), self.rules):
                raise InputError(
                    f"{fighter.name}'s tactic ({fighter.tactic}) is not legal under {self.rules.name}. {' '.join(problems)}"
                )

    def guarding(self, fighter: Fighter) -> int:
        """The percentage of a round that his declared blocks and parries take."""
        cost = self.rules.settings.parry.activity
        parrying = fighter.parries * getattr(cost, fighter.parry) if fighter.parry else 0
        return int(self.timed * (parrying + fighter.blocks * cost.block * bool(fighter.shield)))

    def _hand(self, fighter: Fighter, which: int) -> dict[str, Any]:
        drawn = which == MELEE and fighter.sidearm is not None and self._kind(fighter.weapon) in SHOT_KINDS
        weapon = fighter.sidearm if drawn and fighter.sidearm else fighter.weapon
        melee = self._kind(weapon) not in SHOT_KINDS
        return {
            "weapon": weapon,
            "ranks": fighter.sidearm_ranks if drawn else fighter.ranks,
            "category_ranks": None if drawn else fighter.category_ranks,
            "attacker_st": fighter.st,
            "attacker_ag": fighter.ag,
            "attacker_at": fighter.at,
            "maneuver": self._maneuver(fighter, weapon),
            # On the clock, blocks and parries cost time and not activity.
            "activity": 100 - self.guarding(fighter) * (melee and not self.clocked),
            "own_parry": fighter.parry if melee else None,
        } | {name: getattr(fighter, name) for name in ("ob", "size", "degree", "best_degree")}

    def _guard(self, fighter: Fighter) -> dict[str, Any]:
        names = [
            "at",
            "db",
            "qu",
            "ag",
            "intuition",
            "dodge_ranks",
            "parry_ranks",
            "shield_ranks",
            "shield",
            "parry",
            "parry_speed",
        ]
        held = {name: getattr(fighter, name) for name in (*names, "magic_armor", "armor_quality", "creature")}
        return held | {"parry_weapon": self._hand(fighter, MELEE)["weapon"]}

    def _pulls(self) -> Ints:
        own = self.hands.gather_every(2).with_columns(
            monk=self.each("monk"), best=pl.coalesce("best_degree", "degree", 4)
        )
        limit = own.select(
            pull_limit(pl.col("ranks").fill_null(0), "best", degree="degree", monk="monk", rules=self.rules)
        )
        arts = np.array([self._kind(fighter.weapon) == "martial arts" for fighter in self.fighters])
        pulls: Ints = limit.to_series().to_numpy() * arts * self.each("pull") * self.rules.settings.martial_arts.enabled
        return pulls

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
        self.range_modifier = modifier.fill_null(0).to_numpy().reshape(self.in_range.shape)

    def _lay_out_times(self) -> None:
        """How long a round is, and on the clock each hand's attack and each fighter's reloading, all in ticks."""
        clock = self.rules.settings.clock
        self.round = round(clock.round / clock.tick) or 1 if self.clocked else 1
        if not self.clocked:
            return

        def ticks(actions: list[str | None], speeds: Ints) -> Any:
            frame = pl.DataFrame(
                {"action": pl.Series(actions, dtype=pl.String), "qu": self.qu, "speed": [SPEEDS[s] for s in speeds]}
            )
            return (
                frame.select(action_seconds("action", "qu", speed="speed", rules=self.rules))
                .fill_null(0)
                .to_numpy()
                .ravel()
                / clock.tick
            ).round()

        kinds = [self._kind(fighter.weapon) for fighter in self.fighters]
        loads = [
            f"load {f.weapon}" if kind == "missile" else "prepare a spell"
            for f, kind in zip(self.fighters, kinds, strict=True)
        ]
        guarding = np.floor(np.array([self.guarding(fighter) for fighter in self.fighters]) / 100 * self.round + 0.5)
        swing = ticks(["melee attack"] * len(kinds), self.speed[MELEE::2]) + guarding
        shot = ticks(["missile attack" if kind == "missile" else "cast" for kind in kinds], self.speed[SHOT::2])
        self.attack_ticks = np.column_stack([swing, shot]).ravel().astype(np.int64)
        self.load_ticks = ticks(
            [load if load in clock.actions else None for load in loads], self.speed[SHOT::2]
        ).astype(np.int64)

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
        self.cases = cases.unique(maintain_order=True)
        numbered = cases.join(self.cases.with_row_index("case"), on=CASE, maintain_order="left")
        self.case = numbered["case"].to_numpy().astype(np.int64).reshape(self.hands.height, -1)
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

    def _parry_points(self, hand: Ints, penalty: Ints, share: Any) -> Any:
        return np.floor(np.maximum(self.own_ob.to_numpy()[hand] - penalty, 0) * share + HAIR)

    def _work_ob(self, hand: Ints, stunned: Ints, penalty: Ints) -> pl.DataFrame:
        share = self.each("parry_share")[hand // 2] * (hand % 2 == MELEE) * self.armed[hand // 2]
        attacks = self.hands[hand].with_columns(
            _state(stunned),
            at=pl.lit(1, pl.Int64),
            own_penalty=penalty,
            own_parry_points=self._parry_points(hand, penalty, share),
        )
        return prepare(attacks, self.rules).select("total_ob")

    def _work_db(
        self, hand: Ints, target: Ints, guard: Ints, shield: Ints, stunned: Ints, penalty: Ints
    ) -> pl.DataFrame:
        own_hand = 2 * target + MELEE
        share = np.select([guard == ALL_OUT, guard == TACTIC], [1, self.each("parry_share")[target]])
        points = self._parry_points(own_hand, penalty, share)
        attacks = (
            self.hands[hand, ["weapon", "maneuver"]]
            .hstack(self.guards[target])
            .with_columns(
                _state(stunned),
                shield=pl.when(pl.Series(shield > 0)).then("shield"),
                parry=pl.when(pl.Series(guard == TACTIC)).then("parry"),
                parry_points=points,
                parry_ob=np.where(share == 1, points, np.maximum(self.own_ob.to_numpy()[own_hand] - penalty, 0)),
            )
        )
        return prepare(attacks, self.rules).select("total_db")

    def _work_results(self, case: Ints, stops: Ints, block: Ints, rung: Ints) -> pl.DataFrame:
        """The last block holds the rows of the table itself, for the unmodified ones."""
        attacks = self.lookup.locate(self.cases[case].with_columns(stops=stops - 1)).with_columns(
            total=block * RUNGS + rung,
            unmodified=pl.when(pl.Series(block == _BLOCKS)).then(pl.Series(np.minimum(rung, 250))),
        )
        results = self.lookup.results(attacks.lazy()).with_columns(faces=(pl.col("absorb") * 100).round())
        return results.select(RESULT).collect(engine="in-memory")

    def result(self, hand: Ints, target: Ints, stops: Ints, total: Ints, unmodified: Ints) -> Ints:
        """A row of `RESULT` for each attack."""
        place = np.where(unmodified > 0, _BLOCKS * RUNGS + unmodified, total.clip(0, _BLOCKS * RUNGS - 1))
        return self.results((self.case[hand, target], stops + 1, place // RUNGS), place % RUNGS)


def _state(stunned: Ints) -> pl.Expr:
    states = pl.Series([None, "stunned"], dtype=pl.Enum(["stunned", "downed", "prone"]))
    return pl.lit(states.gather(stunned)).alias("target_state")


def tactic_problems(fighter: Fighter, weapon: str, maneuver: str, rules: Rules) -> tuple[str, ...]:
    """Why a fighter could not declare his tactic with this weapon in a round."""
    timed, shoots = rules.settings.parry.timed, rules.settings.weapons[rules.arsenal.name(weapon)].kind in SHOT_KINDS
    parries = (
        [f"{fighter.parry_speed} {fighter.parry}"]
        * (fighter.parries if timed else 1)
        * bool(fighter.parry and not shoots)
    )
    return declare(
        [] if fighter.parry == "full" and timed and not shoots else maneuver,
        ob=100,
        weapon=weapon,
        blocks=fighter.blocks * timed * bool(fighter.shield),
        parries=parries,
        parry_points=100 * fighter.parry_share * (not shoots),
        known=fighter.maneuvers,
        rules=rules,
    ).problems
