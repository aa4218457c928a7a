"""How sure a result is: whose tables it read, and which of our reconstructions it leans on."""

from collections.abc import Iterable

import polars as pl

from rmlab.errors import listing
from rmlab.rules.criticals import criticals_of
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import TYPES
from rmlab.tables.criticals import model_numbers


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
    words = [rules.arsenal.sources(names), *([_criticals(names, rules)] if criticals else [])]
    words += ["a large creature's own critical tables are not covered"] * uses("creature")
    return "; ".join(words + [f"our reconstruction of {listing(guessed, 'and')}"] * bool(guessed))


def _criticals(weapons: list[str], rules: Rules) -> str:
    cells = ((cell, name) for name in weapons for cell in rules.arsenal.table(name).criticals)
    tables = [
        rules.tables.critical(kind)
        for kind in sorted({TYPES[c[1]] for cell, name in cells for c in criticals_of(cell, name, rules)})
    ]
    own = [table for table in tables if table.source == "yours"]
    words = (
        "our model of criticals"
        if not own
        else "your criticals" + " and our model of the rest" * (len(own) < len(tables))
    )
    words += ", with deaths from our model" * any(table.modelled_deaths for table in own)
    borrowed = [
        t.kind for t in tables if (t.source == "model" or t.modelled_deaths) and "deaths_of" in model_numbers(t.kind)
    ]
    return words + f" ({listing(borrowed, 'and')} deaths are borrowed from another type)" * bool(borrowed)
