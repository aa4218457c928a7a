"""A bestiary's shorthand for a creature's fields, such as 70D, 3(30) and L/LA."""

import re
from collections.abc import Mapping
from functools import lru_cache

from rmlab.engine.prepared import built_in_totals
from rmlab.engine.scenarios import one_scenario
from rmlab.errors import InputError, quote
from rmlab.fight.attack_line import attack_line
from rmlab.fight.fields import cleaned_field
from rmlab.names import key
from rmlab.ruleset.my_weapons import with_my_weapons
from rmlab.ruleset.value import Rules, given_rules

# The letter says how a level or hit points vary from one creature to the next. In our reading they do not.
LETTERED = re.compile(r"([0-9]+) ?[A-H]", re.IGNORECASE)
AT_AND_DB = re.compile(
    r"(?P<at>[0-9]{1,3}) ?\( ?(?P<db>[-+−–]?[0-9]{1,4}) ?(?P<shield>s?)[*†‡ ]*\)(?P<shield_after>s?)[*†‡]*",
    re.IGNORECASE,
)
_DB_WITH_SHIELD = re.compile(r"(?P<db>[-+−–]?[0-9]{1,4}) ?s", re.IGNORECASE)
# The size before the slash changes no roll. What follows it says how criticals act on the creature.
SIZE_AND_CRIT = re.compile(
    r"(?:[TSMLH] ?/ ?)?(?:[-–—]+|(?=[LSI@#])(?P<table>LA|SL)? ?(?P<code>II|I)?) ?(?P<marks>[@#]{0,2})[*†‡]*",
    re.IGNORECASE,
)
_TABLES = {"LA": "large", "SL": "super-large"}
_STARTS_AS_A_LINE = re.compile(r"\s*[-+−]?[0-9]{2,}\s?[A-Za-z]{2}")
# What a printed DB holds, besides the flat bonus.
_IN_A_PRINTED_DB = ("at", "qu", "shield", "armor_quality")


def spelt_out(
    given: Mapping[str, object], rules: Rules, others: Mapping[str, object] | None = None
) -> dict[str, object]:
    """The same fields with no shorthand. `others` are those that the fighter has already, which `given` may replace."""
    fields = dict(given)
    for name in ("level", "hit_points"):
        if found := _written_as(LETTERED, given.get(name)):
            fields[name] = int(found[1])
    if found := _written_as(SIZE_AND_CRIT, given.get("creature")):
        _put(fields, "creature", critical_fields(found), rules)
    for name in ("weapon", "attack"):
        if isinstance(text := given.get(name), str) and is_a_line(text, rules):
            _put(fields, name, {name: None, "attacks": text}, rules)
    for name in ("at", "db"):
        found = _written_as(AT_AND_DB, fields.get(name))
        if name == "db":
            found = found or _written_as(_DB_WITH_SHIELD, fields.get(name))
        if found:
            _put(fields, name, defense_fields(found, {**(others or {}), **fields}, rules), rules)
        elif isinstance(text := fields.get(name), str) and "(" in text:
            raise InputError(f"{name} {quote(text)} cannot be read; write AT and DB as 3(30), or 17(40s) with a shield")
    return fields


def critical_fields(found: re.Match[str]) -> dict[str, object]:
    """The fields that a match of `SIZE_AND_CRIT` stands for."""
    marks = found["marks"]
    return {
        "creature": _TABLES[found["table"].upper()] if found["table"] else None,
        "critical_code": found["code"].upper() if found["code"] else None,
        "ignores": "stun and bleeding" if "#" in marks else "stun" if "@" in marks else None,
    }


def defense_fields(found: re.Match[str], others: Mapping[str, object], rules: Rules) -> dict[str, object]:
    """The fields that a match of `AT_AND_DB` stands for. A printed DB is the whole DB in melee, so `db` is the rest."""
    parts = found.groupdict()
    fields: dict[str, object] = {"at": int(parts["at"])} if "at" in parts else {}
    if "s" in found[0].casefold() and not cleaned_field("shield", others.get("shield"), rules):
        if others.get("shield"):
            raise InputError(
                f"shield is {quote(others['shield'])}, but the s of {quote(found[0])} is a shield; leave one of them out"
            )
        fields["shield"] = "normal"
    whole = {**others, **fields}
    at, qu, shield, quality = (cleaned_field(name, whole.get(name), rules) for name in _IN_A_PRINTED_DB)
    return fields | {"db": int(re.sub("[−–]", "-", parts["db"])) - _db_from(at or 1, qu or 0, shield, quality or 0)}


def is_a_line(text: str, rules: Rules) -> bool:
    """Whether a text is meant as a creature's attacks, even with a slip in it, and not as the name of a weapon."""
    if not re.search("[0-9]", text) or key(text) in with_my_weapons(rules, [text]).arsenal.spellings:
        return False
    try:
        attack_line(text, "")
    except InputError:
        return bool(_STARTS_AS_A_LINE.match(text))
    return True


@lru_cache(maxsize=256)
def _db_from(at: int, qu: float, shield: str | None, armor_quality: float) -> int:
    """By base RMSS, for which the books are written. So a house rule about shields changes a creature's DB too."""
    book = given_rules(None)
    defender = {"weapon": "broadsword", "at": at, "qu": qu, "shield": shield, "armor_quality": armor_quality}
    return int(built_in_totals(one_scenario(defender, book), book)["total_db"][0])


def _written_as(pattern: re.Pattern[str], value: object) -> re.Match[str] | None:
    return pattern.fullmatch(" ".join(value.split())) if isinstance(value, str) else None


def _put(fields: dict[str, object], source: str, meant: Mapping[str, object], rules: Rules) -> None:
    """Put what a field's shorthand means in its place. Another field may say the same, but nothing else."""
    shorthand = fields.pop(source)
    for name, value in meant.items():
        given = cleaned_field(name, fields.get(name), rules)
        if given is None:
            fields[name] = value
        elif value is not None and given != value:
            raise InputError(
                f"{name} is given twice, as {quote(fields[name])} and in {quote(shorthand)}; leave one of them out"
            )
