"""What one fighter does to another in a round, from the exact odds of his attacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from rmlab.engine.arrays import Floats, Ints, distinct
from rmlab.engine.expressions import action_seconds
from rmlab.engine.odds import prepared_odds
from rmlab.engine.prepared import prepare
from rmlab.fight.arms import Arm, arms_of
from rmlab.fight.columns import Columns, attack_columns, frame_of, guard_columns, guarding, own_obs
from rmlab.fight.fighter import Fighter
from rmlab.rules.book import COLUMNS
from rmlab.rules.modifiers import SPEEDS
from rmlab.ruleset.value import Rules

_MEASURES = {
    "out": pl.col("p_out"),
    "stun": pl.col("p_stun"),
    "hits": pl.col("mean_total_hits"),
    "bleed": pl.col("mean_bleed"),
    "hits_squared": pl.col("sd_hits") ** 2 + pl.col("mean_hits") ** 2,
}
# One who is about to fall has lost this share of his hit points.
_HITS_LOST = 0.875
# The round in which he has come to that, for a house rule that asks.
_LATE_ROUND = 8
# One who is stunned parries with half his OB or with none. This share brings the estimate nearest to the duels.
_STUNNED_PARRY = 0.15
# The fields that ranks give an attacker.
_OF_THE_ATTACK = ("ranks", "category_ranks", "two_weapon_ranks", "degree", "best_degree")


class Forms:
    """Some fighters as scenario columns. `blows` has a row for each attack that one makes in a round, or may make."""

    def __init__(self, fighters: Sequence[Fighter], rules: Rules) -> None:
        self.rules = rules
        rows: list[Columns] = []
        notes, guards, held = [], [], []
        for form, fighter in enumerate(fighters):
            arms = arms_of(fighter, rules)
            made = [
                (routine.share, place, arm)
                for routine in arms.routines
                for place, arm in enumerate(
                    arms.attacks[at] for at in routine.attacks for _ in range(arms.attacks[at].times)
                )
            ]
            # The first row of each is what he parries with. A caster with no hand weapon casts in melee too.
            blows = [(False, *each) for each in made or [(1.0, 0, arms.melee)]]
            if arms.shot and not arms.shot.thrown:
                blows.append((True, 1.0, 0, arms.shot))
            held.append(len(rows))
            for from_afar, share, place, arm in blows:
                pace, activity = _pace(fighter, arm, rules)
                rows.append(attack_columns(fighter, arm, rules) | activity)
                notes.append((form, from_afar, share * pace, place, arm.is_main, arm.shoots))
            guards.append(guard_columns(fighter, arms.melee) | {"hit_points": fighter.hit_points})
        self.blows, self.guards, self.held = frame_of(rows, rules), frame_of(guards, rules), np.array(held)
        self.notes = pl.DataFrame(notes, ["form", "from_afar", "a_round", "place", "is_main", "is_shot"], orient="row")
        self.shoots = np.isin(np.arange(len(fighters)), self.notes.filter("from_afar")["form"])
        self.share = np.array([fighter.parry_share for fighter in fighters], dtype=np.float64)
        self.qu = np.array([fighter.qu for fighter in fighters])
        self.speed = np.array([SPEEDS.index(rules.settings.maneuvers.list[each.attack].speed) for each in fighters])
        # How many attacks of a round his shield and his declared parry meet.
        timed = rules.settings.parry.timed
        self.blocks = np.array([fighter.blocks if timed else np.inf for fighter in fighters])
        self.parries = np.array([fighter.parries if timed else np.inf for fighter in fighters])
        if rules.settings.clock.enabled:
            self.notes = self.notes.with_columns(pl.col("a_round") * self._on_the_clock(fighters))

    def _on_the_clock(self, fighters: Sequence[Fighter]) -> pl.Series:
        """How many times as often each blow is struck as in rounds."""
        form, clock = self.notes["form"].to_numpy(), self.rules.settings.clock
        speed = pl.Series([SPEEDS[each] for each in self.speed[form]])
        seconds = pl.select(action_seconds("melee attack", pl.Series(self.qu[form]), speed=speed, rules=self.rules))
        guarded = np.array([guarding(fighter, self.rules) for fighter in fighters])[form] / 100
        return 1 / (seconds.to_series() / clock.round + pl.Series(np.where(self.notes["is_shot"], 0, guarded)))


def _pace(fighter: Fighter, arm: Arm, rules: Rules) -> tuple[float, dict[str, object]]:
    """How often in a round he can make an attack, and the activity that a hurried shot is left with."""
    activity = rules.settings.activity
    if arm.is_spell:
        return 1 / (1 + (rules.settings.casting.prepare if fighter.prepare is None else fighter.prepare)), {}
    if not arm.shoots:
        return 1.0, {}
    least = activity.missile_least if fighter.hurry else activity.missile_most
    for_the_shot = max(100 - arm.settings.reload, least)
    return 100 / (arm.settings.reload + for_the_shot), {"activity": for_the_shot}


@dataclass(frozen=True)
class Side:
    """One side of many duels. In each it is one of `forms`, with the fields in that row of `trained`, if there is one."""

    forms: Forms
    form: Ints
    trained: pl.DataFrame | None = None

    def attacks(self, duel: Ints, blow: Ints) -> pl.DataFrame:
        """The scenario columns of some of the `blows`, each in its duel."""
        columns = self.forms.blows[blow]
        if self.trained is None:
            return columns
        is_main = pl.lit(self.forms.notes["is_main"].gather(blow))
        return columns.with_columns(
            pl.when(is_main)
            .then(own.gather(duel))
            .otherwise(columns.get_column(own.name, default=None))
            .alias(own.name)
            for own in self.trained
            if own.name in _OF_THE_ATTACK
        )

    @property
    def guards(self) -> pl.DataFrame:
        """His scenario columns as a target, in each duel."""
        columns = self.forms.guards[self.form]
        if self.trained is None:
            return columns
        return columns.with_columns(self.trained.drop(_OF_THE_ATTACK, strict=False))

    @property
    def ob(self) -> Floats:
        """The OB that he parries with."""
        return own_obs(self.attacks(np.arange(len(self.form)), self.forms.held[self.form]), self.forms.rules).to_numpy()


def exchange(attacker: Side, target: Side, feet: Floats) -> Floats:
    """What the attacker does in a round of each duel, at its distance, which is 0 in melee.

    The array is by measure (those in `_MEASURES`) and duel, and then by whether the attacker is about to fall, whether
    his target is, and whether his target is stunned.
    """
    rules, count = attacker.forms.rules, len(attacker.form)
    duels = pl.DataFrame({"form": attacker.form, "from_afar": feet > 0}).with_row_index("duel")
    notes = duels.join(attacker.forms.notes.with_row_index("blow"), ["form", "from_afar"], maintain_order="left")
    duel, blow, place = (notes[name].to_numpy().astype(np.int64) for name in ("duel", "blow", "place"))
    foe, in_melee = target.form[duel], ~notes["is_shot"].to_numpy()
    blows = attacker.attacks(duel, blow).hstack(target.guards[duel])
    blows = blows.with_columns(
        shield=pl.when(pl.Series(place < target.forms.blocks[foe])).then("shield"),
        parry=pl.when(pl.Series(place < target.forms.parries[foe])).then("parry"),
        distance=pl.when(pl.Series(feet[duel] > 0)).then(pl.Series(feet[duel])),
        parry_ob=target.ob[duel],
        own_ob=attacker.ob[duel],
        own_share=np.where(in_melee, attacker.forms.share[attacker.form[duel]], 0),
        share=target.forms.share[foe],
    )
    found = np.zeros((count, len(_MEASURES), 2, 2, 2))
    if len(duel):
        np.add.at(found, duel, _odds_in_each_state(blows, rules) * notes["a_round"].to_numpy().reshape(-1, 1, 1, 1, 1))
    return found.swapaxes(0, 1)


def _odds_in_each_state(blows: pl.DataFrame, rules: Rules) -> Floats:
    """By blow and measure, and then by the three questions of `exchange`."""
    formulas = (formula for rule in rules.settings.house.rules for formula in rule.parsed(rules.listings).values())
    if not any("hit_points" in formula.names for formula in formulas):
        blows = blows.drop("hit_points")  # Far more of the blows are then alike.
    examples, which = distinct(blows, blows.height)
    states = pl.DataFrame(list(product([0, 1], repeat=3)), ["hurt", "foe_hurt", "stunned"], orient="row")
    hurt, foe_hurt, stunned = pl.col("hurt"), pl.col("foe_hurt"), pl.col("stunned") == 1
    penalty = pl.select(rules.settings.wounds.lost_hits_penalty(pl.lit(_HITS_LOST))).item()
    parry_ob = (pl.col("parry_ob") - foe_hurt * penalty).clip(0)
    share = pl.when(stunned).then(_STUNNED_PARRY if rules.settings.parry.allows_points else 0).otherwise("share")
    scenarios = (
        blows[examples]
        .join(states, how="cross", maintain_order="left_right")
        .with_columns(
            own_hits_lost=hurt * _HITS_LOST,
            own_parry_points=((pl.col("own_ob") - hurt * penalty).clip(0) * pl.col("own_share")).floor(),
            parry_ob=parry_ob,
            parry_points=(parry_ob * share).floor(),
            parry=pl.when(~stunned).then("parry"),
            target_state=pl.when(stunned).then(pl.lit("stunned", COLUMNS["target_state"].dtype(rules))),
            round=pl.when(hurt + foe_hurt > 0).then(_LATE_ROUND).otherwise(1).cast(pl.Int64),
        )
        .drop("own_ob", "own_share", "share", *states.columns)
    )
    odds = prepared_odds(prepare(scenarios, rules, None)).select(**_MEASURES).to_numpy()
    return np.moveaxis(odds.reshape(-1, 2, 2, 2, len(_MEASURES)), -1, 1)[which]
