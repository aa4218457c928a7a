"""Play some of the cookbook's rules on top of any rule set. A chart calls those its `behaviours`."""

from functools import cache

from rmlab.core.engine.grid import is_many
from rmlab.core.house.rule import HouseRule
from rmlab.core.layers.layer import cookbook_names
from rmlab.core.rule_set import Rules
from rmlab.errors import named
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


def has_its_own(rules: Rules, behaviour: str) -> bool:
    """Tell whether a rule set has a rule of the same name, which is then played in place of the cookbook's."""
    return rules.settings.house.get(rule_of(behaviour).name) is not None


def with_behaviours(rules: Rules, given: object) -> Rules:
    """Add to a rule set each of these behaviours that it lacks."""
    for behaviour in behaviours_in(given):
        if not has_its_own(rules, behaviour):
            rules = rules.derived(Rules.with_changes_of, from_the_cookbook(behaviour))
    return rules
