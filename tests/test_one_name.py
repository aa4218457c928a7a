"""A name means one thing, in every call and every menu."""

import shutil
from pathlib import Path

import polars as pl
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import rmlab as rm
from rmlab.core.settings import walk
from rmlab.files.fighters.saved import built_in_fighters, my_fighters
from rmlab.files.resolver import Catalogue
from rmlab.files.rules.reading import RULE_SETS
from rmlab.names import key
from tests.helpers import one, table_text
from tests.lab.test_party import upload
from tests.lab.test_state import save
from tests.lab.test_workbench import remade
from tests.test_home import FIGHTER, lab, write  # noqa: F401

pytestmark = pytest.mark.usefixtures("lab")
TOP = Path("..")
SOFTER = 'extends = ["ars-certo"]\narmor.base = 10'
BEASTS = "name,hit_points,weapon\nTroll,7,club\nOrc,8,club\nDrake,9,club\n"


@given(st.lists(st.lists(st.lists(st.sampled_from(["a", "A", "b", "c", "", "a (x)"]), max_size=3)), max_size=3))
def test_every_thing_has_a_name_that_finds_it_and_nothing_else(spellings):
    shelves = [
        {(shelf, place): [*names, "a (x)"] for place, names in enumerate(things)}
        for shelf, things in enumerate(spellings)
    ]
    catalogue = Catalogue("thing", *shelves)
    things = [thing for shelf in shelves for thing in shelf]
    assert [catalogue.find(catalogue.names[thing]) for thing in things] == things
    assert len({key(name) for name in catalogue.names.values()} - {""}) == len(things)


def swings(weapon):
    return rm.grid(weapon=weapon, at=13, ob=90, hit_points=40)


def armed(weapon):
    return rm.Fighter(hit_points=60, weapon=weapon, ob=60)


ASKED_OF_A_WEAPON = {
    "odds": lambda weapon, rules: rm.odds(swings(weapon), rules).rows(),
    "lazy odds": lambda weapon, rules: rm.odds(swings(weapon).lazy(), rules).collect().rows(),
    "outcomes": lambda weapon, rules: rm.outcomes(swings(weapon), rules).rows(),
    "resolve": lambda weapon, rules: rm.resolve(rules, seed=1, weapon=weapon, at=13, ob=90).steps,
    "reroll": lambda weapon, rules: rm.reroll(rules, weapon=weapon, at=13, ob=90).blow.steps,
    "compare": lambda weapon, rules: rm.compare(swings(weapon), rules, rules).rows(),
    "split": lambda weapon, rules: rm.split(swings(weapon), rules, rules).rows(),
    "solve": lambda weapon, rules: rm.solve(swings(weapon), rules, setting="armor.base", target=9).value,
    "attacks_to_defeat": lambda weapon, rules: rm.attacks_to_defeat(swings(weapon), rules).rows(),
    "duel": lambda weapon, rules: rm.duel(armed(weapon), "guard", rules, fights=20).summary.rows(),
    "armor_life": lambda weapon, rules: rm.armor_life(swings(weapon), rules).rows(),
    "range_modifier": lambda weapon, rules: pl.select(rm.range_modifier(weapon, 10, rules=rules)).item(),
    "declare": lambda weapon, rules: repr(rm.ars_certo.declare("lunge", weapon=weapon, rules=rules)),
    "chart": lambda weapon, rules: rm.panel(weapon=weapon, rules=rules).data.rows(),
}


@pytest.mark.parametrize("ask", ASKED_OF_A_WEAPON.values(), ids=ASKED_OF_A_WEAPON)
def test_a_call_takes_my_rules_and_my_weapon_by_name(ask):
    """A long sword is a broadsword only until I have one of my own."""
    write(TOP / "Softer.toml", SOFTER)
    rm.design("long sword", top_hits=200).save()
    assert ask("long sword", "softer") == ask("long sword", rm.Rules.load("Softer", tables="long sword"))


def test_the_names_in_the_menu_of_rule_sets_all_load():
    write(TOP / "Softer.toml", SOFTER)
    panel = rm.panel()
    for name in panel.controls["rules"].positions:
        panel.controls["rules"].value = name
        assert rm.Rules.load(name) == panel.rules
    assert len(panel.controls["rules"].positions) == 5


def test_the_troll_in_my_bestiary_has_his_name_as_one_in_a_file_would():
    write(TOP / "bestiaries" / "Beasts.csv", BEASTS)
    assert my_fighters() == ["Troll", "Orc (Beasts)", "Drake"]
    assert {"orc", "built-in troll", "wolf"} <= set(built_in_fighters())
    assert [rm.Fighter.load(name).hit_points for name in ("troll", "Troll (Beasts)", "Orc (Beasts)")] == [7, 7, 8]
    assert [bool(rm.Fighter.load(name).ours) for name in ("built-in troll", "orc")] == [True, True]
    assert rm.duel("troll", "orc", fights=10).summary["p_win"][0] < 0.5
    write(TOP / "fighters" / "mine.toml", f'name = "Troll"\n{FIGHTER}')
    assert [rm.Fighter.load(name).hit_points for name in ("troll", "Troll (Beasts)")] == [61, 7]


def test_saving_the_same_people_in_two_parties_takes_nobody_s_name():
    write(TOP / "bestiaries" / "Beasts.csv", "Name,Hits,AT,Attacks\nDrake,90H,12(30),60LBi")
    panel = rm.panel("encounter", party=["mage", "Drake"], fights=100)
    save(panel, "Heroes")
    for row in panel.controls["party"].rows:
        row.controls["target"].value = "weakest"
    save(panel, "Hunters")
    assert my_fighters() == ["Mage (Heroes)", "Drake", "Mage (Hunters)", "Drake (Hunters)"]
    assert ("mage" in built_in_fighters(), panel.message.value) == (True, "")


def test_a_save_says_who_loses_his_plain_name():
    write(TOP / "parties" / "Heroes.csv", BEASTS)
    for name, now in [("Drake", "“Drake” is now “Drake (Heroes)”"), ("Wolf", "“wolf” is now “built-in wolf”")]:
        assert now in save(rm.panel("fighter"), name)


def test_a_party_cannot_take_the_name_of_a_fighter():
    assert "is the name of a fighter" in save(rm.panel("encounter", fights=100), "Guard")
    assert not (TOP / "parties").exists()


def test_a_formula_or_a_setting_brings_the_saved_weapon_that_it_names():
    rm.design("katana").save()
    changes = {"house.keen": {"when": "weapon == 'katana'", "hits": "hits * 2"}}
    file = write(TOP / "Keen.toml", tomli_w.dumps({"house": {"keen": changes["house.keen"]}}))
    plain = one(weapon="katana", ob=80)["mean_hits"]
    for rules in (rm.Rules.load().tune(changes), rm.Rules.load(file)):
        assert one(rules, weapon="katana", ob=80)["mean_hits"] == pytest.approx(2 * plain)
    assert one(rm.Rules.load().tune({"weapons.katana.fumble": 9}), weapon="katana")["p_fumble"] == pytest.approx(0.09)


def test_a_weapon_is_not_saved_over_my_criticals():
    rm.export_criticals("slash", TOP / "my-tables" / "slash criticals.csv")
    assert "give the weapon another name" in save(rm.panel("design"), "slash criticals")


def test_a_saved_party_goes_by_its_name_from_any_folder():
    write(TOP / "parties" / "Heroes.csv", BEASTS)
    members = rm.Fighter.read(TOP / "parties" / "Heroes.csv")
    assert [rm.Fighter.read(name) for name in ("heroes", "parties/Heroes.csv")] == [members] * 2
    fought = [rm.skirmish(side, "ogre", fights=20).fighters for side in (members, "Heroes", ["all of Heroes"])]
    assert [each.equals(fought[0]) for each in fought] == [True] * 3
    with pytest.raises(rm.InputError, match='fighter "Heroes" is unknown'):
        rm.duel("Heroes", "ogre")
    assert list(rm.panel("encounter", party="Heroes", fights=100).question["party"].fighters) == members


def test_an_upload_says_who_will_have_a_name_that_is_ours_too():
    foes = rm.panel("encounter", fights=100).controls["foes"]
    upload(foes, "beasts.csv", BEASTS.encode())
    assert "“Troll” means yours in every menu, and ours is “built-in troll”" in foes.note.value
    assert "“Orc” always means ours" in foes.note.value


@pytest.mark.parametrize("parent", ["Softer", "softer", "Softer.toml", "My soft rules"])
def test_a_rule_file_extends_another_by_any_of_its_names(parent, tmp_path):
    for folder in (TOP, tmp_path / "elsewhere"):
        write(folder / "Softer.toml", f'name = "My soft rules"\n{SOFTER}')
    for folder in (TOP, TOP / "explore", tmp_path / "elsewhere"):
        child = write(folder / "child.toml", f'extends = ["{parent}"]\narmor.per_at = 3')
        assert rm.Rules.load("ars-certo").diff(rm.Rules.load(child)) == {"armor.base": (20, 10), "armor.per_at": (2, 3)}


def test_a_parent_beside_its_child_comes_before_one_elsewhere():
    write(TOP / "Softer.toml", SOFTER)
    write(TOP / "explore" / "Softer.toml", "armor.base = 3")
    assert rm.Rules.load(write(TOP / "explore" / "child.toml", 'extends = "Softer"'))["armor.base"] == 3


def test_no_setting_makes_a_rule_file_a_fighter():
    settings = [setting.path for setting in walk(rm.Rules.load().settings) if len(setting.path) == 2]
    for heading, name in settings:
        write(TOP / f"{heading}.{name}.toml", tomli_w.dumps({heading: {name: 1}}))
    write(TOP / "broken.toml", "[character]\nhit_points = = 12")
    write(TOP / "Asa.toml", f"[character]\n{FIGHTER}")
    assert (len(RULE_SETS.saved()), my_fighters()) == (len(settings) + 1, ["Asa"])


def test_saving_quick_over_quick_breaks_no_panel():
    def armor(**more):
        return rm.panel(controls=["armor.base"], **more)

    save(armor(rules="ars-certo"), "Quick")
    using, saving = armor(rules="Quick"), armor(rules="ars-certo")
    saving.controls["armor.base"].value = 43
    assert "“Quick” is saved already" in save(saving, "quick", "replace")
    assert (using.rules["armor.base"], using.message.value, list(RULE_SETS.saved())) == (43, "", ["Quick"])
    write(TOP / "Quick.toml", f'name = "QUICK"\n{SOFTER}')
    assert (using.rules["armor.base"], using.message.value) == (10, "")


def test_saving_asa_over_asa_makes_no_twin():
    save(rm.panel("fighter"), "Asa")
    save(rm.panel("fighter", hit_points=77), "asa", "replace")
    assert (my_fighters(), rm.Fighter.load("Asa").hit_points) == (["Asa"], 77)


def my_broadsword():
    """It does 50 hits at the top, where ours does 30."""
    rows = {"1-49": "0", **{str(total): str((total - 50) // 2) for total in range(50, 151)}}
    write(TOP / "my-tables" / "broadsword.csv", table_text(rows))


def printed(form):
    form.saver.buttons["CSV"].click()
    form.saver.replace.click()
    return rm.Rules.load(tables=Path("katana.csv")).arsenal.table("katana")


def test_a_weapon_designed_on_my_tables_opens_as_it_was_saved_whatever_is_picked():
    my_broadsword()
    form = rm.panel("design", top_hits=120)
    form.controls["tables"].value = "my-tables"
    save(form, "katana")
    saved = rm.Rules.load(tables="katana").arsenal.table("katana")
    assert saved.cell(1, 150).hits == 60

    later = rm.panel("design")
    later.controls["open"].value = "katana"
    assert [later.controls[name].value for name in ("tables", "start", "top_hits")] == ["my-tables", "broadsword", 120]
    later.controls["top_hits"].value = 130
    later.controls["tables"].value = "Our approximations"
    assert [later.controls[name].value for name in ("start", "top_hits")] == ["katana", 100]
    assert printed(later) == saved
    charted = later.data.filter(series="your weapon")["value"][0]
    assert charted == pytest.approx(one(weapon="katana", at=1, ob=80, db=20)["mean_hits"])
    assert remade(later).data.equals(later.data)
    later.controls["tables"].value = "my-tables"
    assert later.controls["top_hits"].value == 130


def test_a_weapon_keeps_the_fumbles_that_it_took_from_my_rules():
    write(TOP / "Clumsy.toml", "weapons.broadsword.fumble = 9")
    save(rm.panel("design", rules="Clumsy"), "katana")
    later = rm.panel("design")
    later.controls["open"].value = "katana"
    assert dict(printed(later).weapon)["fumble"] == 9


def test_a_saved_weapon_is_no_rule_set_and_takes_no_settings_with_it():
    write(TOP / "Softer.toml", SOFTER)
    form = rm.panel("design")
    form.controls["rules"].value = "Softer"
    save(form, "katana")
    assert "katana" not in form.controls["rules"].positions
    assert rm.Rules.load("katana") == rm.Rules.load(tables="katana")
    assert "give the rules another name" in save(rm.panel(), "Katana")


def test_a_weapon_of_the_last_release_opens_with_its_knobs_and_is_no_rule_set():
    shutil.copytree(Path(__file__).parent / "released" / "0.7", TOP, dirs_exist_ok=True)
    form = rm.panel("design")
    form.controls["open"].value = "horn bow"
    assert [form.controls[name].value for name in ("start", "top_hits")] == ["short bow", 120]
    assert ("Thursday" in RULE_SETS.saved(), "horn bow" in RULE_SETS.saved()) == (True, False)


@pytest.mark.parametrize("name", ["x" * 300, "劍" * 90])
@pytest.mark.parametrize(
    "call",
    [
        rm.Rules.load,
        rm.Fighter.load,
        rm.Fighter.read,
        rm.read_scenarios,
        rm.check_tables,
        lambda name: rm.Rules.load(tables=name),
        lambda name: rm.Rules.load(write(TOP / "child.toml", f'extends = "{name}"')),
        lambda name: rm.Rules.load().save(f"{name}.toml", overwrite=True),
        lambda name: rm.Fighter.load("orc").save(f"{name}.toml", overwrite=True),
        lambda name: rm.skirmish(name, "orc"),
        lambda name: rm.design(name).save(),
        lambda name: rm.design("katana").export(f"{name}.csv"),
        lambda name: rm.panel(rules=name),
    ],
)
def test_a_name_that_no_file_can_have_is_refused(call, name):
    with pytest.raises(rm.InputError):
        call(name)


def test_a_long_name_does_no_harm_in_a_sheet_a_panel_or_an_upload():
    name = "劍" * 90
    write(TOP / "bestiaries" / "Beasts.csv", BEASTS.replace("Drake", name))
    assert rm.Fighter.load(name).hit_points == 9
    for view in ("lines", "fighter", "design"):
        assert "ive a shorter one" in save(rm.panel(view), name)
    panel, bench = rm.panel(), rm.bench()
    panel.controls["rules"].value = name
    assert "No rule set is saved as" in panel.message.value
    bench.take(f"{name}.csv", b"Weapon,AT,OB\nMace,13,60")
    assert bench.data.height == 1
