"""Draw lines: solid for the rule set, dashed where its baseline differs, and named where they end."""

import json
from collections.abc import Sequence
from typing import Any

import altair as alt

from rmlab.charts import axes, legends, theme
from rmlab.charts.figures import UNDER, Figure
from rmlab.charts.layers import IS_DRAWN, plotted_rows, with_tooltips
from rmlab.charts.question import BASE, THESE, Question

RAREST = 1e-4
_LABELLED = f"lines_reach_the_edge && !({theme.NARROW})"
_LABEL_HEIGHT = 13
_IS_SOLID = f"datum.rules != '{BASE}'"


def line_layers(
    question: Question,
    across: alt.X | None = None,
    up: alt.Y | None = None,
    *,
    colours: alt.Scale | None = None,
    heading: str = "",
    dots: bool = False,
    **line: Any,
) -> list[alt.Chart]:
    """Draw the figure `value` against the number `x`. With no options, this can be a View's `draw`.

    What else the chart declares says the rest. With a figure `series` there is a line for each, named where it ends.
    With `UNDER` the baseline is dashed. If `value` has an interval, each line has a band.

    Parameters
    ----------
    across, up
        Other axes than those that follow from the figures.
    colours, heading
        The colours of the series, and what goes before each one's name.
    dots
        Whether each point is marked.
    **line
        Options of Altair's `mark_line`.
    """
    figures, value = question.figures, question.figure("value")
    has_series = any(figure.field == "series" for figure in figures)
    scale = alt.Scale(range=theme.SERIES) if colours is None else colours
    colour = line_colour(scale, heading) if has_series else legends.one_colour()
    base = plotted_rows().encode(axes.along(question.figure("x")) if across is None else across, color=colour)
    if up is None:  # A held axis fits only the lines, and the bands of compared ones are not cut off at its ends.
        up = axes.up(value, alt.Scale(zero=False) if value.interval and UNDER in figures else None)
    draw_lines = compared_lines if UNDER in figures else plain_lines
    layers = draw_lines(base.encode(up), figures, dots=dots, **line)
    if value.interval:
        low, high = (f"{end}:Q" for end in value.ends.values())
        if UNDER in figures:
            band = base.transform_filter(IS_DRAWN).mark_area(opacity=0.18, aria=False)
            layers.insert(0, band.encode(alt.Y(low, title=value.axis_title), alt.Y2(high), detail="rules:N"))
        else:  # These bands are fainter, since there is one for each series.
            layers.append(base.mark_area(opacity=0.12, aria=False, clip=True).encode(alt.Y(low), alt.Y2(high)))
    layers = [*axes.zero_line(value, "y"), *layers]
    return [*layers, end_labels(colour, heading)] if has_series else layers


def rare_chance_lines(question: Question, chance: str, across: alt.X, **line: Any) -> list[alt.Chart]:
    """Draw the figure `chance` under both rule sets, from always down to 1 in 10,000. A lower line runs off the bottom."""
    label = "datum.value == 1 ? 'always' : '1 in ' + format(1 / datum.value, ',.0f')"
    axis = alt.Axis(values=[1, 0.1, 0.01, 0.001, RAREST], labelExpr=label)
    scale = alt.Scale(type="log", domain=[RAREST, 1])
    up = alt.Y("shown:Q", title=question.figure(chance).axis_title, scale=scale, axis=axis)
    base = plotted_rows().transform_calculate(shown=f"max(datum.{chance}, {RAREST * 0.9})")
    return compared_lines(base.encode(across, up, color=legends.one_colour()), question.figures, **line)


def plain_lines(
    base: alt.Chart, figures: Sequence[Figure], *, dots: bool = False, width: float = 2.4, **line: Any
) -> list[alt.Chart]:
    """Draw solid lines. line_tips.js shows the tooltip of the nearest point anywhere along them."""
    lines = with_tooltips(base.mark_line(clip=True, strokeWidth=width, strokeJoin="round", **line), figures)
    on_the_plot = base.transform_filter("!isNumber(datum.x) || inrange(datum.x, domain('x'))")
    return [lines, on_the_plot.mark_circle(size=26, opacity=1, aria=False)] if dots else [lines]


def compared_lines(base: alt.Chart, figures: Sequence[Figure], *, dots: bool = False, **line: Any) -> list[alt.Chart]:
    """Draw the rule set's lines over the baseline's, which are dashed and so show only where the two part."""
    key = legends.legend_of_sides(300, symbolType="stroke", symbolStrokeColor=theme.INK)
    dashes = alt.StrokeDash("rules:N", scale=alt.Scale(domain=[THESE, BASE], range=[[1, 0], [4, 3]]), legend=key)
    baseline = base.transform_filter(f"!({_IS_SOLID}) && ({IS_DRAWN})").encode(dashes)
    return [
        *plain_lines(baseline, figures, width=1.3, **line),
        *plain_lines(base.transform_filter(_IS_SOLID), figures, dots=dots, **line),
    ]


def line_colour(scale: alt.Scale, heading: str = "") -> alt.Color:
    """Colour each series, with a legend only when `end_labels` has no room."""
    label = _with_heading(heading, "datum.label")
    key = legends.legend_if(f"!({_LABELLED})", label, 110, symbolStrokeWidth=0, symbolType="circle")
    return alt.Color("series:N", scale=scale, legend=key)


def end_labels(series: alt.Color, heading: str = "") -> alt.Chart:
    """Write each solid line's name at the right edge. Names that would collide are moved apart by the least that will do.

    The names stand in the order of the lines' ends. Lines that end on the same pixel keep the order in which they were
    last seen apart.
    """
    top_first: list[alt.SortField | dict[str, str]] = [alt.SortField("course")]
    above, below = f"(datum.place - 1) * {_LABEL_HEIGHT}", f"(datum.places - datum.place) * {_LABEL_HEIGHT}"
    is_last = "isNumber(datum.x) ? datum.x == x_high : datum.x == peek(domain('x'))"
    # Equal figures can differ in their last digits, which must not put them on different pixels.
    height = "scale('y', round(datum.value * 1e9) / 1e9)"
    # A point's pixels as text of a fixed width, so that text sorts as the numbers do. The 1e6 keeps them positive.
    point = f"format(1e6 + scale('x', datum.x), '011.3f') + format(1e6 + {height}, '07.0f')"
    return (
        plotted_rows()
        .transform_filter(f"{_LABELLED} && {_IS_SOLID} && (!isNumber(datum.x) || datum.x <= x_high)")
        .transform_calculate(end=f"({is_last}) ? {height} : null", point=point)
        .transform_aggregate(end="max(end)", points="values(point)", groupby=["series"])
        .transform_filter("isValid(datum.end)")
        # A line's course is its points from right to left, so sorting by it compares the ends first.
        .transform_calculate(course="join(reverse(sort(pluck(datum.points, 'point'))))")
        .transform_window(place="row_number()", places="count()", sort=top_first, frame=[None, None])
        # With the height of the labels above it taken away, no label may lie higher than the one before.
        .transform_calculate(packed=f"datum.end - {above}")
        .transform_window(pushed_down="max(packed)", sort=top_first, frame=[None, 0], ignorePeers=True)
        .transform_window(pushed_up="min(packed)", sort=top_first, frame=[0, None], ignorePeers=True)
        .transform_calculate(
            label_y=f"clamp((datum.pushed_down + datum.pushed_up) / 2 + {above}, {above}, height - {below})",
            label=_with_heading(heading, "datum.series"),
        )
        .mark_text(
            x=alt.ExprRef("width + 6"), y=alt.ExprRef("datum.label_y"), align="left", fontSize=12, limit=150, aria=False
        )
        .encode(series, text="label:N")
    )


def _with_heading(heading: str, name: str) -> str:
    return f"{json.dumps(heading + ' ')} + {name}" if heading else name
