"""List what a house rule can set in an attack, and what each of those formulas can read."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import polars as pl

from rmlab import limits
from rmlab.core.house.formulas.vocabulary import Name
from rmlab.core.rounding import halves_up
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Column, Listed, Number, WeaponName
from rmlab.core.rules.rmss.defense import blocks
from rmlab.core.rules.scenario import Scenario, pick
from rmlab.core.rules.stages import BOUNDS, FATES, WOUND, Stage
from rmlab.core.settings import choices
from rmlab.core.tables.cells import TYPES
from rmlab.core.tables.known import armor_groups
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE
from rmlab.core.tables.weapon_settings import Grip, Kind
from rmlab.names import key


@dataclass(frozen=True)
class Target:
    """Something that a formula sets. Its result is kept within `low` and `high`; one beyond `limit` is a fault.

    A form calls it `label`, and starts it at `example`; a trace calls it `words`. `shown_by` is the result of `odds` that
    shows a change in it best, if one attack can show that at all. `settings` are those that say what it means in a fight.
    One with `choices` is set to one of those, and one that `is_share` to a whole percentage.
    """

    stage: Stage
    label: str
    description: str
    words: str
    example: str
    shown_by: str | None = None
    low: int | None = None
    high: int | None = None
    limit: int | None = None
    settings: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    is_share: bool = False

    @property
    def as_read(self) -> Name:
        """What it is to a formula that reads it."""
        if self.choices:
            return Name("choice", {key(each): each for each in self.choices})
        return Name("number", is_share=self.is_share)


_bonus = partial(Target, Stage.HOUSE_BONUSES, shown_by="mean_hits", limit=limits.FORMULA_BONUS)
_effect = partial(Target, Stage.WOUND, low=0, limit=limits.FORMULA_HITS)
_fate = partial(Target, Stage.WOUND)
_type = partial(Target, Stage.CRITICAL, shown_by="p_out", choices=tuple(TYPES.values()))

# In the order in which they act. The first die is rolled once the bonuses are ready.
TARGETS = {
    "total_ob": _bonus("Total OB", "The total OB.", "OB", "total_ob + 10"),
    "total_db": _bonus("Total DB", "The total DB.", "DB", "total_db + 10"),
    "range_modifier": _bonus(
        "Range modifier", "The modifier for distance.", "the range modifier", "range_modifier / 2"
    ),
    "fumble": Target(
        Stage.HOUSE_BONUSES,
        "Fumble range",
        "The highest first die that fumbles.",
        "the fumble range",
        "fumble + 2",
        "p_fumble",
        *BOUNDS["fumble_range"],
    ),
    "at": Target(
        Stage.HOUSE_BONUSES,
        "Armor type that is read",
        "The column of the table that the attack reads. The target's DB stays as it was.",
        "the armor type",
        "at - 4",
        "mean_hits",
        ARMOR_TYPES[0],
        ARMOR_TYPES[-1],
    ),
    "die": Target(Stage.READY, "The attack's die", "The first die.", "the die", "max(d100, d100)", "mean_hits", 1, 100),
    "hits": Target(
        Stage.ATTACK,
        "Hits",
        "The whole attack's hits, before armor.",
        "hit",
        "hits - 2",
        "mean_hits",
        low=0,
        limit=limits.FORMULA_HITS,
    ),
    "severity": Target(
        Stage.CRITICAL,
        "A critical's severity",
        "Each critical's severity: 1 is A, 5 is E, and 0 drops it.",
        "severity",
        "severity - 1",
        "p_out",
        *BOUNDS["severity"],
    ),
    "critical": _type(
        "A critical's type",
        "Each critical's type, such as 'krush'.",
        "type",
        "'krush' if armor == 'plate' else critical",
    ),
    "added_severity": Target(
        Stage.CRITICAL,
        "An added critical's severity",
        "The severity of another critical that comes with each; 0 for none.",
        "added severity",
        "severity - 2",
        "p_out",
        *BOUNDS["severity"],
    ),
    "added_critical": _type("An added critical's type", "That critical's type.", "added type", "'heat'"),
    "critical_roll": Target(
        Stage.CRITICAL_ROLL,
        "A critical's roll",
        "Each critical's roll.",
        "roll",
        "critical_roll + 10",
        "p_out",
        *BOUNDS["critical_roll"],
    ),
    "extra_hits": _effect(
        "A critical's own hits", "Each critical's own hits.", "extra hits", "extra_hits * 2", "mean_total_hits"
    ),
    "stun": _effect("Rounds of stun", "Each critical's rounds of stun.", "rounds of stun", "stun - 1", "mean_stun"),
    "no_parry": _effect(
        "Rounds with no parry",
        "Its rounds with no parry.",
        "rounds with no parry",
        "no_parry - 1",
        settings=("wounds.no_parry_attacks",),
    ),
    "must_parry": _effect(
        "Rounds of forced parry",
        "Its rounds in which the target must parry.",
        "rounds of forced parry",
        "must_parry - 1",
    ),
    "bleed": _effect(
        "Bleeding", "The hits a round that it makes the target bleed.", "bleeding", "bleed * 2", "mean_bleed"
    ),
    "penalty": _effect("A wound's penalty", "The OB that it costs the target.", "penalty", "penalty / 2"),
    "out": _fate(
        "Whether it ends the fight", "Whether it puts the target out of the fight.", "out", "out or stun >= 3", "p_out"
    ),
    "death": _fate("Whether it kills", "Whether it kills him.", "death", "false", "p_kill"),
    "initiative": Target(
        Stage.INITIATIVE,
        "Initiative",
        "A fighter's initiative in a round.",
        "initiative",
        "initiative + d10",
        limit=limits.FORMULA_BONUS,
    ),
}
# Those that are set to one of the types of critical, and not to a number.
TYPE_NAMES = tuple(name for name, target in TARGETS.items() if target.choices)
BONUS_NAMES = ("total_ob", "total_db", "range_modifier", "fumble")
# What a rule with a `chance` cannot set. Each would leave an attack with no one total, or has dice of its own.
NOT_BY_CHANCE = ("total_ob", "total_db", "range_modifier", "at", "die", "initiative")

# What only a rule that sets nothing but traits can read, since the attack is over by then.
OUTCOMES = ("missed", "fumbled")
# One d100, which is the same wherever a rule reads it in one attack.
SAME_DIE = "same_d100"
ADDED = ("added_critical", "added_severity")
_OF_THE_ATTACK = (*BONUS_NAMES, SAME_DIE, "roll", "total", "hits")
_OF_A_CRITICAL = (*_OF_THE_ATTACK, "severity", "critical")
# What each stage can read, besides the scenario and the rule's own numbers.
STAGE_NAMES: dict[Stage, tuple[str, ...]] = {
    Stage.HOUSE_BONUSES: BONUS_NAMES,
    Stage.READY: BONUS_NAMES,
    Stage.OUTCOME: (*BONUS_NAMES, SAME_DIE, "roll", *OUTCOMES),
    Stage.ATTACK: _OF_THE_ATTACK,
    Stage.CRITICAL: (*ADDED, *_OF_A_CRITICAL),
    Stage.CRITICAL_ROLL: (*_OF_A_CRITICAL, "critical_roll"),
    Stage.WOUND: (*_OF_A_CRITICAL, "critical_roll", *WOUND),
    Stage.INITIATIVE: (*BONUS_NAMES, "initiative"),
}
# The stages after the first die, at which a formula's dice are rolled once for the attack.
OF_A_BLOW = tuple(stage for stage, names in STAGE_NAMES.items() if SAME_DIE in names)
ALL_STAGE_NAMES = frozenset(name for names in STAGE_NAMES.values() for name in names)
SCENARIO_NAMES = (*COLUMNS, "armor", "kind", "grip", "parry_db")

ARMOR_GROUPS = ("none", *list(armor_groups())[1:])


@dataclass(frozen=True)
class Listings:
    """The choices and the traits that a rule set lists for itself. Each spelling of a weapon comes with the weapon's name."""

    weapons: tuple[tuple[str, str], ...]
    maneuvers: tuple[str, ...]
    traits: tuple[str, ...] = ()


def vocabulary(listings: Listings) -> Mapping[str, Name]:
    """Describe every name of ours that some formula of an attack can read."""
    names = {name: _name_of(column, listings) for name, column in COLUMNS.items()}
    names |= dict.fromkeys(sorted(ALL_STAGE_NAMES), Name("number")) | dict.fromkeys((*FATES, *OUTCOMES), Name("switch"))
    return names | {
        "parry_db": Name("number"),
        "armor": Name("choice", {"noneorhide": "none", "hide": "none"} | {key(each): each for each in ARMOR_GROUPS}),
        "kind": Name("choice", {key(each): each for each in choices(Kind)}),
        "grip": Name("choice", {key(each): each for each in choices(Grip)}),
        **{name: TARGETS[name].as_read for name in TYPE_NAMES},
    }


def _name_of(column: Column, listings: Listings) -> Name:
    """Describe a column as a formula sees it: a number, a switch, or a choice with its spellings."""
    no_choice: dict[str, str | None] = {"none": None}
    if isinstance(column, WeaponName):
        return Name("choice", no_choice | dict(listings.weapons))
    if isinstance(column, Listed):
        return Name("choice", no_choice | {key(each): each for each in listings.maneuvers})
    if not isinstance(column, Choice):
        return Name("number", is_share=isinstance(column, Number) and column.is_share)
    if not isinstance(column.options[0], str):
        return Name("switch" if isinstance(column.options[0], bool) else "number")
    synonyms = {key(word): None if meaning is None else str(meaning) for word, meaning in column.synonyms.items()}
    return Name("choice", no_choice | synonyms | {key(str(each)): str(each) for each in column.options})


def column_of(name: str) -> str:
    """Give the pipeline's column for a name. `fumble` is a scenario column too, but a formula means the range in force."""
    return "fumble_range" if name == "fumble" else name


def read_name(name: str, scenario: Scenario) -> pl.Expr:
    """Give the expression that a formula gets for a name that is not one of its rule's numbers."""
    if name == "range_modifier":
        return pl.col(name).fill_null(0)
    if name in ALL_STAGE_NAMES or name not in SCENARIO_NAMES:  # The rest are traits, which are never null.
        return pl.col(column_of(name))
    if name == "shield":
        return pl.when(blocks(scenario)).then(scenario(name))
    if name == "parry_db":
        return halves_up(pl.sum_horizontal(0, *scenario.settings.parry.defense(scenario).values()))
    if name == "armor":
        return pick((pl.col("at") - 1) // GROUP_SIZE, ARMOR_GROUPS, pl.Enum(ARMOR_GROUPS))
    if name in ("kind", "grip"):
        dtype = pl.Enum(choices(Kind if name == "kind" else Grip))
        return scenario.weapon_fact(lambda weapon: getattr(weapon, name), dtype)
    if (documented := scenario.defaults.get(name)) is not None:
        return documented
    dtype_of_column = scenario.dtype(name)
    if dtype_of_column == pl.Boolean:
        return scenario.flag(name)
    return scenario.number(name) if dtype_of_column.is_numeric() else scenario(name)
