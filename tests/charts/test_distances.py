"""A chart along distance fits its weapons, and says why a line stops."""

import polars as pl
import pytest

from rmlab.charts.asking import ask
from rmlab.charts.signals import fit

pytestmark = pytest.mark.slow


def along_distance(weapon, rules=None, **values):
    question = ask("lines", rules, {"x": "distance", "weapon": weapon, "measure": "range_modifier", **values})
    answer = question.view.answer(question)
    return answer, fit(question, [answer.rows])


def test_a_thrown_dagger_fills_the_chart_even_where_range_has_no_limit():
    # Its last band ends at 50 feet, and Aernth takes a point for each foot.
    answer, signals = along_distance("dagger", "aernth")
    assert (signals["x_high"], answer.rows["value"].min()) == (75, -75)
    assert along_distance("dagger")[1]["x_high"] == 50


def test_each_step_stands_at_the_end_of_its_band():
    answer, _ = along_distance(["dagger", "long bow"])
    dagger = dict(answer.rows.filter(series="dagger", rules="These rules").select("x", "value").rows())
    assert [dagger[feet] for feet in (0, 1, 10, 11, 25, 26, 50, 51)] == [0, -10, -10, -20, -20, -30, -30, None]


def test_my_own_distances_are_kept():
    assert along_distance("dagger", distance=[5, 300])[0].rows["x"].unique().to_list() == [5, 300]


@pytest.mark.parametrize(
    ("weapon", "rules", "said"),
    [
        (
            ["Javelin", "dagger", "hand axe"],
            None,
            [
                "There is no attack past the last range band: 50 feet for the dagger and hand axe; 100 feet for the javelin."
            ],
        ),
        ("dagger", "aernth", ["Under Base RMSS, there is no attack past the last range band: 50 feet for the dagger."]),
        ("broadsword", None, ["The broadsword cannot be used at a distance."]),
        ("fire bolt", None, []),
    ],
)
def test_a_line_that_stops_says_why(weapon, rules, said):
    assert list(along_distance(weapon, rules)[0].findings) == said


@pytest.mark.parametrize("compare", ["both", "percent"])
def test_a_page_that_offers_a_bow_and_a_dagger_has_each_at_its_own_distances(compare):
    question = ask("lines", "aernth", {"x": "distance", "ob": 50, "compare": compare})
    varied = {"ob": (50, 90), "weapon": ("long bow", "dagger", "club")}
    many = question.view.answer_many(question, varied)
    rows = pl.concat(many.sides)
    for number, (ob, weapon) in enumerate((ob, weapon) for ob in varied["ob"] for weapon in varied["weapon"]):
        alone = question.view.answer(question.but({"ob": ob, "weapon": weapon}))
        assert rows.filter(answer=number)["x"].to_list() == alone.rows["x"].to_list()
        assert rows.filter(answer=number)["value"].to_list() == pytest.approx(alone.rows["value"].to_list())
        assert (many.captions[number], many.findings[number]) == (alone.caption, alone.findings)
