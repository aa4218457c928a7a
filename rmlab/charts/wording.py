"""Messages and changes of rules, in the words that the controls use."""

import re
from collections.abc import Mapping

from rmlab.core.engine.odds import RESULTS
from rmlab.core.labels import setting_label, value_in_words
from rmlab.core.rule_set import ORDER, Rules, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column
from rmlab.core.settings import walk
from rmlab.fighters.fields import FIELDS
from rmlab.words import capitalized

_LABELS = {name: each.label for name, each in (FIELDS | COLUMNS | RESULTS).items()}
# What the user typed is in quotes, and is left alone. A name in code has backticks, a dot or an underscore; one that
# has none of them is told by the value that follows it.
_NAME = re.compile(
    r"""(?P<typed> "[^"]*" )
      | `(?P<marked> [\w.]+ )`
      | (?<![\w./\\]) (?:setting\ )? (?P<plain> [a-z]+ (?:[._]\w+)+ | [a-z]+ (?=\ (?:["\d−-]|is\ missing)) ) (?![\w/\\])""",
    re.VERBOSE,
)
# Fields whose names are everyday words, as in "line 3" of a file.
_EVERYDAY_WORDS = {"level", "line", "target", "attacks", "throws", "material"}
_MOST_CHANGES = 6


def in_game_words(text: str, rules: Rules | None = None, columns: Mapping[str, Column] = COLUMNS) -> str:
    """A message for programmers, with labels in place of its names in code. Lines after the first quote a formula.

    >>> print(in_game_words('setting armor.base is "x"; `parry_points` and ob 1e9 are no better'))
    Armor: base chance is "x"; Parry points and OB 1e9 are no better
    """
    first, new_line, rest = text.partition("\n")
    known = given_rules(rules)
    labels = _LABELS | {name: column.label for name, column in columns.items()}
    first = _with_settings_labelled(first, known)

    def label(found: re.Match[str]) -> str:
        name = found["marked"] or found["plain"] or ""
        is_an_english_word = found["plain"] == "at" and not re.search(r"(^|[:,]|\bfor) ?$", first[: found.start()])
        if found["typed"] or is_an_english_word or found["plain"] in _EVERYDAY_WORDS:
            return found[0]
        if name.partition(".")[0] in type(known.settings).model_fields and "." in name:
            return setting_label(known, name)
        return labels.get(name, found["marked"] or found[0])

    first = _NAME.sub(label, first)
    starts_with_a_file = "." in first.partition(" ")[0].rstrip(".")
    return (first if starts_with_a_file else capitalized(first)) + new_line + rest


def _with_settings_labelled(text: str, rules: Rules) -> str:
    """A setting's name may have spaces in it, so no pattern can find it."""
    if not re.search(r"\w\.\w", text):
        return text
    names = sorted((setting.name for setting in walk(rules.settings) if setting.name in text), key=len, reverse=True)
    if not names:
        return text
    pattern = rf"(?:setting )?`?({'|'.join(map(re.escape, names))})`?"
    return re.sub(pattern, lambda found: setting_label(rules, found[1]), text)


def changes_in_words(before: Rules, after: Rules) -> list[str]:
    """What differs between two rule sets, such as "Armor: base chance 20 → 10"."""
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
        elif name == ORDER:
            changes.append("another order of house rules")
        elif isinstance(old, tuple) or isinstance(new, tuple):
            # A weapon that comes or goes also joins or leaves the list of its category.
            if heading != "categories" or set(before.weapons) == set(after.weapons):
                changes.append(f"{setting_label(before if new is None else after, name)} is another list")
        elif ".numbers." not in name:  # Those are the ends of a slider.
            label = setting_label(before if new is None else after, name)
            changes.append(f"{label} {value_in_words(old)} → {value_in_words(new)}")
    old_aims, new_aims = ({aim.name: aim for aim in side.aims} for side in (before, after))
    for name in old_aims | new_aims:
        if old_aims.get(name) != new_aims.get(name):
            verb = "adds" if name not in old_aims else "changes" if name in new_aims else "drops"
            changes.append(f"{verb} the aim “{name}”")
    return list(dict.fromkeys(changes))


def briefly(changes: list[str]) -> str:
    if len(changes) > _MOST_CHANGES:
        changes = [*changes[: _MOST_CHANGES - 1], f"{len(changes) - _MOST_CHANGES + 1} more"]
    return "; ".join(changes)
