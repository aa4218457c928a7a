"""Fights with most of the luck taken out, so that a few of them show a single point of OB.

Every attack's die is 30, and its total is its hits. A weapon gives no critical unless the case says what its critical
does, and then only in rounds 1, 4, 7 and so on. What is left to chance is who faces whom, initiative and the like.
"""

import rmlab as rm
from tests.fight.cases import EVERY
from tests.helpers import table_text
from tests.plain.agreement import Case
from tests.plain.lines import read_line

ARS, AERNTH = ("ars-certo",), ("aernth",)
EFFECTS = ("hits", "stun", "no_parry", "must_parry", "bleed", "penalty", "must_parry_penalty", "bonus")


def man(name, weapon="broadsword", **fields):
    """Unless he is given fewer hit points, he outlasts the fight."""
    return rm.Fighter(name=name, weapon=weapon, **{"hit_points": 2000, "ob": 60, "maneuvers": EVERY} | fields)


def staged(side, foes, layers=(), *, criticals=None, tiny=(), die="30", changes=None, rounds=8, fights=40, **options):
    """`criticals` has the effects of up to five weapons' criticals, by weapon. Those in `tiny` give a Tiny one."""
    criticals = criticals or {}
    cells = {weapon: letter + "K" for weapon, letter in zip(criticals, "ABCDE", strict=False)}
    cells |= dict.fromkeys(tiny, "AT")
    fighters = [*side, *(foe for each in foes for foe in (each if isinstance(each, list) else [each]))]
    weapons = {weapon for each in fighters for weapon in (each.weapon, each.sidearm, each.off_hand) if weapon}
    weapons |= {"bite", "martial arts strikes"}
    weapons |= {attack.table for each in fighters if each.attacks for attack in read_line(each.attacks).attacks} - {
        None
    }
    tables = {weapon: attack_table(weapon, cells.get(weapon, "")) for weapon in weapons}
    tables |= {"krush": critical_table(list(criticals.values())), "tiny criticals": critical_table([])}
    # Only a fumbler who wounds himself reads this one.
    tables["slash"] = critical_table([{"hits": 5 * severity} for severity in range(1, 6)])
    house = {"house.steady": {"die": die}, "house.spaced": {"when": "round % 3 != 1", "severity": "0"}}
    return Case(side, foes, layers, house | (changes or {}), tables, rounds=rounds, fights=fights, **options)


def attack_table(weapon, critical):
    top = 95 if weapon == "fire ball" else 150
    return table_text({str(total): f"{total}{critical}" for total in range(1, top + 1)})


def critical_table(by_severity):
    """Each severity has the same effects at every roll, and kills from its `kills_from`."""
    lines = [f"severity,roll_from,roll_to,{','.join(EFFECTS)},out,death"]
    for letter, effects in zip("ABCDE", by_severity + [{}] * 5, strict=False):
        sizes = ",".join(f"{effects[name]}!" if name in effects else "0" for name in EFFECTS)
        kills_from = effects.get("kills_from", 101)
        lines.append(f"{letter},1,{kills_from - 1},{sizes},{effects.get('out', 'no')},no")
        if kills_from <= 100:
            lines.append(f"{letter},{kills_from},100,{sizes},yes,yes")
    return "\n".join(lines) + "\n"


def several(count, name, weapon="broadsword", **fields):
    return [man(f"{name} {number}", weapon, **fields) for number in range(1, count + 1)]


def archer(name, weapon="long bow", **fields):
    return man(name, weapon, **{"ranks": 10, "ob": 40, "sidearm": "dagger", "sidearm_ranks": 5} | fields)


def caster(name, weapon="fire bolt", **fields):
    return man(name, weapon, **{"ranks": 10, "ob": 20} | fields)


def creature(name, attacks, weapon="", **fields):
    return man(name, weapon, **{"attacks": attacks, "ob": 5} | fields)


GUARD = man("Guard", shield="normal", parry_share=0.3)
# A parry cannot stop his total from reaching the table.
BRUTE = man("Brute", "dagger", ob=110)
BEHIND = {"line": "back", "target": "weakest", "hit_points": 500}
FRONT = man("Front", attack="backhand", target="weakest")
# The rat catches the back line, and falls to the first blow.
RAT_AND_ORCS = [
    man("Rat", hit_points=10, target="weakest"),
    man("Orc", hit_points=1900, target="strongest"),
    man("Goblin", target="strongest"),
]
FRAIL = {"hit_points": 150, "constitution": 1000}
MONK = {"ranks": 20, "degree": 4, "best_degree": 4, "ob": 20, "pull": True}
FUMBLES_FIRST = "1 if round == 1 and weapon != 'dagger' else 30"

STAGED = {
    "three on one, with blocks and parries": staged(
        [man("Guard", shield="normal", parry="half", parry_speed="snap", target="strongest")],
        [man("Chief", ob=90), *several(2, "Orc", hit_points=1000, attack="backhand")],
        ARS,
        rounds=3,
        fights=20,
    ),
    "a full parry under Ars Certo": staged(
        [man("Wall", shield="wall", parry="full", blocks=2, ob=40)],
        [creature("Beast", "90HBi(2x)")],
        ARS,
        rounds=3,
        fights=10,
    ),
    "a clumsy parry": staged([man("Axe", "battle axe", parry_share=0.8, ob=61)], [man("Sword")], rounds=2, fights=10),
    "the foe that he attacks is in front": staged(
        [man("Guard", parry_share=1, target="strongest")],
        [man("Chief"), *several(4, "Orc", hit_points=1000)],
        ARS,
        rounds=2,
    ),
    "positions hold when the one in front falls": staged(
        [man("Guard", attack="backhand", target="weakest", shield="wall")],
        [man("Rat", hit_points=10), *several(3, "Orc")],
        rounds=2,
    ),
    "he drops a foe who has let go of him": staged(
        [GUARD], [man("Bully", target="weakest"), man("Orc")], rounds=5, fights=400
    ),
    "turning to face an attacker": staged(
        [
            man("Hero", parry_share=0.8, ob=100, hit_points=1000),
            man("Page", hit_points=960),
            man("Squire", ob=20, hit_points=1900),
        ],
        [
            man("Bully", target="weakest", ob=100),
            man("Orc", ob=20),
            man("Rat", hit_points=60),
            man("Goblin", parry_share=1),
        ],
        rounds=4,
        fights=200,
    ),
    "shots are kept when the foe falls": staged(
        [
            FRONT,
            archer("Archer", "short bow", line="back", target="weakest"),
            caster("Mage", prepare=1, line="back", target="weakest"),
        ],
        [man("Rat", hit_points=220), man("Orc")],
        rounds=3,
        fights=20,
    ),
    "a throw from the back line": staged(
        [man("Front"), man("Boy", "dagger", line="back", throws=True)], [man("Orc")], rounds=2, fights=10
    ),
    "shooters spread": staged(
        [man("Front", ob=0), *several(2, "Archer", "long bow", line="back", ob=80)],
        several(2, "Orc", hit_points=200),
        rounds=1,
    ),
    "attackers spread, and step up as others fall": staged(
        [GUARD, man("Axe", "battle axe", parry_share=0.8), man("Spear", "spear")],
        several(5, "Orc", **FRAIL),
        rounds=5,
        fights=100,
    ),
    "the weakest and the strongest": staged(
        [man("Bully", target="weakest"), man("Hero", ob=100, target="strongest", parry_share=0.2)],
        [man("Big", hit_points=1000, parry_share=0.5), man("Middle", hit_points=900), man("Small", hit_points=800)],
        rounds=5,
        fights=100,
    ),
    "a back line loses its shelter": staged(
        [man("Front", hit_points=400), archer("Archer", line="back", shield="normal"), man("Idle", line="back")],
        [man("Orc", shield="normal"), man("Goblin", parry_share=0.2)],
    ),
    "an archer finds shelter and loads": staged([FRONT, archer("Archer", **BEHIND)], RAT_AND_ORCS, rounds=4, fights=20),
    "a caster finds shelter": staged(
        [FRONT, caster("Mage", sidearm="dagger", prepare=0, **BEHIND)], RAT_AND_ORCS, rounds=4, fights=20
    ),
    "attackers leave one who finds shelter": staged(
        [FRONT, man("Idle", **BEHIND)],
        [man("Rat", hit_points=10), *several(2, "Orc")],
        rounds=5,
    ),
    "two back lines": staged(
        [GUARD, archer("Archer", line="back"), archer("Sniper", "short bow", line="back", target="weakest")],
        [man("Orc", shield="wall"), man("Goblin"), archer("Scout", line="back", hit_points=1200, shield="normal")],
        rounds=5,
    ),
    "archers as the foe closes": staged(
        [archer("Long"), archer("Cross", "light crossbow", sidearm=None), archer("Star", "shuriken", at=14)],
        several(3, "Orc", shield="wall"),
        distance=650,
    ),
    "a side with the only archer holds its ground": staged(
        [man("Front"), archer("Archer", line="back")], [man("Orc")], distance=390, rounds=6, fights=10
    ),
    "archers close until the shot is worth making": staged(
        [archer("Short", "short bow", ob=70)],
        [archer("Star", "shuriken", ob=70)],
        AERNTH,
        distance=450,
        rounds=5,
        fights=10,
    ),
    "an exposed archer stays free until he is caught": staged(
        [man("Front", hit_points=700), archer("Archer", line="back")],
        several(3, "Orc", target="weakest"),
        rounds=5,
        fights=20,
    ),
    "an archer finds no room, and the surrounded are hemmed in": staged(
        [*several(9, "Guard", ob=0), archer("Archer", hit_points=900)],
        [man("Ogre", target="weakest")],
        rounds=3,
        fights=80,
    ),
    "who casts in melee": staged(
        [caster("Mage", prepare=0, casts=2, sidearm="dagger", sidearm_ranks=10)],
        [caster("Adept", prepare=0, sidearm="dagger", sidearm_ranks=20)],
        AERNTH,
        rounds=5,
        fights=10,
    ),
    "changing weapons uses his round": staged(
        [archer("Archer", attack="backhand")],
        [man("Orc")],
        criticals={"broadsword": {"stun": 1}},
        distance=300,
        rounds=6,
        fights=10,
    ),
    "hurried shots": staged(
        [archer("Long", hurry=True), archer("Short", "short bow", hurry=True)],
        [man("Orc", shield="normal")],
        AERNTH,
        distance=450,
    ),
    "archers who stand and shoot": staged(
        [archer("Short", "short bow", hurry=True, co=-12, ob=10), man("Idle", line="back")],
        [man("Sword", sidearm="long bow", sidearm_ranks=20, ranks=5, ob=10, shield="wall")],
        distance=90,
        rounds=20,
        fights=30,
    ),
    "an archer with only his fists": staged(
        [archer("Archer", sidearm=None, hurry=True)], [man("Orc")], distance=350, rounds=6, fights=10
    ),
    "an archer whose skill is all in his bow": staged(
        [man("Archer", "long bow", ob=80, sidearm="dagger", sidearm_ranks=30, shield="normal", parry_share=0.2)],
        [man("Orc", ob=70)],
        ARS,
        distance=150,
        rounds=5,
    ),
    "sidearms with their whole OBs": staged(
        [archer("Archer", st=8, sidearm_ranks=0, sidearm_ob=70, parry_share=0.2)],
        [man("Sword", ag=6, at=15, sidearm="short bow", sidearm_ob=45, line="back"), man("Orc")],
        distance=150,
        rounds=5,
    ),
    "throws as the sides meet": staged(
        [man("Spear", "spear", ranks=10, ob=30, sidearm="broadsword", sidearm_ranks=8, throws=True)],
        [man("Sword", ranks=10, ob=30, sidearm="dagger", sidearm_ranks=12, throws=True, shield="normal")],
        distance=350,
        rounds=5,
    ),
    "a throw from close by, and then fists": staged(
        [man("Spear", "spear", ranks=10, ob=50, throws=True)],
        [man("Sword", ranks=10, ob=90, throws=True, sidearm="battle axe", sidearm_ranks=5)],
        AERNTH,
        distance=20,
        rounds=4,
    ),
    "casters run out": staged(
        [caster("Mage", casts=2, sidearm="dagger", sidearm_ranks=10), caster("Adept", prepare=0, casts=3, ob=50)],
        [archer("Archer", sidearm=None, ob=60)],
        distance=250,
        rounds=12,
    ),
    "a fumbled spell and a last spell": staged(
        [
            caster("Mage", prepare=0, casts=2, sidearm="dagger", sidearm_ranks=10),
            caster("Adept", prepare=0, casts=2, hit_points=900),
        ],
        [man("Orc", target="weakest")],
        die=FUMBLES_FIRST,
        changes={"fight.fumble_rounds": 0},
        distance=200,
        rounds=4,
    ),
    "a caster in melee is stunned": staged(
        [caster("Mage", prepare=1, parry_share=0.5, ob=60)],
        [man("Orc", attack="overhand", shield="normal")],
        criticals={"broadsword": {"stun": 1}},
        changes={"house.spaced": {"when": "round != 3", "severity": "0"}},
    ),
    "balls": staged(
        [man("Front"), caster("Mage", "fire ball", prepare=0, **BEHIND), man("Second"), man("Third")],
        [man("Orc", shield="wall", hit_points=1500), man("Goblin"), *several(3, "Idle", line="back", qu=3)],
        rounds=2,
        fights=100,
    ),
    "a ball and a block": staged(
        [caster("Ball", "fire ball", prepare=0, attack="backhand"), caster("Bolt", prepare=0)],
        [man("Orc", shield="wall")],
        ARS,
        distance=250,
        rounds=5,
    ),
    "two weapons": staged(
        [man("Rogue", ranks=12, off_hand="dagger", two_weapon_ranks=8, ag=4, qu=3, sd=2, st=9, ob=30, parry_share=0.3)],
        [man("Novice", ranks=5, off_hand="dagger", ob=90, hit_points=700, constitution=50)],
    ),
    "two weapons against blocks and parries": staged(
        [man("Rogue", off_hand="dagger", ob=100, parry_share=0.4, parry_material=20)],
        [man("Guard", shield="normal", parry="half", parry_material=10, ob=80)],
        ARS,
        changes={"parry.material_counts": False},
        rounds=3,
    ),
    "a creature's percentages": staged(
        [creature("Beast", "10MBi50/90We20/Both30", "spear", parry_share=0.5)],
        [creature("Twice", "50SBi(2x)/20LBi")],
        rounds=4,
        fights=150,
    ),
    "a creature follows up": staged(
        [creature("Beast", "20MBi100/40We«/90HBi√", "spear")],
        [creature("Gnat", "30We100/80LBi«", "dagger")],
        criticals={"bite": {}, "spear": {}},
        tiny=["dagger"],
    ),
    "a creature's foe changes": staged(
        [creature("Beast", "20MBi100/90HBi√", target="strongest")],
        [man("Orc"), man("Goblin", hit_points=1990)],
        criticals={"bite": {}},
        rounds=3,
    ),
    "a creature cannot follow up what armor took": staged(
        [creature("Beast", "20MBi100/90HBi«")],
        [man("Knight", at=15)],
        ARS,
        criticals={"bite": {}},
        rounds=1,
        fights=250,
    ),
    "a creature with a bow": staged(
        [creature("Centaur", "70We50/40LBi50", "long bow")], [GUARD], distance=250, rounds=6
    ),
    "stun, before and after he has struck": staged(
        [man("Quick", attack="backhand", ob=100, parry_share=0.1)],
        [man("Slow", "dagger", ob=100, parry_share=0.2)],
        criticals={"broadsword": {"stun": 1, "hits": 7, "penalty": 5}, "dagger": {"stun": 2, "penalty": 10}},
        changes={"house.spaced": {"when": "round != (1 if weapon == 'dagger' else 5)", "severity": "0"}},
    ),
    "must parry, and the attacker's bonus": staged(
        [BRUTE.tune(attack="backhand", off_hand="broadsword")],
        [man("Guard", "spear", parry_share=0.2)],
        criticals={
            "dagger": {"must_parry": 1, "must_parry_penalty": 25, "bonus": 15},
            "broadsword": {"must_parry": 1, "must_parry_penalty": 10, "bonus": 5},
        },
    ),
    "no parry, with stun and without": staged(
        [BRUTE.tune(attack="backhand"), BRUTE.tune(name="Second", attack="backhand")],
        [man("Guard", parry_share=0.4), man("Troll", parry_share=0.4, ignores="stun and bleeding")],
        criticals={"dagger": {"stun": 1, "no_parry": 2, "bleed": 3}},
    ),
    "no parry alone": staged(
        [BRUTE.tune(attack="backhand", parry_share=0.2)],
        [man("Guard", parry="half")],
        criticals={"dagger": {"no_parry": 2}, "broadsword": {"no_parry": 1}},
        fights=10,
    ),
    "forced parries where points are forbidden": staged(
        [BRUTE.tune(ob=80)],
        [man("Guard", attack="overhand")],
        ARS,
        criticals={"dagger": {"stun": 1, "must_parry": 2}},
        changes={"parry.by_points": False},
    ),
    "stunned, with three on him": staged(
        several(3, "Orc", "dagger", attack="backhand", ob=10),
        [man("Guard", shield="normal", co=1)],
        criticals={"dagger": {"stun": 2}},
        rounds=10,
    ),
    "a stunned man does not close": staged(
        [archer("Archer")], [man("Orc")], criticals={"long bow": {"stun": 2}}, distance=250
    ),
    "an archer is stunned as he loads": staged(
        [archer("Long")],
        [archer("Short", "short bow", qu=10)],
        criticals={"long bow": {"stun": 1}},
        distance=90,
        fights=20,
    ),
    "a fumbled sword": staged(
        [man("Sword", off_hand="dagger", parry_share=0.1, ob=100)],
        [BRUTE.tune(ob=80)],
        die=FUMBLES_FIRST,
        changes={"fight.fumble_rounds": 2},
        rounds=5,
        fights=200,
    ),
    "other fumbles": staged(
        [man("Axe", "battle axe"), man("Spear", "spear", ignores="stun")],
        [man("Pike", "spear"), creature("Beast", "60LBi")],
        die="1 if round % 2 == 1 else 30",
        rounds=6,
        fights=150,
    ),
    "nothing but fumbles": staged(
        [man("Axe", "battle axe")], [man("Sword")], die="1", changes={"fight.fumble_rounds": 0}, rounds=20, fights=100
    ),
    "a fumbler who cannot parry": staged(
        [man("Pike", "spear", parry_share=1, ob=160)],
        [man("Orc", "spear", ob=120, at=2)],
        die="1 if at == 2 else 30",
        fights=60,
    ),
    "a fumbled throw": staged(
        [man("Boy", "spear", ranks=20, sidearm="dagger", sidearm_ranks=20, throws=True, ob=40)],
        [man("Orc", ob=0)],
        die=FUMBLES_FIRST,
        changes={"fight.fumble_rounds": 3},
        distance=50,
        rounds=2,
        fights=300,
    ),
    "fumbled shots": staged(
        [archer("Archer", "short bow", hurry=True)],
        [archer("Star", "shuriken")],
        die="1 if round % 2 == 1 else 30",
        distance=20,
        fights=200,
    ),
    "exhaustion": staged(
        [man("Weak", co=-10, ob=70, parry_share=0.1)], [man("Turtle", co=-9, parry_share=0.2)], rounds=24, fights=10
    ),
    "exhaustion from being attacked": staged(
        [man("Guard", co=-11)],
        [man("Orc", "dagger", attack="backhand")],
        criticals={"dagger": {"must_parry": 2}},
        rounds=12,
        fights=10,
    ),
    "the hurt are slow": staged(
        [man("Hurt", hit_points=200, hits_taken=140, ob=80)], [man("Fresh", hit_points=60)], fights=400
    ),
    "the quick strike first": staged([man("Quick", hit_points=60, qu=3)], [man("Slow", hit_points=60)], fights=400),
    "bleeding during the fight and after it": staged(
        [man("Winner", hit_points=330, constitution=70, ob=100, attack="backhand")],
        [man("Loser", "dagger", hit_points=400, constitution=200)],
        criticals={"broadsword": {"bleed": 7}, "dagger": {"bleed": 15}},
    ),
    "bleeding out, and a draw": staged(
        [man("Sword", attack="backhand"), man("Frail", hit_points=200, constitution=100)],
        several(2, "Knife", "dagger"),
        criticals={"dagger": {"bleed": 40}, "broadsword": {"bleed": 2}},
        rounds=4,
    ),
    "a monk who starts down spares nobody": staged(
        [man("Sword"), man("Monk", "martial arts strikes", **MONK, hits_taken=2000)],
        [man("Orc", hit_points=80, constitution=500)],
        AERNTH,
        criticals={"broadsword": {"bleed": 5}},
        fights=10,
    ),
    "a monk spares and tends": staged(
        [man("Monk", "martial arts strikes", **MONK, monk=True, lore=10, attack="backhand")],
        [man("Orc", constitution=1000)],
        AERNTH,
        criticals={"martial arts strikes": {"bleed": 5, "out": "yes", "kills_from": 51}},
        fights=300,
    ),
}
