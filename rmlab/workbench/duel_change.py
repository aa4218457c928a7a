"""Tell what a change of rules does to one duel, in a few sentences."""

import numpy as np

from rmlab.core.rule_set import Rules
from rmlab.fight.arena import fight_source, idle_rules_in
from rmlab.fight.duel import duel
from rmlab.fight.intervals import margin
from rmlab.fighters.fighter import Fighter


def duel_change(a: Fighter, b: Fighter, before: Rules, after: Rules, *, fights: int) -> str:
    """Play a duel under both rule sets, and say how its wins, length and deaths change.

    Both runs have the same dice, so the interval of the change is that of the differences, fight by fight.
    """
    old, new = (duel(a, b, rules, fights=fights) for rules in (before, after))
    was, now = (each.summary.row(0, named=True) for each in (old, new))
    gains = (new.fights["result"] == 1).to_numpy().astype(float) - (old.fights["result"] == 1).to_numpy()
    change, spread = 100 * gains.mean(), 100 * margin(np.asarray(gains.std()), fights)
    if old.fights.equals(new.fights):
        verdict = "The rule changes none of these fights."
    elif abs(change) <= spread:
        verdict = "These fights cannot tell the two apart."
    else:
        verdict = f"He {'gains' if change > 0 else 'loses'} {abs(change):.1f} points, give or take {spread:.1f}."
    verdict = " ".join([verdict, *idle_rules_in(new.arena)])
    first, second = new.names
    return (
        f"{first} beats {second} {now['p_win']:.1%} of the time with the rule, and {was['p_win']:.1%} without it. {verdict} "
        f"A duel lasts {now['mean_rounds']:.1f} rounds in place of {was['mean_rounds']:.1f}, and the chance "
        f"that anyone dies is {now['p_death']:.0%} in place of {was['p_death']:.0%}. "
        f"(Sampled from {fights:,} duels each way on the same dice, with a 95% interval; {fight_source(new.arena)}.)"
    )
