"""What a profession's weapon categories cost."""

from rmlab.core.rule_set import Rules, RulesLike, given_rules
from rmlab.errors import InputError


def category_costs(profession: str, rules: RulesLike = None) -> list[str]:
    """The costs of a profession's weapon categories.

    Parameters
    ----------
    profession
        Such as "Fighter" or "Warrior Monk".
    rules
        The rule set, or its name; RMSS if not given.

    Returns
    -------
    list of str
        The costs, cheapest first: seven in RMSS, and fourteen in Ars Certo.

    Examples
    --------
    >>> " ".join(category_costs("Rogue", Rules.load("ars-certo")))
    '2/5 2/5 3/8 3/8 3/9 3/9 3/9 3/9 3/9 3/9 6 6 6 6'
    """
    return given_rules(rules).settings.costs.of_categories(profession)


def chosen_cost(profession: str, choice: int, rules: Rules) -> str:
    """The cost of one of a profession's weapon categories, counted from 1 for the cheapest."""
    costs = category_costs(profession, rules)
    if choice > len(costs):
        raise InputError(
            f"choice is {choice}, but a {profession} has {len(costs)} weapon categories under {rules.name}"
        )
    return costs[choice - 1]
