"""The checks of a table of criticals."""

import re
from dataclasses import replace
from itertools import groupby
from statistics import median_low

import numpy as np

from rmlab.errors import quote
from rmlab.tables.checks import Checked
from rmlab.tables.criticals import DEATH, EFFECTS, NO_PARRY, OUT, ROLLS, SHAPE, SIZED, STUN, CriticalTable, modelled
from rmlab.tables.draft import LABEL, Band, CriticalDraft, Finding, Spot
from rmlab.tables.labels import label_of

_NOTHING = {"", "-", "–", "0", "no", "false", "n"}
_YES = {"1", "yes", "y", "true", "x"}
_MOST = 999
# An effect leaps if it is above both this, which is more than any in the books, and five times the table's usual size.
HIGHEST_LIKELY = {"hits": 60, "stun": 40, "no_parry": 40, "must_parry": 40, "bleed": 25, "penalty": 100}
_LEAP = 5
# After a number, this says that a leap is meant.
MEANT = "!"
ROW_SHAPE = "a row needs a severity from A to E, and rolls from 1 to 100 with the lower first"


def check_criticals(draft: CriticalDraft, *, fix: bool = False, keep: bool = False) -> Checked:
    checked = Checked(draft.file, draft.name, keeps=set(draft.keeps), fix=fix, keep=keep)
    about = Finding("error", draft.file, checked.name, "")
    if not draft.covered:
        checked.settle(
            replace(
                about,
                level="note",
                problem="large creatures' own criticals and subduing are not covered, so it is passed over",
            )
        )
        return checked
    size, given = np.zeros(SHAPE, dtype=np.int64), np.zeros(SHAPE[:2], dtype=bool)
    bands = draft.bands[: 2 * given.size]
    usual = {effect: _usual_size(effect, bands) for effect in SIZED}
    for index, band in enumerate(bands):
        here = replace(about, place=band.place, row=band.label, spot=Spot(index, LABEL))
        if (place := place_of(band)) is None:
            checked.settle(replace(here, problem=ROW_SHAPE))
            continue
        here = replace(here, total=place[1].start + 1)
        if given[place].any():
            free = np.flatnonzero(~given[place]) + place[1].start
            better = (
                label_of((int(free[0]) + 1, int(free[-1]) + 1)) if len(free) and np.ptp(free) == len(free) - 1 else None
            )
            checked.settle(
                replace(
                    here,
                    problem="its rolls overlap an earlier row's",
                    cell=f"{band.low}-{band.high}",
                    suggestion=better,
                )
            )
        cells = {effect: replace(here, spot=Spot(index, effect)) for effect in EFFECTS}
        size[place][~given[place]] = [
            _size(effect, band.effects.get(effect, ""), usual, cell, checked, stored=draft.stored)
            for effect, cell in cells.items()
        ]
        given[place] = True
    for step, letter in enumerate("ABCDE"):
        for rolls in (list(run) for present, run in groupby(range(ROLLS), given[step].__getitem__) if not present):
            span = label_of((rolls[0] + 1, rolls[-1] + 1))
            checked.settle(
                replace(about, total=rolls[0] + 1, problem=f"there is a gap: no row has severity {letter} at {span}")
            )
    size[..., STUN] = size[..., [STUN, NO_PARRY]].max(axis=-1)
    size[..., OUT] |= size[..., DEATH]
    chance = (size > 0).astype(float)
    silent = not any(band.effects.get(effect) for band in draft.bands for effect in EFFECTS[OUT:])
    if silent:
        chance[..., OUT:] = modelled(draft.kind).chance[..., OUT:]
        checked.settle(
            replace(
                about,
                level="note",
                problem="it does not say which criticals kill or end a fight, so those come from our model",
            )
        )
    checked.criticals = CriticalTable(draft.kind, "yours", chance, np.maximum(size, 1), silent)
    return checked


def place_of(band: Band) -> tuple[int, slice] | None:
    """A row's severity and rolls, counted from 0, or None if they cannot be read."""
    ends = [re.fullmatch(r"(\d{1,3})(?:[.,]0+)?", end.strip(), re.ASCII) for end in (band.low, band.high or band.low)]
    low, high = (int(end[1]) if end else 0 for end in ends)
    letter = band.severity.strip().upper()
    return (
        ("ABCDE".index(letter), slice(low - 1, high))
        if letter in tuple("ABCDE") and 1 <= low <= high <= ROLLS
        else None
    )


def _number(effect: str, typed: str) -> int | None:
    signs = "[-−–+]" if effect == "penalty" else "[+]"
    found = re.fullmatch(rf"{signs}?\s*(\d{{1,3}})(?:[.,]0+)?{MEANT}?", typed, re.ASCII)
    return int(found[1]) if found else None


def effect_in_words(effect: str) -> str:
    return effect.replace("_", " ")


def is_effect(effect: str, typed: str) -> bool:
    """Whether a cell of this effect's column can be read."""
    if typed.lower() in _NOTHING:
        return True
    return _number(effect, typed) is not None if effect in SIZED else typed.lower() in _YES


def why_no_effect(effect: str, typed: str) -> str:
    wanted = f"a whole number up to {_MOST}" if effect in SIZED else "yes or no"
    return f"{effect_in_words(effect)} is {quote(typed)}, and must be {wanted}"


def _usual_size(effect: str, bands: list[Band]) -> int:
    """The median of the rows that have this effect."""
    sizes = [size for band in bands if (size := _number(effect, band.effects.get(effect, "")))]
    return median_low(sizes) if sizes else 0


def _size(effect: str, typed: str, usual: dict[str, int], about: Finding, checked: Checked, *, stored: bool) -> int:
    if typed.lower() in _NOTHING:
        return 0
    if effect not in SIZED and typed.lower() in _YES:
        return 1
    if effect in SIZED and (size := _number(effect, typed)) is not None:
        if typed.endswith(MEANT) or size <= max(HIGHEST_LIKELY[effect], _LEAP * usual[effect]):
            return size
        better = size // 10  # A digit too many is the usual slip.
        problem = (
            f"{effect_in_words(effect)} is {quote(typed)}, which is far out of line: the table's usual is {usual[effect]} "
            f"(if it is meant, type {size}{MEANT})"
        )
        kept = f"{effect} in {about.row} is {size}"
        leap = replace(about, problem=problem, cell=typed, suggestion=str(better), key=kept)
        if stored:  # A table that its owner has stored always opens.
            leap = replace(leap, level="note")
        return better if checked.settle(leap) else size
    guess = re.search(r"[0-9]{1,3}", typed) if effect in SIZED else None
    checked.settle(
        replace(about, problem=why_no_effect(effect, typed), cell=typed, suggestion=guess[0] if guess else None)
    )
    return int(guess[0]) if guess else 0
