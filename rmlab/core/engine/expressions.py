"""Single rules as Polars expressions, for a user's own frames.

As in Polars, an argument may be a column's name, an expression or a plain value. Each is checked.
"""

from itertools import accumulate

import polars as pl

from rmlab.core.my_weapons import with_hints_of_my_weapons, with_my_weapons
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.core.rules.aernth.clock import GUARDS
from rmlab.core.rules.ars_certo.defense_skills import SKILLS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import IntoExpr, Listed, Number, yes_or_no
from rmlab.core.rules.rmss.costs import prices
from rmlab.core.rules.rmss.progression import Progression
from rmlab.core.rules.scenario import pick
from rmlab.errors import named

FOLLOWERS = Number(
    "followers", "Followers", "A religion's followers.", 0, 10**12, travel=(0, 50_000, 1000), usual=10_000
)
BELIEF = Number(
    "belief", "Belief", "How strongly they believe.", 0, 1, travel=(0, 1, 0.05), usual=0.5, advice=" (40% is 0.4)"
)
DEITIES = Number("deities", "Deities", "How many deities it has.", 1, 10_000, whole=True, travel=(1, 12, 1), usual=1)
_ACTION = Listed("action", "Action", "What an actor does.", source=lambda settings: [*settings.clock.actions, *GUARDS])
_MONK = yes_or_no("monk", "Monk", "Whether the attacker is a Monk or a Warrior Monk.")


def rank_bonus(ranks: IntoExpr, progression: str = "skill", *, rules: RulesLike = None) -> pl.Expr:
    """The bonus for so many ranks, with its fraction kept.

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


def rank_cost(ranks: IntoExpr, cost: str | int) -> pl.Expr:
    """The development points for so many ranks in one level.

    Parameters
    ----------
    ranks
        The ranks bought: a column's name, an expression or a number.
    cost
        The points for a level's first rank, its second and so on, such as "2/5".

    Returns
    -------
    Expr
        Named `rank_cost`.

    Examples
    --------
    >>> pl.DataFrame({"ranks": [0, 1, 2]}).select(rank_cost("ranks", "2/5")).to_series().to_list()
    [0, 2, 7]
    """
    each = prices(cost)
    bought = Number(
        "ranks", "Ranks", "", 0, len(each), whole=True, advice=f", which is what a cost of {cost} allows in a level"
    )
    return pick(bought.expr(ranks, given_rules(None)), [0, *accumulate(each)], pl.Int64).alias("rank_cost")


def range_modifier(weapon: IntoExpr, distance: IntoExpr, *, rules: RulesLike = None) -> pl.Expr:
    """The modifier for a shot or a throw at so many feet, before any house rule's formula.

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
    """The chance that undamaged armor takes a blow in its wearer's place.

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
    """The armor points of a new suit, under Ars Certo.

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


def defense_skill(
    skill: str,
    ranks: IntoExpr = 0,
    *,
    qu: IntoExpr = 0,
    stat: IntoExpr = 0,
    at: IntoExpr = 1,
    rules: RulesLike = None,
) -> pl.Expr:
    """The bonus of one of Ars Certo's defense skills.

    Parameters
    ----------
    skill
        "dodge", "parry" or "shield".
    ranks
        The ranks in it: a column's name, an expression or a number.
    qu
        The Quickness bonus.
    stat
        The Intuition bonus for Parry, and the Agility bonus for Shield.
    at
        The armor type, whose penalty comes off the stats.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named after the skill.

    Examples
    --------
    >>> pl.select(defense_skill("parry", 8, qu=5, stat=8)).item()
    34.0
    """
    rules, skill = given_rules(rules), named("skill", skill, SKILLS)
    arguments = {f"{skill}_ranks": ranks, SKILLS[skill]: stat} | {"qu": qu, "at": at}
    values = {
        name: COLUMNS[name].expr(value, rules).fill_null(1 if name == "at" else 0) for name, value in arguments.items()
    }
    return rules.settings.defense_skills.skill_bonus(skill, values.__getitem__, rules.settings).value.alias(skill)


def allowance(category_ranks: IntoExpr, *, rules: RulesLike = None) -> pl.Expr:
    """How many maneuvers a fighter may know in a category, under Ars Certo.

    Parameters
    ----------
    category_ranks
        His ranks in the category: a column's name, an expression or a number.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `allowance`.

    Examples
    --------
    >>> pl.DataFrame({"ranks": [0, 8, 20, 25, 30, 40]}).select(allowance("ranks")).to_series().to_list()
    [2, 6, 12, 13, 14, 14]
    """
    rules = given_rules(rules)
    return rules.settings.maneuvers.allowance(COLUMNS["category_ranks"].expr(category_ranks, rules)).alias("allowance")


def pull_limit(
    ranks: IntoExpr,
    best_degree: IntoExpr,
    *,
    degree: IntoExpr = None,
    monk: IntoExpr = False,
    rules: RulesLike = None,
) -> pl.Expr:
    """How far a martial artist can lower his critical roll, under Aernth.

    Parameters
    ----------
    ranks
        His ranks in the degree and style that he is using: a column's name, an expression or a number.
    best_degree
        The highest degree that he knows.
    degree
        The degree that he is using; his best if not given.
    monk
        Whether he is a Monk or a Warrior Monk.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `pull_limit`.

    Examples
    --------
    >>> fighters = pl.DataFrame({"best": [1, 2, 3, 4, 4], "monk": [True, False, True, False, True]})
    >>> fighters.select(pull_limit(6, "best", monk="monk")).to_series().to_list()
    [0, 6, 6, 6, 12]
    """
    rules = given_rules(rules)
    arguments = {"ranks": ranks, "degree": degree, "best_degree": best_degree}
    checked = {name: COLUMNS[name].expr(value, rules) for name, value in arguments.items()}
    return rules.settings.pulled_punches.pull_limit(**checked, monk=_MONK.expr(monk, rules)).alias("pull_limit")


def action_seconds(action: IntoExpr, qu: IntoExpr = 0, *, speed: IntoExpr = None, rules: RulesLike = None) -> pl.Expr:
    """How long an action takes on Aernth's clock, to the nearest half second. The times are our reconstruction.

    Parameters
    ----------
    action
        One of `clock.actions`, or "block", "half parry" or "full parry"; or a column of them.
    qu
        The actor's Quickness bonus.
    speed
        "snap", "normal" or "deliberate"; normal if not given.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `seconds`.

    Examples
    --------
    >>> swings = pl.DataFrame({"action": "melee attack", "qu": [-5, 0, 14]})
    >>> swings.select(action_seconds("action", "qu")).to_series().to_list()
    [9.5, 9.0, 8.0]
    """
    rules = given_rules(rules)
    clock = rules.settings.clock
    quickness = Number("qu", "Quickness", "", 1 - clock.scale - clock.roll, advice=", or the action would never end")
    checked = _ACTION.expr(action, rules), quickness.expr(qu, rules).fill_null(0), COLUMNS["speed"].expr(speed, rules)
    return clock.seconds(*checked, rules.settings.timed_parries.activity).alias("seconds")


def deity_power(followers: IntoExpr, belief: IntoExpr, *, deities: IntoExpr = 1, rules: RulesLike = None) -> pl.Expr:
    """The power of one of a religion's deities in Aernth, by a model of our own.

    Parameters
    ----------
    followers
        The religion's followers: a column's name, an expression or a number.
    belief
        How strongly they believe, from 0 to 1.
    deities
        How many deities the religion has.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Expr
        Named `power`. That of a lone god with 10,000 wholehearted followers is 1.

    Examples
    --------
    >>> faiths = pl.DataFrame({"followers": [10_000, 40_000, 40_000], "belief": [1.0, 0.5, 1.0], "gods": [1, 1, 16]})
    >>> faiths.select(deity_power("followers", "belief", deities="gods")).to_series().to_list()
    [1.0, 1.0, 0.5]
    """
    rules = given_rules(rules)
    checked = FOLLOWERS.expr(followers, rules), BELIEF.expr(belief, rules), DEITIES.expr(deities, rules)
    return rules.settings.channeling.power(*checked).alias("power")
