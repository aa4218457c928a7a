"""Lay out some fighters under some rules, as arrays that a batch of fights gathers from."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from rmlab.aernth.clock import action_seconds
from rmlab.core.engine.arrays import Bools, Ints
from rmlab.core.rounding import HAIR
from rmlab.core.rule_set import Rules
from rmlab.core.rules.rmss.encounter import POSITIONS
from rmlab.core.rules.rmss.modifiers import SPEEDS
from rmlab.core.rules.scenario import Scenario
from rmlab.fight.fixed.attacks import AttackArrays, Ranges
from rmlab.fight.fixed.parries import Parries
from rmlab.fight.fixed.traits import Traits
from rmlab.fighters.arms import Arm, arms_of, disarmed
from rmlab.fighters.columns import frame_of, guard_columns
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.legality import check_fighter
from rmlab.fighters.parry_limit import usable_parry_speed

ENDLESS = 2**40


class Roster:
    """All that no fight changes about some fighters.

    A fighter is an index into `fighters`, and each array has a value for each of them.

    The given fighters come first. One who can throw his weapon or run out of spells comes again after those, with the arms
    that he has left; `afterwards` says where. If a house rule can disarm, all those `armed_count` come again, disarmed.
    `guards` has each one's scenario columns as a target.
    """

    def __init__(self, given: Sequence[Fighter], rules: Rules, distance: float) -> None:
        for fighter in dict.fromkeys(given):
            check_fighter(fighter, rules)
        self.rules, settings = rules, rules.settings
        self.timed, self.clocked = settings.timed_parries.timed, settings.clock.enabled
        # The length of a round: 1, or on the clock its ticks.
        self.round = max(round(settings.clock.round / settings.clock.tick), 1) if self.clocked else 1

        self.fighters, self.arms = list(given), [arms_of(fighter, rules) for fighter in given]
        self.afterwards = np.arange(len(given))
        for index, fighter in enumerate(given):
            if left := self.arms[index].afterwards:
                self.afterwards[index] = len(self.fighters)
                self.fighters.append(fighter)
                self.arms.append(left)
        self.afterwards = np.append(self.afterwards, np.arange(len(given), len(self.fighters)))
        self.armed_count = len(self.fighters)
        self.may_disarm = any(rule.enabled and "each_round.disarmed" in rule.formulas for rule in settings.house.rules)
        if self.may_disarm:
            self.arms += [disarmed(*each, rules) for each in zip(self.arms, self.fighters, strict=True)]
            self.fighters *= 2
            self.afterwards = np.concatenate([self.afterwards, self.afterwards + self.armed_count])
        self.attacks = AttackArrays(self.fighters, self.arms, rules)
        self.ranges = Ranges(self.attacks, rules, distance)
        armed = zip(self.fighters, self.arms, strict=True)
        self.guards = frame_of([guard_columns(fighter, arms.melee) for fighter, arms in armed], rules)

        self.qu = self.each("qu")
        self.told_to_stay_back = np.array([fighter.line == "back" for fighter in self.fighters])
        is_untold = np.array([fighter.line is None for fighter in self.fighters])
        self.would_stay_back: Bools = is_untold & self.attacks.is_shot[self.attacks.main]
        self.circles: Bools = self.each("circles")
        self.takes_nearest: Bools = self.each("target") == "nearest"
        self.takes_weakest: Bools = self.each("target") == "weakest"
        self._lay_out_bodies()
        self.traits = Traits(self.fighters, self.guards.hstack([pl.Series("hit_points", self.hit_points)]), rules)
        self._lay_out_wear()
        self._lay_out_guards()
        self._lay_out_weapons()

    def each(self, field: str) -> np.ndarray:
        """Gather one of the fighters' fields into an array."""
        return np.array([getattr(fighter, field) for fighter in self.fighters])

    def in_back_line(self, side: Ints, standing: Bools) -> Bools:
        """Find who starts in the back line: all who are told to, and any other shooter who has someone to stand in front.

        `side` has the fighters of one side along its last axis, and `standing` says which of them start the fight so.
        """
        told, would = self.told_to_stay_back[side], self.would_stay_back[side]
        return np.asarray(told | (would & (standing & ~told & ~would).any(axis=-1, keepdims=True)))

    @cached_property
    def times(self) -> "Times":
        return Times(self)

    def most_blows_a_round(self, fighter: int) -> int:
        """Count the attacks that he can make in a round, at the most."""
        most = 0
        for each in {fighter, int(self.afterwards[fighter])}:
            turns = 1
            if self.clocked:
                quickest = min(
                    self.times.melee[each].min() + self.times.guarding[each].min(), self.times.shot[each].min()
                )
                turns = int(np.ceil(self.round / quickest))
            victims = (
                1 + self.rules.settings.encounter.ball_catches if self.attacks.is_ball[self.attacks.shot[each]] else 1
            )
            most = max(most, turns * victims * self.attacks.most_in_a_turn(each))
        return most

    def _lay_out_bodies(self) -> None:
        """Lay out what each can take, and his penalty for each number of hits lost and of exhaustion points used."""
        wounds, exhaustion = self.rules.settings.wounds, self.rules.settings.exhaustion
        self.hit_points: Ints = self.each("hit_points")
        self.dying_past: Ints = self.hit_points + self.each("constitution")
        self.slowed_past: Ints = np.floor(self.hit_points * wounds.slowed_over + HAIR).astype(np.int64)
        self.stun_limit = wounds.stun_limit + wounds.stun_per_co * self.each("co")
        # For "stun" and "bleed", who ignores it.
        self.ignores = {"stun": self.each("ignores").astype(bool), "bleed": self.each("ignores") == "stun and bleeding"}

        lost = np.arange(self.hit_points.max() + 1) / np.maximum(self.hit_points, 1)[:, None]
        penalties = pl.select(wounds.lost_hits_penalty(pl.lit(pl.Series(lost.ravel()))))
        self.lost_hits_penalty: Ints = penalties.to_numpy().reshape(lost.shape)

        self.exhaustion_points = exhaustion.points_of(self.each("co"))
        used = np.arange(np.ceil(self.exhaustion_points.max()) + 1) / self.exhaustion_points[:, None]
        penalties = pl.select(exhaustion.penalty(pl.lit(pl.Series(used.ravel()))))
        self.exhaustion_penalty: Ints = penalties.to_numpy().reshape(used.shape)

    def _lay_out_wear(self) -> None:
        """Lay out each suit's points, those that it starts without, and those that mark its wear."""
        armor = self.rules.settings.armor
        points = self.guards.select(armor.suit_points(pl.col("at"), pl.col("armor_quality")))
        self.armor_points = points.to_numpy().ravel()
        self.armor_lost = np.ceil(self.each("armor_wear") * self.armor_points - HAIR).astype(np.int64)
        self.wear_marks = np.ceil(np.array(armor.wear_marks) * self.armor_points[:, None] - HAIR)

    def _lay_out_guards(self) -> None:
        """Lay out how each parries and blocks."""
        fighters, parry = self.fighters, self.rules.settings.parry
        # Nobody parries with a spell.
        self.can_parry: Bools = ~self.attacks.is_shot[self.attacks.melee]
        self.parries = Parries(fighters, self.can_parry, self.rules)
        # For each attack, whether its owner's parry comes off it.
        self.is_lowered_by_parry: Bools = self.attacks.is_in_melee & self.can_parry[self.attacks.owner]
        self.blocks = np.array([(each.blocks if self.timed else 1) if each.shield else 0 for each in fighters])
        speeds = [usable_parry_speed(fighter, self.rules) for fighter in fighters]
        self.guards = self.guards.with_columns(parry_speed=pl.Series(speeds, dtype=self.guards.schema["parry_speed"]))
        # With no parry that he knows, he is too slow for any attack.
        self.parry_speed = np.array([SPEEDS.index(speed) if speed else len(SPEEDS) for speed in speeds])
        # By position, and by whether the target is surprised, whether an attack gets past parries and shields.
        ways = [{"position": position, "surprised": surprised} for position in POSITIONS for surprised in (False, True)]
        attacks = frame_of(ways, self.rules)
        foiled = parry.foiled(Scenario(frozenset(attacks.columns), self.rules))
        self.foils: Bools = attacks.with_columns(foiled=foiled)["foiled"].to_numpy().reshape(len(POSITIONS), -1)

    def _lay_out_weapons(self) -> None:
        """Lay out what each can shoot, and the percentages of a round that his weapons take."""
        activity, attacks = self.rules.settings.activity, self.attacks
        shots = [attacks.arms[attack] for attack in attacks.shot]
        is_spell = attacks.is_spell[attacks.shot]
        self.has_shot: Bools = attacks.is_shot[attacks.shot]
        self.armed: Bools = attacks.is_in_melee[attacks.melee]
        self.is_innate = np.array([bool(arm.innate) for arm in shots])
        self.breathes = np.array([arm.innate == "breath" for arm in shots])
        self.shot_chance = np.array([arms.shot_chance for arms in self.arms])
        self.throws: Bools = attacks.is_thrown[attacks.shot]
        self.shots = np.array([ENDLESS if arms.shots is None else arms.shots for arms in self.arms])
        usual = self.rules.settings.casting.prepare
        prepares = [usual if own is None else own for own in self.each("prepare")]
        self.prepare: Ints = np.where(is_spell & ~self.is_innate, prepares, 0)
        self.shield_at_range = np.array([arm.settings.allows_shield for arm in shots])

        self.shot_takes: Ints = np.where(is_spell, activity.cast, activity.missile_most)
        self.reload = np.array([arm.settings.reload if arm.settings.kind == "missile" else 0 for arm in shots])
        self.draw_melee = np.array([self._drawing(arms.melee, arms.shot) for arms in self.arms])
        drawing = np.array([self._drawing(arm, arms.melee) for arm, arms in zip(shots, self.arms, strict=True)])
        # On the clock, loading has a time of its own.
        self.draw_shot = drawing if self.clocked else drawing + self.reload

        # How much of a round can go on other things and still leave enough for his attack.
        maneuvers = self.rules.settings.maneuvers.list
        swings = attacks.frame[attacks.melee]
        kinds = [maneuvers[name].kind for name in swings["maneuver"]]
        self.reacts: Bools = np.array(kinds) == "react"
        # Whether his attack can follow a foe who flees.
        self.follows: Bools = np.array(kinds) != "full"
        least = [getattr(activity.least, kind) for kind in kinds]
        self.spare_in_melee: Ints = np.maximum(swings["activity"].to_numpy().astype(np.int64) - least, 0)
        least_for_a_shot = np.where(self.each("hurry"), activity.missile_least, activity.missile_most)
        self.spare_in_a_shot: Ints = 100 - np.minimum(least_for_a_shot, activity.missile_most)

    def _drawing(self, wanted: Arm, held: Arm | None) -> int:
        """Give the percentage of a round that taking up a weapon takes.

        Fists, claws and spells are always at hand, and so is a weapon that he had meant to throw, or held while he
        breathed. A bow is just dropped.
        """
        is_at_hand = held and (held.weapon == wanted.weapon or held.from_afar)
        if wanted.settings.kind not in ("melee", "missile") or is_at_hand:
            return 0
        activity = self.rules.settings.activity
        drops_it = held and held.settings.kind == "missile"
        return activity.drop_and_draw if drops_it else activity.change_weapons


class Times:
    """How long a roster's actions take on Aernth's clock, in ticks.

    The arrays are by fighter, and then by whether he is slowed by his lost hits.
    """

    def __init__(self, roster: Roster) -> None:
        self._roster, attacks = roster, roster.attacks
        shots = [attacks.arms[attack] for attack in attacks.shot]
        self._rules = _with_loading_times(roster.rules, shots)

        def ticks(actions: list[str | None], attack: Ints) -> Ints:
            slowed = roster.qu - roster.rules.settings.wounds.initiative_penalty
            return np.column_stack([self._ticks(actions, qu, attacks.speed[attack]) for qu in (roster.qu, slowed)])

        self.melee: Ints = ticks(["melee attack"] * len(shots), attacks.melee)
        # What his blocks and parries add to that. This one is by fighter, and then by his parry.
        self.guarding = self.of_activity(roster.parries.guarding)
        preparing = roster.prepare[:, None] * ticks(["prepare a spell"] * len(shots), attacks.shot)
        self.shot: Ints = preparing + ticks([_shooting(arm) for arm in shots], attacks.shot)
        listed = self._rules.settings.clock.actions
        loads = [f"load {arm.weapon}" if f"load {arm.weapon}" in listed else None for arm in shots]
        self.load: Ints = ticks(loads, attacks.shot)

    def of_activity(self, percent: Ints) -> Ints:
        """Turn a percentage of a round into the nearest number of ticks."""
        return np.floor(percent / 100 * self._roster.round + 0.5).astype(np.int64)

    def _ticks(self, actions: list[str | None], qu: np.ndarray, speeds: Ints) -> Ints:
        frame = pl.DataFrame(
            {"action": pl.Series(actions, dtype=pl.String), "qu": qu, "speed": [SPEEDS[speed] for speed in speeds]}
        )
        seconds = frame.select(action_seconds("action", "qu", speed="speed", rules=self._rules)).to_series()
        return (seconds.fill_null(0) / self._rules.settings.clock.tick).round().cast(pl.Int64).to_numpy()


def _shooting(arm: Arm) -> str:
    if arm.is_spell:
        return "cast"
    return "throw" if arm.thrown else "missile attack"


def _with_loading_times(rules: Rules, shots: list[Arm]) -> Rules:
    """Give the clock a time to load each weapon that it does not list, such as a user's own bow: its `reload` of a round."""
    clock = rules.settings.clock
    unlisted = {
        f"load {arm.weapon}": {"seconds": max(arm.settings.reload / 100 * clock.round, clock.tick)}
        for arm in shots
        if arm.settings.reload and f"load {arm.weapon}" not in clock.actions
    }
    return rules.tune({"clock.actions": unlisted}) if unlisted else rules
