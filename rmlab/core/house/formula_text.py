"""Find and change the words and figures in a formula as it was typed, which may still have mistakes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from rmlab.core.house.formulas.tokens import Mistake, Token, tokenize
from rmlab.core.settings import Travel

BLANK = "…"
_LONGEST_LABEL = 28


def words_in(text: str) -> Iterator[str]:
    return (token.text for token in tokens_of(text) if token.kind == "word")


def with_words(text: str, new_words: Mapping[str, str]) -> str:
    """Put other words in place of some of a formula's.

    >>> with_words("Fate + fated", {"fate": "luck"})
    'luck + fated'
    """
    for token in reversed(tokens_of(text)):
        if token.text in new_words:
            text = text[: token.start] + new_words[token.text] + text[token.end :]
    return text


def set_against(text: str, word: str) -> Iterator[str]:
    """List what a formula compares a word with, or has beside it in a `min` or a `max`.

    >>> list(set_against("hits_lost >= limit and min(limit, stun) > at * limit", "limit"))
    ['hits_lost', 'stun']
    """
    texts = [token.text for token in tokens_of(text)]
    for first, sign, second in zip(texts, texts[1:], texts[2:], strict=False):
        if sign in ("<", "<=", ">", ">=", ",") and word in (first, second):
            yield second if first == word else first


def choices_in(text: str) -> Iterator[str]:
    return (token.text[1:-1] for token in tokens_of(text) if token.kind == "quoted")


def figures_in(text: str) -> list[float]:
    """List the numbers that are typed into a formula as figures.

    >>> figures_in("max(d100, d100) - 2.5 * at // 4")
    [2.5, 4]
    """
    figures = (float(token.text) for token in tokens_of(text) if token.kind == "number")
    return [int(figure) if figure.is_integer() else figure for figure in figures]


def as_typed(number: float) -> str:
    """Write a number as a person would type it, with no exponent and no zeros at the end.

    >>> as_typed(20), as_typed(100 * 0.35), as_typed(1e-5)
    ('20', '35', '0.00001')
    """
    return f"{number:.12f}".rstrip("0").removesuffix(".")


def with_figure(text: str, index: int, figure: str) -> str:
    """Put another text in place of one of a formula's figures.

    >>> with_figure("hits - 2 × at // 4", 1, "10")
    'hits - 2 × at // 10'
    """
    token = [token for token in tokens_of(text) if token.kind == "number"][index]
    return text[: token.start] + figure + text[token.end :]


def is_a_divisor(text: str, index: int) -> bool:
    """Tell whether a formula divides by one of its figures, which then must not slide to 0."""
    before = [first for first, second in pairwise(tokens_of(text)) if second.kind == "number"]
    return before[index].text in ("/", "//", "%")


def figure_label(text: str, index: int, of: str) -> str:
    """Label a figure's slider. The only figure of a short formula is shown in its place, and any other told by its order.

    >>> figure_label("hits - 2", 0, "Hits"), figure_label("hits - 2 * at // 4", 1, "Hits")
    ('hits - …', 'Hits: figure 2')
    """
    shown = without_figures(text).strip()
    if len(figures_in(text)) > 1 or len(shown) > _LONGEST_LABEL:
        return f"{of}: figure {index + 1}"
    return of if shown.lstrip("-−") == BLANK else shown


def in_its_place(text: str, index: int) -> str:
    """Show a figure after the name and the sign that lead up to it, or give nothing if they do not.

    >>> in_its_place("at >= 13 and distance <= 50", 1), in_its_place("max(1, hits)", 0)
    ('distance <= …', '')
    """
    tokens = tokens_of(text)
    place = [place for place, token in enumerate(tokens) if token.kind == "number"][index]
    name, sign = tokens[place - 2], tokens[place - 1]
    return (
        f"{name.text} {sign.text} {BLANK}"
        if name.kind == "word" and sign.kind == "sign" and sign.text not in "(,"
        else ""
    )


def without_figures(text: str) -> str:
    """Blank a formula's figures, to leave all that stays the same while its sliders move."""
    for index in reversed(range(len(figures_in(text)))):
        text = with_figure(text, index, BLANK)
    return text


def tokens_of(text: str) -> list[Token]:
    """Cut a formula into tokens, or give none if even that cannot be done."""
    with suppress(Mistake):
        return tokenize(text)
    return []


def travel_for(figure: float, *, is_a_chance: bool, divides: bool) -> Travel:
    """Make a slider's travel from 0 to about twice a figure. One that divides starts a step above 0."""
    if 0 < figure < 1 or (is_a_chance and figure <= 1):
        high, step = 1.0, 0.05
    elif figure <= 15:
        high, step = 20, 1
    else:
        high, step = 10 * round(min(figure, 1e9) / 5), 1 if figure <= 100 else 5
    return step if divides else 0, high, step
