"""The lab asks whether a sheet's OB or DB is the total, and says when its bonuses are RM2's."""

import json
from pathlib import Path

from rmlab.lab.panel.state import as_draft, from_draft
from tests.lab.test_party import encounter, lab, names, upload  # noqa: F401 - a fixture

# Ten ranks give 50, and a normal shield 20.
UNCLEAR = b"Name,Hits,AT,DB,Shield,Weapon,OB,Ranks\nAsa,70,13,30,normal,mace,85,10\nWolf,70,3,30,,60MBi,,\n"
RM2 = b"Name,Hits,AT,Weapon,Total OB,DB,Qu\nOrla,60,1,broadsword,60,20,+20\n"


def press(picker, *labels):
    (asked,) = picker.questions.children
    for label in labels:
        asked.buttons[label].click()


def bonuses(panel):
    return [(each.ob, each.db) for each in panel.question["party"].fighters]


def reloaded(panel):
    later, from_code = encounter(), panel.now.setup.from_code(panel.now.call)
    later._go_to(from_draft(json.loads(json.dumps(as_draft(panel.state, from_code))), from_code))
    return later


def keep_in_the_lab(sheet):
    Path("parties").mkdir()
    Path("parties/Heroes.csv").write_bytes(sheet)


def test_an_upload_waits_for_both_answers_and_they_outlast_a_reload():
    panel = encounter()
    party = panel.controls["party"]
    upload(party, "heroes.csv", UNCLEAR)
    press(party, "Total OB", "Total OB")
    assert names(panel, "party") == ["Guard"]
    press(party, "Other DB", "Total DB")
    assert not party.questions.children
    assert bonuses(panel) == bonuses(reloaded(panel)) == [(35, 30), (0, 30)]
    assert "“Total OB” and “Other DB”" in party.note.value


def test_a_sheet_of_mine_among_the_parties_is_asked_about_when_i_open_it():
    keep_in_the_lab(UNCLEAR)
    panel = encounter()
    party = panel.controls["party"]
    party.open.value = "Heroes"
    press(party, "Other OB", "Total DB")
    assert bonuses(reloaded(panel)) == [(85, 10), (0, 30)]
    assert Path("parties/Heroes.csv").read_bytes() == UNCLEAR


def test_and_when_i_pick_one_of_its_members():
    keep_in_the_lab(UNCLEAR)
    panel = encounter()
    party = panel.controls["party"]
    party.add.value = "Asa"
    press(party, "Total OB", "Total DB")
    party.add.value = "Asa (Heroes.csv)"
    assert bonuses(reloaded(panel))[1] == (35, 10)


def test_rm2s_bonuses_are_named_and_need_the_total():
    panel = encounter()
    party = panel.controls["party"]
    upload(party, "orla.csv", RM2)
    assert "RM2" in party.questions.children[0].note.value
    press(party, "Other DB")
    assert "cannot be used without totals" in party.note.value
    upload(party, "orla.csv", RM2)
    press(party, "Total DB")
    assert "RM2" in party.note.value
    assert "DB 20." in party.read.value


def test_an_rm2_party_says_so_when_i_open_it():
    keep_in_the_lab(RM2.replace(b",DB", b",Total DB"))
    party = encounter().controls["party"]
    party.open.value = "Heroes"
    assert "RM2" in party.note.value
