"""Which controls do nothing under a rule set, as its rules declare."""

from functools import cache

from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import rule_classes
from rmlab.core.rules.rule import Rule
from rmlab.core.settings import leaf_names


def why_idle(name: str, rules: Rules) -> str | None:
    """Why a column or a setting changes nothing under these rules, or None if it can."""
    heading, _, setting = name.partition(".")
    if heading == "house":
        return _why_a_house_setting_is_idle(setting, rules)
    on = (rule for rule in rules.settings.house.rules if rule.enabled)
    if any(name in formula.names for rule in on for formula in rule.parsed(rules.listings).values()):
        return None
    for its_heading, rule in rule_classes():
        switch = vars(rule).get("switch")
        if switch is None:
            continue
        is_on = getattr(getattr(rules.settings, its_heading), switch.setting) == switch.on
        if is_on and heading == its_heading and setting in switch.replaces:
            return str(switch.while_on)
        is_its_column = name in [column.name for column in vars(rule).get("columns", ())]
        is_its_setting = (
            heading == its_heading and setting != switch.setting and f"{setting}.".startswith(_own_settings(rule))
        )
        if not is_on and (is_its_column or is_its_setting):
            return str(switch.while_off)
    return None


def _why_a_house_setting_is_idle(setting: str, rules: Rules) -> str | None:
    rule_name, _, own_name = setting.partition(".")
    rule = rules.settings.house.get(rule_name)
    if rule is None or not rules.settings.house.has(setting):
        return f"It does not have the house rule “{rule_name.replace('_', ' ')}” that the panel was made for."
    if rules.settings.clock.enabled and rule.formulas.keys() <= {"when", "initiative"}:
        return "On the clock nobody rolls initiative."
    return None if rule.enabled or own_name == "enabled" else f"{rule.title} is off."


@cache
def _own_settings(rule: type[Rule]) -> tuple[str, ...]:
    """How the names start of the settings that a rule adds to those of the rule that it builds on."""
    inherited = {name for parent in rule.__bases__ for name in leaf_names(parent)}
    return tuple(f"{name}." for name in leaf_names(rule) if name not in inherited)
