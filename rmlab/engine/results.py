"""The hinge of the package: for a column of a table and a total, the result.

`odds` and `outcomes` weigh these results by the dice, `resolve` reads one, and a fight gathers from them.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from rmlab.engine.dice import SIDES
from rmlab.rulekit.scenario import pick
from rmlab.rules import armor, breaking, weapons
from rmlab.rules.criticals import TINY_RANK, CriticalSet, rank, set_of
from rmlab.ruleset.value import Rules
from rmlab.tables.cells import SEVERITIES, TYPES, severity
from rmlab.tables.criticals import BLEED, HITS, OUT, STUN, CriticalTable

_COUNTS = ("worst", "crits", "piercing", "steps")
_EFFECTS = ("no_stun", "no_out", "bleed", "extra_hits")


class Lookup:
    """The tables of some cases, laid end to end so that one expression can read any of their cells.

    A cell's criticals are a numbered set. `critical_sets` repeats them for each size of creature, less what it ignores.
    """

    def __init__(self, cases: pl.DataFrame, rules: Rules) -> None:
        self.rules = rules
        self.tables = {name: rules.arsenal.table(name) for name in dict.fromkeys(cases["weapon"])}
        self._numbered = {CriticalSet(): 0}
        sets, self._places, start = [], dict.fromkeys(rules.settings.weapons, (0, 0, 0)), 0
        for name, table in self.tables.items():
            sets.append(
                np.array([self._number(cell, name) for cell in table.criticals], dtype=np.int32)[
                    table.critical_index.ravel()
                ]
            )
            self._places[name] = start, table.hits.shape[1], weapons.lowest_total(name, rules)
            start += table.hits.size
        typed = [letter + kind for letter in SEVERITIES for kind in ("", *TYPES)] * bool(rules.steps)
        self._any_set = {f"{name}|{cell}": self._number(cell, name) for name in self.tables for cell in typed}
        self._ignored = sorted(set(cases["ignores"]))
        self.critical_sets = [
            each._replace(criticals=tuple(c for c in each.criticals if rank(c) > ignored))
            for ignored in self._ignored
            for each in self._numbered
        ]
        spare = np.zeros(SIDES, dtype=np.int32)  # Room to read unmodified rows that the last table lacks.
        self._hits = pl.Series(np.concatenate([*(table.hits.ravel() for table in self.tables.values()), spare]))
        self._sets = pl.Series(np.concatenate([*sets, spare]))

    def _number(self, cell: str, weapon: str) -> int:
        return self._numbered.setdefault(set_of(cell, weapon, self.rules), len(self._numbered))

    @cached_property
    def _facts(self) -> dict[str, pl.Series]:
        counts, effects = [], []
        for each in self.critical_sets:
            ranks = [rank(critical) for critical in each.criticals]
            against = [armor.severity_against_armor(critical, self.rules) for critical in each.criticals]
            counts.append(
                (max(ranks, default=0), sum(r > TINY_RANK for r in ranks), max(against, default=0), sum(against))
            )
            effects.append(_mean_effects(each, tuple(self.rules.tables.critical(TYPES[c[1]]) for c in each.criticals)))
        columns = [*np.array(counts, dtype=np.int32).T, *np.array(effects).T]
        return {name: pl.Series(column) for name, column in zip((*_COUNTS, *_EFFECTS), columns, strict=True)}

    def locate(self, cases: pl.DataFrame) -> pl.DataFrame:
        """Add to each case where its column starts among the cells, its lowest row, and where its sets start."""
        start, rows, floor = (
            pick(pl.col("weapon"), fact, pl.Int32) for fact in zip(*self._places.values(), strict=True)
        )
        first_sets = (
            self._ignored.index(rank) * len(self._numbered) if rank in self._ignored else 0 for rank in range(7)
        )
        return cases.with_columns(
            pl.col("cap", "faces", "stops").cast(pl.Int32),
            start=start + rows * (pl.col("at").cast(pl.Int32) - 1),
            floor=floor,
            first_set=pick(pl.col("ignores"), first_sets, pl.Int32),
        )

    def spread(self, cases: pl.DataFrame, counts: Any, **columns: Any) -> pl.LazyFrame:
        """Each located case so many times over, beside other columns."""
        repeated = {
            name: np.repeat(cases[name].to_numpy(), counts)
            for name in ("start", "floor", "cap", "faces", "stops", "first_set")
        }
        named = (
            cases[np.repeat(np.arange(cases.height), counts), ["weapon", "at"]].to_dict() if self.rules.steps else {}
        )
        return pl.LazyFrame(repeated | named | columns)

    def results(self, attacks: pl.LazyFrame) -> pl.LazyFrame:
        """Add the result to located cases that each have a `total`, and an `unmodified` row or null.

        `hits`, `crits` (how many, Tiny ones aside) and `worst` (its rank) are what the table gives, absorbed or not, and so
        are the criticals' mean `bleed` and `extra_hits`, and their chances of `no_stun` and `no_out`. `absorb` is the
        chance that the armor takes it, and `armor_damage` what that would cost.
        """
        col, at, laps = pl.col, self.rules.settings.breaking.at, pl.col("laps")

        def row(total: pl.Expr) -> pl.Expr:
            return pl.min_horizontal(pl.max_horizontal(total, "floor"), "cap")

        def read(cells: pl.Series, row: str) -> pl.Expr:
            return pl.lit(cells).gather(col("start") + col(row))

        def fact(name: str, of: str = "set") -> pl.Expr:
            return pl.lit(self._facts[name]).gather(col(of))

        def summed(name: str) -> pl.Expr:
            return laps * fact(name, "top_set") + fact(name)

        def worst(name: str) -> pl.Expr:
            return pl.max_horizontal(fact(name, "top_set"), fact(name))

        def every(name: str) -> pl.Expr:
            # Powers are slow. Only under a designer's own step is this read past lap 1; otherwise `odds` decays it.
            return (fact(name, "top_set").pow(laps) if self.rules.steps else fact(name, "top_set")) * fact(name)

        read_off = (
            attacks.with_columns(laps=breaking.laps(col("total"), self.rules) * col("unmodified").is_null())
            .with_columns(
                row=pl.coalesce("unmodified", row(col("total") - at * laps)), top_row=row(pl.lit(at, pl.Int32))
            )
            .with_columns(
                hits=laps * read(self._hits, "top_row") + read(self._hits, "row"),
                top_set=read(self._sets, "top_row") * (laps > 0),
                set=read(self._sets, "row"),
            )
        )
        read_off = self._with_own_rules(read_off.collect(engine="in-memory")).lazy() if self.rules.steps else read_off
        hit = (col("hits") > 0) | (col("set") + col("top_set") > 0)
        stoppable = col("hit") & (worst("piercing") <= col("stops"))
        return read_off.with_columns(col("set", "top_set") + col("first_set"), hit=hit).with_columns(
            crits=summed("crits"),
            worst=worst("worst"),
            bleed=summed("bleed"),
            extra_hits=summed("extra_hits"),
            no_stun=every("no_stun"),
            no_out=every("no_out"),
            top_no_stun=fact("no_stun", "top_set"),
            top_no_out=fact("no_out", "top_set"),
            absorb=stoppable * col("faces") / 100,
            armor_damage=armor.armor_damage(col("hits"), summed("steps").cast(pl.Int64), self.rules),
        )

    def _with_own_rules(self, results: pl.DataFrame) -> pl.DataFrame:
        """The designer's own steps see the last cell's critical as typed, and it is numbered again if they change it."""
        typed = [
            table.criticals[index] or None
            for table in self.tables.values()
            for index in table.critical_index.ravel().tolist()
        ]
        before = results.select(
            pl.col("weapon").cast(pl.String),
            "at",
            total=pl.when(pl.col("unmodified").is_null()).then(pl.col("total").cast(pl.Int64).clip(0)),
            hits=pl.col("hits").cast(pl.Int64),
            critical=pick(pl.col("start") + pl.col("row"), [*typed, *[None] * SIDES], pl.String),
        )
        after = before
        for step in self.rules.steps:
            after = step.apply(after)
        number = pl.format("{}|{}", "weapon", "critical").replace_strict(
            self._any_set, default=0, return_dtype=pl.Int32
        )
        return results.with_columns(
            after.select("hits", set=number),
            table_hits=before["hits"],
            changed=after["critical"].ne_missing(before["critical"]),
        )

    def criticals(self, top_set: int, laps: int, last_set: int) -> tuple[str, ...]:
        """The criticals of one result, in the order in which they are read."""
        return self.critical_sets[top_set].criticals * laps + self.critical_sets[last_set].criticals


@lru_cache(maxsize=2048)
def _mean_effects(criticals: CriticalSet, tables: tuple[CriticalTable, ...]) -> tuple[float, float, float, float]:
    if not tables:
        return 1.0, 1.0, 0.0, 0.0
    chance = np.array([table.chance[severity(c) - 1] for c, table in zip(criticals.criticals, tables, strict=True)])
    size = np.array([table.size[severity(c) - 1] for c, table in zip(criticals.criticals, tables, strict=True)])
    never = (1 - chance).prod(axis=0).mean(axis=0) if criticals.one_roll else (1 - chance).mean(axis=1).prod(axis=0)
    means = (chance * size).mean(axis=1).sum(axis=0)
    return float(never[STUN]), float(never[OUT]), float(means[BLEED]), float(means[HITS])
