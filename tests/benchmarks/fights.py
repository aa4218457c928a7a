"""Fights in a batch, against the plain simulator of the tests; and small runs, against a large one."""

import random

import rmlab as rm
from tests.benchmarks.scaling import peak_gigabytes
from tests.benchmarks.timing import report, seconds
from tests.fight.cases import AXE, BOTH, BOW, KNIFE, SWORD, WOLF
from tests.plain.campaign import skirmish
from tests.plain.game import Game

PARTY = [SWORD, AXE, KNIFE, BOW.tune(line="back")]
PACK = [WOLF.tune(ob=60)] * 3 + [KNIFE.tune(ranks=8)] * 3
HEROES = ["knight", "galion", "bronwyn", "archer"]
# Most of them live through a campaign, so its fights are all played.
VETERANS = ["knight", "knight", "gunther", "duelist"]
SIDES = {
    "duels": ([SWORD], [KNIFE]),
    "fights of four against six": (PARTY, PACK),
    "fights of twenty a side": (PARTY * 5, (PACK * 4)[:20]),
}


def batch(kind, count):
    return rm.skirmish(*SIDES[kind], rm.Rules.load(*BOTH), fights=count)


def plain_seconds(kind, count):
    """What the plain simulator takes for one fight."""
    game, dice = Game(BOTH), random.Random(0)
    return seconds(lambda _: [skirmish(game, *SIDES[kind], dice) for _ in range(count)], repeats=3) / count


def is_fast(kind, count, plain_count, times_faster):
    plain = plain_seconds(kind, plain_count)
    few, many = (seconds(lambda _, fights=fights: batch(kind, fights), repeats=3) for fights in (count, 10 * count))
    rounds = batch(kind, 2000).summary["mean_rounds"][0]
    print(
        f"{count:,} {kind}, of {rounds:.1f} rounds: {few:.2f} s; the plain simulator takes {plain * 1000:.2f} ms each"
    )
    faster = report("  times faster", plain * count / few, at_least=times_faster)
    return faster & report("  ten times the fights, times as long", many / few, at_most=12)


def small_runs_are_quick(what, party, foes, layers):
    """Ten fights, and three campaigns of 20,000, against 20,000 fights at once. Each call makes its own arena."""
    rules = rm.Rules.load(*layers)

    def campaign(**rest):
        return seconds(lambda _: rm.campaign(party, [foes] * 20, rules, runs=1000, **rest), repeats=1)

    ten = seconds(lambda seed: rm.skirmish(party, foes, rules, fights=10, seed=seed))
    at_once = seconds(lambda _: rm.skirmish(party, foes, rules, fights=20_000), repeats=3)
    print(f"{what}: ten fights take {ten:.2f} s, and 20,000 take {at_once:.2f} s")
    held = [
        report("  ten fights, as a share of 20,000", ten / at_once, at_most=0.1),
        report("  20 encounters and 1,000 runs, times as long", campaign() / at_once, at_most=2),
        report("  the same with the dead replaced", campaign(replace=True) / at_once, at_most=2),
        report("  and with half healing too", campaign(replace=True, heal=0.5) / at_once, at_most=4),
    ]
    return all(held)


def fits(kind, count):
    code = f"from tests.benchmarks.fights import batch; batch({kind!r}, {count})"
    return report(f"GB for {count:,} {kind}", peak_gigabytes(code), at_most=1)


def run():
    held = [
        is_fast("duels", 100_000, 500, times_faster=150),
        is_fast("fights of four against six", 20_000, 100, times_faster=50),
        small_runs_are_quick("four against six", PARTY, PACK, BOTH),
        small_runs_are_quick("four against an ogre and five orcs, under RMSS", HEROES, ["ogre", *["orc"] * 5], ()),
        small_runs_are_quick("four veterans against six goblins, under RMSS", VETERANS, ["goblin"] * 6, ()),
        fits("duels", 1_000_000),
        fits("fights of four against six", 200_000),
        fits("fights of twenty a side", 50_000),
    ]
    return all(held)
