"""The label of a row: a total, a range of totals, or unmodified dice."""

import re
from functools import lru_cache

from rmlab.core.tables.model import Span

_LABEL = re.compile(r"(UM)?(\d{1,3}|XX)(?:[.,]0+)?(?:(?:[-–—−]|TO)(\d{1,3}))?\+?(UM)?", re.ASCII)
_OPEN_FUMBLE_RANGE = re.compile(r"(?<!\d)(0?1)[-–—−]XX")
_DATE = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*|\d\d?[-/. ]+[^\W\d]{3,9}\.?([- ]\d+)?|[^\W\d]{3,9}[-/. ]+\d{1,4}|\d\d?/\d\d?|\d{5}"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def squeeze(text: str) -> str:
    return "".join(text.upper().split())


@lru_cache(maxsize=2048)
def parse_label(text: str) -> tuple[Span, bool] | None:
    """The totals of a row, and whether they are unmodified dice.

    >>> parse_label("149 – 147"), parse_label("XX-33"), parse_label("UM 100"), parse_label("121-125A")
    (((147, 149), False), ((1, 33), False), ((100, 100), True), None)
    """
    # The book's fumble row, UM 01-XX, ends where the weapon's fumble range does.
    found = _LABEL.fullmatch(_OPEN_FUMBLE_RANGE.sub(r"\1", squeeze(text).lstrip("'")))
    if not found or (found[2] == "XX" and not found[3]):
        return None
    low, high = sorted(1 if end == "XX" else int(end) for end in (found[2], found[3] or found[2]))
    return ((max(low, 1), high), bool(found[1] or found[4])) if high else None


def label_of(span: Span, unmodified: bool = False) -> str:
    return "UM " * unmodified + (str(span[0]) if span[0] == span[1] else f"{span[0]}-{span[1]}")


def is_date(text: str) -> bool:
    """Whether this is what a spreadsheet makes of a range such as 1-2."""
    return bool(_DATE.fullmatch(text.strip()))


def numbers_in(text: str) -> list[int]:
    """The numbers that a damaged label may have been made of. A month counts as its number, and a year as its end."""
    words = re.findall(r"[0-9]{1,9}|[a-z]{3,}", text.lower())
    numbers = [
        int(word) if word.isdigit() else _MONTHS.index(word[:3]) + 1 if word[:3] in _MONTHS else 0 for word in words
    ]
    return [number % 100 if number > 1900 else number for number in numbers if number]
