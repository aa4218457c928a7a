"""Write an attack table as a workbook that prints on one page, A4 or Letter, with a legend for the players.

A long table stands in two halves, side by side.
"""

import io
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from rmlab.core.tables import known
from rmlab.core.tables.cells import TYPES
from rmlab.core.tables.fumbles import fumble_dice
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE, Table
from rmlab.core.tables.weapon_settings import Band
from rmlab.errors import listing
from rmlab.files.tables.draft import TypedRow

_SHADES = {"A": "#fffaee", "B": "#fff1d6", "C": "#fee6bc", "D": "#fdd8a6", "E": "#fbc698"}
_TITLE_ROW, _GROUP_ROW, _HEADING_ROW, _FIRST_ROW = range(4)
# A half has its totals, its armor types, and a gap before the next.
_HALF_COLUMNS = 1 + len(ARMOR_TYPES) + 1
_MOST_ROWS_IN_ONE_PIECE = 80
_LABEL_PIXELS, _GAP_PIXELS = 52, 10
_CELL_PIXELS_IN_ONE_PIECE, _CELL_PIXELS_IN_HALVES = 39, 31
_FONT_POINTS, _TITLE_POINTS, _NOTE_POINTS = 10, 16, 11
# The rows share this height, which fills the page before it is scaled, but each stays within the two that follow.
_ALL_ROWS_POINTS, _LOWEST_ROW_POINTS, _HIGHEST_ROW_POINTS = 680, 11.5, 15
# The letters of a note that fit under one half, with some to spare.
_NOTE_LETTERS = 120
_MARGIN_INCHES = 0.3
# Columns are measured in the workbook's usual font, so that is one which every system has, or has a twin of.
_BOOK_OPTIONS = {"in_memory": True, "default_format_properties": {"font_name": "Arial", "font_size": 10}}

_KINDS = {
    "melee": "A melee weapon",
    "missile": "A missile weapon",
    "animal": "An animal's attack",
    "martial arts": "A martial arts attack",
    "bolt": "A bolt spell",
    "ball": "A ball spell",
}
_GRIPS = {"one hand": "held in one hand", "two hands": "held in two hands", "pole arm": "used as a pole arm"}


@dataclass
class _PrintedPage:
    """The sheet that is being written, with the look that its cells share."""

    book: xlsxwriter.Workbook
    sheet: Worksheet

    def look(self, **changes: object) -> Format:
        """Make a format. Every cell is text, so that no spreadsheet takes a range for a date."""
        plain = {"font_name": "Arial Narrow", "font_size": _FONT_POINTS, "num_format": "@", "valign": "vcenter"}
        return self.book.add_format(plain | {"align": "center", "shrink": True} | changes)

    def write_across(self, row: int, columns: range, text: str, look: Format) -> None:
        self.sheet.merge_range(row, columns[0], row, columns[-1], "", look)
        self.sheet.write_string(row, columns[0], text, look)


def encode_workbook(table: Table, rows: Sequence[TypedRow], unseen: Sequence[Sequence[str]]) -> bytes:
    """Lay a table out on one page.

    `unseen` are the lines that only rmlab needs. They go in hidden rows, which stay with a sheet that is copied.
    """
    height = len(rows) if len(rows) <= _MOST_ROWS_IN_ONE_PIECE else math.ceil(len(rows) / 2)
    halves = [rows[start : start + height] for start in range(0, len(rows), height)]
    columns = range(len(halves) * _HALF_COLUMNS - 1)
    notes = [line for text in _legend(table) for line in textwrap.wrap(text, _NOTE_LETTERS * len(halves))]
    first_note = _FIRST_ROW + height
    first_unseen = first_note + len(notes)

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, _BOOK_OPTIONS) as book:
        # A sheet with the usual name is read under its file's name.
        sheet = book.add_worksheet(table.name if re.fullmatch(r"[^\[\]:*?/\\']{1,31}", table.name) else None)
        page = _PrintedPage(book, sheet)
        title = page.look(bold=True, font_size=_TITLE_POINTS, align="left")
        page.write_across(_TITLE_ROW, columns, table.name[:1].upper() + table.name[1:], title)
        sheet.set_row(_TITLE_ROW, _TITLE_POINTS + 6)
        cell_pixels = _CELL_PIXELS_IN_HALVES if len(halves) > 1 else _CELL_PIXELS_IN_ONE_PIECE
        for number, half in enumerate(halves):
            _write_half(page, number * _HALF_COLUMNS, half, cell_pixels)
        for row in range(_HEADING_ROW, first_note):
            sheet.set_row(row, min(max(_ALL_ROWS_POINTS / height, _LOWEST_ROW_POINTS), _HIGHEST_ROW_POINTS))
        for row, note in enumerate(notes, start=first_note):
            page.write_across(row, columns, note, page.look(font_size=_NOTE_POINTS, align="left", valign="bottom"))
            sheet.set_row(row, _NOTE_POINTS + (8 if row == first_note else 3))
        for row, line in enumerate(unseen, start=first_unseen):
            sheet.set_row(row, None, None, {"hidden": True})
            for column, text in enumerate(line):
                sheet.write_string(row, column, text, page.look())

        sheet.hide_gridlines(2)
        sheet.freeze_panes(_FIRST_ROW, 0)
        sheet.print_area(0, 0, first_unseen - 1, columns[-1])
        sheet.set_margins(*[_MARGIN_INCHES] * 4)
        sheet.set_header("", {"margin": 0})
        sheet.set_footer("", {"margin": 0})
        sheet.center_horizontally()
        sheet.fit_to_pages(1, 1)
        if len(halves) > 1:
            sheet.set_landscape()
    return data.getvalue()


def _write_half(page: _PrintedPage, left: int, rows: Sequence[TypedRow], cell_pixels: int) -> None:
    """Write some rows under their own heading. The armor types run from 20 down to 1, as in the book."""
    sheet, right = page.sheet, left + len(ARMOR_TYPES)
    sheet.set_column_pixels(left, left, _LABEL_PIXELS)
    sheet.set_column_pixels(left + 1, right, cell_pixels)
    sheet.set_column_pixels(right + 1, right + 1, _GAP_PIXELS)
    for start, group in zip(range(left + 1, right, GROUP_SIZE), reversed(known.armor_groups()), strict=True):
        look = page.look(bold=True, left=1, right=1)
        page.write_across(_GROUP_ROW, range(start, start + GROUP_SIZE), group.capitalize(), look)
    lines = [
        ["Total", *map(str, reversed(ARMOR_TYPES))],
        *([row.label.replace("-", "–"), *reversed(row.cells)] for row in rows),
    ]
    for row, line in enumerate(lines, start=_HEADING_ROW):
        # A rule under every fifth row leads the eye across.
        is_ruled = (row - _HEADING_ROW) % 5 == 0 or line is lines[-1]
        for place, text in enumerate(line):
            is_cell = row != _HEADING_ROW and place != 0
            look = page.look(bold=not is_cell, bottom=int(is_ruled), right=int(place % GROUP_SIZE == 0))
            if is_cell and (severity := text.lstrip("0123456789")[:1]):
                look.set_bg_color(_SHADES[min(severity, "E")])
            sheet.write_string(row, left + place, "–" if text == "0" else text, look)


def _legend(table: Table) -> list[str]:
    """Write two paragraphs: one on the weapon, and one on how to read its table."""
    weapon = known.new_weapon() | known.weapons().get(table.name, {}) | dict(table.weapon)
    return [" ".join(_about_the_weapon(weapon)), " ".join(_about_the_cells(table, weapon["critical"]))]


def _about_the_weapon(weapon: dict[str, Any]) -> list[str]:
    """Say what a weapon is, when it fumbles, and its ranges and sizes."""
    kind, fumble = weapon["kind"], weapon["fumble"]
    grip = f", {_GRIPS[weapon.get('grip', 'one hand')]}" if kind == "melee" else ""
    said = [f"{_KINDS[kind]}{grip}."]
    if fumble:
        dice = fumble_dice(fumble)
        said.append(f"It {'fails' if kind in ('bolt', 'ball') else 'fumbles'} on an unmodified {dice}.")
    else:
        said.append("It never fumbles.")
    if weapon.get("bands"):
        said.append(f"Range: {_ranges(weapon['bands'])}.")
    if weapon.get("reload"):
        said.append(f"Reloading takes {weapon['reload']}% of a round.")
    if caps := known.caps_by_size(kind):
        size = "degree" if kind == "martial arts" else "size"
        said.append(f"The highest total for each {size}: {', '.join(f'{name} {cap}' for name, cap in caps.items())}.")
    return said


def _ranges(bands: Sequence[Band]) -> str:
    """Put the bands of range in words.

    >>> _ranges([(10, 35), (50, 0), (math.inf, -75)])
    '+35 up to 10 feet, +0 up to 50 feet, −75 at any greater distance'
    """
    reaches = ["at any greater distance" if feet == math.inf else f"up to {feet:g} feet" for feet, _ in bands]
    modifiers = [f"{modifier:+}".replace("-", "−") for _, modifier in bands]
    return ", ".join(f"{modifier} {reach}" for modifier, reach in zip(modifiers, reaches, strict=True))


def _about_the_cells(table: Table, usual_type: str) -> list[str]:
    """Say how to read a cell, and what the letters that this table uses stand for."""
    criticals = [critical for critical in table.criticals if critical]
    said = ["A cell gives the hits, and then the severity of any critical. A dash is a miss."]
    if types := sorted({critical[1] for critical in criticals if critical[1:]}):
        said.append(f"A second letter is the type: {', '.join(f'{letter} {TYPES[letter]}' for letter in types)}.")
    if any(len(critical) == 1 for critical in criticals):
        said.append(f"A critical with no second letter is {usual_type}.")
    splits = known.usual_splits() | dict(table.splits)
    for letter in sorted({critical[0] for critical in criticals} & splits.keys()):
        parts = [f"{part[0]} {TYPES[part[1]]}" if part[1:] else part for part in splits[letter]]
        said.append(f"For {letter}, roll {listing(parts, 'and')}.")
    if table.unmodified:
        said.append("A row marked UM is read from the unmodified roll.")
    return said
