"""A GM's evening in a real JupyterLab on a laptop's screen: an encounter, a restart, and a campaign."""

import pytest
from playwright.sync_api import expect

import rmlab as rm
from tests.browser import browser_page, server
from tests.lab.test_jobs import LAPTOP, find, open_live, patient, press, type_in  # noqa: F401 - a fixture
from tests.lab.test_party import BESTIARY, HEROES


def upload(picker, name, data):
    picker.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    expect(picker).to_contain_text(f"from {name}")


@pytest.mark.slow
def test_my_uploads_outlast_a_restart_and_my_party_goes_on_to_a_campaign(tmp_path):
    lab = tmp_path / "lab"
    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        panel = open_live(page, url, "explore/encounter.ipynb")
        party, foes = panel.locator(".rmlab-picker").all()
        upload(party, "heroes.csv", HEROES)
        upload(foes, "rats.csv", BESTIARY.encode())
        press(foes, "Save bestiary")
        expect(foes).to_contain_text("Saved rats.xlsx")
        press(foes, "Clear")
        find(foes, "Foes: add", "Rat 25")
        foes.get_by_label("Rat 25: how many").select_option(label="2")
        foes.get_by_label("Rat 25: circles").check()
        foes.get_by_label("Foes: paste").fill("Dire wolf 4C 110E 3(30) 75LBi100")
        foes.get_by_label("Foes: paste").press("Enter")
        expect(foes).to_contain_text("Added Dire wolf")
        party.locator(".rmlab-who").first.hover()
        expect(party.get_by_role("tooltip")).to_have_text("70 hits, AT 13, DB 25. Mace OB 85.")
        press(panel, "Run")
        expect(panel.locator(".rmlab-chart")).to_contain_text("Asa and Bo against 2 × Rat 25 and Dire wolf")
        # The controls scroll by themselves, and the rules are above the party and its heading.
        party.evaluate("each => (each.scrollIntoView(), (each.closest('.rmlab-side').scrollTop -= 24))")
        panel.evaluate("each => each.scrollIntoView()")
        for part in (party, foes, panel.locator("canvas"), panel.locator(".rmlab-chart-findings")):
            expect(part).to_be_in_viewport(ratio=1)
        story = page.locator(".rmlab-story:visible")
        story.evaluate("each => each.scrollIntoView()")
        press(story, "Another fight")
        expect(story).to_contain_text("Fight 2 of")
        expect(story).to_be_in_viewport(ratio=0.99)
        assert (page.outside, page.errors) == ([], [])

    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        panel = open_live(page, url, "explore/encounter.ipynb")
        expect(panel.locator(".rmlab-chart")).to_contain_text("Asa and Bo against 2 × Rat 25 and Dire wolf")
        expect(panel.get_by_label("Rat 25: circles")).to_be_checked()
        find(panel, "Party: add", "Rat 3")
        panel.get_by_label("Save as").fill("Heroes")
        press(panel, "Save party")
        expect(panel).to_contain_text("Saved Heroes.xlsx")

        panel = open_live(page, url, "explore/campaign.ipynb")
        panel.get_by_label("Open a saved party").first.select_option(label="Heroes")
        expect(panel.get_by_label("Bo: line").locator("option:checked")).to_have_text("back")
        press(panel, "Run")
        expect(panel.locator(".rmlab-chart")).to_contain_text("Asa, Bo and Rat 3")
        expect(panel.locator(".rmlab-chart-findings")).to_contain_text("fights won")
        assert (page.outside, page.errors) == ([], [])


@pytest.mark.slow
def test_i_give_one_of_my_party_three_fate_points_with_no_code(tmp_path):
    lab = tmp_path / "lab"
    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        (lab / "fate.toml").write_text('format = 1\nname = "Our fate"\nextends = "fate-points"')
        panel = open_live(page, url, "explore/encounter.ipynb")
        panel.get_by_label("Rule set").select_option(label="Our fate")
        box = panel.locator(".rmlab-picker").first.get_by_label("Fate", exact=True).first
        expect(box).to_have_attribute("placeholder", "2")
        type_in(panel, "Fate: points", "1")
        expect(box).to_have_attribute("placeholder", "1")
        box.fill("3")
        box.press("Enter")
        press(panel, "Run")
        panel.locator(".rmlab-who").first.hover()
        expect(panel.get_by_role("tooltip")).to_contain_text("Traits: fate 3.")
        panel.get_by_label("Save as").fill("Heroes")
        press(panel, "Save party")
        expect(panel).to_contain_text("Saved Heroes.xlsx")
        assert rm.Fighter.read(lab / "parties" / "Heroes.xlsx")[0].traits == {"fate": 3}
        assert (page.outside, page.errors) == ([], [])


@pytest.mark.slow
def test_i_tick_what_my_table_plays_and_name_my_healer_and_it_outlasts_a_restart(tmp_path):
    lab = tmp_path / "lab"
    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        panel = open_live(page, url, "explore/encounter.ipynb")
        expect(panel.locator(".rmlab-chart-findings")).to_contain_text("Who flees")
        panel.get_by_role("checkbox", name="Morale").uncheck()
        panel.get_by_role("checkbox", name="Healing spells").check()
        archers_spells = panel.locator(".rmlab-pick", has_text="Archer").get_by_label("Healing spells")
        archers_spells.fill("4")
        archers_spells.press("Enter")
        panel.get_by_label("Surprised").select_option(label="the foes")
        panel.get_by_label("Rule set").select_option(label="Aernth")
        press(panel, "Run")
        expect(panel.locator(".rmlab-chart")).to_contain_text("Aernth + Healing spells + First aid")
        expect(panel.locator(".rmlab-chart-findings")).not_to_contain_text("Who flees")
        assert (page.outside, page.errors) == ([], [])

    with browser_page(**LAPTOP) as page, server(["lab", lab], tmp_path) as url:
        panel = open_live(page, url, "explore/encounter.ipynb")
        for words in ("Aernth + Healing spells + First aid", "Archer has healing spells 4", "with the foes surprised"):
            expect(panel.locator(".rmlab-chart")).to_contain_text(words)
        expect(page.locator(".rmlab-story:visible")).to_contain_text("taken by surprise")
