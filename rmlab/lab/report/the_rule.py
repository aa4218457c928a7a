"""Make the part of a report that says what the change is, and offers its rule file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rmlab.charts.captions import rules_words
from rmlab.charts.wording import briefly, changes_in_words, description_in_words
from rmlab.core.describing.labels import full_label, setting_in_words
from rmlab.core.house.rule import HouseRule
from rmlab.core.rule_set import Rules
from rmlab.core.settings import walk
from rmlab.core.tables.file_stems import file_stem
from rmlab.core.tables.library import Tables
from rmlab.errors import InputError
from rmlab.files.rules.reading import RULE_SETS
from rmlab.files.rules.saving import text_to_share
from rmlab.lab.report.part import ReportPart
from rmlab.lab.report.rule_words import rule_in_words
from rmlab.lab.widgets.download import OfferedFile

# So many changed settings have a paragraph each.
_MOST_EXPLAINED = 10


def name_beside(before: Rules, after: Rules) -> str:
    """Name a rule set by its title, or with its tuned settings too if the other has the same title."""
    return rules_words(after) if after.title == before.title else after.title


def change_name(before: Rules, after: Rules) -> str:
    """Name a change of rules: by what its rule set adds to the other's name, or else by its settings.

    >>> import rmlab as rm
    >>> ars = rm.Rules.load("ars-certo")
    >>> change_name(ars, rm.Rules.load("ars-certo", "soak")), change_name(ars, ars.tune({"armor.base": 10}))
    ('Soak', 'Ars Certo, Armor: base chance = 10')
    """
    return name_beside(before, after).removeprefix(f"{before.title} + ")


def changed_house_rules(before: Rules, after: Rules) -> list[HouseRule]:
    """List the house rules that are on in one rule set, and are otherwise in the other."""
    changed: dict[str, HouseRule] = {}
    for rules, other in ((before, after), (after, before)):
        in_force = (rule for rule in rules.settings.house.rules if rule.enabled)
        changed |= {rule.name: rule for rule in in_force if rule != other.settings.house.get(rule.name)}
    return list(changed.values())


def the_rule(before: Rules, after: Rules) -> ReportPart:
    words = [f"This report compares {name_beside(before, after)} with {rules_words(before)}.", *_changes(before, after)]
    name = change_name(before, after)
    name = f"Shared {name}" if RULE_SETS.is_reserved(name) else name  # A lab refuses a name of rmlab's own.
    text = None
    with suppress(InputError):  # The rules cannot do without the author's tables.
        text = text_to_share(after.on(Tables()), name)
    if text is None:
        return ReportPart(
            "The rule", [*words, "There is no rule file, since these rules need their author's tables or code."]
        )
    return ReportPart("The rule", words, [OfferedFile("Download the rule file", f"{file_stem(name)}.toml", text)])


def _changes(before: Rules, after: Rules) -> Iterator[str]:
    """Explain each house rule that is new or changed, and the first few settings that differ. Then list all else."""
    told = []
    for rule in changed_house_rules(before, after):
        if rule == after.settings.house.get(rule.name):
            yield f"{rule.title}: {rule.about}" if rule.about else f"The house rule “{rule.title}” says this."
            yield from rule_in_words(rule, after.listings)
            told.append(f"adds the house rule “{rule.title}”")
    differing = before.diff(after)
    settings = [each for each in walk(after.settings) if each.name in differing and each.path[0] != "house"]
    for setting in [each for each in settings if isinstance(differing[each.name][0], str | float | int)][
        :_MOST_EXPLAINED
    ]:
        label, (old, new) = (
            full_label(setting),
            (setting_in_words(after, setting.name, each) for each in differing[setting.name]),
        )
        yield f"“{label}” goes from {old} to {new}. {description_in_words(setting.description)}"
        told.append(f"{label} {old} → {new}")
    others = [each for each in changes_in_words(before, replace(after, aims=before.aims)) if each not in told]
    if others:
        yield f"What {'else ' if told else ''}differs: {briefly(others)}."
