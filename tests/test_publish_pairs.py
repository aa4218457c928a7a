"""A page that keeps one state for each OB less DB, against the odds of each pair itself."""

import csv
import json
import random
from itertools import product

import polars as pl
import pytest

import rmlab as rm
from rmlab.core.engine.pipeline.net_alone import rule_that_reads_ob_or_db
from rmlab.core.engine.pipeline.runner import pipeline_for
from rmlab.pages.publish.states import precompute, warnings_about
from rmlab.shipped import DATA, NOTEBOOKS
from tests.browser import PAINTS, browser_page
from tests.publishing import notebook, page_of, paired_state, publish, states_in, to_six_digits, visit

MEASURES = ("mean_hits", "p_crit", "p_out")
LAYERS = {"RMSS": (), "Ars Certo": ("ars-certo",), "Aernth": ("aernth",), "Ars Certo + Aernth": ("ars-certo", "aernth")}
SLIDERS = {"ob": (58, 62, 1), "db": (0, 2, 1)}


def house(**rule):
    return rm.Rules.load().tune({"house.keen": rule})


def depends_on_more_than_the_difference(rules, **columns):
    """The slow twin of the analysis: raise both bonuses by the same, and see whether any odds move."""
    found = [
        rm.odds(rm.grid(weapon=["mace", "dagger"], at=[1, 20], ob=64 + both, db=both, **columns), rules)
        for both in (-30, 0, 23, 90)
    ]
    figures = [odds.select(*MEASURES, "p_fumble", "mean_stun", pl.col("total_ob") - pl.col("ob")) for odds in found]
    return any(abs((each - figures[0]).to_numpy()).max() > 1e-9 for each in figures)


def reader(rules, **columns):
    return rule_that_reads_ob_or_db(pipeline_for(["weapon", "at", "ob", "db", *columns], rules))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "alone"),
    [
        ({"total_ob": "total_ob + 10"}, False),
        ({"total_ob": "at / 3 + total_ob - 2", "total_db": "total_db - 5 if at > 9 else total_db"}, False),
        ({"when": "roll > 90", "hits": "hits + total / 10"}, False),
        ({"total_ob": "total_ob * 1.1"}, True),
        ({"total_ob": "total_ob + total_ob"}, True),
        ({"total_ob": "100 - total_ob"}, True),
        ({"total_ob": "70"}, True),
        ({"total_ob": "total_ob + ob / 10"}, True),
        ({"total_ob": "total_ob + total_db / 2"}, True),
        ({"total_ob": "total_ob + 10 if total_ob > 80 else total_ob"}, True),
        ({"total_ob": "total_ob + 10 if at > 9 else 50"}, True),
        ({"total_db": "min(total_db, 50)"}, True),
        ({"when": "db > 20", "total_ob": "total_ob + 10"}, True),
        ({"when": "total_ob > 100", "severity": "severity + 1"}, True),
        ({"chance": "ob / 200", "stun": "0"}, True),
        ({"hits": "hits + ob // 20"}, True),
        ({"fumble": "1 if ob > 100 else fumble"}, True),
        ({"die": "max(d100, d100) if db > 50 else d100"}, True),
        ({"critical_roll": "critical_roll - total_db / 5"}, True),
    ],
)
def test_a_house_rule_is_named_just_when_it_tells_ob_from_db(rule, alone):
    rules = house(**rule)
    assert depends_on_more_than_the_difference(rules) == alone
    assert (reader(rules) is not None) == alone


@pytest.mark.slow
@pytest.mark.parametrize("layers", [*LAYERS.values(), *((path.stem,) for path in (DATA / "cookbook").glob("*.toml"))])
def test_under_our_rule_sets_and_recipes_only_the_difference_counts(layers):
    rules = rm.Rules.load(*layers)
    assert not depends_on_more_than_the_difference(rules)
    assert reader(rules) is None


@pytest.mark.slow
def test_a_parry_that_is_a_share_of_the_attackers_ob_tells_ob_from_db():
    assert depends_on_more_than_the_difference(rm.Rules.load(), own_parry="half")
    assert reader(rm.Rules.load(), own_parry="half") is not None


PAIRED = {
    "the calculator": lambda: rm.panel("calculator", ob=60, db=1, controls=SLIDERS | {"weapon": ["mace", "bite"]}),
    "totals that are sums": lambda: rm.panel(
        ob=60, ranks=5, qu=5, at=[1, 5], x="distance", weapon="dagger", controls=SLIDERS | {"measure": ["net", "p_out"]}
    ),
    "totals that differ by armor": lambda: rm.panel(ob=60, qu=9, controls=SLIDERS | {"measure": False, "rules": False}),
    "out of range": lambda: rm.panel("hits", weapon="sling", ob=60, controls=SLIDERS | {"distance": [20, 500]}),
    "a rule that adds to the OB": lambda: rm.panel(
        "criticals", ob=60, controls=SLIDERS | {"at": [1, 20]}, rules=house(when="at < 9", total_ob="total_ob + 7")
    ),
    "the change": lambda: rm.panel("calculator", ob=60, controls=SLIDERS, rules="ars-certo"),
    "a gain": lambda: rm.panel("gain", ob=60, controls=SLIDERS | {"measure": False, "rules": False}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PAIRED)
def test_any_pair_agrees_with_the_notebook_in_its_figures_and_its_words(name):
    panel = PAIRED[name]()
    block = precompute(panel, 10**6)
    assert block["pair"]["differences"] == list(range(56, 63))
    states, controls = states_in(block), dict(panel.controls)
    menus = {each["name"]: each["options"] for each in block["controls"] if each["name"] not in SLIDERS}
    offered = {
        name: {panel.controls[name].say(each): each for each in panel.controls[name].positions} for name in menus
    }
    for words, (ob, db) in product(product(*menus.values()), [(58, 2), (62, 0), (0, -60), (183, 123), (-4, -65)]):
        chosen = dict(zip(menus, words, strict=True))
        for control, value in {**{name: offered[name][chosen[name]] for name in menus}, "ob": ob, "db": db}.items():
            controls[control].value = value
        state, shown = paired_state(block, states, chosen | {"ob": ob, "db": db}), json.loads(panel.canvas.state)
        for part in ("title", "subtitle", "note", "findings", "signals"):
            assert state[part] == shown[part]
        assert state["rows"] == [{name: to_six_digits(each) for name, each in row.items()} for row in shown["rows"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "given",
    [
        lambda: {"rules": house(hits="hits + ob // 20")},
        lambda: {"baseline": house(total_db="min(total_db, 1)")},
        lambda: {"own_parry": "half"},
        lambda: {"measure": "total_db"},
        lambda: {"x": "house.keen.enabled", "rules": house(enabled=False, hits="hits + db")},
    ],
)
def test_what_tells_ob_from_db_gets_a_state_for_each_pair(given):
    panel = rm.panel(ob=60, db=0, controls=SLIDERS | {"measure": False, "rules": False}, **given())
    block = precompute(panel, 10**6)
    assert block["pair"] is None
    for (ob, db), state in zip(product(range(58, 63), range(3)), states_in(block), strict=True):
        panel.controls["ob"].value, panel.controls["db"].value = ob, db
        assert [row["value"] for row in state["rows"]] == pytest.approx(panel.data["value"].to_list(), rel=5.1e-6)


@pytest.mark.slow
def test_a_rule_that_a_reader_can_switch_on_counts_and_the_author_is_told_what_it_costs():
    rules = house(enabled=False, hits="hits + ob // 20")
    controls = {"house.keen.enabled": None, "ob": (0, 40, 1), "db": (0, 40, 1), "measure": False, "rules": False}
    block = precompute(rm.panel(rules=rules, controls=controls), 8000)
    assert block["pair"] is None
    assert "since the house rule “Keen” reads the OB or the DB by itself" in warnings_about(block)[0]


@pytest.mark.slow
def test_an_error_that_quotes_the_ob_quotes_the_one_in_view():
    controls = SLIDERS | {"at": [1, 3], "rules": False}
    block = precompute(rm.panel("hits", at=1, ob=60, controls=controls, rules=house(hits="hits / (at - 3)")), 10**6)
    assert block["pair"] is None
    assert "OB 62" in states_in(block)[-1]["error"]


@pytest.fixture(scope="module")
def calculator(tmp_path_factory):
    path = tmp_path_factory.mktemp("calculator") / "calculator.html"
    told = publish(NOTEBOOKS / "explore" / "calculator.ipynb", output=path, timeout=600)
    assert told.splitlines()[1:] == []
    return path


def opened(page, address):
    page.goto(address)
    page.wait_for_function(f"({PAINTS})(0) > 0")


def downloaded(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the numbers").click()
    return list(csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines()))


def assert_shows(page, weapon, ob, db, rule_set):
    """The page's figures are those of `rm.odds`, to the decimals that its chart writes."""
    rows = downloaded(page)[:20]
    odds = rm.odds(rm.grid(weapon=weapon, ob=ob, db=db, at=range(1, 21)), rm.Rules.load(*LAYERS[rule_set]))
    headings = {"Expected hits": 0.05, "Chance of a critical": 0.0005, "Chance to end the fight": 0.0005}
    for name, (heading, half) in zip(MEASURES, headings.items(), strict=True):
        assert [float(row[heading]) for row in rows] == pytest.approx(odds[name].to_list(), abs=half + 1e-9)
    assert {(row["Total OB"], row["Total DB"]) for row in rows} == {(str(ob), str(db))}
    for words in (page.inner_text(".rmlab-chart-subtitle"), rows[0]["Rules and inputs"]):
        assert f"OB {ob} ".replace("-", "−") in words
        assert words.endswith(f"DB {db}".replace("-", "−"))
    assert rows[0]["How sure"] == page.inner_text(".rmlab-chart-note") != ""
    assert page.locator("footer p").first.inner_text() == f"Rules: {rule_set}."


@pytest.mark.slow
def test_the_calculator_takes_a_real_character_in_its_address_or_typed(calculator):
    assert calculator.stat().st_size < 2_000_000
    draw, weapons = random.Random(1), sorted(rm.Rules.load().weapons)
    with browser_page() as page:
        opened(page, f"{calculator.as_uri()}?ob=87&db=23")
        assert (downloaded(page)[0]["Expected hits"], page.inner_text(".notice")) == ("17.8", "")
        pairs = [(87, 23), (0, 200), (300, 0), (-25, -10), (420, 260)]
        pairs += [(draw.randrange(300), draw.randrange(200)) for _ in range(11)]
        for (ob, db), rule_set in zip(pairs, [*LAYERS] * 4, strict=True):
            weapon = draw.choice(weapons)
            page.get_by_role("combobox", name="Weapon").select_option(label=weapon)
            page.get_by_role("combobox", name="Rule set").select_option(label=rule_set)
            for name, number in (("OB", ob), ("DB", db)):
                page.get_by_role("spinbutton", name=name).fill(str(number))
            page.keyboard.press("Enter")
            assert_shows(page, weapon, ob, db, rule_set)
            if ob < 0:
                opened(page, page.url.partition("#")[0])
                assert_shows(page, weapon, ob, db, rule_set)
        assert page.errors == []


@pytest.mark.slow
def test_the_calculator_says_what_it_does_not_have(calculator):
    with browser_page() as page:
        opened(page, f"{calculator.as_uri()}?ob=87.5&db=lots")
        assert page.inner_text(".notice") == (
            "The link asks for OB “87.5”, which this page does not have, so it shows 88. "
            "The link asks for DB “lots”, which this page does not have, so it shows 20."
        )
        box = page.get_by_role("spinbutton", name="OB")
        box.fill("")
        box.press("Enter")
        assert (page.inner_text(".notice"), box.input_value()) == ("OB must be a number, so it shows 88.", "88")
        box.press_sequentially("8")
        page.get_by_text(
            "This page does not have OB 888 against DB 20: OB less DB must be from −200 to 300."
        ).wait_for()
        assert not page.locator("canvas").is_visible()
        assert not page.get_by_role("button", name="Download the numbers").is_visible()
        page.get_by_role("slider", name="OB").press("Home")
        assert_shows(page, "broadsword", 0, 20, "RMSS")


@pytest.mark.slow
def test_coarse_sliders_share_states_but_take_only_their_stops(tmp_path, monkeypatch):
    controls = {"ob": (0, 100, 50), "db": (0, 50, 50)}
    path = page_of(precompute(rm.panel("calculator", ob=50, controls=controls), 10**6), tmp_path, monkeypatch)
    with browser_page() as page:
        opened(page, f"{path.as_uri()}?ob=87&db=50&rules=aernth")
        assert page.inner_text(".notice").endswith("so it shows 100.")
        assert page.get_by_role("spinbutton").count() == 0
        assert_shows(page, "broadsword", 100, 50, "Aernth")


@pytest.mark.slow
def test_the_footer_follows_the_controls_and_keeps_what_the_rest_of_the_page_used(tmp_path):
    panel = "rm.panel(rules='ars-certo', controls={'armor.base': [5, 20], 'measure': False})"
    other = "import rmlab as rm\nrm.resolve(rm.Rules.load('aernth'), weapon='mace', at=1)"
    publish(notebook(tmp_path / "a.ipynb", other, panel))
    with browser_page() as page:
        visit(page, tmp_path / "a.html")
        line = page.locator("footer p").first
        assert line.inner_text() == "Rules: Ars Certo; Aernth."
        page.get_by_role("combobox", name="Base chance").select_option(label="5")
        assert line.inner_text() == "Rules: Ars Certo with armor.base = 5; Aernth."
        page.get_by_role("combobox", name="Rule set").select_option(label="RMSS")
        assert line.inner_text() == "Rules: RMSS; Aernth."
