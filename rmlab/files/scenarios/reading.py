"""How a sheet of scenarios is read: which columns are used, and which are passed over or refused."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from rmlab import limits
from rmlab.core.engine import checks
from rmlab.core.engine.checks import REQUIRED, clean_values, slip_for
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.engine.pipeline.prepared import BONUSES
from rmlab.core.halving import first_bad_row
from rmlab.core.rule_set import Rules
from rmlab.core.rules.book import COLUMNS
from rmlab.core.rules.headings import heading_key, headings
from rmlab.errors import InputError, quote
from rmlab.files.sheets.lines import column_letters, is_failed
from rmlab.files.sheets.sheet import Records, read_blocks
from rmlab.files.sheets.totals import FLAT, TOTALS, flat_bonus
from rmlab.files.sheets.typed import places, tidy_cells
from rmlab.names import is_remark

_DECLARED = COLUMNS | TOTALS
_HEADINGS = headings(
    _DECLARED.values(),
    {
        "weapon": ["attacker's weapon"],
        "at": [f"{whose} AT" for whose in ("target", "target's", "defender", "defender's")],
        "ob": ["attacker OB", "attacker's OB"],
        "db": [f"{whose} DB" for whose in ("target", "target's", "defender", "defender's")],
        "attacker_st": ["St", "St bonus", "strength bonus", "attacker's strength"],
        "ag": ["defender's agility", "target's agility"],
        "qu": ["Qu bonus", "quickness bonus", "defender's quickness"],
        "distance": ["dist", "feet", "ft", "distance in feet", "range (feet)", "range (ft)"],
        "modifier": ["mod", "modifiers"],
        "armor_wear": ["wear"],
        "surprised": ["surprise"],
    },
)
# Each of these stands for a column only where the sheet has no better heading for it.
_LOOSE_HEADINGS = {
    "armor": "at",
    "defense": "db",
    "offense": "ob",
    "def": "db",
    "range": "distance",
    "hits": "hit_points",
}
# Numbers under these bear on the attack, but are not in the form that the column takes.
_IN_OTHER_WORDS = {"shieldbonus": ["shield"], **{unit: ["distance"] for unit in ("yards", "meters", "metres")}}
_RESULT_HEADINGS = tuple(
    map(heading_key, [*RESULTS, *(r.label for r in RESULTS.values()), "ob_equivalent", "Worth in OB"])
)
_GIVE_OB = ("ob", "total_ob", "ranks", "category_ranks")
_NUMBER = re.compile(r"[-+−–]?\s*[.,]?\d[\d.,\s]*%?")


@dataclass(frozen=True)
class ScenarioSheet:
    """`used` has the column that each heading was read as. The other two name what was passed over."""

    frame: pl.DataFrame
    used: dict[str, str]
    other_columns: list[str]
    other_sheets: list[str]


def read_scenario_sheet(path: Path, rules: Rules) -> ScenarioSheet:
    blocks, other_sheets = read_blocks(path, _meaning, set(REQUIRED), limits.OUTCOME_SCENARIOS)
    frames = []
    used: dict[str, str] = {}
    other_columns: list[str] = []
    for block in blocks:
        where = _known_places(block)
        others = _other_places(block, where)
        _check_others(block, where, others)
        _check_whose_agility(block, where)
        used |= {block.titles[place]: name for name, place in where.items()}
        other_columns += others
        texts = [
            pl.Series(name, block.cells(place), pl.String) for name, place in others.items() if block.titles[place]
        ]
        frame = _scenarios(block, where, rules).with_columns(pl.col(pl.Enum).cast(pl.String)).hstack(texts)
        order = {FLAT.get(name, name): place for name, place in where.items()} | others
        frames.append(frame.select(frame[name] for name in sorted(frame.columns, key=order.__getitem__)))
    return ScenarioSheet(pl.concat(frames, how="diagonal"), used, list(dict.fromkeys(other_columns)), other_sheets)


def _meaning(heading: str) -> str | None:
    return _HEADINGS.get(word := heading_key(heading)) or _LOOSE_HEADINGS.get(word)


def _known_places(block: Records) -> dict[str, int]:
    exact = [_HEADINGS.get(heading_key(title)) for title in block.titles]
    taken = {FLAT.get(name, name) for name in exact if name}
    loose = [None if name in taken else name for name in map(_meaning, block.titles)]
    where = places(block, (first or second for first, second in zip(exact, loose, strict=True)))
    # In a saved answer of `odds` the totals are results, under whatever rules it was asked.
    is_an_answer = set(BONUSES) <= set(block.titles)
    return {name: place for name, place in where.items() if not (is_an_answer and name in TOTALS)}


def _other_places(block: Records, where: dict[str, int]) -> dict[str, int]:
    """The columns that are passed over, each under a name of its own."""
    others: dict[str, int] = {}
    for place, title in enumerate(block.titles):
        if place not in where.values() and (title or any(block.cells(place))):
            lettered = f"{title} (column {column_letters(place)})" if title else f"column {column_letters(place)}"
            others[title if title and title not in others else lettered] = place
    return others


def _check_others(block: Records, where: dict[str, int], others: dict[str, int]) -> None:
    """Refuse a column that cannot safely be passed over."""
    present = {FLAT.get(name, name) for name in where}
    gives_ob = any(set(block.cells(where[name])) - {"", "-", "–"} for name in _GIVE_OB if name in where)
    for place in others.values():
        title = block.titles[place]
        numbers = not is_remark(title) and _holds_numbers(block.cells(place))
        meant = next((name for name in _guesses(title, numbers) if name not in present), None)
        if meant:
            advice = f"did you mean {quote(COLUMNS[meant].label)}? If not, give it another name"
        elif numbers and not gives_ob:
            advice = 'it holds numbers, and the sheet gives no OB or ranks. Head it "OB" if it is that, or else add an OB column'
        else:
            continue
        raise block.refuse(
            f"column {quote(title)} is unknown; {advice}" if title else f"a column has no heading; {advice}", place
        )


def _check_whose_agility(block: Records, where: dict[str, int]) -> None:
    """A bare "Agility" is the defender's in our panels, but beside Strength a user most likely means the attacker's."""
    title = block.titles[where["ag"]] if "ag" in where else "ag"
    if title == "ag" or heading_key(title) not in ("ag", "agility") or "attacker_ag" in where:
        return
    if "attacker_st" in where or where.keys().isdisjoint({"qu", "intuition", "shield", "shield_ranks"}):
        advice = """head it "Attacker's Agility" or "Defender's Agility\""""
        raise block.refuse(f"column {quote(title)} may be either fighter's; {advice}", where["ag"])


def _holds_numbers(cells: list[str]) -> bool:
    typed = set(cells) - {"", "-", "–"}
    return bool(typed) and 2 * sum(bool(_NUMBER.fullmatch(cell)) or is_failed(cell) for cell in typed) >= len(typed)


def _guesses(title: str, numbers: bool) -> list[str]:
    """The columns that a heading may be meant for, as "Sheild", "Ranks (skill)", "Range in meters" and "Orc DB" are."""
    guesses = [slip_for(title)]
    if numbers and not heading_key(title).startswith(_RESULT_HEADINGS):
        guesses.append(_meaning(title.partition("(")[0]))
        guesses += _IN_OTHER_WORDS.get(heading_key(title), ())
        guesses += (name for name in map(_meaning, re.split(r"[\W_]+", title)) if name in ("ob", "db", "distance"))
    return [FLAT.get(name, name) for name in guesses if name]


def _scenarios(block: Records, where: dict[str, int], rules: Rules) -> pl.DataFrame:
    typed = pl.DataFrame(tidy_cells(block, where, _DECLARED))

    def values(rows: pl.DataFrame) -> pl.DataFrame:
        totals = [TOTALS[name].clean(rows[name], rules, None) for name in TOTALS if name in where]
        return clean_values(rows, rules, None).hstack(totals)

    try:
        cleaned = values(typed)
    except InputError as of_all:
        row, error = first_bad_row(lambda rows: values(typed[rows]), typed.height, of_all, InputError)
        for name, place in where.items():
            try:
                value = _DECLARED[name].clean(typed[name].slice(row, 1), rules, None).item()
            except InputError as refusal:
                raise block.refuse(str(refusal), place, row) from None
            if value is None and name in REQUIRED:
                raise block.refuse_empty(name, COLUMNS[name].accepts, place, row) from None
        raise InputError(f"{block.place(row)}: {error}") from None
    _check_no_ob_is_missing(cleaned, block, where)
    scenarios = cleaned.drop(TOTALS, strict=False)
    scenarios = scenarios.with_columns(
        flat_bonus(cleaned[name], scenarios, rules, block, where) for name in TOTALS if name in where
    )
    try:
        checks.check(scenarios, rules, None)
    except InputError as of_all:
        row, error = first_bad_row(
            lambda rows: checks.check(scenarios[rows], rules, None), scenarios.height, of_all, InputError
        )
        raise InputError(f"{block.place(row)}: {error}") from None
    return scenarios


def _check_no_ob_is_missing(cleaned: pl.DataFrame, block: Records, where: dict[str, int]) -> None:
    """Refuse an empty Total OB among filled ones, unless the row's OB comes from its other cells."""
    if "total_ob" in where and cleaned["total_ob"].count():
        lacks = cleaned.select(pl.all_horizontal(pl.col(name).is_null() for name in _GIVE_OB if name in where))
        for row in lacks.to_series().arg_true().head(1):
            raise block.refuse_empty("total_ob", "a number, as in the other rows", where["total_ob"], row)
