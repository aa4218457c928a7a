"""Let large and super-large creatures shrug off mild criticals, and roll the others on tables of their own (RMSS)."""

from collections.abc import Iterator

import polars as pl

from rmlab.core.rules.columns import Choice
from rmlab.core.rules.rule import Row, Rule, Values
from rmlab.core.rules.scenario import Scenario, pick
from rmlab.core.rules.stages import Stage
from rmlab.core.settings import number
from rmlab.core.tables.cells import SEVERITIES
from rmlab.core.tables.criticals import LARGE_COLUMNS, MATERIALS

SIZES = ("large", "super-large")


class LargeCreatures(Rule):
    """The rule of criticals against a large or super-large creature."""

    large_ignores: int = number("How many severities, from A up, a large creature ignores.", 0, 5)
    super_large_ignores: int = number("The same for a super-large one.", 0, 5)
    large_open_ended_from: int = number(
        "The lowest die that is rolled again and added, on their own tables. At 101 none is.",
        91,
        101,
        label="Large criticals open-ended from",
    )

    is_the_targets_nature = True
    columns = (
        Choice(
            "creature",
            "Creature",
            "A target so big that it ignores mild criticals, and has its own tables for the others.",
            SIZES,
            {"normal": None, "LA": "large", "SL": "super-large"},
        ),
        Choice(
            "material",
            "Weapon's material",
            "The column that a critical reads on a large creature's table. A spell is either normal or slaying.",
            MATERIALS,
            {"magical": "magic"},
            usual="normal",
        ),
    )

    def defaults(self, scenario: Scenario) -> Values:
        return {"material": scenario("material").fill_null("normal")}

    def on_creature(self, scenario: Scenario) -> Values:
        """Drop the criticals that the creature ignores, and choose the column on which the others are rolled."""
        if not scenario.has("creature"):
            return {}
        size = scenario("creature")
        strongest_ignored = pick(size, [self.large_ignores, self.super_large_ignores], pl.Int64)
        ignored = (pl.col("critical") == "tiny") | (pl.col("severity") <= strongest_ignored)
        # A fumbler's own wound comes with no weapon.
        by_a_spell = scenario.spell if scenario.has("weapon") else pl.lit(False)
        for_weapons, for_spells = (_column(scenario, spell=each) for each in (False, True))
        return {
            "severity": pl.when(size.is_not_null() & ignored).then(0).otherwise("severity"),
            "large_column": pl.when(by_a_spell).then(for_spells).otherwise(for_weapons),
        }

    def explain(self, stage: Stage, before: Row, after: Row) -> Iterator[str]:
        if stage is not Stage.CREATURE or after["severity"] == before["severity"]:
            return
        if before["critical"] == "tiny":
            yield "So large a creature ignores Tiny criticals."
        else:
            strongest = self.large_ignores if after["creature"] == "large" else self.super_large_ignores
            yield f"So large a creature ignores criticals up to {SEVERITIES[strongest - 1]}."


def large_column(size: str, material: str, *, spell: bool) -> tuple[str, str]:
    """Name the table and the column that an attack reads."""
    if not spell:
        return size, material
    return f"{size} spell", "slaying" if material == "slaying" else "normal"


def _column(scenario: Scenario, *, spell: bool) -> pl.Expr:
    """Find each row's place in `LARGE_COLUMNS`, which is null if its target is not large."""
    places = [LARGE_COLUMNS.index(large_column(size, each, spell=spell)) for size in SIZES for each in MATERIALS]
    size, material = scenario("creature").to_physical(), scenario("material").to_physical().fill_null(0)
    return pick(size * len(MATERIALS) + material, places, pl.Int64)
