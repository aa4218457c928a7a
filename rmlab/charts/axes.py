"""Make axes and their scales. Most are made from a figure, which gives the title and the format."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from rmlab.charts import theme
from rmlab.charts.figures import Figure
from rmlab.core.tables.known import armor_groups, armor_name
from rmlab.core.tables.model import ARMOR_TYPES, GROUP_SIZE

FEW_TICKS = alt.ExprRef("ceil(width / 70)")
_TARGET = "Target's armor type"


def held(column: str = "value", *, zero: bool = False, **more: Any) -> alt.Scale:
    """Make a scale that fits the data, and holds still while a slider moves. Bars need `zero`."""
    low, high = f"{column}_low", f"{column}_high"
    if zero:
        low, high = f"min({low}, 0)", f"max({high}, 0)"
    return alt.Scale(domain=[alt.ExprRef(low), alt.ExprRef(high)], nice=False, zero=False, **more)


def up(figure: Figure, scale: alt.Scale | None = None, **axis: Any) -> alt.Y:
    """Plot a figure on the y axis. Unless it is given a scale, it must be one that its View has `held`."""
    return alt.Y(**_of_numbers(figure, scale, axis))


def across(figure: Figure, scale: alt.Scale | None = None, **axis: Any) -> alt.X:
    """Plot a figure on the x axis, in the same way."""
    return alt.X(**_of_numbers(figure, scale, axis))


def _of_numbers(figure: Figure, scale: alt.Scale | None, axis: dict[str, Any]) -> dict[str, Any]:
    if figure.axis_format:
        axis = {"format": figure.axis_format} | axis
    if figure.is_change:
        axis = {"labelExpr": "datum.value == 0 ? '0' : datum.label"} | axis
    return {
        "shorthand": f"{figure.field}:Q",
        "title": figure.axis_title,
        "scale": held(figure.field) if scale is None else scale,
        "axis": alt.Axis(**axis) if axis else alt.Undefined,
    }


def zero_line(figure: Figure, channel: str) -> list[alt.Chart]:
    """Draw the line of no change, if the figure on this channel, "x" or "y", is a change."""
    line = alt.Chart(alt.InlineData([{}])).mark_rule(color=theme.INK, aria=False)
    return [line.encode(**{channel: alt.datum(0)})] if figure.is_change else []


def along(x: Figure, *, whole: bool = False, **axis: Any) -> alt.X:
    """Make the x axis of lines, which runs as far as there is something to show. A `whole` one marks only whole numbers."""
    whole = whole or x.ticks == "d"
    ticks = alt.ExprRef(f"min({FEW_TICKS.expr}, max(x_high - x_low, 1))") if whole else FEW_TICKS
    return across(x, grid=False, tickCount=ticks, **axis)


def names(figure: Figure, sort: Any = None, **axis: Any) -> alt.Y:
    """List a figure's names down the y axis, with no title. Unless they are given a `sort`, they are as in the rows."""
    return alt.Y(f"{figure.field}:N", title=None, sort=sort, axis=names_down(**axis))


def names_down(**more: Any) -> alt.Axis:
    """Style a y axis of names, so that they leave most of a narrow chart to the data."""
    return alt.Axis(ticks=False, labelPadding=4, labelLimit=alt.ExprRef("room * 0.47"), **more)


def steps(figure: Figure, kind: str = "O", **axis: Any) -> alt.X:
    """Give each value of a figure a step of the x axis. `kind` is Altair's: "O" for numbers in order, "N" for names."""
    return alt.X(f"{figure.field}:{kind}", title=figure.axis_title, axis=alt.Axis(labelAngle=0, **axis))


def upright(figure: Figure, **axis: Any) -> alt.X:
    """List a figure's names along the x axis, each cut to the width that it has."""
    return steps(figure, "N", labelLimit=alt.ExprRef("bandwidth('x') + 8"), ticks=False, labelPadding=4, **axis)


def armor_axis(types: Sequence[int] = ARMOR_TYPES, title: str = _TARGET) -> alt.X:
    """Make an x axis of armor types by number. Where they do not all fit, each group's first is shown."""
    at = "split(datum.label, ' ')[1]"
    axis = alt.Axis(
        labelAngle=0,
        labelExpr=f"bandwidth('x') >= 12 || {at} % {GROUP_SIZE} == 1 ? {at} : ''",
        labelFontSize=alt.ExprRef(f"{theme.NARROW} ? 9 : 11"),
        labelOverlap=False,
        ticks=False,
        labelPadding=4,
    )
    scale = alt.Scale(type="band", domain=[armor_name(at) for at in sorted(types)], padding=0)
    return alt.X("x:N", title=title, axis=axis, scale=scale)


def armor_bands(types: Sequence[int] = ARMOR_TYPES, title: str = _TARGET, *, tinted: bool = True) -> list[alt.Chart]:
    """Draw the five armor groups, each named above its armor types, over a tinted background or a coloured rule."""
    groups = []
    for index, (name, tint) in enumerate(zip(armor_groups(), theme.ARMOR_GROUPS, strict=True)):
        if members := [at for at in types if (at - 1) // GROUP_SIZE == index]:
            on_two_lines = "\n".join(name.rsplit(" ", 1))
            groups.append(
                {"x": armor_name(min(members)), "size": len(members), "tint": tint, "name": name, "short": on_two_lines}
            )
    base = alt.Chart(alt.InlineData(groups)).encode(alt.Fill("tint:N", scale=None))
    start, width = "scale('x', datum.x)", "datum.size * bandwidth('x')"
    look: dict[str, Any] = {"y": 0, "y2": alt.ExprRef("height"), "opacity": 0.09} if tinted else {"y": -4, "y2": -1}
    band = base.mark_rect(x=alt.ExprRef(start), x2=alt.ExprRef(f"{start} + {width}"), aria=False, **look)
    is_tight = f"{width} < 70"
    headings = base.mark_text(
        style=theme.ABOVE_THE_PLOT,
        text=alt.ExprRef(f"{is_tight} ? datum.short : datum.name"),
        lineBreak="\n",
        lineHeight=10,
        fontSize=alt.ExprRef(f"{is_tight} ? 10 : 11"),
        baseline="bottom",
        dx=alt.ExprRef("(datum.size - 1) * bandwidth('x') / 2"),
        y=alt.ExprRef(f"{is_tight} && datum.short != datum.name ? -15 : -5"),
        aria=False,
    )
    return [band, headings.encode(armor_axis(types, title))]
