"""Whole jobs in a real JupyterLab on a laptop's screen: across notebooks, a reload and a restart."""

import base64
import re
import tomllib

import nbformat
import pytest
from playwright.sync_api import expect

import rmlab as rm
from tests.browser import PAINTS, browser_page, make_live, repaints, server, slider
from tests.command import rmlab
from tests.test_make_live import settle

LAPTOP = {"width": 1366, "height": 680}


@pytest.fixture(autouse=True)
def patient():
    expect.set_options(timeout=60_000)


def open_live(page, url, notebook):
    page.goto(url.replace("start.ipynb", notebook) + "&reset")
    make_live(page)
    settle(page, charts=1)  # Until the cells have run, only the reader's own hands can scroll.
    return page.locator(".rmlab-columns:visible").first


def type_in(panel, label, text):
    box = panel.get_by_label(f"{label}, typed", exact=True)
    box.fill(text)
    box.press("Enter")
    return box


def press(panel, label):
    panel.get_by_role("button", name=label, exact=True).click()


def find(panel, label, name):
    """Pick a fighter by typing his name, once his menu has him."""
    menu = panel.get_by_label(label, exact=True)
    expect(menu).to_contain_text(name)
    menu.click()
    panel.page.keyboard.type(f"{name}\n")


def picture_in(path, label):
    outputs = (output for cell in nbformat.read(path, as_version=4).cells for output in cell.get("outputs", ()))
    return next(each.data["image/png"] for each in outputs if each.get("data", {}).get("text/plain") == label)


@pytest.mark.slow
def test_an_evening_at_the_workbench_outlasts_a_restart_and_is_not_published(tmp_path, monkeypatch):
    lab = tmp_path / "lab"
    notebook, title = lab / "explore" / "armor-absorbs.ipynb", "Panel: How many hits get through?"
    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        untuned = picture_in(notebook, title)
        panel = open_live(page, url, "explore/armor-absorbs.ipynb")
        # The slider runs from 40 to 120 by fives.
        assert repaints(page, lambda: type_in(panel, "OB", "133"))
        type_in(panel, "Base chance", "43")
        expect(panel).to_contain_text("Armor: base chance 20 → 43")
        panel.get_by_label("Rule set").select_option(label="Aernth")
        expect(panel.get_by_label("Base chance, typed")).to_have_value("20")
        panel.get_by_label("Rule set").select_option(label="Ars Certo")
        expect(panel.get_by_label("Base chance, typed")).to_have_value("43")
        expect(panel.locator(".rmlab-chart")).to_contain_text("OB 133")
        with page.expect_response(lambda response: response.request.method == "PUT" and ".ipynb" in response.url):
            page.keyboard.press("ControlOrMeta+s")
        assert (page.outside, page.errors) == ([], [])
    monkeypatch.chdir(lab)
    tuned = rm.panel(ob=133, db=20, armor_wear=0, rules="ars-certo", title=title[7:], **{"armor.base": 43})
    assert base64.b64decode(picture_in(notebook, title)) == tuned._repr_mimebundle_()[0]["image/png"]
    assert picture_in(notebook, title) != untuned

    assert rmlab("publish", notebook, "--format", "markdown", "-o", "page.md").status == 0
    assert "43" not in re.search(r"How many hits get through\?.*", (lab / "page.md").read_text("utf-8"))[0]

    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        panel = open_live(page, url, "explore/armor-absorbs.ipynb")
        expect(panel.get_by_label("Base chance, typed")).to_have_value("43")
        expect(panel.get_by_label("OB, typed", exact=True)).to_have_value("133")
        panel.get_by_label("Save as").fill("Sturdy")
        press(panel, "Save rules")
        with page.expect_download() as download:
            panel.get_by_role("link", name="Download").click()
        assert tomllib.loads(download.value.path().read_text("utf-8"))["armor"] == {"base": 43}
        press(panel, "Back to saved")
        expect(panel.get_by_label("Base chance, typed")).to_have_value("20")

        bench = open_live(page, url, "explore/workbench.ipynb")
        bench.get_by_label("Start from").select_option(label="Sturdy")
        expect(bench.get_by_label("Base chance, typed")).to_have_value("43")
        bench.evaluate("each => each.scrollIntoView()")
        expect(slider(page, "Base chance")).to_be_in_viewport(ratio=1)
        expect(bench.locator("canvas")).to_be_in_viewport(ratio=1)
        bench.get_by_label("Show").select_option(label="Tune to a target")
        type_in(bench, "Target (hits)", "8")
        press(bench, "Run")
        press(bench, "Use this")
        expect(bench).to_contain_text(re.compile(r"Changed from Sturdy: Armor: base chance 43 → \d+"))
        assert (page.outside, page.errors) == ([], [])


def test_a_rule_and_a_fighter_made_with_no_code_are_at_once_in_another_notebook(tmp_path):
    with browser_page(**LAPTOP) as page, server(["lab", tmp_path / "lab"], tmp_path) as url:
        duel = open_live(page, url, "explore/duel.ipynb")
        page.wait_for_function(f"({PAINTS})(1) > 0")
        form = page.locator(".rmlab-columns", has=page.get_by_role("button", name="Save fighter"))
        form.get_by_label("Weapon", exact=True).select_option(label="mace")
        form.get_by_label("Save as").fill("Asa")
        press(form, "Save fighter")
        find(duel, "Fighter", "Asa")

        other = page.context.new_page()
        other.set_default_timeout(90_000)
        writer = open_live(other, url.replace("/lab/tree", "/lab/workspaces/other/tree"), "explore/write-a-rule.ipynb")
        writer.get_by_label("Hits: the new value").fill("")
        writer.get_by_label("Hits: the new value").press_sequentially("hits + extra")
        expect(writer.locator(".rmlab-formula code mark")).to_have_text("extra")
        press(writer, "Make “extra” a new number")
        type_in(writer, "extra", "4")
        writer.get_by_label("Only when").fill("weapon == 'mace' and armor == 'plate'")
        expect(writer.locator(".rmlab-chart")).to_contain_text("mace")
        expect(writer.get_by_role("alert")).to_have_count(0)
        hits = re.fullmatch(r"My rule: (\d+) hits? becomes? (\d+)\.", writer.locator("mark").inner_text())
        assert int(hits[2]) - int(hits[1]) == 4
        writer.get_by_label("Show").select_option(label="Duels")
        expect(writer.locator(".rmlab-chart")).to_contain_text("when Guard, of the party, fights Knight")
        find(writer, "The party", "Galion")
        expect(writer).to_contain_text("The house rule “My rule” changed nothing in any of these fights.")
        writer.get_by_label("Name").fill("Dents")
        writer.get_by_label("Name").press("Enter")
        expect(writer.get_by_label("Save as")).to_have_value("Dents")
        press(writer, "Save rule")
        expect(writer).to_contain_text("Saved Dents.toml")

        duel.get_by_label("Rule set").select_option(label="Dents")
        press(duel, "Run")
        expect(duel.locator(".rmlab-chart")).to_contain_text(re.compile(r"Asa against .*Dents", re.DOTALL))
        assert (page.outside, page.errors) == ([], [])


@pytest.mark.slow
def test_fate_points_are_written_in_the_form_as_the_manual_says_across_a_reload(tmp_path):
    lab = tmp_path / "lab"
    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        writer = open_live(page, url, "explore/write-a-rule.ipynb")
        writer.get_by_label("What it changes 1").select_option(label="Whether it kills")
        expect(writer.get_by_label("Whether it kills: the new value")).to_have_value("false")
        writer.get_by_label("Only when", exact=True).press_sequentially("death and target_fate > 0")
        press(writer, "Make “fate” a trait")
        writer.get_by_label("Fate starts at", exact=True).fill("points if in_party else 0")
        press(writer, "Make “points” a new number")
        type_in(writer, "points", "2")
        expect(writer.get_by_label("Target's fate, typed")).to_have_value("2")
        writer.get_by_label("Fate lasts").select_option(label="for the campaign")
        writer.get_by_label("What it changes 2").select_option(label="Target's fate")
        writer.get_by_label("Target's fate: the new value").fill("target_fate - 1")
        writer.get_by_label("Show").select_option(label="Duels")
        expect(writer.locator("mark").first).to_contain_text("Galion spends a point")

        writer = open_live(page, url, "explore/write-a-rule.ipynb")
        expect(writer.locator(".rmlab-chart")).to_contain_text(re.compile(r"Galion dies [\d.]+ ± [\d.]+ points less"))
        writer.evaluate("each => each.scrollIntoView()")
        slider(page, "points").scroll_into_view_if_needed()
        for part in (slider(page, "points"), writer.locator("canvas"), writer.locator("mark").first):
            expect(part).to_be_in_viewport(ratio=1)
        writer.get_by_label("Name").fill("Fate")
        writer.get_by_label("Name").press("Enter")
        expect(writer.get_by_label("Save as")).to_have_value("Fate")
        press(writer, "Save rule")
        expect(writer).to_contain_text("Saved Fate.toml")

        cookbook = open_live(page, url, "explore/cookbook.ipynb")
        cookbook.get_by_label("Start from").select_option(label="Stun stops parrying")
        expect(cookbook.get_by_role("checkbox", name="Attacks with no parry")).to_be_checked()
        expect(cookbook.locator("mark").first).to_contain_text("rounds of stun")
        assert (page.outside, page.errors) == ([], [])
    [mine], [ours] = (rm.Rules.load(name).settings.house.rules for name in (lab / "Fate.toml", "fate-points"))
    assert (mine.formulas, mine.traits, mine.numbers["points"].value) == (ours.formulas, ours.traits, 2)


@pytest.mark.slow
def test_a_double_click_presses_one_thing_and_undo_takes_it_back(tmp_path):
    lab = tmp_path / "lab"
    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        bench = open_live(page, url, "explore/workbench.ipynb")
        files = set((lab / "explore").glob("[!.]*"))
        for label in ("Back to saved", "Reset"):
            type_in(bench, "Base chance", "5")
            expect(bench).to_contain_text("20 → 5")
            bench.get_by_role("button", name=label, exact=True).hover()
            page.mouse.down(), page.mouse.up()
            # By the second half, something else may be under the pointer.
            expect(bench).not_to_contain_text("20 → 5")
            page.mouse.down(click_count=2), page.mouse.up(click_count=2)
            press(bench, "Undo")
            expect(bench).to_contain_text("20 → 5")
        assert set((lab / "explore").glob("[!.]*")) == files

        party = open_live(page, url, "explore/encounter.ipynb").locator(".rmlab-picker").first
        names = party.locator(".rmlab-who").all_inner_texts()
        party.get_by_role("button", name="✕").first.dblclick()
        expect(party.locator(".rmlab-who")).to_have_text(names[1:])
        press(page, "Undo")
        expect(party.locator(".rmlab-who")).to_have_text(names)
