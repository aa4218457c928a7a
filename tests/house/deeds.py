"""What the tests of flight, tending and a rule's parry share."""

import rmlab as rm
from tests.fight.scripted import POST

# He stands behind his friends, and only he has this level.
HEALER = POST.tune(name="Healer", line="back", level=9, hit_points=1000)
# He only draws the foes, who go for the strongest.
WALL = POST.tune(name="Wall")
FOE = POST.tune(name="Foe", target="strongest")


def each_round(**rules):
    """Rules for each round, in order, as `tune` takes them."""
    return {f"house.{name}": {"each_round": formulas} for name, formulas in rules.items()}


def fates(side, foes, rules, **options):
    """Each fighter's row of the results, by his name. It is of one fight of one round, unless told."""
    fights = rm.skirmish(side, foes, rules, **{"fights": 1, "rounds": 1} | options)
    return {row["name"]: row for row in fights.fighters.iter_rows(named=True)}


def rounds_with_a_blow(name, blows):
    return blows.filter(attacker=name)["round"].to_list()
