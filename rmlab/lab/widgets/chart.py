"""Bring a chart to the screen: as a live widget where there is a kernel, and as a picture where there is none.

chart.js draws it, here and in a published page, with chart.css and line_tips.js. chart_widget.js ties that to the widget.
"""

import json
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import ipywidgets as w
import traitlets
import vl_convert
from platformdirs import user_cache_path

from rmlab.charts import theme
from rmlab.charts.picture import bundle_picture
from rmlab.errors import InputError
from rmlab.files.disk import write_bytes
from rmlab.files.home import is_served
from rmlab.files.notebooks import WIDGET_TYPE
from rmlab.lab.widgets.scripted import Scripted

Bundle = tuple[dict[str, Any], dict[str, Any]]


def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def chart_script() -> str:
    """Bundle Vega with our `rmlabChart`. Vega takes seconds, so it is kept in the user's cache if that can be written."""
    path = user_cache_path("rmlab") / f"vega-{version('vl-convert-python')}.js"
    try:
        vega = path.read_text("utf-8")
    except OSError:
        vega = vl_convert.javascript_bundle()  # type: ignore[call-arg]
        with suppress(InputError):
            write_bytes(path, vega.encode(), overwrite=True)
    look = json.dumps({"css": theme.css_colours() + _script("chart.css"), "dark": theme.IN_THE_DARK})
    ours = f"const rmlabLook = {look};\n{_script('line_tips.js')}{_script('chart.js')}"
    return f"if (!window.vegaEmbed) (() => {{{vega}\n}})();\n{ours}"


class ChartWidget(Scripted):
    """A live chart. `spec` is its Vega-Lite, and `state` has its rows, words and signals, which need no rebuild."""

    _esm = _script("chart_widget.js")
    script_id = traitlets.Unicode().tag(sync=True)
    spec = traitlets.Unicode("{}").tag(sync=True)
    state = traitlets.Unicode("null").tag(sync=True)
    # Never shown. It takes Vega to the browser once for all charts, and again after a reload.
    _script_holder: ClassVar[w.Label | None] = None

    def __init__(self, **traits: Any) -> None:
        holder = ChartWidget._script_holder
        if holder is None or holder.comm is None:
            holder = ChartWidget._script_holder = w.Label(chart_script())
        super().__init__(script_id=holder.model_id, **traits)

    def __repr__(self) -> str:
        return "ChartWidget()"


def widget_view(widget: Any) -> dict[str, Any]:
    """Make the part of a cell's output that points to a live widget."""
    return {WIDGET_TYPE: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def bundle(widget: Any, label: str, spec: dict[str, Any]) -> Bundle:
    """Make a cell's output, from which Jupyter shows the widget if it can, or else the picture."""
    if is_served():  # A served page always can, and drawing the picture would cost each pupil time and memory.
        return widget_view(widget) | {"text/plain": label}, {}
    data, metadata = bundle_picture(label, spec)
    return widget_view(widget) | data, metadata


def bundle_chart(spec: dict[str, Any]) -> Bundle:
    """Show any Altair chart with no network. rmlab/__init__.py makes this Altair's renderer."""
    title = spec.get("title", "")
    text = title.get("text", "") if isinstance(title, dict) else title
    return bundle(ChartWidget(spec=json.dumps(spec)), f"Chart: {text}".removesuffix(": "), spec)
