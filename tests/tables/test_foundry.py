"""Our export for Foundry, as a small model of Foundry reads it, and beside Foundry's own files."""

import json
import re

import pytest

import rmlab as rm
from rmlab.core.tables.built_in import built_in
from rmlab.files.tables.loading import load
from rmlab.files.tables.writers import encode
from tests.helpers import table_text

TYPES = {
    "S": "slash",
    "K": "krush",
    "P": "puncture",
    "U": "unbalance",
    "G": "grapple",
    "T": "tiny",
    "brawl": "brawling",
}
TYPES |= {name: name for name in ("strikes", "sweeps", "heat", "cold", "impact", "electricity")}
OUR_TYPES = dict(zip("SKPUGTBMWHCIE", TYPES.values(), strict=True))
FUMBLE, UNSPLIT = "fumble", "no split"
KINDS = ["mace", "whip", "long bow", "claw", "brawling", "strikes", "sweeps", "ice bolt", "lightning bolt", "fire ball"]


def span(label):
    ends = [int(re.match(r"\d+", end)[0]) for end in label.split("-")]
    return range(ends[0], ends[-1] + 1)


def look_up(file, at, total, item=None):
    """Foundry's answer: a fumble, or hits and criticals. `item` is the type of critical on the attacker's weapon."""
    row = next(row for row in file["rows"] if total in span(row["Result"]))
    text, severities = str(row[str(at)]).strip(), file.get("critical_severity")
    if text in ("F", "-", "–"):
        return FUMBLE if text == "F" else (0, set())
    hits, severity, letter = re.fullmatch(r"(\d+)([A-J]?)([SKPUGT]?)", text).groups()
    if severity > "E" and severities:
        if severity not in severities:
            return UNSPLIT
        return int(hits), {(step, TYPES[name]) for name, step in severities[severity].items()}
    if not severity:
        return int(hits), set()
    return int(hits), {(severity, TYPES[letter or severities["default"]] if letter or severities else item)}


def unmodified(file):
    return [die for label in file.get("um", []) for die in span(label)]


def highest(file):
    return max(span(row["Result"])[-1] for row in file["rows"])


def exported(design, folder, name="mine.json"):
    return json.loads(design.export(folder / name).read_text())


@pytest.mark.parametrize("start", KINDS)
def test_foundry_reads_every_cell_of_a_design_as_we_do(tmp_path, start):
    design = rm.design("mine", start, fumble=7, top_hits=110)
    file, table, kind = exported(design, tmp_path), design.table, design.rules["weapons.mine.kind"]
    spell = kind in ("bolt", "ball")
    own_dice = [die for die in range(1, 101) if table.unmodified_row(die)]
    assert unmodified(file) == ([*range(1, 8), *own_dice] if spell else [])
    assert highest(file) == (100 if kind == "ball" else 150)
    for total in range(1, highest(file) + 1):
        for at in range(1, 21):
            cell = table.cell(at, total if total <= table.highest else table.unmodified_row(total))
            letter = cell.critical[:1].replace("J", "I")  # The lightning bolt has no split of its own for J.
            parts = dict(table.splits).get(letter, [cell.critical] if cell.critical else [])
            expected = cell.hits, {(part[0], OUR_TYPES[part[1]]) for part in parts}
            if total <= 7 and kind not in ("melee", "missile"):
                expected = FUMBLE
            assert look_up(file, at, total) == expected, (at, total)
    assert rm.Rules.load(tables=tmp_path / "mine.json") == design.rules


@pytest.mark.parametrize(("start", "letter", "nearest"), [("lightning bolt", "J", "I"), ("ice bolt", "H", "G")])
def test_a_bolts_100_comes_last_and_each_letter_has_a_split(tmp_path, start, letter, nearest):
    file = exported(rm.design("mine", start), tmp_path)
    assert file["rows"][-1]["Result"] == "100-100"
    assert file["critical_severity"][letter] == file["critical_severity"][nearest]
    assert UNSPLIT not in [look_up(file | {"rows": file["rows"][-1:]}, at, 100) for at in range(1, 21)]


@pytest.mark.parametrize(
    ("start", "name", "top"),
    [("claw", "mine_tiny", 105), ("claw", "mine_large", 135), ("strikes", "mine_grade_2", 120)],
)
def test_a_file_named_for_a_size_ends_where_that_size_does(tmp_path, start, name, top):
    design = rm.design("mine", start)
    assert highest(exported(design, tmp_path, f"{name}.json")) == top
    design.export(tmp_path / "mine_super_large.json")
    assert rm.Rules.load(tables=tmp_path) == design.rules


@pytest.mark.parametrize(
    ("rows", "why"), [({"1-99": "5AH", "100-150": "9AC"}, "cold and heat"), ({"1-150": "9FH"}, "severity F")]
)
def test_what_foundry_cannot_hold_is_refused(tmp_path, rows, why):
    (tmp_path / "zap.csv").write_text(table_text(rows))
    with pytest.raises(rm.InputError, match=why):
        encode(rm.Rules.load(tables=tmp_path).arsenal.table("zap"), ".json")


@pytest.mark.parametrize(
    "name",
    [
        *("mace", "whip", "long_bow", "glaive", "bite_super_large", "horn_tusk_super_large", "bite_tiny"),
        *("brawling_large", "martial_arts_strikes_grade_4", "martial_arts_sweeps_grade_1"),
        *("fire_bolt", "lighting_bolt", "water_bolt", "fire_ball"),
    ],
)
def test_foundrys_own_file_and_our_export_of_it_play_alike(reference_folder, name):
    path = reference_folder / "foundry" / "arms" / f"{name}.json"
    theirs, table = json.loads(path.read_text("utf-8")), load([path])[0].table
    ours, weapon = json.loads(encode(table, ".json", stem=name)), rm.Rules.load().settings.weapons[table.name]
    assert (ours.get("um"), highest(ours)) == (theirs.get("um"), highest(theirs))
    for total in {total for row in theirs["rows"] for total in span(row["Result"])}:
        for at in range(1, 21):
            expected = look_up(theirs, at, total, weapon.critical)
            if expected == UNSPLIT:  # Its own lightning bolt lacks a split for J.
                assert look_up(ours, at, total)[1] == {("E", "electricity"), ("D", "impact"), ("B", "heat")}
                continue
            # Its spells also fail at some low totals, which rmlab counts as misses.
            if expected == FUMBLE and total > weapon.fumble:
                expected = 0, set()
            assert look_up(ours, at, total) == expected, (at, total)


def test_each_built_in_table_can_be_exported():
    for name in rm.Rules.load().weapons:
        file = json.loads(encode(built_in(name), ".json"))
        assert UNSPLIT not in [look_up(file, at, highest(file)) for at in range(1, 21)], name
