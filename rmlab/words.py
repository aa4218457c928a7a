"""Write numbers, sums and reports as a player says them."""

from collections.abc import Iterable, Mapping
from html import escape

_MORE_DECIMALS = 4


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


def figure(value: float) -> str:
    """Write a number with a real minus, and no ".0".

    >>> figure(37.5), figure(-20.0)
    ('37.5', '−20')
    """
    return f"{value or 0:g}".replace("-", "−")


def percentage(share: float) -> str:
    """Write a share as a control shows it.

    >>> percentage(0.35), percentage(-0.125)
    ('35%', '−12.5%')
    """
    return f"{share * 100:.12g}%".replace("-", "−")


def from_and_to(before: float, after: float, *, is_chance: bool = False, decimals: int = 1) -> tuple[str, str]:
    """Write a figure before and after a change, with more decimals where they would look the same.

    >>> from_and_to(0.3, 0.2449, is_chance=True), from_and_to(13.91, 13.94), from_and_to(0.96, 0.9997, is_chance=True)
    (('30.0%', '24.5%'), ('13.91', '13.94'), ('96.00%', '99.97%'))
    """
    # Equal figures may differ in a float's last digits, which must not round them two ways.
    values = round(before, 9), round(after, 9)
    for digits in range(decimals, decimals + _MORE_DECIMALS + 1):
        style = f"z.{digits}{'%' if is_chance else 'f'}"
        # Nor may a figure look like nothing, or like a certainty.
        landmarks = {*values, 0, *([1] if is_chance else [])}
        if len({format(each, style) for each in landmarks}) == len(landmarks):
            break
    first, last = (format(each, style).replace("-", "−") for each in values)
    return first, last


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


class InSentences:
    """A result whose `repr` is lines of text, of which the last says in brackets where the numbers come from.

    A notebook shows the lines as paragraphs, with the last in small type.
    """

    def _repr_html_(self) -> str:
        *lines, source = map(escape, repr(self).splitlines())
        return "".join(f"<p>{line}</p>" for line in lines) + f"<p><small>{source[1:-1]}</small></p>"
