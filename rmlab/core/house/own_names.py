"""List a fighter's own names: those that a trait's `start` reads, and those that a rule for each round reads and sets."""

from collections.abc import Collection, Mapping
from functools import partial

import polars as pl

from rmlab import limits
from rmlab.core.house.formulas.vocabulary import Name
from rmlab.core.house.stages import Listings, Target, read_name, vocabulary
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Number
from rmlab.core.rules.scenario import Scenario
from rmlab.core.rules.stages import Stage

SIDES = ("attacker", "target")
# What does not change about a fighter, with the scenario column that has it on each side.
UNCHANGING = {
    "level": {"attacker": "attacker_level", "target": "target_level"},
    "co": {"attacker": "attacker_co", "target": "target_co"},
    "sd": {"attacker": "attacker_sd", "target": "target_sd"},
    "st": {"attacker": "attacker_st", "target": "target_st"},
    "ag": {"attacker": "attacker_ag", "target": "ag"},
    "qu": {"attacker": "attacker_qu", "target": "qu"},
    "at": {"attacker": "attacker_at", "target": "at"},
    "weapon": {"attacker": "weapon", "target": "parry_weapon"},
    "shield": {"attacker": "attacker_shield", "target": "target_shield"},
    "hit_points": {"target": "hit_points"},
    "creature": {"target": "creature"},
    "ignores": {"target": "ignores"},
    "in_party": {"attacker": "attacker_in_party", "target": "target_in_party"},
}
_from_0_up = partial(Target, Stage.ROUND, low=0, limit=limits.FORMULA_HITS)
# What a fighter can do in a round. The first is what he does if no rule says otherwise.
ACTIONS = ("fight", "busy", "flee")
PATIENT = "patient_"
_DEEDS = {
    "action": Target(
        Stage.ROUND,
        "What he does",
        "'fight'; 'busy', so that he makes no attack and no parry; or 'flee'. It holds for this round.",
        "action",
        "'flee' if hits_lost > 0.75 else action",
        choices=ACTIONS,
    ),
    "parry_share": Target(
        Stage.ROUND,
        "His parry",
        "The share of his OB that he parries with in this round, from 0 to 1. It starts at his tactic's.",
        "parry",
        "0 if foe_stun > 0 else parry_share",
        low=0,
        high=1,
        is_share=True,
    ),
    "patient_hits_taken": _from_0_up(
        "His patient's hits taken",
        "The hits taken by his patient: the one of his side who is nearest to death. Setting it makes him busy.",
        "hits",
        "patient_hits_taken - d10",
    ),
    "patient_bleed": _from_0_up(
        "His patient's bleeding",
        "The hits that his patient bleeds in each round. Setting it makes him busy.",
        "bleeding",
        "patient_bleed - 5",
    ),
    "patient_stun": _from_0_up(
        "His patient's stun left",
        "The rounds of stun that his patient has left. Setting it makes him busy.",
        "stun",
        "patient_stun - 1",
    ),
}
ROUND_TARGETS = {
    "hits_taken": _from_0_up("Hits taken", "The hits that he has taken.", "hits", "hits_taken - 1"),
    "stun": _from_0_up("Stun left", "The rounds of stun that he has left, this one included.", "stun", "stun - 1"),
    "must_parry": _from_0_up(
        "Forced parry left", "The rounds left in which he makes no attack, and only parries.", "forced parry", "1"
    ),
    "bleed": _from_0_up("His bleeding", "The hits that he bleeds in each round.", "bleeding", "bleed - 1"),
    "penalty": _from_0_up("His penalty", "What his wounds take off his OB.", "penalty", "penalty - 5"),
    "disarmed": _from_0_up(
        "Whether he is disarmed",
        "1 once he has lost his weapon, so that he fights with his sidearm or his fists; 0 while he has it.",
        "disarmed",
        "disarmed or d100 <= 5",
        high=1,
    ),
    **_DEEDS,
}
_NUMBER, _SHARE, _SWITCH = Name("number"), Name("number", is_share=True), Name("switch")
# What `patient_rounds_left` is for a patient who does not bleed.
NOT_BLEEDING = 1_000_000
_FOR_DEEDS = {
    "foes_on_him": (_NUMBER, "How many were attacking him in melee as the last round ended, and can in this one."),
    "tended": (_SWITCH, "Whether a friend spends this round on him."),
    "patient_hits_lost": (_SHARE, "The share of his hit points that his patient has lost."),
    "patient_down": (_SWITCH, "Whether his patient has fallen."),
    "patient_out": (_SWITCH, "Whether his patient would stay down, however many hits were healed."),
    "patient_rounds_left": (
        _NUMBER,
        "The rounds in which his patient would bleed out; a million if he does not bleed.",
    ),
}
# Stored rules and fighters can have traits with these names, so a trait may hide one of them.
MAY_BE_TRAITS = frozenset({*_DEEDS, *_FOR_DEEDS})
# What else a rule for each round can read, with its kind and its meaning.
ROUND_FACTS = {
    "round": (_NUMBER, "The round that is starting, from 1."),
    "hits_lost": (_SHARE, "The share of his hit points that he has lost."),
    "ob": (_NUMBER, "His OB in melee, before wounds and parrying."),
    "no_parry": (_NUMBER, "The rounds with no parry that he has left, this one included."),
    "recovering": (_NUMBER, "The rounds left in which he is getting over a fumble, this one included."),
    "engaged": (_SWITCH, "Whether he is in melee, or is to take a foe in it."),
    "surprised": (_SWITCH, "Whether it is the first round, and his side is surprised."),
    "friends_out": (_SHARE, "The share of his own side that has fallen or fled."),
    "foes_out": (_SHARE, "The share of the other side that has fallen or fled."),
    "foe_stun": (_NUMBER, "The rounds of stun that last round's foe has left; 0 if he has fallen, or there was none."),
    "foe_hits_lost": (_SHARE, "The share of his hit points that last round's foe has lost, or 0 in the same way."),
    "foe_weapon": (Name("choice"), "The weapon that last round's foe has for melee, or 'none' in the same way."),
    "roll": (_NUMBER, "One open-ended d100, which is the same throughout the rule for him in this round."),
    **_FOR_DEEDS,
}
# Every name that holds a share, in an attack or in a round.
SHARES = frozenset(
    {name for name, column in COLUMNS.items() if isinstance(column, Number) and column.is_share}
    | {name for name, (kind, _) in ROUND_FACTS.items() if kind.is_share}
    | {name for name, target in ROUND_TARGETS.items() if target.is_share}
)


def own_vocabulary(listings: Listings, *, in_a_round: bool) -> Mapping[str, Name]:
    """Describe the names that a trait's start can read, or the more that a rule can read `in_a_round`."""
    of_attacks = vocabulary(listings)
    names = {name: of_attacks[columns["target"]] for name, columns in UNCHANGING.items()}
    if not in_a_round:
        return names
    changing = {name: target.as_read for name, target in ROUND_TARGETS.items()}
    facts = {name: kind for name, (kind, _) in ROUND_FACTS.items()} | {"foe_weapon": names["weapon"]}
    # The traits are listed first, and win over a name of ours.
    traits = dict.fromkeys(listings.traits, _NUMBER)
    return traits | changing | facts | names | traits


def read_unchanging(name: str, side: str, scenario: Scenario) -> pl.Expr:
    """Read one of `UNCHANGING` for the fighter on one side. What no column has is read as if it were not given."""
    columns = UNCHANGING[name]
    if side in columns:
        return read_name(columns[side], scenario)
    return read_name(columns["target"], Scenario(frozenset(), scenario.rules))


def round_column(name: str, traits: Collection[str]) -> str:
    """Give the pipeline's column for something that changes in a round. A fighter has his traits there as a target does."""
    return f"target_{name}" if name in traits else name


def read_in_a_round(name: str, scenario: Scenario) -> pl.Expr:
    """Give the expression that a formula for each round gets for a name, other than a number of its rule's or a die."""
    if name in UNCHANGING:
        return read_unchanging(name, "target", scenario)
    column = round_column(name, scenario.rules.listings.traits)
    if column == "hits_lost":
        return pl.col("hits_taken") / pl.col("hit_points")
    if column == "patient_hits_lost":
        return (pl.col("patient_hits_taken") / pl.col("patient_hit_points")).clip(upper_bound=1)
    return pl.col(column)
