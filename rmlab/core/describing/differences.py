"""Find what differs between two rule sets: their settings, their tables and the user's own rules."""

from typing import TYPE_CHECKING

from rmlab.core.house.rule import HouseRule
from rmlab.core.house.steps import Step
from rmlab.core.layers.building import differences

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules

# The name under which `diff` says that the same rules act in another order.
ORDER = "order of rules"

Differences = dict[str, tuple[object, object]]


def diff(rules: "Rules", other: "Rules") -> Differences:
    """Do the work of `Rules.diff`."""
    changed = {".".join(path): pair for path, pair in differences(rules.settings, other.settings).items()}
    return changed | _other_tables(rules, other) | _other_own_rules(rules, other)


def _other_tables(rules: "Rules", other: "Rules") -> Differences:
    """Compare the tables of the weapons that both have, and the tables of criticals. Each side gives its source."""
    changed: Differences = {}
    if rules.tables != other.tables:
        for name in rules.settings.weapons.keys() & other.settings.weapons.keys():
            here, there = rules.arsenal.table(name), other.arsenal.table(name)
            if here != there:
                changed[f"tables.{name}"] = here.source, there.source
        for kind in {table.kind for table in (*rules.tables.criticals, *other.tables.criticals)}:
            if (mine := rules.tables.critical(kind)) != (theirs := other.tables.critical(kind)):
                changed[f"tables.{mine.name}"] = mine.source, theirs.source
    return changed


def _other_own_rules(rules: "Rules", other: "Rules") -> Differences:
    """Compare what no setting shows: steps, the ends of a house rule's sliders, and the order of both."""
    mine, theirs = rules.own_rules(), other.own_rules()
    changed: Differences = {}
    for name in mine | theirs:
        here, there = mine.get(name), theirs.get(name)
        if isinstance(here, HouseRule) and isinstance(there, HouseRule):
            for number in (each for each in here.numbers if each in there.numbers):
                if (sliders := (here.numbers[number].slider, there.numbers[number].slider))[0] != sliders[1]:
                    changed[f"{name}.numbers.{number}"] = sliders
        elif isinstance(here or there, Step) and here != there:
            changed[name] = ("one function", "another") if here and there else (name in mine, name in theirs)
    orders = [name for name in mine if name in theirs], [name for name in theirs if name in mine]
    if orders[0] != orders[1]:
        changed[ORDER] = ", ".join(orders[0]), ", ".join(orders[1])
    return changed
