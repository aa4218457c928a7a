"""The report as a page: from the command, and from the button in the lab."""

import html
import json
import re

import pytest

import rmlab as rm
from tests.browser import browser_page, make_live, server
from tests.command import rmlab
from tests.publishing import visit

pytestmark = pytest.mark.slow
ODD_NAME = "*Dents* <b>&amp; $5 or $6 [x](y)"


def text_of(page):
    return html.unescape(re.sub(r"<[^>]+>", "", re.sub(r"(?s)<(script|style)\b.*?</\1>", "", page)))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_page_opens_offline_with_its_sliders_and_its_rule_file(tmp_path):
    dents = rm.Rules.load("ars-certo").tune({"house.dent": {"about": "1. <i>Plate</i> dents.", "hits": "hits + 4"}})
    dents.save("dents.toml", name=ODD_NAME)
    (tmp_path / "heroes.csv").write_text("Name,Hits,Weapon,OB,AT\nAsa,90,mace,95,13\nBo,70,spear,80,9\n")
    done = rmlab("report", "dents.toml", "--party", "heroes.csv", "-o", "out/dents.html")
    assert done.status == 0, done.err
    assert "Playing the fights: 100%" in done.err
    page_file = tmp_path / "out" / "dents.html"
    assert str(tmp_path) not in page_file.read_text("utf-8")
    assert "The party is Asa and Bo." in text_of(page_file.read_text("utf-8"))
    with browser_page() as page:
        assert visit(page, page_file) == []
        assert page.locator("h1").inner_text().removesuffix("¶") == f"What does “{ODD_NAME}” do?"
        assert page.get_by_text("Dent: 1. <i>Plate</i> dents.").first.is_visible()
        assert page.locator("main > ol > li").count() == 3
        assert page.locator("figure.panel").count() == 6
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the rule file").click()
        download.value.save_as(tmp_path / "got.toml")
        assert rm.Rules.load(tmp_path / "got.toml") == dents
        armor = page.locator("figure.panel").first
        armor.get_by_label("Dent: hits + …").fill("0")
        armor.get_by_label("Read as").select_option(label="The change")
        armor.get_by_text("Nothing in this chart has changed.").wait_for()
        assert page.errors == []


def test_a_file_that_is_there_stops_it_before_any_fight(tmp_path):
    (tmp_path / "Soak.html").write_text("mine")
    done = rmlab("report", "soak")
    assert (done.status, done.err) == (
        1,
        "rmlab: Soak.html is there already; choose another name, or use --overwrite to replace it\n",
    )
    assert (tmp_path / "Soak.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["saok"], 'did you mean "soak"'),
        (["rmss"], "there is nothing to report"),
        (["soak", "-o", "soak.pdf"], "give a name that ends in .html"),
        (["soak", "--party", "heroes"], '"heroes" is unknown'),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(tmp_path, arguments, message):
    done = rmlab("report", *arguments)
    assert (done.status, len(done.err.splitlines())) == (1, 1)
    assert message in done.err
    assert list(tmp_path.iterdir()) == []


def test_a_rule_that_has_no_answer_is_refused_in_its_own_words(tmp_path):
    rm.Rules.load().tune({"house.far.hits": "hits / distance"}).save("far.toml")
    done = rmlab("report", "far.toml")
    assert done.status == 1
    assert re.search(r'^rmlab: house\.far\.hits, "hits / distance", divides by zero', done.err, re.MULTILINE)
    assert not (tmp_path / "far.html").exists()


def first_cell(file):
    """Run the cell of a post that makes its report."""
    names = {}
    exec(
        next(cell["source"] for cell in json.loads(file.read_text("utf-8"))["cells"] if cell["id"] == "subject"), names
    )
    return names["report"]


def test_a_post_finds_its_rule_file_from_its_own_folder(tmp_path, monkeypatch):
    rules = rm.Rules.load().tune({"house.dent.hits": "hits + 4"})
    rules.save("it's mine.toml")
    assert rmlab("report", "it's mine.toml", "-o", "drafts/dent.ipynb").status == 0
    assert rmlab("report", "soak", "-o", "drafts/dent.ipynb").status == 1
    monkeypatch.chdir(tmp_path / "drafts")
    assert first_cell(tmp_path / "drafts" / "dent.ipynb").after == rules


def test_the_workbench_reports_on_what_it_has_tuned_and_asks_before_it_replaces(tmp_path):
    bench = rm.bench("ars-certo")
    bench.report.write.click()
    assert "there is nothing to report" in bench.report.note.value
    bench.settings["armor.base"].value = 10
    file = tmp_path / "reports" / "Ars Certo, Armor base chance = 10.html"
    file.parent.mkdir()
    file.write_text("mine")
    bench.report.write.click()
    assert (file.read_text(), "This would replace" in bench.report.note.value) == ("mine", True)
    bench.report.replace.click()
    assert "“Armor: base chance” goes from 20 to 10." in text_of(file.read_text("utf-8"))
    assert bench.report.opener.page["data"] == file.read_bytes()
    bench.report.post.click()
    post = first_cell(tmp_path / "posts" / "Ars Certo, Armor base chance = 10.ipynb")
    assert (post.before, post.after) == (bench.baseline, bench.rules)
    bench.settings["armor.base"].value = 5
    assert "is from earlier" in bench.report.note.value
    assert bench.report.opener.page["name"] == file.name
    again = rm.bench("ars-certo")
    again.settings["armor.base"].value = 10
    assert again.report.opener.page["data"] == file.read_bytes()


def test_a_new_idea_becomes_a_report_in_the_lab(tmp_path):
    with server(["lab", "lab"], tmp_path) as address, browser_page(1366, 768) as page:
        page.goto(address)
        page.get_by_role("link", name="Write a rule").first.click()
        make_live(page)
        page.get_by_label("Hits: the new value").fill("hits - 3")
        page.get_by_text("My rule: ").first.wait_for()
        page.get_by_role("button", name="Write a report").click()
        page.get_by_text(re.compile(r"Playing the fights: +\d+%")).wait_for()
        with page.expect_popup(timeout=240_000) as opened:
            page.get_by_role("link", name="Open the report").click(timeout=240_000)
        opened.value.get_by_text("In an attack: take 3 from the hits.").wait_for()
        opened.value.locator("figure.panel canvas").first.wait_for()
        assert (tmp_path / "lab" / "reports" / "My rule.html").is_file()
        assert page.outside == []
