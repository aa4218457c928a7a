"""Give single rules as Polars expressions, for a user's own frames. Each author's package has more.

As in Polars, an argument may be a column's name, an expression or a plain value. Each is checked.
"""

import polars as pl

from rmlab.core.my_weapons import with_hints_of_my_weapons, with_my_weapons
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import IntoExpr
from rmlab.core.rules.rmss.progression import Progression
from rmlab.errors import named


def rank_bonus(ranks: IntoExpr, progression: str = "skill", *, rules: RulesLike = None) -> pl.Expr:
    """Work out the bonus for so many ranks, with its fraction kept.

    Parameters
    ----------
    ranks
        The ranks: a column's name, an expression or a number.
    progression
        "skill", "category", "combined" or "limited".
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `rank_bonus`.

    Examples
    --------
    >>> pl.DataFrame({"ranks": [0, 10, 20, 25]}).select(rank_bonus("ranks", "category")).to_series().to_list()
    [-15.0, 20.0, 30.0, 32.5]
    """
    rules = given_rules(rules)
    progressions = {name: value for name, value in rules.settings.ranks if isinstance(value, Progression)}
    chosen = progressions[named("progression", progression, progressions)]
    return chosen.bonus_for(COLUMNS["ranks"].expr(ranks, rules), rules.settings.ranks.tier).alias("rank_bonus")


def range_modifier(weapon: IntoExpr, distance: IntoExpr, *, rules: RulesLike = None) -> pl.Expr:
    """Work out the modifier for a shot or a throw at so many feet, before any house rule's formula.

    Parameters
    ----------
    weapon
        A weapon, or a column of them.
    distance
        The feet to the target: a column's name, an expression or a number.
    rules
        The rule set, or its name; RMSS, with its range bands, if not given.

    Returns
    -------
    Expr
        Named `range_modifier`. It is null out of range, and 0 in melee or with no distance.

    Examples
    --------
    >>> shots = pl.DataFrame({"weapon": "composite bow", "feet": [5, 150, 320]})
    >>> shots.select(range_modifier("weapon", "feet")).to_series().to_list()
    [25, -35, None]
    >>> shots.select(range_modifier("weapon", "feet", rules="aernth")).to_series().to_list()
    [-1, -30, -64]
    """
    rules = given_rules(rules)
    rules = with_my_weapons(rules, [weapon]) if isinstance(weapon, str) else with_hints_of_my_weapons(rules)
    weapons, feet = COLUMNS["weapon"].expr(weapon, rules), COLUMNS["distance"].expr(distance, rules)
    return rules.settings.range.modifier(weapons, feet, rules).alias("range_modifier")


def absorb_chance(at: IntoExpr, *, magic: IntoExpr = False, rules: RulesLike = None) -> pl.Expr:
    """Work out the chance that undamaged armor takes a blow in its wearer's place.

    Parameters
    ----------
    at
        The armor type: a column's name, an expression or a number.
    magic
        Whether the armor is magical.
    rules
        The rule set, or its name. Under RMSS, the default, armor absorbs nothing.

    Returns
    -------
    Expr
        Named `absorb_chance`.

    Examples
    --------
    >>> suits = pl.DataFrame({"at": [4, 5, 20], "magic": [False, False, True]})
    >>> suits.select(absorb_chance("at", magic="magic", rules="ars-certo")).to_series().to_list()
    [0.0, 0.3, 0.9]
    """
    rules = given_rules(rules)
    percent = rules.settings.armor.percent(COLUMNS["at"].expr(at, rules), COLUMNS["magic_armor"].expr(magic, rules))
    return (percent / 100).round(2).alias("absorb_chance")


def armor_points(at: IntoExpr, *, quality: IntoExpr = 0, rules: RulesLike = None) -> pl.Expr:
    """Work out the armor points of a new suit, under Ars Certo.

    Parameters
    ----------
    at
        The armor type: a column's name, an expression or a number.
    quality
        The armor's own DB bonus.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `armor_points`. It is 0 for what is not armor.

    Examples
    --------
    >>> pl.DataFrame({"at": [4, 5, 20]}).select(armor_points("at")).to_series().to_list()
    [0.0, 250.0, 1000.0]
    """
    rules = given_rules(rules)
    types, bonus = COLUMNS["at"].expr(at, rules), COLUMNS["armor_quality"].expr(quality, rules)
    return rules.settings.armor.suit_points(types, bonus).alias("armor_points")
