"""An attack table as Foundry VTT keeps it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rmlab.core.tables import known
from rmlab.core.tables.cells import LETTERS
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.errors import InputError, hint, quote
from rmlab.files.disk import read_text
from rmlab.files.tables.draft import Draft, Drafts, TypedRow
from rmlab.files.tables.foundry import SIZED, SIZES, TYPE_NAMES
from rmlab.files.tables.labels import parse_label
from rmlab.files.tables.readers.critical import read_foundry_criticals
from rmlab.files.tables.readers.grid import NoTable, unified
from rmlab.names import is_remark, key, match

_NAMES = {"lightingbolt": "lightning bolt", "iceball": "cold ball"}


def read_json(path: Path) -> dict[str, Any]:
    """A Foundry file, with its keys and those of its rows in one spelling."""
    text = read_text(path)
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        there = text[error.pos :].partition("\n")[0].strip()
        raise InputError(
            f"{path} is not valid JSON: {error}, where it has {quote(there) if there else 'nothing'}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    content = plain_keys({"rows": content} if isinstance(content, list) else content)
    rows = content.get("rows")
    if _is_unified(content) or any(_is_unified(plain_keys(row)) for row in _listed(rows)):
        raise unified(str(path))
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) for row in rows):
        raise NoTable(
            f'{path} is not a Foundry table, which looks like {{"rows": [{{"1": "7A", ..., "Result": "148-150"}}]}}'
        )
    return content | {"rows": [plain_keys(row) for row in rows]}


def _is_unified(weapon: dict[str, Any]) -> bool:
    """Rolemaster Unified lists a weapon's rows by size, each with ten cells."""
    rows = (row for size in plain_keys(weapon.get("sizes")).values() for row in _listed(size))
    return any(len(_listed(plain_keys(row).get("cells"))) == 10 for row in rows)


def _added_up(cell: Any) -> Any:
    """A critical whose entries share no key has them all. Alternatives share one, if only their description."""
    entries = [plain_keys(entry) for entry in _listed(plain_keys(cell).get("metadata"))]
    together = {name: value for entry in entries for name, value in entry.items()}
    return {"metadata": [together]} if len(together) == sum(map(len, entries)) else cell


def plain_keys(value: Any) -> dict[str, Any]:
    return {key(name): item for name, item in value.items()} if isinstance(value, dict) else {}


def as_text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def read_foundry(path: Path) -> Drafts:
    content = read_json(path)
    if "lower" in content["rows"][0]:
        rows = [row | {letter: _added_up(row.get(letter)) for letter in "abcde"} for row in content["rows"]]
        return read_foundry_criticals(path, rows)
    columns = {name for row in content["rows"] for name in row if name.isdigit()}
    if columns == set(map(str, range(1, 11))):
        raise unified(str(path))
    if not columns:
        raise InputError(f'{path} has no armor types; each row needs the keys "1" to "20", and "Result"')
    weapon = {name: as_text(value) for name, value in plain_keys(content.get("weapon")).items()}
    draft = Draft(path, known.proper_name(_NAMES.get(key(path.stem), path.stem)))
    if sized := SIZED.fullmatch(path.stem):
        name = known.proper_name(sized[1])
        if len(known.caps(name) or known.caps_of_kind(weapon.get("kind", ""))) > 1:
            draft.name, draft.size = name, SIZES[sized[2].lower()]
    draft.rows = _typed(content["rows"], "entry")
    # Our own export has the rows that its row of fumbles stands in place of.
    if hidden := _typed(map(plain_keys, _listed(content.get("underfumbles"))), "under_fumbles, entry"):
        draft.rows = [row for row in draft.rows if set(row.cells) != {"F"}]
    for label in map(as_text, _listed(content.get("um"))[:100]):
        # A bolt's unmodified "100-100" may stand beside an ordinary "100", so the label as typed comes first.
        alike = [row for row in draft.rows if parse_label(row.label) == parse_label(label)]
        for typed in [row for row in alike if row.label == label] or alike:
            typed.unmodified = True
    draft.rows += hidden
    for name, value in plain_keys(content.get("criticalseverity")).items():
        if name == "default":
            draft.default_type = _letter(path, value)
        elif not is_remark(name) and name.upper() not in _listed(content.get("borrowedsplits")):
            draft.splits[name.upper()] = [
                as_text(step).upper() + _letter(path, kind) for kind, step in plain_keys(value).items()
            ]
    draft.weapon_rows = [("weapon", [name, value]) for name, value in weapon.items()]
    draft.keeps.update(map(as_text, _listed(content.get("keep"))))
    return [draft]


def _typed(rows: Iterable[dict[str, Any]], noun: str) -> list[TypedRow]:
    return [
        TypedRow(f"{noun} {number}", as_text(row.get("result")), [as_text(row.get(str(at))) for at in ARMOR_TYPES])
        for number, row in enumerate(rows, start=1)
    ]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _letter(path: Path, kind: Any) -> str:
    letters = LETTERS | {name: letter for letter, name in TYPE_NAMES.items()}
    if name := match(as_text(kind), letters):
        return letters[name]
    raise InputError(f"{path}: the type of critical {quote(kind)} is unknown; {hint(kind, LETTERS)}")
