"""Write numbers and sums as a player says them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from rmlab.core.tables.cells import spell_out
from rmlab.errors import listing


def count(number: int, noun: str) -> str:
    """Write a number with its noun, in the singular or the plural.

    >>> count(1, "hit"), count(3, "round")
    ('1 hit', '3 rounds')
    """
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def signed(value: float) -> str:
    return f"{value:+g}".replace("-", "−")


def with_minus(value: int) -> str:
    return str(value).replace("-", "−")


def a_critical(critical: str) -> str:
    """
    >>> a_critical("ES"), a_critical("BK")
    ('an E Slash', 'a B Krush')
    """
    return f"{'an' if critical[0] in 'AE' else 'a'} {spell_out(critical)}"


def damage_words(hits: int, criticals: Iterable[str]) -> str:
    """
    >>> damage_words(74, ["ES", "ES"]), damage_words(1, ["BS", "AT"]), damage_words(0, [])
    ('74 hits and 2 E Slash criticals', '1 hit, a B Slash critical and an A Tiny critical', 'a miss')
    """
    words = [count(hits, "hit")] if hits else []
    for critical, times in Counter(criticals).items():
        words.append(f"{times} {spell_out(critical)} criticals" if times > 1 else f"{a_critical(critical)} critical")
    return listing(words, "and") or "a miss"


def figure(value: float) -> str:
    """Write a number with a real minus, and no ".0".

    >>> figure(37.5), figure(-20.0)
    ('37.5', '−20')
    """
    return f"{value or 0:g}".replace("-", "−")


def sum_words(terms: Iterable[tuple[float, str]]) -> str:
    """Write a sum of numbers, each with the words that say what it is. Terms of 0 are left out.

    >>> sum_words([(75, "OB"), (0, "for the weapon"), (-20, "for its speed")])
    '75 OB − 20 for its speed'
    """
    said = [(value, words) for value, words in terms if value]
    if not said:
        return "0"
    (first, first_words), *later = said
    added = "".join(f" {'+' if value > 0 else '−'} {abs(value):g} {words}" for value, words in later)
    return f"{figure(first)} {first_words}{added}"


def added_words(terms: Mapping[str, int]) -> str:
    """Write what is added to a roll.

    >>> added_words({"OB": -2, "DB": -29, "range": 0, "modifier": 5})
    ' − 2 OB − 29 DB + 5 modifier'
    """
    return "".join(f" {'+' if value > 0 else '−'} {abs(value)} {name}" for name, value in terms.items() if value)


def capitalized(text: str) -> str:
    """Put the first letter in upper case. Unlike `str.capitalize`, this leaves the rest as it is.

    >>> capitalized("the total OB")
    'The total OB'
    """
    return text[:1].upper() + text[1:]
