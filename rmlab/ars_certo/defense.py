"""Work out the bonus of Dodge, Parry or Shield, for a user's own frames."""

import polars as pl

from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.core.rules.ars_certo.defense_skills import SKILLS
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import IntoExpr
from rmlab.errors import named


def defense_skill(
    skill: str,
    ranks: IntoExpr = 0,
    *,
    qu: IntoExpr = 0,
    stat: IntoExpr = 0,
    at: IntoExpr = 1,
    rules: RulesLike = None,
) -> pl.Expr:
    """Work out the bonus of one of Ars Certo's defense skills.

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
