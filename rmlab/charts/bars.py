"""Draw bars that lie across the chart, with their intervals and their numbers."""

from typing import Any

import altair as alt

from rmlab.charts import axes, legends, theme
from rmlab.charts.figures import UNDER, Figure
from rmlab.charts.layers import IS_DRAWN, plotted_rows, with_tooltips
from rmlab.charts.question import BASE, THESE, Question


def bar_layers(
    question: Question, name: str = "x", *, scale: alt.Scale | None = None, sort: Any = None, numbers: str = ""
) -> list[alt.Chart]:
    """Draw a bar of the figure `value` for each `x`, with its number. With no options, this can be a View's `draw`.

    If the chart declares `UNDER`, the baseline's bars are beside them. If `value` has an interval, each bar has a line.

    Parameters
    ----------
    name
        The figure that names the bars, if it is not `x`.
    scale
        Another scale than one that fits the bars.
    sort
        Another order than that of the rows.
    numbers
        The format of the numbers at the bars' ends, if it is not the figure's own.
    """
    value = question.figure("value")
    if scale is None:
        scale = alt.Scale(zero=True, nice=True) if value.interval else axes.held(zero=True)
    base = plotted_rows().encode(axes.names(question.figure(name), sort))
    if UNDER in question.figures:
        base = base.transform_filter(IS_DRAWN).encode(alt.YOffset("rules:N", sort=[THESE, BASE]))
        bars = base.mark_bar().encode(legends.sides())
    else:
        bars = base.mark_bar(color=theme.SERIES[0])
    layers = [
        bars.encode(axes.across(value, scale, tickCount=5)),
        *([interval_lines(base, value, color=theme.INK)] if value.interval else []),
        numbers_after(base, value, numbers or value.format or ""),
    ]
    return [with_tooltips(layer, question.figures) for layer in layers]


def interval_lines(base: alt.Chart, figure: Figure, *, width: float = 2, **mark: Any) -> alt.Chart:
    """Draw a line across each of a figure's intervals."""
    low, high = figure.ends.values()
    return base.mark_rule(strokeWidth=width, **mark).encode(alt.X(f"{low}:Q"), alt.X2(f"{high}:Q"))


def numbers_after(base: alt.Chart, figure: Figure, style: str, *, dx: int = 6, **mark: Any) -> alt.Chart:
    """Write each bar's number after it and its interval. In a `style` with a sign, a negative one stands right of 0."""
    end = figure.ends.get("high", figure.field)
    place = alt.X(f"{end}:Q")
    if style.startswith("+"):
        base, place = base.transform_calculate(end=f"max(datum.{end}, 0)"), alt.X("end:Q", title=figure.axis_title)
    numbers = base.mark_text(align="left", dx=dx, color=theme.INK, **mark)
    return numbers.encode(place, alt.Text(f"{figure.field}:Q", format=style))
