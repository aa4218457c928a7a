"""Staged fights under rules with a memory. Each turns what a rule reads or counts into hits, which the results show."""

import tomllib
from dataclasses import replace
from pathlib import Path

from tests.fight.staged import AERNTH, ARS, archer, caster, creature, man, staged
from tests.house.generated import SHAPES, TRAIT, TRAITS, Writer, house_rules

COOKBOOK = Path(__file__).parents[2] / "data" / "cookbook"
# No two have the same hit points, and a fighter's speed and Quickness settle who acts first.
HERO = man("Hero", attack="backhand", level=9, co=4, sd=5, ag=2, at=14, hit_points=1900, target="weakest")
ORC = man("Orc", "dagger", ob=70, level=3, co=1, sd=-2, qu=1, at=6, hit_points=1500, target="weakest")
PAGE = man("Page", "spear", attack="overhand", ob=10, level=2, hit_points=300, constitution=90, target="strongest")
RAT = man("Rat", "dagger", attack="overhand", ob=90, qu=25, level=0, hit_points=90, constitution=400, target="weakest")
ARCHER = archer("Archer", "short bow", line="back", qu=50, level=6, sd=3, hit_points=1800, target="strongest")
MAGE = caster("Mage", "fire ball", line="back", qu=75, prepare=1, level=5, hit_points=1700, target="weakest")
BEAST = creature("Beast", "90LBi(2x)/70MBi«", level=12, co=6, hit_points=1600, ignores="stun", target="weakest")
WOUNDING = {
    "broadsword": {"hits": 4, "stun": 2, "no_parry": 1, "bleed": 2},
    "dagger": {"stun": 1, "must_parry": 2, "must_parry_penalty": 10, "penalty": 5},
    "bite": {"hits": 3, "bleed": 1, "no_parry": 1},
    "fire ball": {"hits": 2, "stun": 1},
    "spear": {"hits": 1, "kills_from": 30},
}
# The sides, and the feet between them.
SIDES = {
    "a duel": ([HERO.tune(parry_share=0.3)], [ORC.tune(parry_share=0.2)], 0),
    "two weapons and a beast": ([HERO.tune(off_hand="dagger", two_weapon_ranks=10, ob=140)], [BEAST], 0),
    "a party": ([HERO, PAGE, ARCHER], [ORC, RAT], 0),
    "a ball as they close": ([MAGE, HERO.tune(throws=True, sidearm="dagger", sidearm_ob=90)], [ORC, RAT], 250),
}
STEADY_CRITICALS = {"house.steady_criticals": {"critical_roll": "10 * round"}}


def under(sides, house, layers=(), **options):
    side, foes, distance = SIDES[sides] if isinstance(sides, str) else (*sides, 0)
    house = STEADY_CRITICALS | {name if "." in name else f"house.{name}": rule for name, rule in house.items()}
    return staged(
        side, foes, layers, criticals=WOUNDING, changes=house, **{"fights": 6, "distance": distance} | options
    )


def recipe(name, **numbers):
    """A file of the cookbook, as `tune` takes it, with some of its rule's numbers changed."""
    written = tomllib.loads((COOKBOOK / f"{name}.toml").read_text("utf-8"))
    for number, value in numbers.items():
        [rule] = written["house"].values()
        rule["numbers"][number]["value"] = value
    sections = ("wounds", "fight", "house")
    changes = {f"{section}.{key}": value for section in sections for key, value in written.get(section, {}).items()}
    # A staged fight says for itself how long its wounded bleed afterwards.
    changes.pop("fight.tended_after", None)
    return changes


def on_the_clock(case):
    return replace(case, changes=case.changes | {"clock.enabled": True})


def each_round(**formulas):
    return {"each_round": formulas}


def showing(*terms):
    """Rules that turn these terms into a few hits in each round, in a way that hides no mistake in them."""
    return {
        f"shows_{n}": each_round(hits_taken=f"hits_taken + round(({term}) * (round + {n})) % 13")
        for n, term in enumerate(terms)
    }


def counting(**rule):
    """A rule that counts the times that it runs, for the attacker and for the target."""
    counts = {"attacker_dealt": "attacker_dealt + 1", "target_met": "target_met + 1 + target_met % 2"}
    return {"counts": {"traits": {"dealt": 0, "met": 0}} | counts | rule} | showing("dealt", "met")


FUMBLES_ONCE = {"clumsy": {"when": "round == 2 and attacker_in_party", "fumble": "100"}}
MISSES = {"wild": {"when": "round % 4 == 0", "total_ob": "-500"}}
# What a rule that counts also sets or reads, which says when it runs.
COUNTED = {
    "attacks": {},
    "attacks, with the OB": {"total_ob": "total_ob + attacker_dealt"},
    "attacks, with the die": {"die": "30 + target_met % 3"},
    "misses": {"when": "missed"},
    "by the roll": {"when": "roll > 1 and not missed"},
    "blows that land": {"when": "total > 0"},
    "blows, with the hits": {"hits": "hits + attacker_dealt"},
    "criticals": {"when": "critical == 'krush'"},
    "criticals, with the OB": {"total_ob": "total_ob + 1", "severity": "severity"},
    "rolls of criticals": {"when": "critical_roll > 15"},
    "wounds": {"bleed": "bleed + attacker_dealt"},
    "stuns": {"when": "stun > 0"},
    "turns": {"initiative": "initiative + 1"},
    "turns, by what it reads": {"when": "initiative > -50"},
    "turns, with a test of the bonuses": {"when": "round % 2 == 1", "total_db": "1", "initiative": "initiative"},
    "turns, in a rule for wounds too": {"when": "round % 2 == 1", "bleed": "bleed + 1", "initiative": "initiative"},
    "turns, with a test of the OB": {"when": "total_ob > -400", "hits": "hits + 1", "initiative": "initiative"},
}
ROUND_TERMS = [
    *("100 * hits_lost", "engaged", "6 * friends_out", "6 * foes_out", "foe_stun", "100 * foe_hits_lost"),
    *("hits_taken", "stun", "bleed", "penalty", "must_parry", "no_parry", "foes_on_him", "surprised"),
    *("100 * parry_share", "action == 'busy'", "patient_hits_taken", "patient_bleed", "patient_stun", "patient_down"),
    *("100 * patient_hits_lost", "patient_rounds_left", "patient_out", "tended"),
]
FACTS = "level + 2 * co + 3 * sd + 5 * ag + 7 * qu + 11 * at + hit_points + 6 * in_party + 8 * (ignores == 'stun')"
THREE_SPANS = {
    "spans": {
        "traits": {lasts: {"start": "level", "lasts": lasts} for lasts in ("fight", "campaign")}
        | {"moment": {"start": 1, "lasts": "round"}},
        "hits": "hits + target_moment + target_fight + attacker_campaign",
        **{name: f"{name} + 2" for name in ("target_moment", "target_fight", "attacker_campaign")},
    },
    **showing("moment", "fight", "campaign"),
}
LUCKY = HERO.tune(traits={"moment": 4, "fight": -3, "campaign": 20, "unheard_of": 1})

MEMORY = {
    **{
        f"counting {name} in {sides}": under(sides, MISSES | counting(**rule), AERNTH)
        for name, rule in COUNTED.items()
        for sides in ("two weapons and a beast", "a ball as they close")
    },
    "counting what armor takes": under(
        ([HERO], [ORC.tune(at=20, magic_armor=True)]), counting(hits="hits"), ARS, fights=100
    ),
    "counting what a large creature ignores": under(
        ([HERO], [ORC.tune(creature="large")]), counting(when="severity > 0")
    ),
    "counting fumbles": under("a duel", FUMBLES_ONCE | counting(), rounds=3, fights=200),
    "counting only fumbles, and the rounds that they cost": under(
        "a duel",
        FUMBLES_ONCE | counting(when="fumbled") | {"slow": each_round(penalty="5 * recovering")},
        rounds=4,
        fights=200,
    ),
    "a foe with no parry": under("a duel", {"open": {"hits": "hits + 7 * target_no_parry"}}),
    "a round of forced parry": under(
        "a duel", {"wary": each_round(when="round % 3 == 0", must_parry="1 - must_parry")}
    ),
    **{f"what a round reads in {sides}": under(sides, showing(*ROUND_TERMS, FACTS)) for sides in SIDES},
    "starts": under("a party", {"given": {"traits": {"born": f"({FACTS}) / 2"}}} | showing("born")),
    "traits last a round or a fight, from a fighter's own value": under(([LUCKY, PAGE], [ORC, RAT]), THREE_SPANS),
    "a rule that is off still gives its trait": under(
        "a duel",
        {
            "first": {"traits": {"both": 2}, "target_alone": "target_alone + 1"},
            "off": {"traits": {"both": 5, "alone": 3}, "enabled": False, "target_both": "0"},
            **showing("both", "alone"),
        },
    ),
    "two rules that set one trait add their changes": under(
        "a duel",
        {"up": {"traits": {"mood": 4}, "target_mood": "9"}, "down": {"target_mood": "1", "hits": "hits + target_mood"}}
        | showing("mood"),
    ),
    "rules take turns, and one's formulas do not see each other": under(
        "a duel",
        {"swap": {"traits": {"left": 1, "right": 4}} | each_round(left="right + 1", right="left", penalty="left")}
        | showing("left", "right"),
    ),
    "healing": under("a party", {"heals": each_round(hits_taken="hits_taken - 40", bleed="bleed - 1", penalty="0")}),
    "healing more than he has taken": under(
        ([HERO.tune(hits_taken=900)], [ORC]), {"heals": each_round(hits_taken="hits_taken - 200")}
    ),
    "less stun": under("a duel", {"shakes": each_round(stun="stun - 1")} | showing("stun")),
    "more stun": under("a ball as they close", {"dizzy": each_round(when="round % 3 == 2", stun="stun + 1")}),
    "stun past his limit": under("a party", {"dizzy": each_round(stun="stun + 4")} | showing("1")),
    "stun past his limit, and back": under(
        "a duel", {"up": each_round(stun="stun + 30"), "down": each_round(stun="stun - 30")}
    ),
    "a skeleton ignores a rule's stun and bleeding": under(
        ([HERO], [ORC.tune(ignores="stun and bleeding")]),
        {"gas": each_round(when="round % 2 == 0", stun="1", bleed="bleed + 3")} | showing("stun", "bleed"),
    ),
    "a rule bleeds him to death": under("a party", {"curse": each_round(bleed="bleed + 30 * (level < 3)")}),
    "a rule fells some, and kills others": under(
        "a party",
        {"poison": each_round(hits_taken="hits_taken + 200 * (round == 2)"), "cure": each_round(hits_taken="0")},
    ),
    "a rule ends the fight": under(
        "a duel", {"doom": each_round(when="round == 3 and not in_party", hits_taken="hit_points")}
    ),
    "a rule fells both": under("a duel", {"doom": each_round(when="round == 3", hits_taken="hit_points")}),
    "a fumble's stun is taken off": under(
        "a duel", FUMBLES_ONCE | {"shakes": each_round(stun="0")}, rounds=5, fights=400
    ),
    "each die is rolled by itself": under(
        "a duel", {"gamble": each_round(when="d6 > d6", hits_taken="hits_taken + 20 * abs(d4 - d4)")}, fights=150
    ),
    "a roll is the same throughout one rule, and not in the next": under(
        "a duel",
        {
            "first": {"traits": {"seen": 0}} | each_round(when="roll > 50", seen="roll", penalty="90 * (roll <= 50)"),
            "second": each_round(hits_taken="hits_taken + 99 * (roll == seen) + 300 * (roll < 0) + 60 * (roll > 100)"),
        },
        rounds=4,
        fights=300,
    ),
    "dice in initiative": under(
        ([man("Veteran", hit_points=60, level=12)], [man("Recruit", hit_points=60)]),
        {"edge": {"initiative": "initiative + attacker_level * (d20 - d20 > 5) - d4"}},
        fights=600,
    ),
    "a chance to fumble, and what goes with it": under(
        "a duel",
        {
            "reckless": {"traits": {"swings": 0}, "chance": "0.3 + attacker_swings / 5", "fumble": "20"}
            | {"hits": "hits + 40", "attacker_swings": "attacker_swings + 1"},
            "wary": {"total_ob": "total_ob + 3 * fumble"},
        },
        rounds=4,
        fights=200,
    ),
    "a death is made an out, and an out is taken back": under(
        "a party", {"fate": {"when": "round < 5", "death": "false"}, "tough": {"out": "out and round > 1"}}
    ),
    "a long stun kills": under("a duel", {"deadly": {"death": "stun > 1 and round > 3"}}),
}

TOUGH = [HERO.tune(hit_points=700), PAGE]
# Each has the options of its campaign.
CAMPAIGNS = {
    "traits last a campaign, but not a foe's": (under(([LUCKY], [[ORC]] * 3), THREE_SPANS, rounds=3), {}),
    "one who takes a dead man's place has his traits afresh": (
        under((TOUGH, [[ORC, RAT]] * 4), THREE_SPANS, rounds=4),
        {"replace": True, "heal": 0.5},
    ),
    "the dead of earlier encounters have not fallen in this one": (
        under(
            (TOUGH, [[ORC]] * 3),
            {"grief": each_round(when="in_party", hits_taken="2000 * (level == 2 or round == 1 and friends_out > 0)")},
            rounds=1,
        ),
        {},
    ),
    "lives run out": (
        under(
            ([LUCKY.tune(traits={"lives": 5}), ORC], [[RAT.tune(ob=0, hit_points=2000)]] * 6),
            {
                "lives": {"traits": {"lives": {"start": 3, "lasts": "campaign"}}}
                | each_round(when="in_party", lives="lives - 1", hits_taken="5000 * (lives == 0)")
            },
            rounds=2,
        ),
        {"replace": True},
    ),
}

# Columns that the plain simulator keeps as a formula reads them.
COLUMNS = (
    ["at / 4", "round", "qu % 4", "hit_points % 7", "own_hits_lost * 9", "attacker_at / 3", "attacker_qu % 3"],
    ["round % 2 == 0", "5 <= at <= 16", "distance > 0"],
)
# They leave the die alone, so that the fight stays certain.
CERTAIN_SHAPES = {name: shapes for name, shapes in SHAPES.items() if name not in ("die", "fumble")}
CERTAIN_SHAPES["initiative"] = ["N + 200 * round(X)", "N - 200 * T"]
ROUND_SHAPES = {
    "hits_taken": ["N + X", "N - 9 * X", "N * 0.7", "N + 150 * T"],
    "stun": ["N - 1", "N + T", "0 if T else N", "N * 2"],
    "must_parry": ["N - 1", "N + T"],
    "bleed": ["N + X", "N - 1", "X"],
    "penalty": ["N + X", "N / 2", "N - X"],
    "action": ["'busy' if T else N", "'flee' if round > 3 and T else N", "'fight' if T else N"],
    "parry_share": ["X / 7", "1 - N", "0 if T else N"],
    "patient_hits_taken": ["N - 30 * X", "N / 2"],
    "patient_bleed": ["N - 1", "X"],
    "patient_stun": ["N - 1", "N + T"],
} | dict.fromkeys(TRAITS, TRAIT)


def random_round(rng):
    terms = [f"({term}) % 5" for term in (*ROUND_TERMS, *TRAITS, "round")]
    writer = Writer.of_a_fighter(rng, (), terms, ["engaged", "stun > 0", "round % 3 == 2", "hits_lost > 0.1"])
    names = rng.sample(list(ROUND_SHAPES), rng.randint(1, 3))
    formulas = {name: writer.write(rng.choice(ROUND_SHAPES[name]), name) for name in names}
    if any(name.startswith("patient_") for name in names):
        # Without a `when` everyone would tend in every round, and nobody fight.
        return formulas | {"when": writer.write("round % 2 == 0 and T")}
    return formulas | ({"when": writer.write("T")} if rng.random() < 0.5 else {})


def random_case(rng):
    house = house_rules(rng, TRAITS, shapes=CERTAIN_SHAPES, columns=COLUMNS, chances=0)
    for rule in house.values():
        if rng.random() < 0.6:
            rule["each_round"] = random_round(rng)
    case = under(rng.choice(list(SIDES)), house | showing(*TRAITS), rng.choice([(), AERNTH]))
    case.side = [each.tune(traits={rng.choice([*TRAITS, "other"]): rng.randint(-2, 6)}) for each in case.side]
    case.surprised = rng.choice([None, None, "party", "foes"])
    case.changes["fight.surprised_lose_round"] = rng.choice([0, 1])
    return on_the_clock(case) if rng.random() < 0.3 else case
