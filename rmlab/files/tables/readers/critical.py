"""A table of criticals, from our CSV layout or from Foundry's JSON."""

import re
from pathlib import Path
from typing import Any

from rmlab.core.tables.criticals import EFFECTS, KINDS, columns_of
from rmlab.errors import InputError, hint, quote
from rmlab.files.disk import check_format
from rmlab.files.sheets.lines import Line, Spanned, column_letters, is_failed, why_failed
from rmlab.files.tables.draft import CRITICALS_FORMAT, Band, CriticalDraft
from rmlab.names import is_remark, key, match

_HEADINGS = {key(name): name for name in ("severity", "roll_from", "roll_to", "critical", "format", *EFFECTS)}
_HEADINGS |= {key(f"{name} rounds"): name for name in ("stun", "no_parry", "must_parry")} | {
    "material": "severity",
    "from": "roll_from",
    "to": "roll_to",
    "extrahits": "hits",
    "bleeding": "bleed",
    "attackerbonus": "bonus",
    "attacker'sbonus": "bonus",
    "attacker’sbonus": "bonus",
}
_FOUNDRY_TYPES = {"brawl": "brawling", "grappling": "grapple"}
_LARGE = re.compile(r"((?:super)?large)(?:creatures?)?(?:melee|weapons?|(spell)s?)?")


def is_critical_heading(cells: list[str]) -> bool:
    return {"severity", "roll_from"} <= {_HEADINGS.get(key(cell)) for cell in cells[:50]}


def kind_named(name: str) -> str | None:
    """The one of `KINDS` that a name stands for, if any.

    >>> kind_named("Slash criticals"), kind_named("superlarge_melee"), kind_named("Large creature spells")
    ('slash', 'super-large', 'large spell')
    """
    word = _bare(name)
    if large := _LARGE.fullmatch(word):
        word = "".join(large.groups(""))
    return match(_FOUNDRY_TYPES.get(word, word), KINDS)


def _bare(name: str) -> str:
    return key(name).removesuffix("criticals").removesuffix("critical")


def _draft(file: Path, name: str) -> CriticalDraft:
    if key(name).startswith("subdue"):
        return CriticalDraft(file, name, covered=False)
    if (kind := kind_named(name)) is None:
        raise InputError(
            f"{file}: a table of criticals is named after its type, and {quote(name)} is none; {hint(_bare(name), KINDS)}"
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
        check_format(file, row.get("format") or CRITICALS_FORMAT, CRITICALS_FORMAT)
        draft = _draft(file, row.get("critical") or name)
        draft.stored = "format" in columns
        effects = {effect: row[effect] for effect in EFFECTS if effect in row}
        drafts.setdefault(draft.kind, draft).bands.append(
            Band(f"{noun} {number}", row["severity"], row["roll_from"], row.get("roll_to", ""), effects)
        )
    return list(drafts.values()) or [_draft(file, name)]


def read_foundry_criticals(file: Path, rows: list[dict[str, Any]]) -> list[CriticalDraft]:
    """Where a cell has alternatives, such as with and without a helmet, the first is taken. Its text is never kept.

    Foundry heads the columns of every table A to E. For large creatures we take them in the book's order.
    """
    draft = _draft(file, file.stem)
    for number, row in enumerate(rows, start=1):
        for letter, column in zip("abcde", columns_of(draft.kind), strict=False):
            listed = _members(row.get(letter)).get("METADATA")
            effects = _foundry_effects(_members(listed[0] if isinstance(listed, list) and listed else listed))
            rolls = str(row.get("lower", "")), str(row.get("upper", ""))
            draft.bands.append(Band(f"entry {number}", column, *rolls, effects))
    return [draft]


def _foundry_effects(entry: dict[str, Any]) -> dict[str, str]:
    """A penalty that passes after some rounds is left out. So is a bonus below 0, which is a slip for a penalty."""
    penalty = _members(entry.get("PE"))
    bonus = _part(entry.get("BONUS"), "VALUE")
    effects = {
        "hits": entry.get("HP"),
        "stun": _part(entry.get("STUN"), "ROUNDS"),
        "no_parry": _part(entry.get("NP"), "ROUNDS"),
        "must_parry": _part(entry.get("P"), "ROUNDS"),
        "bleed": entry.get("HPR"),
        "penalty": None if "ROUNDS" in penalty else penalty.get("VALUE"),
        "must_parry_penalty": _members(entry.get("P")).get("VALUE"),
        "bonus": None if str(bonus).startswith("-") else bonus,
    }
    return {effect: "" if value is None else str(value).strip() for effect, value in effects.items()}


def _members(value: Any) -> dict[str, Any]:
    return {name.upper(): item for name, item in value.items()} if isinstance(value, dict) else {}


def _part(value: Any, name: str) -> Any:
    """Foundry gives a number by itself, or under a name."""
    return _members(value).get(name) if isinstance(value, dict) else value
