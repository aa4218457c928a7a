"""The one place where a table is checked, whatever its format."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from rmlab.core.tables import known
from rmlab.core.tables.cells import LETTERS, TINY, TYPES, Cell, parse_cell
from rmlab.core.tables.criticals import CriticalTable
from rmlab.core.tables.model import ARMOR_TYPES, Table
from rmlab.errors import nearest, quote
from rmlab.files.tables.checks import columns, rows
from rmlab.files.tables.draft import ALL, NAME, Draft, Finding, Spot
from rmlab.files.tables.weapon import read_properties
from rmlab.names import key

_SPLIT_PART = re.compile(rf"[A-E][{''.join(TYPES)}]?")
_LEAST_TYPED = 50


@dataclass
class Checked:
    """`findings` is all that was found. `errors` still stand, and `changes` were made.

    `table`, or `criticals` for a table of those, has every cell that could be read, and is sound only if there are no errors.
    """

    file: Path
    name: str
    table: Table | None = None
    criticals: CriticalTable | None = None
    size: int | None = None
    keeps: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    changes: list[Finding] = field(default_factory=list)
    fix: bool = False
    keep: bool = False

    @property
    def content(self) -> Table | CriticalTable | None:
        return self.table or self.criticals

    def copy(self) -> "Checked":
        """One in which more can be found, while this stays as it is."""
        return replace(
            self, keeps={*self.keeps}, findings=[*self.findings], errors=[*self.errors], changes=[*self.changes]
        )

    def settle(self, finding: Finding) -> bool:
        """Record a finding, and say whether its suggestion is to be taken."""
        if finding.key and self.keeps & {finding.key, ALL}:
            return False
        self.findings.append(finding)
        kept = self.keep and finding.key is not None
        taken = self.fix and finding.suggestion is not None and not kept
        if taken:
            self.changes.append(finding)
        elif finding.level == "error" and not kept:
            self.errors.append(finding)
        return taken


def check(draft: Draft, *, fix: bool = False, keep: bool = False) -> Checked:
    """`fix` takes the suggestions, and `keep` takes readable cells as typed. With both, only the rest are fixed."""
    checked = Checked(draft.file, draft.name, size=draft.size, keeps=set(draft.keeps), fix=fix, keep=keep)
    about = Finding("error", draft.file, draft.name, "")
    for finding in draft.findings:
        checked.settle(finding)
    if draft.name not in known.weapons() and not draft.name_is_meant:
        checked.settle(replace(about, level="note", problem=_about_a_new_name(draft.name), spot=Spot(0, NAME)))
    splits = known.usual_splits_of(draft.name) | draft.splits
    for letter, parts in draft.splits.items():
        if letter not in tuple("FGHIJ") or not 0 < len(parts) <= 5 or not all(map(_SPLIT_PART.fullmatch, parts)):
            del splits[letter]
            checked.settle(
                replace(
                    about, problem=f'the split of {letter} must be up to five criticals from A to E: "split F,EI,AC"'
                )
            )
    weapon = read_properties(draft, about, checked.settle)
    ordinary, unmodified = rows.lay_out(draft, about, checked.settle)
    if not ordinary:
        return checked
    cells = [columns.check_column(ordinary, at, about, checked.settle) for at in ARMOR_TYPES]
    lone = [[columns.check_column([row], at, about, checked.settle)[0] for row in unmodified] for at in ARMOR_TYPES]
    if ordinary[-1].span[1] not in known.caps(draft.name)[:-1]:  # A smaller size has too few cells to tell a stray by.
        _check_types(ordinary, cells, about, checked)
    _check_erratum(ordinary, cells, about, checked)
    default = _default_type(draft, about, checked)

    def line(source: list[list[Cell]], index: int) -> list[Cell]:
        typed = [column[index] for column in source]
        return [Cell(c.hits, c.critical + default) if len(c.critical) == 1 else c for c in typed] if default else typed

    by_total: dict[int, list[Cell]] = {}
    for index, row in enumerate(ordinary):
        by_total |= dict.fromkeys(row.totals, line(cells, index))
    dice = {row.span: line(lone, index) for index, row in enumerate(unmodified)}
    table = Table.from_rows(draft.name, "yours", by_total, dice, splits)
    checked.table = replace(table, weapon=weapon, weapon_is_borrowed=draft.weapon_is_borrowed)
    return checked


def nearest_weapon(name: str) -> str:
    return known.nicknames().get(key(name)) or nearest(name, known.weapons(), always=True)[0]


def _about_a_new_name(name: str) -> str:
    meant = nearest_weapon(name)
    if key(name) in known.nicknames():
        return f"{quote(name)} becomes a weapon of its own; if this is the {meant} table, name it {quote(meant)}"
    return f"{quote(name)} matches no weapon, so it is a new one; the nearest known name is {quote(meant)}"


def _check_types(laid: list[rows.Laid], cells: list[list[Cell]], about: Finding, checked: Checked) -> None:
    """A type that one cell alone has is a slip, unless it is one that any hand weapon can do."""
    letters = [cell.critical[1] for column in cells for cell in column if len(cell.critical) == 2]
    strays = (
        {letter for letter in set(letters) if letters.count(letter) == 1} if len(letters) >= _LEAST_TYPED else set()
    )
    for at, column in zip(ARMOR_TYPES, cells if strays else [], strict=False):
        for index, cell in enumerate(column):
            if cell.critical[1:] in strays:
                near = [
                    other.critical[1:]
                    for other in column[max(index - 2, 0) : index + 3]
                    if other.critical[1:] not in ("", TINY, *strays)
                ]
                better = Cell(cell.hits, cell.critical[0] + max(near or letters, key=(near or letters).count))
                finding = columns.about_cell(
                    about, laid[index], at, f"is the only {TYPES[cell.critical[1]]} critical in the table", cell
                )
                common = cell.critical[1] in "SPK"
                if checked.settle(
                    replace(finding, level="note") if common else replace(finding, suggestion=str(better))
                ):
                    column[index] = better


def _check_erratum(laid: list[rows.Laid], cells: list[list[Cell]], about: Finding, checked: Checked) -> None:
    if not (erratum := known.extras().get(key(about.table), {}).get("erratum")):
        return
    column = cells[erratum["at"] - 1]
    for index, row in enumerate(laid):
        if row.span == (erratum["total"],) * 2 and str(column[index]) == erratum["printed"]:
            finding = columns.about_cell(
                about, row, erratum["at"], "is as printed, but the publisher's erratum corrects it", column[index]
            )
            if checked.settle(replace(finding, level="note", suggestion=erratum["corrected"])):
                column[index] = parse_cell(erratum["corrected"]) or Cell()


def _default_type(draft: Draft, about: Finding, checked: Checked) -> str:
    usual = known.weapons().get(draft.name, {}).get("critical")
    if not (draft.default_type and usual) or draft.default_type == LETTERS[usual]:
        return draft.default_type
    given = TYPES[draft.default_type]
    finding = replace(
        about,
        level="note",
        problem=f"its criticals are {given}, where the {draft.name}'s are {usual}",
        cell=given,
        suggestion=usual,
        key="type",
    )
    return LETTERS[usual] if checked.settle(finding) else draft.default_type
