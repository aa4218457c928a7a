"""A fighter as scenario columns: those of one of his attacks, and his own as a target."""

from collections.abc import Mapping, Sequence

import polars as pl

from rmlab.core.engine.grid import as_series
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS, OWN_DEFENSE
from rmlab.core.rules.scenario import Scenario
from rmlab.fighters.arms import Arm, maneuver_with
from rmlab.fighters.fighter import Fighter

Columns = dict[str, object]
# A rule is asked nothing about a column that is absent, so these are left out where nobody has them.
_SELDOM_GIVEN = ("ob_is_whole", "two_weapon_ranks", "lore", "material", "speed", "creature", "critical_code", "ignores")
_OF_THE_TARGET = (*OWN_DEFENSE, "parry", "parry_speed", "magic_armor", "creature", "critical_code", "ignores")


def frame_of(rows: Sequence[Mapping[str, object]], rules: Rules) -> pl.DataFrame:
    columns = (COLUMNS[name].clean(as_series(name, [row[name] for row in rows]), rules) for name in rows[0])
    return pl.DataFrame([column for column in columns if column.count() or column.name not in _SELDOM_GIVEN])


def guarding(fighter: Fighter, rules: Rules) -> int:
    """The percentage of a round that his declared blocks and parries take."""
    parries = [fighter.parry] * fighter.parries if fighter.parry else []
    return rules.settings.parry.activity_of(fighter.blocks if fighter.shield else 0, parries)


def attack_columns(fighter: Fighter, arm: Arm, rules: Rules) -> Columns:
    clocked = rules.settings.clock.enabled
    # On the clock, blocks and parries cost time and not activity, and hurrying is a matter of speed.
    spent_on_guarding = 0 if arm.shoots or clocked else guarding(fighter, rules)
    snaps = clocked and fighter.hurry and arm.settings.kind == "missile"
    # Beside a line of attacks his ranks add nothing, but they are his, and a formula may ask for them.
    trained = fighter if arm.printed and arm.is_main else arm
    return {
        "weapon": arm.weapon,
        "ranks": trained.ranks,
        "category_ranks": trained.category_ranks,
        "two_weapon_ranks": arm.two_weapon_ranks,
        "degree": arm.degree,
        "best_degree": arm.best_degree,
        "lore": fighter.lore,
        "size": arm.size,
        "material": fighter.material if arm.is_main else None,
        "ob": arm.ob,
        "ob_is_whole": arm.printed or None,
        **{f"attacker_{name}": getattr(fighter, name) for name in ("st", "ag", "sd", "at", "qu")},
        "maneuver": maneuver_with(arm, fighter, rules),
        "speed": "snap" if snaps else None,
        "activity": 100 - spent_on_guarding,
        "own_parry": None if arm.shoots else fighter.parry,
    }


def guard_columns(fighter: Fighter, arm: Arm) -> Columns:
    """`arm` is what he parries with."""
    own = {name: getattr(fighter, name) for name in _OF_THE_TARGET}
    return own | {"parry_weapon": arm.weapon, "parry_material": fighter.parry_material if arm.is_main else 0}


def own_obs(attacks: pl.DataFrame, rules: Rules) -> pl.Series:
    """The attacker's own OB in each row, before parrying and the circumstances."""
    return attacks.select(Scenario(frozenset(attacks.columns), rules).own_ob).to_series()
