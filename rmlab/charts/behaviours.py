"""Play some of the cookbook's rules on top of any rule set. A chart calls those its `behaviours`."""

from collections.abc import Iterator, Sequence
from functools import cache

from rmlab.core.engine.grid import is_many
from rmlab.core.house.rule import HouseRule
from rmlab.core.layers.layer import cookbook_names
from rmlab.core.rule_set import Rules
from rmlab.errors import listing, named
from rmlab.fighters.fighter import Fighter
from rmlab.shipped import shipped_data

BEHAVIOURS = "behaviours"
OFFERED: tuple[str, ...] = tuple(shipped_data("behaviours.toml")["offered"])


def behaviours_in(given: object) -> tuple[str, ...]:
    """Check a name or a list of names from the cookbook. Those on offer come first, in the order in which they act."""
    listed = given if is_many(given) else [] if given is None else [given]
    names = [named("the behaviour", each, cookbook_names()) for each in listed]
    return tuple(name for name in dict.fromkeys([*OFFERED, *names]) if name in names)


@cache
def from_the_cookbook(name: str) -> Rules:
    return Rules.load(name)


def rule_of(behaviour: str) -> HouseRule:
    return from_the_cookbook(behaviour).settings.house.rules[0]


def its_own(rules: Rules, behaviour: str) -> HouseRule | None:
    """Find a rule set's own version of a behaviour, which is played in place of the cookbook's.

    That is a rule of the same name, one named as a copy of it is, or one that gives the same trait.
    """
    ours, house = rule_of(behaviour), rules.settings.house
    with_its_traits = (house.traits[trait] for trait in ours.traits if trait in house.traits)
    return house.get(ours.name) or house.get(f"my {ours.name}") or next(with_its_traits, None)


def not_ticked(fighters: Sequence[Fighter], rules: Rules) -> Iterator[str]:
    """Say who has a trait of his own that does nothing, for want of the behaviour that reads it."""
    for behaviour in OFFERED:
        idle = rule_of(behaviour).traits.keys() - rules.settings.house.traits.keys()
        if names := [each.name for each in dict.fromkeys(fighters) if any(map(each.traits.get, idle))]:
            yield f"“{from_the_cookbook(behaviour).name}” is not played, though {listing(names, 'and')} could use it."


def with_behaviours(rules: Rules, given: object) -> Rules:
    """Add to a rule set each of these behaviours that it lacks."""
    for behaviour in behaviours_in(given):
        if not its_own(rules, behaviour):
            rules = rules.derived(Rules.with_changes_of, from_the_cookbook(behaviour))
    return rules
