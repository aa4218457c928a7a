"""Questions about Ars Certo that are not one attack."""

from rmlab.ars_certo.declaration import declare
from rmlab.ars_certo.maneuvers import crossover, repertoire
from rmlab.core.engine.expressions import allowance, defense_skill

__all__ = ["allowance", "crossover", "declare", "defense_skill", "repertoire"]
