"""The headings of our columns, on the screen and in saved numbers."""

from rmlab.engine.odds import RESULTS
from rmlab.rules.book import COLUMNS
from rmlab.workbench.measures import FIGHT_MEASURES

# What `compare` gives of each result, and its two worths.
MOMENTS = ("before", "after", "change")
WORTHS = {"ob_equivalent": "Worth in OB", "ob_equivalent_p_out": "Worth in OB, by ending the fight"}
# The ends of a sampled figure's 95% interval.
ENDS = {"low": "lowest likely", "high": "highest likely"}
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


def holds_chances(name: str) -> bool:
    """Whether the fractions in a column of this name are chances, which people read as percentages."""
    return name == "p" or name.startswith(("p_", "score")) or "chance" in name.lower()
