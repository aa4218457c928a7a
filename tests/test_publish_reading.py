"""What a reader does with a published page, in a real browser."""

import csv
import json
import re
from collections import Counter

import altair as alt
import pytest

import rmlab as rm
from rmlab.pages.publish import kernel
from rmlab.pages.publish.states import Budget, precompute
from tests.browser import PAINTS, browser_page
from tests.helpers import table_text
from tests.publishing import notebook, page_of, panels_in, publish, states_in, use_stored_outputs, visit


@pytest.fixture
def tuned(tmp_path, monkeypatch):
    rules = rm.Rules.load("ars-certo").tune({"armor.base": 5})
    controls = {"ob": (-10, 90, 50), "armor.base": (0, 30, 5), "measure": ["mean_hits", "p_crit"]}
    return page_of(
        precompute(rm.panel(weapon="mace", ob=40, controls=controls, rules=rules), 10**6), tmp_path, monkeypatch
    )


def readouts(page):
    return page.locator("output").all_inner_texts()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value


@pytest.mark.slow
def test_the_browser_unpacks_every_state_as_the_slow_twin_does(tuned):
    (panel,) = panels_in(tuned.read_text("utf-8"))
    expected = states_in(panel)
    with browser_page() as page:
        visit(page, tuned)
        read = (
            "async ([panel, length]) => JSON.stringify(Array.from(Array(length).keys()).map(await rmlabStates(panel)))"
        )
        found = json.loads(page.evaluate(read, [panel, len(expected)]))
    assert [{part: state[part] for part in twin} for state, twin in zip(found, expected, strict=True)] == expected


@pytest.mark.slow
def test_each_rule_set_keeps_its_own_tuning_as_in_the_notebook(tuned):
    with browser_page() as page:
        visit(page, tuned)
        rule_set, base = page.get_by_role("combobox", name="Rule set"), page.get_by_role("slider", name="Base chance")
        mine = rule_set.input_value()
        base.press("ArrowRight")
        assert readouts(page) == ["10", "40"]
        rule_set.select_option(label="Ars Certo")
        assert readouts(page) == ["20", "40"]
        rule_set.select_option(label="RMSS")
        assert base.is_disabled()
        assert "do nothing in this rule set" in page.inner_text(".greyed")
        rule_set.select_option(mine)
        assert (readouts(page), base.is_disabled(), page.errors) == (["10", "40"], False, [])


@pytest.mark.slow
def test_a_link_opens_the_chart_as_i_left_it(tuned):
    with browser_page() as page:
        visit(page, tuned)
        page.get_by_role("slider", name="Base chance").press("End")
        page.get_by_role("combobox", name="Rule set").select_option(label="Ars Certo + Aernth")
        page.get_by_role("slider", name="Base chance").press("Home")
        page.get_by_role("slider", name="OB").press("Home")
        page.get_by_role("combobox", name="Measure").select_option(label="Chance of a critical")
        page.get_by_text("How often is there a critical").wait_for()
        link, words = page.url, page.inner_text(".rmlab-chart")
    assert "ob=-10" in link
    with browser_page() as page:
        page.goto(link)
        page.wait_for_function(f"({PAINTS})(0) > 0")
        assert (readouts(page), page.inner_text(".rmlab-chart"), page.inner_text(".notice")) == (
            ["0", "−10"],
            words,
            "",
        )
        page.goto(link.replace("ob=-10", "ob=<b>83"))
        page.get_by_text("The link asks for OB “<b>83”, which this page does not have, so it shows 40.").wait_for()
        page.goto(f"{tuned.as_uri()}?OB=83&rules=ars-certo")
        page.get_by_text("The link asks for OB “83”, which this page does not have, so it shows 90.").wait_for()
        assert readouts(page) == ["20", "90"]


@pytest.mark.slow
def test_a_switch_is_a_box_to_tick_as_in_the_notebook(tmp_path, monkeypatch):
    panel = rm.panel(rules="ars-certo", controls={"magic_armor": None, "rules": False, "measure": False})
    with browser_page() as page:
        visit(page, page_of(precompute(panel, 10**6), tmp_path, monkeypatch))
        page.get_by_role("checkbox", name="Magical armor").check()
        page.locator(".rmlab-chart-subtitle", has_text="magical armor").wait_for()
        page.wait_for_url("**magic_armor=yes*")
        page.reload()
        page.locator(".rmlab-chart-subtitle", has_text="magical armor").wait_for()
        assert page.get_by_role("checkbox").is_checked()


@pytest.mark.slow
def test_i_can_take_away_the_numbers_and_the_rules_that_i_see(tuned, tmp_path):
    with browser_page() as page:
        visit(page, tuned)
        page.get_by_role("slider", name="Base chance").press("End")
        numbers = list(
            csv.DictReader(download(page, "Download the numbers").path().read_text("utf-8-sig").splitlines())
        )
        download(page, "Download the rule file").save_as(tmp_path / "theirs.toml")
    rules = rm.Rules.load("ars-certo").tune({"armor.base": 30})
    assert rm.Rules.load(tmp_path / "theirs.toml") == rules
    swings = rm.grid(weapon="mace", ob=40, at=range(1, 21))
    expected = [*rm.odds(swings, rules)["mean_hits"], *rm.odds(swings)["mean_hits"]]
    assert [float(row["Expected hits"]) for row in numbers] == pytest.approx(expected, rel=1e-5)
    assert [row["Under"] for row in numbers[::20]] == ["Ars Certo, as tuned", "Base RMSS"]
    assert "mace" in numbers[0]["Rules and inputs"]


@pytest.mark.slow
def test_a_name_that_looks_like_a_formula_stays_text_in_the_numbers(tmp_path, monkeypatch):
    name = '=1+1;"@x'
    rules = rm.Rules.load().tune({"weapons": {name: {"table": "club"}}})
    panel = rm.panel(weapon=[name, "mace"], rules=rules, controls={"rules": False, "measure": False})
    with browser_page() as page:
        visit(page, page_of(precompute(panel, 10**6), tmp_path, monkeypatch))
        text = download(page, "Download the numbers").path().read_text("utf-8-sig")
    assert next(csv.DictReader(text.splitlines()))["Weapon"] == """'=1+1;"'@x"""


@pytest.mark.slow
def test_roll_again_deals_every_die_once_in_an_order_of_my_own(tmp_path, monkeypatch):
    roller = rm.reroll(dice=[50], weapon="broadsword", at=1, only="roll")
    path = page_of(kernel._describe(roller, Budget(0, 0, 0)), tmp_path, monkeypatch)
    press = """async () => {
        const [trace, seen] = [document.querySelector('.rolls div'), []];
        while (seen.length < 100) {
            const changed = new Promise((done) => new MutationObserver(done).observe(trace, {childList: true}));
            document.querySelector('.rolls button').click();
            await changed;
            seen.push(trace.innerText);
        }
        return seen;
    }"""
    readers = []
    for _ in range(2):
        with browser_page() as page:
            visit(page, path)
            assert "50" in page.inner_text(".rolls div")
            readers.append(page.evaluate(press))
    assert readers[0] != readers[1]
    assert len(set(readers[0])) == 100
    assert Counter(word for roll in readers[0] for word in ("fumble", "open-ended") if word in roll) == {
        "fumble": 3,
        "open-ended": 5,
    }


def test_roll_again_does_not_give_away_a_column_of_my_own_table(tmp_path):
    (tmp_path / "mace.csv").write_text(table_text({"1-150": "7"}))
    roller = rm.reroll(rm.Rules.load(tables=tmp_path), weapon="mace", at=1)
    assert len(kernel._describe(roller, Budget(0, 0, 0))["rolls"]) == 12


def test_a_served_lesson_rolls_differently_for_each_pupil(monkeypatch):
    def rolls():
        roller = rm.reroll(weapon="mace", at=1)
        return [roller.button.click() or roller.blow.dice for _ in range(8)]

    assert rolls() == rolls()
    monkeypatch.setattr("rmlab.lab.lesson.is_served", lambda: True)
    assert rolls() != rolls()


def test_a_link_that_leaves_the_site_gets_a_warning_and_one_to_the_web_does_not(tmp_path, monkeypatch):
    use_stored_outputs(monkeypatch)
    notebook(tmp_path / "site" / "b.ipynb", "# B")
    notebook(
        tmp_path / "site" / "a.ipynb",
        "# A\n[b](b.ipynb) [c](../c%20d.ipynb) [e](e.csv) [web](https://example.org) [up](#A)",
    )
    for markdown in (False, True):
        told = publish(tmp_path / "site", output=tmp_path / "out", markdown=markdown)
        assert [
            line.split(" is left out")[0] for line in told.splitlines() if "link" in line and "Running" not in line
        ] == [
            "  the link to ../c d.ipynb",
            "  the link to e.csv",
        ]


@pytest.mark.slow
@pytest.mark.parametrize("anchor", ["Why-don’t-I-parry?", "why-dont-i-parry"])
def test_a_link_to_a_heading_goes_there_as_in_jupyter(tmp_path, monkeypatch, anchor):
    use_stored_outputs(monkeypatch)
    filler = "\n\nWords." * 80
    notebook(tmp_path / "a.ipynb", f"# A\n[there](b.ipynb#{anchor})")
    notebook(tmp_path / "b.ipynb", f"# B{filler}\n## Why don’t I *parry*?{filler}")
    publish(tmp_path, output=tmp_path / "site")
    with browser_page() as page:
        visit(page, tmp_path / "site" / "a.html")
        page.get_by_role("link", name="there").click()
        page.wait_for_url("**/b.html*")
        page.wait_for_load_state()
        assert -5 < page.locator("h2").bounding_box()["y"] < 100


def test_a_link_to_a_heading_that_is_not_there_gets_a_warning(tmp_path, monkeypatch):
    use_stored_outputs(monkeypatch)
    notebook(
        tmp_path / "a.ipynb",
        "# A\n[1](#A) [2](#Gone) [3](b.ipynb#Déjà-vu) [4](b.ipynb#Nope) [5](https://example.org/#x)",
    )
    notebook(tmp_path / "b.ipynb", "# Déjà vu")
    told = publish(tmp_path, output=tmp_path / "site")
    assert re.findall(r"In a.html, the link to (\S+) leads nowhere", told) == ["#Gone", "b.html#Nope"]


@pytest.mark.slow
def test_a_chart_of_my_own_can_fill_the_width_of_any_screen(tmp_path, monkeypatch):
    chart = alt.Chart(alt.InlineData([{"a": 1}]), width="container").mark_point().encode(x="a:Q")
    path = page_of({"kind": "chart", "spec": chart.to_json()}, tmp_path, monkeypatch)
    with browser_page(width=390) as page:
        visit(page, path)
        assert 300 < page.locator("canvas").bounding_box()["width"] < 360
        page.set_viewport_size({"width": 1280, "height": 900})
        page.wait_for_function("document.querySelector('canvas').clientWidth > 700")


@pytest.mark.slow
def test_a_wide_table_says_that_it_scrolls_on_a_phone_and_not_on_a_laptop(tmp_path, monkeypatch):
    use_stored_outputs(monkeypatch)
    path = notebook(tmp_path / "a.ipynb", "# A\n" + "|Broadswords" * 5 + "|\n" + "|-" * 5 + "|\n\n|a|\n|-|")
    publish(path)
    for width, hints in [(390, 1), (1280, 0)]:
        with browser_page(width=width) as page:
            visit(page, path.with_suffix(".html"))
            page.wait_for_function(f"document.querySelectorAll('.scroll-hint[hidden]').length == {2 - hints}")
            assert page.locator(".scroll-hint:visible").count() == hints
            assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.slow
def test_roll_again_has_a_way_back_to_the_worked_example(tmp_path, monkeypatch):
    roller = rm.reroll(dice=[97, 42], weapon="broadsword", at=1, only="roll")
    path = page_of(kernel._describe(roller, Budget(0, 0, 0)), tmp_path, monkeypatch)
    assert roller.back.disabled
    roller.button.click()
    assert ("97 + 42" in str(roller.blow), roller.back.disabled) == (False, False)
    roller.back.click()
    assert ("97 + 42" in str(roller.blow), roller.back.disabled) == (True, True)
    with browser_page() as page:
        visit(page, path)
        back = page.get_by_role("button", name="Back to the example")
        assert back.is_disabled()
        page.get_by_role("button", name="Roll again").click()
        back.click()
        assert ("97 + 42" in page.inner_text(".rolls div"), back.is_disabled()) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize("lack", ["nothing", "scripts", "syntax", "DecompressionStream", "structuredClone", "Blob"])
def test_a_browser_that_cannot_draw_a_chart_says_so(tmp_path, monkeypatch, lack):
    if lack == "syntax":
        monkeypatch.setattr("rmlab.pages.publish.page.chart_script", lambda: "a ?!? b;")
    path = page_of(precompute(rm.panel("roll", controls={"rules": False}), 10**6), tmp_path, monkeypatch)
    with browser_page(java_script_enabled=lack != "scripts") as page:
        page.add_init_script(f"delete window.{lack}")
        page.goto(path.as_uri())
        said = page.get_by_text("This browser cannot draw the chart.")
        (page.locator("canvas") if lack == "nothing" else said).wait_for()
        assert said.is_visible() != page.locator("canvas").is_visible()
