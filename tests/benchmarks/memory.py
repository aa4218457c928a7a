"""Fights under rules with a memory, against the same fights under RMSS."""

import rmlab as rm
from tests.benchmarks.fights import HEROES
from tests.benchmarks.timing import report, seconds

FIGHTS = {
    "100,000 duels": lambda rules: rm.duel("knight", "duelist", rules, fights=100_000),
    "20,000 fights of four against six": lambda rules: rm.skirmish(HEROES, ["ogre", *["orc"] * 5], rules),
    "1,000 campaigns of 20 encounters": lambda rules: rm.campaign(HEROES, [["orc"] * 3] * 20, rules, runs=1000),
}
# Fate points, and one rule for each round; then two that also change a bonus at each blow, which have no target.
RULES = {"fate-points": 2, "stun-removal": 2, "heavy-armor-tires": None, "stun-as-a-penalty": None}
# Three behaviours at once: those with the most to do, and those that change an attack.
BEHAVIOURS = [
    ("morale", "first-aid", "herbs"),
    ("healing-spells", "first-aid", "herbs"),
    ("morale", "press-the-stunned", "ambush"),
]
PARTY = ["knight", "archer", "mage", "healer"]
WITH_A_HEALER = {
    "20,000 fights with a healer": lambda rules: rm.skirmish(PARTY, ["ogre", *["orc"] * 3], rules),
    "2,000 of them, as the lab plays": lambda rules: rm.skirmish(PARTY, ["ogre", *["orc"] * 3], rules, fights=2000),
}
# The target is for a fight, so a campaign has none.
CAMPAIGN = {"1,000 campaigns of 6 encounters": lambda rules: rm.campaign(PARTY, [["orc"] * 2] * 6, rules, runs=1000)}


def _compare(fights, limits):
    """Time some fights under each list of layers, against the most times as long that they may take."""
    held = True
    for what, play in fights.items():
        plain = seconds(lambda _, play=play: play(None), repeats=3)
        print(f"{what}: {plain:.2f} s under RMSS")
        for layers, most in limits.items():
            rules = rm.Rules.load(*layers)
            ruled = seconds(lambda _, play=play, rules=rules: play(rules), repeats=3)
            held &= report(f"  times as long under {', '.join(layers)}", ruled / plain, at_most=most)
    return held


def run():
    with_memory = _compare(FIGHTS, {(name,): most for name, most in RULES.items()})
    _compare(CAMPAIGN, dict.fromkeys(BEHAVIOURS))
    return with_memory & _compare(WITH_A_HEALER, dict.fromkeys(BEHAVIOURS, 2))
