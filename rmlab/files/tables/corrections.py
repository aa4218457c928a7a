"""Lay what a user has put right over the draft of a table, so that the file itself stays as it is."""

import re
from dataclasses import dataclass, replace
from typing import Self

from rmlab.core.tables import known
from rmlab.core.tables.cells import parse_cell
from rmlab.core.tables.criticals import EFFECTS, columns_of
from rmlab.core.tables.file_stems import check_file_stem
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError, quote
from rmlab.files.tables.checks.columns import CELL_SHAPE
from rmlab.files.tables.checks.critical import place_of, row_shape
from rmlab.files.tables.checks.rows import why_no_label
from rmlab.files.tables.draft import AnyDraft, Band, CriticalDraft, TypedRow
from rmlab.files.tables.findings import LABEL, Spot
from rmlab.files.tables.notation import parse_effect, parse_label, why_no_effect


@dataclass(frozen=True)
class Retyped:
    """A cell that was typed again. `label` and `was` are the row's label and the cell as the file has them."""

    spot: Spot
    label: str
    was: str
    now: str

    def fits(self, draft: AnyDraft) -> bool:
        """Tell whether a draft still has the same slip there, since a file may be uploaded again with changes."""
        if not 0 <= self.spot.row < len(draft.rows):
            return False
        row = draft.rows[self.spot.row]
        return (row.label, _text(row, self.spot.column)) == (self.label, self.was)


@dataclass(frozen=True)
class Accepted:
    """A finding that was accepted: its key, and how it was put to the user."""

    key: str
    words: str


@dataclass(frozen=True)
class Corrections:
    """All that a user has put right in one table.

    `name` is the weapon that the table is said to be, or empty if the file says.
    """

    name: str = ""
    entries: tuple[Retyped, ...] = ()
    kept: tuple[Accepted, ...] = ()

    def naming(self, name: str) -> Self:
        """Say which weapon the table is. A new name must do for a file."""
        name = known.proper_name(name)
        if name not in known.weapons():
            check_file_stem(name)
        return replace(self, name=name)

    def typing(self, draft: AnyDraft, spot: Spot, text: str) -> Self:
        """Add a cell that was typed again. What cannot be read there is refused."""
        row, text = draft.rows[spot.row], text.strip()
        _retyped(draft, spot, text)
        others = [entry for entry in self.entries if entry.spot != spot]
        was = _text(row, spot.column)
        assert was is not None
        return replace(self, entries=tuple(others if text == was else [*others, Retyped(spot, row.label, was, text)]))

    def keeping(self, kept: Accepted) -> Self:
        return replace(self, kept=tuple(dict.fromkeys([*self.kept, kept])))

    def without(self, correction: Retyped | Accepted) -> Self:
        entries = tuple(entry for entry in self.entries if entry != correction)
        return replace(self, entries=entries, kept=tuple(kept for kept in self.kept if kept != correction))

    def over(self, draft: AnyDraft) -> AnyDraft:
        """Make the draft as it would be if the file had been typed with these corrections."""
        entries = [entry for entry in self.entries if entry.fits(draft)]
        draft = replace(draft, keeps=draft.keeps | {kept.key for kept in self.kept})
        for entry in entries:
            draft = _retyped(draft, entry.spot, entry.now)
        if isinstance(draft, CriticalDraft):
            return draft
        name = self.name or draft.name
        # Only an animal's attack and martial arts come in sizes.
        size = draft.size if name == draft.name or len(known.caps(name)) > 1 else None
        return replace(draft, name=name, name_is_meant=bool(self.name), size=size)


def _retyped(draft: AnyDraft, spot: Spot, text: str) -> AnyDraft:
    """Make a draft with one cell or label typed again, or refuse the text."""
    if isinstance(draft, CriticalDraft):
        bands = list(draft.rows)
        bands[spot.row] = _retyped_band(bands[spot.row], spot.column, text, draft.kind)
        return replace(draft, rows=bands)
    rows = list(draft.rows)
    rows[spot.row] = _retyped_row(rows[spot.row], spot.column, text)
    return replace(draft, rows=rows)


def _text(row: TypedRow | Band, column: str) -> str | None:
    """Find what a row has in a column, or None if its table has no such column."""
    if column == LABEL:
        return row.label
    if isinstance(row, Band):
        return row.effects.get(column, "") if column in EFFECTS else None
    return dict(zip(map(str, ARMOR_TYPES), row.cells, strict=True)).get(column)


def _retyped_row(row: TypedRow, column: str, text: str) -> TypedRow:
    """Change one cell or the label of an attack table's row, or refuse the text."""
    if column == LABEL:
        if not parse_label(text):
            raise InputError(why_no_label(text))
        return replace(row, label=text)
    if parse_cell(text) is None:
        raise InputError(f"{quote(text) if text else 'an empty cell'} cannot be read; {CELL_SHAPE}")
    cells = list(row.cells)
    cells[int(column) - 1] = text
    return replace(row, cells=cells)


def _retyped_band(band: Band, column: str, text: str, kind: str) -> Band:
    """Change one effect or the label of a row of criticals, or refuse the text."""
    if column != LABEL:
        if parse_effect(column, text) is None:
            raise InputError(why_no_effect(column, text))
        return replace(band, effects=band.effects | {column: text})
    if found := re.fullmatch(r"([A-Za-z]*)\s*(\d+\+?)(?:\s*[-–]\s*(\d+\+?))?", text):
        band = replace(band, severity=found[1] or band.severity, low=found[2], high=found[3] or "")
    if not found or place_of(band, kind) is None:
        raise InputError(f'{quote(text)} cannot be read; {row_shape(kind)}, like "{columns_of(kind)[1]} 6-10"')
    return band
