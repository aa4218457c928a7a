"""The one exception that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

from rmlab.names import key, match


class InputError(ValueError):
    """Bad input. The message says what is wrong, where it is, and what would be accepted.

    It is the one exception that rmlab raises for a bad argument, scenario or file, and it is a ValueError.

    Parameters
    ----------
    *args
        The message.

    Examples
    --------
    >>> import rmlab as rm
    >>> try:
    ...     rm.odds(rm.grid(weapon="brodsword", at=1))
    ... except rm.InputError as error:
    ...     print(error)
    weapon "brodsword" in row 0 is unknown; did you mean "broadsword"?
    """


def quote(value: object) -> str:
    """A value as a message shows it, cut short if it is long.

    >>> print(quote("mace"), quote(21.0), quote(4.5), quote(float("nan")))
    "mace" 21 4.5 NaN
    """
    if isinstance(value, float):
        return "NaN" if value != value else repr(float(value)).removesuffix(".0")
    text = str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return f'"{text}"' if isinstance(value, str) else text


def listing(words: Iterable[object], last: str = "or") -> str:
    """Words as a sentence lists them.

    >>> listing(["snap", "normal", "deliberate"])
    'snap, normal or deliberate'
    """
    *head, tail = [str(word) for word in words] or [""]
    return f"{', '.join(head)} {last} {tail}" if head else tail


def nearest(word: object, known: Iterable[str], *, always: bool = False) -> list[str]:
    """The known names that a word may be a slip for, or a part of. With `always` there is one, however far."""
    by_key = {key(name): name for name in known}
    wanted = key(str(word)[:200])
    close = get_close_matches(wanted, by_key, n=1, cutoff=0.75)
    containing = [name for name in by_key if len(wanted) > 2 and wanted in name][:4]
    contained = sorted((name for name in by_key if always and name in wanted), key=len, reverse=True)
    guesses = containing or close or contained or get_close_matches(wanted, by_key, n=1, cutoff=0 if always else 0.6)
    return [by_key[name] for name in guesses]


def hint(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: a guess, or else what is accepted.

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
    """The known name that a word spells, or an error about it."""
    names = list(known)
    if (name := match(str(word), names)) is None:
        raise InputError(f"{what} {quote(word)} is unknown; {hint(word, names)}")
    return name
