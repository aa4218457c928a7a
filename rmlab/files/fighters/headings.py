"""What each column of a sheet of fighters stands for. For some headings only the cells can tell."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from rmlab.core.rule_set import Rules
from rmlab.core.rules.headings import heading_key, headings
from rmlab.errors import InputError, listing, nearest, quote
from rmlab.fighters.fields import FIELD_NAMES, FIELDS, WEAPON_FIELDS
from rmlab.fighters.notation import SIZE_AND_CRIT, is_a_line
from rmlab.files.sheets.lines import column_letters
from rmlab.files.sheets.sheet import Records
from rmlab.files.sheets.totals import TOTALS
from rmlab.files.sheets.typed import places
from rmlab.names import is_remark, key

NEEDED = {"hit_points", "weapon"}
_HEADINGS = FIELD_NAMES | headings(TOTALS.values(), {}) | {"edition": "edition"}
# Each of these is the name, unless another column is.
_KINDS = ("type", "monster", "animal", "npc", "race")
_SIZE_WORDS = ["normal", "none", "small", "medium", "large", "superlarge", "huge"]
# A bestiary's columns that no fight uses. Two may share a heading, as in "Max Pace/MM Bonus".
_UNUSED = re.compile(
    r"(?:(?:base)?(?:rate|move|movement)|(?:max)?pace|m[mn]bonus|mm|speed|ms|aq|(?:#|no|number)?enc(?:ountered)?|#|"
    r"treasure|(?:bonus)?[ex]p|outlook|iq|habitat|climate|page|source){1,3}"
)
# A character sheet's columns that no fight uses. Gear, talents and initiative are not among them, since they would count.
_PROFESSION = "profession|prof|class|occupation"
_BACKGROUND = re.compile(
    rf"(?:{_PROFESSION}|race|species|culture|realm|(?:max|total|current)?(?:pps?|powerpoints)|spelllists?|"
    r"(?:xp|ep|exp|experience)(?:points)?|player(?:name)?|playedby|age|sex|gender|height|weight|hair|eyes|appearance|"
    r"alignment|religion|deity|languages?|homeland|background|personality|title|gold|gp|money|wealth|perception|"
    r"(?:memory|reasoning|empathy|presence)(?:bonus)?){1,2}|me|re|em|pr"
)
_LABELS = {"name": "Name", "notes": "Notes"} | {name: column.label for name, column in (FIELDS | TOTALS).items()}
_MOST_NAMED = 20
_NUMBER = re.compile(r"[-+−]?[\d.,]+")
# A workbook drops the sign of +6. A column of Constitutions with none above this is one of bonuses.
_HIGHEST_CO_BONUS = 25


def needed_column(heading: str) -> str | None:
    """What a heading stands for, where a creature's attacks will do for a weapon."""
    name = _HEADINGS.get(heading_key(heading))
    return "weapon" if name == "attacks" or heading_key(heading) == "attack" else name


def weapon_cells(block: Records) -> list[str]:
    """List the cells that may name a weapon."""
    return _cells_of(block, [needed_column(title) for title in block.titles], *WEAPON_FIELDS)


def is_in_our_names(block: Records) -> bool:
    """Whether a sheet is headed as code names the fields, so that each column means what its field does."""
    return "hit_points" in block.titles


def was_saved_by_us(block: Records) -> bool:
    """Whether a sheet began as a saved party or bestiary. What looks like a slip in another sheet is meant in this one."""
    return block.sheet.name == "Results" and is_in_our_names(block)


def columns_of(block: Records, rules: Rules) -> dict[str, int]:
    """Where each field is. A column that is no field is an error, unless it is known to be of no use in a fight."""
    words = [heading_key(title) for title in block.titles]
    names = [_field(word, _filled(block, place), words, rules) for place, word in enumerate(words)]
    for place, title in enumerate(block.titles):
        if was_saved_by_us(block) and title in ("spells", "attack"):
            names[place] = title
        if names[place] == "constitution" and not is_in_our_names(block) and _are_bonuses(_filled(block, place), names):
            names[place] = "co"
    kinds = [place for place, word in enumerate(words) if word in _KINDS or (word == "creature" and not names[place])]
    if kinds and "name" not in names:
        names[kinds[0]] = "name"
    # A creature's own size, as one letter, changes no roll.
    has_lines = any(is_a_line(cell, rules) for cell in _cells_of(block, names, "attacks", "weapon"))
    sizes = [place for place, name in enumerate(names) if has_lines and name == "size" and _are_letters(block, place)]
    where = places(block, (None if place in sizes else name for place, name in enumerate(names)))
    _check_others(block, where, [*kinds, *sizes])
    _check_monks(block, where)
    return where


def _field(word: str, cells: list[str], words: list[str], rules: Rules) -> str | None:
    name = _HEADINGS.get(word)
    if name == "parry" and any(cell.endswith("%") for cell in cells):
        return "parry_share"
    if name == "spells" and any(map(_NUMBER.fullmatch, cells)):
        return None  # It may be how many he can cast, or his OB with them.
    if word == "attack":
        is_the_only_one = not {"weapon", "attacks"} & {_HEADINGS.get(each) for each in words}
        return "attacks" if is_the_only_one or any(is_a_line(cell, rules) for cell in cells) else "attack"
    if word == "size" and any("/" in cell for cell in cells):
        return "creature"
    if word == "creature" and not all(map(_is_a_size, cells)):
        # Beside a column of names, one that has sizes too is a column of sizes with a slip in it.
        has_names = "name" in {_HEADINGS.get(each) for each in words}
        return "creature" if has_names and any(map(_is_a_size, cells)) else None
    return name


def _are_bonuses(cells: list[str], names: list[str | None]) -> bool:
    """Whether the cells under Constitution are its bonus, as those under any other stat are, and not the stat itself."""
    if any(re.match(r"[-+−–] ?[0-9]", cell) for cell in cells):
        return True
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,4}", cell)]
    return bool(numbers) and max(numbers) <= _HIGHEST_CO_BONUS and "co" not in names


def _is_a_size(cell: str) -> bool:
    return bool(SIZE_AND_CRIT.fullmatch(cell) or get_close_matches(key(cell[:20]), _SIZE_WORDS, cutoff=0.8))


def _filled(block: Records, place: int) -> list[str]:
    return [cell for cell in dict.fromkeys(block.cells(place)) if cell]


def _cells_of(block: Records, names: list[str | None], *wanted: str) -> list[str]:
    return [cell for place, name in enumerate(names) if name in wanted for cell in _filled(block, place)]


def _are_letters(block: Records, place: int) -> bool:
    return set(map(str.upper, _filled(block, place))) <= set("TSMLH-–—")


def _check_others(block: Records, where: Mapping[str, int], passed_over: list[int]) -> None:
    """A fighter has nowhere to keep another column, and one that he would miss must not be dropped in silence."""
    others = [
        place
        for place, title in enumerate(block.titles)
        if place not in (*where.values(), *passed_over) and not _is_unused(title) and any(block.cells(place))
    ]
    if unknown := [place for place in others if block.titles[place]]:
        raise _unknown_headings(block, unknown)
    for place in others:
        cells = block.cells(place)
        if cells in ([str(first + row) for row in range(len(cells))] for first in (0, 1)):
            continue
        if number := next((cell for cell in cells if _NUMBER.fullmatch(cell)), None):
            raise block.refuse(f"a column has no heading, but holds {quote(number)}; give it one, or clear it", place)


def _is_unused(title: str) -> bool:
    word = heading_key(title)
    return bool(is_remark(title) or _UNUSED.fullmatch(word) or _BACKGROUND.fullmatch(word))


def _unknown_headings(block: Records, unknown: list[int]) -> InputError:
    named = []
    for place in unknown[:_MOST_NAMED]:
        title = block.titles[place]
        guesses = nearest(title, _LABELS.values()) or [_LABELS[name] for name in nearest(title, _LABELS)]
        guess = f"; did you mean {listing(map(quote, guesses))}?" if guesses else ""
        named.append(f"{quote(title)} (column {column_letters(place)}{guess})")
    if len(unknown) > _MOST_NAMED:
        named.append(f"{len(unknown) - _MOST_NAMED} more")
    problem = f"the heading {named[0]} is" if len(named) == 1 else f"the headings {listing(named, 'and')} are"
    return InputError(
        f"{block.place(None)}: {problem} unknown. Head a column as the fighter's form does, "
        'or head it "Notes" to have it passed over'
    )


def _check_monks(block: Records, where: Mapping[str, int]) -> None:
    """A profession counts for nothing in a fight, except for a Monk who pulls his punches."""
    if "pull" not in where or "monk" in where or was_saved_by_us(block):
        return
    for place, title in enumerate(block.titles):
        if re.search(_PROFESSION, heading_key(title)) and any("monk" in key(cell) for cell in _filled(block, place)):
            raise block.refuse('a Monk pulls his punches further; add a column "Monk" that says yes or no', place)
