"""Any chart that has a baseline can show the change from it."""

import json
import re

import numpy as np
import polars as pl
import polars.testing
import pytest

import rmlab as rm
from rmlab.charts.asking import ask
from rmlab.charts.figures import UNDER
from rmlab.charts.kinds import VIEWS
from rmlab.charts.numbers import write_numbers
from rmlab.charts.question import PRIVATE_CELLS
from rmlab.charts.signals import fit, fit_each
from tests.helpers import table_text
from tests.lab.test_charts import picture, svg, texts

pytestmark = pytest.mark.slow
WITH_A_BASELINE = [name for name, view in VIEWS.items() if "compare" in view.columns]
Z = 1.959964


def answered(view="lines", rules="ars-certo", **values):
    question = ask(view, rules, values)
    return question.view.answer(question)


def house(**formulas):
    return rm.Rules.load().tune({"house.mine": formulas})


def test_every_chart_that_draws_its_baseline_has_the_switch():
    assert [name for name in VIEWS if name not in WITH_A_BASELINE and UNDER in ask(name, None, {}).figures] == []


@pytest.mark.parametrize("compare", ["change", "percent"])
@pytest.mark.parametrize("view", WITH_A_BASELINE)
def test_each_is_drawn_and_saved_as_a_change(tmp_path, view, compare):
    values = {"compare": compare} | ({"fights": 100} if "fights" in VIEWS[view].defaults else {})
    shown = picture(view, "ars-certo", **values)
    drawing = svg(shown)
    assert not re.search("NaN|undefined|Infinity", drawing)
    assert "The change" in shown.title and shown.answer.subtitle.endswith(" · against RMSS")
    assert any(text.startswith("Change in") for text in texts(drawing))
    write_numbers(shown, ask(view, "ars-certo", values), tmp_path / "out.csv", overwrite=False)
    headings = " ".join(pl.read_csv(tmp_path / "out.csv").columns)
    assert "before" in headings and "after" in headings and ("as a percentage" in headings) == (compare == "percent")


def test_armor_that_takes_three_blows_in_five_takes_60_percent_of_the_criticals():
    before = rm.odds(rm.grid(weapon="mace", at=20, ob=80))["p_crit"].item()
    asked = {"weapon": "mace", "at": [1, 20], "ob": 80, "measure": "p_crit"}
    assert answered(**asked, compare="percent").rows["value"].to_list() == pytest.approx([0, -0.6])
    points = answered(**asked, compare="change").rows
    assert points["value"].to_list() == pytest.approx([0, -60 * before])
    assert points.select("value_before", "value_after").row(1) == pytest.approx((before, 0.4 * before))


def test_nothing_has_no_percentage_and_a_smaller_penalty_is_a_rise():
    # At 300 feet the bands give -40 and Aernth's line gives a penalty of its own. At 100 the bands give 0.
    asked = {"x": "distance", "weapon": "long bow", "distance": [100, 300], "measure": "range_modifier"}
    rules = rm.Rules.load("aernth").tune({"range.rates.long bow.feet": 10, "range.rates.long bow.points": 1})
    answer = answered(rules=rules, **asked, compare="percent")
    assert answer.rows["value"].to_list() == [None, 0.25]
    assert answer.findings == ("Where it was 0 there is no percentage, and a gap is left.",)


def test_the_axis_of_a_change_reaches_its_line_at_0():
    signals = picture(rules="ars-certo", at=[19, 20], ob=80, compare="percent").signals
    assert signals["value_low"] < -0.6 and signals["value_high"] == 0


def test_hits_that_only_one_rule_set_can_do_are_counted():
    doubled = house(hits="2 * hits")
    exactly = answered("hits", doubled, at=1, ob=100, compare="change").rows
    assert exactly["value"].sum() == pytest.approx(0, abs=0.02)
    assert exactly.filter(pl.col("x") % 2 == 1)["value_after"].max() == 0
    at_least = answered("tail", doubled, at=1, ob=100, compare="change").rows
    # As many do 9 hits or more, doubled, as did 5 or more.
    assert at_least.filter(x=9)["value_after"].item() == pytest.approx(at_least.filter(x=5)["value_before"].item())


def test_costs_are_compared_at_the_same_points():
    # A fighter's first rank costs 1, on the skill and on its category. At twice that, he has none until 4 points.
    costs = rm.Rules.load().settings.costs.professions["fighter"].weapons
    dearer = rm.Rules.load().tune({"costs.professions.fighter.weapons": ["2/5", *costs[1:]]})
    rows = answered("costs", dearer, compare="change").rows
    assert rows.select("x", "value_before", "value_after").rows()[:3] == [(0, -30, -30), (2, 5, -30), (4, 10, 5)]


def wins_before_and_after(rules, fights):
    runs = (rm.duel("galion", "guard", each, fights=fights, seed=0).fights for each in (None, rules))
    return [(each["result"] > 0).to_numpy().astype(float) for each in runs]


@pytest.mark.parametrize("view", ["duel", "duel change", "sweep"])
def test_a_sampled_change_is_measured_fight_by_fight(view):
    rules = house(hits="hits + 1")
    before, after = wins_before_and_after(rules, 2000)
    # The second part allows for what is too rare to have been seen.
    reach = 100 * np.hypot(Z * (after - before).std() / 2000**0.5, Z**2 / (2000 + Z**2))
    unpaired = 100 * Z * ((after.var() + before.var()) / 2000) ** 0.5
    more = {"a": ["galion"], "b": ["guard"], "values": [1]} if view == "sweep" else {}
    row = answered(view, rules, fights=2000, compare="change", **more).rows.row(0, named=True)
    change = 100 * (after - before).mean()
    assert (row["value_low"], row["value"], row["value_high"]) == pytest.approx(
        (change - reach, change, change + reach)
    )
    assert reach < 0.6 * unpaired


def test_a_sampled_percentage_has_every_ratio_that_the_fights_cannot_rule_out():
    before, after = wins_before_and_after("ars-certo", 500)
    ratios = np.linspace(0, 2, 20_001)
    gaps = after - ratios[:, None] * before
    possible = ratios[np.abs(gaps.mean(axis=1)) <= Z * gaps.std(axis=1) / 500**0.5] - 1
    row = answered("duel", fights=500, compare="percent").rows.row(0, named=True)
    assert (row["value_low"], row["value_high"]) == pytest.approx((possible[0], possible[-1]), abs=2e-4)


def test_what_never_happened_before_has_no_percentage_and_a_small_change_is_put_down_to_luck():
    answer = answered("duel", house(hits="hits + (roll == 50)"), fights=200, compare="percent")
    assert answer.rows.filter(x="A draw")["value"].item() is None
    assert "too rare" in " ".join(answer.findings)
    assert {"None of these changes can be told from luck.", "Nothing in this chart has changed."} & set(answer.findings)


@pytest.mark.parametrize("view", ["lines", "hits", "tail", "criticals", "defenses", "calculator"])
def test_a_page_works_out_the_same_changes_in_one_batch(view):
    question = ask(view, "ars-certo", {"ob": 0, "qu": 0, "compare": "percent"})
    many = question.view.answer_many(question, {"ob": (-200, 40, 120), "qu": (0, 9)})
    signals = fit_each(question, many)
    for number, (ob, qu) in enumerate((ob, qu) for ob in (-200, 40, 120) for qu in (0, 9)):
        one = question.but({"ob": ob, "qu": qu})
        alone = one.view.answer(one)
        pl.testing.assert_frame_equal(many.sides[0].filter(answer=number).drop("answer"), alone.rows)
        assert (many.captions[number], many.findings[number]) == (alone.caption, alone.findings)
        assert json.loads(signals[number]) == fit(one, [alone.rows])


def test_the_change_in_my_own_table_is_no_more_published_than_its_cells(tmp_path):
    (tmp_path / "mace.csv").write_text(table_text({"1-150": "7"}))
    rules = rm.Rules.load("aernth", tables=tmp_path / "mace.csv")
    assert PRIVATE_CELLS in answered("totals", rules, weapon="mace", compare="change").rows.columns


def test_another_way_to_compare_is_refused():
    with pytest.raises(rm.InputError, match=r'"ratio".*both.*change.*percent'):
        rm.chart(compare="ratio")
    with pytest.raises(rm.InputError, match="not a column or a setting of this chart"):
        rm.chart("life", compare="change")
