"""Staged fights in which a side is surprised, or someone shoots into a melee."""

from tests.fight.staged import ARS, GUARD, archer, caster, creature, man, staged

NOBODY_HESITATES = {"fight.surprised_lose_round": 0}
ALL_HESITATE = {"fight.surprised_lose_round": 1}
INTO_MELEE = {"fight.into_melee": 25}
# He is the quicker, and would strike first if he were not surprised.
DUELIST = GUARD.tune(name="Duelist", attack="flurry", qu=30, parry_speed="snap", maneuvers=["flurry", "deflect"])
SLUGGARD = man("Sluggard", "dagger", attack="overhand", ob=150, qu=-25, parry_share=0.2, shield="wall")
STUNS = {"broadsword": {"stun": 1}, "dagger": {"stun": 1, "penalty": 15}}
SHOOTERS = [
    archer("Archer", "short bow", qu=5, shield="normal", hit_points=1900, target="weakest"),
    caster("Mage", prepare=1, qu=3, hit_points=1800, target="strongest"),
    man("Spearman", shield="normal", qu=10, hit_points=1000, target="weakest"),
]
RAIDERS = [
    archer("Scout", "light crossbow", hit_points=1700, target="weakest"),
    caster("Witch", prepare=0, hit_points=1500, target="weakest"),
    man("Orc", "dagger", attack="overhand", hit_points=1200, target="weakest"),
]


def surprise(who, side, foes, layers=(), changes=NOBODY_HESITATES, **options):
    return staged(side, foes, layers, changes=changes, surprised=who, **{"rounds": 3, "fights": 6} | options)


SURPRISES = {
    "the party is surprised": surprise("party", [DUELIST], [SLUGGARD]),
    "the foes are surprised": surprise("foes", [SLUGGARD], [DUELIST]),
    "surprise under Ars Certo": surprise("party", [DUELIST.tune(blocks=2)], [SLUGGARD], ARS),
    "a surprised full parry is an attack": surprise("foes", [SLUGGARD], [DUELIST.tune(parry_share=1)], ARS),
    "the surprised are stunned before they strike": surprise("party", [DUELIST], [SLUGGARD], criticals=STUNS),
    "stunned by surprise under Ars Certo": surprise(
        "party", [DUELIST.tune(qu=0, parries=2)], [SLUGGARD], ARS, criticals={"dagger": {"stun": 1}}, rounds=6
    ),
    "the surprised may parry": surprise(
        "party", [DUELIST], [SLUGGARD], changes=NOBODY_HESITATES | {"fight.surprised_parry": True}
    ),
    "half of the surprised lose the round": surprise("foes", [SLUGGARD], [DUELIST], changes={}, rounds=1, fights=200),
    "the surprised wait for a second choice": surprise(
        "foes",
        [
            man("First", attack="backhand", hit_points=900, target="weakest"),
            man("Second", attack="overhand", target="weakest"),
        ],
        [man("Rat", hit_points=10), man("Imp", attack="backhand", qu=30, db=-90, hit_points=30, target="weakest")],
        rounds=1,
    ),
    "shooters are surprised at a distance": surprise("party", SHOOTERS, RAIDERS, distance=90, rounds=4),
    "shooters surprise at a distance, under Ars Certo": surprise("party", SHOOTERS, RAIDERS, ARS, distance=90),
    "those who lose the round neither load, prepare nor advance": surprise(
        "party", SHOOTERS, RAIDERS, changes=ALL_HESITATE, distance=190, rounds=5
    ),
    "an archer is caught by surprise": surprise(
        "foes", [SLUGGARD], [SHOOTERS[0].tune(line="back")], changes=ALL_HESITATE
    ),
    "a ball and a breath surprise": surprise(
        "foes",
        [caster("Mage", "fire ball", prepare=0), creature("Imp", "30IBolt", target="weakest")],
        [DUELIST.tune(qu=5), SLUGGARD.tune(qu=8, hit_points=1500, target="weakest")],
        distance=50,
        rounds=1,
        fights=20,
    ),
    "shooting into a melee": staged(SHOOTERS, RAIDERS, changes=INTO_MELEE, distance=90, rounds=5, fights=6),
    "a spell from within a melee, and a ball into one": staged(
        [caster("Mage", prepare=0, line="front", hit_points=900), caster("Witch", "fire ball", prepare=0, line="back")],
        [man("Orc", target="weakest", hit_points=1000), archer("Scout", target="weakest")],
        changes=INTO_MELEE,
        rounds=3,
    ),
}
