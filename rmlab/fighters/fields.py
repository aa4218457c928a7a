"""The fields of a fighter: what each is called, what it means and what it takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import polars as pl

from rmlab import limits
from rmlab.core.engine.grid import is_many
from rmlab.core.engine.scenarios import clean_value
from rmlab.core.my_weapons import with_my_weapons
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.columns import Choice, Column, Listed, Number, WeaponName, yes_or_no
from rmlab.core.rules.headings import headings
from rmlab.errors import InputError, quote
from rmlab.fighters.attack_line import attack_line

_BONUS = 1000
_clean_once = lru_cache(maxsize=4096, typed=True)(clean_value)


def _like(
    column: str, name: str | None = None, label: str | None = None, description: str | None = None, **more: Any
) -> Column:
    base = COLUMNS[column]
    if isinstance(base, Number) and base.high == limits.BONUS:
        more = {"low": -_BONUS, "high": _BONUS} | more
    return replace(
        base, name=name or column, label=label or base.label, description=description or f"His {base.label}.", **more
    )


def _count(name: str, label: str, description: str, most: int, travel: int, usual: int, least: int = 0) -> Number:
    return Number(name, label, description, least, most, whole=True, travel=(least, travel, 1), usual=usual)


@dataclass(frozen=True, eq=False)
class AttackLineText(Column):
    """A creature's attacks, which are kept as they were written."""

    usual: str = ""

    @property
    def accepts(self) -> str:
        return "a line such as 60MCl60/40MBi40"

    def dtype(self, rules: Rules) -> pl.DataType:
        return pl.String()

    def _clean(self, values: pl.Series, rules: Rules, first_row: int | None) -> pl.Series:
        if values.dtype != pl.String:
            raise self.refuse(values, values.is_not_null(), rules, first_row)
        lines = values.str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)
        for line in lines.drop_nulls():
            attack_line(line, "")
        return lines


_DECLARED = [
    _count("level", "Level", "His level. It groups fighters, and changes no roll.", 1000, 20, 1),
    _like("hit_points", description="The hits at which he falls unconscious. Required."),
    _count("hits_taken", "Hits taken", "The hits that he starts the fight with.", 100_000, 100, 0),
    _count(
        "constitution",
        "Constitution",
        "The stat itself: he is dying at this many hits past his hit points.",
        1000,
        100,
        50,
    ),
    _like("qu", "co", "Constitution bonus", "His Constitution bonus, which sets how much stun knocks him out."),
    _like("qu", "st", "Strength", "His Strength bonus."),
    *(_like(stat, description=f"His {COLUMNS[stat].label} bonus.") for stat in ("ag", "qu", "intuition")),
    _like("qu", "sd", "Self Discipline", "His Self Discipline bonus, which counts in a bolt's OB."),
    _like(
        "weapon", description="His weapon or attack. Required, unless he has `attacks`, in which it is what We means."
    ),
    AttackLineText("attacks", "Attacks", "A creature's attacks as a bestiary prints them, each with its whole OB."),
    _like("ranks", description="His ranks in it. If not given, there is no rank bonus and no penalty."),
    _like("category_ranks", description=COLUMNS["category_ranks"].description),
    _like(
        "ob", label="Other OB", description="What his profession, items and anything else add to OB.", travel=(0, 80, 1)
    ),
    _count(
        "parry_material",
        "OB from material",
        "The part of his other OB that is his weapon's material, which an option of Ars Certo keeps out of parries.",
        _BONUS,
        30,
        0,
    ),
    _like("material", description="His weapon's material, which picks the column of a large creature's criticals."),
    WeaponName("off_hand", "Off hand", "A second one-handed melee weapon. Both then attack with the Two-Weapon skill."),
    _like("ranks", "two_weapon_ranks", "Two-Weapon ranks", "His ranks in that skill, which cannot exceed his `ranks`."),
    _like("size", description="The size of an animal's attack.", usual=None),
    _like("degree", description="The degree that a martial artist fights in."),
    _like("best_degree", description="The highest degree that he knows."),
    _like("lore", description="His General Lore bonus, which under Aernth caps a martial artist's rank bonus."),
    yes_or_no("monk", "Monk", "Whether he is a Monk or a Warrior Monk."),
    WeaponName(
        "sidearm", "Sidearm", "What an archer fights with once he is engaged, and a caster once he has run out."
    ),
    _like("ranks", "sidearm_ranks", "Sidearm ranks", "His skill and category ranks in that."),
    _like(
        "ob",
        "sidearm_ob",
        "Sidearm OB",
        "His whole OB with the sidearm, in place of ranks, stats and other OB.",
        usual=None,
    ),
    _count("prepare", "Rounds to prepare", "A caster's rounds of preparing each spell; 2 if not given.", 10, 3, 2),
    _count(
        "casts",
        "Spells in a fight",
        "The spells that he can cast in a fight. If not given, he never runs out.",
        1000,
        10,
        5,
    ),
    _like("at", description="His armor type."),
    _like("magic_armor", description="Whether his armor is magical."),
    _like("armor_quality", description="His armor's own DB bonus."),
    _like("armor_wear", description="How worn it is when the fight starts."),
    _like("db", label="Other DB", description="Any other DB.", travel=(0, 50, 1)),
    _like(
        "shield",
        description="His shield. A plain yes is a normal one.",
        synonyms=dict.fromkeys(("yes", "y", "true"), "normal") | dict.fromkeys(("no", "n", "false")),
    ),
    *(_like(f"{skill}_ranks", description=f"His ranks in {skill.title()}.") for skill in ("dodge", "parry", "shield")),
    _like("creature", description="Whether he is large or super-large."),
    _like("critical_code", description=COLUMNS["critical_code"].description),
    _like("ignores", description=COLUMNS["ignores"].description),
    Listed(
        "maneuvers",
        "Knows",
        "The maneuvers that he knows, which under Ars Certo are all that he can use.",
        usual="forehand",
        source=lambda s: s.maneuvers.list,
    ),
    _like(
        "maneuver",
        "attack",
        "Attacks with",
        "Tactic: the maneuver that gives his attack's speed and type.",
        usual="forehand",
    ),
    Number(
        "parry_share",
        "Parry share",
        "Tactic: the share of his OB that he moves to DB.",
        0,
        1,
        travel=(0, 1, 0.1),
        advice=" (40% is 0.4)",
    ),
    _like("parry", description="Tactic: a declared half or full parry, in place of a share."),
    _like("parry_speed", description="Tactic: its speed."),
    _count("parries", "Parries", "Tactic: how many such parries he declares in a round, under Ars Certo.", 20, 3, 1, 1),
    _count("blocks", "Blocks", "Tactic: how many shield blocks he declares in a round, under Ars Certo.", 20, 4, 1),
    yes_or_no(
        "pull", "Pulls punches", "Tactic: whether he pulls a punch that would kill, as far as Aernth's rules let him."
    ),
    yes_or_no(
        "hurry", "Hurries shots", "Tactic: whether he shoots with as little as 30% activity rather than lose a round."
    ),
    yes_or_no(
        "throws",
        "Throws",
        "Tactic: whether he throws his weapon or his sidearm, whichever reaches further, once before the sides meet. "
        "He then fights with the other, or with his fists.",
    ),
    Choice(
        "target",
        "Target",
        "Tactic: whom he attacks. The weakest and the strongest go by the hits that they have left.",
        ("nearest", "weakest", "strongest"),
        usual="nearest",
    ),
    Choice(
        "line",
        "Line",
        "Tactic: where he stands. The back line is out of melee while the front line holds.",
        ("front", "back"),
        {"rear": "back"},
        usual="front",
    ),
]
FIELDS = {column.name: column for column in _DECLARED}
# The fields of text, besides his name.
NOTES = ("about", "ours", "spells", "profession", "race")
STAT_BONUSES = ("st", "ag", "qu", "intuition", "sd")
_SIDEARMS = ["sidearm", "backup", "backup weapon", "secondary", "secondary weapon"]
# The field that each `heading_key` stands for, in a sheet or a file.
FIELD_NAMES = {name: name for name in ("name", *NOTES)} | headings(
    _DECLARED,
    {
        "level": ["lvl"],
        "hit_points": ["hits", "# hits"],
        "at": ["armor", "AT (DB)", "armor (DB)", "armor type (DB)"],
        "creature": ["size/crit", "size/critical", "crit"],
        "material": ["weapon material"],
        "sidearm": _SIDEARMS,
        "sidearm_ranks": [f"{sidearm} ranks" for sidearm in _SIDEARMS],
        "sidearm_ob": [
            heading
            for sidearm in _SIDEARMS
            for ob in ("OB", "total OB", "offensive bonus")
            for heading in (f"{sidearm} {ob}", f"{ob} {sidearm}", f"{ob} with {sidearm}")
        ],
        "parry_share": ["parry (%)"],
        **{stat: [f"{FIELDS[stat].label} bonus", f"{stat} bonus"] for stat in STAT_BONUSES},
        "intuition": ["in", "in bonus", "intuition bonus"],
    },
)
FIELD_NAMES |= {"fighter": "name", "character": "name", "spell": "spells"}


def in_a_form(column: Column) -> Column:
    """A field as a form labels it. Beside "Constitution", a plain "Strength" would be taken for the stat itself."""
    return replace(column, label=f"{column.label} bonus") if column.name in STAT_BONUSES else column


def cleaned_field(name: str, value: Any, rules: Rules) -> Any:
    if value is None:
        return None
    if name not in FIELDS:
        return str(value).strip() or None  # No sheet keeps the spaces around a text.
    if name == "maneuvers":
        words = re.split(r"[,;]", value) if isinstance(value, str) else list(value) if is_many(value) else [value]
        known = (_cleaned_value(name, word, rules) for word in words)
        return None if value == "" else tuple(dict.fromkeys(filter(None, known)))
    if is_many(value) or isinstance(value, Mapping):
        raise InputError(f"{name} is {quote(value)}; it must be {FIELDS[name].accepts}")
    if isinstance(FIELDS[name], WeaponName):
        rules = with_my_weapons(rules, [value])
    return _cleaned_value(name, value, rules)


def _cleaned_value(name: str, value: object, rules: Rules) -> Any:
    """A search makes hundreds of fighters who differ in a field or two, so plain values are checked only once."""
    check = _clean_once if isinstance(value, str | int | float) else clean_value
    return check(FIELDS[name], value, rules)
