"""Whose tables and numbers some fights stand on."""

import polars as pl

from rmlab.core.describing.provenance import provenance
from rmlab.fight.simulate import Arena


def fight_source(*arenas: Arena) -> str:
    """The arenas are under the same rules and at the same distance."""
    rules, distance = arenas[-1].rules, arenas[-1].distance
    attacks = pl.concat((arena.roster.attacks.frame.drop("maneuver") for arena in arenas), how="diagonal_relaxed")
    sizes = pl.DataFrame(
        {"creature": [each.creature for arena in arenas for each in arena.fighters]}, {"creature": pl.String}
    )
    used = (
        attacks.select("weapon", "ranks", "category_ranks")
        .unique(maintain_order=True)
        .join(sizes.unique(), how="cross")
    )
    guessed = []
    if rules.settings.maneuvers.learned and rules.settings.maneuvers.reconstructed:
        guessed.append("the maneuvers")
    if rules.settings.clock.enabled and rules.settings.clock.reconstructed:
        guessed.append("the clock")
    words = [provenance(used.with_columns(distance=distance or None), rules, criticals=True, guessed=guessed)]
    words.append("our model of fumbles")
    if any(arena.lineups.shape[1] > 2 for arena in arenas):
        words.append("our rules for who faces whom")
    return "; ".join(words)
