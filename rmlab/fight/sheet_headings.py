"""What each column of a sheet of fighters stands for. For some headings only the cells can tell."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from rmlab.engine.headings import heading_key, headings
from rmlab.engine.totals import TOTALS
from rmlab.engine.typed import places
from rmlab.errors import hint, quote
from rmlab.fight.fields import FIELD_NAMES, FIELDS
from rmlab.fight.notation import SIZE_AND_CRIT, is_a_line
from rmlab.names import is_remark, key
from rmlab.ruleset.value import Rules
from rmlab.tables.readers.sheet import Block

NEEDED = {"hit_points", "weapon"}
_HEADINGS = FIELD_NAMES | headings(TOTALS.values(), {})
# Each of these is the name, unless another column is.
_KINDS = ("type", "monster", "animal", "npc", "race")
_SIZE_WORDS = ["normal", "none", "small", "medium", "large", "superlarge", "huge"]
# A bestiary's columns that no fight uses. Two may share a heading, as in "Max Pace/MM Bonus".
_UNUSED = re.compile(
    r"(?:(?:base)?(?:rate|move|movement)|(?:max)?pace|m[mn]bonus|mm|speed|ms|aq|(?:#|no|number)?enc(?:ountered)?|#|"
    r"treasure|(?:bonus)?[ex]p|outlook|iq|habitat|climate|page|source){1,3}"
)


def needed_column(heading: str) -> str | None:
    """What a heading stands for, where a creature's attacks will do for a weapon."""
    name = _HEADINGS.get(heading_key(heading))
    return "weapon" if name == "attacks" or heading_key(heading) == "attack" else name


def columns_of(block: Block, rules: Rules) -> dict[str, int]:
    """Where each field is. A column that is no field is an error, unless it is known to be of no use in a fight."""
    words = [heading_key(title) for title in block.titles]
    names = [_field(word, _filled(block, place), words, rules) for place, word in enumerate(words)]
    kinds = [place for place, word in enumerate(words) if word in _KINDS or (word == "creature" and not names[place])]
    if kinds and "name" not in names:
        names[kinds[0]] = "name"
    # A creature's own size, as one letter, changes no roll.
    has_lines = any(is_a_line(cell, rules) for cell in _cells_of(block, names, "attacks", "weapon"))
    sizes = [place for place, name in enumerate(names) if has_lines and name == "size" and _are_letters(block, place)]
    where = places(block, (None if place in sizes else name for place, name in enumerate(names)))
    _check_others(block, where, [*kinds, *sizes])
    return where


def _field(word: str, cells: list[str], words: list[str], rules: Rules) -> str | None:
    name = _HEADINGS.get(word)
    if name == "parry" and any(cell.endswith("%") for cell in cells):
        return "parry_share"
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


def _is_a_size(cell: str) -> bool:
    return bool(SIZE_AND_CRIT.fullmatch(cell) or get_close_matches(key(cell[:20]), _SIZE_WORDS, cutoff=0.8))


def _filled(block: Block, place: int) -> list[str]:
    return [cell for cell in dict.fromkeys(block.cells(place)) if cell]


def _cells_of(block: Block, names: list[str | None], *wanted: str) -> list[str]:
    return [cell for place, name in enumerate(names) if name in wanted for cell in _filled(block, place)]


def _are_letters(block: Block, place: int) -> bool:
    return set(map(str.upper, _filled(block, place))) <= set("TSMLH-–—")


def _check_others(block: Block, where: Mapping[str, int], passed_over: list[int]) -> None:
    """A fighter has nowhere to keep another column, and one that he would miss must not be dropped in silence."""
    for place, title in enumerate(block.titles):
        is_unused = place in passed_over or is_remark(title) or _UNUSED.fullmatch(heading_key(title))
        if place in where.values() or is_unused or not any(cells := block.cells(place)):
            continue
        if title:
            problem = f"the field {quote(title)} is unknown; {hint(title, ['name', *FIELDS, 'notes'])}"
            raise block.refuse(problem, place)
        if cells in ([str(first + row) for row in range(len(cells))] for first in (0, 1)):
            continue
        if number := next((cell for cell in cells if re.fullmatch(r"[-+−]?[\d.,]+", cell)), None):
            raise block.refuse(f"a column has no heading, but holds {quote(number)}; give it one, or clear it", place)
