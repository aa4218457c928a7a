"""The headings of our columns, on the screen and in saved numbers."""

from rmlab.core.describing.labels import setting_label
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.layers.all_settings import Settings
from rmlab.core.rule_set import given_rules
from rmlab.core.rules.book import COLUMNS
from rmlab.fighters.fields import FIELDS
from rmlab.words import capitalized
from rmlab.workbench.measures import FIGHT_MEASURES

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


def heading(name: str) -> str:
    """The heading of any column, one that a sweep has varied among them.

    >>> heading("p_dead"), heading("b.Orc.hit_points"), heading("armor.base"), heading("my_hero")
    ('Chance to die', 'Orc: Hit points', 'Armor: base chance', 'My hero')
    """
    owner, _, field = name.rpartition(".")
    side, _, who = owner.partition(".")
    if name not in HEADINGS and side in SIDE_NAMES:
        label = FIELDS[field].label if field in FIELDS else capitalized(field.replace("_", " "))
        return f"{who or SIDE_NAMES[side]}: {label}"
    if side in Settings.model_fields:
        return setting_label(given_rules(None), name)
    return HEADINGS.get(name) or capitalized(name.replace("_", " "))


def holds_chances(name: str) -> bool:
    """Whether the fractions in a column of this name are chances, which people read as percentages."""
    return name == "p" or name.startswith(("p_", "score")) or "chance" in name.lower()
