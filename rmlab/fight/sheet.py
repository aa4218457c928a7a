"""Fighters from a user's spreadsheet."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.engine.grid import as_series
from rmlab.engine.headings import heading_key, headings
from rmlab.engine.totals import COUNTED, FLAT, TOTALS, flat_bonus
from rmlab.engine.typed import places, tidy_cells
from rmlab.errors import InputError, hint, quote
from rmlab.fight.fields import FIELD_NAMES, FIELDS, cleaned_field
from rmlab.fight.fighter import Fighter, size_problem, with_weapons_of
from rmlab.names import is_remark
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules
from rmlab.tables.readers.sheet import Block, read_blocks

REQUIRED = ("hit_points", "weapon")
_HEADINGS = FIELD_NAMES | headings(TOTALS.values(), {})
# The parts of a creature's line, such as 70D, 3(30) and 60MCl/40MBi.
_STAT_LINE = {
    "hit_points": re.compile(r"\d+\s?[A-H]"),
    "at": re.compile(r"\d+\s*\(.+\)"),
    "weapon": re.compile(r"\d\d+\s?[A-Za-z]{2}.*"),
}


def read_fighters(path: Path, rules: Rules) -> list[Fighter]:
    blocks, _ = read_blocks(path, _meaning, set(REQUIRED), limits.FIGHTERS)
    fighters: list[Fighter] = []
    for block in blocks:
        where = places(block, (_field_at(block, place) for place in range(len(block.titles))))
        _check_others(block, where)
        cells = tidy_cells(block, where, FIELDS | TOTALS)
        records = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        found = [
            _fighter(
                record | {"name": record.get("name") or f"Fighter {len(fighters) + row + 1}"}, block, where, row, rules
            )
            for row, record in enumerate(records)
        ]
        for name in TOTALS:
            if name in where:
                found = _with_total(name, found, records, block, where, with_weapons_of(found, rules))
        fighters += found
    return fighters


def _meaning(heading: str) -> str | None:
    return _HEADINGS.get(heading_key(heading))


def _field_at(block: Block, place: int) -> str | None:
    """Under "Parry", a percentage is a share of OB and not a declared parry."""
    name = _meaning(block.titles[place])
    if name == "parry" and any(cell.endswith("%") for cell in block.cells(place)):
        return "parry_share"
    return name


def _check_others(block: Block, where: Mapping[str, int]) -> None:
    """A fighter has nowhere to keep another column, so only remarks, and numbers for the rows, are passed over."""
    for place, title in enumerate(block.titles):
        if place in where.values() or is_remark(title) or not any(cells := block.cells(place)):
            continue
        if cells in ([str(first + row) for row in range(len(cells))] for first in (0, 1)) and not title.strip("#"):
            continue
        if title:
            problem = f"the field {quote(title)} is unknown; {hint(title, ['name', *FIELDS, 'notes'])}"
            raise block.refuse(problem, place)
        if number := next((cell for cell in cells if re.fullmatch(r"[-+−]?[\d.,]+", cell)), None):
            raise block.refuse(f"a column has no heading, but holds {quote(number)}; give it one, or clear it", place)


def _fighter(record: Mapping[str, str], block: Block, where: Mapping[str, int], row: int, rules: Rules) -> Fighter:
    try:
        fighter = Fighter(**{name: cell for name, cell in record.items() if cell and name not in TOTALS}, rules=rules)  # type: ignore[arg-type]
    except InputError as error:
        for name in REQUIRED:
            if not record[name]:
                raise block.refuse_empty(name, FIELDS[name].accepts, where[name], row) from None
        for name in FIELDS:
            if name in where:
                _check_cell(name, record[name], block, where[name], row, rules)
        raise InputError(f"{block.place(row)}: {error}") from None
    if problem := size_problem(fighter, rules):
        raise block.refuse(problem, where["size"], row)
    return fighter


def _check_cell(name: str, cell: str, block: Block, place: int, row: int, rules: Rules) -> None:
    try:
        if name in TOTALS:
            TOTALS[name].clean(pl.Series([cell]), rules, None)
        else:
            cleaned_field(name, cell, rules)
    except InputError as error:
        problem = str(error)
        if name in _STAT_LINE and _STAT_LINE[name].fullmatch(cell):
            problem = (
                f"{name} {quote(cell)} looks like part of a creature's stat line, which rmlab does not read; "
                "give hit points, AT, DB, OB, weapon and size a column each"
            )
        raise block.refuse(problem, place, row) from None


def _with_total(
    name: str,
    fighters: list[Fighter],
    records: Sequence[Mapping[str, str]],
    block: Block,
    where: Mapping[str, int],
    rules: Rules,
) -> list[Fighter]:
    """Fighters whose flat bonus makes up their total. A Total DB is the one against a melee attack from the front."""
    for row, record in enumerate(records):
        _check_cell(name, record[name], block, where[name], row, rules)
    total, flat = TOTALS[name].clean(pl.Series([record[name] for record in records]), rules), FLAT[name]
    values = {"weapon": ["broadsword"] * len(fighters)} | {
        column: [getattr(fighter, column.removeprefix("attacker_")) for fighter in fighters]
        for column in ("at", *COUNTED[name])
    }
    values[flat] = [record.get(flat, "") for record in records]
    scenarios = pl.DataFrame([COLUMNS[column].clean(as_series(column, each), rules) for column, each in values.items()])
    bonuses = flat_bonus(total, scenarios, rules, block, where)
    for row, bonus in enumerate(bonuses):
        _check_cell(flat, str(bonus or 0), block, where[name], row, rules)
    return [fighter.tune(rules, **{flat: bonus}) for fighter, bonus in zip(fighters, bonuses, strict=True)]
