"""Some fighters under some rules, as arrays that a batch of fights gathers from."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from rmlab.engine.arrays import Floats, Ints
from rmlab.engine.expressions import action_seconds, pull_limit
from rmlab.engine.grid import as_series
from rmlab.engine.scenarios import clean
from rmlab.fight.arms import Arm, arms_of, check_fighter, maneuver_with
from rmlab.fight.fighter import Fighter
from rmlab.rulekit.rounding import HAIR
from rmlab.rulekit.scenario import Scenario
from rmlab.rules.attack import TOP_DEGREE
from rmlab.rules.book import COLUMNS, OWN_DEFENSE
from rmlab.rules.modifiers import SPEEDS
from rmlab.ruleset.value import Rules

MELEE, SHOT = 0, 1


def attack_index(fighter: Ints, which: Ints | int) -> Ints:
    """The row of `Roster.attacks` with a fighter's `MELEE` attack or his `SHOT`."""
    return 2 * fighter + which


def whose(attack: Ints) -> Ints:
    return attack // 2


def is_shot(attack: Ints) -> np.ndarray:
    return np.asarray(attack % 2 == SHOT)


def _frame(rows: Sequence[Mapping[str, object]], rules: Rules) -> pl.DataFrame:
    return pl.DataFrame([COLUMNS[name].clean(as_series(name, [row[name] for row in rows]), rules) for name in rows[0]])


class Roster:
    """A fighter is an index into `fighters`.

    `attacks` has the scenario columns of each fighter's melee attack and of his shot, and `guards` his own as a target.
    """

    def __init__(self, fighters: Sequence[Fighter], rules: Rules, distance: float) -> None:
        self.fighters, self.rules = fighters, rules
        settings = rules.settings
        self.timed, self.clocked = settings.parry.timed, settings.clock.enabled
        for fighter in fighters:
            check_fighter(fighter, rules)
        self.arms = [arms_of(fighter, rules) for fighter in fighters]
        armed = list(zip(fighters, self.arms, strict=True))
        self.attacks = _frame(
            [self._attack(each, arm) for each, arms in armed for arm in (arms.melee, arms.ranged)], rules
        )
        self.guards = _frame([self._guard(fighter, arms.melee) for fighter, arms in armed], rules)
        clean(self.attacks.select("weapon", "size", "degree", "best_degree", at=1), rules, None)
        own_ob = settings.own_ob(Scenario(frozenset(self.attacks.columns), rules))
        self.own_ob: Floats = self.attacks.select(own_ob).to_series().to_numpy()

        self.hit_points, self.constitution, self.qu = (self.each(name) for name in ("hit_points", "constitution", "qu"))
        self.stun_limit = settings.wounds.stun_limit + settings.wounds.stun_per_co * self.each("co")
        self.shoots = np.array([arms.ranged.shoots for arms in self.arms])
        self.armed = np.array([not arms.melee.shoots for arms in self.arms])
        self.shield_at_range = np.array([arms.ranged.allows_shield for arms in self.arms])
        self.reload = np.array([settings.weapons[arms.ranged.weapon].reload for arms in self.arms])
        self.declared = np.array([bool(fighter.parry) and self.timed for fighter in fighters])
        self.holds_back = np.array([fighter.parry == "full" and self.timed for fighter in fighters])
        self.parries = np.where(self.declared, self.each("parries"), 0)
        self.blocks = np.array([fighter.blocks if fighter.shield else 0 for fighter in fighters])
        self.parry_speed = np.array([SPEEDS.index(fighter.parry_speed) for fighter in fighters])
        self.speed = np.array([SPEEDS.index(settings.maneuvers.list[name].speed) for name in self.attacks["maneuver"]])
        self.pull = self._pulls()
        self._lay_out_wounds_and_wear()
        self._lay_out_range(distance)
        self._lay_out_times()

    def each(self, field: str) -> np.ndarray:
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
        parries = [fighter.parry] * fighter.parries if fighter.parry else []
        return self.rules.settings.parry.activity_of(fighter.blocks if fighter.shield else 0, parries)

    def _attack(self, fighter: Fighter, arm: Arm) -> dict[str, object]:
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

    def _guard(self, fighter: Fighter, arm: Arm) -> dict[str, object]:
        names = (*OWN_DEFENSE, "parry", "parry_speed", "magic_armor", "creature")
        return {name: getattr(fighter, name) for name in names} | {"parry_weapon": arm.weapon}

    def _pulls(self) -> Ints:
        """How far each attack lowers a critical's roll that would kill."""
        own = self.attacks.with_columns(
            monk=np.repeat(self.each("monk"), 2), best=pl.coalesce("best_degree", "degree", TOP_DEGREE)
        )
        limit = own.select(
            pull_limit(pl.col("ranks").fill_null(0), "best", degree="degree", monk="monk", rules=self.rules)
        )
        arts = np.array([arm.kind == "martial arts" for arms in self.arms for arm in (arms.melee, arms.ranged)])
        pulls = arts & np.repeat(self.each("pull"), 2) & self.rules.settings.martial_arts.enabled
        return np.where(pulls, limit.to_series().to_numpy(), 0)

    def _lay_out_wounds_and_wear(self) -> None:
        """The penalty for each number of hits lost; a suit's points, those that it starts without, and those that mark its wear."""
        settings = self.rules.settings
        lost = np.arange(self.hit_points.max() + 1) / np.maximum(self.hit_points, 1)[:, None]
        penalties = pl.select(settings.wounds.lost_hits_penalty(pl.lit(pl.Series(lost.ravel()))))
        self.lost_hits_penalty = penalties.to_numpy().reshape(lost.shape)
        self.armor_points = (
            self.guards.select(settings.armor.suit_points(pl.col("at"), pl.col("armor_quality"))).to_numpy().ravel()
        )
        self.armor_lost = np.ceil(self.each("armor_wear") * self.armor_points - HAIR).astype(np.int64)
        self.wear_marks = np.ceil(np.array(settings.armor.wear_marks) * self.armor_points[:, None] - HAIR)

    def _lay_out_range(self, distance: float) -> None:
        """A gap is counted in moves. Rounded up, since the last move may be a short one."""
        move = self.rules.settings.fight.move
        self.moves = int(np.ceil(distance / move - HAIR))
        self.feet = np.maximum(distance - move * np.arange(self.moves, -1, -1), 0)
        weapons = self.attacks.gather_every(2, SHOT).select("weapon")
        shots = weapons.join(pl.DataFrame({"feet": self.feet}), how="cross", maintain_order="left")
        modifier = shots.select(
            self.rules.settings.range.modifier(pl.col("weapon"), pl.col("feet"), self.rules)
        ).to_series()
        self.in_range = modifier.is_not_null().to_numpy().reshape(len(self.fighters), -1) & self.shoots[:, None]
        by_gap = modifier.fill_null(0).to_numpy().reshape(self.in_range.shape)
        self.range_modifier = np.where(self.feet > 0, by_gap, 0)  # A spell that is cast in melee has no range bonus.

    def _lay_out_times(self) -> None:
        """How long a round is, and on the clock each attack and each fighter's reloading, all in ticks."""
        clock = self.rules.settings.clock
        self.round = max(round(clock.round / clock.tick), 1) if self.clocked else 1
        if not self.clocked:
            return
        rules = self._with_loading_times()

        def ticks(actions: list[str | None], speeds: Ints) -> Floats:
            frame = pl.DataFrame(
                {"action": pl.Series(actions, dtype=pl.String), "qu": self.qu, "speed": [SPEEDS[s] for s in speeds]}
            )
            seconds = frame.select(action_seconds("action", "qu", speed="speed", rules=rules)).to_series().fill_null(0)
            return (seconds / clock.tick).round().to_numpy()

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
