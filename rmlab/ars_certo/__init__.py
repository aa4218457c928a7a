"""Answer questions about Ars Certo that are not one attack."""

from rmlab.ars_certo.declaration import declare
from rmlab.ars_certo.defense import defense_skill
from rmlab.ars_certo.maneuvers import allowance, crossover, repertoire

__all__ = ["allowance", "crossover", "declare", "defense_skill", "repertoire"]
