"""Criticals and fumbles."""

from rmlab.core.tables import fumbles
from rmlab.core.tables.criticals import columns_of
from tests import oracle
from tests.helpers import wounds_at
from tests.house.oracle import Critical
from tests.plain.person import Setback

FUMBLE_KINDS = {2: "two hands", "pole": "pole arm"}


def open_roll(random):
    roll = die = random.randint(1, 100)
    while die >= 96:
        die = random.randint(1, 100)
        roll += die
    return roll


def critical_die(random, victim):
    return open_roll(random) if victim.fighter.creature else random.randint(1, 100)


def effects_that_fall(random, table, column, row):
    weights, wounds = zip(*wounds_at(table, column, row), strict=True)
    [effects] = random.choices(wounds, weights)
    effects["extra_hits"] = effects.pop("hits")
    return effects


def wound(fight, victim, critical, die, pull=0, changes=None):
    """Roll one critical, and give its effects."""
    kind, heading = critical.column
    table, column = fight.game.critical_table(kind), columns_of(kind).index(heading)
    row = critical.roll(die)
    within_reach = range(row, max(row - pull, 1) - 1, -1)
    spares = (lower for lower in within_reach if not any(each["death"] for _, each in wounds_at(table, column, lower)))
    row = next(spares, row)
    return critical.effects(die, effects_that_fall(fight.random, table, column, row), changes)


def roll_criticals(fight, victim, criticals, arm, pull, changes):
    """The effects of each critical of one cell."""
    wounds, die = [], None
    for critical in criticals:
        if die is None or not oracle.share_a_roll({"weapon": arm.weapon, "creature": victim.fighter.creature}):
            die = critical_die(fight.random, victim)
        wounds.append(wound(fight, victim, critical, die, pull, changes))
    return wounds


def deal(dealer, victim, hits, wounds):
    """Apply the hits of one attack and the effects of its criticals. A fumbler deals them to himself."""
    victim.hits_taken += hits + sum(effects["extra_hits"] for effects in wounds)
    for effects in wounds:
        names = ("stun", "no_parry", "must_parry", "must_parry_penalty", "penalty")
        victim.befall(Setback(**{name: effects[name] for name in names}))
        if effects["out"]:
            victim.knock_out()
        if effects["death"]:
            victim.die("fumbles" if dealer is victim else "criticals", dealer)
    victim.check_hits("fumbles" if dealer is victim else "blows", dealer)
    victim.start_bleeding(sum(effects["bleed"] for effects in wounds), dealer)


def fumble_kind(person, arm):
    if person.doing == "throw":
        return "thrown"
    if arm.kind == "missile":
        return "missile" if arm.needs_loading else "thrown"
    return FUMBLE_KINDS.get(oracle.GRIPS.get(arm.weapon), "one hand")


def fumble(fight, person, arm):
    row = fumbles.fumble_results()[fumbles.KINDS.index(fumble_kind(person, arm)), fight.random.randint(1, 100) - 1]
    result = dict(zip(fumbles.EFFECTS, row.tolist(), strict=True))
    lost, stun, no_parry = (result[name] * fight.game.fumble_rounds for name in ("lost_rounds", "stun", "no_parry"))
    if person.fighter.ignores:
        stun, no_parry = 0, min(no_parry, lost)
    person.hits_taken += result["hits"]
    if result["severity"]:
        wound_himself(fight, person, " ABCDE"[result["severity"]] + oracle.WEAPONS[arm.weapon].type)
    person.check_hits("fumbles", person)
    person.befall(Setback(stun=stun, no_parry=no_parry, lost_rounds=lost, recovering=max(lost, stun)))
    if result["out"]:
        person.knock_out()


def wound_himself(fight, person, name):
    """His size and codes count, as against a normal weapon. Armor and house rules do not."""
    nature = {column: getattr(person.fighter, column) for column in ("creature", "critical_code", "ignores")}
    s = nature | {"weapon": "broadsword"}
    if felt := oracle.on_the_target(name, s):
        effects = wound(fight, person, Critical(*felt, s, rules=()), critical_die(fight.random, person))
        deal(person, person, 0, [effects])
        person.befall(Setback(recovering=max(effects["stun"], effects["must_parry"])))
