"""What a profession's weapon categories cost."""

from rmlab.ruleset.value import Rules, given_rules


def category_costs(profession: str, rules: Rules | None = None) -> list[str]:
    """The costs of a profession's weapon categories.

    Parameters
    ----------
    profession
        Such as "Fighter" or "Warrior Monk".
    rules
        The rule set; RMSS if not given.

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
