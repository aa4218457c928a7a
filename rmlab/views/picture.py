"""From a question to a picture."""

import json
import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt
import polars as pl

from rmlab.views import theme
from rmlab.views.question import BASE, Answer, Question

Signals = dict[str, float]
RULES_LABEL = "rules_label"


def draw(question: Question) -> str:
    """The question's Vega-Lite chart as JSON, with no rows and no title."""
    drawing = question.view.draw(question)
    layers = drawing if isinstance(drawing, alt.LayerChart) else alt.layer(drawing)
    spec = layers.to_dict(validate=False)
    if question.base_name != BASE:
        _relabel_tooltips(spec)
    ends = [{"name": f"{column}_{end}", "value": 0} for column in question.view.held for end in ("low", "high")]
    size = {"width": theme.WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
    return json.dumps(
        {
            "height": theme.HEIGHT,
            **spec,
            **size,
            "params": [*spec.get("params", []), *ends, {"name": "base", "value": question.base_name}],
        }
    )


def _relabel_tooltips(spec: dict[str, Any]) -> None:
    """Have each tooltip call the baseline what the legend calls it."""
    for tip in spec.get("encoding", {}).get("tooltip", ()):
        if tip["field"] == "rules":
            tip["field"] = RULES_LABEL
            label = {"calculate": f"datum.rules == '{BASE}' ? base : datum.rules", "as": RULES_LABEL}
            spec["transform"] = [*spec.get("transform", ()), label]
    for layer in spec.get("layer", ()):
        _relabel_tooltips(layer)


def relabelled(rows: pl.DataFrame, base_name: str) -> pl.DataFrame:
    """A chart's rows, with the baseline under this name."""
    return rows.with_columns(
        pl.col(name).str.replace(BASE, base_name, literal=True) for name in ("rules", "bar") if name in rows.columns
    )


def fit(question: Question, frames: Iterable[pl.DataFrame], now: Signals | None = None) -> Signals:
    """Round ends for the held axes, that take in 0 and these rows. Ends that already do so stay as they are."""
    frames = list(frames)
    signals = dict(now or {})
    for column in question.view.held:
        ends: list[Any] = [
            end for rows in frames for end in (rows[column].min(), rows[column].max()) if end is not None
        ]
        low, high = min(0, *ends, 0), max(0, *ends, 0)
        names = f"{column}_low", f"{column}_high"
        if now and now[names[0]] - 1e-9 <= low and high <= now[names[1]] + 1e-9:
            continue
        if now:
            low, high = min(low, now[names[0]]), max(high, now[names[1]])
        span = (high - low) if high - low > 1e-9 else 1
        step = 10 ** math.floor(math.log10(span / 2)) / 2
        room = 0 if abs(high - 1) < 0.05 and high <= 1 else span * 0.05
        signals[names[0]] = round(math.floor(low / step + 1e-6) * step, 9)
        signals[names[1]] = round(math.ceil(max(high + room, low + span) / step - 1e-6) * step, 9)
    return signals


@dataclass(frozen=True)
class Picture:
    spec: str
    answer: Answer
    title: str
    signals: Signals

    def state(self) -> str:
        """What the chart widget swaps in."""
        words = json.dumps({"title": self.title, "subtitle": self.answer.subtitle, "signals": self.signals})
        return f'{words[:-1]}, "rows": {self.answer.rows.write_json()}}}'

    def whole(self) -> dict[str, Any]:
        """A Vega-Lite chart that stands alone."""
        spec: dict[str, Any] = json.loads(self.spec)
        spec.setdefault("datasets", {})["rows"] = json.loads(self.answer.rows.write_json())
        for param in spec["params"]:
            if param["name"] in self.signals:
                param["value"] = self.signals[param["name"]]
        title = {"text": textwrap.wrap(self.title, 84), "subtitle": textwrap.wrap(self.answer.subtitle, 120)}
        return spec | {"title": title}

    def altair(self) -> alt.LayerChart:
        return alt.LayerChart.from_dict(self.whole(), validate=False)
