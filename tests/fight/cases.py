"""Fighters and fights that several files of tests share."""

import rmlab as rm

EVERY = ["backhand", "forehand", "overhand", "deflect", "parry", "block"]
SWORD = rm.Fighter(
    name="Sword",
    weapon="broadsword",
    hit_points=70,
    ranks=10,
    ob=45,
    st=4,
    ag=2,
    qu=4,
    at=9,
    shield="normal",
    parry_ranks=6,
    maneuvers=EVERY,
)
KNIFE = rm.Fighter(
    name="Knife",
    weapon="dagger",
    hit_points=60,
    co=-2,
    constitution=5,
    ranks=21,
    ob=30,
    qu=7,
    at=5,
    dodge_ranks=9,
    parry_share=0.3,
    maneuvers=EVERY,
)
WOLF = rm.Fighter(name="Wolf", weapon="bite", hit_points=80, ob=110, qu=6, at=3)
BOW = rm.Fighter(
    name="Bow", weapon="long bow", hit_points=50, ranks=10, ob=25, ag=6, sidearm="dagger", sidearm_ranks=15, at=6
)
FIST = rm.Fighter(
    name="Fist", weapon="strikes", hit_points=80, ranks=8, ob=75, degree=4, best_degree=4, monk=True, pull=True, qu=8
)
AXE = rm.Fighter(name="Axe", weapon="battle axe", hit_points=90, ranks=12, ob=40, st=6, at=13, parry_share=0.8)
BOTH = ("ars-certo", "aernth")
CASES = {
    "rmss": ((), [SWORD.tune(parry_share=0.4)], [KNIFE], 0),
    "rmss, a full parry": ((), [SWORD.tune(parry="full")], [WOLF], 0),
    "declared parries": (BOTH, [SWORD.tune(parry="half", attack="overhand")], [KNIFE.tune(parry_share=0)], 0),
    "a parry too slow": (
        BOTH,
        [SWORD.tune(parry="half", parry_speed="deliberate")],
        [KNIFE.tune(attack="backhand")],
        0,
    ),
    "closing": ((), [BOW], [SWORD], 650),
    "pulled punches": (("aernth",), [FIST], [KNIFE], 0),
    "a large creature": (("ars-certo",), [SWORD], [WOLF.tune(creature="super-large")], 0),
    "a skirmish": (BOTH, [SWORD.tune(blocks=2, ob=80), BOW], [KNIFE, WOLF, KNIFE], 250),
    "holding three off": (BOTH, [SWORD.tune(parry="full", parries=2, blocks=3), WOLF], [KNIFE] * 3, 0),
    "a two-hander against a sword and a spear": ((), [AXE, WOLF], [SWORD, KNIFE.tune(weapon="spear")], 0),
    "fists": ((), [BOW.tune(sidearm=None, ob=90, parry_share=0.2)], [KNIFE], 350),
    "bows and shields": (
        BOTH,
        [BOW.tune(shield="wall")],
        [SWORD.tune(sidearm="long bow", sidearm_ranks=4), KNIFE],
        450,
    ),
    "clock": (BOTH, [SWORD.tune(parry="half", attack="backhand", ob=90)], [KNIFE], 0),
    "clock, closing": (("aernth",), [BOW, KNIFE], [SWORD, WOLF], 450),
}
