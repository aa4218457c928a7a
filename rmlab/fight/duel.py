"""Play duels and skirmishes, from the arguments that a user gives."""

from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.fight.arena import ROUNDS, Arena
from rmlab.fight.fights import Fights, play_fights
from rmlab.fight.sides import FighterLike, SideLike, side_of
from rmlab.fighters.fighter import as_fighter, with_weapons_of


def duel(
    a: FighterLike,
    b: FighterLike,
    rules: RulesLike = None,
    *,
    fights: int = 20_000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
    surprised: str | None = None,
) -> Fights:
    """Find who wins when two fighters meet, sampled from many fights.

    Parameters
    ----------
    a, b
        The fighters. Each is a Fighter, the name of a built-in or saved one, or a .toml file. Wins and losses are
        those of `a`.
    rules
        The rule set, or its name. None is base RMSS.
    fights
        How many fights to play. Four times as many halve the intervals.
    seed
        The seed of the dice. The same seed gives the same fights.
    distance
        How many feet apart the two sides start. At 0 they have met, and only one who is not engaged shoots.
    rounds
        A fight that lasts this many rounds is a draw.
    surprised
        "party" if `a` is surprised, or "foes" if `b` is.

    Returns
    -------
    Fights
        Each fight's result, with a `summary`, the fate of the `fighters`, the `endings` and a `replay` of any one.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.duel("gunther", "recruit", fights=1000).summary["p_win"][0] > 0.9
    True
    """
    rules = given_rules(rules)
    a, b = as_fighter(a, rules), as_fighter(b, rules)
    return skirmish(a, b, rules, fights=fights, seed=seed, distance=distance, rounds=rounds, surprised=surprised)


def skirmish(
    side: SideLike,
    foes: SideLike,
    rules: RulesLike = None,
    *,
    fights: int = 20_000,
    seed: int = 0,
    distance: float = 0,
    rounds: int = ROUNDS,
    surprised: str | None = None,
) -> Fights:
    """Find who wins when two groups meet, sampled from many fights.

    Who faces whom is drawn anew for each fight, so the order of a list changes nothing.

    Parameters
    ----------
    side, foes
        One fighter, or a list of up to 20. Each is a Fighter, the name of a built-in or saved one, or a .toml file. Wins
        and losses are those of `side`.
    rules
        The rule set, or its name. None is base RMSS.
    fights
        How many fights to play. Four times as many halve the intervals.
    seed
        The seed of the dice. The same seed gives the same fights.
    distance
        How many feet apart the two sides start. At 0 they have met, and only one who is not engaged shoots.
    rounds
        A fight that lasts this many rounds is a draw.
    surprised
        The side that is surprised, if any: "party", which is the first, or "foes".

    Returns
    -------
    Fights
        Each fight's result, with a `summary`, the fate of the `fighters`, the `endings` and a `replay` of any one.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.skirmish(["knight"], ["orc", "orc"], fights=100).names
    ['Knight', 'Orc 1', 'Orc 2']
    """
    rules = given_rules(rules)
    allies = side_of(side, rules)
    fighters = [*allies, *side_of(foes, rules)]
    rules = with_weapons_of(fighters, rules)
    everyone = [range(len(fighters))]
    arena = Arena.checked(fighters, everyone, len(allies), rules, seed, distance, rounds, surprised=surprised)
    return play_fights(arena, fights)
