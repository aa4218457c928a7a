"""Make a fighter from the cells of his row, before any total is reckoned, and mark the cells that could be misread."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from rmlab import limits
from rmlab.core.engine.checks import clean_value
from rmlab.core.rule_set import Rules
from rmlab.core.tables.criticals import MATERIALS
from rmlab.errors import CodeName, InputError, quote
from rmlab.fighters.attack_line import attack_line
from rmlab.fighters.fields import FIELD_NAMES, FIELDS, WEAPON_FIELDS, cleaned_field
from rmlab.fighters.fighter import Fighter, size_problem
from rmlab.fighters.notation import is_a_line, is_a_printed_db, spelt_out, weapon_and_bonus, weapon_and_material
from rmlab.fighters.traits import trait_column, trait_of, with_traits_together
from rmlab.files.fighters.headings import ARMED_BY, DECLARED, LATER_ATTACKS, OBS, began_as_ours, is_in_our_names
from rmlab.files.places import error_in
from rmlab.files.sheets.cells import tidy_cells
from rmlab.files.sheets.kin import as_its_kin
from rmlab.files.sheets.records import Records
from rmlab.files.sheets.totals import TOTALS
from rmlab.names import key

# The words in a cell that may be a weapon's name: those that are in no bracket, and after any material.
_NAME_IN_A_CELL = re.compile(
    rf"[(\[][^)\]]*|(?:(?:{'|'.join(MATERIALS)})(?:al)? )?"
    r"(?P<name>(?:\b[12][- ]?(?=h\b|handed))?[^\W\d]+(?:[ -][^\W\d]+)*)",
    re.IGNORECASE,
)
# As a module prints them: Y, N*, and Y10 for a shield with a bonus of 10.
_SHIELD = re.compile(r"(?:(?P<yes>Y)(?:es)? ?\(?(?P<bonus>[-+]?\d\d?)?\)?|N)[*†‡]*", re.IGNORECASE)
_GIVEN = set(FIELD_NAMES.values())
# No other cell is checked against these. If they are bad, a stand-in lets the rest of the row be checked.
_STAND_INS = {"name": "Fighter", "level": "1", "hit_points": "1"}
_RANKS = ("ranks", "category_ranks", "two_weapon_ranks")
# The best materials give this much. A higher number beside a weapon is more likely his whole OB with it.
_HIGHEST_WEAPON_BONUS = 30


@dataclass
class FighterRow:
    """One row of a sheet of fighters.

    `cells` has those that are filled, and `where` the place of each column, both by the field that it gives.
    `needs` has each total that must be given, because a stat bonus that counts in it was left out.
    `fighter` is None until he is made, and stays so if a bad cell prevents it.
    """

    block: Records
    index: int
    cells: dict[str, str]
    where: dict[str, int]
    needs: set[str] = field(default_factory=set)
    shield_bonus: int = 0
    fighter: Fighter | None = None

    @property
    def is_bad(self) -> bool:
        return self.index in self.block.bad

    @property
    def has_a_say(self) -> bool:
        """Whether it counts in what is decided for the whole sheet."""
        return self.index not in self.block.damaged

    @property
    def has_a_printed_db(self) -> bool:
        return any(is_a_printed_db(self.cells.get(name, "")) for name in ("at", "db"))

    def is_sound(self, name: str) -> bool:
        """Tell whether a field's cell is filled, and not marked as bad."""
        return self.has(name) and self.block.bad.get(self.index, {}).keys().isdisjoint([None, self.where.get(name)])

    def has(self, *names: str) -> bool:
        return any(name in self.cells for name in names)

    def move(self, name: str, meant: str) -> None:
        """Read a cell as another field than its heading says."""
        self.cells[meant], self.where[meant] = self.cells.pop(name), self.where[name]

    def reject(self, name: str, *problem: object, cause: object = None) -> None:
        self.block.reject([self.index], self.where[name], *problem, cause=cause)

    def reject_empty(self, name: str, accepts: str) -> None:
        self.block.reject_empty([self.index], self.where[name], name, accepts)


def rows_of(block: Records, rules: Rules) -> list[FighterRow]:
    """Tidy a block's cells into rows, and move each cell that is plainly another field than its heading says."""
    traits = {name: trait_column(trait) for name in block.where if (trait := trait_of(name))}
    columns = tidy_cells(block, DECLARED | traits, stats_are_bonuses=began_as_ours(block))
    for name in columns:
        # If a saved party names a weapon that we lack, it is the user's own, and has gone missing.
        if name in (*WEAPON_FIELDS, *ARMED_BY, *LATER_ATTACKS) and not began_as_ours(block):
            read = {cell: _with_kin(cell, block, rules) for cell in dict.fromkeys(columns[name])}
            columns[name] = [read[cell] for cell in columns[name]]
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
        if row.cells.get("creature", "") in tuple("TSMLH") and key(block.titles[row.where["creature"]])[:4] == "size":
            del row.cells["creature"]  # A size with no slash after it changes no roll.
        if found := _SHIELD.fullmatch(row.cells.get("shield", "")):
            row.cells["shield"], row.shield_bonus = "Yes" if found["yes"] else "No", int(found["bonus"] or 0)
    return rows


def _with_kin(cell: str, block: Records, rules: Rules) -> str:
    """Put the nearest kin in place of each weapon in a cell that we lack, as in "+10 magic katana" or "75 halberd"."""

    def as_kin(found: re.Match[str]) -> str:
        name = found["name"]
        is_known = not name or key(found[0]) in rules.arsenal.spellings
        return found[0] if is_known else found[0].removesuffix(name) + as_its_kin(name, block, rules)

    if key(cell) in ("none", "0xx"):
        return ""
    return cell if key(cell) in rules.arsenal.spellings else _NAME_IN_A_CELL.sub(as_kin, cell)


def check_cells(row: FighterRow, rules: Rules) -> None:
    """Mark each cell that its field cannot take, and each that is needed but empty."""
    for name, cell in row.cells.items():
        if problem := problem_with(name, cell, rules, has_sidearm_ob=name == "sidearm" and row.has("sidearm_ob")):
            row.reject(name, problem)
    if not row.has("hit_points"):
        row.reject_empty("hit_points", FIELDS["hit_points"].accepts)
    if not row.has(*ARMED_BY):
        name = next(name for name in ARMED_BY if name in row.where)
        row.reject_empty(name, FIELDS[name].accepts if name in FIELDS else "an OB and a weapon, such as 75bs")


@lru_cache(maxsize=4 * limits.FIGHTERS)
def problem_with(name: str, cell: str, rules: Rules, *, has_sidearm_ob: bool = False) -> InputError | None:
    """Check one cell by itself. The answers are cached, since the cells of a long sheet repeat."""
    try:
        if name in TOTALS:
            clean_value(TOTALS[name], cell, rules)
        elif name in FIELDS or trait_of(name):
            for each, value in spelt_out({name: cell}, rules, {"sidearm_ob": 0 if has_sidearm_ob else None}).items():
                cleaned_field(each, value, rules)
    except InputError as error:
        return InputError(error)  # A copy, which holds no traceback.
    return None


def _attacks_are_a_weapon(row: FighterRow, rules: Rules) -> bool:
    """Tell whether a cell under Attacks names a weapon, as one column may have lines for some and weapons for others.

    There "+60 scimitar" is a line, if nothing else gives an OB.
    """
    text = row.cells["attacks"]
    if not re.search("[0-9/]", text):
        return bool(problem_with("attacks", text, rules))
    if is_in_our_names(row.block) or not weapon_and_bonus(text, rules):
        return False
    return text[0].isalpha() or row.has(*_RANKS, "total_ob", "ob")


def fighter_in(row: FighterRow, rules: Rules) -> Fighter | None:
    """Make a row's fighter, if its cells allow. Where it has a total, his `ob` or `db` has yet to be fitted to it."""
    given = {name: cell for name, cell in row.cells.items() if name in _GIVEN or trait_of(name)}
    if row.is_bad:
        if not row.block.bad[row.index].keys() <= {row.where[name] for name in _STAND_INS if name in row.where}:
            return None
        given |= _STAND_INS
    if row.has("total_ob") and row.has("parry_material"):
        given.setdefault("ob", given["parry_material"])  # It is a part of the `ob` that the total will give.
    try:
        fighter = Fighter(**with_traits_together(given), rules=rules)
    except InputError as error:
        problem = error_in(row.block.place(row.index), InputError(error, cause=error.cause or str(error)))
        row.block.mark([row.index], row.where.get(error.field or ""), lambda _: problem)
        return None
    if not began_as_ours(row.block):
        if misplaced := size_problem(fighter, rules):
            row.reject("size", misplaced, cause="size")
        _check_ob_is_not_repeated(fighter, row)
    _check_totals_are_not_repeated(fighter, row)
    _check_number_by_weapon(fighter, row, rules)
    if row.shield_bonus and not row.has_a_printed_db:
        fighter = fighter.tune(rules, db=fighter.db + row.shield_bonus)
    if row.has("total_ob") and fighter.off_hand and fighter.two_weapon_ranks is None:
        # The total holds his skill with two weapons. With 0 ranks in it, his other OB would swell to make up for them.
        return fighter.tune(rules, two_weapon_ranks=fighter.ranks)
    return fighter


def _check_ob_is_not_repeated(fighter: Fighter, row: FighterRow) -> None:
    if (
        not (fighter.attacks and fighter.ob and row.has("ob"))
        or "other" in row.block.titles[row.where["ob"]].casefold()
    ):
        return
    if fighter.ob in [attack.ob for attack in attack_line(fighter.attacks, fighter.weapon).attacks]:
        row.reject(
            "ob",
            CodeName("ob"),
            f" {quote(row.cells['ob'])} is in the attacks already, and would be added to them; "
            "clear it, or head the column Other OB if it is a further bonus",
            cause="repeated",
        )


def _check_totals_are_not_repeated(fighter: Fighter, row: FighterRow) -> None:
    if fighter.attacks and row.has("total_ob"):
        row.reject("total_ob", "a creature's attacks each have their whole OB; clear this cell")
    if row.has("total_db") and "(" in row.cells.get("at", ""):
        row.reject("total_db", f"{quote(row.cells['at'])} has the whole DB; clear this cell", cause="repeated")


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
        row.reject(
            "weapon",
            f"the number in {quote(row.cells['weapon'])} may be a weapon's bonus or his whole OB; "
            'name one weapon here, and put the number under "Other OB" or "Total OB"',
            cause="bonus or OB",
        )


def check_no_gaps(rows: list[FighterRow], rules: Rules) -> None:
    """Mark an empty AT or OB among filled ones. Only in our own names does that mean AT 1, or no bonus."""
    block = rows[0].block
    if is_in_our_names(block):
        return
    # If every row has a gap, each has lost its say, and would then pass for want of a filled cell beside it.
    judged = [row for row in rows if row.has_a_say] or rows
    filled = {name for row in judged for name in row.cells if name in block.where}
    obs = next((name for name in ("total_ob", "ob", *OBS) if name in filled), None)
    if obs == "ob" and "other" in block.titles[block.where["ob"]].casefold():
        obs = None
    for row in rows:
        if "at" in filled and not row.has("at") and "(" not in row.cells.get("db", ""):
            row.reject_empty("at", "an armor type, as in the other rows: 1 for no armor")
        if not obs or row.has("total_ob", "ob", "attacks", *OBS, *_RANKS):
            continue
        if not any(is_a_line(row.cells.get(name, ""), rules) for name in ("weapon", "attack")):
            row.reject_empty(obs, "a number, as in the other rows, unless he has ranks or attacks")
