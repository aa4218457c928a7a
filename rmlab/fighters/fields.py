"""Declare each of a fighter's fields, once.

A declaration gives the field's check, its place in the form, its headings in sheets and files, its entry in the reference
and its scenario column in a fight. `declare` in `declaring.py` says what it can hold.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from rmlab import limits
from rmlab.core.engine.checks import clean_value
from rmlab.core.engine.grid import is_many
from rmlab.core.rule_set import Rules
from rmlab.core.rules.columns import Column, Listed, WeaponName, share
from rmlab.core.rules.headings import heading_key
from rmlab.core.settings import FrozenDict
from rmlab.errors import CodeName, InputError, quote
from rmlab.fighters.declaring import (
    HIGHEST_BONUS,
    AttackLineText,
    FormSection,
    a_weapon,
    check_each_column_has_one_source,
    count,
    declarations_of,
    declare,
    flag,
    headings_of,
    like,
    one_of,
)
from rmlab.fighters.traits import cleaned_traits, trait_column, trait_field, trait_headed, trait_of

BODY, WEAPON, DEFENSE, TACTIC = FormSection
# The fields of free text, besides his name. They have no check and no place in the form.
NOTES = ("about", "ours", "spells", "profession", "race")

# The scenario columns that no field gives as it stands. A fight works these out from his tactic and from how it has gone.
SET_BY_FIGHTS = (
    *("ob_is_whole", "hits_multiplier", "maneuver", "speed", "activity", "own_parry", "own_parry_points"),
    *("own_hits_lost", "own_penalty", "own_exhaustion"),
    *("parry_weapon", "parry_points", "parry_ob", "hit_points", "armor_wear", "target_state"),
    *("round", "distance", "position", "ball_centre", "modifier", "surprised"),
    *("target_hits_lost", "target_no_parry", "target_recovering", "target_shield"),
    *("attacker_in_party", "target_in_party", "two_weapons", "with_off_hand"),
)
# And these it leaves empty.
NOT_IN_FIGHTS = (
    "attack_type",
    "aware",
    "cover",
    "fumble",
    "parry_bonus",
)

_SIDEARMS = ("sidearm", "backup", "backup weapon", "secondary", "secondary weapon")
_SIDEARM_OBS = [
    heading
    for sidearm in _SIDEARMS
    for ob in ("OB", "total OB", "offensive bonus")
    for heading in (f"{sidearm} {ob}", f"{ob} {sidearm}", f"{ob} with {sidearm}")
]
_NO_TRAITS: FrozenDict[int] = FrozenDict()
_YES_OR_NO_SHIELD = dict.fromkeys(("yes", "y", "true"), "normal") | dict.fromkeys(("no", "n", "false"))


@dataclass(frozen=True, kw_only=True, repr=False)
class FighterFields:
    """The fields of a `Fighter`, in the order that forms and saved files have them."""

    name: str = "Fighter"
    about: str = ""
    ours: str = ""
    spells: str = ""
    profession: str = ""
    race: str = ""

    level: int = declare(
        1,
        BODY,
        count(
            "Level",
            "His level. It changes a roll only under a house rule that reads it.",
            most=1000,
            slider_to=20,
            usual=1,
        ),
        attacker="attacker_level",
        target="target_level",
        headed=["lvl"],
    )
    hit_points: int | None = declare(
        None, BODY, like("hit_points", "The hits at which he falls unconscious. Required."), headed=["hits", "# hits"]
    )
    hits_taken: int = declare(
        0, BODY, count("Hits taken", "The hits that he starts the fight with.", most=100_000, slider_to=100)
    )
    constitution: int = declare(
        50,
        BODY,
        count(
            "Constitution",
            "The stat itself: he is dying at this many hits past his hit points.",
            most=1000,
            slider_to=100,
            usual=50,
        ),
    )
    co: float = declare(
        0,
        BODY,
        like("qu", "His Constitution bonus, which sets how much stun knocks him out.", label="Constitution bonus"),
        attacker="attacker_co",
        target="target_co",
    )
    st: float = declare(
        0,
        BODY,
        like("attacker_st", "His Strength bonus."),
        attacker="attacker_st",
        target="target_st",
        is_a_stat=True,
        idle_beside_a_line=True,
    )
    ag: float = declare(0, BODY, like("ag", "His Agility bonus."), attacker="attacker_ag", target="ag", is_a_stat=True)
    qu: float = declare(
        0, BODY, like("qu", "His Quickness bonus."), attacker="attacker_qu", target="qu", is_a_stat=True
    )
    intuition: float = declare(
        0,
        BODY,
        like("intuition", "His Intuition bonus."),
        target="intuition",
        headed=["in", "in bonus"],
        is_a_stat=True,
    )
    sd: float = declare(
        0,
        BODY,
        like("attacker_sd", "His Self Discipline bonus, which counts in a bolt's OB."),
        attacker="attacker_sd",
        target="target_sd",
        is_a_stat=True,
        idle_beside_a_line=True,
    )

    weapon: str = declare(
        "",
        WEAPON,
        like("weapon", "His weapon or attack. Required, unless he has `attacks`, in which it is what We means."),
        attacker="weapon",
    )
    attacks: str = declare(
        "",
        WEAPON,
        AttackLineText("attacks", "Attacks", "A creature's attacks as a bestiary prints them, each with its whole OB."),
    )
    ranks: int | None = declare(
        None,
        WEAPON,
        like("ranks", "His ranks in it. If not given, there is no rank bonus and no penalty."),
        attacker="ranks",
        idle_beside_a_line=True,
    )
    category_ranks: int | None = declare(
        None, WEAPON, like("category_ranks"), attacker="category_ranks", idle_beside_a_line=True
    )
    ob: float = declare(
        0,
        WEAPON,
        like("ob", "What his profession, items and anything else add to OB.", label="Other OB", travel=(0, 80, 1)),
        attacker="ob",
    )
    parry_material: int = declare(
        0,
        WEAPON,
        count(
            "OB from material",
            "The part of his other OB that is his weapon's material, which an option of Ars Certo keeps out of parries.",
            most=HIGHEST_BONUS,
            slider_to=30,
        ),
        target="parry_material",
        only_with=["melee", "missile"],
    )
    material: str = declare(
        "normal",
        WEAPON,
        like("material", "His weapon's material, which picks the column of a large creature's criticals."),
        attacker="material",
        headed=["weapon material"],
    )
    off_hand: str | None = declare(
        None,
        WEAPON,
        a_weapon("Off hand", "A second one-handed melee weapon. Both then attack with the Two-Weapon skill."),
        only_with=["melee"],
        idle_beside_a_line=True,
    )
    two_weapon_ranks: int | None = declare(
        None,
        WEAPON,
        like("two_weapon_ranks", "His ranks in that skill, which cannot exceed his `ranks`."),
        attacker="two_weapon_ranks",
        needs=["off_hand"],
        idle_beside_a_line=True,
    )
    size: str | None = declare(
        None,
        WEAPON,
        like("size", "The size of an animal's attack.", usual=None),
        attacker="size",
        only_with=["animal"],
        idle_beside_a_line=True,
    )
    degree: int | None = declare(
        None,
        WEAPON,
        like("degree", "The degree that a martial artist fights in."),
        attacker="degree",
        only_with=["martial arts"],
    )
    best_degree: int | None = declare(
        None,
        WEAPON,
        like("best_degree", "The highest degree that he knows."),
        attacker="best_degree",
        only_with=["martial arts"],
    )
    lore: float | None = declare(
        None,
        WEAPON,
        like("lore", "His General Lore bonus, which under Aernth caps a martial artist's rank bonus."),
        attacker="lore",
        only_with=["martial arts"],
        idle_beside_a_line=True,
    )
    monk: bool = declare(
        False, WEAPON, flag("Monk", "Whether he is a Monk or a Warrior Monk."), only_with=["martial arts"]
    )
    sidearm: str | None = declare(
        None,
        WEAPON,
        a_weapon("Sidearm", "What an archer fights with once he is engaged, and a caster once he has run out."),
        headed=_SIDEARMS,
    )
    sidearm_ranks: int = declare(
        0,
        WEAPON,
        like("ranks", "His skill and category ranks in that.", label="Sidearm ranks"),
        headed=[f"{sidearm} ranks" for sidearm in _SIDEARMS],
        needs=["sidearm"],
    )
    sidearm_ob: float | None = declare(
        None,
        WEAPON,
        like(
            "ob",
            "His whole OB with the sidearm, in place of ranks, stats and other OB.",
            label="Sidearm OB",
            usual=None,
        ),
        headed=_SIDEARM_OBS,
        needs=["sidearm"],
    )
    prepare: int | None = declare(
        None,
        WEAPON,
        count(
            "Rounds to prepare",
            "A caster's rounds of preparing each spell; 2 if not given.",
            most=10,
            slider_to=3,
            usual=2,
        ),
        only_with=["bolt", "ball"],
    )
    casts: int | None = declare(
        None,
        WEAPON,
        count(
            "Spells in a fight",
            "The spells that he can cast in a fight. If not given, he never runs out.",
            most=1000,
            slider_to=10,
            usual=5,
        ),
        only_with=["bolt", "ball"],
    )

    at: int = declare(
        1,
        DEFENSE,
        like("at", "His armor type."),
        attacker="attacker_at",
        target="at",
        headed=["armor", "AT (DB)", "armor (DB)", "armor type (DB)"],
    )
    magic_armor: bool = declare(
        False, DEFENSE, like("magic_armor", "Whether his armor is magical."), target="magic_armor"
    )
    armor_quality: float = declare(
        0, DEFENSE, like("armor_quality", "His armor's own DB bonus."), target="armor_quality"
    )
    armor_wear: float = declare(0, DEFENSE, like("armor_wear", "How worn it is when the fight starts."))
    db: float = declare(0, DEFENSE, like("db", "Any other DB.", label="Other DB", travel=(0, 50, 1)), target="db")
    shield: str | None = declare(
        None,
        DEFENSE,
        like("shield", "His shield. A plain yes is a normal one.", synonyms=_YES_OR_NO_SHIELD),
        attacker="attacker_shield",
        target="shield",
    )
    dodge_ranks: int = declare(0, DEFENSE, like("dodge_ranks", "His ranks in Dodge."), target="dodge_ranks")
    parry_ranks: int = declare(0, DEFENSE, like("parry_ranks", "His ranks in Parry."), target="parry_ranks")
    shield_ranks: int = declare(0, DEFENSE, like("shield_ranks", "His ranks in Shield."), target="shield_ranks")
    creature: str | None = declare(
        None,
        DEFENSE,
        like("creature", "Whether he is large or super-large."),
        target="creature",
        headed=["size/crit", "size/critical", "crit"],
    )
    critical_code: str | None = declare(None, DEFENSE, like("critical_code"), target="critical_code")
    ignores: str | None = declare(None, DEFENSE, like("ignores"), target="ignores")

    maneuvers: tuple[str, ...] = declare(
        ("forehand", "parry"),
        TACTIC,
        Listed(
            "maneuvers",
            "Knows",
            "The maneuvers that he knows, which under Ars Certo are all that he can use.",
            usual="forehand",
            source=lambda settings: settings.maneuvers.list,
        ),
    )
    attack: str = declare(
        "forehand",
        TACTIC,
        like(
            "maneuver",
            "Tactic: the maneuver that gives his attack's speed and type.",
            label="Attacks with",
            usual="forehand",
        ),
    )
    parry_share: float = declare(
        0,
        TACTIC,
        share("parry_share", "Parry share", "Tactic: the share of his OB that he moves to DB.", step=0.1),
        headed=["parry (%)"],
    )
    parry: str | None = declare(
        None, TACTIC, like("parry", "Tactic: a declared half or full parry, in place of a share."), target="parry"
    )
    parry_speed: str = declare(
        "normal",
        TACTIC,
        like(
            "parry_speed",
            "Tactic: the speed of his parry under Ars Certo, whether it is a share, declared, or forced on him by a wound.",
        ),
        target="parry_speed",
    )
    parries: int = declare(
        1,
        TACTIC,
        count(
            "Parries",
            "Tactic: how many parries he makes in a round under Ars Certo, whether each is a share or declared.",
            least=1,
            most=20,
            slider_to=3,
            usual=1,
        ),
        needs=["parry", "parry_share"],
    )
    blocks: int = declare(
        1,
        TACTIC,
        count(
            "Blocks",
            "Tactic: how many shield blocks he declares in a round, under Ars Certo.",
            most=20,
            slider_to=4,
            usual=1,
        ),
    )
    pull: bool = declare(
        False,
        TACTIC,
        flag("Pulls punches", "Tactic: whether he pulls a punch that would kill, as far as Aernth's rules let him."),
        only_with=["martial arts"],
    )
    hurry: bool = declare(
        False,
        TACTIC,
        flag("Hurries shots", "Tactic: whether he shoots with as little as 30% activity rather than lose a round."),
        only_with=["missile"],
    )
    throws: bool = declare(
        False,
        TACTIC,
        flag(
            "Throws",
            "Tactic: whether he throws his weapon or his sidearm, whichever reaches further, once before the sides meet. "
            "He then fights with the other, or with his fists.",
        ),
        only_with=["melee", "missile"],
    )
    target: str = declare(
        "nearest",
        TACTIC,
        one_of(
            "Target",
            "Tactic: whom he attacks. The weakest and the strongest go by the hits that they have left.",
            "nearest",
            "weakest",
            "strongest",
        ),
    )
    circles: bool = declare(
        False,
        TACTIC,
        flag("Circles", "Tactic: whether he works round to a foe's flank or rear, while a friend holds the front."),
    )
    line: str | None = declare(
        None,
        TACTIC,
        one_of(
            "Line",
            "Tactic: where he stands. The back line is out of melee while the front line holds. If it is not given, "
            "an archer or a caster stands in the back, so long as someone else is in front.",
            "front",
            "back",
            synonyms={"rear": "back"},
        ),
    )

    # House rules declare these. `traits.py` makes a field of each.
    traits: Mapping[str, int] = _NO_TRAITS


# The fields that say what part he takes in one fight, and not who he is. Each has a control in his row of a side.
PLACE_FIELDS = ("line", "target", "circles")

# All the rest follows from the declarations.
DECLARATIONS = declarations_of(FighterFields, undeclared=("name", *NOTES, "traits"))
check_each_column_has_one_source(DECLARATIONS, SET_BY_FIGHTS=SET_BY_FIGHTS, NOT_IN_FIGHTS=NOT_IN_FIGHTS)

# Each field's label, description and check.
FIELDS = {name: declared.takes for name, declared in DECLARATIONS.items()}
# The fields under each heading of the form.
FORM_SECTIONS = {
    section.value: tuple(name for name, declared in DECLARATIONS.items() if declared.section is section)
    for section in FormSection
}
WEAPON_FIELDS = tuple(name for name, column in FIELDS.items() if isinstance(column, WeaponName))
STAT_BONUSES = tuple(name for name, declared in DECLARATIONS.items() if declared.is_a_stat)
# The field that each `heading_key` stands for, in a sheet or a file.
FIELD_NAMES = {name: name for name in ("name", *NOTES)} | headings_of(DECLARATIONS)
FIELD_NAMES |= {"fighter": "name", "character": "name", "fullname": "name", "spell": "spells"}
# The field that gives each scenario column when he attacks, and when he is attacked.
AS_ATTACKER = {declared.attacker: name for name, declared in DECLARATIONS.items() if declared.attacker}
AS_TARGET = {declared.target: name for name, declared in DECLARATIONS.items() if declared.target}

# A search makes hundreds of fighters who differ in a field or two, so plain values are checked only once.
_clean_once = lru_cache(maxsize=2 * limits.FIGHTERS, typed=True)(clean_value)


def field_named(word: str) -> str | None:
    """Find the field that a heading or a keyword stands for. That may be all his `traits`, or one, such as `traits.fate`."""
    if (trait := trait_headed(word)) is not None:
        return trait_field(trait)
    return "traits" if heading_key(word) == "traits" else FIELD_NAMES.get(heading_key(word))


def declared_field(name: str) -> Column | None:
    """Find the label, description and check of a field, or of one trait. Free text has none."""
    return trait_column(trait) if (trait := trait_of(name)) else FIELDS.get(name)


def in_a_form(column: Column) -> Column:
    """Label a field as a form does. Beside "Constitution", a plain "Strength" would be taken for the stat itself."""
    return replace(column, label=f"{column.label} bonus") if column.name in STAT_BONUSES else column


def cleaned_field(name: str, value: Any, rules: Rules) -> Any:
    """Check a value of a field, and return it in the one form that a fighter keeps. An empty one gives None."""
    if value is None:
        return None
    if name == "traits":
        return cleaned_traits(value, rules)
    if trait := trait_of(name):
        return cleaned_traits({trait: value}, rules).get(trait)
    if name not in FIELDS:
        return str(value).strip() or None  # No sheet keeps the spaces around a text.
    if name == "maneuvers":
        words = re.split(r"[,;]", value) if isinstance(value, str) else list(value) if is_many(value) else [value]
        known = (_cleaned_value(name, word, rules) for word in words)
        return None if value == "" else tuple(dict.fromkeys(filter(None, known)))
    if is_many(value) or isinstance(value, Mapping):
        raise InputError(CodeName(name), f" is {quote(value)}; it must be {FIELDS[name].accepts}", value=value)
    return _cleaned_value(name, value, rules)


def _cleaned_value(name: str, value: object, rules: Rules) -> Any:
    check = _clean_once if isinstance(value, str | int | float) else clean_value
    return check(FIELDS[name], value, rules)
