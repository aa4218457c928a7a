"""Put a chart's drawing, rows, words and signals together, for the widget or to stand alone, and render it."""

import json
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt
import polars as pl
import vl_convert

from rmlab.charts import theme
from rmlab.charts.question import BASE, BASELINE, THESE, Answer, Question
from rmlab.charts.signals import Signals

# What every drawing may read, besides NAME_low and NAME_high for each held column. `fit` gives all but the first.
_SIGNALS: Signals = {
    "room": theme.WIDTH,  # The width of the whole chart, which chart.js keeps up to date.
    "these_name": THESE,
    "base_name": BASELINE,
    "differing": [],  # The series whose baseline is drawn. Rows with no series count as the series "".
    "lines_reach_the_edge": False,
    "x_low": 0,
    "x_high": 0,
}
# How many letters fit on a line of a saved picture.
_TITLE_LETTERS, _SUBTITLE_LETTERS, _FINDING_LETTERS, _NOTE_LETTERS = 84, 120, 88, 124
# The pixels of a PNG for each one of the chart, so that it is sharp on a fine screen.
_SCALE = 1.5


def draw(question: Question) -> str:
    """Draw the question's Vega-Lite chart as JSON, with no rows and no title."""
    drawing = question.view.draw(question)
    if not isinstance(drawing, alt.LayerChart):
        drawing = alt.layer(*drawing) if isinstance(drawing, list) else alt.layer(drawing)
    spec = drawing.to_dict(validate=False)
    if theme.ABOVE_THE_PLOT in json.dumps(spec["layer"]):
        spec["config"]["legend"] = spec["config"]["legend"] | {"offset": {"expr": f"{theme.NARROW} ? 32 : 22"}}
    ends = {f"{column}_{end}": 0 for column in question.held for end in ("low", "high")}
    params = [{"name": name, "value": value} for name, value in (_SIGNALS | ends).items()]
    return json.dumps(
        {"height": theme.HEIGHT, **spec, **theme.FULL_WIDTH, "params": [*spec.get("params", []), *params]}
    )


def relabelled(rows: pl.DataFrame, base_name: str) -> pl.DataFrame:
    """Rename the baseline in a chart's rows."""
    return rows.with_columns(
        pl.col(name).str.replace(BASE, base_name, literal=True) for name in ("rules", "bar") if name in rows.columns
    )


@dataclass(frozen=True)
class Picture:
    """All that a chart shows: its drawing as JSON, the answer, the title, and the signals that fit the one to the other."""

    spec: str
    answer: Answer
    title: str
    signals: Signals

    def state(self) -> str:
        """Write what the chart widget swaps in, as JSON."""
        answer = self.answer
        words = {"title": self.title, **answer.caption._asdict(), "findings": answer.findings, "signals": self.signals}
        return f'{json.dumps(words)[:-1]}, "rows": {answer.rows.write_json()}}}'

    def whole(self) -> dict[str, Any]:
        """Make a Vega-Lite chart that stands alone."""
        return standing_alone(self.spec, self.state())

    def altair(self) -> alt.LayerChart:
        return alt.LayerChart.from_dict(self.whole(), validate=False)


def standing_alone(spec: str, state: str) -> dict[str, Any]:
    """Join the `spec` and the `state` of a chart widget into one Vega-Lite chart."""
    chart: dict[str, Any] = json.loads(spec)
    shown = json.loads(state)
    chart.setdefault("datasets", {})["rows"] = shown["rows"]
    for param in chart["params"]:
        if param["name"] in shown["signals"]:
            param["value"] = shown["signals"][param["name"]]
    chart["layer"] += _foot(shown["findings"], shown.get("note", ""))  # A notebook's stored state may have no note.
    title, subtitle = textwrap.wrap(shown["title"], _TITLE_LETTERS), textwrap.wrap(shown["subtitle"], _SUBTITLE_LETTERS)
    return chart | {"title": {"text": title, "subtitle": subtitle}}


def _foot(findings: Iterable[str], note: str) -> list[dict[str, Any]]:
    """Make the layers that write the findings under the x axis, and the note under those."""
    lines = [line for finding in findings for line in textwrap.wrap(finding, _FINDING_LETTERS)]
    parts = (
        (lines, 56, {"fontSize": 13, "lineHeight": 18, "color": theme.INK}),
        (textwrap.wrap(note, _NOTE_LETTERS), 58 + 18 * len(lines), {"fontSize": 10, "color": theme.QUIET}),
    )
    place = {"type": "text", "x": 0, "align": "left", "baseline": "top"}
    return [
        {"data": {"values": [{}]}, "mark": {**place, "y": {"expr": f"height + {below}"}, "text": text, **look}}
        for text, below, look in parts
        if text
    ]


def png(spec: dict[str, Any], scale: float = _SCALE) -> bytes:
    """Render a Vega-Lite chart as a PNG, with no network."""
    if spec.get("width") == "container":  # A picture has no container to measure.
        spec = spec | theme.FULL_WIDTH
    return vl_convert.vegalite_to_png(spec, scale=scale, allowed_base_urls=[])


def bundle_picture(label: str, spec: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Render a chart as the data and metadata of a Jupyter output: a PNG, its width, and a label for plain text."""
    picture = png(spec)
    width = round(int.from_bytes(picture[16:20]) / _SCALE)  # A PNG's header has its width there.
    return {"text/plain": label, "image/png": picture}, {"image/png": {"width": width}}
