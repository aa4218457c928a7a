"""How sure a result is: whose tables it read, and which of our reconstructions it leans on."""

from collections.abc import Iterable

import polars as pl

from rmlab.errors import listing
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import TYPES


def provenance(scenarios: pl.DataFrame, rules: Rules, *, criticals: bool = False, guessed: Iterable[str] = ()) -> str:
    """A few words for a chart or a trace of these cleaned scenarios. With `criticals` it covers their effects too."""
    names = scenarios["weapon"].unique(maintain_order=True).to_list()
    settings, guessed = rules.settings, list(guessed)

    def uses(*columns: str) -> bool:
        return any(scenarios[column].count() for column in columns if column in scenarios.columns)

    if uses("distance"):
        guessed += [f"the {name}'s range bands" for name in names if settings.weapons[name].reconstructed_bands]
    if settings.categories.progressions and settings.categories.reconstructed and uses("ranks", "category_ranks"):
        guessed.append("the simple and finesse progressions")
    if settings.maneuvers.reconstructed and uses("maneuver"):
        guessed.append("the maneuvers")
    words = [rules.arsenal.sources(names)]
    if criticals:
        words.append(_criticals(names, rules))
    if uses("creature"):
        words.append("a large creature's own critical tables are not covered")
    if guessed:
        words.append(f"our reconstruction of {listing(guessed, 'and')}")
    return "; ".join(words)


def _criticals(weapons: list[str], rules: Rules) -> str:
    kinds = set()
    for name in weapons:
        table, own_type = rules.arsenal.table(name), rules.settings.weapons[name].critical
        for cell in table.criticals:
            kinds |= {TYPES[each[1]] for each in rules.settings.criticals.in_cell(cell, own_type, dict(table.splits))}
    tables = [rules.tables.critical(kind) for kind in sorted(kinds)]
    own = [table for table in tables if table.source == "yours"]
    words = "your criticals" if own else "our model of criticals"
    if 0 < len(own) < len(tables):
        words += " and our model of the rest"
    if any(table.modelled_deaths for table in own):
        words += ", with deaths from our model"
    return words
