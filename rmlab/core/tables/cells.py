"""Parse one cell of an attack table, and spell out the letters of its critical."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rmlab import limits
from rmlab.errors import listing
from rmlab.words import count

SEVERITIES = "ABCDEFGHIJ"
TYPES = {
    "S": "slash",
    "P": "puncture",
    "K": "krush",
    "U": "unbalance",
    "G": "grapple",
    "T": "tiny",
    "B": "brawling",
    "M": "strikes",
    "W": "sweeps",
    "H": "heat",
    "C": "cold",
    "I": "impact",
    "E": "electricity",
}
LETTERS = {name: letter for letter, name in TYPES.items()}
TINY = LETTERS["tiny"]
# Every critical from A to E, type by type. Arrays hold a critical as its place in this list.
CRITICALS = [letter + kind for kind in TYPES for letter in "ABCDE"]
# Every way in which a cell can give its critical, starting with none.
CELL_CRITICALS = ["", *(letter + kind for letter in SEVERITIES for kind in ("", *TYPES))]

# G, I, B, C, E and H are both severities and types, so position decides.
_CELL = re.compile(rf"(\d{{1,9}})(?:[.,]0+)?([{SEVERITIES}][{''.join(TYPES)}]?)?", re.ASCII)
_MISSES = {"-", "--", "–", "—", "−", "F", "F*"}


class Cell(NamedTuple):
    """Concussion hits, and a critical: none (`""`), a severity (`"C"`), or a severity and a type (`"CS"`)."""

    hits: int = 0
    critical: str = ""

    def __str__(self) -> str:
        return f"{self.hits}{self.critical}"


@lru_cache(maxsize=8192)
def parse_cell(text: str) -> Cell | None:
    """Parse a cell as typed, or give None if it is malformed. A bare F, a fumble or a spell's failure, does no damage.

    >>> parse_cell("14 cs"), parse_cell("45FP"), parse_cell("F"), parse_cell("27K")
    (Cell(hits=14, critical='CS'), Cell(hits=45, critical='FP'), Cell(hits=0, critical=''), None)
    """
    text = re.sub(r"(?<=\d)\s+(?=\D)|(?<=\D)\s+", "", text[:100].strip().lstrip("'").upper())
    if text in _MISSES:
        return Cell()
    found = _CELL.fullmatch(text)
    if not found or int(found[1]) > limits.CELL_HITS:
        return None
    return Cell(int(found[1]), found[2] or "")


def severity(critical: str) -> int:
    """Number a critical's severity: A is 1, and no critical is 0."""
    return SEVERITIES.index(critical[0]) + 1 if critical else 0


def is_tiny(critical: str) -> bool:
    return critical[1:] == TINY


def spell_out(critical: str) -> str:
    """Write a critical as a player says it.

    >>> spell_out("ES")
    'E Slash'
    """
    return f"{critical[0]} {TYPES[critical[1]].title()}"


def a_critical(critical: str) -> str:
    """Spell out a critical with its article.

    >>> a_critical("ES"), a_critical("BK")
    ('an E Slash', 'a B Krush')
    """
    return f"{'an' if critical[0] in 'AE' else 'a'} {spell_out(critical)}"


def damage_words(hits: int, criticals: Iterable[str]) -> str:
    """Say what an attack did, in hits and criticals.

    >>> damage_words(74, ["ES", "ES"]), damage_words(1, ["BS", "AT"]), damage_words(0, [])
    ('74 hits and 2 E Slash criticals', '1 hit, a B Slash critical and an A Tiny critical', 'a miss')
    """
    words = [count(hits, "hit")] if hits else []
    for critical, times in Counter(criticals).items():
        words.append(f"{times} {spell_out(critical)} criticals" if times > 1 else f"{a_critical(critical)} critical")
    return listing(words, "and") or "a miss"
