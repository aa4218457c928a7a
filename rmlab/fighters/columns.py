"""Turn a fighter into scenario columns: those of one of his attacks, and his own as a target."""

from collections.abc import Mapping, Sequence

import polars as pl

from rmlab.core.engine.grid import as_series
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.scenario import Scenario
from rmlab.fighters.arms import Arm, maneuver_with
from rmlab.fighters.fields import AS_ATTACKER, AS_TARGET
from rmlab.fighters.fighter import Fighter

Columns = dict[str, object]
# Fights read these columns themselves, so a frame has them even if nobody has a value.
_ALWAYS_THERE = ("ranks", "category_ranks", "degree", "best_degree", "size", "own_parry", "shield", "parry")


def frame_of(rows: Sequence[Mapping[str, object]], rules: Rules) -> pl.DataFrame:
    """Make a cleaned frame of some rows. An empty column is left out, so that no rule is asked about it."""
    columns = (COLUMNS[name].clean(as_series(name, [row[name] for row in rows]), rules) for name in rows[0])
    return pl.DataFrame([column for column in columns if column.count() or column.name in _ALWAYS_THERE])


def guarding(fighter: Fighter, rules: Rules) -> int:
    """Work out the percentage of a round that his declared blocks and parries take."""
    parries = [fighter.declared_parry] * fighter.parries if fighter.declared_parry else []
    return rules.settings.timed_parries.activity_of(fighter.blocks if fighter.shield else 0, parries)


def attack_columns(fighter: Fighter, arm: Arm, rules: Rules) -> Columns:
    """Give the attacker's columns for one of his attacks, as his tactic has him make it."""
    clocked = rules.settings.clock.enabled
    # On the clock, blocks and parries cost time and not activity, and hurrying is a matter of speed.
    spent_on_guarding = 0 if arm.shoots or clocked else guarding(fighter, rules)
    snaps = clocked and fighter.hurry and arm.settings.kind == "missile"
    return arm_columns(fighter, arm) | {
        "maneuver": maneuver_with(arm, fighter, rules),
        "speed": "snap" if snaps else None,
        "activity": 100 - spent_on_guarding,
        "own_parry": fighter.parry if arm.is_in_melee else None,
    }


def arm_columns(fighter: Fighter, arm: Arm) -> Columns:
    """Give the columns that his fields declare for an attacker, with this weapon and his training in it."""
    declared = {column: getattr(fighter, field) for column, field in AS_ATTACKER.items()}
    # Beside a line of attacks his ranks add nothing, but they are his, and a formula may ask for them.
    trained = fighter if arm.printed and arm.is_main else arm
    return declared | {
        "weapon": arm.weapon,
        "ranks": trained.ranks,
        "category_ranks": trained.category_ranks,
        "two_weapon_ranks": arm.two_weapon_ranks,
        "degree": arm.degree,
        "best_degree": arm.best_degree,
        "size": arm.size,
        "hits_multiplier": arm.hits_multiplier,
        "material": fighter.material if arm.is_main else None,
        "two_weapons": bool(arm.is_main and fighter.off_hand) or None,
        "with_off_hand": arm.in_off_hand or None,
        "ob": arm.ob,
        "ob_is_whole": arm.printed or None,
    }


def guard_columns(fighter: Fighter, arm: Arm) -> Columns:
    """Give the columns that his fields declare for a target. `arm` is what he parries with."""
    declared = {column: getattr(fighter, field) for column, field in AS_TARGET.items()}
    material = fighter.parry_material if arm.is_main else 0
    return declared | {"parry_weapon": arm.weapon, "parry_material": material, "target_shield": fighter.shield}


def own_obs(attacks: pl.DataFrame, rules: Rules) -> pl.Series:
    """Work out the attacker's own OB in each row, before parrying and the circumstances."""
    return attacks.select(Scenario(frozenset(attacks.columns), rules).own_ob).to_series()
