"""The criticals that one cell stands for (RMSS). Past E a cell is several."""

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
        """A cell's critical as criticals from A to E, each with its type: a puncturing weapon's "F" is "EP" and "AP"."""
        if not cell:
            return ()
        letter, kind = cell[0], cell[1:] or LETTERS[own_type]
        if letter <= "E":
            return (letter + kind,)
        parts = own_splits.get(letter) or getattr(self, letter)
        return tuple(part[0] + (part[1:] or kind) for part in parts)

    def share_a_roll(self, weapon: Weapon) -> bool:
        """The criticals of an animal's cell share one roll, and any other attack's are rolled apart."""
        return weapon.kind == "animal"
