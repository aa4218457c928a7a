"""The hinge of the package: for a column of a table and a total, the result.

`odds` and `outcomes` weigh these results by the dice, and `resolve` reads one.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from rmlab.attack.dice import SIDES
from rmlab.rules import armor, breaking, weapons
from rmlab.rules.criticals import TINY_RANK, criticals_of, rank
from rmlab.rules.value import Rules


class Lookup:
    """The tables of some weapons, laid end to end so that one expression can read any of their cells."""

    def __init__(self, names: Iterable[str], rules: Rules) -> None:
        self.rules = rules
        self.tables = {name: rules.arsenal.table(name) for name in names}
        numbered: dict[tuple[str, ...], int] = {(): 0}
        sets, self._places, start = [], dict.fromkeys(rules.settings.weapons, (0, 0, 0)), 0
        for name, table in self.tables.items():
            own = [numbered.setdefault(criticals_of(cell, name, rules), len(numbered)) for cell in table.criticals]
            sets.append(np.array(own, dtype=np.int32)[table.critical_index.ravel()])
            self._places[name] = start, table.hits.shape[1], weapons.lowest_total(name, rules)
            start += table.hits.size
        self.critical_sets = list(numbered)
        spare = np.zeros(SIDES, dtype=np.int32)  # Room to read unmodified rows that the last table lacks.
        hits = np.concatenate([*(table.hits.ravel() for table in self.tables.values()), spare])
        facts = np.array([self._facts(criticals) for criticals in self.critical_sets], dtype=np.int32).T
        cell_sets = np.concatenate([*sets, spare])
        columns = zip(("worst", "crits", "piercing", "steps"), facts, strict=True)
        self._cells = pl.DataFrame({"hits": hits, "set": cell_sets} | {name: fact[cell_sets] for name, fact in columns})

    def _facts(self, criticals: tuple[str, ...]) -> tuple[int, int, int, int]:
        ranks = [rank(critical) for critical in criticals]
        against_armor = [armor.severity_against_armor(critical, self.rules) for critical in criticals]
        return (
            max(ranks, default=0),
            sum(r > TINY_RANK for r in ranks),
            max(against_armor, default=0),
            sum(against_armor),
        )

    def locate(self, cases: pl.DataFrame) -> pl.DataFrame:
        """Add to each case where its column starts among the cells, and the lowest row that it reads."""
        start, rows, floor = (
            pl.lit(pl.Series(fact, dtype=pl.Int32)).gather(pl.col("weapon").to_physical())
            for fact in zip(*self._places.values(), strict=True)
        )
        narrow = pl.col("cap", "faces", "stops").cast(pl.Int32)
        return cases.with_columns(narrow, start=start + rows * (pl.col("at").cast(pl.Int32) - 1), floor=floor)

    def results(self, attacks: pl.LazyFrame) -> pl.LazyFrame:
        """Add the result to located cases that each have a `total`, and an `unmodified` row or null.

        `hits`, `crits` (how many, Tiny ones aside) and `worst` (its rank) are what the table gives, absorbed or not.
        `absorb` is the chance that the armor takes it, and `armor_damage` what that would cost.
        """
        col, at = pl.col, self.rules.settings.breaking.at
        laps = col("laps")

        def row(total: pl.Expr) -> pl.Expr:
            return pl.min_horizontal(pl.max_horizontal(total, "floor"), "cap")

        def read(name: str, place: str) -> pl.Expr:
            return pl.lit(self._cells[name]).gather(col(place))

        def summed(name: str) -> pl.Expr:
            return laps * read(name, "top_cell") + read(name, "cell")

        def worst(name: str) -> pl.Expr:
            return pl.max_horizontal(read(name, "top_cell") * (laps > 0), read(name, "cell"))

        hit = (col("hits") > 0) | (col("worst") > 0)
        stoppable = hit & (worst("piercing") <= col("stops")) & (col("faces") > 0)
        return (
            attacks.with_columns(laps=breaking.laps(col("total"), self.rules) * col("unmodified").is_null())
            .with_columns(
                row=pl.coalesce("unmodified", row(col("total") - at * laps)), top_row=row(pl.lit(at, pl.Int32))
            )
            .with_columns(cell=col("start") + col("row"), top_cell=col("start") + col("top_row"))
            .with_columns(
                hits=summed("hits"), crits=summed("crits"), worst=worst("worst"),
                top_set=read("set", "top_cell") * (laps > 0), set=read("set", "cell"),
            )
            .with_columns(
                hit=hit,
                absorb=stoppable * col("faces") / 100,
                armor_damage=armor.armor_damage(col("hits"), summed("steps").cast(pl.Int64), self.rules),
            )
        )  # fmt: skip

    def criticals(self, top_set: int, laps: int, last_set: int) -> tuple[str, ...]:
        """The criticals of one result, in the order in which they are read."""
        return self.critical_sets[top_set] * laps + self.critical_sets[last_set]
