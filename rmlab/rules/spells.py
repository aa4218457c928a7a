"""Where bolts and balls differ from weapons: their ranks and stats, static targets, and armor quality."""

import polars as pl

from rmlab.rulekit.scenario import Given


def ball_rank_bonus(given: Given) -> pl.Expr:
    """A ball has no skill and no category. Its OB is the number of the caster's ranks in the spell's list."""
    return given.number("ranks") * given.rules.settings.ranks.ball_per_rank


def bolt_stats(given: Given) -> pl.Expr:
    return 2 * given.number("attacker_ag") + given.number("attacker_sd")


def at_static_target(given: Given) -> pl.Expr:
    """Whether the attack is a spell at a target who is prone or surprised, and has no cover."""
    if not given.any("target_state", "surprised"):
        return pl.lit(False)
    unmoving = given.chose("target_state", "prone") | given.flag("surprised")
    return given.spell & unmoving & given("cover").is_null()


def armor_quality(given: Given) -> pl.Expr:
    """The armor's own DB bonus, of which only a share counts against a ball."""
    quality = given("armor_quality")
    against_ball = quality * given.rules.settings.defense.quality_against_balls
    return pl.when(given.weapon_is("ball")).then(against_ball).otherwise(quality)
