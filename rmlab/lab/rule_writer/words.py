"""What the screen for writing a rule says of each thing that a rule can change, and of each name that it can read."""

from typing import NamedTuple

from rmlab.charts.wording import in_game_words
from rmlab.core.house.stages import Listings, vocabulary
from rmlab.core.rules.book import COLUMNS


class Field(NamedTuple):
    """`measure` is the one that shows a change in it best."""

    label: str
    example: str
    measure: str = "mean_hits"


FORMULA_FIELDS = {
    "hits": Field("Hits", "hits - 2"),
    "severity": Field("A critical's severity", "severity - 1", "p_out"),
    "critical_roll": Field("A critical's roll", "critical_roll + 10", "p_out"),
    "extra_hits": Field("A critical's own hits", "extra_hits * 2", "mean_total_hits"),
    "stun": Field("Rounds of stun", "stun - 1", "p_stun"),
    "no_parry": Field("Rounds with no parry", "no_parry - 1", "p_stun"),
    "must_parry": Field("Rounds of forced parry", "must_parry - 1", "p_stun"),
    "bleed": Field("Bleeding", "bleed * 2", "mean_bleed"),
    "penalty": Field("A wound's penalty", "penalty / 2", "p_out"),
    "total_ob": Field("Total OB", "total_ob + 10"),
    "total_db": Field("Total DB", "total_db + 10"),
    "range_modifier": Field("Range modifier", "range_modifier / 2"),
    "fumble": Field("Fumble range", "fumble + 2", "p_fumble"),
    "die": Field("The attack's die", "max(d100, d100)"),
    "initiative": Field("Initiative", "initiative + 5"),
    "when": Field("Only when", "always, or such as: armor == 'plate'"),
    "chance": Field("Only with a chance of", "always, or such as: 0.25"),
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
    """A name that a formula can read, in a sentence or two."""
    if name in _MEANINGS:
        said = _MEANINGS[name]
    elif name in FORMULA_FIELDS:
        said = f"{FORMULA_FIELDS[name].label}, as it stands before this rule."
    else:
        said = f"{COLUMNS[name].label}. {in_game_words(COLUMNS[name].description)}"
    choices = [f"'{each}'" for each in dict.fromkeys(vocabulary(listings)[name].choices.values()) if each]
    if len(choices) > _MOST_CHOICES:
        return f"{said} In quotes, such as {choices[0]}."
    return f"{said} One of {', '.join(choices)}." if choices else said
