"""The one exception that bad input raises, and the wording that its messages share."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import cast

from rmlab.names import key, match
from rmlab.words import percentage

# A message or a piece of one: plain text, or its parts in a row.
Wording = str | tuple[object, ...]


@dataclass(frozen=True)
class CodeName:
    """The part of a message that names a column, a field or a setting. A screen shows its label instead.

    `written` is how the message puts it, if that is more than the name, as in "setting armor.base".
    """

    name: str
    written: str = ""

    def __str__(self) -> str:
        return self.written or self.name


class Mention(CodeName):
    """A name in code that a message only mentions, as in its advice. It is never the error's `field`."""


@dataclass(frozen=True)
class OfAShare:
    """The part of a message that has a share in it: as code and files write it, and as a control shows it."""

    written: str
    in_percent: str

    def __str__(self) -> str:
        return self.written


def accepted_shares(written: str, low: float, high: float) -> OfAShare:
    return OfAShare(written, f"from {percentage(low)} to {percentage(high)}")


def refused_share(value: object) -> OfAShare:
    """Quote a value that was given for a share.

    >>> refused_share(1.5), refused_share("half").in_percent
    (OfAShare(written='1.5', in_percent='150%'), '"half"')
    """
    is_a_number = isinstance(value, int | float) and not isinstance(value, bool)
    return OfAShare(quote(value), percentage(cast(float, value)) if is_a_number else quote(value))


class InputError(ValueError):
    """Bad input. The message says what is wrong, where it is, and what would be accepted.

    It is the one exception that rmlab raises for a bad argument, scenario or file, and it is a ValueError.

    Parameters
    ----------
    *parts
        The message, whole or in parts. Give a file as a Path, so that a screen can shorten it. A part may be a tuple
        of parts, or another InputError, which brings its field, value, place and cause along.
    value
        The value that was refused, if one was.
    place
        Where it stands, such as a file or "row 3", if that is known.
    cause
        What it has in common with errors that are mended in the same way. A list of bad cells is grouped by it.

    Attributes
    ----------
    field
        The column, field or setting that the message is about, or None. Of several it is the first.

    Examples
    --------
    >>> import rmlab as rm
    >>> try:
    ...     rm.odds(rm.grid(weapon="brodsword", at=1))
    ... except rm.InputError as error:
    ...     print(error)
    ...     print((error.field, error.value, error.place))
    weapon "brodsword" in row 0 is unknown; did you mean "broadsword"?
    ('weapon', 'brodsword', 'row 0')
    """

    def __init__(self, *parts: object, value: object = None, place: str | None = None, cause: object = None) -> None:
        self.parts: list[object] = []
        self.value, self.place, self.cause = value, place, cause
        for part in (InputError(*each) if isinstance(each, tuple) else each for each in parts):
            if isinstance(part, InputError):
                self.parts += part.parts
                self.value = part.value if self.value is None else self.value
                self.place = ", ".join(filter(None, [self.place, part.place])) or None
                self.cause = self.cause or part.cause
            else:
                self.parts.append(part)
        super().__init__("".join(map(str, self.parts)))

    @property
    def field(self) -> str | None:
        return next((part.name for part in self.parts if type(part) is CodeName), None)

    def within(self, *place: object) -> "InputError":
        """Make the same error, with the file, row or other place where it arose said first."""
        return InputError(*place, ": ", self, place="".join(map(str, place)))

    def worded(self, label: Callable[[CodeName], str]) -> str:
        """Write the message for a screen: with a label for each name in code, and a control's share as a percentage."""

        def in_words(part: object) -> str:
            if isinstance(part, OfAShare) and self.place is None:
                return part.in_percent
            return label(part) if isinstance(part, CodeName) else str(part)

        return "".join(map(in_words, self.parts))


@contextmanager
def through_polars() -> Iterator[None]:
    """Let an error in a function that a Polars expression calls keep its field, value and place.

    Polars raises a new error in its stead, made from its class and a longer text. So the class has to hold the parts.
    """
    try:
        yield
    except InputError as error:
        first = error

        class Remade(InputError):
            def __init__(self, text: str) -> None:
                before, found, after = text.partition(str(first))
                super().__init__(before, first if found else "", after)

            def __reduce__(self) -> tuple[object, ...]:
                return InputError, self.args, vars(self)

        Remade.__name__ = Remade.__qualname__ = InputError.__name__
        raise Remade(str(first)) from None


def backticked(text: str) -> Wording:
    """Cut a text of ours into parts, of which each name between backticks is a `Mention`.

    >>> backticked("remove one `extends`")
    ('remove one ', Mention(name='extends', written='`extends`'), '')
    """
    pieces = re.split(r"`([\w.]+)`", text)
    return tuple(Mention(piece, f"`{piece}`") if index % 2 else piece for index, piece in enumerate(pieces))


def quote(value: object) -> str:
    """Write a value as a message shows it, cut short if it is long.

    >>> print(quote("mace"), quote(21.0), quote(4.5), quote(float("nan")))
    "mace" 21 4.5 NaN
    """
    if isinstance(value, float):
        return "NaN" if value != value else repr(float(value)).removesuffix(".0")
    text = str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return f'"{text}"' if isinstance(value, str) else text


def listing(words: Iterable[object], last: str = "or") -> str:
    """Join words as a sentence lists them.

    >>> listing(["snap", "normal", "deliberate"])
    'snap, normal or deliberate'
    """
    return "".join(map(str, listing_in_parts(words, f" {last} ")))


def listing_in_parts(items: Iterable[object], last: str = " or ", between: str = ", ") -> tuple[object, ...]:
    """Join items as a sentence lists them, and keep each as a part of the message.

    >>> listing_in_parts(["ob", "db", "at"])
    ('ob', ', ', 'db', ' or ', 'at')
    """
    listed = list(items)
    parts = listed[:1]
    for number, item in enumerate(listed[1:], start=2):
        parts += [last if number == len(listed) else between, item]
    return tuple(parts)


def nearest(word: object, known: Iterable[str], *, always: bool = False) -> list[str]:
    """Find the known names that a word may be a slip for, or a part of. With `always` there is one, however far."""
    by_key = {key(name): name for name in known}
    wanted = key(str(word)[:200])
    close = get_close_matches(wanted, by_key, n=1, cutoff=0.75)
    containing = [name for name in by_key if len(wanted) > 2 and wanted in name][:4]
    contained = sorted((name for name in by_key if always and name in wanted), key=len, reverse=True)
    guesses = containing or close or contained or get_close_matches(wanted, by_key, n=1, cutoff=0 if always else 0.6)
    return [by_key[name] for name in guesses]


def hint(word: object, known: Iterable[str]) -> str:
    """Word the end of a message about an unknown name: a guess, or else what is accepted.

    >>> print(hint("brodsword", ["broadsword", "mace"]))
    did you mean "broadsword"?
    >>> print(hint("xyzzy", ["broadsword", "mace"]))
    use broadsword or mace
    """
    names = list(known)
    if guesses := nearest(word, names):
        return f"did you mean {listing(map(quote, guesses))}?"
    return f"use {listing(names)}"


def named(what: str, word: object, known: Iterable[str]) -> str:
    """Find the known name that a word spells, or raise an error about it."""
    names = list(known)
    if (name := match(str(word), names)) is None:
        raise InputError(f"{what} {quote(word)} is unknown; {hint(word, names)}", value=word)
    return name
