"""Answer questions about Aernth's martial arts: when each degree opens, what a rank needs, and how far a punch is
pulled.
"""

from typing import Any

import polars as pl

from rmlab import limits
from rmlab.core.engine.checks import clean_value, whole_number
from rmlab.core.engine.expressions import rank_bonus
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import IntoExpr, yes_or_no
from rmlab.core.rules.rmss.attack import TOP_DEGREE
from rmlab.errors import named
from rmlab.verdict import Verdict

NUMERALS = ("I", "II", "III", "IV")
KINDS = {"arms user": "none", "non-user": "none", "semi user": "semi", "hybrid user": "hybrid", "pure user": "pure"}
_MONK = yes_or_no("monk", "Monk", "Whether the attacker is a Monk or a Warrior Monk.")


def spell_user(profession: str, rules: Rules) -> tuple[str, bool]:
    """Find the kind of spell user that a profession, or a kind by name, is; and whether it is a monk."""
    professions = rules.settings.costs.professions
    name = named("profession", profession, [*professions, *KINDS, "arms", "semi", "hybrid", "pure"])
    if name in professions:
        return professions[name].spell_user, professions[name].monk
    return KINDS.get(name) or KINDS[f"{name} user"], False


def degrees(profession: str, *, leave: bool = False, rules: RulesLike = None) -> pl.DataFrame:
    """List the level at which each degree opens for one who trains from level 1; null if it never does.

    Parameters
    ----------
    profession
        A profession, or a kind: arms, semi, hybrid or pure.
    leave
        Whether a semi user has the GM's leave to go further.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    DataFrame
        A row for each `degree`, with its `level`.

    Examples
    --------
    >>> [degrees(who)["level"].to_list() for who in ("Monk", "Fighter", "hybrid")]
    [[1, 2, 3, 4], [1, 3, 5, None], [1, 4, None, None]]
    """
    rules = given_rules(rules)
    (user, monk), degree = spell_user(profession, rules), pl.int_range(1, TOP_DEGREE + 1)
    return pl.select(degree=degree, level=rules.settings.training.opening_level(degree, user, monk=monk, leave=leave))


def training(
    profession: str,
    *,
    level: int,
    degree: int | str,
    ranks: int,
    lore: float | None = None,
    teacher_ranks: int | None = None,
    best_degree: int | str | None = None,
    leave: bool = False,
    rules: RulesLike = None,
) -> Verdict:
    """Check whether a student with `ranks` in this degree can take one more.

    Parameters
    ----------
    profession
        A profession, or a kind: arms, semi, hybrid or pure.
    level
        The student's level.
    degree
        The degree that he trains in, as 2 or "II".
    ranks
        His ranks in it so far.
    lore
        His General Lore bonus for the style.
    teacher_ranks
        His teacher's ranks in that degree, if he has a teacher.
    best_degree
        The highest degree that he knows. With Degree IV he needs no teacher.
    leave
        Whether a semi user has the GM's leave to go further.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Verdict
        True if he can, with a sentence in `problems` for each rule that stops him.

    Examples
    --------
    >>> training("Fighter", level=2, degree=2, ranks=0, lore=20, teacher_ranks=5)
    Not legal.
    - Degree II opens at level 3 at the earliest.
    """
    rules = given_rules(rules)

    def checked(column: str, value: object) -> Any:
        return clean_value(COLUMNS[column], value, rules)

    wanted, lore = whole_number("degree", checked("degree", degree), 1, TOP_DEGREE), checked("lore", lore)
    ranks, level = whole_number("ranks", ranks, 0, limits.RANKS - 1), whole_number("level", level, 1, 1000)
    opens = degrees(profession, leave=leave, rules=rules)["level"]
    bonus = pl.select(rank_bonus(ranks + 1, rules=rules)).item()
    name, needed, problems = f"Degree {NUMERALS[wanted - 1]}", ranks + rules.settings.training.teacher_ahead, []
    if opens[wanted - 1] is None:
        problems.append(f"This profession stops at Degree {NUMERALS[opens.count() - 1]}.")
    elif level < opens[wanted - 1]:
        problems.append(f"{name} opens at level {opens[wanted - 1]} at the earliest.")
    if lore is None:
        problems.append("A style needs its General Lore skill.")
    elif bonus > lore:
        problems.append(f"The next rank would give a rank bonus of {bonus:g}, above the Lore skill of {lore:g}.")
    master = checked("best_degree", best_degree) == TOP_DEGREE or (wanted == TOP_DEGREE and ranks > 0)
    if not master and (teacher_ranks is None or whole_number("teacher_ranks", teacher_ranks, 0, limits.RANKS) < needed):
        problems.append(
            f"Until Degree IV, training needs a teacher who is ahead: one with at least {needed} ranks in {name}."
        )
    return Verdict(
        tuple(problems), () if problems else (f"Rank {ranks + 1} in {name} gives a rank bonus of {bonus:g}.",)
    )


def pull_limit(
    ranks: IntoExpr,
    best_degree: IntoExpr,
    *,
    degree: IntoExpr = None,
    monk: IntoExpr = False,
    rules: RulesLike = None,
) -> pl.Expr:
    """Work out how far a martial artist can lower his critical roll, under Aernth.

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
