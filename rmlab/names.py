"""Match names whatever their case, spaces, hyphens or underscores."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_IGNORED = re.compile(r"[\s_/\-\u2010-\u2015]+")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Reduce a name to the form in which all its spellings are equal.

    >>> key("Two-Handed  Sword") == key("two_handed_sword")
    True

    macOS stores an accent in a file's name apart from its letter.

    >>> key("e\\u0301pe\\u0301e") == key("épée")
    True
    """
    return _IGNORED.sub("", unicodedata.normalize("NFC", name)).casefold()


def match(word: str, known: Iterable[str]) -> str | None:
    """Find the known name that a word spells, if there is one."""
    wanted = key(word)
    return next((name for name in known if key(name) == wanted), None)


def is_remark(heading: str) -> bool:
    """Tell whether a column of a user's sheet is for people to read, and means nothing to us."""
    return key(heading).removesuffix("s") in ("note", "remark", "comment", "description", "text", "player")
