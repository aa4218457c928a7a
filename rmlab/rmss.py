"""Questions about base RMSS that are not one attack."""

from rmlab.rules.costs import category_costs, rank_cost

__all__ = ["category_costs", "rank_cost"]
