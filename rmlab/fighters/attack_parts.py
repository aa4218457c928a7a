"""Cut a creature's attacks into their parts, as they are written. attack_line.py says what they come to."""

import re
from dataclasses import dataclass, field
from typing import Literal

from rmlab.core.house.formulas.tokens import Mistake
from rmlab.errors import quote

MOST_PARTS = 12
HIGHEST_OB = 500

Mark = Literal["same round", "next round"]

_SAME_ROUND, _NEXT_ROUND = "«|<<|≪", "[√✓✔]\ufe0f?|>>|»"
_ANY_MARK = f"(?:{_SAME_ROUND}|{_NEXT_ROUND})"
_SEPARATORS = re.compile(r"[\s/,;]*")
_MARK_BEFORE = re.compile(rf"({_ANY_MARK})\s*")
# In 40MHo«60LBa and in 40MHo « 60LBa the mark leads to the second attack, so it is not the first one's.
_MARK_AFTER = re.compile(rf"({_ANY_MARK})(?![-+−\w])|\s+({_ANY_MARK})(?!\s*[-+−\w])")
_TIMES_BEFORE = re.compile(r"\(?([0-9]+)\s*[x×]\)?\s*(?=[-+−0-9])", re.IGNORECASE)
_TIMES_AFTER = re.compile(
    r"\s*\(\s*([0-9]+)\s*[x×]\s*\)|\s*\(\s*[x×]\s*([0-9]+)\s*\)|\s*([0-9]+)[x×](?!\w)|\s*[x×]\s*([0-9]+)", re.IGNORECASE
)
_OB = re.compile(r"([-+−–]?[0-9]+)\s*")
# The x of 60MClx2 is no part of the word.
_WORD = re.compile(r"(?:(?!x\s*[0-9])[a-z])+(?:[ -](?:(?!x\s*[0-9])[a-z])+)*", re.IGNORECASE | re.ASCII)
# After a space, a number that has letters after it is the next attack's OB.
_PERCENT = re.compile(r"\s*\(([0-9]+)\s*%\)|\s*([0-9]+)\s*%|([0-9]+)|\s+([0-9]+)(?![0-9]|\s*[A-Za-z])")
# More hits, as in (2D), or a further critical, as in [Heat].
_EXTRA = re.compile(r"\s*(\([0-9]D\)|\[[a-z ,&]+\])", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\s*[*†‡§]+")


@dataclass
class Part:
    """What stands between two slashes. The places count characters from the start of the line."""

    place: int
    text: str = ""
    ob: int | None = None
    word: str = ""
    word_place: int = 0
    percent: int | None = None
    times: int | None = None
    times_place: int = 0
    mark: Mark | None = None
    extras: list[str] = field(default_factory=list)


class _Reader:
    """A place in a line, which moves on as patterns are read. `taken_from` is where the last one's group began."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.place = 0
        self.taken_from = 0

    def take(self, pattern: re.Pattern[str]) -> str | None:
        """Step over a pattern if it comes next, and give what its group holds."""
        if not (found := pattern.match(self.text, self.place)):
            return None
        group = found.lastindex or 0
        self.place, self.taken_from = found.end(), found.start(group)
        return found[group]


def parts_of(text: str) -> list[Part]:
    """Cut a line into its attacks. A `Mistake` says where it cannot be read."""
    reader = _Reader(text)
    parts: list[Part] = []
    reader.take(_SEPARATORS)
    while reader.place < len(text):
        if len(parts) == MOST_PARTS:
            raise Mistake(f"a line can have at most {MOST_PARTS} attacks", reader.place)
        parts.append(_part(reader))
        is_apart = reader.take(_SEPARATORS) or _MARK_BEFORE.match(text, reader.place)
        if reader.place < len(text) and not is_apart:
            raise Mistake(f"{quote(text[reader.place :])} cannot be read; put a / between two attacks", reader.place)
    return parts


def _part(reader: _Reader) -> Part:
    """Read one attack: any mark and repeats, its OB, its letters, and what follows them."""
    part = Part(reader.place)
    if mark := reader.take(_MARK_BEFORE):
        part.mark = _mark(mark)
    if times := reader.take(_TIMES_BEFORE):
        part.times, part.times_place = int(times), reader.taken_from
    if ob := reader.take(_OB):
        part.ob = int(re.sub("[−–]", "-", ob))
        if abs(part.ob) > HIGHEST_OB:
            raise Mistake(f"the OB {ob} is not allowed; it can be at most {HIGHEST_OB}", reader.taken_from)
    part.word_place = reader.place
    part.word = reader.take(_WORD) or ""
    if not part.word:
        raise Mistake("an attack is its OB, its size and its type, such as 65LBi", reader.place)
    while _take_ending(reader, part):
        pass
    part.text = " ".join(reader.text[part.place : reader.place].split())
    return part


def _take_ending(reader: _Reader, part: Part) -> bool:
    """Read one of the things that may follow the type, in any order, and say whether there was one."""
    if times := reader.take(_TIMES_AFTER):
        _check_once(part.times, "number of times", reader)
        part.times, part.times_place = int(times), reader.taken_from
    elif percent := reader.take(_PERCENT):
        _check_once(part.percent, "percentage", reader)
        part.percent = int(percent)
        if part.percent > 100:
            raise Mistake(f"{percent} is the percentage of rounds, so it can be at most 100", reader.taken_from)
    elif mark := reader.take(_MARK_AFTER):
        _check_once(part.mark, "mark", reader)
        part.mark = _mark(mark)
    elif extra := reader.take(_EXTRA):
        part.extras.append(extra)
    else:
        return bool(reader.take(_FOOTNOTE))
    return True


def _check_once(already: int | str | None, what: str, reader: _Reader) -> None:
    if already is not None:
        raise Mistake(f"an attack can have only one {what}; put a / between two attacks", reader.taken_from)


def _mark(typed: str) -> Mark:
    return "same round" if re.fullmatch(_SAME_ROUND, typed) else "next round"
