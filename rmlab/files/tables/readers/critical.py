"""Read tables of criticals from lines of cells, in our own layout."""

import re
from pathlib import Path

from rmlab.core.tables.criticals import EFFECTS, KINDS
from rmlab.errors import hint, quote
from rmlab.files.disk import check_format
from rmlab.files.places import FilePlace, error_about, error_in
from rmlab.files.sheets.lines import Sheet, Spanned, is_failed, why_failed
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
    """Find the one of `KINDS` that a name stands for, if any.

    >>> kind_named("Slash criticals"), kind_named("superlarge_melee"), kind_named("Large creature spells")
    ('slash', 'super-large', 'large spell')
    """
    word = _bare(name)
    if large := _LARGE.fullmatch(word):
        word = "".join(large.groups(""))
    return match(_FOUNDRY_TYPES.get(word, word), KINDS)


def _bare(name: str) -> str:
    return key(name).removesuffix("criticals").removesuffix("critical")


def critical_draft(file: Path, name: str) -> CriticalDraft:
    """Start an empty draft of the kind that a name stands for."""
    if key(name).startswith("subdue"):
        return CriticalDraft(file, name, covered=False)
    if (kind := kind_named(name)) is None:
        raise error_in(
            file, f"a table of criticals is named after its type, and {quote(name)} is none; {hint(_bare(name), KINDS)}"
        )
    return CriticalDraft(file, kind)


def _columns(where: FilePlace, cells: list[str]) -> dict[str, int]:
    """Find the place of each column that a heading names, and refuse an unknown one."""
    columns: dict[str, int] = {}
    for place, cell in enumerate(cells):
        if not cell or isinstance(cell, Spanned) or is_remark(cell):
            continue
        if (known := _HEADINGS.get(key(cell))) is None:
            raise error_in(where, f"the column {quote(cell)} is unknown; {hint(cell, [*EFFECTS, 'note'])}")
        if known in columns:
            raise error_in(where, f"the column {quote(cell)} gives {known} a second time; keep one")
        columns[known] = place
    return columns


def read_criticals(sheet: Sheet, name: str) -> list[CriticalDraft]:
    """Read the tables of criticals on a sheet. A column `critical` can hold several, and beats `name`."""
    drafts: dict[str, CriticalDraft] = {}
    columns: dict[str, int] = {}
    width = 0
    for number, cells in sheet.lines:
        where = sheet.place(number)
        if is_critical_heading(cells):
            columns, width = _columns(where, cells), len(cells)
            continue
        row = {title: cells[place] if place < len(cells) else "" for title, place in columns.items()}
        for title, cell in row.items():
            if is_failed(cell):
                raise error_in(sheet.place(number, columns[title]), f"{title} {why_failed(cell)}")
        if not row or not (row["roll_from"] or len(row["severity"]) == 1):
            continue
        # What spills from a remark in the last column shifts no effect.
        if width - 1 in columns.values() and (extra := next(filter(None, cells[width:]), None)):
            raise error_about(where, f"has more cells than the heading, from {quote(extra)} on")
        row = {title: cell.removesuffix(".0") for title, cell in row.items()}
        check_format(sheet.path, row.get("format") or CRITICALS_FORMAT, CRITICALS_FORMAT)
        draft = critical_draft(sheet.path, row.get("critical") or name)
        draft.stored = "format" in columns
        effects = {effect: row[effect] for effect in EFFECTS if effect in row}
        drafts.setdefault(draft.kind, draft).rows.append(
            Band(where.inside, row["severity"], row["roll_from"], row.get("roll_to", ""), effects)
        )
    return list(drafts.values()) or [critical_draft(sheet.path, name)]
