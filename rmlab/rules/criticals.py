"""The criticals that one cell stands for."""

from collections.abc import Iterable

from rmlab.rules.value import Rules
from rmlab.tables.cells import LETTERS, is_tiny, severity

TINY_RANK = 1


def criticals_of(cell: str, weapon: str, rules: Rules) -> tuple[str, ...]:
    """A cell's critical as criticals from A to E, each with its type.

    >>> criticals_of("C", "mace", Rules.load()), criticals_of("FP", "bite", Rules.load())
    (('CK',), ('EP', 'AP'))
    """
    if not cell:
        return ()
    letter, kind = cell[0], cell[1:] or LETTERS[rules.settings.weapons[weapon].critical]
    if letter <= "E":
        return (letter + kind,)
    parts = dict(rules.arsenal.table(weapon).splits).get(letter) or getattr(rules.settings.criticals, letter)
    return tuple(part[0] + (part[1:] or kind) for part in parts)


def rank(critical: str) -> int:
    """1 for any Tiny critical, which ranks below an ordinary A, and 2 to 6 for A to E."""
    return TINY_RANK if is_tiny(critical) else TINY_RANK + severity(critical)


def worst_first(criticals: Iterable[str]) -> list[str]:
    return sorted(criticals, key=lambda critical: (-rank(critical), -severity(critical), critical))
