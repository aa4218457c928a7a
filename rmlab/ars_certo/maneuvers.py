"""Work out which maneuvers a character can use and learn next, and when a finesse weapon overtakes a simple one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from rmlab import limits
from rmlab.core.engine.checks import whole_number
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.core.rules.ars_certo import categories
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import IntoExpr
from rmlab.errors import CodeName, InputError, hint, listing, named, quote
from rmlab.names import key, match
from rmlab.verdict import Verdict

# Attacks that are in no weapon category, such as claws and martial arts, are trained under None.
Category = str | None
Ranks = Mapping[str, int] | Mapping[Category, int]


@dataclass(frozen=True, repr=False)
class Repertoire(Verdict):
    """The verdict on a character's maneuvers.

    For each category that was asked about: its `allowance`, what is `usable`, and what is `learnable` next.
    """

    allowance: Mapping[str, int] | None = None
    usable: Mapping[str, tuple[str, ...]] | None = None
    learnable: Mapping[str, tuple[str, ...]] | None = None


def repertoire(
    ranks: Mapping[str, int], known: Iterable[str] = ("Forehand", "Parry"), rules: RulesLike = None
) -> Repertoire:
    """List what a character can use and learn, given his ranks by weapon category (or by a weapon in it).

    Parameters
    ----------
    ranks
        His ranks by weapon category, or by a weapon in it.
    known
        The maneuvers that he knows.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Repertoire
        True if he can have learned them. By category it has the `allowance`, what is `usable`, and what is `learnable`.

    Examples
    --------
    >>> repertoire({"Slashing": 8, "Chopping": 2}, ["Backhand", "Forehand", "Overhand", "Parry", "Lunge", "Slash"])
    Legal.
    - Slashing: 8 ranks allow 6. Usable: Backhand, Forehand, Overhand, Parry, Slash and Lunge. Nothing new can be learned.
    - Chopping: 2 ranks allow 3. Usable: Backhand, Forehand, Overhand, Parry and Slash. Nothing new can be learned.
    - The list of maneuvers is our reconstruction.
    """
    if not isinstance(ranks, Mapping):
        raise InputError(
            CodeName("ranks"), f' is {quote(ranks)}; give them by category, like {{"Slashing": 8}}', value=ranks
        )
    rules = with_my_weapons(given_rules(rules), ranks)
    everything = rules.settings.maneuvers.list
    held = {_category(name, rules): whole_number(f"ranks in {name}", n, 0, limits.RANKS) for name, n in ranks.items()}
    knows = {named("maneuver", name, everything) for name in ([known] if isinstance(known, str) else known)}
    allowed = _allowances(held, rules)
    valid = {group: rules.settings.maneuvers.of_category(group) for group in held}
    usable = {group: tuple(name for name in valid[group] if name in knows) for group in held}
    learnable = {
        group: tuple(name for name in valid[group] if name not in knows and _ready(name, group, knows, rules))
        if len(usable[group]) < allowed[group]
        else ()
        for group in held
    }
    notes = [
        f"{group.title()}: {held[group]} rank{'s allow' if held[group] != 1 else ' allows'} {allowed[group]}. "
        f"Usable: {_titles(usable[group]) or 'none'}. "
        + (f"Next: {_titles(learnable[group], 'or')}." if learnable[group] else "Nothing new can be learned.")
        for group in held
    ]
    if rules.settings.maneuvers.reconstructed:
        notes.append("The list of maneuvers is our reconstruction.")
    problems = learning_problems(held, knows, rules)
    return Repertoire(tuple(problems), tuple(notes), {group: allowed[group] for group in held}, usable, learnable)


def allowance(category_ranks: IntoExpr, *, rules: RulesLike = None) -> pl.Expr:
    """Count the maneuvers that a fighter may know in a category, under Ars Certo.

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


def learning_problems(ranks: Ranks, knows: set[str], rules: Rules) -> list[str]:
    """Say why a character with these ranks could not have learned these maneuvers."""
    if problems := unready_specials(knows, rules):
        return problems
    every_category: dict[Category, int] = dict.fromkeys(rules.settings.categories.groups, 0)
    every_category.update(ranks.items())
    valid = {group: rules.settings.maneuvers.of_category(group) for group in every_category}
    if extra := _unaccounted(knows, valid, _allowances(every_category, rules)):
        return [f"These ranks cannot have paid for so many maneuvers: there is no room for {_titles(extra)}."]
    return []


def unready_specials(knows: set[str], rules: Rules) -> list[str]:
    """Write a sentence for each known special that lacks what it needs in every category."""
    return [
        f"{name.title()} is a special, which needs all of its category's pressing attacks and parries."
        for name, maneuver in rules.settings.maneuvers.list.items()
        if name in knows
        and maneuver.special
        and not any(_ready(name, group, knows, rules) for group in rules.settings.categories.groups)
    ]


def _ready(name: str, group: Category, knows: set[str], rules: Rules) -> bool:
    """Tell whether a category has a maneuver, and the character knows all that it needs there."""
    maneuver = rules.settings.maneuvers.list[name]
    if not maneuver.suits(group):
        return False
    return not maneuver.special or knows >= rules.settings.maneuvers.prerequisites(group)


def _allowances(ranks: Ranks, rules: Rules) -> dict[Category, int]:
    counts = pl.select(allowance(pl.Series(list(ranks.values()), dtype=pl.Int64), rules=rules))
    return dict(zip(ranks, counts.to_series(), strict=True))


def _unaccounted(
    knows: set[str], valid: Mapping[Category, Mapping[str, object]], allowed: Mapping[Category, int]
) -> list[str]:
    """List the maneuvers that no order of learning explains.

    The last one learned must fit the allowance of a category that has it, together with all the others that count
    there. Taking it away only makes room elsewhere, so any that fits can be taken away first.
    """
    left = set(knows)
    while room := {
        name
        for group in valid
        if len(left & valid[group].keys()) <= allowed[group]
        for name in left & valid[group].keys()
    }:
        left -= room
    return sorted(left)


def _titles(names: Iterable[str], last: str = "and") -> str:
    return listing((name.title() for name in names), last)


def _category(name: str, rules: Rules) -> str:
    """Find the category that has this name, or that holds the weapon of this name."""
    groups = rules.settings.categories.groups
    weapon = rules.arsenal.spellings.get(key(str(name)))
    if group := match(str(name), groups) or (weapon and categories.categories_of(rules)[weapon]):
        return group
    raise InputError(f"weapon category {quote(name)} is unknown; {hint(name, groups)}", value=name)


def crossover(rules: RulesLike = None) -> int | None:
    """Find the rank from which a finesse weapon stays ahead of a simple one, with as many ranks in skill as in category.

    Parameters
    ----------
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    int or None
        The rank, or None if a finesse weapon never stays ahead.

    Examples
    --------
    >>> crossover()
    17
    """
    rules = given_rules(rules)
    ranks, styles, tier = pl.int_range(limits.RANKS + 1), rules.settings.style_progressions, rules.settings.ranks.tier
    simple, finesse = (
        style.skill.bonus_for(ranks, tier) + style.category.bonus_for(ranks, tier)
        for style in (styles.simple, styles.finesse)
    )
    behind: int = pl.select(ranks.filter(finesse <= simple).max().fill_null(-1)).item()
    return None if behind == limits.RANKS else behind + 1
