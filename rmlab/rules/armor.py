"""Ars Certo's armor, which absorbs blows and wears out."""

import tomllib
from functools import cache

import polars as pl

from rmlab.files import DATA
from rmlab.rulekit.columns import IntoExpr
from rmlab.rulekit.rounding import HAIR
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules, given_rules
from rmlab.tables.cells import is_tiny, severity


@cache
def armor_groups() -> dict[str, list[str]]:
    """The names of the armor types, from AT 1, in the five groups that players use."""
    return tomllib.loads((DATA / "armor.toml").read_text("utf-8"))


def armor_name(at: int) -> str:
    """
    >>> armor_name(13)
    'AT 13 chain shirt'
    """
    return f"AT {at} {[name for names in armor_groups().values() for name in names][at - 1]}"


def absorb_chance(at: IntoExpr, *, magic: IntoExpr = False, rules: Rules | None = None) -> pl.Expr:
    """The chance that undamaged armor takes a blow in its wearer's place.

    >>> suits = pl.DataFrame({"at": [4, 5, 20], "magic": [False, False, True]})
    >>> suits.select(absorb_chance("at", magic="magic", rules=Rules.load("ars-certo"))).to_series().to_list()
    [0.0, 0.3, 0.9]
    """
    rules = given_rules(rules)
    faces = absorbing_faces(COLUMNS["at"].expr(at, rules), COLUMNS["magic_armor"].expr(magic, rules), rules)
    return (faces / 100).round(2).alias("absorb_chance")


def armor_points(at: IntoExpr, *, quality: IntoExpr = 0, rules: Rules | None = None) -> pl.Expr:
    """The armor points of a new suit whose own DB bonus is `quality`; 0 for what is not armor.

    >>> pl.DataFrame({"at": [4, 5, 20]}).select(armor_points("at")).to_series().to_list()
    [0.0, 250.0, 1000.0]
    """
    rules = given_rules(rules)
    return suit_points(COLUMNS["at"].expr(at, rules), COLUMNS["armor_quality"].expr(quality, rules), rules).alias(
        "armor_points"
    )


def suit_points(at: pl.Expr, quality: pl.Expr, rules: Rules) -> pl.Expr:
    armor = rules.settings.armor
    points = armor.points_per_at * at + armor.points_per_db * quality.fill_null(0)
    return (at >= armor.from_at) * points.clip(0)


def absorption_bonus(at: pl.Expr, magic: pl.Expr, rules: Rules) -> pl.Expr:
    armor = rules.settings.armor
    return pl.when(magic).then(armor.magic_base + armor.magic_per_at * at).otherwise(armor.base + armor.per_at * at)


def absorbing_faces(at: pl.Expr, magic: pl.Expr, rules: Rules) -> pl.Expr:
    """How many of the d100's faces, from the top, absorb a blow."""
    armor = rules.settings.armor
    faces = (absorption_bonus(at, magic, rules) + 101 - armor.succeeds_on).clip(0, 100)
    return faces * ((at >= armor.from_at) & armor.absorbs)


def strongest_stopped(wear: pl.Expr, rules: Rules) -> pl.Expr:
    """The worst severity that armor this worn can still stop: 5 (E) down to 1 (A), and -1 once it is destroyed."""
    worn = wear.fill_null(0) + HAIR
    steps = pl.sum_horizontal((worn >= threshold).cast(pl.Int64) for _, threshold in rules.settings.armor.bypass)
    return pl.when(worn >= 1).then(-1).otherwise(5 - steps)


def severity_against_armor(critical: str, rules: Rules) -> int:
    return 1 if is_tiny(critical) and rules.settings.armor.tiny_counts_as_a else severity(critical)


def armor_damage(hits: pl.Expr, severity_steps: pl.Expr, rules: Rules) -> pl.Expr:
    """The armor points that a blow costs the suit that absorbs it."""
    return hits + rules.settings.armor.points_per_severity * severity_steps
