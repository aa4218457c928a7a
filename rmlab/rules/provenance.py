"""How sure a result is: whose tables it read, and which of our reconstructions it leans on."""

import polars as pl

from rmlab.errors import listing
from rmlab.rules.value import Rules


def provenance(scenarios: pl.DataFrame, rules: Rules) -> str:
    """A few words for a chart or a trace of these cleaned scenarios."""
    names = scenarios["weapon"].unique(maintain_order=True).to_list()
    guessed = []
    if "distance" in scenarios.columns and scenarios["distance"].count():
        guessed += [f"the {name}'s range bands" for name in names if rules.settings.weapons[name].reconstructed_bands]
    return rules.arsenal.sources(names) + (f"; our reconstruction of {listing(guessed, 'and')}" if guessed else "")
