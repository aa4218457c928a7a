"""Name a rule set, its rules and their settings as a player does, in place of their names in code."""

from contextlib import suppress
from typing import TYPE_CHECKING

from rmlab.core.settings import Setting
from rmlab.errors import InputError, quote
from rmlab.words import percentage

if TYPE_CHECKING:
    from rmlab.core.rule_set import Rules

_MOST_NAMED = 3
_RULES = {
    "breaking": "Breaking 150",
    "categories": "Weapon categories",
    "house": "House rules",
    "new_weapon": "A new weapon",
}


def rule_label(heading: str) -> str:
    """Name the rule that has this heading in a rule file.

    >>> rule_label("martial_arts")
    'Martial arts'
    """
    return _RULES.get(heading) or heading.replace("_", " ").capitalize()


def full_label(setting: Setting) -> str:
    """Put a setting's rule in front of its label, unless the label says what it belongs to."""
    heading, label = setting.path[0], setting.label
    rule = rule_label(heading)
    if heading in ("house", "weapons") or rule.casefold() in label.casefold():
        return label
    starts_with_a_symbol = not label[1:2].islower()
    return f"{rule}: {label if starts_with_a_symbol else label[0].lower() + label[1:]}"


def setting_label(rules: "Rules", name: str) -> str:
    """Find the full label of the setting with this name, such as "Armor: base chance"."""
    try:
        return full_label(rules.settings.find(name))
    except InputError:  # It belongs to a weapon or a house rule that these rules do not have.
        heading, _, rest = name.partition(".")
        return f"{rule_label(heading)}: {rest.replace('.', ' ').replace('_', ' ')}"


def value_in_words(value: object) -> str:
    """Write a setting's value for a caption: a switch is on or off, and a minus is a real one."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if value is None or value == "":
        return "nothing"
    return quote(value).replace("-", "−") if isinstance(value, int | float) else quote(value)


def setting_in_words(rules: "Rules", name: str, value: object) -> str:
    """Write a value of the setting with this name as its control shows it, so that a share is a percentage."""
    with suppress(InputError):  # These rules lack it.
        if isinstance(value, int | float) and rules.settings.find(name).is_share:
            return percentage(value)
    return value_in_words(value)


def caption(rules: "Rules", *, in_code: bool = False) -> str:
    """Write a rule set's title and what was tuned: "Ars Certo, Armor: base chance = 10", or `in_code` "armor.base = 10"."""

    def say(name: str, value: object) -> str:
        if in_code:
            return (
                f"{name} = {str(value).lower() if isinstance(value, bool) else quote('' if value is None else value)}"
            )
        return f"{setting_label(rules, name)} = {setting_in_words(rules, name, value)}"

    added = rules.added_rules()
    # The title of a rule that was added stands for its formulas.
    covered = {f"house.{rule.name}.{name}" for rule in added for name in ("about", *rule.formulas)}
    covered |= {f"house.{rule.name}.traits.{trait}.lasts" for rule in added for trait in rule.traits}
    covered |= {f"house.{rule.name}.enabled" for rule in added if rule.enabled}
    tuned = {name: value for name, value in rules.tuned.items() if name not in covered}
    if len(tuned) > _MOST_NAMED:
        return f"{rules.title}, {len(tuned)} settings tuned"
    return ", ".join([rules.title, *(say(name, value) for name, value in tuned.items())])
