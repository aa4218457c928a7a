"""Hold one part of a report, and word a change in a figure as every part does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from IPython.display import Markdown, display

from rmlab.core.rounding import HAIR
from rmlab.words import from_and_to

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>&#|~$!]|^[-+]|(?<=\d)[.)](?= )")


@dataclass(frozen=True, repr=False)
class ReportPart:
    """A `heading`, some paragraphs of `words`, and what is `shown` under them. A part that is left out has none.

    The one that `opens` a report has the page's title, and its paragraphs are numbered.
    """

    heading: str = ""
    words: Sequence[str] = ()
    shown: Sequence[object] = ()
    opens: bool = False

    def _ipython_display_(self) -> None:
        if self.heading:
            level, bullet = ("#", "1. ") if self.opens else ("##", "")
            paragraphs = [f"{level} {_as_text(self.heading)}", *(bullet + _as_text(each) for each in self.words)]
            display(Markdown("\n\n".join(paragraphs)), *self.shown)

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.words])


def _as_text(words: str) -> str:
    """Escape all that Markdown would take for a mark, since a user's names and notes are among these words."""
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(words.split()))


def figures(before: float, after: float, *, is_chance: bool) -> tuple[str, str]:
    """Write a figure before and after. A chance, and any other of 3 or more, has one decimal."""
    return from_and_to(before, after, is_chance=is_chance, decimals=1 if is_chance or max(before, after) >= 3 else 2)


def moves(name: str, before: float, after: float, *, is_chance: bool) -> str:
    """Say what a rule does to a figure.

    >>> moves("the hits", 10.48, 7.7, is_chance=False), moves("the risk", 0.25, 0.25, is_chance=True)
    ('lowers the hits from 10.5 to 7.7', 'leaves the risk at 25.0%')
    """
    first, last = figures(before, after, is_chance=is_chance)
    if abs(after - before) <= HAIR:
        return f"leaves {name} at {first}"
    return f"{'raises' if after > before else 'lowers'} {name} from {first} to {last}"
