"""The manual's worked tasks that need no code have no doctest. These check that their figures are what rmlab gives."""

import re

import pytest

import rmlab as rm
from rmlab.shipped import HOME

ARS_CERTO = rm.Rules.load("ars-certo")


def page(name):
    return (HOME / "docs" / f"{name}.md").read_text("utf-8")


def encounter(party, foes, ticked=("morale", "first-aid")):
    """The fights that the notebook plays."""
    return rm.skirmish(party, foes, ticked, fights=2000)


def wins(fights):
    return f"{fights.summary['p_win'][0]:.0%}"


def loses_a_character(fights):
    return f"{(fights.fights['dead'] > 0).mean():.0%}"


def test_the_readmes_five_lines_do_what_it_says(tmp_path):
    readme = (HOME / "README.md").read_text("utf-8")
    rule = re.search(r"```toml\n(.*?)```", readme, re.DOTALL)[1]
    assert len(rule.splitlines()) == 5
    (tmp_path / "plate.toml").write_text(rule, "utf-8")
    swing = rm.grid(weapon="broadsword", at=20, ob=80, db=20)
    before, after = (
        rm.odds(swing, rules).row(0, named=True) for rules in (None, rm.Rules.load(tmp_path / "plate.toml"))
    )
    assert after["p_crit"] == pytest.approx(before["p_crit"] - before["p_a"])
    assert after["p_out"] < before["p_out"]


@pytest.mark.slow
def test_softer_armor_takes_back_some_of_the_guards_edge():
    ars_certo, softer, rmss = (
        rm.duel("galion", "guard", rules, fights=10_000).summary["p_loss"][0]
        for rules in (ARS_CERTO, ARS_CERTO.tune({"armor.base": 0}), None)
    )
    said = f"{ars_certo:.0%} of the duels under Ars Certo, {softer:.0%} under your rules, and {rmss:.0%} in base RMSS"
    assert said in page("lab")
    assert softer - rmss > (ars_certo - rmss) / 2


def test_a_dire_wolf_usually_kills_the_guard():
    wolf = rm.Fighter(name="Dire wolf", level="4C", hit_points="110E", at="3(30)", attacks="75LBi100")
    fights = rm.duel("guard", wolf, fights=10_000)
    lost, died = fights.summary["p_loss"][0], fights.fighters["p_dead"][0]
    assert f"The wolf wins {lost:.0%} of the duels, and the guard dies in {died:.0%}." in page("fighters")


@pytest.mark.slow
def test_a_fourth_orc_makes_a_death_far_more_likely():
    party = ["knight", "galion", "bronwyn", "archer"]
    three, four = (encounter(party, ["ogre", *["orc"] * orcs]) for orcs in (3, 4))
    assert f"wins {wins(three)} of these fights, and loses a character in {loses_a_character(three)}" in page("fights")
    assert f"wins only {wins(four)}, and loses a character in {loses_a_character(four)}" in page("fights")
    book = encounter(party, ["ogre", *["orc"] * 3], ticked=())
    assert f"wins {wins(book)} and loses a character in {loses_a_character(book)}" in page("fights")


@pytest.mark.slow
def test_three_orcs_beat_a_knight_if_they_circle():
    three, four = (encounter(["knight"], ["orc"] * orcs, ticked=()) for orcs in (3, 4))
    circling = encounter(["knight"], [rm.Fighter.load("orc").tune(circles=True)] * 3, ticked=())
    assert f"He wins {wins(three)} of the fights" in page("fight-rules")
    assert f"He now wins only {wins(circling)}" in page("fight-rules")
    assert f"a fourth who does not circle brings him to {wins(four)}" in page("fight-rules")
    assert all(f"from the {place}" in str(circling.replay(0)) for place in ("flank", "rear"))


def test_the_party_in_the_spreadsheet_beats_three_orcs(tmp_path):
    heading, _, *rows = re.findall(r"^   \| (.*) \|$", page("spreadsheets"), re.MULTILINE)
    (tmp_path / "party.csv").write_text("\n".join([heading, *rows]).replace(" | ", ","), "utf-8")
    fights = encounter(rm.Fighter.read(tmp_path / "party.csv"), ["orc"] * 3)
    likeliest = fights.fighters.head(3).sort("p_dead")["name"][-1]
    said = f"{wins(fights)} of the fights, but someone dies in {loses_a_character(fights)}, and most often it is {likeliest}"
    assert said in page("spreadsheets")


def test_dents_add_hits_and_fell_nobody(tmp_path):
    (tmp_path / "dents.toml").write_text(re.search(r"```toml\n(.*?)```", page("formulas"), re.DOTALL)[1], "utf-8")
    on_rmss = rm.Rules.load(tmp_path / "dents.toml").tune({"breaking.enabled": False})
    found = rm.compare(rm.grid(weapon="mace", at=20, ob=80, db=20), None, on_rmss).row(0, named=True)
    assert f"from {found['mean_hits_before']:.1f} hits a swing to {found['mean_hits_after']:.1f}" in page("formulas")
    assert found["p_out_change"] == pytest.approx(0)


def test_the_workbench_finds_the_base_chance_for_nine_hits():
    swings = rm.grid(weapon=["broadsword", "mace"], at=range(1, 21), ob=80, db=20)
    solved = rm.solve(swings, ARS_CERTO, setting="armor.base", target=9)
    assert f"does {rm.odds(swings, ARS_CERTO)['mean_hits'].mean():.1f} hits" in page("workbench")
    assert f"from 20 to {solved.value}, which gives {solved.achieved:.2f} hits" in page("workbench")
    in_hits = rm.compare(swings.filter(at=13), ARS_CERTO, solved.rules)["ob_equivalent"]
    in_endings = rm.compare(swings.filter(swings["at"] >= 5), ARS_CERTO, solved.rules, metric="p_out")["ob_equivalent"]
    assert in_hits.is_between(20, 30).all()
    assert in_endings.is_between(5, 15).all()


def test_a_slaying_sword_fells_the_troll():
    swing = rm.grid(weapon="broadsword", ob=100, at=4, material="slaying", creature="large")
    assert f"the troll's figure is {rm.odds(swing)['p_out'][0]:.1%}" in page("criticals")


def test_a_long_bow_keeps_its_point_blank_bonus_if_you_say_so():
    shots, aernth = rm.grid(weapon="long bow", at=1, distance=[5, 11]), rm.Rules.load("aernth")
    assert rm.odds(shots, aernth)["range_modifier"].to_list() == [-1, -2]
    assert rm.odds(shots, aernth.tune({"range.point_blank": True}))["range_modifier"].to_list() == [19, -2]
    assert "+19 in place of −1" in page("rules")


@pytest.mark.slow
def test_the_level_5_fighter_buys_what_the_page_says():
    built = rm.build("fighter", level=5, points=20, rules=ARS_CERTO, at=13, shield="normal", fights=2000)
    bought = dict(built.ranks.group_by("skill").sum().select("skill", "ranks").rows())
    assert (bought["weapon skill"], bought["weapon category"]) == (10, 10)
    assert f"{bought['body development']} in Body Development and {bought['shield']} in Shield" in page("characters")
    assert (
        built.score_low < int(re.search(r"\*\*scores\*\* about (\d+)%", page("characters"))[1]) / 100 < built.score_high
    )
