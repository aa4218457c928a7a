"""Reckon the Total OB and Total DB that a character sheet or a bestiary prints."""

import polars as pl

from rmlab.core.engine.pipeline.prepared import built_in_totals
from rmlab.core.rule_set import Rules, given_rules
from rmlab.core.rules.ars_certo.defense_skills import SKILLS
from rmlab.core.rules.book import COLUMNS
from rmlab.fighters.fields import AS_ATTACKER, AS_TARGET, DECLARATIONS, TACTIC

# The flat bonus in each total.
FLAT = {"total_ob": "ob", "total_db": "db"}
# The columns that a sheet counts in each total: all that a fighter brings, but for his tactic and his armor's cost to a shot.
COUNTED = {
    total: tuple(
        column for column, field in own.items() if DECLARATIONS[field].section is not TACTIC and column != "attacker_at"
    )
    for total, own in (("total_ob", AS_ATTACKER), ("total_db", AS_TARGET))
}


def sheet_totals(scenarios: pl.DataFrame, names: Rules) -> pl.DataFrame:
    """Reckon `total_ob` and `total_db` as a character sheet or a bestiary does: under RMSS's own numbers.

    A row with ranks in Ars Certo's defense skills has those in its DB. `names` only says what a user's own weapons and
    maneuvers are. Under the rules that are being tested, a total would cancel whatever they change.
    """

    def totals(book: Rules) -> pl.DataFrame:
        # Each rule set numbers its weapons and maneuvers in its own way.
        listed = (COLUMNS[each.name].clean(each, book) for each in scenarios if each.dtype == pl.Enum)
        return built_in_totals(scenarios.with_columns(listed), book).select(*FLAT)

    rmss = given_rules(None).with_entries_of(names)
    plain = totals(rmss)
    ranks = [scenarios[name] > 0 for skill in SKILLS if (name := f"{skill}_ranks") in scenarios.columns]
    if not any(each.any() for each in ranks):
        return plain
    skilled = totals(rmss.tune({"defense.skills": True}))["total_db"]
    return plain.with_columns(total_db=pl.when(pl.any_horizontal(ranks)).then(skilled).otherwise("total_db"))
