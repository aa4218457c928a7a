"""A chart declares its figures once, and its axes, tooltips and saved numbers follow."""

import json

import polars as pl
import pytest

import rmlab as rm
from rmlab.charts.bars import bar_layers
from rmlab.charts.figures import CHANCE, UNDER, Figure
from rmlab.charts.layers import plotted_rows
from rmlab.charts.lines import line_layers
from rmlab.charts.numbers import numbers
from rmlab.charts.picture import Picture, draw
from rmlab.charts.question import BASE, THESE, Answer, Caption, Question, View
from rmlab.charts.signals import fit
from tests.lab.test_charts import svg, texts

ROWS = pl.DataFrame(
    {"rules": [THESE, THESE, BASE, BASE], "x": [1, 2, 1, 2], "value": [0.25, 0.5, 0.125, 0.375], "private": 7}
).with_columns(value_low=pl.col("value") - 0.1, value_high=pl.col("value") + 0.1)
FIGURES = (Figure("x", "Round"), UNDER, Figure("value", "Fled", CHANCE, title="Chance to have fled", interval="value"))
HEADINGS = ["Round", "Under", "Fled", "Fled, lowest likely", "Fled, highest likely"]


def charted(drawing, figures=FIGURES):
    view = View("", lambda _: Answer(ROWS, Caption("")), drawing, lambda _: "Who flees?", figures=figures)
    question = Question(view, {}, rm.Rules.load("ars-certo"))
    return Picture(draw(question), view.answer(question), "Who flees?", fit(question, [ROWS])), question


def bare_points(_):
    return plotted_rows().mark_point().encode(x="x:Q", y="value:Q")


def test_a_chart_with_no_tooltips_still_saves_its_figures():
    saved = numbers(*charted(bare_points))
    assert saved.frame.columns == HEADINGS
    assert saved.frame.row(0) == (1, "These rules", 0.25, pytest.approx(0.15), pytest.approx(0.35))
    assert saved.percentages == HEADINGS[2:]


@pytest.mark.slow
@pytest.mark.parametrize("drawing", [line_layers, bar_layers])
def test_lines_and_bars_need_nothing_but_the_figures(drawing):
    picture, _ = charted(drawing)
    assert {"Chance to have fled", "40%", "Ars Certo", "Base RMSS"} <= set(texts(svg(picture)))
    tips = json.loads(picture.spec)["layer"][-1]["encoding"]["tooltip"]
    assert [tip["title"] for tip in tips] == ["Round", "Under", "Fled", "From", "To"]


def test_a_chart_with_no_figures_says_so_rather_than_save_nothing():
    with pytest.raises(ValueError, match="declares no figures"):
        numbers(*charted(bare_points, ()))


def test_a_figure_that_the_rows_lack_is_named():
    with pytest.raises(ValueError, match='"valeu", but its rows have no such column'):
        numbers(*charted(bare_points, [Figure("valeu", "Fled")]))


def test_a_figure_that_the_drawing_needs_is_named():
    with pytest.raises(ValueError, match='column "x"; give its View a Figure'):
        charted(line_layers, FIGURES[1:])


def test_a_run_of_a_table_is_saved_from_one_total_to_another():
    panel = rm.panel("table")
    assert numbers(panel.picture, panel.question).frame.columns == ["Armor", "From total", "To", "Result"]
