"""A table of criticals, from our CSV layout or from Foundry's JSON."""

from pathlib import Path
from typing import Any

from rmlab.errors import InputError, hint, quote
from rmlab.files import check_format
from rmlab.names import is_remark, key, match
from rmlab.tables.cells import LETTERS
from rmlab.tables.criticals import EFFECTS
from rmlab.tables.draft import FORMAT, Band, CriticalDraft
from rmlab.tables.readers.lines import Line, Spanned, column_letters, is_failed, why_failed

_HEADINGS = {key(name): name for name in ("severity", "roll_from", "roll_to", "critical", "format", *EFFECTS)}
_HEADINGS |= {key(f"{name} rounds"): name for name in ("stun", "no_parry", "must_parry")} | {
    "from": "roll_from",
    "to": "roll_to",
    "extrahits": "hits",
    "bleeding": "bleed",
}
_FOUNDRY_TYPES = {"brawl": "brawling", "grappling": "grapple"}
_NOT_COVERED = ("large", "superlarge", "subdue")


def is_critical_heading(cells: list[str]) -> bool:
    return {"severity", "roll_from"} <= {_HEADINGS.get(key(cell)) for cell in cells[:50]}


def _draft(file: Path, name: str) -> CriticalDraft:
    word = key(name).removesuffix("criticals").removesuffix("critical")
    if word.startswith(_NOT_COVERED):
        return CriticalDraft(file, name, covered=False)
    if (kind := match(_FOUNDRY_TYPES.get(word, word), LETTERS)) is None:
        raise InputError(
            f"{file}: a table of criticals is named after its type, and {quote(name)} is none; {hint(word, LETTERS)}"
        )
    return CriticalDraft(file, kind)


def _columns(where: str, cells: list[str]) -> dict[str, int]:
    """The place of each column that a heading names."""
    columns: dict[str, int] = {}
    for place, cell in enumerate(cells):
        if not cell or isinstance(cell, Spanned) or is_remark(cell):
            continue
        if (known := _HEADINGS.get(key(cell))) is None:
            raise InputError(f"{where}: the column {quote(cell)} is unknown; {hint(cell, [*EFFECTS, 'note'])}")
        if known in columns:
            raise InputError(f"{where}: the column {quote(cell)} gives {known} a second time; keep one")
        columns[known] = place
    return columns


def read_critical_lines(file: Path, name: str, lines: list[Line], noun: str = "line") -> list[CriticalDraft]:
    drafts: dict[str, CriticalDraft] = {}
    columns: dict[str, int] = {}
    width = 0
    for number, cells in lines:
        where = f"{file}, {noun} {number}"
        if is_critical_heading(cells):
            columns, width = _columns(where, cells), len(cells)
            continue
        row = {title: cells[place] if place < len(cells) else "" for title, place in columns.items()}
        for title, cell in row.items():
            if is_failed(cell):
                raise InputError(f"{where}, column {column_letters(columns[title])}: {title} {why_failed(cell)}")
        if not row or not (row["roll_from"] or len(row["severity"]) == 1):
            continue
        # What spills from a remark in the last column shifts no effect.
        if width - 1 in columns.values() and (extra := next(filter(None, cells[width:]), None)):
            raise InputError(f"{where} has more cells than the heading, from {quote(extra)} on")
        row = {title: cell.removesuffix(".0") for title, cell in row.items()}
        check_format(file, row.get("format") or FORMAT, FORMAT)
        draft = _draft(file, row.get("critical") or name)
        draft.stored = "format" in columns
        effects = {effect: row[effect] for effect in EFFECTS if effect in row}
        drafts.setdefault(draft.kind, draft).bands.append(
            Band(f"{noun} {number}", row["severity"], row["roll_from"], row.get("roll_to", ""), effects)
        )
    return list(drafts.values()) or [_draft(file, name)]


def read_foundry_criticals(file: Path, rows: list[dict[str, Any]]) -> list[CriticalDraft]:
    """Where a cell has alternatives, such as with and without a helmet, the first is taken. Its text is never kept."""
    draft = _draft(file, file.stem)
    for number, row in enumerate(rows, start=1):
        for letter in "ABCDE":
            listed = _members(row.get(letter.lower())).get("METADATA")
            entry = _members(listed[0] if isinstance(listed, list) and listed else listed)
            penalty = _members(entry.get("PE"))
            effects = {
                "hits": entry.get("HP"),
                "stun": _rounds(entry.get("STUN")),
                "no_parry": _rounds(entry.get("NP")),
                "must_parry": _rounds(entry.get("P")),
                "bleed": entry.get("HPR"),
                "penalty": None if "ROUNDS" in penalty else penalty.get("VALUE"),
            }
            typed = {effect: "" if value is None else str(value).strip() for effect, value in effects.items()}
            draft.bands.append(
                Band(f"entry {number}", letter, str(row.get("lower", "")), str(row.get("upper", "")), typed)
            )
    return [draft]


def _members(value: Any) -> dict[str, Any]:
    return {name.upper(): item for name, item in value.items()} if isinstance(value, dict) else {}


def _rounds(value: Any) -> Any:
    return _members(value).get("ROUNDS") if isinstance(value, dict) else value
