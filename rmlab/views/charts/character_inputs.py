"""Who is built, as the controls of the chart of a character say it."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from rmlab import limits
from rmlab.character.build import build
from rmlab.character.character import LEAVE, Character
from rmlab.character.field import KEEP_TACTICS
from rmlab.character.result import Build
from rmlab.character.skills import EVERY_SKILL, title
from rmlab.fight.fields import FIELDS, STAT_BONUSES
from rmlab.rulekit.columns import Column, Listed, Number, WeaponName, rank_count
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules
from rmlab.views.charts.duelists import SEED
from rmlab.views.charts.growth import CHOICE, PROFESSION
from rmlab.views.question import FighterName, Labelled, Question

# The charts of his growth run at least to this level.
LAST_LEVEL = 20
BEST, EVEN, OWN = "best", "even", "own"

STATS = ("st", "ag", "qu", "intuition", "sd", "co", "constitution")
GEAR = ("weapon", "off_hand", "at", "shield")
MORE_GEAR = ("ob", "db", "armor_quality", "magic_armor", "sidearm", "sidearm_ranks", "lore")


def _for_each_skill(prefix: str, description: str) -> dict[str, Column]:
    return {
        skill: replace(
            rank_count(f"{prefix}_{skill.replace(' ', '_').replace('-', '_').lower()}", title(skill), description),
            travel=(0, 40 if prefix == OWN else 5, 1),
            usual=0,
        )
        for skill in EVERY_SKILL
    }


OWN_RANKS = _for_each_skill(OWN, "The ranks that he has at his level.")
YOUNG_RANKS = _for_each_skill("young", "The ranks that he has before level 1, which cost nothing.")


def _field(name: str) -> Column:
    """Beside "Constitution", a plain "Strength" would be taken for the stat itself."""
    if name in STAT_BONUSES:
        return replace(FIELDS[name], label=f"{FIELDS[name].label} bonus")
    if name == "ob":
        return replace(FIELDS[name], label="OB from items", description="What his weapon and other items add to OB.")
    return FIELDS[name]


_LABELS = {BEST: "the best way", EVEN: "evenly", OWN: "my own way"}
# Each input, with its value unless it is given.
INPUTS: dict[Column, object] = {
    PROFESSION: "fighter",
    Number("level", "Level", "The level at which he is judged and saved.", 1, limits.LEVEL, True, (1, 20, 1), 5): 5,
    Number(
        "points", "Points a level", "The development points for combat.", 0, limits.POINTS, True, (0, 60, 1), 20
    ): 20,
    Listed(
        "race", "Race", "It sets his hit points.", usual="common man", source=lambda s: s.character.races
    ): "common man",
    Labelled("spent", "Spend them", "Who chooses his ranks.", tuple(_LABELS), usual=BEST, labels=_LABELS): BEST,
    **{_field(name): 0 for name in STATS},
    **{_field(name): None for name in (*GEAR, *MORE_GEAR)},
    CHOICE: 1,
    LEAVE: False,
    replace(PROFESSION, name="rival", label="Profession", description="The other profession."): "rogue",
    WeaponName("rival_weapon", "Weapon", "The other's weapon, if it is not the same."): None,
    FighterName("foes", "Against", "Those whom he duels, one at a time. With none, three Fighters of his level."): (),
    KEEP_TACTICS: False,
    replace(
        COLUMNS["distance"], label="Feet apart", description="Where a duel starts: in melee, or 100 feet for a bow."
    ): None,
    Number(
        "fights", "Duels a foe", "Four times as many halve the intervals.", 100, 40_000, True, (200, 10_000, 200)
    ): 2000,
    SEED: 0,
    **dict.fromkeys([*OWN_RANKS.values(), *YOUNG_RANKS.values()], 0),
}
DEFAULTS = {column.name: value for column, value in INPUTS.items()} | {
    **{"constitution": 50, "weapon": "broadsword", "at": 13},
    **{"ob": 0, "db": 0, "armor_quality": 0, "magic_armor": False, "sidearm_ranks": 0},
}


def _character(question: Question) -> dict[str, Any]:
    """The arguments of `build` that decide which skills he has."""
    return {name: question.single(name) for name in ("race", "choice", "leave", *STATS, *GEAR, *MORE_GEAR)}


def skills_of(question: Question) -> list[str]:
    """Those that he can buy."""
    fields = _character(question)
    options = {name: fields.pop(name) for name in ("race", "choice", "leave")}
    character = Character.checked(
        question.single("profession"), np.zeros(question.single("level"), np.int64), question.rules, fields, **options
    )
    return [skill.name for skill in character.schooling.skills]


def _ranks(question: Question, columns: dict[str, Column]) -> tuple[tuple[str, int], ...]:
    """Those of a skill that he cannot buy are checked, and then ignored."""
    ranks = {skill: question.single(column.name) for skill, column in columns.items()}
    return tuple((skill, ranks[skill]) for skill in skills_of(question))


def _arguments(question: Question) -> dict[str, Any]:
    spent = question.single("spent")
    return _character(question) | {
        **{
            name: question.single(name)
            for name in ("profession", "level", "points", "keep_tactics", "distance", "fights", "seed")
        },
        "ranks": _ranks(question, OWN_RANKS) if spent == OWN else EVEN if spent == EVEN else None,
        "adolescence": _ranks(question, YOUNG_RANKS),
        "foes": question["foes"] or None,
    }


@lru_cache(maxsize=16)
def _built(rules: Rules, _name: str, after: Build | None = None, **arguments: Any) -> Build:
    """Equal rules may have other names, and the result says which it was built under."""
    arguments |= {
        name: dict(arguments[name]) for name in ("ranks", "adolescence") if isinstance(arguments[name], tuple)
    }
    if after is not None:
        arguments |= {"so_far": after.ranks}
        if rules.settings.maneuvers.learned:
            arguments |= {"maneuvers": after.fighter.maneuvers}
    return build(rules=rules, **arguments)


def built(question: Question) -> Build:
    return _built(question.rules, str(question.rules), **_arguments(question))


def grown(question: Question) -> Build:
    """The same character at the last level of a chart. From his own level on he buys the best, or goes on evenly."""
    if question.single("level") >= LAST_LEVEL:
        return built(question)
    arguments = _arguments(question) | {"level": LAST_LEVEL}
    if question.single("spent") == EVEN:
        return _built(question.rules, str(question.rules), **arguments)
    return _built(question.rules, str(question.rules), built(question), **arguments | {"ranks": None})


def rival(question: Question) -> Build:
    """The other profession, with the same stats and gear. With another weapon he has only what that leaves a hand for."""
    changes = {"profession": question.single("rival"), "spent": EVEN if question.single("spent") == EVEN else BEST}
    if (weapon := question.single("rival_weapon")) not in (None, question.single("weapon")):
        changes |= {"weapon": weapon, "off_hand": None}
        if not question.rules.settings.weapons[weapon].allows_shield:
            changes["shield"] = None
    return built(question.but(changes))
