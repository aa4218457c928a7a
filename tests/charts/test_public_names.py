"""The public names are imported on first use, and the first one that draws makes Altair's charts work offline."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import rmlab as rm


def test_editors_see_the_same_names_as_python():
    tree = ast.parse(Path(rm.__file__).read_text("utf-8"))
    for_editors = next(node for node in tree.body if isinstance(node, ast.If)).body
    homes = {alias.asname: node.module for node in for_editors for alias in node.names}
    assert homes == rm._HOMES | dict.fromkeys(rm._MODULES, "rmlab")
    assert sorted(homes) == rm.__all__ == dir(rm)


@pytest.mark.slow
def test_a_chart_and_its_picture_need_no_widget_library():
    # Altair imports anywidget for a chart of its own if it can, so only hiding the two shows that we need neither.
    script = """
import sys
sys.modules["anywidget"] = sys.modules["ipywidgets"] = None
import rmlab as rm
from rmlab.charts.picture import png
assert png(rm.chart(weapon="mace", ob=80).to_dict())[1:4] == b"PNG"
assert "rmlab.lab" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_the_widget_is_loaded_only_when_a_chart_is_shown_and_a_user_may_choose_another_renderer():
    script = """
import sys, altair as alt, polars as pl, rmlab as rm
repr(rm.show(pl.DataFrame({"at": [1]})))
mine = alt.Chart(pl.DataFrame({"a": range(6000)})).mark_tick().encode(x="a")
assert mine.to_dict()["config"]["font"].startswith("Helvetica")
assert "rmlab.lab" not in sys.modules
shown, _ = mine._repr_mimebundle_()
assert shown.keys() == {"application/vnd.jupyter.widget-view+json", "image/png", "text/plain"}
alt.renderers.enable("svg")
rm.panel
assert alt.renderers.active == "svg"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
