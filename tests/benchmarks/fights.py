"""Duels in a batch, against the plain simulator of the tests."""

import random

import rmlab as rm
from tests.benchmarks.scaling import peak_gigabytes
from tests.benchmarks.timing import report, seconds
from tests.fight.cases import BOTH, KNIFE, SWORD
from tests.plain_fight import Fight


def duels(count):
    return rm.duel(SWORD, KNIFE, rm.Rules.load(*BOTH), fights=count)


def run():
    rules, rng, columns = rm.Rules.load(*BOTH), random.Random(0), {}
    plain = (
        seconds(
            lambda _: [Fight([SWORD], [KNIFE], rules, BOTH, rng, 0, columns).play(100) for _ in range(500)], repeats=3
        )
        / 500
    )
    small, large = (seconds(lambda _, count=count: duels(count), repeats=3) for count in (100_000, 1_000_000))
    rounds = duels(10_000).summary["mean_rounds"][0]
    print(
        f"100,000 duels of {rounds:.1f} rounds: {small:.2f} s; the plain simulator takes {plain * 1000:.2f} ms for each"
    )
    held = report("  times faster", plain * 100_000 / small, at_least=200) & report(
        "  ten times the fights, times as long", large / small, at_most=12
    )
    return held & report(
        "  GB for 100,000", peak_gigabytes("from tests.benchmarks.fights import duels; duels(100_000)"), at_most=1
    )
