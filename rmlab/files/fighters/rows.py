"""Make a fighter from the cells of his row, before any total is reckoned, and refuse a row that could be misread."""

import re
from dataclasses import dataclass, field

import polars as pl

from rmlab.core.rule_set import Rules
from rmlab.errors import CodeName, InputError, quote
from rmlab.fighters.attack_line import attack_line
from rmlab.fighters.fields import FIELDS, cleaned_field
from rmlab.fighters.fighter import Fighter, size_problem
from rmlab.fighters.notation import is_a_printed_db, spelt_out, weapon_and_bonus, weapon_and_material
from rmlab.files.fighters.headings import began_as_ours, is_in_our_names
from rmlab.files.places import error_in
from rmlab.files.sheets.cells import tidy_cells
from rmlab.files.sheets.records import Records
from rmlab.files.sheets.totals import TOTALS

_RANKS = ("ranks", "category_ranks", "two_weapon_ranks")
# The best materials give this much. A higher number beside a weapon is more likely his whole OB with it.
_HIGHEST_WEAPON_BONUS = 30


@dataclass
class FighterRow:
    """One row of a sheet of fighters.

    `cells` has those that are filled, and `where` the place of each column, both by the field that it gives.
    `needs` has each total that must be given, because a stat bonus that counts in it was left out.
    """

    block: Records
    index: int
    cells: dict[str, str]
    where: dict[str, int]
    needs: set[str] = field(default_factory=set)

    def has(self, *names: str) -> bool:
        return any(name in self.cells for name in names)

    def move(self, name: str, meant: str) -> None:
        """Read a cell as another field than its heading says."""
        self.cells[meant], self.where[meant] = self.cells.pop(name), self.where[name]

    def refuse(self, name: str, *problem: object) -> InputError:
        return self.block.refuse(*problem, column=self.where[name], row=self.index)

    def refuse_empty(self, name: str, accepts: str) -> InputError:
        return self.block.refuse_empty(name, accepts, column=self.where[name], row=self.index)

    def check(self, name: str, rules: Rules) -> None:
        """Refuse a cell that its column cannot take."""
        try:
            if name in TOTALS:
                TOTALS[name].clean(pl.Series([self.cells[name]]), rules, None)
            elif name in FIELDS:
                others = {"sidearm_ob": self.cells.get("sidearm_ob")}
                for each, value in spelt_out({name: self.cells[name]}, rules, others).items():
                    cleaned_field(each, value, rules)
        except InputError as error:
            problem, pointer = _first_line_and_rest(error)
            raise InputError(self.refuse(name, *problem), *pointer) from None


def _first_line_and_rest(error: InputError) -> tuple[list[object], list[object]]:
    """Cut an error's parts at the end of its first line. Any later lines point at a place in the cell."""
    for index, part in enumerate(error.parts):
        end, new_line, rest = str(part).partition("\n")
        if new_line:
            return [*error.parts[:index], end], [new_line, rest, *error.parts[index + 1 :]]
    return error.parts, []


def rows_of(block: Records, rules: Rules) -> list[FighterRow]:
    """Tidy a block's cells into rows, and move each cell that is plainly another field than its heading says."""
    columns = tidy_cells(block, FIELDS | TOTALS, stats_are_bonuses=began_as_ours(block))
    rows = [
        FighterRow(
            block, index, {name: cell for name, cell in zip(columns, cells, strict=True) if cell}, dict(block.where)
        )
        for index, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    for row in rows:
        if row.has("attacks") and not row.has("weapon") and _attacks_are_a_weapon(row, rules):
            row.move("attacks", "weapon")
        if is_a_printed_db(row.cells.get("total_db", "")) and not row.has("db"):
            row.move("total_db", "db")
    return rows


def _attacks_are_a_weapon(row: FighterRow, rules: Rules) -> bool:
    """Tell whether a cell under Attacks names a weapon, as one column may have lines for some and weapons for others.

    There "+60 scimitar" is a line, if nothing else gives an OB.
    """
    text = row.cells["attacks"]
    if not re.search("[0-9/]", text):
        return True
    if is_in_our_names(row.block) or not weapon_and_bonus(text, rules):
        return False
    return text[0].isalpha() or row.has(*_RANKS, "total_ob", "ob")


def fighter_in(row: FighterRow, rules: Rules) -> Fighter:
    """Make a row's fighter. Where the row has a total, his `ob` or `db` has yet to be fitted to it."""
    given = {name: cell for name, cell in row.cells.items() if name not in (*TOTALS, "edition")}
    if not row.has("hit_points"):
        raise row.refuse_empty("hit_points", FIELDS["hit_points"].accepts)
    if not row.has("weapon", "attacks"):
        name = "weapon" if "weapon" in row.where else "attacks"
        raise row.refuse_empty(name, FIELDS[name].accepts)
    if row.has("total_ob") and row.has("parry_material"):
        given.setdefault("ob", given["parry_material"])  # It is a part of the `ob` that the total will give.
    try:
        fighter = Fighter(**given, rules=rules)  # type: ignore[arg-type]
    except InputError as error:
        for name in row.cells:
            row.check(name, rules)
        raise error_in(row.block.place(row.index), error) from None
    if not began_as_ours(row.block):
        if problem := size_problem(fighter, rules):
            raise row.refuse("size", problem)
        _check_ob_is_not_repeated(fighter, row)
    _check_totals_are_not_repeated(fighter, row)
    _check_number_by_weapon(fighter, row, rules)
    if row.has("total_ob") and fighter.off_hand and fighter.two_weapon_ranks is None:
        # The total holds his skill with two weapons. With 0 ranks in it, his other OB would swell to make up for them.
        return fighter.tune(rules, two_weapon_ranks=fighter.ranks)
    return fighter


def _check_ob_is_not_repeated(fighter: Fighter, row: FighterRow) -> None:
    line_obs = [attack.ob for attack in attack_line(fighter.attacks, fighter.weapon).attacks]
    if fighter.ob and fighter.ob in line_obs and "other" not in row.block.titles[row.where["ob"]].casefold():
        raise row.refuse(
            "ob",
            CodeName("ob"),
            f" {quote(row.cells['ob'])} is in the attacks already, and would be added to them; "
            "clear it, or head the column Other OB if it is a further bonus",
        )


def _check_totals_are_not_repeated(fighter: Fighter, row: FighterRow) -> None:
    if fighter.attacks and row.has("total_ob"):
        raise row.refuse("total_ob", "a creature's attacks each have their whole OB; clear this cell")
    if row.has("total_db") and "(" in row.cells.get("at", ""):
        raise row.refuse("total_db", f"{quote(row.cells['at'])} has the whole DB; clear this cell")


def _check_number_by_weapon(fighter: Fighter, row: FighterRow, rules: Rules) -> None:
    """Refuse a number in a weapon's cell that could be its bonus or his whole OB, where ranks or stats make those differ."""
    if not row.has("weapon") or row.has("attacks", "total_ob"):
        return
    if fighter.attacks:
        is_unclear = row.has(*_RANKS) and not is_in_our_names(row.block)
    else:
        found = weapon_and_bonus(weapon_and_material(row.cells["weapon"], rules)[0], rules)
        is_unclear = bool(found and found[1] > _HIGHEST_WEAPON_BONUS and row.has(*_RANKS, "st", "ag"))
    if is_unclear:
        raise row.refuse(
            "weapon",
            f"the number in {quote(row.cells['weapon'])} may be a weapon's bonus or his whole OB; "
            'name one weapon here, and put the number under "Other OB" or "Total OB"',
        )


def check_no_gaps(rows: list[FighterRow], fighters: list[Fighter]) -> None:
    """Refuse an empty AT or OB among filled ones. Only in our own names does that mean AT 1, or no bonus."""
    if is_in_our_names(rows[0].block):
        return
    block, where = rows[0].block, rows[0].where
    has_ats = any(row.has("at") for row in rows)
    obs = next((name for name in ("total_ob", "ob") if any(row.has(name) for row in rows)), None)
    if obs == "ob" and "other" in block.titles[where["ob"]].casefold():
        obs = None
    for row, fighter in zip(rows, fighters, strict=True):
        if has_ats and not row.has("at") and "(" not in row.cells.get("db", ""):
            raise row.refuse_empty("at", "an armor type, as in the other rows: 1 for no armor")
        if obs and not fighter.attacks and not row.has("total_ob", "ob", *_RANKS):
            name = obs if obs in row.where else "ob"
            raise row.refuse_empty(name, "a number, as in the other rows, unless he has ranks or attacks")
