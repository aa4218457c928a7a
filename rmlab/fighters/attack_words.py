"""Find what the letters of a creature's attack stand for: the "LBi" of 65LBi100."""

import re
from dataclasses import dataclass

from rmlab.core.house.formulas.tokens import Mistake
from rmlab.core.rule_set import given_rules
from rmlab.errors import listing, nearest, quote
from rmlab.names import key

# In our reading a tiny attack is a small one, which is the least that the tables have.
_SIZES = {"t": "small", "s": "small", "m": "medium", "l": "large", "h": "huge"}
_SIZE_WORDS = {"tiny": "small"} | {size: size for size in _SIZES.values()}
_TYPES = {
    "Ba": "knockdown",
    "Bi": "bite",
    "Cl": "claw/talon",
    "Cr": "fall/crush",
    "Gr": "grapple",
    "Ho": "horn/tusk",
    "Pi": "beak/pincher",
    "St": "stinger",
    "Ti": "tiny",
    "Ts": "trample/stomp",
}
_TYPE_WORDS = {"bash": "knockdown", "ram": "knockdown", "pincer": "beak/pincher", "sting": "stinger"}
_TABLES = {key(letters): table for letters, table in _TYPES.items()} | _TYPE_WORDS
# MSt is a medium stinger, so strikes need the A.
_MARTIAL_ARTS = {
    "mast": "martial arts strikes",
    "mastr": "martial arts strikes",
    "masw": "martial arts sweeps",
    "msw": "martial arts sweeps",
}
# Bestiaries shorten a weapon's name to small letters.
_WEAPONS = {
    "bo": "bola",
    "bs": "broadsword",
    "cp": "composite bow",
    "da": "dagger",
    "fa": "falchion",
    "ha": "hand axe",
    "hcb": "heavy crossbow",
    "ja": "javelin",
    "lcb": "light crossbow",
    "ma": "mace",
    "pa": "pole arm",
    "qs": "quarterstaff",
    "th": "two-handed sword",
    "wh": "war hammer",
    "wm": "war mattock",
    "wp": "whip",
}
# These are also what is left of an animal's attack when a letter is lost, as "lb" is of "lbi".
_DOUBTFUL_WEAPONS = {
    "ba": "battle axe",
    "cl": "club",
    "hb": "pole arm",
    "lb": "long bow",
    "ml": "lance",
    "sb": "short bow",
    "sc": "scimitar",
    "sl": "sling",
    "sp": "spear",
    "ss": "short sword",
    "ts": "shuriken",
}
# The books give a humanoid no weapon. These are our reading, for one who has been given none.
_USUAL_WEAPONS = {"we": "broadsword", "weapon": "broadsword", "melee": "broadsword", "missile": "short bow"}
_ELEMENT = "(?:[acfgilsw]|acid|cold|fire|gas|ice|lightning|shock|water)"
_NOT_PLAYED = re.compile(rf"spells?|special|poison|venom|disease|ro|rocks?|{_ELEMENT}?(?:br|breath|cone|bolt|ball)")


@dataclass(frozen=True)
class Meaning:
    """The table that an attack uses, and its size if it is an animal's."""

    weapon: str
    size: str | None = None
    is_assumed: bool = False


def meaning_of(word: str, place: int, own_weapon: str) -> Meaning | None:
    """Find what the letters at a place in a line stand for. Return None for something that a fight does not play.

    >>> meaning_of("LBi", 2, "")
    Meaning(weapon='bite', size='large', is_assumed=False)
    """
    letters = key(word)
    if _NOT_PLAYED.fullmatch(letters):
        return None
    if letters in _USUAL_WEAPONS:
        if not own_weapon:
            return Meaning(_USUAL_WEAPONS[letters], is_assumed=True)
        return Meaning(own_weapon) if _suits(letters, own_weapon) else None
    if word in _DOUBTFUL_WEAPONS:
        raise Mistake(
            f"{quote(word)} may be a weapon or a part of an animal's attack; "
            f"write {quote(_DOUBTFUL_WEAPONS[word])} in full, or a size and a type such as LBi",
            place,
        )
    if weapon := _WEAPONS.get(word) or _MARTIAL_ARTS.get(letters):
        return Meaning(weapon)
    if table := _animal_table(letters):
        # An attack with no size is our reading: a medium one, unless it is on the table for tiny animals.
        return Meaning(table, "small" if table == "tiny" else "medium")
    for start, size in (_SIZE_WORDS | _SIZES).items():
        if letters.startswith(start) and (table := _animal_table(letters.removeprefix(start))):
            return Meaning(table, size)
    if weapon := given_rules(None).arsenal.spellings.get(letters):
        return Meaning(weapon)
    raise Mistake(f"{quote(word)} is not an attack; {_advice(word)}", place)


def _animal_table(letters: str) -> str | None:
    name = _TABLES.get(letters) or given_rules(None).arsenal.spellings.get(letters)
    return name if name and _kind(name) == "animal" else None


def _kind(weapon: str) -> str | None:
    """Look up a weapon's kind, which is None for one that is not built in."""
    weapons = given_rules(None).settings.weapons
    return weapons[weapon].kind if weapon in weapons else None


def _suits(letters: str, own_weapon: str) -> bool:
    """Say whether his weapon makes this attack. He has only one, so it makes only one of those in 75Melee/50Missile."""
    if letters in ("melee", "missile"):
        return (_kind(own_weapon) == "missile") == (letters == "missile")
    return True


def _advice(word: str) -> str:
    names = [*given_rules(None).settings.weapons, "Spells", "Special", "Poison", "Melee", "Missile", "Both"]
    if len(word) > 3 and (guesses := nearest(word, names)):
        return f"did you mean {listing(map(quote, guesses))}?"
    return f"write a size (T, S, M, L or H) and a type ({listing(_TYPES)}), or We for a weapon"
