"""Questions about Ars Certo that are not one attack."""

from rmlab.play.declaration import declare
from rmlab.play.repertoire import crossover, repertoire
from rmlab.rules.categories import allowance
from rmlab.rules.defense import defense_skill

__all__ = ["allowance", "crossover", "declare", "defense_skill", "repertoire"]
