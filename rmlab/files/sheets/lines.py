"""A sheet as lines of text, which is what a text file and a workbook are both read into."""

import re
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

from rmlab.errors import InputError, quote

# The number of a line, from 1, and its cells.
Line = tuple[int, list[str]]

# Each language has its own words for an error, such as #N/A, #NV and #¡DIV/0!.
# #HITS and #ENC are headings of a bestiary.
_ERROR = re.compile(r"#(?!HITS|ENC)[¡¿]?[A-ZÀ-ÞА-Я][A-ZÀ-ÞА-Я0-9/_.]+[!?]?|Err:\d{3}")


class Spanned(str):
    """The text of a merged range, as it stands in the columns after its first."""


class Unstored(str):
    """A formula whose value the workbook does not hold."""


@dataclass(frozen=True)
class Sheet:
    """The lines that have something in them. A text file has a `separator`, and a workbook's sheet a `name`.

    `fault` says why the lines end before the file does.
    """

    lines: list[Line]
    name: str = ""
    hidden: bool = False
    separator: str = ""
    fault: str = ""

    @property
    def noun(self) -> str:
        """What goes before the number of a line in a message."""
        return f"sheet {self.name}, line" if self.name else "line"

    def check_whole(self, path: Path) -> None:
        if self.fault:
            raise InputError(f"{path}, {self.fault}")


def is_failed(cell: str) -> bool:
    """Whether a cell is a formula that has given no value."""
    return isinstance(cell, Unstored) or bool(_ERROR.fullmatch(cell))


def why_failed(cell: str) -> str:
    if isinstance(cell, Unstored):
        return (
            f"{quote(cell)} is a formula with no stored value; recalculate the workbook in a spreadsheet, and save it"
        )
    return f"{quote(cell)} is a spreadsheet's error; mend its formula, or type the value"


def column_letters(index: int) -> str:
    """
    >>> column_letters(0), column_letters(26)
    ('A', 'AA')
    """
    before, last = divmod(index, len(ascii_uppercase))
    return (column_letters(before - 1) if before else "") + ascii_uppercase[last]
