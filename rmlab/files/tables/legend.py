"""What a player needs beside a printed table, in words."""

import math
from collections.abc import Sequence
from typing import Any

from rmlab.core.tables import known
from rmlab.core.tables.cells import TYPES
from rmlab.core.tables.fumbles import fumble_dice
from rmlab.core.tables.model import Table
from rmlab.core.tables.weapon_settings import Band
from rmlab.errors import listing

_KINDS = {
    "melee": "A melee weapon",
    "missile": "A missile weapon",
    "animal": "An animal's attack",
    "martial arts": "A martial arts attack",
    "bolt": "A bolt spell",
    "ball": "A ball spell",
}
_GRIPS = {"one hand": "held in one hand", "two hands": "held in two hands", "pole arm": "used as a pole arm"}


def legend(table: Table) -> list[str]:
    """Two paragraphs: one on the weapon, and one on how to read its table."""
    weapon = known.new_weapon() | known.weapons().get(table.name, {}) | dict(table.weapon)
    return [" ".join(_about_the_weapon(weapon)), " ".join(_about_the_cells(table, weapon["critical"]))]


def _about_the_weapon(weapon: dict[str, Any]) -> list[str]:
    kind, fumble = weapon["kind"], weapon["fumble"]
    grip = f", {_GRIPS[weapon.get('grip', 'one hand')]}" if kind == "melee" else ""
    said = [f"{_KINDS[kind]}{grip}."]
    if fumble:
        dice = fumble_dice(fumble)
        said.append(f"It {'fails' if kind in ('bolt', 'ball') else 'fumbles'} on an unmodified {dice}.")
    else:
        said.append("It never fumbles.")
    if weapon.get("bands"):
        said.append(f"Range: {_ranges(weapon['bands'])}.")
    if weapon.get("reload"):
        said.append(f"Reloading takes {weapon['reload']}% of a round.")
    if caps := known.caps_by_size(kind):
        size = "degree" if kind == "martial arts" else "size"
        said.append(f"The highest total for each {size}: {', '.join(f'{name} {cap}' for name, cap in caps.items())}.")
    return said


def _ranges(bands: Sequence[Band]) -> str:
    """
    >>> _ranges([(10, 35), (50, 0), (math.inf, -75)])
    '+35 up to 10 feet, +0 up to 50 feet, −75 at any greater distance'
    """
    reaches = ["at any greater distance" if feet == math.inf else f"up to {feet:g} feet" for feet, _ in bands]
    modifiers = [f"{modifier:+}".replace("-", "−") for _, modifier in bands]
    return ", ".join(f"{modifier} {reach}" for modifier, reach in zip(modifiers, reaches, strict=True))


def _about_the_cells(table: Table, usual_type: str) -> list[str]:
    criticals = [critical for critical in table.criticals if critical]
    said = ["A cell gives the hits, and then the severity of any critical. A dash is a miss."]
    if types := sorted({critical[1] for critical in criticals if critical[1:]}):
        said.append(f"A second letter is the type: {', '.join(f'{letter} {TYPES[letter]}' for letter in types)}.")
    if any(len(critical) == 1 for critical in criticals):
        said.append(f"A critical with no second letter is {usual_type}.")
    splits = known.usual_splits() | dict(table.splits)
    for letter in sorted({critical[0] for critical in criticals} & splits.keys()):
        parts = [f"{part[0]} {TYPES[part[1]]}" if part[1:] else part for part in splits[letter]]
        said.append(f"For {letter}, roll {listing(parts, 'and')}.")
    if table.unmodified:
        said.append("A row marked UM is read from the unmodified roll.")
    return said
