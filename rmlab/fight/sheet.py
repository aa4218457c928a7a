"""Fighters from a user's spreadsheet."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.engine.grid import as_series
from rmlab.engine.totals import COUNTED, FLAT, TOTALS, flat_bonus
from rmlab.engine.typed import tidy_cells
from rmlab.errors import InputError, quote
from rmlab.fight.arms import main_arms
from rmlab.fight.attack_line import attack_line
from rmlab.fight.columns import attack_columns
from rmlab.fight.fields import FIELDS, cleaned_field
from rmlab.fight.fighter import Fighter, size_problem, with_weapons_of
from rmlab.fight.notation import spelt_out
from rmlab.fight.sheet_headings import NEEDED, columns_of, needed_column
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.value import Rules
from rmlab.tables.readers.sheet import Block, read_blocks


def read_fighters(path: Path, rules: Rules) -> list[Fighter]:
    blocks, _ = read_blocks(path, needed_column, NEEDED, limits.FIGHTERS)
    fighters: list[Fighter] = []
    for block in blocks:
        where = columns_of(block, rules)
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


def _fighter(record: Mapping[str, str], block: Block, where: Mapping[str, int], row: int, rules: Rules) -> Fighter:
    given = {name: cell for name, cell in record.items() if cell and name not in TOTALS}
    if "attacks" in given and "weapon" not in given and not re.search("[0-9/]", given["attacks"]):
        given["weapon"] = given.pop("attacks")  # One column may have lines for some and weapons for others.
        where = {**where, "weapon": where["attacks"]}
    if "hit_points" not in given:
        raise block.refuse_empty("hit_points", FIELDS["hit_points"].accepts, where["hit_points"], row)
    if "weapon" not in given and "attacks" not in given:
        name = "weapon" if "weapon" in where else "attacks"
        raise block.refuse_empty(name, FIELDS[name].accepts, where[name], row)
    try:
        fighter = Fighter(**given, rules=rules)  # type: ignore[arg-type]
    except InputError as error:
        for name, cell in given.items():
            if name in FIELDS:
                _check_cell(name, cell, block, where[name], row, rules)
        raise InputError(f"{block.place(row)}: {error}") from None
    if problem := size_problem(fighter, rules):
        raise block.refuse(problem, where["size"], row)
    _check_counted_once(fighter, record, block, where, row)
    if record.get("total_ob") and fighter.off_hand and fighter.two_weapon_ranks is None:
        # The total holds his skill with two weapons. With 0 ranks in it, his other OB would swell to make up for them.
        return fighter.tune(rules, two_weapon_ranks=fighter.ranks)
    return fighter


def _check_counted_once(
    fighter: Fighter, record: Mapping[str, str], block: Block, where: Mapping[str, int], row: int
) -> None:
    """A line has whole OBs and a whole DB, which another column may only repeat."""
    line_obs = [attack.ob for attack in attack_line(fighter.attacks, fighter.weapon).attacks]
    if fighter.ob and fighter.ob in line_obs and "other" not in block.titles[where["ob"]].casefold():
        problem = (
            f"ob {quote(record['ob'])} is in the attacks already, and would be added to them; "
            "clear it, or head the column Other OB if it is a further bonus"
        )
        raise block.refuse(problem, where["ob"], row)
    if fighter.attacks and record.get("total_ob"):
        raise block.refuse("a creature's attacks each have their whole OB; clear this cell", where["total_ob"], row)
    if record.get("total_db") and "(" in record.get("at", ""):
        raise block.refuse(f"{quote(record['at'])} has the whole DB; clear this cell", where["total_db"], row)


def _check_cell(name: str, cell: str, block: Block, place: int, row: int, rules: Rules) -> None:
    try:
        if name in TOTALS:
            TOTALS[name].clean(pl.Series([cell]), rules, None)
        else:
            for field, value in spelt_out({name: cell}, rules).items():
                cleaned_field(field, value, rules)
    except InputError as error:
        # The lines after the first point at a place in the cell.
        problem, new_line, pointer = str(error).partition("\n")
        raise InputError(f"{block.refuse(problem, place, row)}{new_line}{pointer}") from None


def _own_columns(total: str, fighter: Fighter, rules: Rules) -> Mapping[str, object]:
    """The scenario that a total is reckoned in. For an OB it is his main attack, just as a fight makes it."""
    if total == "total_db":
        return vars(fighter) | {"weapon": "broadsword"}
    return attack_columns(fighter, main_arms(fighter, rules).attacks[0], rules) | {"at": fighter.at}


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
    rows = [_own_columns(name, fighter, rules) for fighter in fighters]
    values = {column: [each[column] for each in rows] for column in ("weapon", "at", *COUNTED[name])}
    values[flat] = [
        getattr(each, flat) if record.get(flat) else None for each, record in zip(fighters, records, strict=True)
    ]
    scenarios = pl.DataFrame([COLUMNS[column].clean(as_series(column, each), rules) for column, each in values.items()])
    bonuses = flat_bonus(total, scenarios, rules, block, where)
    for row, bonus in enumerate(bonuses):
        _check_cell(flat, str(bonus or 0), block, where[name], row, rules)
    pairs = zip(fighters, bonuses, strict=True)
    return [fighter if bonus is None else fighter.tune(rules, **{flat: bonus}) for fighter, bonus in pairs]
