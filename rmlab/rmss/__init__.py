"""Questions about base RMSS that are not one attack."""

from rmlab.core.engine.expressions import rank_cost
from rmlab.rmss.costs import category_costs

__all__ = ["category_costs", "rank_cost"]
