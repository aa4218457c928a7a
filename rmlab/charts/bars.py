"""Draw bars that lie across the chart, with their intervals and their numbers."""

import textwrap
from collections.abc import Sequence
from typing import Any

import altair as alt

from rmlab.charts import axes, legends, theme
from rmlab.charts.figures import UNDER, Figure
from rmlab.charts.layers import IS_DRAWN, plotted_rows, with_tooltips
from rmlab.charts.question import BASE, THESE, Drawing, Question

# In pixels, the room for a number that stands left of its bar.
_NUMBER_WIDTH = 58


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
        bars = base.mark_bar(color=by_sign(value) if value.is_change else theme.SERIES[0])
    layers = [
        # The numbers come first, since they put the names in order even where a bar is missing.
        numbers_after(base, value, numbers or value.format or ""),
        bars.encode(axes.across(value, scale, tickCount=5)),
        *([interval_lines(base, value, color=theme.INK)] if value.interval else []),
    ]
    return [*(with_tooltips(layer, question.figures) for layer in layers), *axes.zero_line(value, "x")]


def by_sign(figure: Figure) -> alt.ExprRef:
    """Colour a rise blue and a fall red."""
    return alt.ExprRef(f"datum.{figure.field} < 0 ? '{theme.SERIES[1]}' : '{theme.SERIES[0]}'")


def columns_of_bars(question: Question, changes: Sequence[Figure]) -> Drawing:
    """Draw a table with a row for each `x`, and for each change a column of numbers and of bars about its own middle."""
    rows, layers = plotted_rows().encode(axes.names(question.figure("x"), domain=False)), []
    for place, figure in enumerate(changes):
        left, half = f"{place} * width / {len(changes)}", f"max(width / {len(changes)} - {_NUMBER_WIDTH + 8}, 0) / 2"
        middle = f"{left} + {_NUMBER_WIDTH} + {half}"
        sized = rows.transform_calculate(size=f"abs(datum.{figure.field})").transform_joinaggregate(most="max(size)")
        end = f"{middle} + {half} * datum.{figure.field} / (datum.most || 1)"
        bars = sized.mark_bar(x=alt.ExprRef(middle), x2=alt.ExprRef(end), height=10, color=by_sign(figure))
        numbers = rows.mark_text(
            x=alt.ExprRef(f"{left} + {_NUMBER_WIDTH - 4}"), text=signed_text(figure, figure.in_short), align="right"
        )
        once = alt.Chart(alt.InlineData([{}]))
        heading = once.mark_text(
            text=textwrap.wrap(figure.label, 24, max_lines=3),
            x=alt.ExprRef(f"{left} + 6"),
            y=-36,
            limit=alt.ExprRef(f"width / {len(changes)} - 8"),
            align="left",
            fontWeight="bold",
            aria=False,
        )
        zero = once.mark_rule(color=theme.BASELINE, aria=False).encode(x=alt.value(alt.ExprRef(middle)))
        layers += [heading, zero, *(with_tooltips(each, question.figures) for each in (bars, numbers))]
    return alt.layer(*layers, height=alt.Step(17))


def signed_text(figure: Figure, style: str) -> alt.ExprRef:
    """Write a change with its sign. One of nothing has none, and one that has no value is a dash."""
    value = f"datum.{figure.field}"
    return alt.ExprRef(f"!isValid({value}) ? '–' : {value} == 0 ? '0' : format({value}, '{style}')")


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
        return base.mark_text(text=signed_text(figure, style), align="left", dx=dx, color=theme.INK, **mark).encode(
            place
        )
    numbers = base.mark_text(align="left", dx=dx, color=theme.INK, **mark)
    return numbers.encode(place, alt.Text(f"{figure.field}:Q", format=style))
