"""How far our tables of criticals are from the reference: python -m tests.tools.critical_error [FIGHTS [SEED]]

It compares each column's averages, and then plays every even duel of the built-in fighters on both. The duels start
in melee. Both sides of the comparison use our attack tables and our fumbles, and leave out penalties that pass.
docs/criticals.md has the error in duels. This is the error in a column of the thirteen types, over the rolls that leave him
standing; the tables for large creatures are about as close, and so are stun and bleeding over all rolls:

    effect                  typical mean   error in its mean (worst)   error in its chance, in points (worst)
    extra hits              5.3            0.006 (0.02)                1.5 (6.0)
    rounds of stun          1.1            0.009 (0.03)                0.8 (4.0)
    rounds of no parry      0.45           0.009 (0.07)                0.3 (3.4)
    rounds of must parry    0.24           0.003 (0.02)                0.6 (6.7)
    bleeding                0.46           0.002 (0.02)                0.2 (1.3)
    penalty                 5.6            0.05 (0.40)                 0.3 (1.3)
    a must-parry's penalty  0.75           0.01 (0.21)                 under 0.1 (1.1)
    the attacker's bonus    0.41           0.01 (0.11)                 0.1 (1.1)
"""

import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl

import rmlab as rm
from rmlab.core.tables.criticals import EFFECTS, KINDS, LARGE_TABLES, OUT, columns_of, modelled
from rmlab.shipped import DATA
from tests.tools.reference_criticals import column_of, reference_table

# A duel is even if, on the reference, each fighter wins at least this share of so many fights.
EVEN, TRIAL_FIGHTS = 0.05, 2000


def column_errors():
    """For each column and effect, the reference's mean and our errors in the chance and the mean.

    The rolls that leave him standing are counted apart, as well as with all the others.
    """
    found = []
    for kind in KINDS:
        for place, column in enumerate(columns_of(kind)):
            for rolls in ("standing", "all"):
                both = []
                for table in (modelled(kind), reference_table(kind)):
                    wounds, chances = column_of(table, place)
                    weights = chances if rolls == "all" else chances * (1 - wounds[:, OUT])
                    both.append(np.average([wounds > 0, wounds], axis=1, weights=weights))
                for effect, typical, errors in zip(EFFECTS, both[1][1], abs(both[0] - both[1]).T, strict=True):
                    found.append((kind, column, kind in LARGE_TABLES, rolls, effect, typical, *errors))
    names = ["kind", "column", "large", "rolls", "effect", "typical", "chance", "mean"]
    return pl.DataFrame(found, names, orient="row")


def duel_errors(fights, seed=0):
    """For each even duel, how many points we are off in each fighter's chances to win and to die."""
    ours = rm.Rules.load()
    theirs = ours.on(replace(ours.tables, criticals=tuple(map(reference_table, KINDS))))
    found = []
    for pair in combinations(sorted(file.stem for file in (DATA / "fighters").rglob("*.toml")), 2):
        if _fates(pair, theirs, TRIAL_FIGHTS, 0)[0].min() >= EVEN:
            (wins, deaths), wanted = (_fates(pair, rules, fights, seed) for rules in (ours, theirs))
            found += zip(pair, pair[::-1], *wanted, wins - wanted[0], deaths - wanted[1], strict=True)
    frame = pl.DataFrame(found, ["fighter", "foe", "wins", "dies", "win_error", "death_error"], orient="row")
    return frame.with_columns(pl.col(pl.Float64) * 100)


def _fates(pair, rules, fights, seed):
    """Each fighter's chance to win, and each one's chance to die."""
    played = rm.duel(*pair, rules, fights=fights, seed=seed)
    return np.array([played.summary.select("p_win", "p_loss").row(0), played.fighters["p_dead"]])


if __name__ == "__main__":
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3):
        errors = pl.col("chance", "mean")
        by_effect = column_errors().group_by("large", "rolls", "effect", maintain_order=True)
        print(by_effect.agg(pl.col("typical").mean(), errors.mean(), errors.max().name.prefix("worst_")))
        duels = duel_errors(*map(int, sys.argv[1:] or [100_000]))
        errors = pl.col("win_error", "death_error").abs()
        print(duels.top_k(12, by=pl.max_horizontal(errors)))
        print(duels.select(errors.mean(), errors.max().name.prefix("worst_"), duels=pl.len() // 2))
