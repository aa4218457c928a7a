"""What the screen for writing a rule says of each thing that a rule can change, and of each name that it can read."""

from typing import NamedTuple

from rmlab.charts.wording import description_in_words
from rmlab.core.house.stages import Listings, vocabulary
from rmlab.core.rules.book import COLUMNS


class FormulaField(NamedTuple):
    """Something that a formula can set: its label, an example, and the measure that shows a change in it best."""

    label: str
    example: str
    measure: str = "mean_hits"


FORMULA_FIELDS = {
    "hits": FormulaField("Hits", "hits - 2"),
    "severity": FormulaField("A critical's severity", "severity - 1", "p_out"),
    "critical_roll": FormulaField("A critical's roll", "critical_roll + 10", "p_out"),
    "extra_hits": FormulaField("A critical's own hits", "extra_hits * 2", "mean_total_hits"),
    "stun": FormulaField("Rounds of stun", "stun - 1", "p_stun"),
    "no_parry": FormulaField("Rounds with no parry", "no_parry - 1", "p_stun"),
    "must_parry": FormulaField("Rounds of forced parry", "must_parry - 1", "p_stun"),
    "bleed": FormulaField("Bleeding", "bleed * 2", "mean_bleed"),
    "penalty": FormulaField("A wound's penalty", "penalty / 2", "p_out"),
    "total_ob": FormulaField("Total OB", "total_ob + 10"),
    "total_db": FormulaField("Total DB", "total_db + 10"),
    "range_modifier": FormulaField("Range modifier", "range_modifier / 2"),
    "fumble": FormulaField("Fumble range", "fumble + 2", "p_fumble"),
    "die": FormulaField("The attack's die", "max(d100, d100)"),
    "initiative": FormulaField("Initiative", "initiative + 5"),
    "when": FormulaField("Only when", "always, or such as: armor == 'plate'"),
    "chance": FormulaField("Only with a chance of", "always, or such as: 0.25"),
}
COMMONEST_NAMES = ("at", "armor", "weapon", "ranks", "distance", "round")
_MEANINGS = {
    "hits": "The hits of the whole attack, before armor.",
    "total": "The roll with every bonus: what is looked up in the table.",
    "severity": "The critical's severity: 1 is A, 5 is E, and 0 is none.",
    "critical": "The critical's type.",
    "critical_roll": "The critical's own roll, from 1 to 100; on a large creature it is open-ended.",
    "fumble": "The highest first die that fumbles.",
    "armor": "The group of the target's armor.",
    "kind": "The kind of attack.",
    "grip": "How the weapon is held.",
}
_MOST_CHOICES = 14


def meaning_of(name: str, listings: Listings) -> str:
    """Explain a name that a formula can read, in a sentence or two."""
    if name in _MEANINGS:
        said = _MEANINGS[name]
    elif name in FORMULA_FIELDS:
        said = f"{FORMULA_FIELDS[name].label}, as it stands before this rule."
    else:
        said = f"{COLUMNS[name].label}. {description_in_words(COLUMNS[name].description)}"
    choices = [f"'{each}'" for each in dict.fromkeys(vocabulary(listings)[name].choices.values()) if each]
    if len(choices) > _MOST_CHOICES:
        return f"{said} In quotes, such as {choices[0]}."
    return f"{said} One of {', '.join(choices)}." if choices else said
