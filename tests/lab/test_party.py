"""The panels for an encounter and a campaign, as a GM uses them."""

import json
import re

import polars as pl
import pytest

import rmlab as rm
from rmlab.charts.numbers import numbers
from rmlab.charts.picks import Pick, as_side, foes_by_number, lines_of
from rmlab.fight.sides import side_words
from rmlab.fighters.fields import PLACE_FIELDS
from rmlab.files.fighters.saved import built_in_fighters, my_fighters
from rmlab.lab.encounter.parties import party_saving, saved_party
from rmlab.lab.panel.state import as_draft, from_draft
from rmlab.pages.publish.states import precompute

HEROES = b"Name,Hits,AT,DB,Weapon,OB,Line\nAsa,70,13,25,mace,85,\nBo,50,5,10,long bow,70,back\n"
BESTIARY = "Name,Hits,AT(DB),Attacks\n" + "".join(f"Rat {n},{n}A,1(10),20SBi100\n" for n in range(1, 26))
BEASTS = (
    b"Type,Base Rate,Size/Crit,Hits,AT(DB),Attacks,Treasure\n"
    b"Drake,100,H/SL#,450H,20(50),120HBi100,z\nHound,90,M/-,50D,3(20),40MBi100,-\n"
)
# One cannot be hurt by the other, and fells him with nearly any blow.
GIANT = rm.Fighter(name="Giant", hit_points=900, weapon="battle axe", ob=400, db=900, at=20)
MOUSE = rm.Fighter(name="Mouse", hit_points=1, weapon="dagger")


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def encounter(**values):
    return rm.panel("encounter", **{"party": "guard", "foes": "orc", "fights": 100} | values)


def campaign(**values):
    return rm.panel("campaign", **{"party": "guard", "encounters": ["orc"], "repeats": 2, "runs": 100} | values)


def upload(picker, name, data):
    picker.chooser._take({name: data})


def names(panel, side):
    return [fighter.name for fighter in panel.question[side].fighters]


def findings(panel):
    return " ".join(panel.picture.answer.findings)


@pytest.mark.slow
def test_the_chart_has_the_fights_that_i_picked_and_the_copied_code_makes_it_again():
    panel = encounter()
    party, foes = panel.controls["party"], panel.controls["foes"]
    party.add.value = "archer"
    foes.rows[0].controls["circles"].widget.value = True
    foes.rows[0].controls["how_many"].value = 2
    foes.rows[0].controls["target"].value = "weakest"
    foes.paste.value = "Dire wolf 4C 110E 3(30) 75LBi100/Spells"

    wolf = rm.Fighter(name="Dire wolf", level=4, hit_points=110, at=3, db=30, attacks="75LBi100/Spells")
    archer, orc = (
        rm.Fighter.load("archer").tune(line="back"),
        rm.Fighter.load("orc").tune(target="weakest", circles=True),
    )
    fights = rm.skirmish(["guard", archer], [orc, orc, wolf], fights=100)
    shown = {(who, what): chance for who, what, chance in panel.data.select("who", "series", "value").rows()}
    assert shown["The party wins", "Wins"] == fights.summary["p_win"].item()
    assert shown["Someone dies", "Dies"] == (fights.fights["dead"] > 0).mean()
    assert shown["They all die", "Dies"] == (fights.fights["dead"] == 2).mean()
    assert (shown["Archer", "Falls"], shown["Archer", "Dies"]) == fights.fighters.select("p_down", "p_dead").row(1)
    assert "Spells" in findings(panel)
    assert fights.deaths_in_words in panel.picture.answer.findings
    panel.controls["replay"].widget.click()
    assert panel.picture.answer.story[1:] == fights.replay(1).steps

    made = {}
    exec(panel.code.replace("rm.panel(", "again = rm.panel("), made)
    assert made["again"].picture.state() == panel.picture.state()


def lines(picker):
    return [row.controls["line"].value for row in picker.rows[: len(picker.value)]]


@pytest.mark.slow
def test_the_line_menu_shows_where_my_archer_will_stand_until_i_say_otherwise():
    panel = encounter(party="archer")
    party = panel.controls["party"]
    assert lines(party) == ["front"]
    party.add.value = "guard"
    assert lines(party) == ["back", "front"]
    assert "party=['archer', 'guard']" in panel.code
    party.rows[1].controls["line"].value = "back"
    assert lines(party) == ["front", "back"]
    party.rows[1].controls["line"].value = "front"
    party.rows[0].controls["line"].value = "front"
    assert lines(party) == ["front", "front"]
    assert "rm.Fighter.load('archer', rules).tune(rules, line='front')" in panel.code


def test_nobody_stands_behind_one_who_starts_the_fight_down(both):
    archer, guard = rm.Fighter.load("archer"), rm.Fighter.load("guard")
    assert lines_of((archer, guard.tune(hits_taken=guard.hit_points - 1)), both) == ["back", "front"]
    assert lines_of((archer, guard.tune(hits_taken=guard.hit_points)), both) == ["front", "front"]


def test_a_row_holds_each_field_of_a_fighters_place():
    assert Pick._fields[2:] == (*PLACE_FIELDS, "traits")


@pytest.mark.slow
def test_my_uploaded_shooters_stand_behind_and_my_saved_party_fights_as_i_left_it():
    panel, other = encounter(), encounter()
    party = panel.controls["party"]
    sheet = (
        b"Name,Hits,Weapon,OB,Circles\nAsa,70,mace,85,yes\nBo,50,long bow,70,\nCy,30,fire bolt,50,no\nDi,40,sling,50,"
    )
    upload(party, "heroes.csv", sheet)
    assert lines(party) == ["front", "back", "back", "back"]
    assert [row.controls["circles"].value for row in party.rows] == [True, False, False, False]
    party.rows[3].controls["line"].value = "front"
    party.rows[3].controls["circles"].value = True
    panel.saver.name.value = "Heroes"
    panel.saver.buttons["Save party"].click()
    other.controls["party"].open.value = "Heroes"
    assert lines(other.controls["party"]) == ["front", "back", "back", "front"]
    saved = [(each.line, each.circles) for each in other.question["party"].fighters]
    assert saved == [(None, True), (None, False), (None, False), ("front", True)]
    assert other.data.equals(panel.data)


def test_one_who_only_circles_in_another_party_is_the_same_character(tmp_path):
    (tmp_path / "parties").mkdir()
    for name, circles in (("Heroes", "no"), ("Raiders", "yes")):
        (tmp_path / "parties" / f"{name}.csv").write_text(f"Name,Hits,Weapon,OB,Circles\nAsa,70,mace,85,{circles}")
    assert [rm.Fighter.load(name).circles for name in ("Asa", "Asa (Raiders)")] == [False, True]


def test_a_party_s_sheet_takes_the_side_s_place_until_i_undo_it():
    panel = encounter()
    upload(panel.controls["party"], "heroes.csv", HEROES)
    assert names(panel, "party") == ["Asa", "Bo"]
    assert panel.controls["party"].rows[1].controls["line"].value == "back"
    panel.undo.click()
    assert names(panel, "party") == ["Guard"]


@pytest.mark.slow
def test_i_pick_from_a_bestiary_and_my_picks_follow_its_corrections_and_a_restart():
    panel = encounter()
    foes = panel.controls["foes"]
    upload(foes, "rats.csv", BESTIARY.encode())
    assert names(panel, "foes") == ["Orc"]
    foes.add.value = "Rat 7 (rats.csv)"
    upload(foes, "rats.csv", BESTIARY.replace("Rat 7,7A", "Rat 7,70A").encode())
    assert [fighter.hit_points for fighter in panel.question["foes"].fighters] == [60, 70]

    later, from_code = encounter(), panel.now.setup.from_code(panel.now.call)
    later._go_to(from_draft(json.loads(json.dumps(as_draft(panel.state, from_code))), from_code))
    later.controls["party"].add.value = "Rat 20 (rats.csv)"
    assert (names(later, "party"), names(later, "foes")) == (["Guard", "Rat 20"], ["Orc", "Rat 7"])


def test_what_cannot_be_read_is_pointed_at_and_changes_nothing():
    panel = encounter()
    party, foes = panel.controls["party"], panel.controls["foes"]
    upload(party, "heroes.csv", HEROES.replace(b"mace", b"mase"))
    assert re.search(r"heroes\.csv.*mase.*mace", party.note.value)
    assert "/tmp" not in party.note.value
    assert names(panel, "party") == ["Guard"]
    foes.paste.value = "Wolf 3C 110E 3(30) 65LZz100"
    assert "<mark>LZz100" in foes.note.value
    assert (foes.paste.value, names(panel, "foes")) == ("Wolf 3C 110E 3(30) 65LZz100", ["Orc"])


def test_a_side_has_one_to_twenty():
    panel = encounter()
    foes = panel.controls["foes"]
    foes.rows[0].controls["how_many"].value = 20
    assert not panel.message.value
    foes.add.value = "ogre"
    assert "There are 21 in the other side, and a side can have 20" in panel.message.value
    panel.controls["party"].rows[0].remove.click()
    assert "There is nobody in the party" in panel.message.value


def test_a_saved_fighter_who_changes_is_fought_as_he_is_now():
    MOUSE.tune(name="Asa").save("Asa.toml")
    panel = encounter(party="Asa")
    GIANT.tune(name="Asa").save("Asa.toml", overwrite=True)
    assert panel.data["value"][0] > 0.95


def test_my_saved_party_is_in_the_campaign_and_in_code():
    panel, other = encounter(), campaign()
    upload(panel.controls["party"], "heroes.csv", HEROES)
    panel.saver.name.value = "Heroes"
    panel.saver.buttons["Save party"].click()
    assert other.controls["party"].open.widget.options[-1][0] == "Heroes"
    other.controls["party"].open.value = "Heroes"
    assert other.question["party"].fighters == panel.question["party"].fighters
    assert tuple(rm.Fighter.read("parties/Heroes.xlsx")) == panel.question["party"].fighters

    panel.controls["party"].rows[0].remove.click()
    panel.saver.buttons["Save party"].click()
    assert "Replace would make it Bo" in panel.saver.note.value
    assert len(rm.Fighter.read("parties/Heroes.xlsx")) == 2


def save_party(name, sheet):
    panel = encounter()
    upload(panel.controls["party"], "heroes.csv", sheet)
    panel.saver.name.value = name
    panel.saver.buttons["Save party"].click()


@pytest.mark.slow
def test_i_duel_my_own_character_and_sweep_my_own_party():
    duel, sweep = (
        rm.panel("whole duel", fights=100, controls=["a"]),
        rm.panel("sweep", fights=100, values=[1, 2], controls=["a"]),
    )
    save_party("Heroes", HEROES)
    assert {"Asa", "Bo"} <= set(duel.controls["a"].positions)
    assert rm.Fighter.load("bo").weapon == "long bow"
    assert rm.duel("Asa", "orc", fights=100).fighters["name"][0] == "Asa"
    assert "all of Heroes" in sweep.controls["a"].options()
    sweep.controls["a"].value = ["all of Heroes"]
    assert sweep.picture.title.startswith("Asa and Bo against")


def test_namesakes_in_my_parties_are_told_apart():
    save_party("Heroes", HEROES)
    save_party("Veterans", HEROES.replace(b"Asa,70", b"Asa,99") + b"Orc,7,1,0,club,5,\n")
    assert my_fighters() == ["Asa (Heroes)", "Bo", "Asa (Veterans)", "Orc (Veterans)"]
    assert [rm.Fighter.load(name).hit_points for name in (*my_fighters(), "orc")] == [70, 50, 99, 7, 60]
    with pytest.raises(rm.InputError, match=r"Asa \(Heroes\).*Asa \(Veterans\)"):
        rm.Fighter.load("Asa")
    MOUSE.tune(name="Bo").save("Bo.toml")
    assert [rm.Fighter.load(name).hit_points for name in ("Bo", "Bo (Heroes)")] == [1, 50]


def test_a_saved_sheet_that_i_have_broken_says_what_is_wrong_and_harms_no_other(tmp_path):
    save_party("Heroes", HEROES)
    (tmp_path / "parties" / "old.csv").write_bytes(HEROES.replace(b"DB", b"Sheild DB"))
    assert my_fighters() == ["Asa", "Bo", "old.csv"]
    with pytest.raises(rm.InputError, match="Sheild DB"):
        rm.Fighter.load("old.csv")


def test_a_short_bestiary_is_picked_from_and_once_saved_is_in_every_notebook():
    panel, other = encounter(), campaign()
    foes = panel.controls["foes"]
    upload(foes, "beasts.csv", BEASTS)
    assert names(panel, "foes") == ["Orc"]
    assert "Passed over: Base Rate, Treasure." in foes.note.value
    saver, everyone = foes.offers.children
    saver.buttons["Save bestiary"].click()
    assert [name for name in foes.add.positions if "Drake" in str(name)] == ["Drake"]
    other.controls["encounter 1"].add.value = "Drake"
    assert other.question["encounters"][0].fighters[1].hit_points == 450
    everyone.children[0].click()
    assert names(panel, "foes") == ["Drake", "Hound"]

    upload(foes, "beasts.csv", BEASTS.replace(b"450H", b"9H"))
    saver, _ = foes.offers.children
    saver.buttons["Save bestiary"].click()
    assert rm.Fighter.load("Drake").hit_points == 450
    saver.replace.click()
    assert rm.Fighter.load("Drake").hit_points == 9


def test_a_sheet_with_the_same_foe_twice_is_one_encounter():
    panel = encounter()
    upload(panel.controls["foes"], "den.csv", BEASTS + BEASTS.splitlines()[-1].replace(b"Hound", b"Hound 2"))
    assert names(panel, "foes") == ["Drake", "Hound", "Hound 2"]


def test_i_see_the_numbers_that_will_be_fought_with():
    panel = encounter()
    party, foes = panel.controls["party"], panel.controls["foes"]
    upload(foes, "beasts.csv", BEASTS)
    drake = "450 hits, AT 20, DB 50. Huge bite OB 120. Super-large creature, ignores stun and bleeding."
    assert drake in foes.read.value
    foes.paste.value = "Dire wolf 4C 110E 3(30) 75LBi100"
    assert "Added Dire wolf: 110 hits, AT 3, DB 30. Large bite OB 75.<" in foes.note.value
    # A normal shield gives 20.
    sheet = b"Name,Hits,AT,Other DB,Shield,Weapon,Total OB,Ranks\n<Asa>,70,1,5,normal,mace,90,10"
    upload(party, "asa.csv", sheet)
    assert "&lt;Asa&gt;" in party.rows[0].name.value
    assert "70 hits, AT 1, DB 25 with a normal shield. Mace OB 90" in party.rows[0].name.value


def test_a_saved_party_loses_nothing_of_anyone(both):
    odd = MOUSE.tune(name='-Ré, "the =1"', ob=-2.5, armor_wear=0.25, ranks=0, parry="half", hurry=True)
    party = as_side([*built_in_fighters()[-18:], odd, odd], both, "the party")
    saving = party_saving(party, both, "All")
    saving.write(saving.file, overwrite=False)
    assert as_side(saved_party("All", both, {}).picks, both, "the party").fighters == party.fighters


@pytest.mark.parametrize(
    ("vary", "expected"),
    [
        (None, {0: "Ogre", 2: "Ogre and 2 × Orc", 19: "Ogre and 19 × Orc"}),
        ("ogre", {0: "3 × Orc", 2: "2 × Ogre and 3 × Orc", 17: "17 × Ogre and 3 × Orc"}),
        ("all", {1: "Orc", 4: "Ogre and 3 × Orc", 20: "5 × Ogre and 15 × Orc"}),
    ],
)
def test_how_many_of_mixed_foes(both, vary, expected):
    found, _ = foes_by_number(as_side(["ogre", "orc", "orc", "orc"], both, "the foes"), vary, both)
    assert (min(found), max(found)) == (min(expected), max(expected))
    assert {number: side_words(found[number].fighters) for number in expected} == expected


@pytest.mark.slow
def test_two_orcs_are_an_even_fight_for_two_orcs():
    panel = encounter(party=["orc", "orc"], show="even fight", fights=400)
    assert re.search(r"An even fight: .* against 2 × Orc", findings(panel))
    swept = rm.sweep(["orc", "orc"], "orc", vary={"b.count": [1, 2]}, fights=400)
    assert panel.data["value"].head(2).to_list() == swept["p_win"].to_list()
    panel.use.click()
    assert (names(panel, "foes"), panel.picture.title) == (["Orc", "Orc"], "Will this encounter kill the party?")


def test_one_may_be_too_many_and_the_most_too_few(monkeypatch):
    monkeypatch.setattr("rmlab.limits.SIDE", 3)
    hopeless, easy = (encounter(party=a, foes=b, show="even fight") for a, b in ((MOUSE, GIANT), (GIANT, MOUSE)))
    assert "Even the fewest are too many" in findings(hopeless)
    assert re.search(r"No side is large enough .* against 3 × Mouse", findings(easy))
    assert not hopeless.picture.answer.found
    assert not easy.picture.answer.found


@pytest.mark.slow
def test_the_curves_are_those_of_my_campaign(ars):
    panel = campaign(rules=ars, heal=0.5)
    panel.controls["encounter 2"].add.value = "ogre"
    panel.controls["encounter 3"].add.value = "wolf"
    panel.controls["encounter 2"].clear.click()
    panel.controls["encounter 3"].add.value = "ogre"
    panel.controls["encounter 3"].rows[1].remove.click()
    panel.controls["mend"].value = 0
    played = rm.campaign(["guard"], ["orc", "wolf"] * 2, ars, runs=100, heal=0.5, mend=0)
    assert panel.data["value"].to_list() == [1, *played.survival["p_alive"]]
    assert f"expect {played.summary['mean_deaths'].item():.2f} deaths" in findings(panel)
    assert f"and {played.summary['mean_wins'].item():.2f} fights won" in findings(panel)
    assert "encounters=[['orc'], ['wolf']]" in panel.code
    panel.controls["rules"].value = "RMSS"
    assert panel.controls["mend"].disabled


@pytest.mark.slow
@pytest.mark.parametrize(("show", "rules"), [("survival", "rmss"), ("deaths", "rmss"), ("deaths", "ars-certo")])
def test_both_charts_of_a_campaign_say_who_is_spared_what_is_won_and_what_kills(show, rules):
    panel = campaign(encounters=["ogre"], show=show, rules=rules)
    assert "nobody is spared after a defeat" in panel.picture.answer.note
    panel.controls["spared"].value = 0.5
    played = rm.campaign("guard", ["ogre"] * 2, rules, runs=100, spared=0.5)
    saved = numbers(panel.picture, panel.question).frame.tail(3)
    assert saved["Fights won so far"].to_list() == [0, *played.encounters["mean_wins"]]
    assert "50% spared after a defeat" in panel.picture.answer.subtitle
    assert played.toll_in_words in findings(panel)
    assert played.deaths_in_words in findings(panel)
    assert "spared=0.5" in panel.code


@pytest.mark.slow
def test_the_notebook_s_knight_dies_more_often_in_unmended_plate():
    knight = campaign(party="knight", encounters=[["orc"] * 3], repeats=10, runs=1000, show="deaths", rules="ars-certo")
    never, always = (knight.data.filter(pl.col("series").str.starts_with(word)) for word in ("Never", "Always"))
    assert never["value"][1] == always["value"][1]
    assert never["value_low"][-1] > always["value_high"][-1]


@pytest.mark.slow
def test_a_page_keeps_the_sides_as_they_are():
    page = precompute(encounter(party=MOUSE, foes=GIANT, controls={"distance": [0], "fights": [100]}), 1_000_000)
    assert {"Party", "Foes"} <= set(page["frozen"])
    assert "Show" in [control["label"] for control in page["controls"]]
