"""Work out how a fighter can parry: at what speed, and with how much of his OB against given foes.

So no advice or caption promises more than a fight gives him.
"""

from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.rmss.modifiers import SPEEDS
from rmlab.errors import listing
from rmlab.fighters.arms import arms_of
from rmlab.fighters.fighter import Fighter, parry_as_asked


def share_of(fighter: Fighter, rules: Rules) -> float:
    """Give the share of his OB that his tactic asks for, by points or as a declared parry."""
    return {"half": rules.settings.parry.half, "full": 1, None: fighter.parry_share}[fighter.parry]


def holds_back(fighter: Fighter, rules: Rules) -> bool:
    """Tell whether his tactic is one of Ars Certo's full parries, which leave him no melee attack."""
    return rules.settings.timed_parries.timed and fighter.declared_parry == "full"


def known_parry_speeds(fighter: Fighter, rules: Rules) -> list[str]:
    """List the speeds at which he knows how to parry, the fastest first. Only a timed parry has to be learned."""
    maneuvers = rules.settings.maneuvers
    if not (rules.settings.timed_parries.timed and maneuvers.learned):
        return list(SPEEDS)
    known = {each.speed for name, each in maneuvers.list.items() if each.kind == "parry" and name in fighter.maneuvers}
    return [speed for speed in SPEEDS if speed in known]


def usable_parry_speed(fighter: Fighter, rules: Rules) -> str | None:
    """Pick his tactic's speed of parry if he knows it, or else the fastest that he knows, if there is one."""
    known = known_parry_speeds(fighter, rules)
    return fighter.parry_speed if fighter.parry_speed in known else next(iter(known), None)


def most_parry(fighter: Fighter, foes: Iterable[Fighter], rules: Rules) -> float:
    """Find the largest share of his OB that he can parry with against any of these foes."""
    return max(_limits(fighter, foes, rules).values(), default=1.0)


def parry_in_words(fighter: Fighter, foes: Iterable[Fighter], rules: Rules) -> str:
    """Name his parry as he plays it against these foes.

    >>> import rmlab as rm
    >>> giant = rm.Fighter(hit_points=90, weapon="two-handed sword", parry_share=0.6)
    >>> guard, wolf, rules = rm.Fighter.load("guard"), rm.Fighter.load("wolf"), rm.Rules.load()
    >>> [parry_in_words(giant, foes, rules) for foes in ([guard], [wolf], [guard, wolf])]
    ['50% parry', '60% parry', '60% parry (50% against the mace)']
    """
    asked, share = parry_as_asked(fighter.parry, fighter.parry_speed, fighter.parry_share), share_of(fighter, rules)
    limits = _limits(fighter, foes, rules)
    if min(limits.values(), default=1) >= share:
        return asked
    limit = f"{min(limits.values()):.0%}"
    if max(limits.values()) >= share:
        return f"{asked} ({limit} against {_limiting(limits)})"
    if fighter.parry or holds_back(fighter, rules):
        return f"{asked} ({limit} of OB)"
    return parry_as_asked(None, fighter.parry_speed, min(limits.values()))


def tactic_as_played(fighter: Fighter, foes: Iterable[Fighter], rules: Rules) -> str:
    """Name his attack, and his parry against these foes."""
    return f"{fighter.attack.title()}, {parry_in_words(fighter, foes, rules)}"


def limit_in_words(fighter: Fighter, foes: Iterable[Fighter], rules: Rules, share: float) -> list[str]:
    """Write a sentence on his weapon's limit, if that keeps him from parrying any of these foes with this share of his OB."""
    if share <= rules.settings.parry.limited:
        return []
    limits = _limits(fighter, foes, rules)
    if min(limits.values(), default=1) >= share:
        return []
    own = listing(dict.fromkeys(f"the {own}" for (own, _), limit in limits.items() if limit < 1))
    return [
        f"With {own}, {fighter.name} parries with at most {min(limits.values()):.0%} of OB against {_limiting(limits)}."
    ]


def _limiting(limits: dict[tuple[str, str], float]) -> str:
    return listing(sorted({f"the {theirs}" for (_, theirs), limit in limits.items() if limit < 1}))


def _limits(fighter: Fighter, foes: Iterable[Fighter], rules: Rules) -> dict[tuple[str, str], float]:
    """Find the limit for each weapon that he may come to parry with, and each that he may meet in melee."""
    arms = arms_of(fighter, rules)
    held = [arms.melee, arms.afterwards.melee] if arms.afterwards else [arms.melee]
    met = (arm.weapon for foe in dict.fromkeys(foes) for arm in arms_of(foe, rules).all if not arm.shoots)
    return {(own.weapon, theirs): _limit(own.weapon, theirs, rules) for theirs in met for own in held}


@lru_cache(maxsize=1024)
def _limit(own: str, theirs: str, rules: Rules) -> float:
    """Ask the rule for one pair of weapons. A search for a build or a tactic asks for the same few many times."""
    dtype = COLUMNS["weapon"].dtype(rules)
    return float(pl.select(rules.settings.parry.weapon_limit(pl.lit(own, dtype), pl.lit(theirs, dtype), rules)).item())
