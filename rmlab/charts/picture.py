"""From a question to a picture."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt
import polars as pl
import vl_convert

from rmlab.charts import theme
from rmlab.charts.axes import ends_around, ends_of_x, least_and_most
from rmlab.charts.question import BASE, BASELINE, PLOTTED, THESE, Answer, Question
from rmlab.core.rule_set import Rules

Signals = dict[str, Any]
RULES_LABEL = "rules_label"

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
_TITLE_LETTERS, _SUBTITLE_LETTERS, _FINDING_LETTERS = 84, 120, 88
# The pixels of a PNG for each one of the chart, so that it is sharp on a fine screen.
_SCALE = 1.5


def draw(question: Question) -> str:
    """The question's Vega-Lite chart as JSON, with no rows and no title."""
    drawing = question.view.draw(question)
    layers = drawing if isinstance(drawing, alt.LayerChart) else alt.layer(drawing)
    spec = layers.to_dict(validate=False)
    _name_rules_in_tooltips(spec)
    if theme.ABOVE_THE_PLOT in json.dumps(spec["layer"]):
        spec["config"]["legend"] = spec["config"]["legend"] | {"offset": {"expr": f"{theme.NARROW} ? 32 : 22"}}
    ends = {f"{column}_{end}": 0 for column in question.view.held for end in ("low", "high")}
    params = [{"name": name, "value": value} for name, value in (_SIGNALS | ends).items()]
    return json.dumps(
        {"height": theme.HEIGHT, **spec, **theme.FULL_WIDTH, "params": [*spec.get("params", []), *params]}
    )


def _name_rules_in_tooltips(spec: dict[str, Any]) -> None:
    """Have each tooltip call a rule set what the legend calls it."""
    for tip in spec.get("encoding", {}).get("tooltip", ()):
        if tip["field"] == "rules":
            tip["field"] = RULES_LABEL
            label = {"calculate": f"datum.rules == '{BASE}' ? base_name : these_name", "as": RULES_LABEL}
            spec["transform"] = [*spec.get("transform", ()), label]
    for layer in spec.get("layer", ()):
        _name_rules_in_tooltips(layer)


def relabelled(rows: pl.DataFrame, base_name: str) -> pl.DataFrame:
    """A chart's rows, with the baseline under this name."""
    return rows.with_columns(
        pl.col(name).str.replace(BASE, base_name, literal=True) for name in ("rules", "bar") if name in rows.columns
    )


def fit(question: Question, frames: Iterable[pl.DataFrame]) -> Signals:
    """All that a drawing must know about these rows: the ends of its axes, and whose lines it draws and names."""
    rows = pl.concat(frames, how="diagonal_relaxed")
    signals: Signals = {}
    for column in (each for each in question.view.held if each in rows.columns):
        signals |= ends_of(column, *least_and_most(rows[column]), question)
    if "x" in rows.columns and "value" in rows.columns:
        if rows["x"].dtype.is_numeric():
            signals["x_low"], signals["x_high"] = ends_of_x(rows)
        signals["lines_reach_the_edge"] = _lines_reach_the_edge(rows, signals.get("x_high"))
    if "rules" in rows.columns:
        signals["these_name"], signals["base_name"] = names_of_sides(question)
        signals["differing"] = differing(rows, question.view.plotted)
    return signals


def ends_of(column: str, least: float, most: float, question: Question) -> Signals:
    """The ends of a held column's axis. Those that the author gave hold for as long as the data lies within them."""
    low, high = ends_around(least, most)
    if column == "value" and question.axis:
        given_low, given_high = question.axis
        low = given_low if round(least, 9) >= given_low else low
        high = given_high if round(most, 9) <= given_high else high
    return {f"{column}_low": low, f"{column}_high": high}


def names_of_sides(question: Question) -> tuple[str, str]:
    """What a legend calls the rule set, and its baseline."""

    def name(rules: Rules) -> str:
        return f"{rules.name}, as tuned" if rules.tuned and rules.title == rules.name else rules.title

    return name(question.rules), BASE if question.baseline is None else f"{name(question.baseline)} (baseline)"


def points_to_compare(rows: pl.DataFrame, plotted: Iterable[str]) -> pl.DataFrame:
    """Each row's `series` and `rules`, and then its plotted numbers without a float's noise."""
    series = pl.col("series") if "series" in rows.columns else pl.lit("")
    numbers = [name for name in plotted if name in rows.columns and rows[name].dtype.is_numeric()]
    return rows.select(series.alias("series"), "rules", pl.col(numbers).cast(pl.Float64).round(9))


def differing(rows: pl.DataFrame, plotted: Iterable[str] = PLOTTED) -> list[str]:
    """The series in which the baseline is not the same as the rule set."""
    points: dict[tuple[str, str], list[object]] = defaultdict(list)
    for name, side, *point in points_to_compare(rows, plotted).iter_rows():
        points[name, side].append(point)
    return [name for (name, side), line in points.items() if side == BASE and line != points.get((name, THESE))]


def _lines_reach_the_edge(rows: pl.DataFrame, right_edge: float | None) -> bool:
    """Only then is there a place at each line's end where its label can cross no other line."""
    if "series" not in rows.columns or rows.is_empty():
        return False
    sides = rows["rules"].to_list() if "rules" in rows.columns else [THESE] * rows.height
    points = zip(sides, *(rows[name].to_list() for name in ("series", "x", "value")), strict=True)
    solid = [(series, x, value) for side, series, x, value in points if side == THESE]
    edge = solid[-1][1] if right_edge is None else right_edge
    return {series for series, x, value in solid if x == edge and value is not None} == {
        series for series, _, _ in solid
    }


@dataclass(frozen=True)
class Picture:
    spec: str
    answer: Answer
    title: str
    signals: Signals

    def state(self) -> str:
        """What the chart widget swaps in."""
        answer = self.answer
        words = {"title": self.title, "subtitle": answer.subtitle, "findings": answer.findings, "signals": self.signals}
        return f'{json.dumps(words)[:-1]}, "rows": {answer.rows.write_json()}}}'

    def whole(self) -> dict[str, Any]:
        """A Vega-Lite chart that stands alone."""
        return standing_alone(self.spec, self.state())

    def altair(self) -> alt.LayerChart:
        return alt.LayerChart.from_dict(self.whole(), validate=False)


def standing_alone(spec: str, state: str) -> dict[str, Any]:
    """What a chart widget with this `spec` and `state` shows, as one Vega-Lite chart."""
    chart: dict[str, Any] = json.loads(spec)
    shown = json.loads(state)
    chart.setdefault("datasets", {})["rows"] = shown["rows"]
    for param in chart["params"]:
        if param["name"] in shown["signals"]:
            param["value"] = shown["signals"][param["name"]]
    if shown["findings"]:
        chart["layer"].append(_text_below(shown["findings"]))
    title, subtitle = textwrap.wrap(shown["title"], _TITLE_LETTERS), textwrap.wrap(shown["subtitle"], _SUBTITLE_LETTERS)
    return chart | {"title": {"text": title, "subtitle": subtitle}}


def _text_below(findings: Iterable[str]) -> dict[str, Any]:
    """A layer that writes sentences under the x axis."""
    lines = [line for finding in findings for line in textwrap.wrap(finding, _FINDING_LETTERS)]
    place = {"x": 0, "y": {"expr": "height + 56"}, "align": "left", "baseline": "top"}
    look = {"fontSize": 13, "lineHeight": 18, "color": theme.INK}
    return {"data": {"values": [{}]}, "mark": {"type": "text", "text": lines, **place, **look}}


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
