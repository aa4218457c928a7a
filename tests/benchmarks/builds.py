"""A character's build, against the 500,000 duels of the benchmark of fights under the same rules."""

import rmlab as rm
from rmlab.character.opposition import opposition_for
from rmlab.fight.progress import watching
from tests.benchmarks.timing import report, seconds
from tests.fight.cases import BOTH, KNIFE, SWORD

CHARACTERS = {
    "a Fighter under RMSS": ((), "fighter", {"at": 13, "shield": "normal"}),
    "a Fighter under Ars Certo": (("ars-certo",), "fighter", {"at": 13, "shield": "normal"}),
    "a Rogue with two weapons, under both": (BOTH, "rogue", {"at": 9, "off_hand": "main gauche"}),
    "a Monk under both": (BOTH, "monk", {"qu": 6}),
}


def is_quick(name, layers, profession, gear):
    rules = rm.Rules.load(*layers)

    def build(level, run):
        opposition_for.cache_clear()
        # Rules that differ, if only where it does not matter, share nothing that has been worked out.
        return rm.build(profession, level, 25, rules.tune({"fight.move": 200 + 10 * level + run}), **gear)

    duels = seconds(lambda _: rm.duel(SWORD, KNIFE, rules, fights=500_000), repeats=1)
    at_10, at_20 = (seconds(lambda run, level=level: build(level, run), repeats=3) for level in (10, 20))
    print(f"{name}: {at_10:.1f} s at level 10 and {at_20:.1f} s at level 20; 500,000 duels take {duels:.1f} s")
    return report("  level 10, times as long as the duels", at_10 / duels, at_most=1) & report(
        "  level 20, times as long as level 10", at_20 / at_10, at_most=3
    )


def run():
    with watching(lambda done: None):
        held = [is_quick(name, *character) for name, character in CHARACTERS.items()]
    return all(held)
