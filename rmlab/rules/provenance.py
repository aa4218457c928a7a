"""How sure a result is: whose tables it read, and which of our reconstructions it leans on."""

import polars as pl

from rmlab.errors import listing
from rmlab.rules.value import Rules


def provenance(scenarios: pl.DataFrame, rules: Rules) -> str:
    """A few words for a chart or a trace of these cleaned scenarios."""
    names = scenarios["weapon"].unique(maintain_order=True).to_list()
    settings, guessed = rules.settings, []

    def uses(*columns: str) -> bool:
        return any(scenarios[column].count() for column in columns if column in scenarios.columns)

    if uses("distance"):
        guessed += [f"the {name}'s range bands" for name in names if settings.weapons[name].reconstructed_bands]
    if settings.categories.progressions and settings.categories.reconstructed and uses("ranks", "category_ranks"):
        guessed.append("the simple and finesse progressions")
    if settings.maneuvers.reconstructed and uses("maneuver"):
        guessed.append("the maneuvers")
    return rules.arsenal.sources(names) + (f"; our reconstruction of {listing(guessed, 'and')}" if guessed else "")
