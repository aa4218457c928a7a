"""Read the fighters in a user's spreadsheet."""

import warnings
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from rmlab.core.rule_set import Rules
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.sheet_totals import FLAT
from rmlab.files.fighters.editions import check_has_totals, leave_out_rm2_bonuses
from rmlab.files.fighters.headings import FIGHTER_SHEET, with_weapons_in
from rmlab.files.fighters.rows import FighterRow, check_no_gaps, fighter_in, rows_of
from rmlab.files.fighters.totals import Answers, is_plain, question_about, which_total, with_total

# The rows of one block, and the fighter that each makes.
_RowsAndFighters = tuple[list[FighterRow], list[Fighter]]


@dataclass(frozen=True)
class FighterSheet:
    """The fighters of a file, and how it was read.

    `passed_over` names the columns and sheets that were not used. `note` is what else the user must be told.
    """

    fighters: list[Fighter]
    passed_over: tuple[str, ...]
    note: str


def read_fighters(path: Path, rules: Rules) -> list[Fighter]:
    """Read a sheet for code, which is told of an edition by a warning."""
    sheet = read_fighter_sheet(path, rules, {})
    if sheet.note:
        warnings.warn(f"{path.name}: {sheet.note}", stacklevel=3)
    return sheet.fighters


def read_fighter_sheet(path: Path, rules: Rules, answers: Answers) -> FighterSheet:
    """Read a sheet. `rules` only supply the names of a user's own weapons and maneuvers, and change no number.

    Raises `WhichTotal` if it needs `answers` that it was not given.
    """
    blocks, other_sheets = FIGHTER_SHEET.read_blocks(path)
    read: list[_RowsAndFighters] = []
    unused: list[str] = []
    about_rm2, count = "", 0
    for block in blocks:
        rules = with_weapons_in(block, rules)
        block = FIGHTER_SHEET.with_columns_named(block, rules)
        unused += [block.titles[place] for place in block.other_columns() if block.titles[place]]
        rows = rows_of(block, rules)
        for row in rows:
            count += 1
            row.cells.setdefault("name", f"Fighter {count}")
        about_rm2 = leave_out_rm2_bonuses(rows, rules) or about_rm2
        for row, (total, flat) in product(rows, FLAT.items()):
            if answers.get(flat) and is_plain(row, total, rules):
                row.move(flat, total)
        found = [fighter_in(row, rules) for row in rows]
        check_no_gaps(rows, found)
        read.append((rows, found))

    if questions := _open_questions(read, answers, rules):
        raise which_total(path, questions, about_rm2)

    fighters: list[Fighter] = []
    for rows, found in read:
        for row in rows:
            check_has_totals(row, about_rm2)
        fighters += with_total("total_db", rows, with_total("total_ob", rows, found, rules), rules)
    note = about_rm2 and f"{about_rm2} They are left out, and each OB and DB is the sheet's total."
    return FighterSheet(fighters, (*dict.fromkeys(unused), *(f"sheet {name}" for name in other_sheets)), note)


def _open_questions(read: list[_RowsAndFighters], answers: Answers, rules: Rules) -> dict[str, str]:
    """Ask once for the whole file whether a plain "ob", or a plain "db", is the total, unless that is answered."""
    questions: dict[str, str] = {}
    for (total, flat), (rows, fighters) in product(FLAT.items(), read):
        if flat not in {*answers, *questions} and (question := question_about(total, rows, fighters, rules)):
            questions[flat] = question
    return questions
