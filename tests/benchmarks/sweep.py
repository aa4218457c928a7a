"""A sweep of 25,000 scenarios under both house rules, straight after `tune`, against icepool."""

import statistics
from functools import cache
from itertools import count

import icepool

import rmlab as rm
from tests import oracle
from tests.benchmarks.timing import report, seconds

BOWS = ["long bow", "short bow", "heavy crossbow", "sling", "javelin"]
SAMPLE = 40
TURNS = 5
_TIMINGS = count()


def with_icepool(rules):
    """A function from a scenario to its odds. The roll is built once, and the table is plain tuples."""
    # Nine explosions leave out 1e-13, the least that agrees to 1e-9.
    rest = icepool.d100.explode(range(96, 101), depth=8)
    fumbled = -1

    @cache
    def roll(fumble):
        return icepool.d100.map(lambda die: fumbled if die <= fumble else die + rest if die >= 96 else die)

    @cache
    def column(weapon, at):
        table = rules.arsenal.table(weapon)
        cells = [table.cell(at, total) for total in range(151)]
        return [(cell.hits, " ABCDE".index(cell.critical[:1] or " ")) for cell in cells]

    def answer(s):
        weapon = rules.settings.weapons[s["weapon"]]
        rate, cells = rules.settings.range.rates[weapon.rate], column(s["weapon"], s["at"])
        net = (
            oracle.nearest(oracle.rank_bonus(s["ranks"], oracle.SKILL) + oracle.rank_bonus(s["ranks"], oracle.CATEGORY))
            - s["db"]
            - oracle.nearest(s["distance"] * oracle.exact(rate.points) / oracle.exact(rate.feet))
        )
        faces = (rules["armor.base"] + 2 * s["at"]) * (s["at"] >= 5)

        def look_up(rolled):
            total = 0 if rolled == fumbled else max(rolled + net, 0)
            laps = max(total - 1, 0) // 150
            (top_hits, top_severity), (hits, severity) = cells[150], cells[total - 150 * laps]
            return laps * top_hits + hits, max(top_severity * (laps > 0), severity)

        struck = roll(weapon.fumble).map(look_up, star=False)
        through = icepool.Die([struck, (0, 0)], times=[100 - faces, faces])
        hits, worst = through.marginals[0], through.marginals[1]
        return {
            "mean_hits": float(hits.mean()),
            "sd_hits": hits.sd(),
            "p_crit": float(1 - worst.probability(0)),
            "p_e": float(worst.probability(5)),
        }

    return answer


def seconds_after_tune(sweep, rules):
    """The time to tune some rules and work a sweep out. No two runs have equal rules, so none finds a cached answer."""
    rules = rules.tune({"armor.magic_base": next(_TIMINGS)})
    return seconds(lambda run: rm.odds(sweep, rules.tune({"armor.base": run})), repeats=25)


def compare(name, sweep):
    both = rm.Rules.load("ars-certo", "aernth")
    rules = both.tune({"armor.base": 12})
    sample = rm.odds(sweep, rules).sample(SAMPLE, seed=1).to_dicts()
    answer = with_icepool(rules)
    for row in sample:
        assert all(abs(row[column] - value) < 1e-9 for column, value in answer(row).items()), row
    # The two take turns, so that a slow spell of the machine falls on both.
    turns = [
        (seconds_after_tune(sweep, both), seconds(lambda _: [answer(row) for row in sample], repeats=1) / SAMPLE)
        for _ in range(TURNS)
    ]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"{name}: {sweep.height:,} scenarios in {ours * 1000:.1f} ms; icepool takes {theirs * 1000:.2f} ms for each")
    return report("  times faster than icepool", theirs * sweep.height / ours, at_least=3000)


def sweeps():
    """A sweep over many weapons and one over a few, each under its description."""
    armor = {"at": range(1, 21), "ranks": range(25), "db": 20}
    weapons = [
        name
        for name, weapon in rm.Rules.load().settings.weapons.items()
        if weapon.rate and weapon.kind in ("melee", "missile") and name != "shuriken"
    ]
    return {
        "25 weapons × 20 ATs × 25 ranks × 2 distances": rm.grid(weapon=weapons[:25], **armor, distance=[1, 3]),
        "5 weapons × 20 ATs × 25 ranks × 10 distances": rm.grid(weapon=BOWS, **armor, distance=range(20, 201, 20)),
    }


def run():
    held = True
    for name, sweep in sweeps().items():
        held &= compare(name, sweep)
    return held
