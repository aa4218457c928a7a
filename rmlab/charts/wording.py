"""Put errors, descriptions and changes of rules into the words that the controls use."""

import re
from collections.abc import Mapping

from rmlab.core.describing.differences import ORDER
from rmlab.core.describing.labels import setting_label, value_in_words
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.rule_set import Rules, given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Column
from rmlab.core.settings import walk
from rmlab.errors import CodeName, InputError
from rmlab.fighters.fields import FIELDS
from rmlab.words import capitalized

# A description names a column or a setting between backticks.
_MARKUP = re.compile(r"`([\w.]+)`")
# Fields whose names are everyday words, which read well in a message as they are.
_EVERYDAY_WORDS = {"level", "line", "target", "attacks", "throws", "material"}
_MOST_CHANGES = 6


def error_in_words(error: InputError, rules: Rules | None = None, columns: Mapping[str, Column] = COLUMNS) -> str:
    """Word an error for a screen, with a label in place of each name in code. `columns` are those of the chart in view.

    Lines after the first quote what the user wrote, such as a formula, so they stay as they are.

    >>> print(error_in_words(InputError(CodeName("armor.base", "setting armor.base"), ' is "x"; give a number')))
    Armor: base chance is "x"; give a number
    """
    known = given_rules(rules)
    error = _marked_by_pattern(error, known)

    def label(part: CodeName) -> str:
        if str(part) in _EVERYDAY_WORDS:
            return str(part)
        return _label(part.name, known, columns) or str(part).replace("`", "")

    first = error.worded(label).partition("\n")[0]
    _, new_line, rest = str(error).partition("\n")
    starts_with_a_file = "." in first.partition(" ")[0].rstrip(".")
    return (first if starts_with_a_file else capitalized(first)) + new_line + rest


def description_in_words(description: str) -> str:
    """Word a column's or a setting's description for a tooltip, with a label in place of each name between backticks.

    >>> description_in_words("It is added to `parry_points`, up to `armor.base`.")
    'It is added to Parry points, up to Armor: base chance.'
    """
    return capitalized(_MARKUP.sub(lambda found: _label(found[1], given_rules(None), COLUMNS) or found[1], description))


def _label(name: str, rules: Rules, columns: Mapping[str, Column]) -> str | None:
    """Find the label that a setting, a column, a result or a fighter's field is declared with."""
    if "." in name and name.partition(".")[0] in type(rules.settings).model_fields:
        return setting_label(rules, name)
    declared = columns.get(name) or RESULTS.get(name) or COLUMNS.get(name) or FIELDS.get(name)
    return declared.label if declared else None


# What the user typed is in quotes, and is left alone. A name in code has backticks, a dot or an underscore; one that
# has none of them is told by the value that follows it.
_NAME = re.compile(
    r"""(?P<typed> "[^"]*" )
      | `(?P<marked> [\w.]+ )`
      | (?<![\w./\\]) (?:setting\ )? (?P<plain> [a-z]+ (?:[._]\w+)+ | [a-z]+ (?=\ (?:["\d−-]|is\ missing)) ) (?![\w/\\])""",
    re.VERBOSE,
)


def _marked_by_pattern(error: InputError, rules: Rules) -> InputError:
    """Make a `CodeName` of each name in code that the error's first line has only as text."""
    text, spans, end = str(error), {}, 0
    for part in error.parts:
        start, end = end, end + len(str(part))
        if isinstance(part, CodeName):
            spans[start, end] = part
    first = text.partition("\n")[0]

    def mark(found: re.Match[str], name: str) -> None:
        if not any(start < found.end() and found.start() < end for start, end in spans):
            spans[found.span()] = CodeName(name, found[0])

    if re.search(r"\w\.\w", first):  # A setting's name may have spaces in it, so no one pattern can find it.
        for name in sorted((each.name for each in walk(rules.settings) if each.name in first), key=len, reverse=True):
            for found in re.finditer(rf"(?:setting )?`?{re.escape(name)}`?", first):
                mark(found, name)
    for found in _NAME.finditer(first):
        is_an_english_word = found["plain"] == "at" and not re.search(r"(^|[:,]|\bfor) ?$", first[: found.start()])
        if not (found["typed"] or is_an_english_word):
            mark(found, found["marked"] or found["plain"])
    parts: list[object] = []
    place = 0
    for (start, end), marked in sorted(spans.items()):
        parts += [text[place:start], marked]
        place = end
    return InputError(*parts, text[place:])


def in_game_words(text: str, rules: Rules | None = None, columns: Mapping[str, Column] = COLUMNS) -> str:
    """Word a message that has come as text alone."""
    return error_in_words(InputError(text), rules, columns)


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
    """Join the first few changes into one line, and count the rest."""
    if len(changes) > _MOST_CHANGES:
        changes = [*changes[: _MOST_CHANGES - 1], f"{len(changes) - _MOST_CHANGES + 1} more"]
    return "; ".join(changes)
