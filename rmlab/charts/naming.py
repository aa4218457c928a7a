"""Name things as a reader does: a chart's inputs, their values, and the columns of a table or of saved numbers."""

from typing import Any

from rmlab.charts.question import Question, is_setting
from rmlab.core.describing.labels import setting_label
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.house.own_names import SHARES
from rmlab.core.layers.all_settings import Settings
from rmlab.core.rule_set import given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.tables.known import armor_name
from rmlab.fighters.fields import declared_field
from rmlab.words import capitalized, percentage
from rmlab.workbench.measures import FIGHT_MEASURES
from rmlab.workbench.varying import owner_and_field

ARMOR_COLUMNS = ("at", "attacker_at")
# What `compare` gives of each result, and its two worths.
MOMENTS = ("before", "after", "change")
WORTHS = {"ob_equivalent": "Worth in OB", "ob_equivalent_p_out": "Worth in OB, by ending the fight"}
# The ends of a sampled figure's 95% interval.
ENDS = {"low": "lowest likely", "high": "highest likely"}
SIDE_NAMES = {"a": "Your side", "b": "The foes"}
_SAMPLED = {"p": "Chance", **FIGHT_MEASURES}

HEADINGS = {
    **{name: declared.label for name, declared in (COLUMNS | RESULTS).items()},
    # With no panel around it, a bare "Agility" could be either fighter's.
    "ag": "Defender's Agility",
    **{f"{name}_{moment}": f"{result.label}, {moment}" for name, result in RESULTS.items() for moment in MOMENTS},
    **WORTHS,
    "a.count": "Number on your side",
    "b.count": "Number of foes",
    **_SAMPLED,
    **{f"{name}_{end}": f"{label}, {words}" for name, label in _SAMPLED.items() for end, words in ENDS.items()},
}


def label(name: str, question: Question) -> str:
    """Find what a reader calls a column or a setting of this question."""
    if is_setting(name):
        return setting_label(question.declaring(name), name)
    if name == "ob" and question.values.get("ranks") is not None:
        return "OB besides ranks"
    column = question.view.column(name)
    assert column is not None
    return column.label


def is_share(name: str, question: Question) -> bool:
    """Tell whether a column or a setting of this question is read as a percentage."""
    return question.declaring(name).settings.find(name).is_share if is_setting(name) else name in SHARES


def lower(words: str) -> str:
    """Fit a label for the middle of a sentence."""
    return words if words[:2].isupper() else words[:1].lower() + words[1:]


def words(name: str, value: Any) -> str:
    """Write one value of a column or a setting as a reader says it."""
    if name in ARMOR_COLUMNS and value is not None:
        return armor_name(value)
    if name == "surprised" and not isinstance(value, bool):  # In a fight it names a side.
        return "nobody" if value is None else f"the {value}"
    if isinstance(value, bool) and is_setting(name):
        return "on" if value else "off"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if (name in SHARES or name == "belief") and isinstance(value, int | float):
        return percentage(value) + " worn" * (name == "armor_wear")
    return "none" if value is None else f"{value:g}".replace("-", "−") if isinstance(value, int | float) else str(value)


def heading(name: str) -> str:
    """Find the heading of any column of a table, even one that a sweep has varied.

    >>> heading("p_dead"), heading("b.Orc.hit_points"), heading("armor.base"), heading("my_hero")
    ('Chance to die', 'Orc: Hit points', 'Armor: base chance', 'My hero')
    """
    owner, field = owner_and_field(name)
    side, _, who = owner.partition(".")
    if name not in HEADINGS and side in SIDE_NAMES:
        label = column.label if (column := declared_field(field)) else capitalized(field.replace("_", " "))
        return f"{who or SIDE_NAMES[side]}: {label}"
    if side in Settings.model_fields:
        return setting_label(given_rules(None), name)
    return HEADINGS.get(name) or capitalized(name.replace("_", " "))


def holds_chances(name: str) -> bool:
    """Say whether the fractions in a column of this name are chances, which people read as percentages."""
    return name == "p" or name.startswith(("p_", "score")) or "chance" in name.lower()
