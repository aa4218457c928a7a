"""What makes up an attack's OB."""

import polars as pl

from rmlab.rulekit.scenario import Given, Parts, of_weapon, pick
from rmlab.rulekit.settings import Section
from rmlab.rules import categories, grips, martial_arts, ranks, spells, wounds


def offense(given: Given) -> Parts:
    """The parts of the total OB, by the name that a trace gives them."""
    parts = _own_bonus(given)
    if given.any("own_parry", "own_parry_points"):
        parts["parrying"] = -_spent_on_parrying(given, own_total(given))
    return parts | _circumstances(given)


def own_total(given: Given) -> pl.Expr:
    """The attacker's own OB, before parrying and the circumstances."""
    return pl.sum_horizontal(_own_bonus(given).values())


def _own_bonus(given: Given) -> Parts:
    parts = {"bonus": given("ob")}
    if given.any("ranks", "category_ranks"):
        skill = categories.by_style(given, "skill", given("ranks"))
        category = categories.by_style(given, "category", ranks.category_ranks(given))
        trained = martial_arts.within_lore(skill, given).fill_null(0) + category.fill_null(0)
        parts["ranks"] = pl.when(given.weapon_is("ball")).then(spells.ball_rank_bonus(given)).otherwise(trained)
    if given.any("attacker_st", "attacker_ag", "attacker_sd"):
        strength, agility = given.number("attacker_st"), given.number("attacker_ag")
        agile = given.missile | of_weapon(pl.col("weapon"), lambda weapon: weapon.agile, pl.Boolean, given.rules)
        doubled = pl.when(agile).then(agility).otherwise(strength)
        parts["stats"] = (
            pl.when(~given.spell)
            .then(strength + agility + doubled)
            .when(given.weapon_is("bolt"))
            .then(spells.bolt_stats(given))
        )
    if given.any("own_hits_lost", "own_penalty"):
        parts["wounds"] = -wounds.lost_hits_penalty(given.number("own_hits_lost"), given.rules) - given.number(
            "own_penalty"
        )
    return parts


def _spent_on_parrying(given: Given, ob: pl.Expr) -> pl.Expr:
    """He parries the foe that he attacks, and gives up no more OB than his weapon can parry with against that foe's."""
    parry = given.rules.settings.parry
    shares = [1 - parry.attack_after_half, 0] if parry.timed else [parry.half, 1]
    declared = (pick(given("own_parry"), shares) * ob.clip(0)).fill_null(0) + given.number("own_parry_points")
    if not given.any("parry_weapon"):
        return declared
    limit = grips.parry_limit(pl.col("weapon"), given("parry_weapon"), given.rules)
    return pl.when(given.melee & (limit < 1)).then(pl.min_horizontal(declared, limit * ob.clip(0))).otherwise(declared)


def _circumstances(given: Given) -> Parts:
    settings, parts = given.rules.settings, {}
    modifiers = settings.modifiers
    if given.any("speed", "maneuver"):
        parts["speed"] = _by(speed(given), modifiers.speed)
    if given.any("attack_type", "maneuver"):
        parts["attack type"] = pl.when(given.melee).then(_by(attack_type(given), modifiers.attack_type))
    if given.any("maneuver"):
        parts["maneuver"] = categories.of_maneuver(given, lambda maneuver: maneuver.bonus, pl.Float64)
    if given.any("activity"):
        most = (
            pl.when(given.melee)
            .then(settings.activity.melee_most)
            .when(given.missile)
            .then(settings.activity.missile_most)
        )
        parts["activity"] = -settings.activity.penalty * (most - given("activity")).clip(0)
    if given.any("position"):
        parts["position"] = pl.when(given.melee).then(_by(given("position"), modifiers.position))
    if given.any("surprised"):
        parts["surprise"] = pl.when(given.melee & given("surprised")).then(modifiers.surprise)
    if given.any("target_state"):
        parts["target's state"] = pl.when(~given.spell).then(_by(given("target_state"), modifiers.target_state))
    if given.any("target_state", "surprised"):
        parts["static target"] = pl.when(spells.at_static_target(given)).then(modifiers.static_target)
    if given.any("ball_centre"):
        parts["at the centre"] = pl.when(given.weapon_is("ball") & given("ball_centre")).then(modifiers.ball_centre)
    if given.any("attacker_at"):
        penalty = pick(
            given("attacker_at") - 1, (armor.missile_penalty for armor in settings.defense.armor_types.values())
        )
        parts["own armor"] = pl.when(given.missile).then(-penalty)
    return parts


def speed(given: Given) -> pl.Expr:
    """The attack's speed, as given or from its maneuver."""
    return pl.coalesce(given("speed"), categories.maneuver_slot(given, "speed"))


def attack_type(given: Given) -> pl.Expr:
    return pl.coalesce(given("attack_type"), categories.maneuver_slot(given, "attack_type"))


def least_activity(given: Given) -> pl.Expr:
    """The least activity that an attack takes; null for a spell. With no type, melee takes the least of any type."""
    activity = given.rules.settings.activity
    melee = _by(attack_type(given), activity.least).fill_null(min(dict(activity.least).values()))
    return pl.when(given.melee).then(melee).when(given.missile).then(activity.missile_least)


def _by(choice: pl.Expr, section: Section) -> pl.Expr:
    """A section lists its numbers in the order of the column's options."""
    return pick(choice, dict(section).values())
