"""Lines: solid for the rule set, dashed where its baseline differs, and named where they end."""

import json
from typing import Any

import altair as alt

from rmlab.charts import parts, theme
from rmlab.charts.question import BASE, THESE

_LABELLED = f"lines_reach_the_edge && !({theme.NARROW})"
_LABEL_HEIGHT = 13
_IS_SOLID = f"datum.rules != '{BASE}'"


def along(title: str, *, whole: bool = False, **axis: Any) -> alt.X:
    """A numeric x axis that runs as far as there is something to show. A `whole` one has no ticks between whole numbers."""
    ticks = alt.ExprRef(f"min({parts.FEW_TICKS.expr}, max(x_high - x_low, 1))") if whole else parts.FEW_TICKS
    return alt.X("x:Q", title=title, scale=parts.held("x"), axis=alt.Axis(grid=False, tickCount=ticks, **axis))


def plain(
    base: alt.Chart, tooltip: list[alt.Tooltip], *, dots: bool, width: float = 2.4, **line: Any
) -> list[alt.Chart]:
    """Solid lines. line_tips.js shows the tooltip of the nearest point anywhere along them."""
    lines = base.mark_line(clip=True, strokeWidth=width, strokeJoin="round", **line).encode(tooltip=tooltip)
    on_the_plot = base.transform_filter("!isNumber(datum.x) || inrange(datum.x, domain('x'))")
    return [lines, on_the_plot.mark_circle(size=26, opacity=1, aria=False)] if dots else [lines]


def compared(base: alt.Chart, tooltip: list[alt.Tooltip], *, dots: bool, **line: Any) -> list[alt.Chart]:
    """The baseline lies underneath, so that it shows only where it parts from the rule set."""
    key = parts.legend_of_sides(300, symbolType="stroke", symbolStrokeColor=theme.INK)
    dashes = alt.StrokeDash("rules:N", scale=alt.Scale(domain=[THESE, BASE], range=[[1, 0], [4, 3]]), legend=key)
    baseline = base.transform_filter(f"!({_IS_SOLID}) && ({parts.IS_DRAWN})").encode(dashes)
    return [
        *plain(baseline, tooltip, dots=False, width=1.3, **line),
        *plain(base.transform_filter(_IS_SOLID), tooltip, dots=dots, **line),
    ]


def one_colour() -> Any:
    return alt.value(theme.SERIES[0])


def colour(scale: alt.Scale, heading: str = "") -> alt.Color:
    """A colour for each series, with a legend only when `end_labels` has no room."""
    label = _with_heading(heading, "datum.label")
    key = parts.legend_if(f"!({_LABELLED})", label, 110, symbolStrokeWidth=0, symbolType="circle")
    return alt.Color("series:N", scale=scale, legend=key)


def end_labels(series: alt.Color, heading: str = "") -> alt.Chart:
    """Each solid line's name at the right edge. Names that would collide are moved apart by the least that will do."""
    top_first: list[alt.SortField | dict[str, str]] = [alt.SortField("end")]
    above, below = f"(datum.place - 1) * {_LABEL_HEIGHT}", f"(datum.places - datum.place) * {_LABEL_HEIGHT}"
    return (
        parts.rows()
        .transform_filter(
            f"{_LABELLED} && {_IS_SOLID} && (isNumber(datum.x) ? datum.x == x_high : datum.x == peek(domain('x')))"
        )
        .transform_calculate(end="scale('y', datum.value)")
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


def rare_axis(chart: alt.Chart, column: str, title: str) -> alt.Chart:
    """Plot a chance from always down to 1 in 10,000. A line that goes lower runs off the bottom."""
    label = "datum.value == 1 ? 'always' : '1 in ' + format(1 / datum.value, ',.0f')"
    axis = alt.Axis(values=[1, 0.1, 0.01, 0.001, parts.RAREST], labelExpr=label)
    up = alt.Y("shown:Q", title=title, scale=alt.Scale(type="log", domain=[parts.RAREST, 1]), axis=axis)
    return chart.transform_calculate(shown=f"max(datum.{column}, {parts.RAREST * 0.9})").encode(up, color=one_colour())
