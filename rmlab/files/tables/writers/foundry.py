"""Write an attack table as Foundry VTT's RMSS system reads it."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rmlab.core.tables import known
from rmlab.core.tables.cells import LETTERS, TYPES, Cell
from rmlab.core.tables.model import ARMOR_TYPES, TOP, Span, Table
from rmlab.core.tables.weapon_settings import SPELL_KINDS
from rmlab.errors import InputError, listing
from rmlab.files.tables.readers.foundry import LETTERED, SIZED, SIZES, TYPE_NAMES
from rmlab.files.tables.weapon import as_text

_FUMBLE_BY_ROW = (*SPELL_KINDS, "animal", "martial arts")

Entry = dict[str, str | int]


def encode_foundry(table: Table, keeps: list[str], stem: str) -> bytes:
    """Write the file named `stem`. Foundry passes over the keys that only let rmlab read it back the same."""
    weapon = known.new_weapon() | known.weapons().get(table.name, {}) | dict(table.weapon)
    own_type = LETTERS[weapon["critical"]]
    highest, caps, sized = table.highest, known.caps_of_kind(weapon["kind"]), SIZED.fullmatch(stem)
    if sized and len(caps) > 1:
        highest = min(highest, caps[SIZES[sized[2].lower()]])
    fumble = weapon["fumble"] if weapon["kind"] in _FUMBLE_BY_ROW else 0
    fumbles = [_entry(["F"] * len(ARMOR_TYPES), (1, fumble), dice=True)] if fumble else []
    dice = [_entry(_cells(table, TOP + 1 + i, own_type), span, dice=True) for i, span in enumerate(table.unmodified)]
    totals = range(table.lowest, highest + 1)
    severities, borrowed = _severities(table, own_type)
    content: dict[str, Any] = {
        "um": [entry["Result"] for entry in ([*fumbles, *dice] if weapon["kind"] in SPELL_KINDS else dice)],
        "critical_severity": severities,
        # Foundry takes the first row that matches, so unmodified rows come last.
        "rows": [*fumbles, *_entries(table, [total for total in totals if total > fumble], own_type), *dice],
        "under_fumbles": _entries(table, [total for total in totals if total <= fumble], own_type),
        "borrowed_splits": borrowed,
        "weapon": {name: as_text(value) for name, value in table.weapon},
        "keep": keeps,
    }
    return json.dumps({name: value for name, value in content.items() if value}, indent=1).encode()


def _entries(table: Table, totals: list[int], own_type: str) -> list[Entry]:
    """Make the rows for some totals, with equal neighbours as one range."""
    entries = []
    for cells, run in groupby(totals, lambda total: _cells(table, total, own_type)):
        alike = list(run)
        span = alike[0], alike[-1]
        # Unmodified rows are known by their labels, so no other row may have one of those.
        spans = [(total, total) for total in alike] if span in table.unmodified else [span]
        entries += [_entry(cells, each, dice=False) for each in spans]
    return entries


def _entry(cells: Sequence[str | int], span: Span, *, dice: bool) -> Entry:
    label = f"{span[0]:02}-{span[1]:02}" if dice or span[0] != span[1] else f"{span[0]:02}"
    return dict(zip(map(str, ARMOR_TYPES), cells, strict=True)) | {"Result": label}


def _cells(table: Table, row: int, own_type: str) -> list[str | int]:
    return [_cell(table.cell(at, row), own_type) for at in ARMOR_TYPES]


def _cell(cell: Cell, own_type: str) -> str | int:
    if not cell.critical:
        return cell.hits or "-"
    severity, letter = cell.critical[0], cell.critical[1:] or own_type
    return f"{cell.hits}{severity}{letter if letter in LETTERED else ''}"


def _severities(table: Table, own_type: str) -> tuple[dict[str, Any], list[str]]:
    """Give the type of the bare severities and the splits past E, and the letters that borrow another's split.

    A split has one critical of each type. The usual splits repeat a type, so the table's nearest own one stands in.
    """
    used = {critical[0] + (critical[1:] or own_type) for critical in table.criticals if critical}
    named = sorted({critical[1] for critical in used} - set(LETTERED))
    if len(named) > 1:
        raise _cannot_hold(table, f"it has {listing((TYPES[letter] for letter in named), 'and')} criticals")
    if not named and not table.splits:
        return {}, []
    own = dict(table.splits)
    severities: dict[str, Any] = {"default": TYPE_NAMES[named[0]]} if named else {}
    letters = sorted({*own, *(critical[0] for critical in used if critical[0] > "E")})
    for letter in letters:
        parts = own.get(max((lower for lower in own if lower <= letter), default=""), ())
        severities[letter] = {TYPE_NAMES[part[1]]: part[0] for part in parts if part[1:]}
        if not parts or len(severities[letter]) < len(parts):
            raise _cannot_hold(table, f"its severity {letter} needs a split with another type for each part")
    return severities, [letter for letter in letters if letter not in own]


def _cannot_hold(table: Table, why: str) -> InputError:
    return InputError(f"Foundry cannot hold the {table.name} table, since {why}; use .csv")
