"""The package's fights and campaigns, held against the plain simulator's. RMLAB_FIGHTS multiplies their number."""

from dataclasses import replace

import pytest

import rmlab as rm
from tests.fight.cases import AXE, BOTH, BOW, CASES, KNIFE, SWORD, WOLF
from tests.fight.staged import ARS, STAGED, archer, caster, man, staged
from tests.fight.staged_creatures import CREATURES
from tests.fight.staged_melees import MELEES
from tests.fight.staged_surprises import SURPRISES
from tests.helpers import some_slow
from tests.plain.agreement import TIMES, Case, batch_campaigns, batch_fights, differences, plain_campaigns, plain_fights

CLOCK = {"clock.enabled": True}
TROLL = rm.Fighter(name="Troll", attacks="70LBi60/90We40/60HBi«", weapon="battle axe", hit_points=150, at=11)
IMP = rm.Fighter(name="Imp", attacks="30IBolt/60Mst(rank 2)", hit_points=30, at=3)
MAGE = rm.Fighter(name="Mage", weapon="fire ball", hit_points=40, ranks=15, ob=30, prepare=1, casts=3, line="back")
# These have the real tables and real dice.
REAL = {
    name: Case(side, foes, layers, CLOCK if name.startswith("clock") else {}, distance=distance, fights=150)
    for name, (layers, side, foes, distance) in CASES.items()
} | {
    "a slaying sword and a large creature": Case(
        [SWORD.tune(material="slaying", ob=90)], [TROLL.tune(creature="large", hit_points=400)]
    ),
    "a slaying bow is no help to his dagger": Case(
        [BOW.tune(material="slaying", ob=110)], [TROLL.tune(creature="large", hit_points=400)], rounds=4
    ),
    "only an open-ended roll fells a giant": Case(
        [SWORD.tune(ob=120)],
        [KNIFE.tune(creature="large", hit_points=2000, ranks=0, parry_share=0)],
        rounds=12,
        fights=150,
    ),
    "a troll's codes": Case([SWORD.tune(ob=90)], [TROLL.tune(critical_code="II", ignores="stun and bleeding")]),
    "a drake and its imps": Case(
        [SWORD.tune(parry_share=0.3), AXE, BOW],
        [TROLL.tune(name="Drake", attacks="60HBi(2D)/50LBi&40TBi/70FBr"), *[IMP] * 2],
        BOTH,
        distance=250,
        fights=150,
    ),
    "a party and a pack": Case(
        [SWORD, AXE, BOW.tune(line="back", hurry=True), MAGE],
        [WOLF.tune(ob=60)] * 3 + [TROLL, KNIFE.tune(target="weakest")],
        distance=150,
        fights=100,
    ),
}
# The clock has no part in what these are about, so a usual run saves the time.
SAME_ON_THE_CLOCK = {
    "a clumsy parry",
    "the foe that he attacks is in front",
    "he drops a foe who has let go of him",
    "turning to face an attacker",
    "the weakest and the strongest",
    "shooters spread",
    "attackers leave one who finds shelter",
    "balls",
    "a creature's percentages",
    "a creature cannot follow up what armor took",
    "nothing but fumbles",
    "other fumbles",
    "a fumbled throw",
    "a monk spares and tends",
}
ON_THE_CLOCK = {
    f"{name}, on the clock": replace(case, changes=case.changes | CLOCK)
    for name, case in (STAGED | MELEES | CREATURES | SURPRISES).items()
    if TIMES > 1 or name not in SAME_ON_THE_CLOCK
}
FIGHTS = STAGED | MELEES | CREATURES | SURPRISES | ON_THE_CLOCK | REAL

ORC = man("Orc", "dagger", hit_points=170, attack="backhand")
WORN_DOWN = staged(
    [man("Hero", hit_points=501, constitution=40), man("Page", hit_points=120, constitution=10)],
    [[ORC, ORC]] * 4,
    criticals={"dagger": {"penalty": 15}},
)
CAMPAIGNS = {
    "full rest": (Case([SWORD, BOW], [[WOLF.tune(ob=70)], [KNIFE]] * 2, BOTH, distance=150, fights=150), {}),
    "wounds add up": (WORN_DOWN, {"heal": 0.3}),
    "some of the fallen are spared": (WORN_DOWN, {"heal": 0.3, "spared": 0.6}),
    "the fallen wake with one hit left": (
        staged(
            [man("Hero", hit_points=60, constitution=100)],
            [[ORC], [man("Rat", hit_points=10, attack="overhand")]],
            fights=10,
        ),
        {"heal": 0, "spared": 1},
    ),
    "the dead are replaced": (WORN_DOWN, {"heal": 0.5, "replace": True}),
    "the fallen of a draw are not lost": (
        staged(
            [man("Hero"), man("Page", hit_points=60, constitution=1000)],
            [[ORC.tune(hit_points=2000, target="weakest")]] * 2,
            rounds=2,
            fights=10,
        ),
        {},
    ),
    "armor wears out": (
        staged(
            [man("Knight", at=20, magic_armor=True, hit_points=300, constitution=10)],
            [[ORC.tune(ob=100, hit_points=400)]] * 4,
            ARS,
            fights=60,
        ),
        {"mend": 0.1},
    ),
    "surprised in every encounter": (replace(WORN_DOWN, surprised="party", fights=100), {"heal": 0.3}),
    "spells come back": (
        staged(
            [caster("Mage", prepare=0, casts=2, hit_points=200, constitution=10, ob=50)],
            [[archer("Scout", hit_points=200)]] * 2,
            distance=40,
        ),
        {},
    ),
}


@pytest.mark.parametrize("name", some_slow(FIGHTS, *MELEES, *CREATURES, *SURPRISES, *ON_THE_CLOCK, *REAL))
def test_fights_agree_with_one_fight_at_a_time(name, tmp_path):
    case = FIGHTS[name]
    rules, game = case.set_up(tmp_path)
    assert differences(plain_fights(case, game), batch_fights(case, rules)) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", CAMPAIGNS)
def test_campaigns_agree_with_one_campaign_at_a_time(name, tmp_path):
    case, rest = CAMPAIGNS[name]
    rules, game = case.set_up(tmp_path)
    assert differences(plain_campaigns(case, game, **rest), batch_campaigns(case, rules, **rest)) == []
