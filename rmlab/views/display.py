"""How a chart reaches the screen: a live widget where there is a kernel, and a picture where there is none."""

import json
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import altair as alt
import anywidget
import traitlets
import vl_convert
from platformdirs import user_cache_path

from rmlab.errors import InputError
from rmlab.files import write_bytes
from rmlab.launch import WIDGET_TYPE

_SCALE = 1.5

Bundle = tuple[dict[str, Any], dict[str, Any]]


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def chart_script() -> str:
    """Vega and our `rmlabChart`. Bundling Vega takes seconds, so it is kept in the user's cache where that can be written."""
    path = user_cache_path("rmlab") / f"vega-{version('vl-convert-python')}.js"
    try:
        vega = path.read_text("utf-8")
    except OSError:
        vega = vl_convert.javascript_bundle()  # type: ignore[call-arg]
        with suppress(InputError):
            write_bytes(path, vega.encode(), overwrite=True)
    return f"if (!window.vegaEmbed) (() => {{{vega}\n}})();\n{script('chart.js')}"


class ChartWidget(anywidget.AnyWidget):
    """`spec` is a Vega-Lite chart. `state` has its rows, titles and signals, which change without a rebuild."""

    spec = traitlets.Unicode("{}").tag(sync=True)
    state = traitlets.Unicode("null").tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        self._esm = chart_script() + script("widget.js")
        super().__init__(**traits)


def png(spec: dict[str, Any], scale: float = _SCALE) -> bytes:
    return vl_convert.vegalite_to_png(spec, scale=scale, allowed_base_urls=[])


def bundle_picture(label: str, spec: dict[str, Any]) -> Bundle:
    picture = png(spec)
    return {"text/plain": label, "image/png": picture}, {
        "image/png": {"width": round(int.from_bytes(picture[16:20]) / _SCALE)}
    }


def widget_view(widget: Any) -> dict[str, Any]:
    return {WIDGET_TYPE: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def bundle(widget: Any, label: str, spec: dict[str, Any]) -> Bundle:
    """What Jupyter shows: the widget if it can, or else the picture."""
    data, metadata = bundle_picture(label, spec)
    return widget_view(widget) | data, metadata


def install() -> None:
    """Altair's own renderers need a network."""

    def render(spec: dict[str, Any], **_: Any) -> Bundle:
        title = spec.get("title", "")
        text = title.get("text", "") if isinstance(title, dict) else title
        return bundle(ChartWidget(spec=json.dumps(spec)), f"Chart: {text}".removesuffix(": "), spec)

    alt.renderers.register("rmlab", render)
    alt.renderers.enable("rmlab")
    alt.data_transformers.disable_max_rows()
