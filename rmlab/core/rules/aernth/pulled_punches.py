"""Let a martial artist lower a critical's roll, to spare a life (Aernth)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rmlab.core.rules.rmss.attack import TOP_DEGREE
from rmlab.core.rules.rule import Rule
from rmlab.core.settings import about, number


class PulledPunches(Rule):
    """The rule of who can pull a punch, and how far."""

    pull_from: int = number("The degree from which a fighter can pull a punch.", 1, 4)
    master_pull: int = number("How many times his ranks a Monk with Degree IV can pull it by.", 1, 10, travel=(1, 4, 1))
    master_pulls_all: bool = about("Whether that covers his attacks of lower degree too.")

    def pull_limit(self, ranks: pl.Expr, degree: pl.Expr, best_degree: pl.Expr, monk: pl.Expr) -> pl.Expr:
        """Work out how far he can lower the roll. `ranks` are those in the degree that he is using."""
        covered = (degree.fill_null(best_degree) == TOP_DEGREE) | self.master_pulls_all
        is_master = monk & (best_degree == TOP_DEGREE) & covered
        can_pull = best_degree >= self.pull_from
        return ranks * pl.when(is_master).then(self.master_pull).when(can_pull).then(1).otherwise(0)


def pulled_rolls(kills: NDArray[np.bool_], rolls: NDArray[np.int64], by: NDArray[np.int64]) -> NDArray[np.int64]:
    """Lower each roll to the highest within reach that does not kill. If they all do, it stays as rolled.

    `kills` has a row for each of the rolls, which says whether 1 to 100 would kill.
    """
    faces = np.arange(1, kills.shape[1] + 1)
    spares = ~kills & (faces <= rolls[:, None]) & (faces >= (rolls - by)[:, None])
    return np.where(spares.any(axis=1), np.where(spares, faces, 0).max(axis=1), rolls)
