"""Split a table's cell into the criticals that it stands for (RMSS). Past E a cell is several."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import field_validator

from rmlab.core.rules.rule import Rule
from rmlab.core.settings import about
from rmlab.core.tables.cells import LETTERS
from rmlab.core.tables.weapon_settings import Weapon


def _split(letter: str) -> Any:
    return about(f"The criticals that severity {letter} stands for, unless the table has its own split.")


class Criticals(Rule):
    """The criticals that each severity from F to J stands for."""

    F: str = _split("F")
    G: str = _split("G")
    H: str = _split("H")
    I: str = _split("I")  # noqa: E741
    J: str = _split("J")

    @field_validator("*")
    @classmethod
    def _letters(cls, text: str) -> str:
        letters = text.upper().replace("+", "").replace(" ", "")
        if not 1 <= len(letters) <= 5 or set(letters) - set("ABCDE"):
            raise ValueError('it must be one to five letters from A to E, such as "EA"')
        return letters

    def in_cell(self, cell: str, own_type: str, own_splits: Mapping[str, Iterable[str]]) -> tuple[str, ...]:
        """Split a cell into criticals from A to E, each with its type: a puncturing weapon's "F" is "EP" and "AP"."""
        if not cell:
            return ()
        letter, kind = cell[0], cell[1:] or LETTERS[own_type]
        if letter <= "E":
            return (letter + kind,)
        parts = own_splits.get(letter) or getattr(self, letter)
        return tuple(part[0] + (part[1:] or kind) for part in parts)

    def share_a_roll(self, weapon: Weapon) -> bool:
        """Tell whether the criticals of one cell share a roll, as an animal's do. Any other attack's are rolled apart."""
        return weapon.kind == "animal"
