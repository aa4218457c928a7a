"""Staged fights in which house rules say what fighters do: flee, tend a patient, or change their parry."""

from tests.fight.cases import AXE, BOW, KNIFE, SWORD, WOLF
from tests.fight.staged import ARS, archer, caster, man
from tests.house.staged import ARCHER, HERO, MAGE, ORC, RAT, each_round, on_the_clock, recipe, showing, under
from tests.plain.agreement import TIMES, Case

# They hurt each other, and leave no wounds.
ONLY_HITS = {"no_wounds": {"severity": "0"}}
PARTY_DEALS_NO_WOUNDS = {"blunt": {"when": "attacker_in_party", "severity": "0"}}
BLEEDS = {"bleeds": {"stun": "0", "no_parry": "0", "must_parry": "0", "bleed": "7"}}
GUARD = man("Guard", "battle axe", qu=-25, level=4, hit_points=1950, target="weakest")
LUNGER = man("Lunger", attack="lunge", qu=25, level=7, hit_points=1850, target="weakest")
COWARD = man("Coward", "dagger", shield="normal", parry_share=0.4, attack="overhand", level=1, hit_points=900)
# Nobody reaches or shoots him while his friends stand in front.
HEALER = man("Healer", line="back", level=8, hit_points=1999, traits={"healing_spells": 3})
NURSE = HEALER.tune(name="Nurse", level=2, hit_points=1998, traits={"healing_spells": 2})
FRAIL = man("Frail", "battle axe", attack="overhand", level=1, hit_points=160, constitution=300, target="weakest")
PATIENT_TERMS = ("patient_hits_taken", "100 * patient_hits_lost", "patient_bleed", "patient_down", "patient_stun")


def does(action, when):
    return {f"{action}_now": each_round(when=when, action=f"'{action}'")}


def healing(hits, when="level == 8 and patient_down"):
    return {"cure": each_round(when=when, patient_hits_taken=f"patient_hits_taken - {hits}")}


COWARD_FLEES = does("flee", "level == 1 and round == 3")
FLIGHT = {
    "a pressing attack and a shot follow, and a full attack does not": under(
        ([HERO, LUNGER, ARCHER.tune(target="weakest", hurry=True)], [COWARD, ORC]),
        ONLY_HITS | COWARD_FLEES | showing("6 * friends_out", "6 * foes_out", "foes_on_him", "100 * foe_hits_lost"),
        rounds=5,
    ),
    "one who flees is further off": under(
        ([HERO.tune(target="nearest"), ARCHER.tune(target="nearest")], [COWARD, ORC]),
        ONLY_HITS | does("flee", "level == 1"),
        rounds=2,
        fights=20,
    ),
    "the last foe gets away, and bleeds a while": under(([HERO], [COWARD]), BLEEDS | COWARD_FLEES),
    "he gets away, and bleeds to death": under(
        ([HERO], [COWARD.tune(hit_points=100, constitution=5), ORC]), BLEEDS | does("flee", "level == 1 and round == 2")
    ),
    "nobody flees a fight that is won": under(
        ([HERO, COWARD], [ORC.tune(hit_points=50)]), ONLY_HITS | does("flee", "level == 1")
    ),
    "both sides flee, and leave their fallen": under(
        ([HERO, FRAIL], [ORC]), BLEEDS | does("flee", "round == 4"), rounds=5
    ),
    "the stunned do not flee": under(([HERO], [COWARD, ORC]), does("flee", "level == 1 and round > 1")),
    "a stun in flight does not stop him": under(([HERO], [COWARD, ORC]), does("flee", "level == 1 and round == 4")),
    "morale": under(
        ([HERO, LUNGER, ARCHER], [COWARD.tune(hit_points=400), ORC.tune(hit_points=500), RAT]),
        ONLY_HITS | recipe("morale"),
        rounds=5,
        fights=100,
    ),
    "busy shooters": under(
        (
            [
                archer("Archer", "light crossbow", level=1, target="weakest", hit_points=1000),
                caster("Mage", level=1, qu=25, target="weakest"),
            ],
            [ORC],
        ),
        ONLY_HITS | does("busy", "round in (2, 5) if in_party else round < 7"),
        distance=190,
    ),
    "one who is busy parries nobody, under Ars Certo": under(
        ([HERO.tune(at=1, parry_share=0.5, parry_speed="snap")], [ORC.tune(at=1)]),
        ONLY_HITS | does("busy", "in_party and round % 2 == 0"),
        ARS,
    ),
    "a busy side does not advance": under(
        ([ARCHER.tune(qu=0)], [ORC]), ONLY_HITS | does("busy", "not in_party and round < 3"), distance=190, rounds=6
    ),
    "an archer who is left behind shoots from there": under(
        ([HERO, ARCHER.tune(level=1)], [ORC, archer("Sniper", "long bow", hit_points=900, target="weakest")]),
        ONLY_HITS | does("busy", "in_party and level == 1 and round == 1"),
        distance=290,
        rounds=4,
    ),
    "a busy archer keeps his bow in hand": under(
        ([ARCHER.tune(shield="wall", qu=0, attack="overhand")], [ORC]),
        ONLY_HITS | does("busy", "in_party and round in (2, 4)"),
        distance=90,
    ),
}

TENDING = {
    "first aid": under(
        ([HERO, FRAIL.tune(constitution=170), HEALER], [ORC]), BLEEDS | recipe("first-aid"), rounds=7, fights=100
    ),
    "healing spells": under(
        ([HERO, FRAIL.tune(hit_points=400), HEALER, NURSE], [ORC]),
        {"bleeds": {"when": "round == 1", "stun": "0", "bleed": "3"}} | recipe("healing-spells"),
        fights=40,
    ),
    "a spell before a bandage": under(
        ([HERO, FRAIL.tune(hits_taken=100), NURSE, HEALER], [ORC]),
        ONLY_HITS | healing(70, "level == 8") | {"bandage": healing(3, "level == 2")["cure"]},
    ),
    "one who is tended keeps his herb": under(
        ([HERO.tune(hits_taken=900), FRAIL.tune(hits_taken=50), HEALER], [ORC]),
        ONLY_HITS
        | healing(30, "level == 8 and round % 3 > 0")
        | {"herb": each_round(when="level == 9 and not tended", hits_taken="hits_taken - 7", action="'busy'")},
    ),
    "a healer under attack is his own patient": under(
        ([HERO.tune(hits_taken=300), FRAIL.tune(hits_taken=150), HEALER], [ORC]),
        ONLY_HITS | healing(30, "level == 8 or (level == 9 and round % 2 == 0)") | {"fight.tends_in_danger": False},
    ),
    "a wound to one who is busy starts in the next round": under("a duel", does("busy", "in_party and round % 2 == 0")),
    "slight bleeding waits": under(
        ([HERO, FRAIL.tune(hits_taken=150, line="back"), HEALER], [ORC.tune(target="strongest")]),
        PARTY_DEALS_NO_WOUNDS | BLEEDS | healing(30, "level == 8") | {"fight.slight_bleeding": 14},
    ),
    "one who is out for good waits": under(
        ([HERO.tune(hits_taken=300), FRAIL, HEALER], [ORC]),
        PARTY_DEALS_NO_WOUNDS | {"out": {"out": "true", "when": "hit_points == 160"}} | healing(70, "level == 8"),
    ),
    "herbs": under(
        ([HERO.tune(hit_points=700)], [ORC]),
        ONLY_HITS | recipe("herbs", each=2, most_foes_on_him=1, share_of_hits_lost=0.2),
        rounds=6,
        fights=40,
    ),
    "he gets up, and falls again": under(
        ([HERO, FRAIL, HEALER], [ORC]), BLEEDS | healing(70) | showing("6 * friends_out"), rounds=10
    ),
    "he gets up, and dies": under(([HERO, FRAIL.tune(constitution=60), HEALER], [ORC]), ONLY_HITS | healing(50)),
    "an archer gets up with no shot ready": under(
        ([HERO, ARCHER.tune(hits_taken=1800), HEALER], [ORC]), ONLY_HITS | healing(900) | showing("6 * friends_out")
    ),
    "one who is out stays down": under(
        ([HERO, FRAIL, HEALER], [ORC]), PARTY_DEALS_NO_WOUNDS | {"out": {"out": "true"}} | healing(70)
    ),
    "too much stun keeps him down": under(
        ([HERO, FRAIL, HEALER], [ORC]), PARTY_DEALS_NO_WOUNDS | {"dazed": {"stun": "20"}} | healing(70)
    ),
    "two healers, and one who only looks on": under(
        ([HERO, FRAIL, GUARD, HEALER, HEALER.tune(name="Nurse", hit_points=1998)], [ORC, RAT.tune(target="strongest")]),
        BLEEDS | healing(25, "level == 8"),
        rounds=6,
    ),
    "a later rule has the same patient": under(
        ([HERO, FRAIL, HEALER], [ORC]),
        ONLY_HITS
        | healing(33, "level == 8")
        | {"again": each_round(when="level == 8", patient_hits_taken="patient_hits_taken * 0.9", action="'flee'")}
        | {"reads": each_round(when="level == 8", hits_taken=f"hits_taken + ({' + '.join(PATIENT_TERMS)}) % 7")},
    ),
    "the stunned do not tend, and are tended": under(
        ([HERO.tune(hit_points=900), HEALER], [ORC]),
        PARTY_DEALS_NO_WOUNDS
        | {"long": {"stun": "4", "must_parry": "0"}}
        | {"salts": each_round(when="level == 8 and patient_stun > 0", patient_stun="patient_stun - 1")}
        | {"strains": each_round(when="stun > 0", patient_bleed="0", hits_taken="hits_taken + 50")},
    ),
    "he is his own patient": under(
        "a duel",
        {"own": each_round(hits_taken="hits_taken + 9", bleed="bleed + 2")}
        | {"binds": each_round(when="round % 3 == 0", patient_bleed="0", patient_hits_taken="patient_hits_taken / 2")},
    ),
}

SHIFTS = {"shifts": each_round(when="in_party and round != 2", parry_share="(round % 5) / 4")}
FENCER = HERO.tune(ob=83, at=1, parry="half", parry_speed="snap", target="strongest")
BRUTES = [ORC.tune(ob=95, at=1), ORC.tune(name="Goblin", ob=80, at=1, qu=-20, hit_points=1000)]
PARRYING = {
    "a rule's parry": under(([FENCER], BRUTES), ONLY_HITS | SHIFTS),
    "a rule's parry with a two-handed weapon": under(([FENCER.tune(weapon="battle axe")], BRUTES), ONLY_HITS | SHIFTS),
    "a rule's parry under Ars Certo": under(([FENCER], BRUTES), ONLY_HITS | SHIFTS, ARS),
    "a rule's two parries under Ars Certo": under(
        ([FENCER.tune(parry=None, parries=2, attack="flurry", maneuvers=["flurry", "deflect"])], BRUTES),
        ONLY_HITS | SHIFTS,
        ARS,
    ),
    "a rule's parry is a declared one": under(([FENCER], BRUTES), ONLY_HITS | SHIFTS | {"parry.by_points": False}, ARS),
    "a rule's parry between stuns": under(([FENCER], BRUTES[:1]), SHIFTS, ARS, rounds=10),
    "a rule's parry for those who know one, or none": under(
        (
            [
                HERO.tune(at=1, maneuvers=["backhand", "deflect"]),
                GUARD.tune(qu=20, hit_points=2000, maneuvers=["forehand"]),
            ],
            [BRUTES[0], BRUTES[1].tune(target="strongest", hit_points=1999)],
        ),
        ONLY_HITS | SHIFTS,
        ARS,
    ),
    "press the stunned": under(([HERO.tune(parry_share=0.5)], [ORC]), recipe("press-the-stunned")),
}

AMBUSH = {
    "an ambush": under(
        (
            [HERO.tune(traits={"ambush": 9}), MAGE.tune(prepare=0, traits={"ambush": 5})],
            [ORC, COWARD.tune(hit_points=1700, target="weakest")],
        ),
        recipe("ambush", per_rank=2.5) | {"fight.surprised_lose_round": 1, "harm": {"extra_hits": "critical_roll"}},
        surprised="foes",
        rounds=4,
    ),
    "a rule reads the surprise, and spares him the roll": under(
        "a party",
        showing("surprised") | does("flee", "surprised and level == 2") | {"fight.surprised_lose_round": 1},
        surprised="party",
    ),
}
STAGED = FLIGHT | TENDING | PARRYING | AMBUSH

EVERY_RECIPE = (
    recipe("morale")
    | recipe("backing-out")
    | recipe("first-aid")
    | recipe("healing-spells", each=1)
    | recipe("herbs")
    | recipe("press-the-stunned")
    | recipe("ambush")
)
# It has the real tables and real dice.
REAL = Case(
    [SWORD.tune(level=8, parry_share=0.3), AXE.tune(level=4), BOW.tune(level=2)],
    [KNIFE, WOLF, KNIFE],
    changes=EVERY_RECIPE,
    rounds=12,
    fights=150,
    surprised="foes",
)
# The clock has no part in what these are about, so a usual run saves the time.
SAME_ON_THE_CLOCK = {
    "one who flees is further off",
    "he gets away, and bleeds to death",
    "both sides flee, and leave their fallen",
    "first aid",
    "healing spells",
    "one who is out stays down",
    "too much stun keeps him down",
    "two healers, and one who only looks on",
    "a later rule has the same patient",
    "a rule's parry with a two-handed weapon",
    "a rule's parry for those who know one, or none",
}
ON_THE_CLOCK = {
    f"{name}, on the clock": on_the_clock(case)
    for name, case in STAGED.items()
    if TIMES > 1 or name not in SAME_ON_THE_CLOCK
}
DEEDS = STAGED | ON_THE_CLOCK | {"how people behave, all together": REAL}

# Each has the options of its campaign.
DEEDS_IN_CAMPAIGNS = {
    "those who back out go on, and the fallen are lost": (
        under(
            ([HERO.tune(hit_points=500), FRAIL.tune(hit_points=90)], [[ORC.tune(attack="slash")], [RAT], [ORC]]),
            ONLY_HITS | recipe("backing-out", share_of_hits_lost=0.7),
            rounds=12,
        ),
        {"heal": 0.5},
    ),
    "herbs last the campaign": (
        under(
            ([HERO.tune(hit_points=400, constitution=10)], [[ORC.tune(hit_points=150, ob=50)]] * 4),
            ONLY_HITS | recipe("herbs", each=2, most_foes_on_him=1, share_of_hits_lost=0.2),
            fights=60,
        ),
        {"heal": 0.3},
    ),
}
