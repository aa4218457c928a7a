"""Which maneuvers a character can use, and learn next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from rmlab import limits
from rmlab.attack.rolling import whole_number
from rmlab.errors import InputError, hint, listing, named, quote
from rmlab.names import key, match
from rmlab.play.verdict import Verdict
from rmlab.rules import categories
from rmlab.rules.ranks import progress
from rmlab.rules.value import Rules, given_rules


@dataclass(frozen=True, repr=False)
class Repertoire(Verdict):
    """For each category that was asked about: its `allowance`, what is `usable`, and what is `learnable` next."""

    allowance: Mapping[str, int] | None = None
    usable: Mapping[str, tuple[str, ...]] | None = None
    learnable: Mapping[str, tuple[str, ...]] | None = None


def repertoire(
    ranks: Mapping[str, int], known: Iterable[str] = ("Forehand", "Parry"), rules: Rules | None = None
) -> Repertoire:
    """What a character can use and learn, given his ranks by weapon category (or by a weapon in it).

    >>> repertoire({"Slashing": 8, "Chopping": 2}, ["Backhand", "Forehand", "Overhand", "Parry", "Lunge", "Slash"])
    Legal.
    - Slashing: 8 ranks allow 6. Usable: Backhand, Forehand, Overhand, Parry, Slash and Lunge. Nothing new can be learned.
    - Chopping: 2 ranks allow 3. Usable: Backhand, Forehand, Overhand, Parry and Slash. Nothing new can be learned.
    - The list of maneuvers is our reconstruction.
    """
    rules = given_rules(rules)
    everything = rules.settings.maneuvers.list
    if not isinstance(ranks, Mapping):
        raise InputError(f'ranks is {quote(ranks)}; give them by category, like {{"Slashing": 8}}')
    held = {_category(name, rules): whole_number(f"ranks in {name}", n, 0, limits.RANKS) for name, n in ranks.items()}
    knows = {named("maneuver", name, everything) for name in ([known] if isinstance(known, str) else known)}
    every = dict.fromkeys(rules.settings.categories.groups, 0) | held
    allowed = dict(
        zip(
            every,
            pl.select(categories.allowance(pl.Series(list(every.values())), rules=rules)).to_series(),
            strict=True,
        )
    )
    valid = {group: categories.maneuvers_of(group, rules) for group in every}
    usable = {group: tuple(name for name in valid[group] if name in knows) for group in every}

    def ready(name: str, group: str) -> bool:
        return name in valid[group] and (
            not everything[name].special or knows >= set(categories.prerequisites(group, rules))
        )

    learnable = {
        group: tuple(name for name in valid[group] if name not in knows and ready(name, group))
        * (len(usable[group]) < allowed[group])
        for group in held
    }
    problems = [
        f"{name.title()} is a special, which needs all of its category's pressing attacks and parries."
        for name in everything
        if name in knows and everything[name].special and not any(ready(name, group) for group in every)
    ]
    if not problems and (extra := _unaccounted(knows, valid, allowed)):
        problems.append(f"These ranks cannot have paid for so many maneuvers: there is no room for {_titles(extra)}.")
    notes = [
        f"{group.title()}: {held[group]} rank{'s allow' if held[group] != 1 else ' allows'} {allowed[group]}. "
        f"Usable: {_titles(usable[group]) or 'none'}. "
        + (f"Next: {_titles(learnable[group], 'or')}." if learnable[group] else "Nothing new can be learned.")
        for group in held
    ]
    notes += ["The list of maneuvers is our reconstruction."] * rules.settings.maneuvers.reconstructed
    return Repertoire(
        tuple(problems), tuple(notes), {g: allowed[g] for g in held}, {g: usable[g] for g in held}, learnable
    )


def _unaccounted(knows: set[str], valid: Mapping[str, Mapping[str, object]], allowed: Mapping[str, int]) -> list[str]:
    """The maneuvers that no order of learning explains.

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
    groups = rules.settings.categories.groups
    weapon = rules.arsenal.spellings.get(key(str(name)))
    if group := match(str(name), groups) or (weapon and categories.categories_of(rules)[weapon]):
        return group
    raise InputError(f"weapon category {quote(name)} is unknown; {hint(name, groups)}")


def crossover(rules: Rules | None = None) -> int | None:
    """The rank from which a finesse weapon stays ahead of a simple one, with as many ranks in skill as in category.

    >>> crossover()
    17
    """
    rules = given_rules(rules)
    ranks, styles = pl.int_range(limits.RANKS + 1), rules.settings.categories
    simple, finesse = (
        progress(ranks, s.skill, rules) + progress(ranks, s.category, rules) for s in (styles.simple, styles.finesse)
    )
    behind: int = pl.select(ranks.filter(finesse <= simple).max().fill_null(-1)).item()
    return None if behind == limits.RANKS else behind + 1
