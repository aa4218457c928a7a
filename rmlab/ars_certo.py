"""Questions about Ars Certo that are not one attack."""

from rmlab.engine.expressions import allowance, defense_skill
from rmlab.play.declaration import declare
from rmlab.play.repertoire import crossover, repertoire

__all__ = ["allowance", "crossover", "declare", "defense_skill", "repertoire"]
