"""A sheet's Total OB and Total DB. They hold what ranks, stats and a shield give, so the flat bonus is the rest."""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from rmlab.core.engine.odds import RESULTS
from rmlab.core.engine.prepared import built_in_totals
from rmlab.core.rule_set import Rules, given_rules
from rmlab.core.rules.ars_certo.defense_skills import SKILLS
from rmlab.core.rules.book import COLUMNS, OWN_DEFENSE
from rmlab.core.rules.columns import Number
from rmlab.errors import quote
from rmlab.files.sheets.sheet import Records

FLAT = {"total_ob": "ob", "total_db": "db"}
TOTALS = {name: Number(name, RESULTS[name].label, RESULTS[name].description) for name in FLAT}
# The columns that a character sheet counts in each total.
COUNTED = {
    "total_ob": (
        *("ob", "weapon", "ranks", "category_ranks", "two_weapon_ranks", "lore"),
        *("attacker_st", "attacker_ag", "attacker_qu", "attacker_sd"),
    ),
    "total_db": OWN_DEFENSE,
}
# With those that say which attack it is. Every other column is a circumstance.
_STANDING = {*COUNTED["total_ob"], *COUNTED["total_db"], "distance"}


def sheet_totals(scenarios: pl.DataFrame, names: Rules) -> pl.DataFrame:
    """Reckon `total_ob` and `total_db` as a character sheet or a bestiary does: under RMSS's own numbers.

    A row with ranks in Ars Certo's defense skills has those in its DB. `names` only says what a user's own weapons and
    maneuvers are. Under the rules that are being tested, a total would cancel whatever they change.
    """

    def totals(book: Rules) -> pl.DataFrame:
        # Each rule set numbers its weapons and maneuvers in its own way.
        listed = (COLUMNS[each.name].clean(each, book) for each in scenarios if each.dtype == pl.Enum)
        return built_in_totals(scenarios.with_columns(listed), book).select(*FLAT)

    plain = totals(_rmss_knowing(names, defense_skills=False))
    ranks = [scenarios[name] > 0 for skill in SKILLS if (name := f"{skill}_ranks") in scenarios.columns]
    if not any(each.any() for each in ranks):
        return plain
    skilled = totals(_rmss_knowing(names, defense_skills=True))["total_db"]
    return plain.with_columns(total_db=pl.when(pl.any_horizontal(ranks)).then(skilled).otherwise("total_db"))


@lru_cache(maxsize=16)
def _rmss_knowing(names: Rules, *, defense_skills: bool) -> Rules:
    book = given_rules(None).with_entries_of(names)
    return book.tune({"defense.skills": True}) if defense_skills else book


def flat_bonus(
    total: pl.Series, scenarios: pl.DataFrame, rules: Rules, block: Records, where: Mapping[str, int]
) -> pl.Series:
    """The `ob` or `db` with which each of some checked scenarios has the total that its row of the sheet gives."""
    name, flat = total.name, FLAT[total.name]
    given = scenarios.get_column(flat, default=pl.repeat(None, len(total), dtype=pl.Float64, eager=True))
    whole = sheet_totals(scenarios, rules)[name]
    standing = sheet_totals(scenarios.select(each for each in scenarios.columns if each in _STANDING), rules)[name]
    # The totals that we work out are rounded, and a sheet's need not be.
    agrees = ((total - whole).abs() <= 0.5) | ((total - standing).abs() <= 0.5)
    differs, unclear = ~agrees & given.is_not_null(), ~agrees & (whole != standing)
    if (refused := (differs | unclear).fill_null(False)).any():
        row, label = refused.arg_true()[0], flat.upper()
        problem = (
            f"is not the {whole[row]} that the row's {label} and its other cells add up to; clear one of the two"
            if differs[row]
            else f"may or may not hold the {whole[row] - standing[row]:+} of the row's circumstances, such as position or "
            f"cover; head the column {label} for a bonus that every other column is added to"
        )
        raise block.refuse(f"{name} {quote(block.cells(where[name])[row])} {problem}", where[name], row)
    rest = pl.when(agrees & (whole != standing)).then(0).otherwise(total - standing)
    return pl.select(pl.coalesce(given, rest).alias(flat)).to_series()
