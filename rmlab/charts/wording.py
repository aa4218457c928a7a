"""Put errors, descriptions and changes of rules into the words that the controls use."""

from collections.abc import Mapping
from pathlib import Path

from rmlab.core.describing.differences import ORDER
from rmlab.core.describing.labels import setting_in_words, setting_label
from rmlab.core.engine.checks import scenario_column
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.rule_set import Rules, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column
from rmlab.errors import InputError, backticked
from rmlab.fighters.fields import declared_field
from rmlab.files.places import FilePlace
from rmlab.words import capitalized

_MOST_CHANGES = 6


def error_in_words(error: InputError, rules: Rules | None = None, columns: Mapping[str, Column] = COLUMNS) -> str:
    """Word an error for a screen, with a label in place of each name in code. `columns` are those of the chart in view.

    All else stays as it is, such as what the user typed. The first letter becomes a capital, unless it is a file's.

    >>> from rmlab.core.settings import setting_name
    >>> print(error_in_words(InputError(setting_name("armor", "base"), ' is "x"; give a number')))
    Armor: base chance is "x"; give a number
    """
    known = given_rules(rules)
    text = error.worded(lambda part: _label(part.name, known, columns) or str(part).replace("`", ""))
    return text if isinstance(error.parts[0], Path | FilePlace) else capitalized(text)


def description_in_words(description: str) -> str:
    """Word a column's or a setting's description for a tooltip, with a label in place of each name between backticks.

    >>> description_in_words("It is added to `parry_points`, up to `armor.base`.")
    'It is added to Parry points, up to Armor: base chance.'
    """
    return error_in_words(InputError(backticked(description)))


def _label(name: str, rules: Rules, columns: Mapping[str, Column]) -> str | None:
    """Find the label that a setting, a column, a result or a fighter's field is declared with."""
    if "." in name and name.partition(".")[0] in type(rules.settings).model_fields:
        return setting_label(rules, name)
    declared = columns.get(name) or RESULTS.get(name) or scenario_column(name) or declared_field(name)
    return declared.label if declared else None


def changes_in_words(before: Rules, after: Rules) -> list[str]:
    """List what differs between two rule sets, such as "Armor: base chance 20 → 10"."""
    old_rules, new_rules = ({rule.name: rule for rule in side.settings.house.rules} for side in (before, after))
    changes = [f"adds the house rule “{rule.title}”" for name, rule in new_rules.items() if name not in old_rules]
    changes += [f"drops the house rule “{rule.title}”" for name, rule in old_rules.items() if name not in new_rules]
    changes += [f"adds the {name}" for name in after.weapons if name not in before.weapons]
    changes += [f"drops the {name}" for name in before.weapons if name not in after.weapons]
    for name, (old, new) in before.diff(after).items():
        heading, entry = [*name.split("."), ""][:2]
        if heading == "house" and (entry in old_rules) != (entry in new_rules):
            continue
        if heading == "weapons" and (entry in before.weapons) != (entry in after.weapons):
            continue
        if heading == "tables":
            changes.append("other tables")
        elif heading == "steps":
            verb = "changes" if old and new else "adds" if new else "drops"
            changes.append(f"{verb} the rule “{name.removeprefix('steps.')}”, which is code")
        elif name == ORDER:
            changes.append("another order of house rules")
        elif isinstance(old, tuple) or isinstance(new, tuple):
            # A weapon that comes or goes also joins or leaves the list of its category.
            if heading != "categories" or set(before.weapons) == set(after.weapons):
                changes.append(f"{setting_label(before if new is None else after, name)} is another list")
        elif ".numbers." not in name:  # Those are the ends of a slider.
            rules = before if new is None else after
            values = (setting_in_words(rules, name, each) for each in (old, new))
            changes.append(f"{setting_label(rules, name)} {' → '.join(values)}")
    old_aims, new_aims = ({aim.name: aim for aim in side.aims} for side in (before, after))
    for name in old_aims | new_aims:
        if old_aims.get(name) != new_aims.get(name):
            verb = "adds" if name not in old_aims else "changes" if name in new_aims else "drops"
            changes.append(f"{verb} the aim “{name}”")
    return list(dict.fromkeys(changes))


def briefly(changes: list[str]) -> str:
    """Join the first few changes into one line, and count the rest."""
    if len(changes) > _MOST_CHANGES:
        changes = [*changes[: _MOST_CHANGES - 1], f"{len(changes) - _MOST_CHANGES + 1} more"]
    return "; ".join(changes)
